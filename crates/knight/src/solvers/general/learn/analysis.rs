//! Tracing a conflict back to a clause with one literal from the last level, and shortening that.

use super::Learner;
use super::trail::{Cause, Literal};

/// How many causes deep to look for a literal's being implied by the others of its clause.
const DEEPEST: u32 = 30;

/// What the conflict in hand knows of an edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Unseen,
    /// It is in the clause, or follows from what is.
    Implied,
    NotImplied,
}

impl Learner<'_> {
    /// The clause to learn from the false literals `conflict`, at least one of which is of the
    /// present level. Its first literal is its only one of that level.
    pub(super) fn analyse(&mut self, conflict: Vec<Literal>) -> Vec<Literal> {
        let (mut premises, mut clause) = (conflict, Vec::new());
        let (mut place, mut unresolved) = (self.trail.literals.len(), 0);
        let asserted = loop {
            for literal in premises.drain(..) {
                let level = self.trail.level_of(literal);
                if level > 0 && self.marks[literal.edge()] == Mark::Unseen {
                    self.mark(literal, Mark::Implied);
                    self.activity.bump(literal.edge());
                    if level == self.trail.level() {
                        unresolved += 1;
                    } else {
                        clause.push(literal);
                    }
                }
            }
            place -= 1;
            while self.marks[self.trail.literals[place].edge()] == Mark::Unseen {
                place -= 1;
            }
            let literal = self.trail.literals[place];
            unresolved -= 1;
            if unresolved == 0 {
                break !literal;
            }
            let cause = self.trail.assignments[literal.edge()].cause;
            if let Cause::Clause(number) = cause {
                self.clauses.note_use(number, self.conflicts);
            }
            self.push_premises(cause, &mut premises);
        };
        clause.retain(|&literal| !self.follows_from_marked(literal, 0, &mut premises));
        clause.insert(0, asserted);
        for edge in self.marked.drain(..) {
            self.marks[edge] = Mark::Unseen;
        }
        clause
    }

    /// Whether all premises of a literal are marked as implied, or can be. `stack` is scratch.
    fn follows_from_marked(
        &mut self,
        literal: Literal,
        depth: u32,
        stack: &mut Vec<Literal>,
    ) -> bool {
        let cause = self.trail.assignments[literal.edge()].cause;
        if cause == Cause::Choice || depth > DEEPEST {
            return false;
        }
        let bottom = stack.len();
        self.push_premises(cause, stack);
        let mut follows = true;
        for place in bottom..stack.len() {
            let premise = stack[place];
            if premise.edge() == literal.edge() || self.trail.level_of(premise) == 0 {
                continue;
            }
            if self.marks[premise.edge()] == Mark::Unseen {
                let is_implied = self.follows_from_marked(premise, depth + 1, stack);
                self.mark(premise, if is_implied { Mark::Implied } else { Mark::NotImplied });
            }
            if self.marks[premise.edge()] == Mark::NotImplied {
                follows = false;
                break;
            }
        }
        stack.truncate(bottom);
        follows
    }

    fn mark(&mut self, literal: Literal, mark: Mark) {
        self.marks[literal.edge()] = mark;
        self.marked.push(literal.edge());
    }

    /// Adds the false literals that make a cause apply. A clause also adds the one that it implied.
    pub(super) fn push_premises(&self, cause: Cause, premises: &mut Vec<Literal>) {
        let (vertex, is_in) = match cause {
            Cause::Choice => return,
            Cause::Clause(number) => return premises.extend(self.clauses.literals(number)),
            Cause::Full(vertex) => (vertex, true),
            Cause::Starved(vertex) => (vertex, false),
        };
        for edge in self.trail.edges_at(vertex) {
            if self.trail.holds(Literal::new(edge, is_in)) {
                premises.push(Literal::new(edge, !is_in));
            }
        }
    }
}
