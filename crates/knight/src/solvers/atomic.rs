//! The hybrid search on many threads, without locks.
//!
//! The top of the tree is split into subtrees, which threads claim through an atomic counter, and
//! the first with an answer stops the rest. Each thread has a visited set of its own: with a
//! shared one, a square taken by one search would hide tours from another.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tourlab_board::Problem;
use tourlab_search::{Entry, Run, SolverInfo, on_threads};

use super::hybrid::options::Config;
use super::hybrid::schedule::Schedule;
use super::hybrid::tables::Tables;
use super::hybrid::walk::Walk;
use crate::visited::{Visited, locate};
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
        let new_walk = |thread| Walk::<AtomicWords>::new(&tables, run, thread);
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
fn split(walk: &mut Walk<AtomicWords>, wanted: usize, deepest: usize) -> Option<Vec<Vec<u8>>> {
    let mut prefixes = vec![Vec::new()];
    for _ in 0..deepest {
        if prefixes.len() >= wanted {
            break;
        }
        for prefix in std::mem::take(&mut prefixes) {
            prefixes.extend(walk.moves_after(&prefix)?.map(|slot| [&*prefix, &[slot]].concat()));
        }
    }
    Some(prefixes)
}

const WORDS_PER_LINE: usize = 8;

#[derive(Default)]
#[repr(align(64))]
struct CacheLine([AtomicU64; WORDS_PER_LINE]);

/// Visited words on cache lines that no other thread's data shares. Only their owner writes them,
/// so a load and a store do the work of a locked instruction.
struct AtomicWords(Vec<CacheLine>);

impl AtomicWords {
    #[inline(always)]
    fn locate(&self, square: u32) -> (&AtomicU64, u64) {
        let (word, bit) = locate(square);
        (&self.0[word / WORDS_PER_LINE].0[word % WORDS_PER_LINE], bit)
    }
}

impl Visited for AtomicWords {
    fn empty(area: usize) -> Self {
        let lines = area.div_ceil(WORDS_PER_LINE * u64::BITS as usize);
        Self(std::iter::repeat_with(CacheLine::default).take(lines).collect())
    }

    #[inline(always)]
    fn contains(&self, square: u32) -> bool {
        let (word, bit) = self.locate(square);
        word.load(Relaxed) & bit != 0
    }

    #[inline(always)]
    fn insert(&mut self, square: u32) {
        let (word, bit) = self.locate(square);
        word.store(word.load(Relaxed) | bit, Relaxed);
    }

    #[inline(always)]
    fn remove(&mut self, square: u32) {
        let (word, bit) = self.locate(square);
        word.store(word.load(Relaxed) & !bit, Relaxed);
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}
