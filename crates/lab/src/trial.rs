//! One run of a solver, after its reply has been judged.

use std::time::Duration;

use tourlab_protocol::{Batch, Reply};
use tourlab_records::{Status, Stop};
use tourlab_search::Budget;

use crate::Answer;
use crate::harness::clock::Obstacle;
use crate::metrics::Readings;
use crate::outsider::{Elapsed, is_late};

/// A claim is far below the time that passed if it explains less than this share of it.
const LEAST_SHARE_CLAIMED: f64 = 0.25;

/// One run of a solver, judged.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Trial {
    /// How it ended.
    pub status: Status,
    /// The cause of a fault, or the reason for `no-tour` or `unsupported`.
    pub detail: String,
    /// The reply, if it holds an answer that passed its checks or an honest `gave-up`.
    pub reply: Option<Reply>,
    /// Why it gave up, if it did.
    pub stopped: Option<Stop>,
    /// What is remembered of its answer.
    pub answer: Answer,
    /// The answer as it came: the reply's line, or for a project's own input the output alone.
    pub text: Vec<u8>,
    /// What a command wrote to `{output}`.
    pub(crate) written: Vec<u8>,
    /// The one of its `answers` that a command gave, and the `metrics` that it printed.
    pub named_answer: Option<String>,
    pub(crate) metrics: Readings,
    /// What the kernel accounted for a command's run, with nothing taken off.
    pub(crate) usage: Option<Usage>,
    pub(crate) peak_rss_bytes: Option<u64>,
    /// How long an `exec:` solver took to reply, by the lab's clock.
    pub(crate) elapsed: Option<Elapsed>,
    /// For a command, the time of one run with its waiting for a core left in.
    pub(crate) wall_time_ns: Option<f64>,
    /// What the whole run cost the lab, if that is far more than the time of one solve.
    pub(crate) cost_ns: Option<f64>,
    /// Why a harness's benchmark cannot share a core, if it cannot.
    pub(crate) obstacle: Option<Obstacle>,
    /// Where Callgrind counted one of a benchmark's samples.
    pub(crate) stretch: Option<Stretch>,
    /// The time of each turn of a batch that paused.
    pub(crate) turns_ns: Vec<f64>,
    /// Whether a command did several things at once, so that it would be slower on one core.
    pub(crate) is_parallel: bool,
    pub(crate) hung: bool,
    /// Whether the solver itself said `error`, and did not crash or lie.
    pub(crate) declined: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub cpu_ns: u64,
    pub wall_ns: u64,
}

/// A stretch between two readings of a harness's clock, which held so many iterations and nothing else.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    pub process: u32,
    pub number: usize,
    pub iterations: u64,
}

impl Trial {
    pub(crate) fn without_answer(status: Status, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), ..Self::default() }
    }

    /// What a worker had against the spec that it was given.
    pub(crate) fn refused_spec(&self) -> Option<&str> {
        self.declined.then_some(&*self.detail)
    }

    /// The work of one solve.
    pub fn nodes(&self) -> Option<u64> {
        self.reply.as_ref()?.nodes
    }

    /// Whether a budget, and not the solver itself, ended it.
    pub(crate) fn hit_budget(&self) -> bool {
        self.stopped.is_some_and(Stop::is_limit)
    }

    /// The time of one solve.
    pub fn time_ns(&self) -> Option<f64> {
        self.reply.as_ref()?.mean_time_ns()
    }

    pub(crate) fn hit_timeout(&self) -> bool {
        self.stopped == Some(Stop::Time)
    }

    /// The time of all the solves that were timed together.
    pub(crate) fn total_time_ns(&self) -> u64 {
        let total = |reply: &Reply| reply.batch.map(|batch| batch.time_ns).or(reply.time_ns);
        self.reply.as_ref().and_then(total).unwrap_or(0)
    }

    /// Gives it the time of `batch`. Its share of set-up stays as it was.
    pub(crate) fn set_time(&mut self, batch: Batch) {
        let claimed_ns = self.time_ns();
        self.elapsed = self.elapsed.map(|elapsed| elapsed.claiming(claimed_ns));
        let Some(reply) = &mut self.reply else { return };
        let mean_ns = batch.time_ns as f64 / batch.solves.max(1) as f64;
        let scale = mean_ns / reply.time_ns.unwrap_or(0).max(1) as f64;
        reply.setup_ns = reply.setup_ns.map(|setup_ns| (setup_ns as f64 * scale) as u64);
        (reply.time_ns, reply.batch) = (Some(mean_ns.round() as u64), Some(batch));
    }

    /// Takes off the time in which other programs had its core. A run that the clock stopped keeps its
    /// time, which says how long it was allowed.
    pub(crate) fn take_off(&mut self, lost_ns: u64) {
        let Some(reply) = self.reply.as_ref().filter(|_| lost_ns > 0 && !self.hit_timeout()) else {
            return;
        };
        let time_ns = self.total_time_ns().saturating_sub(lost_ns);
        let single = Batch { solves: 1, nodes: reply.nodes.unwrap_or(0), time_ns };
        self.set_time(Batch { time_ns, ..reply.batch.unwrap_or(single) });
    }

    /// Takes the time of the same solve as it was `timed` again. If that went wrong, it takes the fault.
    pub(crate) fn take_time_of(&mut self, timed: Self) {
        match (&mut self.reply, timed.reply.as_ref()) {
            _ if timed.status.is_fault() => *self = timed,
            (Some(own), Some(reply)) if timed.status == self.status => {
                (own.time_ns, own.setup_ns, own.batch) =
                    (reply.time_ns, reply.setup_ns, reply.batch);
            }
            _ => {}
        }
    }

    pub(crate) fn peak_heap_bytes(&self) -> Option<u64> {
        self.reply.as_ref()?.audit?.peak_heap_bytes
    }

    pub(crate) fn count(&self) -> Option<u128> {
        self.reply.as_ref().filter(|_| self.status == Status::Count)?.count
    }

    /// Whether its reply came from an `exec:` program.
    pub(crate) fn is_exec(&self) -> bool {
        self.elapsed.is_some()
    }

    /// Says so, with both times, if an `exec:` program claims far less than passed.
    pub fn doubt(&self) -> Option<String> {
        let elapsed = self.elapsed?;
        let claimed_ns = elapsed.claimed_ns.or(self.time_ns())?;
        let [claimed, passed] = [claimed_ns, elapsed.ns].map(|ns| Duration::from_nanos(ns as u64));
        (claimed_ns < LEAST_SHARE_CLAIMED * elapsed.unexcused_ns())
            .then(|| format!("claims {claimed:.1?} for a reply that took {passed:.1?}"))
    }

    /// Whether the lab's clock contradicts the program's own, so that it is worth asking again.
    pub(crate) fn is_contradicted(&self, budget: Budget) -> bool {
        let is_late_by_lab = self.elapsed.is_some_and(|it| it.is_late(budget));
        let is_late_by_claim = self.time_ns().is_some_and(|ns| is_late(ns, budget));
        self.doubt().is_some() || self.status.is_success() && is_late_by_lab && !is_late_by_claim
    }

    /// An answer well past its timeout by either clock becomes `gave-up`, as it would from a
    /// solver that obeyed the timeout. Its time is then the one that shows it to be late.
    pub(crate) fn held_to(mut self, budget: Budget) -> Self {
        let (Some(claimed_ns), Some(elapsed)) = (self.time_ns(), self.elapsed) else { return self };
        if !self.status.is_success() || !(is_late(claimed_ns, budget) || elapsed.is_late(budget)) {
            return self;
        }
        let [claimed, passed] = [claimed_ns, elapsed.ns].map(|ns| Duration::from_nanos(ns as u64));
        let detail = format!(
            "its answer, {}, came after the timeout: it took {passed:.1?}, and claims {claimed:.1?}",
            self.status
        );
        if let Some(reply) = self.reply.as_mut().filter(|_| !is_late(claimed_ns, budget)) {
            (reply.time_ns, reply.setup_ns, reply.batch) = (Some(elapsed.ns as u64), None, None);
        }
        Self { status: Status::GaveUp, stopped: Some(Stop::Time), detail, ..self }
    }
}

#[cfg(test)]
mod tests {
    use tourlab_protocol::Claim;

    use super::*;

    const MS: u64 = 1_000_000;
    const BUDGET: Budget = Budget::time(Duration::from_millis(100));

    fn trial(claimed_ns: u64, elapsed: Elapsed) -> Trial {
        let reply = Reply { time_ns: Some(claimed_ns), ..Reply::new(Claim::NoneExists) };
        let status = Status::NoneExists;
        Trial { status, reply: Some(reply), elapsed: Some(elapsed), ..Trial::default() }
    }

    #[test]
    fn a_late_answer_is_late_whatever_it_claims() {
        let held = trial(1000, Elapsed::new(500 * MS, 100)).held_to(BUDGET);
        assert_eq!((held.status, held.time_ns()), (Status::GaveUp, Some(500e6)));
        assert!(held.detail.ends_with("it took 500.0ms, and claims 1.0µs"), "{}", held.detail);
    }

    #[test]
    fn the_start_and_a_long_reply_are_allowed_for() {
        for elapsed in [
            Elapsed::new(125 * MS, 100),
            Elapsed::new(500 * MS, 100).including_start(),
            Elapsed::new(500 * MS, 1_000_000),
        ] {
            let honest = trial(90 * MS, elapsed);
            assert!(!honest.is_contradicted(BUDGET));
            assert_eq!(honest.held_to(BUDGET).status, Status::NoneExists);
        }
    }

    #[test]
    fn only_a_claim_far_below_the_time_that_passed_is_doubted() {
        assert_eq!(trial(1000, Elapsed::new(2 * MS, 100)).doubt(), None);
        assert_eq!(trial(40 * MS, Elapsed::new(80 * MS, 100)).doubt(), None);
        let doubt = trial(1000, Elapsed::new(6 * MS, 100)).doubt();
        assert_eq!(doubt.unwrap(), "claims 1.0µs for a reply that took 6.0ms");
    }

    #[test]
    fn a_slow_reply_is_held_against_its_own_claim_and_not_against_the_mean_of_its_batch() {
        let doubt = |claimed_ns| {
            let mut first = trial(claimed_ns, Elapsed::new(3 * MS, 100));
            first.set_time(Batch { solves: 1000, nodes: 0, time_ns: 8 * MS });
            first.doubt()
        };
        assert_eq!(doubt(2 * MS), None);
        assert!(doubt(8000).is_some());
    }
}
