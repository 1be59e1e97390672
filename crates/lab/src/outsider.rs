//! Holding an `exec:` program's own timing against the lab's clock.
//!
//! Such a program reports its own time, so that its start and its JSON stay out of the figure. The
//! lab sees only how long the reply took to come, which is always somewhat more.

use std::time::Duration;

use tourlab_records::{Status, Stop};
use tourlab_search::Budget;

use crate::Trial;

/// The first reply also pays for the program's interpreter, imports or compiler.
pub(crate) const ALLOWED_FOR_START: Duration = Duration::from_secs(8);
/// For waking the program and the lab.
const ALLOWED_FOR_A_REPLY: Duration = Duration::from_millis(2);
/// A run that is called late loses its answer, so it is allowed this much more, for a busy machine.
const ALLOWED_BEFORE_LATE_NS: f64 = 18e6;
/// For reading and writing JSON, at the speed of a slow interpreter.
const ALLOWED_FOR_A_BYTE: Duration = Duration::from_micros(1);
/// A claim is far below the time that passed if it explains less than this share of it.
const LEAST_SHARE_CLAIMED: f64 = 0.25;

/// One reply, by the lab's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Elapsed {
    /// From sending the request to reading the reply.
    pub ns: f64,
    /// How much of that the program need not account for.
    allowed_ns: f64,
}

impl Elapsed {
    /// `bytes` are those of the request and the reply.
    pub fn new(ns: u64, bytes: usize) -> Self {
        let allowed = ALLOWED_FOR_A_REPLY + ALLOWED_FOR_A_BYTE.mul_f64(bytes as f64);
        Self { ns: ns as f64, allowed_ns: allowed.as_nanos() as f64 }
    }

    pub fn including_start(self) -> Self {
        Self { allowed_ns: self.allowed_ns + ALLOWED_FOR_START.as_nanos() as f64, ..self }
    }

    /// The time that the solve must have taken at least.
    fn unexcused_ns(self) -> f64 {
        self.ns - self.allowed_ns
    }

    fn is_late(self, budget: Budget) -> bool {
        is_late(self.unexcused_ns() - ALLOWED_BEFORE_LATE_NS, budget)
    }
}

impl Trial {
    /// Whether its reply came from an `exec:` program.
    pub(crate) fn is_exec(&self) -> bool {
        self.elapsed.is_some()
    }

    /// Says so, with both times, if an `exec:` program claims far less than passed.
    pub fn doubt(&self) -> Option<String> {
        let (claimed_ns, elapsed) = (self.time_ns()?, self.elapsed?);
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

/// A solver looks at its clock only now and then, so it may overrun by a tenth and a millisecond.
fn is_late(time_ns: f64, budget: Budget) -> bool {
    budget.timeout.is_some_and(|timeout| time_ns > timeout.as_nanos() as f64 * 1.1 + 1e6)
}

#[cfg(test)]
mod tests {
    use tourlab_worker::{Claim, Reply};

    use super::*;

    const MS: u64 = 1_000_000;
    const BUDGET: Budget = Budget::time(Duration::from_millis(100));

    fn trial(claimed_ns: u64, elapsed: Elapsed) -> Trial {
        let reply = Reply { time_ns: Some(claimed_ns), ..Reply::new(Claim::NoTour) };
        let status = Status::NoTour;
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
            assert_eq!(honest.held_to(BUDGET).status, Status::NoTour);
        }
    }

    #[test]
    fn only_a_claim_far_below_the_time_that_passed_is_doubted() {
        assert_eq!(trial(1000, Elapsed::new(2 * MS, 100)).doubt(), None);
        assert_eq!(trial(40 * MS, Elapsed::new(80 * MS, 100)).doubt(), None);
        let doubt = trial(1000, Elapsed::new(6 * MS, 100)).doubt();
        assert_eq!(doubt.unwrap(), "claims 1.0µs for a reply that took 6.0ms");
    }
}
