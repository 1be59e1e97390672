//! A figure that the merge gate times.

use std::time::Duration;

use tourlab_records::ComparisonRow;

use super::claim::Measured;
use super::metric::Contrast;
use super::sample::Obstacle;
use super::{Figure, Taken};
use crate::gate::{Contest, Settings};
use crate::{Contender, Progress, StepsOnly, stats};

/// The gate times several pairs of a case whatever the clock says, so no solve may take more than this
/// part of the time.
const SOLVES_AT_LEAST: u32 = 16;

/// The geometric mean of the gate's ratios over the figure's cases.
pub(super) fn take(
    figure: &Figure,
    [baseline, variant]: [&Contender; 2],
    allowed: Duration,
    progress: &dyn Progress,
) -> Result<Taken, Obstacle> {
    let mut suite = figure.suite.clone();
    let longest = allowed / (SOLVES_AT_LEAST * suite.cases.len() as u32);
    for case in &mut suite.cases {
        case.budget.timeout = case.budget.timeout.into_iter().chain([longest]).min();
    }
    let mut settings = Settings::default();
    (settings.counters, settings.profiles, settings.refines) = (false, false, true);
    settings.max_time = Some(allowed.mul_f64(0.8));
    let contest = Contest::of_solvers(baseline.clone(), variant.clone());
    let comparison = contest.run(&suite, &settings, &[], &StepsOnly(progress))?.comparison;

    let rows = &comparison.rows;
    let notes: Vec<_> =
        rows.iter().map(|row| row.note.clone()).filter(|note| !note.is_empty()).collect();
    if let Some(fault) = comparison.faults.first().or(comparison.old_faults.first()) {
        return Err(Obstacle::Fault(fault.clone()));
    }
    if rows.iter().all(|row| row.low.or(row.high).is_none()) {
        let cause = notes.first().map_or("neither solver takes these cases", String::as_str);
        return Err(Obstacle::Gap(format!("the gate had nothing fair to time: {cause}")));
    }

    let contrast = figure.contrast.unwrap_or(Contrast::Ratio);
    let mean = |part: fn(&ComparisonRow) -> Option<f64>| {
        let parts: Option<Vec<_>> = rows.iter().map(part).collect();
        stats::geometric_mean(parts?)
    };
    let ends = [mean(|row| row.low).unwrap_or(0.0), mean(|row| row.high).unwrap_or(f64::INFINITY)];
    let [one_end, other_end] = ends.map(|ratio| contrast.of(1.0, ratio));
    let measured = Measured {
        value: mean(|row| row.ratio).map(|ratio| contrast.of(1.0, ratio)),
        low: one_end.min(other_end),
        high: one_end.max(other_end),
        sides: [None; 2],
    };
    let samples = rows.iter().map(|row| row.pairs).sum();
    Ok(Taken { measured, variant: variant.label().to_owned(), samples, may_be_luck: false, notes })
}
