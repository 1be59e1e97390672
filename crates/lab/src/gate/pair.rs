//! Timing the two sides in a pair of fresh processes on the same cores.
//!
//! A shared machine changes speed from one millisecond to the next, so even samples that follow
//! each other see different machines. Here both sides run their sample together, handing the core
//! back and forth every fifth of a millisecond.

use fastrand::Rng;
use tourlab_search::Budget;
use tourlab_worker::{Measure, Pace, Request};

use super::check::{NEW, OLD};
use super::plan::Piece;
use super::steps::{self, Steps};
use super::{Cell, Pairing};
use crate::build::layouts;
use crate::fresh_copy::FreshCopy;
use crate::session::Turn;
use crate::{Result, Session, Trial};

const STEP_NS: f64 = 200e3;
/// Long solves take longer steps, since handing over is not free.
const MOST_STEPS: u64 = 500;
/// A sample that takes longer is run once: it warms itself up, and interrupts average out in it.
const LONGEST_REPEATED_SAMPLE_NS: f64 = 30e6;
/// The share of a sample that is run first, untimed, to page the code in.
const WARM_UP_DIVISOR: u64 = 10;

/// A figure, or the side that failed and how.
pub(super) type Timed<T> = Result<T, (usize, Box<Trial>)>;

/// Fresh copies of both sides' workers, each in its next layout. Where the system allows none, the originals serve.
#[derive(Default)]
pub(super) struct Copies([Option<FreshCopy>; 2]);

impl Copies {
    /// New pages are often those just freed, so `number` alternates which side gets them first.
    pub fn new(pairing: &Pairing, number: usize) -> Self {
        let (solvers, mut copies) = ([&pairing.old, &pairing.new], Self::default());
        for side in order_of(number) {
            copies.0[side] =
                FreshCopy::of(&layouts::choose(&solvers[side].worker.program, number)).ok();
        }
        copies
    }
}

fn order_of(number: usize) -> [usize; 2] {
    if number.is_multiple_of(2) { [OLD, NEW] } else { [NEW, OLD] }
}

pub(super) struct Pair<'a> {
    cell: &'a Cell<'a>,
    sessions: [Session<'a>; 2],
    /// Which side starts first. Successive pairs alternate.
    order: [usize; 2],
    /// Orders the turns at random, lest they keep time with the kernel's tick.
    rng: Rng,
}

impl<'a> Pair<'a> {
    pub fn new(cell: &'a Cell, copies: &'a Copies, number: usize) -> Self {
        let solvers = [&cell.pairing.old, &cell.pairing.new];
        Self {
            cell,
            sessions: [OLD, NEW].map(|side| {
                Session::new(solvers[side], cell.cores).running(copies.0[side].as_ref())
            }),
            order: order_of(number),
            rng: Rng::with_seed(number as u64 / 2),
        }
    }

    /// The log of new time over old, for one solve of each piece.
    pub fn log_ratio(mut self, pieces: &[Piece]) -> Result<Timed<f64>> {
        let is_short =
            pieces.iter().map(Piece::duration_ns).sum::<f64>() < LONGEST_REPEATED_SAMPLE_NS;
        let warm_up = Piece {
            solves: pieces[0].solves.map(|solves| solves.div_ceil(WARM_UP_DIVISOR)),
            max_nodes: pieces[0].max_nodes.map(|nodes| nodes.div_ceil(WARM_UP_DIVISOR)),
            solve_ns: 0.0,
            ..pieces[0]
        };
        if is_short && let Err(fault) = self.time(&warm_up)? {
            return Ok(Err(fault));
        }
        let mut totals = [0.0; 2];
        for piece in pieces {
            match self.solve_times(piece, is_short)? {
                Ok([old, new]) => totals = [totals[OLD] + old, totals[NEW] + new],
                Err(fault) => return Ok(Err(fault)),
            }
        }
        Ok(Ok((totals[NEW] / totals[OLD]).ln()))
    }

    /// The time of one solve of `piece` on each side.
    fn solve_times(&mut self, piece: &Piece, is_short: bool) -> Result<Timed<[f64; 2]>> {
        let mut first = match self.time(piece)? {
            Ok(steps) => steps,
            Err(fault) => return Ok(Err(fault)),
        };
        let is_in_steps = first.iter().all(|steps| steps.len() > 2);
        Ok(match [OLD, NEW].map(|side| pace(piece, side)) {
            [Some(Pace::Solves(old)), Some(Pace::Solves(new))] if is_in_steps => {
                // The last step is a remainder.
                first.iter_mut().for_each(|steps| steps.truncate(steps.len() - 1));
                let (step, solves_in_step) = (steps::typical_step(&first), [old.get(), new.get()]);
                Ok([OLD, NEW].map(|side| {
                    step[side] * piece.solves[side] as f64 / solves_in_step[side] as f64
                }))
            }
            _ if is_short => self.time(piece)?.map(|second| steps::total(&[first, second])),
            _ => Ok(steps::total(&[first])),
        })
    }

    /// What each step of `piece` adds to the time of one solve.
    fn time(&mut self, piece: &Piece) -> Result<Timed<Steps>> {
        let requests = [OLD, NEW].map(|side| self.request(piece, side));
        let mut steps: Steps = Default::default();
        let mut trials = [None, None];
        let mut order = self.order;
        self.order.reverse();
        while trials.iter().any(Option::is_none) {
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
        for (side, trial) in trials.into_iter().flatten().enumerate() {
            if complete(&mut steps[side], &trial, piece).is_none() {
                return Ok(Err((side, trial)));
            }
        }
        Ok(Ok(steps))
    }

    fn request(&self, piece: &Piece, side: usize) -> Request {
        let Cell { case, pairing, .. } = self.cell;
        let budget = Budget { max_nodes: piece.max_nodes.or(case.budget.max_nodes), ..case.budget };
        let mut request = case.request_within(piece.seed, budget);
        request.measure = Some(Measure::Batch {
            solves: piece.solves[side],
            inflation: if side == NEW { pairing.inflation } else { 0.0 },
            pace: pace(piece, side),
        });
        request
    }
}

fn pace(piece: &Piece, side: usize) -> Option<Pace> {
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
