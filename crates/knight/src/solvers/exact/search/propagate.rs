//! Drawing the consequences of what is assumed, the cheapest rule first.

use super::super::alternating::Found;
use super::super::mask::{END, KNIGHT, Link, Mask, START, TO_HUB, directions, has_two};
use super::super::pockets::Pocket;
use super::trail::{Cause, Literal};
use super::{Halt, Search};

/// The directions that name each link once.
const FORWARD: Mask = 0xf0 | END;

impl Search<'_, '_> {
    /// Applies every rule until none has more to say. The factor then obeys the whole trail.
    pub(super) fn deduce(&mut self) -> Result<(), Halt> {
        loop {
            self.propagate()?;
            self.repair_factor()?;
            self.fix_agreed_links()?;
            self.propagate()?;
            if self.trail.enforced < self.trail.entries.len() {
                continue;
            }
            match self.pockets.find(self.grid, self.work)? {
                Some(pocket) => self.end_within(pocket)?,
                None => return Ok(()),
            }
        }
    }

    fn propagate(&mut self) -> Result<(), Halt> {
        while let Some(entry) = self.trail.entries.get(self.trail.propagated) {
            let (literal, link) = (entry.literal, entry.literal.link());
            self.work.step()?;
            self.trail.propagated += 1;
            self.keep_two_links(link.from())?;
            if link.direction() != TO_HUB {
                self.keep_two_links(self.grid.target(link))?;
            } else if literal.is_taken() {
                self.bar_ends(Cause::Ended(link.from()), |_, square| square != link.from())?;
            }
            if let Some(clause) = self.clauses.falsify(!literal, &mut self.trail, self.grid) {
                return Err(Halt::Conflict(self.clauses.literals(clause).to_vec()));
            }
        }
        Ok(())
    }

    #[inline]
    fn keep_two_links(&mut self, square: u32) -> Result<(), Halt> {
        let at = square as usize;
        let taken = self.trail.taken[at] | self.grid.used[at] & START;
        let left = self.grid.moves[at] & !self.trail.barred[at] | taken;
        let has_three = |links: Mask| has_two(links & links.wrapping_sub(1));
        let (cause, is_broken) = if has_two(taken) {
            (Cause::Full(square), has_three(taken))
        } else if !has_three(left) {
            (Cause::Starved(square), !has_two(left))
        } else {
            return Ok(());
        };
        if is_broken {
            let mut clause = Vec::new();
            self.premises(cause, None, |literal| clause.push(literal));
            return Err(Halt::Conflict(clause));
        }
        for direction in directions(left & !taken) {
            let takes = Literal::takes(Link::new(square, direction), self.grid);
            self.trail.assign(if has_two(taken) { !takes } else { takes }, cause, self.grid);
        }
        Ok(())
    }

    /// Rules out the end on each square that `is_barred`.
    fn bar_ends(
        &mut self,
        cause: Cause,
        is_barred: impl Fn(&Self, u32) -> bool,
    ) -> Result<(), Halt> {
        for square in 0..self.grid.hub() {
            self.work.poll(square as usize)?;
            let left = self.grid.moves[square as usize] & !self.trail.barred[square as usize];
            if left & END != 0 && is_barred(self, square) {
                let barred = !Literal::takes(Link::new(square, TO_HUB), self.grid);
                if self.trail.holds(!barred) {
                    let mut clause = vec![barred];
                    self.premises(cause, None, |literal| clause.push(literal));
                    return Err(Halt::Conflict(clause));
                }
                self.trail.assign(barred, cause, self.grid);
            }
        }
        Ok(())
    }

    fn repair_factor(&mut self) -> Result<(), Halt> {
        while let Some(entry) = self.trail.entries.get(self.trail.enforced) {
            let (literal, link) = (entry.literal, entry.literal.link());
            if self.grid.is_used(link) != literal.is_taken()
                && self.explorer.reroute(link, usize::MAX, self.grid, self.work)? != Found::Toggled
            {
                let mut clause = vec![!literal];
                self.blockers(|literal| clause.push(literal));
                return Err(Halt::Conflict(clause));
            }
            self.trail.enforce_next(self.grid);
        }
        Ok(())
    }

    fn fix_agreed_links(&mut self) -> Result<(), Halt> {
        if !self.components.find(self.grid, self.work)? {
            return Ok(());
        }
        let cause = Cause::Factor(self.trail.enforced as u32);
        for square in 0..self.grid.hub() {
            self.work.poll(square as usize)?;
            for direction in directions(self.grid.loose[square as usize] & FORWARD) {
                let link = Link::new(square, direction);
                if self.components.separates(link, self.grid) {
                    self.trail.assign(Literal::as_in_factor(link, self.grid), cause, self.grid);
                    self.trail.enforce_next(self.grid);
                }
            }
        }
        Ok(())
    }

    /// Unless one of the barred moves out of a pocket is taken, the tour ends in it.
    fn end_within(&mut self, pocket: Pocket) -> Result<(), Halt> {
        // A tour cannot come back to the start, so ending in a pocket on it is no way out.
        let ending_helps = !pocket.may_hold_end && pocket.cut != self.grid.start();
        let ways_out = if ending_helps { KNIGHT | END } else { KNIGHT };
        let mut clause = Vec::new();
        for &square in self.pockets.squares(pocket) {
            self.work.step()?;
            for direction in directions(self.trail.barred[square as usize] & ways_out) {
                let link = Link::new(square, direction);
                let target = self.grid.target(link);
                if target != pocket.cut && !self.pockets.contains(pocket, target) {
                    clause.push(Literal::takes(link, self.grid));
                }
            }
        }
        if !pocket.may_hold_end {
            return Err(Halt::Conflict(clause));
        }
        let cause = Cause::Pocket(self.clauses.note(clause.into()));
        self.bar_ends(cause, |search, square| !search.pockets.contains(pocket, square))
    }
}
