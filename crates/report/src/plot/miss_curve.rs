//! Misses against the size of a cache, with the caches of the chosen processors marked.

use std::collections::BTreeMap;

use tourlab_records::CacheModelInfo;

use super::{Axis, Chart, Guide, Line, Plot, Point, Series, Unit, draw_all};
use crate::ReportError;
use crate::gather::grouped_by;
use crate::palette::Palette;
use crate::run::Run;

/// A plot for each case.
pub(crate) fn plots(run: &Run, palette: &Palette) -> Result<Vec<Plot>, ReportError> {
    let marks = marks(&run.records.info.cache_models);
    let mut charts = Vec::new();
    for (case, rows) in grouped_by(&run.records.miss_curves, |row| &row.case) {
        let points =
            rows.iter().map(|row| (&*row.solver, Point::at(row.cache_bytes as f64, row.mpki)));
        let series = Series::of_solvers(points, Line::Straight, palette);
        let mut sizes = Series::xs(&series);
        sizes.extend(marks.iter().map(|mark| mark.0));
        let chart = Chart {
            name: "misses-by-cache-size".into(),
            title: "Simulated misses by cache size".into(),
            caption: "This host's code on an 8-way cache. A curve ends once the cache holds all that the \
                      search touches. The misses that remain are first touches, and lines that \
                      compete for one set."
                .into(),
            x: Axis::of_sizes("Cache size", &sizes),
            y: Axis::from_zero("Misses per 1,000 instructions", Unit::Count, &Series::ys(&series)),
            series,
            guide: Some(Guide::Marks(marks.clone())),
        };
        charts.push(chart.about(case));
    }
    draw_all(charts)
}

/// Processors with a cache of the same size share its mark.
fn marks(models: &[CacheModelInfo]) -> Vec<(f64, String)> {
    let mut owners: BTreeMap<(u64, &str), Vec<&str>> = BTreeMap::new();
    for model in models {
        for cache in [(model.l1d_bytes, "L1"), (model.l2_bytes, "L2")] {
            owners.entry(cache).or_default().push(&model.name);
        }
    }
    let mark = |((bytes, level), names): ((u64, &str), Vec<&str>)| {
        (bytes as f64, format!("{level} of {}", names.join(", ")))
    };
    owners.into_iter().map(mark).collect()
}
