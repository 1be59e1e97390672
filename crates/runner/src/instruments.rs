//! Solving under Callgrind, a sampler or a watch on memory. Times taken here are not results.

use tourlab_probe::{callgrind, memory, sampler, stack};
use tourlab_protocol::Audit;
use tourlab_search::Budget;

use crate::job::{Job, Measured, Prepared};
use crate::tally::{Tally, solve_between};
use crate::timing::UNWATCHED;

/// Beyond this, first touches are lost among a solve's other misses.
const WARM_UP_NODES: u64 = 20_000;
/// The allocator takes a few solves to settle on the same addresses.
const WARM_UP_SOLVES: u64 = 4;

/// Timed solves find warm caches, so a warm-up goes first here too. It is collected and then
/// discarded, since a thread that a solver starts cannot be kept from collecting.
pub(crate) fn simulate<J: Job>(job: &Prepared<J>, with_setup: bool) -> Measured<J::Answer> {
    callgrind::start_collecting();
    warm_up(job);
    callgrind::stop_collecting();
    callgrind::discard_collected();
    simulate_cold(job, with_setup)
}

/// Callgrind's caches are empty until the first time that it is told to collect.
pub(crate) fn simulate_cold<J: Job>(job: &Prepared<J>, with_setup: bool) -> Measured<J::Answer> {
    let start = || {
        callgrind::discard_collected();
        callgrind::start_collecting();
    };
    let mut tally = Tally::new();
    tally.add(solve_between(job, with_setup, start, callgrind::stop_collecting));
    tally.measured(job)
}

fn warm_up<J: Job>(job: &Prepared<J>) {
    let job = job.within(Budget::nodes(WARM_UP_NODES));
    let nodes = job.solve(&UNWATCHED).nodes();
    for _ in 1..WARM_UP_NODES.checked_div(nodes).unwrap_or(0).min(WARM_UP_SOLVES) {
        job.solve(&UNWATCHED);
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
