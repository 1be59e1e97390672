//! Timing a cell's next pair, and making sure that short samples stand for whole solves.

use tourlab_records::Basis;

use super::Cell;
use super::pair::Pair;
use super::plan::Plan;
use super::sequential::{Design, Evidence};
use crate::Result;

/// How far whole solves may stray from short samples before those are distrusted.
const MOST_DISAGREEMENT: f64 = 1.15;
const CONFIRMATIONS: usize = 4;

/// The log of new time over old, from the cell's next pair. A side that fails ends the cell's
/// timing, and then there is none.
pub(super) fn time_pair(cell: &mut Cell) -> Result<Option<f64>> {
    let Some(plan) = &cell.plan else { return Ok(None) };
    let number = cell.evidence.pairs();
    // Each sample serves two pairs running, once with each side first.
    let pieces = &plan.samples[number / 2 % plan.samples.len()];
    match Pair::new(cell, number).log_ratio(pieces)? {
        Ok(log_ratio) if log_ratio.is_finite() => return Ok(Some(log_ratio)),
        Ok(_) => {}
        Err((side, trial)) => cell.checked.note_fault(side, &trial),
    }
    cell.plan = None;
    Ok(None)
}

/// A short sample sees only how a search begins. If whole solves keep telling another story, this
/// throws the samples away and has the cell timed in full.
pub(super) fn audit_short_samples(cell: &mut Cell, design: &Design) -> Result<()> {
    let is_short = cell.plan.as_ref().is_some_and(|plan| plan.basis == Basis::Sample);
    let (Some(sampled), Some((_, [old, new]))) =
        (cell.evidence.estimate.filter(|_| is_short), cell.checked.solved().next())
    else {
        return Ok(());
    };
    // Where whole solves lie from the samples: 1 above, -1 below, or 0.
    let tolerance = MOST_DISAGREEMENT.max(1.0 + design.band).ln();
    let stray =
        |log_ratio: f64| ((log_ratio - sampled.ratio.ln()) / tolerance).trunc().clamp(-1.0, 1.0);
    let direction = stray((new.time_ns / old.time_ns).ln());
    if direction == 0.0 {
        return Ok(());
    }
    let whole = Plan::whole_solves(&cell.checked);
    for number in 0..CONFIRMATIONS {
        if Pair::new(cell, number)
            .log_ratio(&whole.samples[0])?
            .is_ok_and(|log_ratio| stray(log_ratio) != direction)
        {
            return Ok(());
        }
    }
    (cell.plan, cell.evidence) = (Some(whole), Evidence::default());
    Ok(())
}
