//! Tracing a conflict back to a clause with one literal from the last level, and keeping score of
//! the links that conflicts involve (both as in Chaff and MiniSat).

use std::ops::Range;

use super::super::alternating::Found;
use super::super::grid::Grid;
use super::super::mask::{Link, TO_HUB, directions};
use super::super::work::Spent;
use super::Search;
use super::trail::{Cause, Entry, Literal};

/// How much more each conflict counts than the one before.
const GROWTH: f32 = 1.05;
const RESCALE_ABOVE: f32 = 1e20;

pub struct Activity {
    scores: Vec<f32>,
    /// The links with a score.
    active: Vec<Literal>,
    reward: f32,
    /// The variables that the conflict in hand has met.
    seen: Vec<bool>,
}

impl Activity {
    pub fn new(grid: &Grid) -> Self {
        let variables = Literal::variables(grid);
        Self {
            scores: vec![0.0; variables],
            active: Vec::new(),
            reward: 1.0,
            seen: vec![false; variables],
        }
    }

    pub fn of(&self, literal: Literal) -> f32 {
        self.scores[literal.variable()]
    }

    fn bump(&mut self, literal: Literal) {
        if self.of(literal) == 0.0 {
            self.active.push(literal.taken());
        }
        self.scores[literal.variable()] += self.reward;
    }

    fn age(&mut self) {
        self.reward *= GROWTH;
        if self.reward > RESCALE_ABOVE {
            self.reward /= RESCALE_ABOVE;
            self.active.retain(|literal| {
                self.scores[literal.variable()] /= RESCALE_ABOVE;
                self.scores[literal.variable()] > 0.0
            });
        }
    }
}

impl Search<'_, '_> {
    /// Learns from a false clause and backs out of it. Returns false if no assumption is to blame.
    pub(super) fn learn(&mut self, conflict: Vec<Literal>) -> Result<bool, Spent> {
        let level =
            conflict.iter().map(|&literal| self.trail.entry(literal).level).max().unwrap_or(0);
        if level == 0 {
            return Ok(false);
        }
        self.trail.backtrack(level, self.grid);
        let (asserted, mut clause) = self.resolve(conflict)?;
        self.drop_implied(&mut clause);
        self.activity.age();

        let level_of = |literal: &Literal| self.trail.entry(*literal).level;
        clause.sort_by_key(|literal| std::cmp::Reverse(level_of(literal)));
        let glue = clause.chunk_by(|a, b| level_of(a) == level_of(b)).count() as u32;
        self.trail.backtrack(clause.first().map_or(0, level_of), self.grid);
        clause.insert(0, asserted);
        let cause = match glue {
            0 => Cause::Choice,
            _ => Cause::Clause(self.clauses.watch(clause.into(), glue)),
        };
        self.trail.assign(asserted, cause, self.grid);
        Ok(true)
    }

    /// Replaces literals of the last level by their premises until one is left. Returns that one,
    /// and those of earlier levels, which stay marked as seen.
    fn resolve(&mut self, mut premises: Vec<Literal>) -> Result<(Literal, Vec<Literal>), Spent> {
        let (mut earlier, mut unresolved) = (Vec::new(), 0);
        let mut place = self.trail.entries.len();
        loop {
            for literal in premises.drain(..) {
                let level = self.trail.entry(literal).level;
                if level > 0
                    && !std::mem::replace(&mut self.activity.seen[literal.variable()], true)
                {
                    self.activity.bump(literal);
                    if level == self.trail.level() {
                        unresolved += 1;
                    } else {
                        earlier.push(literal);
                    }
                }
            }
            let Entry { literal, cause, .. } = loop {
                place -= 1;
                let entry = self.trail.entries[place];
                if std::mem::take(&mut self.activity.seen[entry.literal.variable()]) {
                    break entry;
                }
            };
            unresolved -= 1;
            if unresolved == 0 {
                return Ok((!literal, earlier));
            }
            self.work.step()?;
            if let Cause::Factor(obeyed) = cause {
                self.trail.loosen_from(obeyed as usize, self.grid);
                let found =
                    self.explorer.reroute(literal.link(), usize::MAX, self.grid, self.work)?;
                debug_assert!(found == Found::Nothing);
                unresolved -= self.resolve_alike(obeyed as usize..place);
                self.blockers(|premise| premises.push(premise));
            } else {
                self.premises(cause, Some(literal), |premise| premises.push(premise));
            }
        }
    }

    /// One failed repair explains every link that it could have come in by, often hundreds.
    /// Unmarks those among a batch of the factor's entries, and returns how many they are.
    fn resolve_alike(&mut self, batch: Range<usize>) -> usize {
        let mut resolved = 0;
        for entry in &self.trail.entries[batch] {
            let (seen, link) =
                (&mut self.activity.seen[entry.literal.variable()], entry.literal.link());
            if *seen && self.explorer.rules_out(link, self.grid) {
                *seen = false;
                resolved += 1;
            }
        }
        resolved
    }

    /// Drops the literals whose premises are all in the clause, and clears the marks.
    fn drop_implied(&mut self, clause: &mut Vec<Literal>) {
        let marked = clause.clone();
        clause.retain(|&literal| {
            let Entry { literal, cause, .. } = self.trail.entry(literal);
            let mut is_needed = matches!(cause, Cause::Choice | Cause::Factor(_));
            self.premises(cause, Some(literal), |premise| {
                is_needed |=
                    !self.activity.seen[premise.variable()] && self.trail.entry(premise).level > 0;
            });
            is_needed
        });
        for literal in marked {
            self.activity.seen[literal.variable()] = false;
        }
    }

    /// Reports the false literals that make a cause apply. [`Search::blockers`] has the factor's.
    pub(super) fn premises(
        &self,
        cause: Cause,
        effect: Option<Literal>,
        mut report: impl FnMut(Literal),
    ) {
        let takes = |square, direction| Literal::takes(Link::new(square, direction), self.grid);
        match cause {
            Cause::Choice | Cause::Factor(_) => {}
            Cause::Full(square) => directions(self.trail.taken[square as usize])
                .for_each(|direction| report(!takes(square, direction))),
            Cause::Starved(square) => directions(self.trail.barred[square as usize])
                .for_each(|direction| report(takes(square, direction))),
            Cause::Ended(square) => report(!takes(square, TO_HUB)),
            Cause::Clause(number) | Cause::Pocket(number) => {
                let literals = self.clauses.literals(number).iter().copied();
                literals.filter(|&literal| Some(literal) != effect).for_each(report);
            }
        }
    }

    /// After a failed repair, reports as false literals the fixed links that hemmed it in.
    pub(super) fn blockers(&self, mut report: impl FnMut(Literal)) {
        for visit in self.explorer.reached() {
            let (from, exits) = visit.exits(self.grid, &self.grid.moves);
            for direction in directions(exits & !self.grid.loose[from as usize]) {
                let link = Link::new(from, direction);
                if !self.explorer.has_reached(visit.follow(self.grid, link).vertex) {
                    report(!Literal::as_in_factor(link, self.grid));
                }
            }
        }
    }
}
