//! Plots of several runs: hosts side by side, and one host over time.

use super::by_case::within_row;
use super::{Axis, Chart, Guide, Line, Plot, Point, Series, Unit, draw_all};
use crate::ReportError;
use crate::many::{Grid, Purpose};
use crate::palette::Palette;

/// The plot of a grid, if it has figures. `number` tells its file from those of the other grids.
pub(crate) fn plots(
    grid: &Grid,
    number: usize,
    palette: &Palette,
) -> Result<Vec<Plot>, ReportError> {
    let is_history = grid.purpose != Purpose::Hosts;
    let points = grid.solvers.iter().enumerate().flat_map(|(lane, solver)| {
        let offset = if is_history { 0.0 } else { within_row(lane, grid.solvers.len()) };
        let figures = solver.figures.iter().enumerate();
        figures
            .filter_map(move |(run, x)| Some((solver.name, Point::at((*x)?, run as f64 + offset))))
    });
    let series =
        Series::of_solvers(points, if is_history { Line::Straight } else { Line::None }, palette);
    let xs = Series::xs(&series);
    let (name, x, caption) = match grid.purpose {
        Purpose::History => {
            ("history", Axis::fitting("Time", Unit::Time, &xs), "The oldest run is on top.")
        }
        Purpose::Paired => (
            "history",
            Axis::of_ratios("Time over the common base", &xs),
            "The oldest run is on top. Left of the dashed line is faster than the base.",
        ),
        Purpose::Hosts => (
            "hosts",
            Axis::of_ratios("Speed over the host's baseline", &xs),
            "Each host against its own baseline solver. This does not rank the hosts.",
        ),
    };
    draw_all([Chart {
        name: format!("{name}-{number}"),
        title: grid.title.clone(),
        caption: caption.into(),
        x,
        y: Axis::of_names(grid.runs.iter().map(|run| run.label)),
        series,
        guide: (grid.purpose != Purpose::History).then_some(Guide::Parity(0.0)),
    }])
}
