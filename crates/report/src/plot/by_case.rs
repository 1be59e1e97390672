//! Time, nodes, time per node and success: a row for each case, or for each solver where the
//! cases are many.

use tourlab_records::SummaryRow;

use super::{Axis, Chart, Line, Metric, Point, Series};
use crate::gather::{distinct, grouped_by};
use crate::palette::Palette;
use crate::run::success_rate;

const FEW_CASES: usize = 10;

/// The points of a chart, the names of its rows, and what to say of its layout.
struct Layout<'a> {
    points: Vec<(&'a str, Point)>,
    rows: Vec<String>,
    caption: String,
}

pub(super) fn charts(rows: &[&SummaryRow], palette: &Palette) -> [Chart; 4] {
    let is_crowded = distinct(rows.iter().map(|row| &row.case)).len() > FEW_CASES;
    [Metric::Time, Metric::Nodes, Metric::TimePerNode, Metric::Success].map(|metric| {
        let (name, title, unit) = metric.naming();
        let layout = match metric {
            _ if !is_crowded => row_for_each_case(rows, metric),
            Metric::Success => overall_success(rows),
            _ => row_for_each_solver(rows, metric),
        };
        let series = Series::of_solvers(layout.points, Line::None, palette);
        Chart {
            name: name.into(),
            title: format!("{title} by {}", if is_crowded { "solver" } else { "case" }),
            caption: layout.caption + coverage(metric),
            x: match metric {
                Metric::Success => Axis::from_zero(title, unit, &[1.0]),
                _ => Axis::fitting(title, unit, &Series::xs(&series)),
            },
            y: Axis::of_names(layout.rows.iter().map(String::as_str)),
            series,
            guide: None,
        }
    })
}

fn row_for_each_case<'a>(rows: &[&'a SummaryRow], metric: Metric) -> Layout<'a> {
    let cases = grouped_by(rows.iter().copied(), |row| &row.case);
    let has_whiskers = metric == Metric::Time;
    let mut points = Vec::new();
    for (case, (_, rows)) in cases.iter().enumerate() {
        for (lane, row) in rows.iter().enumerate() {
            let y = case as f64 + within_row(lane, rows.len());
            let range = row.min_time_ns.zip(row.max_time_ns).filter(|_| has_whiskers);
            let range = range.map(|(least, most)| (least as f64, most as f64));
            points.extend(metric.values(row).map(|(x, bound)| {
                (&*row.solver, Point { x, y, bound, range: range.filter(|_| !bound) })
            }));
        }
    }
    let caption =
        if has_whiskers { "Whiskers run from the fastest run to the slowest. " } else { "" };
    Layout {
        points,
        rows: cases.iter().map(|case| case.0.clone()).collect(),
        caption: caption.into(),
    }
}

/// Bounds get a row of their own, since in a crowd they would hide among the finished runs.
fn row_for_each_solver<'a>(rows: &[&'a SummaryRow], metric: Metric) -> Layout<'a> {
    let caption = "A mark for each case, in the suite's order downwards. ".into();
    let mut layout = Layout { points: Vec::new(), rows: Vec::new(), caption };
    for (solver, rows) in grouped_by(rows.iter().copied(), |row| &*row.solver) {
        let values = rows.iter().flat_map(|row| metric.values(row));
        let mut kinds = grouped_by(values, |&(_, bound)| bound);
        kinds.sort_by_key(|&(bound, _)| bound);
        for (bound, values) in kinds {
            for (place, &(x, _)) in values.iter().enumerate() {
                let y = layout.rows.len() as f64 + within_row(place, values.len());
                layout.points.push((solver, Point { x, y, bound, range: None }));
            }
            let name = if bound { format!("{solver}, hit budget") } else { solver.into() };
            layout.rows.push(format!("{name} ({})", values.len()));
        }
    }
    layout
}

fn overall_success<'a>(rows: &[&'a SummaryRow]) -> Layout<'a> {
    let solvers = grouped_by(rows.iter().copied(), |row| &*row.solver);
    let points = solvers.iter().enumerate().filter_map(|(place, (solver, rows))| {
        let rate = success_rate(rows)?;
        Some((*solver, Point { range: Some((0.0, rate)), ..Point::at(rate, place as f64) }))
    });
    Layout {
        points: points.collect(),
        rows: solvers.iter().map(|solver| solver.0.into()).collect(),
        caption: "Over all the cases that a solver takes. ".into(),
    }
}

/// The offset from a row's middle of one among `all` that share the row.
pub(super) fn within_row(one: usize, all: usize) -> f64 {
    ((one as f64 + 0.5) / all as f64 - 0.5) * 0.84
}

/// Which runs a figure covers.
pub(super) fn coverage(metric: Metric) -> &'static str {
    match metric {
        Metric::Time | Metric::Nodes => {
            "Solid marks cover successful runs; stuck runs have no mark."
        }
        Metric::TimePerNode => "Search time without set-up. Runs that gave up count too.",
        Metric::Success => "The share of runs with a correct answer.",
    }
}
