//! Learnt clauses, each watched at its first two literals (Moskewicz and others, in Chaff).

use super::trail::{Cause, Literal, Trail};

const FIRST_CAPACITY: usize = 4000;
/// A clause of no more glue than this is never forgotten.
const LASTING_GLUE: u32 = 3;

struct Clause {
    first: u32,
    length: u32,
    /// How many levels it spanned when it was learnt. Fewer is better (Audemard and Simon).
    glue: u32,
    /// The number of the last conflict that it had a part in.
    last_used: u32,
}

#[derive(Clone, Copy)]
struct Watch {
    clause: u32,
    /// Another of its literals. While that holds, the clause need not be looked at.
    blocker: Literal,
}

pub struct Clauses {
    clauses: Vec<Clause>,
    /// The literals of all clauses, end to end.
    literals: Vec<Literal>,
    /// For each literal, the clauses that watch it.
    watches: Vec<Vec<Watch>>,
    capacity: usize,
}

impl Clauses {
    pub fn new(edges: usize) -> Self {
        let watches = vec![Vec::new(); 2 * edges];
        Self { clauses: Vec::new(), literals: Vec::new(), watches, capacity: FIRST_CAPACITY }
    }

    #[inline]
    pub fn literals(&self, number: u32) -> &[Literal] {
        let Clause { first, length, .. } = self.clauses[number as usize];
        &self.literals[first as usize..(first + length) as usize]
    }

    pub fn note_use(&mut self, number: u32, conflict: u32) {
        self.clauses[number as usize].last_used = conflict;
    }

    /// Adds a clause whose first two literals are the last to have become false.
    pub fn add(&mut self, literals: &[Literal], glue: u32, last_used: u32) -> u32 {
        let (clause, first) = (self.clauses.len() as u32, self.literals.len() as u32);
        self.clauses.push(Clause { first, length: literals.len() as u32, glue, last_used });
        self.literals.extend_from_slice(literals);
        self.watches[literals[0].index()].push(Watch { clause, blocker: literals[1] });
        self.watches[literals[1].index()].push(Watch { clause, blocker: literals[0] });
        clause
    }

    /// Draws the consequences of a literal's becoming false, and adds the clauses that it looked at
    /// to `looks`. Returns a clause that is now false.
    #[inline]
    pub fn falsify(&mut self, literal: Literal, trail: &mut Trail, looks: &mut u64) -> Option<u32> {
        if self.watches[literal.index()].is_empty() {
            return None;
        }
        let mut watches = std::mem::take(&mut self.watches[literal.index()]);
        let mut conflict = None;
        watches.retain_mut(|watch| {
            if trail.holds(watch.blocker) || conflict.is_some() {
                return true;
            }
            *looks += 1;
            let Clause { first, length, .. } = self.clauses[watch.clause as usize];
            let literals = &mut self.literals[first as usize..(first + length) as usize];
            if literals[0] == literal {
                literals.swap(0, 1);
            }
            watch.blocker = literals[0];
            if trail.holds(literals[0]) {
                return true;
            }
            if let Some(place) = literals[2..].iter().position(|&other| !trail.holds(!other)) {
                literals.swap(1, 2 + place);
                self.watches[literals[1].index()].push(*watch);
                return false;
            }
            if trail.holds(!literals[0]) {
                conflict = Some(watch.clause);
            } else {
                trail.assign(literals[0], Cause::Clause(watch.clause));
            }
            true
        });
        self.watches[literal.index()] = watches;
        conflict
    }

    pub fn are_too_many(&self) -> bool {
        self.clauses.len() >= self.capacity
    }

    /// Forgets the half that was used longest ago. Call only when nothing is chosen and all is
    /// propagated, for then no cause is ever looked at again.
    pub fn forget_some(&mut self, trail: &Trail) {
        let mut clauses = std::mem::take(&mut self.clauses);
        let literals = std::mem::take(&mut self.literals);
        self.watches.iter_mut().for_each(Vec::clear);
        clauses.sort_by_key(|clause| (clause.glue > LASTING_GLUE, !clause.last_used));
        let lasting = clauses.partition_point(|clause| clause.glue <= LASTING_GLUE);
        clauses.truncate(lasting + (clauses.len() - lasting) / 2);
        let mut open = Vec::new();
        for Clause { first, length, glue, last_used } in clauses {
            let literals = &literals[first as usize..(first + length) as usize];
            if !literals.iter().any(|&literal| trail.holds(literal)) {
                open.clear();
                open.extend(literals.iter().filter(|literal| trail.is_open(literal.edge())));
                self.add(&open, glue, last_used);
            }
        }
        self.capacity = (self.capacity + FIRST_CAPACITY / 16).max(self.clauses.len() * 3 / 2);
    }
}
