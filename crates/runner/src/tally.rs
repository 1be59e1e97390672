//! Solves that are made under an instrument.

use tourlab_probe::clock;
use tourlab_protocol::Batch;

use crate::job::{Job, Measured, Prepared, Solved};
use crate::timing::{OnSetup, UNWATCHED};

/// Solves once, with an instrument on for the search, or for set-up and search.
pub(crate) fn solve_between<J: Job>(
    job: &Prepared<J>,
    with_setup: bool,
    start: impl Fn() + Sync,
    stop: impl Fn(),
) -> Solved<J::Answer> {
    let solved = if with_setup || !J::HAS_SETUP {
        start();
        job.solve(&UNWATCHED)
    } else {
        job.solve(&OnSetup(|_| start()))
    };
    stop();
    solved
}

/// Counts the solves that pass through it, and keeps the last.
pub(crate) struct Tally<Answer> {
    start_ns: u64,
    end_ns: Option<u64>,
    pub solves: u64,
    pub nodes: u64,
    pub last: Option<Solved<Answer>>,
}

impl<Answer> Tally<Answer> {
    pub fn new() -> Self {
        Self { start_ns: clock::now_ns(), end_ns: None, solves: 0, nodes: 0, last: None }
    }

    pub fn add(&mut self, solved: Solved<Answer>) {
        self.solves += 1;
        self.nodes += solved.nodes();
        self.last = Some(solved);
    }

    pub fn elapsed_ns(&self) -> u64 {
        self.end_ns.unwrap_or_else(clock::now_ns) - self.start_ns
    }

    pub fn stop(&mut self) {
        self.end_ns = Some(clock::now_ns());
    }

    /// Its nodes, or its solves if it counts no nodes.
    pub fn work(&self) -> u64 {
        self.nodes.max(self.solves)
    }

    pub fn measured<J: Job<Answer = Answer>>(mut self, job: &Prepared<J>) -> Measured<Answer> {
        let solved = self.last.take().unwrap_or_else(|| job.solve(&UNWATCHED));
        let batch = Batch { solves: self.solves, nodes: self.nodes, time_ns: self.elapsed_ns() };
        let mut measured = job.measured(solved);
        measured.reply.time_ns = Some(batch.time_ns / batch.solves.max(1));
        measured.reply.batch = Some(batch);
        measured
    }
}
