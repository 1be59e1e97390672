//! Timing one pair: the same jobs on both sides, in fresh processes on the same cores.

use fastrand::Rng;
use tourlab_protocol::{Measure, Request};
use tourlab_records::{Schedule, Status};
use tourlab_search::Budget;

use super::layouts::Programs;
use super::matchup::Matchup;
use crate::decide::interrupts::{TimedJob, Try};
use crate::decide::plan::Job;
use crate::schedule::{self, Conversation};
use crate::sides::{Side, Sides};
use crate::{Result, Trial};

/// A longer job warms itself up.
const LONGEST_JOB_WITH_WARM_UP_NS: f64 = 30e6;
/// The share of a job that is run first, untimed, to page the code in.
const WARM_UP_DIVISOR: u64 = 10;
/// On a shared core a solve takes twice as long by the clock, and longer still beside other work.
const TIMEOUTS_ON_A_SHARED_CORE: u32 = 4;

/// A figure, or the side that failed and how.
pub(super) type OrFault<T> = Result<T, (Side, Box<Trial>)>;

pub(super) struct Pair<'a> {
    matchup: &'a Matchup<'a>,
    schedule: Schedule,
    sessions: Sides<Box<dyn Conversation + 'a>>,
    /// The order in which their processes are started. The first is ready sooner, so they take turns at it.
    order: [Side; 2],
    rng: Rng,
}

impl<'a> Pair<'a> {
    /// The pair of this `number`, which orders its turns and seeds its hashes.
    pub fn new(
        matchup: &'a Matchup,
        schedule: Schedule,
        programs: &'a Programs,
        number: usize,
    ) -> Self {
        let mut sessions = matchup.open(programs, schedule == Schedule::AllCores);
        // Which keys collide in its dictionaries moves a Python program's time by several percent. So both
        // sides get the same luck, and each pair gets another, as with the layouts of a worker.
        for side in Side::BOTH {
            sessions[side].set_hash_seed(number as u32);
        }
        let order = Side::order_of(number);
        Self { matchup, schedule, sessions, order, rng: Rng::with_seed(number as u64) }
    }

    /// Times each of `jobs` once.
    pub fn time(mut self, jobs: &[Job]) -> Result<OrFault<Try>> {
        let mut timed = Try::new();
        let Some(first) = jobs.first() else { return Ok(Ok(timed)) };
        for side in self.order {
            self.sessions[side].start();
        }
        let warm_up =
            Job { solves: first.solves.map(|solves| solves.div_ceil(WARM_UP_DIVISOR)), ..*first };
        let stays_running = self.matchup.checked.abilities.either(|can| can.stays_running);
        let mut warming_ns = None;
        if stays_running && warm_up.duration_ns() < LONGEST_JOB_WITH_WARM_UP_NS {
            match self.time_job(&warm_up)? {
                Ok(warmed) => warming_ns = Some(warmed.solve_ns),
                Err(fault) => return Ok(Err(fault)),
            }
        }
        for job in jobs {
            match self.time_job(job)? {
                Ok(job) => timed.push(job),
                Err(fault) => return Ok(Err(fault)),
            }
        }
        // Whatever the warm-up took beyond the later pace is put down to its first solve.
        let later_ns = timed[0].solve_ns;
        timed[0].first_solve_ns = warming_ns.map(|mean_ns| {
            Sides::from_fn(|side| {
                later_ns[side]
                    + (mean_ns[side] - later_ns[side]).max(0.0) * warm_up.solves[side] as f64
            })
        });
        Ok(Ok(timed))
    }

    fn time_job(&mut self, job: &Job) -> Result<OrFault<TimedJob>> {
        let trials = self.run(job)?;
        let mut times = Sides::<f64>::default();
        for side in Side::BOTH {
            let trial = &trials[side];
            if self.has_other_output(trial, job, side) {
                let flaw =
                    "its output differs from run to run; if each may be right, give it a check";
                return Ok(Err((side, Box::new(Trial::without_answer(Status::Wrong, flaw)))));
            }
            match self.time_of(trial, job) {
                Some(time_ns) => times[side] = time_ns,
                None => return Ok(Err((side, Box::new(trial.clone())))),
            }
        }
        let turns = trials.old.turns_ns.iter().zip(&trials.new.turns_ns);
        let turns_ns = turns.map(|(&old, &new)| Sides { old, new }).collect();
        let solves =
            trials.new.reply.as_ref().and_then(|reply| reply.batch).map_or(1, |batch| batch.solves);
        let obstacle = trials.old.obstacle.or(trials.new.obstacle);
        let resident_bytes = trials.map(|trial| trial.peak_rss_bytes.unwrap_or(0));
        Ok(Ok(TimedJob {
            solve_ns: times,
            first_solve_ns: None,
            turns_ns,
            solves,
            resident_bytes,
            obstacle,
        }))
    }

    fn run(&mut self, job: &Job) -> Result<Sides<Trial>> {
        let (case, requests) = (self.matchup.case, Sides::from_fn(|side| self.request(job, side)));
        let old: schedule::Entrant = (&mut *self.sessions.old, requests.old);
        let new: schedule::Entrant = (&mut *self.sessions.new, requests.new);
        let trials = match self.schedule {
            Schedule::SharedCore => schedule::run_together(case, &mut [old, new], &mut self.rng)?,
            _ => schedule::take_turns(case, &mut [old, new], &mut self.rng)?,
        };
        let mut trials = trials.into_iter();
        Ok(Sides::from_fn(|_| trials.next().unwrap_or_default()))
    }

    /// The time of one solve, unless the trial holds no answer.
    fn time_of(&self, trial: &Trial, job: &Job) -> Option<f64> {
        // A parallel side cannot have its waiting taken off, so its rival may not either.
        let by_the_clock = trial.wall_time_ns.filter(|_| self.schedule == Schedule::AllCores);
        let time_ns = by_the_clock.unwrap_or(trial.time_ns()?);
        // A solver may place more or fewer nodes than it was asked to.
        Some(match job.max_nodes.zip(trial.nodes()) {
            Some((wanted, placed @ 1..)) => time_ns * wanted as f64 / placed as f64,
            _ => time_ns,
        })
    }

    /// Whether a solver without a check gave another output than the one that the sides agreed on.
    fn has_other_output(&self, trial: &Trial, job: &Job, side: Side) -> bool {
        let checked = &self.matchup.checked;
        let agreed = checked.runs[job.seed as usize][side];
        checked.needs_same_output
            && (trial.status, agreed.status) == (Status::Solved, Status::Solved)
            && trial.answer.digest != agreed.answer_digest
    }

    fn request(&self, job: &Job, side: Side) -> Request {
        let Matchup { case, pairing, .. } = self.matchup;
        let timeouts =
            if self.schedule == Schedule::SharedCore { TIMEOUTS_ON_A_SHARED_CORE } else { 1 };
        let budget = Budget {
            max_nodes: job.max_nodes.or(case.budget.max_nodes),
            timeout: case.budget.timeout.map(|timeout| timeout.saturating_mul(timeouts)),
        };
        let mut request = case.request_within(job.seed, budget);
        request.measure = Some(Measure::Batch {
            solves: job.solves[side],
            inflation: if side == Side::New { pairing.inflation } else { 0.0 },
            pace: job.pace(side, self.schedule),
        });
        request
    }
}
