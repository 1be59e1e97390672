//! Timing solves, singly or in batches.

use std::sync::OnceLock;

use tourlab_probe::{clock, counters, memory};
use tourlab_protocol::{Audit, Batch, Claim, Reply, Spent};
use tourlab_search::{Footprint, Limit, Observer};

use crate::job::{Job, Measured, Prepared, Solved};
use crate::stopwatch::{Show, Stopwatch};

/// Timing set-up takes two more looks at the clock, which a solve of a microsecond would feel.
const SOLVES_PER_SETUP_TIMING: u64 = 16;

/// A median of this many timings of set-up is proof against a preemption, and against a cold start.
const FEWEST_SETUP_TIMINGS: u64 = 5;
const MOST_SETUP_TIMINGS: usize = 63;
/// A preemption lasts some milliseconds, which in a longer solve than this moves no share far.
const LONGEST_SOLVE_RETIMED_NS: u64 = 40_000_000;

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
struct Watched<Answer> {
    solved: Solved<Answer>,
    time_ns: u64,
    setup_ns: u64,
    footprint: Option<Footprint>,
    setup_allocations: u64,
}

fn watch<J: Job>(job: &Prepared<J>, stopwatch: &Stopwatch) -> Watched<J::Answer> {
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
            let setup_ns = if J::HAS_SETUP && solved.nodes() == 0 { time_ns } else { 0 };
            Watched { solved, time_ns, setup_ns, footprint: None, setup_allocations: 0 }
        }
    }
}

/// The set-up and search times of the latest solves that were watched. It does not allocate.
struct Split {
    setups_ns: [u64; MOST_SETUP_TIMINGS],
    searches_ns: [u64; MOST_SETUP_TIMINGS],
    watched: usize,
}

impl Split {
    fn new<Answer>(first: &Watched<Answer>) -> Self {
        let mut split = Self { setups_ns: [0; _], searches_ns: [0; _], watched: 0 };
        split.add(first);
        split
    }

    fn add<Answer>(&mut self, solve: &Watched<Answer>) {
        let place = self.watched % MOST_SETUP_TIMINGS;
        (self.setups_ns[place], self.searches_ns[place]) =
            (solve.setup_ns, solve.time_ns - solve.setup_ns);
        self.watched += 1;
    }

    /// By medians, since one preemption outweighs thousands of quick solves in a sum.
    fn share_of_setup(self) -> f64 {
        let kept = self.watched.min(MOST_SETUP_TIMINGS);
        let [setup_ns, search_ns] = [self.setups_ns, self.searches_ns]
            .map(|mut times| *times[..kept].select_nth_unstable((kept - 1) / 2).1);
        setup_ns as f64 / (setup_ns + search_ns).max(1) as f64
    }
}

fn timed<J: Job>(job: &Prepared<J>, watched: Watched<J::Answer>) -> Measured<J::Answer> {
    let mut measured = job.measured(watched.solved);
    measured.reply.time_ns = Some(watched.time_ns);
    measured.reply.setup_ns = Some(watched.setup_ns);
    measured
}

pub(crate) fn once<J: Job>(job: &Prepared<J>, show: Show) -> Measured<J::Answer> {
    timed(job, watch(job, &Stopwatch::unpaced().showing(show)))
}

pub(crate) fn audited<J: Job>(
    job: &Prepared<J>,
    at_least_ns: u64,
) -> Result<Measured<J::Answer>, Box<Reply>> {
    let sees_heap = memory::is_counting();
    let preemptions = counters::preemptions();
    memory::start_tracking();
    let first = watch(job, &Stopwatch::unpaced());
    let heap = memory::stop_tracking();
    let footprint = first.footprint;
    let has_searched = footprint.is_some() || !J::HAS_SETUP;
    let audit = Audit {
        state_bytes: footprint
            .map(|footprint| footprint.state_bytes as u64)
            .filter(|&bytes| bytes > 0),
        table_bytes: footprint.map(|footprint| footprint.table_bytes as u64),
        frame_bytes: footprint
            .and_then(|footprint| footprint.frame_bytes)
            .map(|bytes| bytes as u64),
        search_allocations: (sees_heap && has_searched)
            .then(|| heap.allocations - first.setup_allocations),
        peak_heap_bytes: sees_heap.then_some(heap.peak_bytes),
        peak_stack_bytes: None,
        peak_rss_bytes: memory::peak_rss_bytes(),
    };

    let (mut solves, mut time_ns) = (1, first.time_ns);
    let mut measured = timed(job, first);
    // The first solve was cold, so the batch that it suggests may still be too short. And a quick
    // solve that was preempted looks like a long one, with all the lost time in one of its two parts.
    while job.is_repeatable && measured.reply.limit != Some(Spent::Time) {
        let is_in_doubt = solves < FEWEST_SETUP_TIMINGS
            && time_ns / solves < LONGEST_SOLVE_RETIMED_NS
            && J::HAS_SETUP
            && counters::preemptions() > preemptions;
        if time_ns >= at_least_ns / 2 && !is_in_doubt {
            break;
        }
        let fewest = if is_in_doubt { FEWEST_SETUP_TIMINGS } else { 1 };
        let wanted = (solves * at_least_ns).div_ceil(time_ns.max(1)).max(fewest);
        measured = batch(job, wanted, &Stopwatch::unpaced())?;
        let Some(batch) = measured.reply.batch else { break };
        (solves, time_ns) = (batch.solves, batch.time_ns);
    }
    measured.reply.audit = Some(audit);
    Ok(measured)
}

/// Every solve starts from nothing and must equal the first, so checking one checks them all.
/// Threads give different answers each time, so their solves are timed singly. The stopwatch has
/// just been started.
pub(crate) fn batch<J: Job>(
    job: &Prepared<J>,
    solves: u64,
    stopwatch: &Stopwatch,
) -> Result<Measured<J::Answer>, Box<Reply>> {
    let solves = if job.is_repeatable { solves.max(1) } else { 1 };
    let first = watch(job, stopwatch);
    let mut split = Split::new(&first);
    let mut next_pause = stopwatch.solves_between_pauses();
    for number in 1..solves {
        if number == next_pause {
            stopwatch.pause();
            next_pause += stopwatch.solves_between_pauses();
        }
        let solved = if number < FEWEST_SETUP_TIMINGS || number % SOLVES_PER_SETUP_TIMING == 0 {
            let watched = watch(job, stopwatch);
            split.add(&watched);
            watched.solved
        } else {
            job.solve(stopwatch)
        };
        if solved != first.solved {
            if [solved.limit, first.solved.limit].contains(&Some(Limit::Time)) {
                return Ok(timed(job, first));
            }
            let cause = "two solves with one seed gave different results";
            return Err(Box::new(Reply::refusal(Claim::Error, cause)));
        }
    }
    let time_ns = stopwatch.end_step();

    let mean_ns = time_ns as f64 / solves as f64;
    let setup_ns = (mean_ns * split.share_of_setup()) as u64;
    let batch = Batch { solves, nodes: solves * first.solved.nodes(), time_ns };
    let mut measured = timed(job, Watched { time_ns: mean_ns.round() as u64, setup_ns, ..first });
    measured.reply.batch = Some(batch);
    Ok(measured)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Outcome;

    fn solve(setup_ns: u64, search_ns: u64) -> Watched<()> {
        let solved =
            Solved { outcome: Outcome { answer: (), nodes: None, reading: None }, limit: None };
        Watched {
            solved,
            time_ns: setup_ns + search_ns,
            setup_ns,
            footprint: None,
            setup_allocations: 0,
        }
    }

    #[test]
    fn one_preemption_does_not_move_the_share_of_setup() {
        for preempted in [solve(4_000_000, 720), solve(280, 4_000_000)] {
            for others in [FEWEST_SETUP_TIMINGS - 1, 100] {
                let mut split = Split::new(&solve(280, 720));
                (1..others).for_each(|_| split.add(&solve(280, 720)));
                split.add(&preempted);
                assert_eq!(split.share_of_setup(), 0.28);
            }
        }
    }
}
