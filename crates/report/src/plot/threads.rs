//! Speed-up against threads, for each family of cases that differ in threads alone.

use tourlab_records::SummaryRow;

use super::{Axis, Chart, Guide, Line, Point, Series, Unit};
use crate::gather::grouped_by;
use crate::palette::Palette;
use crate::run::{Run, time_ratio};
use crate::units::plural;

/// More families than this are too many plots, and are left to the tables.
const MOST_FAMILIES: usize = 12;

pub(super) fn charts(run: &Run, rows: &[&SummaryRow], palette: &Palette) -> Vec<Chart> {
    let known = rows.iter().filter_map(|&row| Some((run.info(&row.case)?, row)));
    let families =
        grouped_by(known.filter(|(case, _)| !case.family.is_empty()), |(case, _)| &case.family);
    let charts = families.into_iter().filter_map(|(family, mut members)| {
        members.sort_by_key(|(case, _)| case.threads);
        let (base, most) = (members.first()?.0, members.last()?.0.threads);
        if base.threads == most {
            return None;
        }
        let speed_ups = members.iter().filter_map(|(case, row)| {
            let speed_up = time_ratio(run.row(&base.id, &row.solver)?, row)?;
            Some((&*row.solver, Point::at(case.threads as f64, speed_up)))
        });
        let series = Series::of_solvers(speed_ups, Line::Straight, palette);
        let is_from_one = base.threads == 1;
        let mut heights = Series::ys(&series);
        heights.extend(is_from_one.then_some(most as f64));
        let ideal = if is_from_one { "The dashed line is perfect scaling. " } else { "" };
        let chart = Chart {
            name: "threads".into(),
            title: "Thread scaling".into(),
            caption: format!("{ideal}Only cases on which every run finished have a speed-up."),
            x: Axis::from_zero("Threads", Unit::Count, &[most as f64]).whole(),
            y: Axis::from_zero(
                &format!("Speed-up over {}", plural(base.threads, "thread")),
                Unit::Factor,
                &heights,
            ),
            series,
            guide: is_from_one.then_some(Guide::Diagonal),
        };
        Some(chart.about(family))
    });
    charts.take(MOST_FAMILIES).collect()
}
