//! Solving under counters, Callgrind or a sampler. Times taken here are not results.

use tourlab_probe::counters::{self, Counters};
use tourlab_probe::{callgrind, clock, sampler};

use crate::job::{Job, Solved};
use crate::timing::{OnSetup, UNWATCHED};
use crate::{Batch, Reply};

/// Solves once, with an instrument on for the search, or for set-up and search.
fn solve_between(job: &Job, with_setup: bool, start: impl Fn() + Sync, stop: impl Fn()) -> Solved {
    let solved = if with_setup {
        start();
        job.solve(&UNWATCHED)
    } else {
        job.solve(&OnSetup(|_| start()))
    };
    stop();
    solved
}

/// Counts the solves that pass through it, and keeps the last.
struct Tally {
    start_ns: u64,
    solves: u64,
    nodes: u64,
    last: Option<Solved>,
}

impl Tally {
    fn new() -> Self {
        Self { start_ns: clock::now_ns(), solves: 0, nodes: 0, last: None }
    }

    fn add(&mut self, solved: Solved) {
        self.solves += 1;
        self.nodes += solved.nodes;
        self.last = Some(solved);
    }

    fn elapsed_ns(&self) -> u64 {
        clock::now_ns() - self.start_ns
    }

    fn reply(mut self, job: &Job) -> Reply {
        let solved = self.last.take().unwrap_or_else(|| job.solve(&UNWATCHED));
        let batch = Batch { solves: self.solves, nodes: self.nodes, time_ns: self.elapsed_ns() };
        Reply {
            time_ns: Some(batch.time_ns / batch.solves.max(1)),
            batch: Some(batch),
            ..job.reply(solved)
        }
    }
}

pub(crate) fn count(job: &Job, at_least_ns: u64, with_setup: bool) -> Reply {
    // If events must share a counter, the work is repeated, and every pass must be the same.
    let mut tally = Tally::new();
    let counters = counters::count_exactly(&mut |counters: &Counters| {
        let solves = std::mem::replace(&mut tally, Tally::new()).solves;
        while tally.solves < solves.max(1) || solves == 0 && tally.elapsed_ns() < at_least_ns {
            tally.add(solve_between(job, with_setup, || counters.enable(), || counters.disable()));
        }
    });
    Reply { counters, ..tally.reply(job) }
}

pub(crate) fn simulate(job: &Job, with_setup: bool) -> Reply {
    let mut tally = Tally::new();
    tally.add(solve_between(
        job,
        with_setup,
        callgrind::start_collecting,
        callgrind::stop_collecting,
    ));
    tally.reply(job)
}

pub(crate) fn profile(job: &Job, settings: &sampler::Settings) -> Reply {
    let mut settings = settings.clone();
    settings.cut_at.push("tourlab_worker::".to_owned());
    let mut tally = Tally::new();
    let profile = sampler::profile(&settings, &mut || tally.add(job.solve(&UNWATCHED)));
    Reply { profile: Some(profile.map_err(|cause| cause.to_string())), ..tally.reply(job) }
}
