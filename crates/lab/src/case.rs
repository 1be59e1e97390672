//! One problem of a suite, with its budget and its known answer.

use std::fmt;
use std::str::FromStr;

use tourlab_records::{BoardRecord, CaseInfo};
use tourlab_search::Budget;
use tourlab_worker::{Request, Task};

/// One problem of a suite. Solvers see only its task, threads and budget.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Case {
    /// Its name in records.
    pub id: String,
    /// Its id without the thread count that a sweep adds.
    pub family: String,
    /// What to solve.
    pub task: Task,
    /// The threads that a solver may use.
    pub threads: usize,
    /// The limits on each solve.
    pub budget: Budget,
    /// The right answer, if it is known.
    pub expect: Option<Expect>,
}

impl Case {
    /// A case on one thread without limits. A published count becomes its known answer.
    pub fn new(id: impl Into<String>, task: Task) -> Self {
        let (id, expect) = (id.into(), crate::truth::published(&task));
        Self { family: id.clone(), id, task, threads: 1, budget: Budget::default(), expect }
    }

    /// The request for one run of this case.
    pub fn request(&self, seed: u64) -> Request {
        self.request_within(seed, self.budget)
    }

    pub(crate) fn request_within(&self, seed: u64, budget: Budget) -> Request {
        Request::new(&self.task, seed, self.threads, budget)
    }

    /// The case's own node budget, or `most` if that is less.
    pub(crate) fn nodes_at_most(&self, most: u64) -> Option<u64> {
        Some(self.budget.max_nodes.map_or(most, |own| own.min(most)))
    }

    pub(crate) fn info(&self) -> CaseInfo {
        CaseInfo {
            id: self.id.clone(),
            problem: self.task.family().name().to_owned(),
            family: self.family.clone(),
            threads: self.threads,
            size: self.task.size(),
            count: self.task.counts(),
            max_nodes: self.budget.max_nodes,
            timeout_ms: self.budget.timeout.map(|timeout| timeout.as_secs_f64() * 1e3),
            expect: self.expect.map(|expect| expect.to_string()),
            board: self.task.problem().map(BoardRecord::from),
        }
    }
}

/// A known answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// There is a tour.
    Tour,
    /// There is none.
    NoTour,
    /// There are this many solutions.
    Count(u128),
}

impl Expect {
    pub(crate) fn has_solution(self) -> bool {
        !matches!(self, Self::NoTour | Self::Count(0))
    }
}

impl FromStr for Expect {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match &*text.trim().to_lowercase() {
            "tour" => Ok(Self::Tour),
            "no-tour" | "no tour" | "no_tour" => Ok(Self::NoTour),
            other => other
                .parse()
                .map(Self::Count)
                .map_err(|_| format!("expect is {text:?}, not tour, no-tour or a count")),
        }
    }
}

impl fmt::Display for Expect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tour => out.write_str("tour"),
            Self::NoTour => out.write_str("no-tour"),
            Self::Count(count) => count.fmt(out),
        }
    }
}
