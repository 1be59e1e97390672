//! Conflict-driven clause learning (Marques-Silva and Sakallah) on whether each edge is in the cycle.
//!
//! That a vertex has two edges is built in. That there is only one cycle is learnt as it is needed:
//! whenever a short one closes, a clause says that some edge must leave its vertices (the subtour
//! constraint of Dantzig, Fulkerson and Johnson).

mod activity;
mod analysis;
mod clauses;
mod cycles;
mod trail;

use std::cmp::Reverse;

use self::activity::Activity;
use self::analysis::Mark;
use self::clauses::Clauses;
use self::cycles::{Paths, Sides};
use self::trail::{Cause, Literal, Trail};
use super::branch::Stop;
use super::effort::{Effort, Spent};
use crate::adjacency::{Adjacency, Links};
use crate::luby::luby;

/// The unit of the restart schedule.
const CONFLICTS_PER_DIVE: u64 = 64;
/// Short cycles come back again and again, so their clauses get a glue that is never forgotten.
const GLUE_OF_A_CYCLE: u32 = 0;

pub struct Learner<'a> {
    trail: Trail<'a>,
    /// How many literals of the trail have had their consequences drawn.
    propagated: usize,
    clauses: Clauses,
    activity: Activity,
    paths: Paths,
    sides: Option<Sides>,
    /// Whether each edge was in when it was last decided. It is tried that way first.
    phases: Vec<bool>,
    marks: Vec<Mark>,
    marked: Vec<usize>,
    is_inside: Vec<bool>,
    conflicts: u32,
    dives: u64,
}

impl<'a> Learner<'a> {
    /// It tries the links of `hint` first.
    pub fn new(graph: &'a Adjacency, hint: &[[u32; 2]], effort: &mut Effort) -> Self {
        let trail = Trail::new(graph);
        let edges = trail.ends.len();
        let phases: Vec<bool> =
            trail.ends.iter().map(|&[one, other]| hint[one as usize].contains(&other)).collect();
        let mut order: Vec<u32> = (0..edges as u32).collect();
        effort.dice.shuffle(&mut order);
        order.sort_by_key(|&edge| !phases[edge as usize]);
        Self {
            trail,
            propagated: 0,
            clauses: Clauses::new(edges),
            activity: Activity::new(order),
            paths: Paths::new(graph.order()),
            sides: None,
            phases,
            marks: vec![Mark::Unseen; edges],
            marked: Vec::new(),
            is_inside: vec![false; graph.order() as usize],
            conflicts: 0,
            dives: 0,
        }
    }

    /// The cycle, after [`Stop::Cycle`].
    pub fn links(&self) -> Links {
        self.trail.links()
    }

    /// Searches on, for about `steps` at most.
    pub fn resume(&mut self, steps: u64, effort: &mut Effort) -> Result<Stop, Spent> {
        let until = effort.meter.nodes().saturating_add(steps);
        if self.dives == 0 {
            for vertex in 0..self.trail.graph.order() {
                if self.balance(vertex).is_some() {
                    return Ok(Stop::Exhausted);
                }
            }
        }
        while effort.meter.nodes() < until {
            self.dives += 1;
            match self.dive(CONFLICTS_PER_DIVE * luby(self.dives), effort)? {
                Stop::Paused => self.backtrack(0),
                stop => return Ok(stop),
            }
        }
        Ok(Stop::Paused)
    }

    /// Searches until it knows whether there is a cycle, or has met so many conflicts.
    fn dive(&mut self, mut conflicts: u64, effort: &mut Effort) -> Result<Stop, Spent> {
        loop {
            if let Some(conflict) = self.propagate(effort)? {
                if !self.learn(conflict) {
                    return Ok(Stop::Exhausted);
                }
                conflicts = conflicts.saturating_sub(1);
                continue;
            }
            if conflicts == 0 {
                return Ok(Stop::Paused);
            }
            if self.trail.level() == 0 {
                self.sides.get_or_insert_with(|| Sides::of_open_edges(&self.trail));
                if self.clauses.are_too_many() {
                    self.clauses.forget_some(&self.trail);
                }
            }
            let mut edges = std::iter::from_fn(|| self.activity.take_highest());
            let Some(edge) = edges.find(|&edge| self.trail.is_open(edge)) else {
                return Ok(Stop::Cycle);
            };
            self.trail.level_starts.push(self.trail.literals.len());
            self.trail.assign(Literal::new(edge, self.phases[edge]), Cause::Choice);
        }
    }

    /// Draws every conclusion. Returns literals that cannot all be false, and yet are.
    fn propagate(&mut self, effort: &mut Effort) -> Result<Option<Vec<Literal>>, Spent> {
        let (mut conflict, mut short_cycle, mut steps) = (None, None, 0);
        while let Some(&literal) = self.trail.literals.get(self.propagated) {
            let ends = self.trail.ends[literal.edge()];
            conflict = self.balance(ends[0]).or_else(|| self.balance(ends[1]));
            if conflict.is_some() {
                break;
            }
            self.propagated += 1;
            steps += 1;
            // The edges that leave the cycle are not all out until the rest is propagated.
            if literal.is_in() && self.paths.add(ends) {
                short_cycle.get_or_insert(ends[0]);
            }
            conflict =
                self.clauses.falsify(!literal, &mut self.trail, &mut steps).map(Cause::Clause);
            if conflict.is_some() {
                break;
            }
        }
        effort.steps(steps)?;
        if let Some(cause) = conflict {
            let mut literals = Vec::new();
            self.push_premises(cause, &mut literals);
            return Ok(Some(literals));
        }
        Ok(short_cycle.map(|vertex| self.rule_out_cycle(vertex)))
    }

    /// Decides the open edges of a vertex if it has no choice left. Returns the rule that it breaks.
    #[inline]
    fn balance(&mut self, vertex: u32) -> Option<Cause> {
        let trail::Vertex { taken, left } = self.trail.vertices[vertex as usize];
        let (is_in, cause) = match (taken, left) {
            (3.., _) => return Some(Cause::Full(vertex)),
            (_, 0 | 1) => return Some(Cause::Starved(vertex)),
            (2, 3..) => (false, Cause::Full(vertex)),
            (0 | 1, 2) => (true, Cause::Starved(vertex)),
            _ => return None,
        };
        for arc in self.trail.graph.arcs(vertex) {
            let edge = self.trail.edge_of(arc);
            if self.trail.is_open(edge) {
                self.trail.assign(Literal::new(edge, is_in), cause);
            }
        }
        None
    }

    /// Keeps the clauses against the short cycle through `vertex`, and returns one as the conflict.
    fn rule_out_cycle(&mut self, vertex: u32) -> Vec<Literal> {
        // Before the first choice, the cycle is forced, and nothing can be blamed for it.
        let Some(sides) = &self.sides else { return Vec::new() };
        let mut clauses = sides.ways_out(vertex, &self.trail, &mut self.is_inside);
        for clause in &mut clauses {
            clause.sort_by_key(|&literal| Reverse(self.trail.level_of(literal)));
            if clause.len() > 1 {
                self.clauses.add(clause, GLUE_OF_A_CYCLE, self.conflicts);
            }
        }
        let earliest = clauses
            .into_iter()
            .min_by_key(|clause| clause.first().map(|&literal| self.trail.level_of(literal)));
        earliest.unwrap_or_default()
    }

    /// Learns from a conflict and backs out of it. Returns false if no choice is to blame.
    fn learn(&mut self, conflict: Vec<Literal>) -> bool {
        let level = conflict.iter().map(|&literal| self.trail.level_of(literal)).max().unwrap_or(0);
        if level == 0 {
            return false;
        }
        self.backtrack(level);
        self.conflicts = self.conflicts.wrapping_add(1);
        let mut clause = self.analyse(conflict);
        self.activity.age();

        let level_of = |literal: &Literal| self.trail.level_of(*literal);
        clause[1..].sort_unstable_by_key(|literal| Reverse(level_of(literal)));
        let glue = clause.chunk_by(|a, b| level_of(a) == level_of(b)).count() as u32;
        self.backtrack(clause.get(1).map_or(0, level_of));
        let cause = match clause.len() {
            1 => Cause::Choice,
            _ => Cause::Clause(self.clauses.add(&clause, glue, self.conflicts)),
        };
        self.trail.assign(clause[0], cause);
        true
    }

    /// Takes back all choices but the first `level`.
    fn backtrack(&mut self, level: u32) {
        let Some(&kept) = self.trail.level_starts.get(level as usize) else { return };
        self.trail.level_starts.truncate(level as usize);
        while self.trail.literals.len() > kept
            && let Some(literal) = self.trail.pop()
        {
            if literal.is_in() && self.trail.literals.len() < self.propagated {
                self.paths.remove(self.trail.ends[literal.edge()]);
            }
            self.phases[literal.edge()] = literal.is_in();
            self.activity.put_back(literal.edge());
        }
        self.propagated = self.propagated.min(kept);
    }
}
