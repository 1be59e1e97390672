//! Timing solves, singly or in batches.

use std::sync::OnceLock;

use tourlab_probe::{clock, memory};
use tourlab_search::{Footprint, Limit, Observer};

use crate::job::{Job, Solved};
use crate::stopwatch::Stopwatch;
use crate::{Audit, Batch, Claim, Reply};

/// Timing set-up takes two more looks at the clock, which a solve of a microsecond would feel.
const SOLVES_PER_SETUP_TIMING: u64 = 16;

/// Gives the time, and calls a hook when set-up is done.
pub(crate) struct OnSetup<F>(pub F);

impl<F: Fn(Footprint) + Sync> Observer for OnSetup<F> {
    fn now_ns(&self) -> u64 {
        clock::now_ns()
    }

    fn setup_done(&self, footprint: Footprint) {
        self.0(footprint);
    }
}

pub(crate) const UNWATCHED: OnSetup<fn(Footprint)> = OnSetup(drop);

/// One solve, and what was so when its set-up ended.
struct Watched {
    solved: Solved,
    time_ns: u64,
    setup_ns: u64,
    footprint: Option<Footprint>,
    setup_allocations: u64,
}

fn watch(job: &Job, stopwatch: &Stopwatch) -> Watched {
    let setup = OnceLock::new();
    let observer = stopwatch.on_setup(|footprint| {
        setup.get_or_init(|| (stopwatch.now_ns(), footprint, memory::allocations_so_far()));
    });
    let start_ns = stopwatch.now_ns();
    let solved = job.solve(&observer);
    let time_ns = stopwatch.now_ns() - start_ns;
    match setup.get().copied() {
        Some((end_ns, footprint, setup_allocations)) => Watched {
            solved,
            time_ns,
            setup_ns: end_ns - start_ns,
            footprint: Some(footprint),
            setup_allocations,
        },
        // Without a single node, the solve ended in its set-up.
        None => {
            let setup_ns = if solved.nodes == 0 { time_ns } else { 0 };
            Watched { solved, time_ns, setup_ns, footprint: None, setup_allocations: 0 }
        }
    }
}

fn reply(job: &Job, watched: Watched) -> Reply {
    Reply {
        time_ns: Some(watched.time_ns),
        setup_ns: Some(watched.setup_ns),
        ..job.reply(watched.solved)
    }
}

pub(crate) fn once(job: &Job) -> Reply {
    reply(job, watch(job, &Stopwatch::unpaced()))
}

pub(crate) fn audited(job: &Job, at_least_ns: u64) -> Reply {
    memory::start_tracking();
    let first = watch(job, &Stopwatch::unpaced());
    let heap = memory::stop_tracking();
    let footprint = first.footprint;
    let audit = Audit {
        state_bytes: footprint
            .map(|footprint| footprint.state_bytes as u64)
            .filter(|&bytes| bytes > 0),
        table_bytes: footprint.map(|footprint| footprint.table_bytes as u64),
        frame_bytes: footprint
            .and_then(|footprint| footprint.frame_bytes)
            .map(|bytes| bytes as u64),
        search_allocations: footprint.map(|_| heap.allocations - first.setup_allocations),
        peak_heap_bytes: Some(heap.peak_bytes),
        peak_stack_bytes: None,
        peak_rss_bytes: memory::peak_rss_bytes(),
    };

    let (mut solves, mut time_ns) = (1, first.time_ns);
    let mut reply = reply(job, first);
    // The first solve was cold, so the batch that it suggests may still be too short.
    while job.repeatable && time_ns < at_least_ns / 2 && reply.limit.as_deref() != Some("time") {
        reply = batch(job, (solves * at_least_ns).div_ceil(time_ns.max(1)), &Stopwatch::unpaced());
        let Some(batch) = reply.batch else { break };
        (solves, time_ns) = (batch.solves, batch.time_ns);
    }
    Reply { audit: Some(audit), ..reply }
}

/// Every solve starts from nothing and must equal the first, so checking one checks them all.
/// Threads give different answers each time, so their solves are timed singly. The stopwatch has
/// just been started.
pub(crate) fn batch(job: &Job, solves: u64, stopwatch: &Stopwatch) -> Reply {
    let solves = if job.repeatable { solves.max(1) } else { 1 };
    let first = watch(job, stopwatch);
    let (mut setup_ns, mut watched_ns) = (first.setup_ns, first.time_ns);
    let mut next_pause = stopwatch.solves_between_pauses();
    for number in 1..solves {
        if number == next_pause {
            stopwatch.pause();
            next_pause += stopwatch.solves_between_pauses();
        }
        let solved = if number % SOLVES_PER_SETUP_TIMING == 0 {
            let watched = watch(job, stopwatch);
            (setup_ns, watched_ns) = (setup_ns + watched.setup_ns, watched_ns + watched.time_ns);
            watched.solved
        } else {
            job.solve(stopwatch)
        };
        if solved != first.solved {
            if [solved.limit, first.solved.limit].contains(&Some(Limit::Time)) {
                return reply(job, first);
            }
            return Reply::refusal(Claim::Error, "two solves with one seed gave different results");
        }
    }
    let time_ns = stopwatch.end_step();

    let mean_ns = time_ns as f64 / solves as f64;
    let setup_ns = (mean_ns * setup_ns as f64 / watched_ns.max(1) as f64) as u64;
    Reply {
        time_ns: Some(mean_ns.round() as u64),
        setup_ns: Some(setup_ns),
        batch: Some(Batch { solves, nodes: solves * first.solved.nodes, time_ns }),
        ..job.reply(first.solved)
    }
}
