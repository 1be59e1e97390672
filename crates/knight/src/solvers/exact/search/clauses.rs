//! Learnt clauses, each watched at its first two literals (Moskewicz and others, in Chaff).

use super::super::grid::Grid;
use super::trail::{Cause, Literal, Trail};

const FIRST_CAPACITY: usize = 1000;

struct Clause {
    literals: Box<[Literal]>,
    /// For each watched literal, the next clause that watches it.
    next: [u32; 2],
    /// How many levels it spanned when it was learnt. Fewer is better (Audemard and Simon).
    glue: u32,
}

/// Clauses are numbered from 1, so that the zeroed table of watchers costs nothing until it is used.
pub struct Clauses {
    clauses: Vec<Clause>,
    /// For each literal, the first clause that watches it.
    watchers: Vec<u32>,
    capacity: usize,
}

impl Clauses {
    pub fn new(grid: &Grid) -> Self {
        let watchers = vec![0; 2 * Literal::variables(grid)];
        Self { clauses: Vec::new(), watchers, capacity: FIRST_CAPACITY }
    }

    pub fn literals(&self, number: u32) -> &[Literal] {
        &self.clauses[number as usize - 1].literals
    }

    /// Adds a clause whose first two literals are the last to have become false.
    pub fn watch(&mut self, literals: Box<[Literal]>, glue: u32) -> u32 {
        let number = self.clauses.len() as u32 + 1;
        let next =
            [0, 1].map(|at| std::mem::replace(&mut self.watchers[literals[at].index()], number));
        self.clauses.push(Clause { literals, next, glue });
        number
    }

    /// Keeps literals until the next [`Clauses::forget_some`], only to be named as a cause.
    pub fn note(&mut self, literals: Box<[Literal]>) -> u32 {
        self.clauses.push(Clause { literals, next: [0; 2], glue: u32::MAX });
        self.clauses.len() as u32
    }

    /// Draws the consequences of a literal's becoming false. Returns a clause that is now false.
    pub fn falsify(&mut self, literal: Literal, trail: &mut Trail, grid: &Grid) -> Option<u32> {
        let mut conflict = None;
        let mut number = std::mem::take(&mut self.watchers[literal.index()]);
        while number != 0 {
            let Clause { literals, next, .. } = &mut self.clauses[number as usize - 1];
            if literals[0] == literal {
                literals.swap(0, 1);
                next.swap(0, 1);
            }
            if conflict.is_none() && !trail.holds(literals[0]) {
                match (2..literals.len()).find(|&at| !trail.holds(!literals[at])) {
                    Some(at) => literals.swap(1, at),
                    None if trail.holds(!literals[0]) => conflict = Some(number),
                    None => trail.assign(literals[0], Cause::Clause(number), grid),
                }
            }
            let first = std::mem::replace(&mut self.watchers[literals[1].index()], number);
            number = std::mem::replace(&mut next[1], first);
        }
        conflict
    }

    /// If there are too many clauses, forgets the worse half. Call only when nothing is assumed,
    /// for then no cause is ever looked at again.
    pub fn forget_some(&mut self) {
        if self.clauses.len() < self.capacity {
            return;
        }
        let mut clauses = std::mem::take(&mut self.clauses);
        for literal in clauses.iter().flat_map(|clause| clause.literals.iter().take(2)) {
            self.watchers[literal.index()] = 0;
        }
        clauses.retain(|clause| clause.glue != u32::MAX);
        clauses.sort_by_key(|clause| (clause.glue, clause.literals.len()));
        for clause in clauses.into_iter().take(self.capacity / 2) {
            self.watch(clause.literals, clause.glue);
        }
        self.capacity += self.capacity / 10;
    }
}
