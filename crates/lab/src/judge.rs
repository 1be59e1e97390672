//! Checking a reply. No time or path is kept until its answer has passed here.

use tourlab_board::{Square, check_partial, check_tour};
use tourlab_records::{Status, Stop};
use tourlab_search::Budget;
use tourlab_worker::{Claim, Reply};

use crate::outsider::Elapsed;
use crate::process::excerpt;
use crate::{Case, Expect};

/// Two clocks may run at slightly different rates.
const CLOCK_TOLERANCE: f64 = 1.01;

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
    pub(crate) peak_rss_bytes: Option<u64>,
    /// How long an `exec:` solver took to reply, by the lab's clock.
    pub(crate) elapsed: Option<Elapsed>,
    pub(crate) hung: bool,
    /// Whether the solver itself said `error`, and did not crash or lie.
    pub(crate) declined: bool,
}

impl Trial {
    pub(crate) fn without_answer(status: Status, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), ..Self::default() }
    }

    /// What a worker had against the spec that it was given.
    pub(crate) fn refused_spec(&self) -> Option<&str> {
        self.declined.then_some(&*self.detail)
    }

    pub(crate) fn nodes(&self) -> Option<u64> {
        self.reply.as_ref()?.nodes
    }

    pub(crate) fn time_ns(&self) -> Option<f64> {
        self.reply.as_ref()?.mean_time_ns()
    }

    pub(crate) fn peak_heap_bytes(&self) -> Option<u64> {
        self.reply.as_ref()?.audit?.peak_heap_bytes
    }

    pub(crate) fn count(&self) -> Option<u128> {
        self.reply.as_ref().filter(|_| self.status == Status::Count)?.count
    }

    /// The checked tour or longest path.
    pub fn path(&self) -> &[Square] {
        let has_path = matches!(self.status, Status::Tour | Status::GaveUp);
        self.reply
            .as_ref()
            .filter(|_| has_path)
            .and_then(|reply| reply.path.as_deref())
            .unwrap_or_default()
    }
}

/// Judges `reply` as an answer to `case`, given within `budget` while `elapsed_ns` passed outside.
pub fn judge(case: &Case, budget: Budget, reply: Reply, elapsed_ns: u64) -> Trial {
    let reason = reply.reason.clone().unwrap_or_default();
    let status = match reply.status {
        Claim::Unsupported => {
            return Trial::without_answer(Status::Unsupported, excerpt(reason.as_bytes()));
        }
        Claim::Error => {
            return Trial {
                declined: true,
                ..Trial::without_answer(Status::Error, excerpt(reason.as_bytes()))
            };
        }
        Claim::Tour => Status::Tour,
        Claim::NoTour => Status::NoTour,
        Claim::GaveUp => Status::GaveUp,
        Claim::Count => Status::Count,
    };
    if let Err(flaw) = check_answer(case, &reply) {
        return Trial::without_answer(Status::Wrong, flaw);
    }
    let Some(time_ns) = reply.time_ns else {
        return Trial::without_answer(Status::Error, "its reply has no time_ns");
    };
    if let Err(flaw) = check_times(&reply, time_ns, elapsed_ns) {
        return Trial::without_answer(Status::Wrong, flaw);
    }
    Trial {
        status,
        detail: reason,
        stopped: (status == Status::GaveUp).then(|| why_stopped(&reply, time_ns, budget)),
        peak_rss_bytes: reply.audit.and_then(|audit| audit.peak_rss_bytes),
        reply: Some(reply),
        ..Trial::default()
    }
}

fn check_answer(case: &Case, reply: &Reply) -> Result<(), String> {
    let path = reply.path.iter().flatten().copied();
    match (reply.status, case.task.problem(), case.task.counts()) {
        (Claim::GaveUp, None, _) => Ok(()),
        (Claim::GaveUp, Some(problem), _) => check_partial(problem, path)
            .map_err(|flaw| format!("its longest path is illegal: {flaw}")),
        (Claim::Tour, Some(problem), false) => {
            check_tour(problem, path).map_err(|flaw| format!("its path is no tour: {flaw}"))
        }
        (Claim::NoTour, Some(problem), false) => match &reply.proof {
            // A checked proof outranks any label.
            Some(proof) => {
                proof.check(problem).map_err(|flaw| format!("its proof does not hold: {flaw}"))
            }
            None if case.expect.is_some_and(Expect::has_solution) => {
                Err("it claims no-tour, but a tour is known".to_owned())
            }
            None => Ok(()),
        },
        (Claim::Count, _, true) => match (reply.count, case.expect) {
            (None, _) => Err("its reply has no count".to_owned()),
            (Some(count), Some(Expect::Count(known))) if count != known => {
                Err(format!("it counts {count}, but there are {known}"))
            }
            (Some(count), Some(known)) if (count > 0) != known.has_solution() => {
                Err(format!("it counts {count}, but the known answer is {known}"))
            }
            _ => Ok(()),
        },
        (_, _, true) => Err("it was asked for a count, and gave none".to_owned()),
        (_, _, false) => Err("it was asked for a tour, and gave a count".to_owned()),
    }
}

fn check_times(reply: &Reply, time_ns: u64, elapsed_ns: u64) -> Result<(), String> {
    let claimed_ns = reply.batch.map_or(time_ns, |batch| batch.time_ns.max(time_ns));
    if claimed_ns as f64 > elapsed_ns as f64 * CLOCK_TOLERANCE {
        return Err(format!("it reports {claimed_ns} ns, but only {elapsed_ns} ns passed"));
    }
    match reply.setup_ns {
        Some(setup_ns) if setup_ns > time_ns => {
            Err(format!("it reports {setup_ns} ns of set-up in {time_ns} ns"))
        }
        _ => Ok(()),
    }
}

/// Workers say which limit they hit. For other programs it is read from their figures.
fn why_stopped(reply: &Reply, time_ns: u64, budget: Budget) -> Stop {
    let out_of_nodes = reply.nodes.zip(budget.max_nodes).is_some_and(|(nodes, most)| nodes >= most);
    let out_of_time =
        budget.timeout.is_some_and(|timeout| time_ns as f64 >= 0.9 * timeout.as_nanos() as f64);
    match reply.limit.as_deref() {
        Some("nodes") => Stop::Nodes,
        Some("time") => Stop::Time,
        _ if out_of_nodes => Stop::Nodes,
        _ if out_of_time => Stop::Time,
        _ => Stop::Stuck,
    }
}
