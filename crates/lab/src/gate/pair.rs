//! Timing the two sides in a pair of fresh processes on the same cores.
//!
//! A shared machine changes speed from one millisecond to the next, so even samples that follow
//! each other see different machines. Here both sides run their sample together, handing the core
//! back and forth every fifth of a millisecond.

use fastrand::Rng;
use tourlab_protocol::{Measure, Pace, Request};
use tourlab_records::Status;
use tourlab_search::Budget;

use super::cell::Cell;
use super::layouts::Programs;
use super::plan::Piece;
use super::sessions::Conversation;
use super::steps::{self, Steps};
use crate::session::Turn;
use crate::sides::{Side, Sides};
use crate::{Contender, Result, Trial};

const STEP_NS: f64 = 200e3;
/// Long solves take longer steps, since handing over is not free.
const MOST_STEPS: u64 = 500;
/// A sample that takes longer is run once: it warms itself up, and interrupts average out in it.
const LONGEST_REPEATED_SAMPLE_NS: f64 = 30e6;
/// The share of a sample that is run first, untimed, to page the code in.
const WARM_UP_DIVISOR: u64 = 10;
/// How often a short solve on several threads is run. See [`Pair::least_of_several`].
const THREADED_SOLVES: usize = 4;
/// Likewise for a program outside a worker. It has only one core to lose, and further runs tell
/// less than further pairs do.
const OUTSIDE_SOLVES: usize = 2;

/// A figure, or the side that failed and how.
pub(super) type OrFault<T> = Result<T, (Side, Box<Trial>)>;

pub(super) struct Pair<'a> {
    cell: &'a Cell<'a>,
    sessions: Sides<Box<dyn Conversation + 'a>>,
    /// Which side starts first. Successive pairs alternate.
    order: [Side; 2],
    /// Orders the turns at random, lest they keep time with the kernel's tick.
    rng: Rng,
}

impl<'a> Pair<'a> {
    pub fn new(cell: &'a Cell, programs: &'a Programs, number: usize) -> Self {
        let sessions = cell.open(programs);
        Self {
            cell,
            sessions,
            order: Side::order_of(number),
            rng: Rng::with_seed(number as u64 / 2),
        }
    }

    /// Each side's mean time for one solve of a piece.
    pub fn time(mut self, pieces: &[Piece]) -> Result<OrFault<Sides<f64>>> {
        let is_short =
            pieces.iter().map(Piece::duration_ns).sum::<f64>() < LONGEST_REPEATED_SAMPLE_NS;
        let warm_up = Piece {
            solves: pieces[0].solves.map(|solves| solves.div_ceil(WARM_UP_DIVISOR)),
            max_nodes: pieces[0].max_nodes.map(|nodes| nodes.div_ceil(WARM_UP_DIVISOR)),
            solve_ns: 0.0,
            ..pieces[0]
        };
        // Each run of a command is a new process, so there is nothing in it to warm.
        let warms_up = is_short && !self.cell.pairing.solvers.both(Contender::is_command);
        if warms_up && let Err(fault) = self.run(&warm_up)? {
            return Ok(Err(fault));
        }
        let mut totals = Sides::<f64>::default();
        for piece in pieces {
            let times = if is_short && self.cell.checked.is_threaded {
                self.least_of_several(piece, THREADED_SOLVES)?
            } else if is_short && self.cell.pairing.solvers.both(Contender::is_outside) {
                self.least_of_several(piece, OUTSIDE_SOLVES)?
            } else {
                self.solve_times(piece, is_short)?
            };
            match times {
                Ok(times) => totals = Sides::from_fn(|side| totals[side] + times[side]),
                Err(fault) => return Ok(Err(fault)),
            }
        }
        Ok(Ok(totals.map(|total| total / pieces.len() as f64)))
    }

    /// The time of one solve of `piece` on each side.
    fn solve_times(&mut self, piece: &Piece, is_short: bool) -> Result<OrFault<Sides<f64>>> {
        let mut first = match self.run(piece)? {
            Ok(steps) => steps,
            Err(fault) => return Ok(Err(fault)),
        };
        let solves_in_step = Sides::from_fn(|side| match pace(piece, side) {
            Some(Pace::Solves(solves)) if first[side].len() > 2 => Some(solves.get() as f64),
            _ => None,
        });
        if let Some(solves_in_step) = solves_in_step.transpose() {
            // The last step is a remainder.
            first.old.pop();
            first.new.pop();
            // A step is counted as its share of one solve, so this scales it to the whole batch.
            let step = steps::typical_step(&first);
            let steps = Sides::from_fn(|side| piece.solves[side] as f64 / solves_in_step[side]);
            return Ok(Ok(Sides::from_fn(|side| step[side] * steps[side])));
        }
        if !is_short {
            return Ok(Ok(steps::sum(&first)));
        }
        Ok(self.run(piece)?.map(|second| steps::sum_without_interrupts(&first, &second)))
    }

    /// Threads and outside programs cannot pause, so the sides take turns by whole solves. A solve
    /// is held up whenever anything else takes one of its cores, and never sped up, so its least
    /// time is the truest.
    fn least_of_several(&mut self, piece: &Piece, runs: usize) -> Result<OrFault<Sides<f64>>> {
        let mut least = Sides { old: f64::INFINITY, new: f64::INFINITY };
        for _ in 0..runs {
            match self.run(piece)?.map(|steps| steps::sum(&steps)) {
                Ok(times) => least = Sides::from_fn(|side| least[side].min(times[side])),
                Err(fault) => return Ok(Err(fault)),
            }
        }
        Ok(Ok(least))
    }

    /// Runs `piece` on both sides. Returns what each step adds to the time of one solve.
    fn run(&mut self, piece: &Piece) -> Result<OrFault<Steps>> {
        let requests = Sides::from_fn(|side| self.request(piece, side));
        let mut steps = Steps::default();
        let mut trials = Sides::<Option<Box<Trial>>>::default();
        let mut order = self.order;
        self.order.reverse();
        while trials.either(Option::is_none) {
            for side in order {
                if trials[side].is_none() {
                    match self.sessions[side].take_turn(self.cell.case, &requests[side])? {
                        Turn::Paused { step_ns } => steps[side].push(step_ns as f64),
                        Turn::Done(trial) => trials[side] = Some(trial),
                    }
                }
            }
            if self.rng.bool() {
                order.reverse();
            }
        }
        for side in Side::BOTH {
            let trial = trials[side].take().unwrap_or_default();
            if self.has_other_output(&trial, piece, side) {
                let flaw =
                    "its output differs from run to run; if each may be right, give it a check";
                return Ok(Err((side, Box::new(Trial::without_answer(Status::Wrong, flaw)))));
            }
            if complete(&mut steps[side], &trial, piece).is_none() {
                return Ok(Err((side, trial)));
            }
        }
        Ok(Ok(steps))
    }

    /// Whether a solver without a check gave another output than the one that the sides agreed on.
    fn has_other_output(&self, trial: &Trial, piece: &Piece, side: Side) -> bool {
        let checked = &self.cell.checked;
        let agreed = checked.runs[piece.seed as usize][side];
        checked.needs_same_output
            && (trial.status, agreed.status) == (Status::Solved, Status::Solved)
            && trial.answer.digest != agreed.answer_digest
    }

    fn request(&self, piece: &Piece, side: Side) -> Request {
        let Cell { case, pairing, .. } = self.cell;
        let budget = Budget { max_nodes: piece.max_nodes.or(case.budget.max_nodes), ..case.budget };
        let mut request = case.request_within(piece.seed, budget);
        request.measure = Some(Measure::Batch {
            solves: piece.solves[side],
            inflation: if side == Side::New { pairing.inflation } else { 0.0 },
            pace: pace(piece, side),
        });
        request
    }
}

fn pace(piece: &Piece, side: Side) -> Option<Pace> {
    let steps = ((piece.duration_ns() / STEP_NS) as u64).min(MOST_STEPS);
    piece.pace(side, steps.max(1)).filter(|_| steps > 1)
}

/// Adds the last step, which ends in the reply, and scales all to one whole solve.
/// Returns `None` if the trial holds no answer.
fn complete(steps: &mut Vec<f64>, trial: &Trial, piece: &Piece) -> Option<()> {
    let reply = trial.reply.as_ref()?;
    let solves = reply.batch.map_or(1, |batch| batch.solves) as f64;
    steps.push(trial.time_ns()? * solves - steps.iter().sum::<f64>());
    // Set-up lies in the first step, and a longer search would not repeat it.
    let setup_ns = reply.setup_ns.unwrap_or(0) as f64;
    let scale = match piece.scale_to.zip(reply.nodes) {
        Some((full, placed @ 1..)) => full as f64 / placed as f64,
        _ => 1.0,
    };
    steps.iter_mut().for_each(|step| *step *= scale / solves);
    steps[0] -= setup_ns * (scale - 1.0);
    Some(())
}
