//! One problem of a suite, with its budget and its known answer.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use tourlab_board::{GraphProblem, Problem};
use tourlab_records::{BoardRecord, CaseInfo};
use tourlab_search::Budget;
use tourlab_worker::{Request, Task};

use crate::lineup::Lineup;

/// Larger tours would swell the records, and are too fine to draw in a report.
const LARGEST_TOUR_KEPT: usize = 4096;
const MOST_EDGES_KEPT: usize = 16_384;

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
    /// How often it is run, unless as often as the suite says.
    pub(crate) runs: Option<u32>,
    pub(crate) lineup: Lineup,
}

impl Case {
    /// A case on one thread without limits. A published count becomes its known answer.
    pub fn new(id: impl Into<String>, task: Task) -> Self {
        let (id, expect) = (id.into(), crate::truth::published(&task));
        Self {
            family: id.clone(),
            id,
            task,
            threads: 1,
            budget: Budget::default(),
            expect,
            runs: None,
            lineup: Lineup::default(),
        }
    }

    /// The id of a tour that is given none: `8x8`, `8x8-camel`, or the name of its graph's file.
    pub fn usual_id(problem: &Problem, graph_file: Option<&Path>) -> String {
        match (graph_file.and_then(Path::file_stem), problem.rules().moves()) {
            (Some(stem), _) => stem.to_string_lossy().into_owned(),
            (None, Some(moves)) => format!("{}-{moves}", problem.size()),
            (None, None) => problem.size().to_string(),
        }
    }

    /// The request for one run of this case.
    pub fn request(&self, seed: u64) -> Request {
        self.request_within(seed, self.budget)
    }

    pub(crate) fn request_within(&self, seed: u64, budget: Budget) -> Request {
        self.task.request(seed, self.threads, budget)
    }

    /// The case's own node budget, or `most` if that is less.
    pub(crate) fn nodes_at_most(&self, most: u64) -> Option<u64> {
        Some(self.budget.max_nodes.map_or(most, |own| own.min(most)))
    }

    /// Whether its paths go into the records.
    pub(crate) fn is_drawn(&self) -> bool {
        match self.task.rules().graph() {
            _ if self.task.counts() => false,
            Some(graph) => {
                graph.order() <= LARGEST_TOUR_KEPT && graph.edges().len() <= MOST_EDGES_KEPT
            }
            None => self.task.size() <= LARGEST_TOUR_KEPT,
        }
    }

    pub(crate) fn info(&self) -> CaseInfo {
        let problem = self.task.problem();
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
            board: problem
                .filter(|problem| problem.rules().graph().is_none())
                .map(BoardRecord::from),
            graph: problem.filter(|_| self.is_drawn()).and_then(GraphProblem::of),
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
