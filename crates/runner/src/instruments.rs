//! Solving under counters, Callgrind, a sampler or a watch on memory. Times taken here are not results.

use tourlab_probe::counters::{self, Counters};
use tourlab_probe::{callgrind, clock, memory, sampler, stack};
use tourlab_protocol::{Audit, Batch};
use tourlab_search::Budget;

use crate::job::{Job, Measured, Prepared, Solved};
use crate::timing::{OnSetup, UNWATCHED};

/// Beyond this, first touches are lost among a solve's other misses.
const WARM_UP_NODES: u64 = 20_000;
/// The allocator takes a few solves to settle on the same addresses.
const WARM_UP_SOLVES: u64 = 4;

/// Solves once, with an instrument on for the search, or for set-up and search.
fn solve_between<J: Job>(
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
struct Tally<Answer> {
    start_ns: u64,
    solves: u64,
    nodes: u64,
    last: Option<Solved<Answer>>,
}

impl<Answer> Tally<Answer> {
    fn new() -> Self {
        Self { start_ns: clock::now_ns(), solves: 0, nodes: 0, last: None }
    }

    fn add(&mut self, solved: Solved<Answer>) {
        self.solves += 1;
        self.nodes += solved.nodes();
        self.last = Some(solved);
    }

    fn elapsed_ns(&self) -> u64 {
        clock::now_ns() - self.start_ns
    }

    fn measured<J: Job<Answer = Answer>>(mut self, job: &Prepared<J>) -> Measured<Answer> {
        let solved = self.last.take().unwrap_or_else(|| job.solve(&UNWATCHED));
        let batch = Batch { solves: self.solves, nodes: self.nodes, time_ns: self.elapsed_ns() };
        let mut measured = job.measured(solved);
        measured.reply.time_ns = Some(batch.time_ns / batch.solves.max(1));
        measured.reply.batch = Some(batch);
        measured
    }
}

pub(crate) fn count<J: Job>(
    job: &Prepared<J>,
    at_least_ns: u64,
    with_setup: bool,
) -> Measured<J::Answer> {
    // If events must share a counter, the work is repeated, and every pass must be the same.
    let mut tally = Tally::new();
    let counters = counters::count_exactly(&mut |counters: &Counters| {
        let solves = std::mem::replace(&mut tally, Tally::new()).solves;
        while tally.solves < solves.max(1) || solves == 0 && tally.elapsed_ns() < at_least_ns {
            tally.add(solve_between(job, with_setup, || counters.enable(), || counters.disable()));
        }
    });
    let mut measured = tally.measured(job);
    measured.reply.counters = counters;
    measured
}

/// Timed solves find warm caches, so a warm-up goes first here too. It is collected and then
/// discarded, since a thread that a solver starts cannot be kept from collecting.
pub(crate) fn simulate<J: Job>(job: &Prepared<J>, with_setup: bool) -> Measured<J::Answer> {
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
    tally.measured(job)
}

fn warm_up<J: Job>(job: &Prepared<J>) {
    let settings = job.settings.with_budget(Budget::nodes(WARM_UP_NODES));
    let nodes = job.solve_with(settings, &UNWATCHED).nodes();
    for _ in 1..WARM_UP_NODES.checked_div(nodes).unwrap_or(0).min(WARM_UP_SOLVES) {
        job.solve_with(settings, &UNWATCHED);
    }
}

/// This is no part of the usual audit, since painting the stack adds to the resident set.
pub(crate) fn peak_memory<J: Job>(job: &Prepared<J>) -> Measured<J::Answer> {
    let mut tally = Tally::new();
    let (heap, peak_stack_bytes) = stack::depth_of(|| {
        memory::start_tracking();
        tally.add(job.solve(&UNWATCHED));
        memory::stop_tracking()
    });
    let peak_heap_bytes = memory::is_counting().then_some(heap.peak_bytes);
    let audit = Audit { peak_heap_bytes, peak_stack_bytes, ..Audit::default() };
    let mut measured = tally.measured(job);
    measured.reply.audit = Some(audit);
    measured
}

pub(crate) fn profile<J: Job>(
    job: &Prepared<J>,
    settings: &sampler::Settings,
) -> Measured<J::Answer> {
    let mut settings = settings.clone();
    settings.cut_at.push("tourlab_runner::".to_owned());
    let mut tally = Tally::new();
    let profile = sampler::profile(&settings, &mut || tally.add(job.solve(&UNWATCHED)));
    let mut measured = tally.measured(job);
    measured.reply.profile = Some(profile.map_err(|cause| cause.to_string()));
    measured
}
