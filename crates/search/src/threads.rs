//! Sharing work between threads without locks.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// The most threads that one solve may use.
pub const MAX_THREADS: usize = 1024;

/// Hands out 0, 1, 2, ... to whichever thread asks next, each number once.
#[derive(Debug, Default)]
#[repr(align(64))]
pub struct Tickets(AtomicUsize);

impl Tickets {
    /// The next unclaimed number.
    pub fn claim(&self) -> usize {
        self.0.fetch_add(1, Relaxed)
    }
}

/// Runs `work(0)` on this thread and `work(1)`, `work(2)`, ... on new ones, and returns their
/// results in that order.
///
/// A thread that the system refuses is left out, so `work` should claim its jobs through
/// [`Tickets`] and not by its number.
pub fn on_threads<T: Send>(threads: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let work = &work;
    thread::scope(|scope| {
        let others: Vec<_> = (1..threads)
            .map_while(|number| {
                thread::Builder::new().spawn_scoped(scope, move || work(number)).ok()
            })
            .collect();
        let mut results = vec![work(0)];
        for other in others {
            results.push(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    })
}

/// `work` on each of `jobs`, claimed one at a time by up to `threads` threads. The results are in
/// the order of the jobs.
pub fn map_on_threads<J: Sync, T: Send>(
    threads: usize,
    jobs: &[J],
    work: impl Fn(&J) -> T + Sync,
) -> Vec<T> {
    let tickets = Tickets::default();
    let claimed = on_threads(threads.min(jobs.len()), |_| {
        let numbers = std::iter::repeat_with(|| tickets.claim());
        numbers.map_while(|number| Some((number, work(jobs.get(number)?)))).collect::<Vec<_>>()
    });
    let mut results: Vec<_> = claimed.into_iter().flatten().collect();
    results.sort_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}
