//! Working on tasks in parallel and delivering their results in order.
//!
//! A thread that takes a task also puts a slot for its result in a bounded queue. The calling
//! thread empties the slots in turn, so a slow sink holds the search back and memory stays flat.

use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::sync::Mutex;
use std::sync::mpsc::sync_channel;
use std::thread;

use super::subtree::{Lister, Task};

/// Enough that one long task does not leave the other threads idle.
const SLOTS_PER_THREAD: usize = 8;

/// Returns whether every chunk was delivered, and the nodes placed.
pub fn in_order<'a>(
    threads: usize,
    tasks: impl Iterator<Item = Task> + Send,
    lister: impl Fn() -> Lister<'a> + Sync,
    mut deliver: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> (bool, u64) {
    let mut goes_on = |chunk: Option<Vec<u8>>| chunk.is_some_and(|it| deliver(&it).is_continue());
    let tasks = Mutex::new(tasks);
    let next_task = || tasks.lock().ok()?.next();
    thread::scope(|scope| {
        let (queue, slots) = sync_channel(threads * SLOTS_PER_THREAD);
        let spawn = |_| {
            let (queue, tasks, lister) = (queue.clone(), &tasks, &lister);
            let take_task = move || {
                // The lock is held until the slot is queued, which keeps slots in order.
                let mut tasks = tasks.lock().ok()?;
                let (task, (result, slot)) = (tasks.next()?, sync_channel(1));
                queue.send(slot).ok().map(|()| (task, result))
            };
            let work = move || {
                let mut lister = lister();
                while let Some((task, result)) = take_task()
                    && result.send(lister.chunk(&task)).is_ok()
                {}
                lister.nodes()
            };
            thread::Builder::new().spawn_scoped(scope, work).ok()
        };
        let workers: Vec<_> = (0..if threads > 1 { threads } else { 0 }).map_while(spawn).collect();
        drop(queue);

        if workers.is_empty() {
            let mut lister = lister();
            let whole = std::iter::from_fn(next_task).all(|task| goes_on(lister.chunk(&task)));
            return (whole, lister.nodes());
        }
        // The queue closes as this statement ends, and that stops the workers.
        let whole = slots.into_iter().all(|slot| goes_on(slot.recv().ok().flatten()));
        let nodes = workers.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it)));
        (whole, nodes.sum())
    })
}
