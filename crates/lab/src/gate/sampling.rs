//! Timing pairs until the verdicts stand, and making sure that short samples stand for whole solves.

use std::time::{Duration, Instant};

use tourlab_records::Basis;

use super::Cell;
use super::pair::{Copies, Pair};
use super::plan::Plan;
use super::sequential::{Design, Evidence};
use crate::{Progress, Result};

/// How far whole solves may stray from short samples before those are distrusted.
const MOST_DISAGREEMENT: f64 = 1.15;
const CONFIRMATIONS: usize = 4;

/// Times pairs until every cell has a verdict, or has had its first look and `allowed` has passed.
pub(super) fn sample(
    cells: &mut [Cell],
    design: &Design,
    allowed: Duration,
    progress: &dyn Progress,
) -> Result<()> {
    let began = Instant::now();
    // A round gives each open cell one pair, so that a noisy spell spoils little of any one.
    for round in 0.. {
        let mut copies = None;
        for cell in cells.iter_mut().filter(|cell| cell.plan.is_some()) {
            if cell.evidence.wants_more(design, began.elapsed() >= allowed) {
                let copies = copies.get_or_insert_with(|| Copies::new(cell.pairing, round));
                if let Some(log_ratio) = time_pair(cell, copies)? {
                    cell.evidence.add(
                        log_ratio,
                        design,
                        cell.checked.seed_luck(design.cell_alpha()),
                    );
                }
                progress.step(&cell.name());
            }
        }
        if copies.is_none() {
            break;
        }
    }
    Ok(())
}

/// The log of new time over old, from the cell's next pair. A side that fails ends the cell's
/// timing, and then there is none.
fn time_pair(cell: &mut Cell, copies: &Copies) -> Result<Option<f64>> {
    let Some(plan) = &cell.plan else { return Ok(None) };
    let number = cell.evidence.pairs();
    // Each sample serves two pairs running, once with each side first.
    let pieces = &plan.samples[number / 2 % plan.samples.len()];
    match Pair::new(cell, copies, number).log_ratio(pieces)? {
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
        if Pair::new(cell, &Copies::default(), number)
            .log_ratio(&whole.samples[0])?
            .is_ok_and(|log_ratio| stray(log_ratio) != direction)
        {
            return Ok(());
        }
    }
    (cell.plan, cell.evidence) = (Some(whole), Evidence::default());
    Ok(())
}
