//! What the search has assumed and deduced, in order.

use std::ops::Not;

use super::super::grid::Grid;
use super::super::mask::{Link, Mask, TO_HUB, reverse};

/// A link is named from its lower square, so a square has four moves and its link to the hub.
const LINKS_PER_SQUARE: u32 = 5;
const FIRST_FORWARD: u32 = 4;

/// The claim that a link is in the tour, or that it is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Literal(u32);

impl Literal {
    /// How many links a grid has numbers for.
    pub fn variables(grid: &Grid) -> usize {
        (grid.hub() * LINKS_PER_SQUARE) as usize
    }

    /// The tour takes this link.
    #[inline]
    pub fn takes(link: Link, grid: &Grid) -> Self {
        let (from, direction) = match link.direction() {
            backward @ ..FIRST_FORWARD => (grid.step(link.from(), backward), reverse(backward)),
            forward => (link.from(), forward),
        };
        Self((from * LINKS_PER_SQUARE + direction - FIRST_FORWARD) << 1)
    }

    /// The tour does with this link what the factor does.
    #[inline]
    pub fn as_in_factor(link: Link, grid: &Grid) -> Self {
        Self(Self::takes(link, grid).0 | u32::from(!grid.is_used(link)))
    }

    #[inline]
    pub fn link(self) -> Link {
        let variable = self.0 >> 1;
        Link::new(variable / LINKS_PER_SQUARE, variable % LINKS_PER_SQUARE + FIRST_FORWARD)
    }

    #[inline]
    pub fn is_taken(self) -> bool {
        self.0 & 1 == 0
    }

    /// The claim that this literal's link is taken.
    #[inline]
    pub fn taken(self) -> Self {
        Self(self.0 & !1)
    }

    #[inline]
    pub fn variable(self) -> usize {
        self.index() >> 1
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Literal {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Why a literal holds.
#[derive(Clone, Copy)]
pub enum Cause {
    Choice,
    /// This square has its two links.
    Full(u32),
    /// This square has only two links left.
    Starved(u32),
    /// The tour ends on this square.
    Ended(u32),
    /// The rest of this clause is false.
    Clause(u32),
    /// This clause holds the tour's end within a pocket, which the literal's square is outside.
    Pocket(u32),
    /// Every 2-factor that obeys so many entries agrees. Why is worked out only when needed.
    Factor(u32),
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub literal: Literal,
    pub cause: Cause,
    pub level: u32,
}

pub struct Trail {
    pub entries: Vec<Entry>,
    /// For each square, the links known to be in the tour, and those known not to be.
    pub taken: Vec<Mask>,
    pub barred: Vec<Mask>,
    /// How many entries have had their consequences drawn.
    pub propagated: usize,
    /// How many entries the factor has been made to obey. Their links are not loose.
    pub enforced: usize,
    holds: Vec<bool>,
    /// For each variable with a value, its place in `entries`.
    places: Vec<u32>,
    /// Where each level after the first begins in `entries`.
    levels: Vec<usize>,
}

impl Trail {
    pub fn new(grid: &Grid) -> Self {
        Self {
            entries: Vec::new(),
            taken: vec![0; grid.used.len()],
            barred: vec![0; grid.used.len()],
            propagated: 0,
            enforced: 0,
            holds: vec![false; 2 * Literal::variables(grid)],
            places: vec![0; Literal::variables(grid)],
            levels: Vec::new(),
        }
    }

    #[inline]
    pub fn holds(&self, literal: Literal) -> bool {
        self.holds[literal.index()]
    }

    #[inline]
    pub fn is_open(&self, literal: Literal) -> bool {
        !self.holds(literal) && !self.holds(!literal)
    }

    /// The entry that gave a literal's variable its value.
    #[inline]
    pub fn entry(&self, literal: Literal) -> Entry {
        self.entries[self.places[literal.variable()] as usize]
    }

    pub fn level(&self) -> u32 {
        self.levels.len() as u32
    }

    pub fn open_level(&mut self) {
        self.levels.push(self.entries.len());
    }

    #[inline]
    pub fn assign(&mut self, literal: Literal, cause: Cause, grid: &Grid) {
        debug_assert!(self.is_open(literal));
        self.places[literal.variable()] = self.entries.len() as u32;
        self.entries.push(Entry { literal, cause, level: self.level() });
        self.flip(literal, grid);
    }

    /// Takes the next entry's link out of the loose ones, once the factor obeys it.
    #[inline]
    pub fn enforce_next(&mut self, grid: &mut Grid) {
        flip_loose(self.entries[self.enforced].literal.link(), grid);
        self.enforced += 1;
    }

    /// Makes the links from an entry on loose again.
    pub fn loosen_from(&mut self, place: usize, grid: &mut Grid) {
        while self.enforced > place {
            self.enforced -= 1;
            flip_loose(self.entries[self.enforced].literal.link(), grid);
        }
    }

    /// Undoes every level above `level`. The factor stays as it is.
    pub fn backtrack(&mut self, level: u32, grid: &mut Grid) {
        let Some(&kept) = self.levels.get(level as usize) else { return };
        self.loosen_from(kept, grid);
        for place in kept..self.entries.len() {
            self.flip(self.entries[place].literal, grid);
        }
        self.entries.truncate(kept);
        self.levels.truncate(level as usize);
        self.propagated = self.propagated.min(kept);
    }

    #[inline]
    fn flip(&mut self, literal: Literal, grid: &Grid) {
        self.holds[literal.index()] ^= true;
        let masks = if literal.is_taken() { &mut self.taken } else { &mut self.barred };
        flip_at_both_ends(masks, literal.link(), grid.target(literal.link()));
    }
}

#[inline]
fn flip_loose(link: Link, grid: &mut Grid) {
    let target = grid.target(link);
    flip_at_both_ends(&mut grid.loose, link, target);
}

#[inline]
fn flip_at_both_ends(masks: &mut [Mask], link: Link, target: u32) {
    masks[link.from() as usize] ^= link.bit();
    if link.direction() != TO_HUB {
        masks[target as usize] ^= 1 << reverse(link.direction());
    }
}
