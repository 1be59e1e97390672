//! The row of each matchup, from what has been measured and found.

use tourlab_records::{Basis, ComparisonRow, Verdict};

use super::matchup::Matchup;
use super::{Settings, sets, wording};
use crate::decide::checked::{Checked, Run};
use crate::decide::findings::Finding;
use crate::decide::memory;
use crate::sides::{Side, Sides};

/// A single noisy run proves an order only by a wide margin.
const CLEAR_MARGIN: f64 = 2.0;

/// The row of `matchup`, whose pairs gave `finding` if it was timed.
pub(super) fn of(
    matchup: &Matchup,
    finding: Option<Finding>,
    settings: &Settings,
) -> ComparisonRow {
    let mut row = ComparisonRow {
        case: matchup.case.id.clone(),
        solver: matchup.pairing.label().to_owned(),
        threshold: Some(matchup.thresholds.time).filter(|&own| own != settings.thresholds.time),
        ..ComparisonRow::default()
    };
    if matchup.is_identical {
        [row.ratio, row.low, row.high, row.heap_ratio] = [Some(1.0); 4];
        (row.verdict, row.basis, row.pairs) =
            (Verdict::Unchanged, Basis::Identical, matchup.backing_pairs);
        row.note = wording::SAME_CODE.to_owned();
        return row;
    }
    let checked = &matchup.checked;
    let success_rates = checked.success_rates();
    (row.old_success_rate, row.new_success_rate) =
        (Some(success_rates.old), Some(success_rates.new));
    row.nodes_ratio = checked.nodes_ratio();
    row.heap_ratio = memory::peaks(checked).and_then(memory::ratio);
    row.resident = checked.weighs_resident_set;

    if matchup.is_in_set {
        let costs_ns = sets::member_of(matchup).costs_ns();
        (row.old_time_ns, row.new_time_ns) = (Some(costs_ns.old), Some(costs_ns.new));
        return ComparisonRow { basis: Basis::Set, ratio: Some(costs_ns.ratio()), ..row };
    }
    let Some((plan, finding)) = matchup.plan.as_ref().zip(finding) else {
        add_untimed(matchup, &mut row);
        return row;
    };
    let (low, high) = finding.estimate.map(|estimate| estimate.ends()).unwrap_or_default();
    let pairs = &matchup.timing.pairs;
    let mean = |side: Side| {
        Some(pairs.iter().map(|pair| pair[side]).sum::<f64>() / matchup.seeds_timed as f64)
    };
    ComparisonRow {
        ratio: finding.estimate.map(|estimate| estimate.ratio),
        low,
        high,
        verdict: finding.verdict,
        open: finding.is_open,
        basis: plan.basis,
        schedule: plan.schedule,
        pairs: pairs.len(),
        old_time_ns: mean(Side::Old).filter(|time| time.is_finite()),
        new_time_ns: mean(Side::New).filter(|time| time.is_finite()),
        ..row
    }
}

/// Gives what the checks alone show of the times of a matchup that was not timed, and says why it was not.
fn add_untimed(matchup: &Matchup, row: &mut ComparisonRow) {
    let checked = &matchup.checked;
    row.note = wording::why_untimed(matchup);
    if checked.has_fault() || matchup.dropped().is_some() {
        return;
    }
    // It should have been timed and could not be, so a slowdown of any size may hide in it.
    row.open = checked.doubt.is_some() || matchup.has_failed_timing;
    if row.open {
        return;
    }
    let times = Sides::from_fn(|side| checked.mean_solved_time_ns(side));
    (row.old_time_ns, row.new_time_ns) = (times.old, times.new);

    // A side that hit its budget would have taken longer still, so its time bounds the ratio.
    let ratios = checked.runs.iter().map(|runs| runs.map(|run| run.time_ns).ratio());
    let (least, most) = (ratios.clone().fold(f64::MAX, f64::min), ratios.fold(0.0, f64::max));
    if finishes_alone(checked, Side::New) && most < 1.0 / CLEAR_MARGIN {
        (row.high, row.verdict, row.note) =
            (Some(most), Verdict::Faster, wording::only_finisher(Side::New));
    } else if finishes_alone(checked, Side::Old) && least > CLEAR_MARGIN {
        (row.low, row.verdict, row.note) =
            (Some(least), Verdict::Slower, wording::only_finisher(Side::Old));
    }
}

fn finishes_alone(checked: &Checked, side: Side) -> bool {
    let is_alone = |runs: &Sides<Run>| runs[side].succeeded() && runs[side.other()].hit_budget();
    checked.runs.iter().all(is_alone)
}
