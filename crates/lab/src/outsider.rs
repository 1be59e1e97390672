//! Holding an `exec:` program's own timing against the lab's clock.
//!
//! Such a program reports its own time, so that its start and its JSON stay out of the figure. The
//! lab sees only how long the reply took to come, which is always somewhat more.

use std::time::Duration;

use tourlab_search::Budget;

/// The first reply also pays for the program's interpreter, imports or compiler.
pub(crate) const ALLOWED_FOR_START: Duration = Duration::from_secs(8);
/// For waking the program and the lab.
const ALLOWED_FOR_A_REPLY: Duration = Duration::from_millis(2);
/// A run that is called late loses its answer, so it is allowed this much more, for a busy machine.
const ALLOWED_BEFORE_LATE_NS: f64 = 18e6;
/// For reading and writing JSON, at the speed of a slow interpreter.
const ALLOWED_FOR_A_BYTE: Duration = Duration::from_micros(1);

/// One reply, by the lab's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Elapsed {
    /// From sending the request to reading the reply.
    pub ns: f64,
    /// What that reply claimed, once the mean of a batch has taken its place in the trial.
    pub claimed_ns: Option<f64>,
    /// How much of that the program need not account for.
    allowed_ns: f64,
}

impl Elapsed {
    /// `bytes` are those of the request and the reply.
    pub fn new(ns: u64, bytes: usize) -> Self {
        let allowed = ALLOWED_FOR_A_REPLY + ALLOWED_FOR_A_BYTE.mul_f64(bytes as f64);
        Self { ns: ns as f64, claimed_ns: None, allowed_ns: allowed.as_nanos() as f64 }
    }

    pub fn including_start(self) -> Self {
        self.excusing(ALLOWED_FOR_START.as_nanos() as u64)
    }

    pub fn claiming(self, claimed_ns: Option<f64>) -> Self {
        Self { claimed_ns: self.claimed_ns.or(claimed_ns), ..self }
    }

    /// With `ns` more that the program need not account for.
    pub fn excusing(self, ns: u64) -> Self {
        Self { allowed_ns: self.allowed_ns + ns as f64, ..self }
    }

    /// The time that the solve must have taken at least.
    pub fn unexcused_ns(self) -> f64 {
        self.ns - self.allowed_ns
    }

    pub fn is_late(self, budget: Budget) -> bool {
        is_late(self.unexcused_ns() - ALLOWED_BEFORE_LATE_NS, budget)
    }
}

/// A solver looks at its clock only now and then, so it may overrun by a tenth and a millisecond.
pub(crate) fn is_late(time_ns: f64, budget: Budget) -> bool {
    budget.timeout.is_some_and(|timeout| time_ns > timeout.as_nanos() as f64 * 1.1 + 1e6)
}
