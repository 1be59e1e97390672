//! Timing the two sides in turn, in a pair of fresh processes on the same cores.

use tourlab_records::Basis;
use tourlab_search::Budget;
use tourlab_worker::Measure;

use super::Cell;
use super::check::{NEW, OLD};
use super::plan::{Piece, Plan};
use super::sequential::{Design, Evidence};
use crate::{Result, Session, Trial};

/// A sample that takes longer needs no warming up, and is taken once on each side.
const LONGEST_REPEATED_SAMPLE_NS: f64 = 30e6;
/// The share of a sample that is run first, untimed, to page the code in and train the predictors.
const WARM_UP_DIVISOR: u64 = 4;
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
    match Pair::new(cell).log_ratio(pieces, number)? {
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
        if Pair::new(cell)
            .log_ratio(&whole.samples[0], number)?
            .is_ok_and(|log_ratio| stray(log_ratio) != direction)
        {
            return Ok(());
        }
    }
    (cell.plan, cell.evidence) = (Some(whole), Evidence::default());
    Ok(())
}

/// A figure, or the side that failed and how.
type Timed = Result<f64, (usize, Box<Trial>)>;

struct Pair<'a> {
    cell: &'a Cell<'a>,
    sessions: [Session<'a>; 2],
}

impl<'a> Pair<'a> {
    fn new(cell: &'a Cell) -> Self {
        Self {
            cell,
            sessions: [&cell.pairing.old, &cell.pairing.new]
                .map(|solver| Session::new(solver, cell.cores)),
        }
    }

    /// The order is ABBA, which cancels a steady drift, and A is each side in turn.
    fn log_ratio(mut self, pieces: &[Piece], number: usize) -> Result<Timed> {
        let (a, b) = if number.is_multiple_of(2) { (OLD, NEW) } else { (NEW, OLD) };
        let is_short =
            pieces.iter().map(|piece| piece.solve_ns).sum::<f64>() < LONGEST_REPEATED_SAMPLE_NS;
        let warm_up = [Piece {
            solves: pieces[0].solves.map(|solves| solves.div_ceil(WARM_UP_DIVISOR)),
            max_nodes: pieces[0].max_nodes.map(|nodes| nodes.div_ceil(WARM_UP_DIVISOR)),
            ..pieces[0]
        }];
        let (warming, order): (&[_], &[_]) =
            if is_short { (&[a, b], &[a, b, b, a]) } else { (&[], &[a, b]) };
        for &side in warming {
            if let Err(fault) = self.time(side, &warm_up)? {
                return Ok(Err(fault));
            }
        }
        let mut logs = [0.0; 2];
        for &side in order {
            match self.time(side, pieces)? {
                Ok(time_ns) => logs[side] += time_ns.ln() * 2.0 / order.len() as f64,
                Err(fault) => return Ok(Err(fault)),
            }
        }
        Ok(Ok(logs[NEW] - logs[OLD]))
    }

    /// The time of one solve of each piece, summed.
    fn time(&mut self, side: usize, pieces: &[Piece]) -> Result<Timed> {
        let case = self.cell.case;
        let inflation = if side == NEW { self.cell.pairing.inflation } else { 0.0 };
        let mut total_ns = 0.0;
        for piece in pieces {
            let budget =
                Budget { max_nodes: piece.max_nodes.or(case.budget.max_nodes), ..case.budget };
            let measure = Measure::Batch { solves: piece.solves[side], inflation };
            let trial = self.sessions[side].measure(
                case,
                case.request_within(piece.seed, budget),
                measure,
            )?;
            let Some((time_ns, reply)) = trial.time_ns().zip(trial.reply.as_ref()) else {
                return Ok(Err((side, Box::new(trial))));
            };
            let setup_ns = reply.setup_ns.unwrap_or(0) as f64;
            total_ns += match piece.scale_to.zip(reply.nodes) {
                Some((full, placed @ 1..)) => {
                    setup_ns + (time_ns - setup_ns) * full as f64 / placed as f64
                }
                _ => time_ns,
            };
        }
        Ok(Ok(total_ns))
    }
}
