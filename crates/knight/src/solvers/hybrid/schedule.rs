//! Which subtree to search next, and for how long, shared between threads without locks.
//!
//! A search that goes wrong early can stay lost for ever, while a fresh one often succeeds at
//! once. So attempts are cut off, at lengths that follow the sequence of Luby, Sinclair and
//! Zuckerman (1993): 1, 1, 2, 1, 1, 2, 4, ... It grows without bound, so every subtree is searched
//! to its end at last and the search stays complete.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tourlab_search::{Run, Tickets};

use super::tables::Tables;
use super::walk::{Attempt, Walk};
use crate::luby::luby;
use crate::{Answer, Goal, Outcome};

/// The shortest attempt, in nodes per square of the board.
const RESTART_UNIT: u64 = 2;

struct Subtree {
    prefix: Vec<u8>,
    exhausted: AtomicBool,
}

pub struct Schedule<'a> {
    tables: &'a Tables,
    run: &'a Run<'a>,
    subtrees: Vec<Subtree>,
    tickets: Tickets,
}

impl<'a> Schedule<'a> {
    /// The subtrees under `prefixes` must hold every tour, each once.
    pub fn new(
        tables: &'a Tables,
        run: &'a Run,
        prefixes: impl IntoIterator<Item = Vec<u8>>,
    ) -> Self {
        let subtree = |prefix| Subtree { prefix, exhausted: AtomicBool::new(false) };
        Self {
            tables,
            run,
            subtrees: prefixes.into_iter().map(subtree).collect(),
            tickets: Tickets::default(),
        }
    }

    /// Claims and searches subtrees until there is an answer or the budget is spent.
    pub fn work<'w>(&self, mut walk: Walk<'w>) -> Walk<'w> {
        while let Some((subtree, nodes)) = self.claim() {
            match walk.attempt(&subtree.prefix, nodes) {
                Attempt::CutOff => {}
                Attempt::Exhausted => subtree.exhausted.store(true, Relaxed),
                Attempt::OutOfBudget => return walk,
                Attempt::Found => break,
            }
        }
        // Threads that count must each finish the subtree they hold.
        if self.tables.goal == Goal::Find {
            self.run.stop();
        }
        walk
    }

    /// What the walks have shown between them, once all have stopped.
    pub fn outcome<'w>(&self, walks: impl IntoIterator<Item = Walk<'w>>) -> Outcome {
        let (mut nodes, mut tours, mut longest, mut tour) = (0, 0, Vec::new(), None);
        for walk in walks {
            nodes += walk.meter.nodes();
            tours += walk.tours;
            if walk.tours > 0 && self.tables.goal == Goal::Find {
                tour = Some(walk.into_path());
            } else if walk.longest.len() > longest.len() {
                longest = walk.longest.into_path();
            }
        }
        let answer = match tour {
            Some(tour) => Answer::Tour(tour),
            None if self.all_exhausted() => Answer::after_exhausting(self.tables.goal, tours),
            None => Answer::GaveUp(longest),
        };
        Outcome::new(answer, nodes)
    }

    /// The next subtree that needs work, and the nodes to spend on it.
    fn claim(&self) -> Option<(&Subtree, u64)> {
        if self.tables.goal == Goal::Count {
            return self.subtrees.get(self.tickets.claim()).map(|subtree| (subtree, u64::MAX));
        }
        while !self.all_exhausted() {
            let ticket = self.tickets.claim();
            let (round, subtree) =
                (ticket / self.subtrees.len(), &self.subtrees[ticket % self.subtrees.len()]);
            if !subtree.exhausted.load(Relaxed) {
                let nodes = luby(round as u64 + 1) * RESTART_UNIT * self.tables.squares as u64;
                return Some((subtree, if self.tables.config.restarts { nodes } else { u64::MAX }));
            }
        }
        None
    }

    fn all_exhausted(&self) -> bool {
        self.subtrees.iter().all(|subtree| subtree.exhausted.load(Relaxed))
    }
}
