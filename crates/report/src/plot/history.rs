//! Each solver's time over a range of commits, as a chain of paired ratios.

use std::collections::HashMap;

use tourlab_records::history::History;

use super::{Axis, Chart, Guide, Line, Plot, Point, Series, draw_all};
use crate::ReportError;
use crate::content::provenance::commit_and_start_of_subject;
use crate::palette::Palette;

/// With the hash, this fills a label of the axis, which would otherwise lose its middle.
const LONGEST_SUBJECT: usize = 19;

pub(crate) fn plots(history: &History, palette: &Palette) -> Result<Vec<Plot>, ReportError> {
    let steps = history.steps();
    let Some(first) = steps.first() else { return Ok(Vec::new()) };
    let places = [first.from].into_iter().chain(steps.iter().map(|step| step.to));
    let name = |place: usize| commit_and_start_of_subject(&history.commits[place], LONGEST_SUBJECT);
    let names: Vec<_> = places.map(name).collect();

    let mut points = Vec::new();
    let mut has_gap = false;
    // Each solver's product of ratios at each commit that it has reached, and its latest one.
    let mut products: HashMap<(&str, usize), f64> = HashMap::new();
    let mut latest: HashMap<&str, f64> = HashMap::new();
    for (row, step) in steps.iter().enumerate() {
        for entry in &step.comparison.solvers {
            let solver = &*entry.solver;
            if entry.ratio.is_some() && !latest.contains_key(solver) || row == 0 {
                points.push((solver, Point::at(1.0, row as f64)));
                products.insert((solver, step.from), 1.0);
                latest.insert(solver, 1.0);
            }
            let mut bridges =
                history.spans.iter().filter(|span| span.is_bridge && span.to == step.to);
            let across = bridges.find_map(|bridge| {
                let own = bridge.comparison.solvers.iter().find(|it| it.solver == solver)?;
                Some(products.get(&(solver, bridge.from))? * own.ratio?)
            });
            let Some(product) = across.or(entry.ratio.map(|ratio| latest[solver] * ratio)) else {
                has_gap |= latest.contains_key(solver);
                continue;
            };
            products.insert((solver, step.to), product);
            latest.insert(solver, product);
            points.push((solver, Point::at(product, row as f64 + 1.0)));
        }
    }

    let series = Series::of_solvers(points, Line::Straight, palette);
    let mut caption = String::from(
        "The oldest commit is on top. Each point is the product of the paired ratios up to it, each \
         a geometric mean over the cases, so their noise adds up along the line.",
    );
    if has_gap {
        caption += " A step without a point was not timed. Unless a later commit was compared across it, what it \
             changed is missing below it.";
    }
    draw_all([Chart {
        name: "history".into(),
        title: format!("Time over {}", history.range),
        caption,
        x: Axis::of_ratios("Time over that of the first commit", &Series::xs(&series)),
        y: Axis::of_names(names.iter().map(String::as_str)),
        series,
        guide: Some(Guide::Parity(0.0)),
    }])
}
