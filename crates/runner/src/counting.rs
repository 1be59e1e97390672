//! Solving under the counters, or under an estimate of cycles where there are none.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tourlab_probe::counters::{self, Counters, Reading, Source};
use tourlab_probe::{Gap, clock, cycles};
use tourlab_search::{Budget, Limit};

use crate::job::{Job, Measured, Prepared};
use crate::tally::{Tally, solve_between};
use crate::timing::UNWATCHED;

/// A solve under this long is kept clear of system calls. Switching the counters on and off takes up
/// to 14, and it would spend much of its time winning back the cache lines that those evict.
const QUICK_SOLVE_NS: u64 = 200_000;

/// How many solves lie between switching the counters on and off.
#[derive(Clone, Copy)]
enum Window {
    EachSolve { with_setup: bool },
    AllSolves,
}

pub(crate) fn count<J: Job>(
    job: &Prepared<J>,
    at_least_ns: u64,
    with_setup: bool,
) -> Measured<J::Answer> {
    let each_solve = Window::EachSolve { with_setup };
    let (mut tally, mut readings) = count_solves(job, each_solve, at_least_ns, 1);
    let is_quick = tally.elapsed_ns() / tally.solves < QUICK_SOLVE_NS && job.is_repeatable;
    if is_quick && (with_setup || !J::HAS_SETUP) {
        (tally, readings) = count_solves(job, Window::AllSolves, 0, tally.solves);
    } else if is_quick && job.within(Budget::nodes(0)).solve(&UNWATCHED).nodes() == 0 {
        // The search alone is what whole solves take beyond those that stop at their first node.
        let (_, of_setups) =
            count_solves(&job.within(Budget::nodes(0)), Window::AllSolves, 0, tally.solves);
        (tally, readings) = count_solves(job, Window::AllSolves, 0, tally.solves);
        readings =
            readings.into_iter().zip(of_setups).map(|(all, setups)| less(all, setups)).collect();
    }
    let mut measured = tally.measured(job);
    measured.reply.counters = readings;
    measured
}

/// Counts at least `fewest` solves, and goes on for `at_least_ns`.
///
/// If events must share a counter, the work is repeated, and every pass must then do what the first
/// did. So later passes make as many solves, and end a solve by its nodes where the clock ended it.
fn count_solves<J: Job>(
    job: &Prepared<J>,
    window: Window,
    at_least_ns: u64,
    fewest: u64,
) -> (Tally<J::Answer>, Vec<Reading>) {
    let mut first: Option<Tally<J::Answer>> = None;
    let readings = counters::count_exactly(&mut |counters| {
        let Some(first) = &first else {
            return first.insert(pass(job, window, counters, at_least_ns, fewest)).work();
        };
        match first.last.as_ref().filter(|solved| solved.limit == Some(Limit::Time)) {
            Some(solved) => {
                let job = job.within(Budget::nodes(solved.nodes()));
                pass(&job, window, counters, 0, first.solves).work()
            }
            None => pass(job, window, counters, 0, first.solves).work(),
        }
    });
    (first.unwrap_or_else(Tally::new), readings)
}

fn pass<J: Job>(
    job: &Prepared<J>,
    window: Window,
    counters: &Counters,
    at_least_ns: u64,
    fewest: u64,
) -> Tally<J::Answer> {
    let mut tally = Tally::new();
    while tally.solves < fewest || at_least_ns > 0 && tally.elapsed_ns() < at_least_ns {
        tally.add(match window {
            Window::EachSolve { with_setup } => {
                solve_between(job, with_setup, || counters.enable(), || counters.disable())
            }
            Window::AllSolves => {
                counters.enable();
                job.solve(&UNWATCHED)
            }
        });
    }
    counters.disable();
    tally.stop();
    tally
}

/// The count of whole solves, less that of their set-ups.
fn less(all: Reading, setups: Reading) -> Reading {
    let (Some(whole), Some(part)) = (all.value, setups.value) else {
        return if all.value.is_none() { all } else { setups };
    };
    // Page faults and context switches come and go by chance, and a quick search has none of its own.
    if part > whole && (all.source == Source::Hardware || all.event == "task-clock") {
        let cause = "the search causes too few to tell them from those of its set-up";
        return Reading::unavailable(&all.event, Gap::new(cause, "choose a harder case"));
    }
    let mut search = all;
    (search.value, search.scaled) =
        (Some(whole.saturating_sub(part)), search.scaled || setups.scaled);
    search
}

/// Long solves are likely to be preempted, so they are timed by the process's CPU clock.
pub(crate) fn estimate_cycles<J: Job>(
    job: &Prepared<J>,
    at_least_ns: u64,
    with_setup: bool,
) -> Measured<J::Answer> {
    let (began_ns, ended_ns) = (AtomicU64::new(0), AtomicU64::new(0));
    let (mut tally, mut is_quick) = (Tally::new(), false);
    let per_solve = cycles::estimate(at_least_ns, &mut || {
        let now = || if is_quick { clock::now_ns() } else { clock::process_cpu_ns().unwrap_or(0) };
        let (start, stop) = (|| began_ns.store(now(), Relaxed), || ended_ns.store(now(), Relaxed));
        start();
        tally.add(solve_between(job, with_setup, start, stop));
        let solve_ns = ended_ns.load(Relaxed).saturating_sub(began_ns.load(Relaxed));
        is_quick |= solve_ns < QUICK_SOLVE_NS;
        solve_ns
    });
    let mut total = per_solve;
    total.value = total.value.map(|cycles| cycles * tally.solves);
    let mut measured = tally.measured(job);
    measured.reply.counters = vec![total];
    measured
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_is_the_whole_less_the_setup_and_never_negative() {
        let misses = |count| Reading::counted("l1d-misses", count, Source::Hardware);
        assert_eq!(less(misses(900), misses(200)), misses(700));
        assert_eq!(less(misses(199), misses(200)).source, Source::Unavailable);
        let uncounted = Reading::unavailable("l1d-misses", Gap::new("crowded", ""));
        assert_eq!(less(misses(900), uncounted.clone()), uncounted);
    }
}
