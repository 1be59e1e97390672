//! Forest plots of a comparison: each ratio with its interval.

use tourlab_records::Comparison;

use super::{Axis, Chart, Guide, Line, Plot, Point, Series, draw_all};
use crate::ReportError;
use crate::content::comparison::{changed_rows, changed_solvers, notable};
use crate::gather::{distinct, finite};
use crate::palette::Palette;
use crate::units::percent;

/// A row's name, its solver, and its ratio between the ends of its interval.
type Estimate<'a> = (&'a str, &'a str, [Option<f64>; 3]);

pub(crate) fn plots(comparison: &Comparison, palette: &Palette) -> Result<Vec<Plot>, ReportError> {
    let rows = notable(comparison);
    let by_case = rows.iter().map(|row| (&*row.case, &*row.solver, [row.low, row.ratio, row.high]));
    let by_solver = (changed_solvers(comparison).into_iter())
        .map(|entry| (&*entry.solver, &*entry.solver, [entry.low, entry.ratio, entry.high]));
    let changed = changed_rows(comparison).len();
    let title = match rows.len() == changed {
        true => "Change in time by case".to_owned(),
        false => format!("Change in time: {} of {changed} rows", rows.len()),
    };
    let overall = "Change in time by solver (geometric mean)".to_owned();
    draw_all([
        chart("comparison-by-solver", overall, by_solver.collect(), comparison.band, palette),
        chart("comparison", title, by_case.collect(), comparison.band, palette),
    ])
}

fn chart(
    name: &str,
    title: String,
    mut rows: Vec<Estimate>,
    band: f64,
    palette: &Palette,
) -> Chart {
    rows.retain(|(.., [_, ratio, _])| finite(*ratio).is_some());
    let names = distinct(rows.iter().map(|row| row.0));
    let points = rows.iter().filter_map(|&(name, solver, [low, ratio, high])| {
        let sharing: Vec<_> = rows.iter().filter(|row| row.0 == name).map(|row| row.1).collect();
        let lane = sharing.iter().position(|&other| other == solver)?;
        let row = names.iter().position(|&other| other == name)?;
        let y = row as f64 + super::by_case::within_row(lane, sharing.len());
        Some((solver, Point { range: finite(low).zip(finite(high)), ..Point::at(ratio?, y) }))
    });
    let series = Series::of_solvers(points, Line::None, palette);
    let mut span = Series::xs(&series);
    span.extend([1.0 - band, 1.0 + band]);
    Chart {
        name: name.into(),
        title,
        caption: format!(
            "Left of the dashed line is faster. Whiskers are the intervals, and the shaded band is ±{}.",
            percent(band)
        ),
        x: Axis::of_ratios("New time over old", &span),
        y: Axis::of_names(names),
        series,
        guide: Some(Guide::Parity(band)),
    }
}
