//! The hybrid search on many threads, without locks.
//!
//! The top of the tree is split into subtrees, which threads claim through an atomic counter, and
//! the first with an answer stops the rest. Each thread has a visited set of its own: with a
//! shared one, a square taken by one search would hide tours from another.

use tourlab_board::Problem;
use tourlab_search::{Entry, Run, SolverInfo, on_threads};

use super::hybrid::options::Config;
use super::hybrid::schedule::Schedule;
use super::hybrid::tables::Tables;
use super::hybrid::walk::Walk;
use crate::{Answer, Goal, Outcome, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("atomic", "the hybrid search on many threads, without locks")
        .options(super::hybrid::options::OPTIONS)
        .counts()
        .complete()
        .threaded()
        .up_to(super::hybrid::ENTRY.info.max_size),
    build: |options| Ok(Box::new(Atomic(Config::read(options)?))),
};

/// Subtrees differ wildly in size, so a count needs many for its threads to finish together.
const SUBTREES_PER_COUNTING_THREAD: usize = 256;
/// On a board of corridors the tree may never widen.
const LONGEST_PREFIX: usize = 64;

struct Atomic(Config);

impl Solver for Atomic {
    fn solve(&self, problem: &Problem, goal: Goal, run: &Run) -> Outcome {
        let tables = match Tables::build(self.0, problem, goal, run) {
            Ok(tables) => tables,
            Err(outcome) => return outcome,
        };
        let new_walk = |thread| Walk::new(&tables, run, thread);
        let mut first = new_walk(0);
        run.setup_done(first.footprint(run.threads()));

        let wanted = match (run.threads(), goal) {
            (1, _) => 1,
            (threads, Goal::Find) => threads,
            (threads, Goal::Count) => threads * SUBTREES_PER_COUNTING_THREAD,
        };
        let Some(prefixes) = split(&mut first, wanted, LONGEST_PREFIX.min(tables.squares - 1))
        else {
            return Outcome::new(Answer::GaveUp(first.longest.into_path()), first.meter.nodes());
        };
        let schedule = Schedule::new(&tables, run, prefixes);
        let mut walks = Vec::new();
        if run.threads() > 1 {
            // This thread's heap holds the tables. A walk beside them would write to cache lines
            // that the others read, so it only waits.
            let work = |thread| (thread > 0).then(|| schedule.work(new_walk(thread - 1)));
            walks.extend(on_threads(1 + run.threads(), work).into_iter().flatten());
        }
        // Either one thread was asked for, or the system refused every new one.
        if walks.is_empty() {
            return schedule.outcome([schedule.work(first)]);
        }
        schedule.outcome(walks.into_iter().chain([first]))
    }
}

/// Widens the top of the tree a level at a time, until it has `wanted` subtrees or is `deepest`
/// moves deep. Returns `None` if the budget runs out.
fn split(walk: &mut Walk, wanted: usize, deepest: usize) -> Option<Vec<Vec<u8>>> {
    let mut prefixes = vec![Vec::new()];
    for _ in 0..deepest {
        if prefixes.len() >= wanted {
            break;
        }
        for prefix in std::mem::take(&mut prefixes) {
            prefixes.extend(walk.moves_after(&prefix)?.map(|next| [&*prefix, &[next]].concat()));
        }
    }
    Some(prefixes)
}
