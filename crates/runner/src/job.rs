//! An instance joined to its solver, ready to be solved again and again.

use tourlab_protocol::{Claim, Reply, Request, Spent};
use tourlab_search::{Budget, Limit, Observer, Run, Settings, SolverInfo};

/// One solver on one instance. Its answer keeps its own type, so no JSON enters a timed loop.
pub trait Job {
    /// Solves with the same seed must give equal answers.
    type Answer: PartialEq;

    /// Whether the solver builds tables first, and says so through [`Run::setup_done`].
    const HAS_SETUP: bool = true;

    /// The solver that does the work.
    fn info(&self) -> &SolverInfo;

    /// Solves once, from nothing. Profiles are cut at this frame, so it should never be inlined.
    fn solve(&self, run: &Run) -> Outcome<Self::Answer>;
}

/// The result of one solve, as the solver left it.
#[derive(PartialEq)]
pub struct Outcome<Answer> {
    /// What it found.
    pub answer: Answer,
    /// Its work, if it counts any.
    pub nodes: Option<u64>,
    /// A number that it noted on its way, for a study.
    pub reading: Option<f64>,
}

/// An answer, and what it cost.
pub struct Measured<Answer> {
    /// What the solver found.
    pub answer: Answer,
    /// The figures. The status is `gave-up` until the problem says what the answer is.
    pub reply: Reply,
}

#[derive(PartialEq)]
pub(crate) struct Solved<Answer> {
    pub outcome: Outcome<Answer>,
    pub limit: Option<Limit>,
}

impl<Answer> Solved<Answer> {
    pub fn nodes(&self) -> u64 {
        self.outcome.nodes.unwrap_or(0)
    }
}

/// A job with the seed, threads and budget of a request.
pub(crate) struct Prepared<'a, J> {
    job: &'a J,
    pub settings: Settings,
    /// Whether every solve must give the same result, short of a timeout.
    pub is_repeatable: bool,
}

impl<'a, J: Job> Prepared<'a, J> {
    pub fn new(job: &'a J, request: &Request) -> Self {
        let is_repeatable = !job.info().threaded || request.threads() == 1;
        Self { job, settings: request.settings(), is_repeatable }
    }

    /// The same job, within another budget.
    pub fn within(&self, budget: Budget) -> Self {
        Self { settings: self.settings.with_budget(budget), ..*self }
    }

    pub fn solve(&self, observer: &dyn Observer) -> Solved<J::Answer> {
        let run = Run::observed(self.settings, observer);
        let outcome = self.job.solve(&run);
        Solved { outcome, limit: run.limit_hit() }
    }

    /// The answer with its nodes, and no time yet.
    pub fn measured(&self, Solved { outcome, limit }: Solved<J::Answer>) -> Measured<J::Answer> {
        let info = self.job.info();
        let reply = Reply {
            nodes: outcome.nodes,
            node_unit: Some(info.node_unit.to_owned()),
            solver: Some(info.name.to_owned()),
            limit: limit.map(|limit| match limit {
                Limit::Nodes => Spent::Nodes,
                Limit::Time => Spent::Time,
            }),
            reading: outcome.reading,
            ..Reply::new(Claim::GaveUp)
        };
        Measured { answer: outcome.answer, reply }
    }
}
