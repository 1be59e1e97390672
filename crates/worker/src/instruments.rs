//! Solving under counters, Callgrind, a sampler or a watch on memory. Times taken here are not results.

use tourlab_probe::counters::{self, Counters};
use tourlab_probe::{callgrind, clock, memory, sampler, stack};
use tourlab_search::Budget;

use crate::job::{Job, Solved};
use crate::timing::{OnSetup, UNWATCHED};
use crate::{Audit, Batch, Reply};

/// Beyond this, first touches are lost among a solve's other misses.
const WARM_UP_NODES: u64 = 20_000;
/// The allocator takes a few solves to settle on the same addresses.
const WARM_UP_SOLVES: u64 = 4;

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

/// Timed solves find warm caches, so a warm-up goes first here too. It is collected and then
/// discarded, since a thread that a solver starts cannot be kept from collecting.
pub(crate) fn simulate(job: &Job, with_setup: bool) -> Reply {
    callgrind::start_collecting();
    warm_up(job);
    callgrind::stop_collecting();
    callgrind::discard_collected();

    let start = || {
        callgrind::discard_collected();
        callgrind::start_collecting();
    };
    let mut tally = Tally::new();
    tally.add(solve_between(job, with_setup, start, callgrind::stop_collecting));
    tally.reply(job)
}

fn warm_up(job: &Job) {
    let settings = job.settings.with_budget(Budget::nodes(WARM_UP_NODES));
    let nodes = job.solve_with(settings, &UNWATCHED).nodes;
    for _ in 1..WARM_UP_NODES.checked_div(nodes).unwrap_or(0).min(WARM_UP_SOLVES) {
        job.solve_with(settings, &UNWATCHED);
    }
}

/// This is no part of the usual audit, since painting the stack adds to the resident set.
pub(crate) fn peak_memory(job: &Job) -> Reply {
    let mut tally = Tally::new();
    let (heap, peak_stack_bytes) = stack::depth_of(|| {
        memory::start_tracking();
        tally.add(job.solve(&UNWATCHED));
        memory::stop_tracking()
    });
    let audit =
        Audit { peak_heap_bytes: Some(heap.peak_bytes), peak_stack_bytes, ..Audit::default() };
    Reply { audit: Some(audit), ..tally.reply(job) }
}

pub(crate) fn profile(job: &Job, settings: &sampler::Settings) -> Reply {
    let mut settings = settings.clone();
    settings.cut_at.push("tourlab_worker::".to_owned());
    let mut tally = Tally::new();
    let profile = sampler::profile(&settings, &mut || tally.add(job.solve(&UNWATCHED)));
    Reply { profile: Some(profile.map_err(|cause| cause.to_string())), ..tally.reply(job) }
}
