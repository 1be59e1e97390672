//! The row-by-row search tree that the backtracking solvers and the lister share.

mod batch;
mod prefixes;
#[cfg(test)]
mod tests;
mod units;

pub use batch::{CountingSearch, MOST_TRACED_ROWS, TracingSearch};
pub use prefixes::{Prefix, Prefixes};
pub use units::{Case, SubtreeSearch, Subtrees};

use crate::Size;

pub const MOST_ROWS: usize = Size::MAX.get() as usize;

/// The positions of the set bits of `mask`, ascending.
pub fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// What the queens above mean for a row: the columns still open, and the squares that they attack
/// along each diagonal.
#[derive(Clone, Copy, Debug)]
pub struct Attacks {
    pub open: u32,
    pub left: u32,
    pub right: u32,
}

impl Attacks {
    pub fn none(size: Size) -> Self {
        Self { open: size.full_row(), left: 0, right: 0 }
    }

    /// The attacks on the next row, given the bit of this row's queen.
    #[inline]
    pub fn below(self, queen: u32) -> Self {
        Self {
            open: self.open ^ queen,
            left: (self.left | queen) << 1,
            right: (self.right | queen) >> 1,
        }
    }
}

/// The squares on which a queen may stand.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    size: Size,
    allowed: [u32; MOST_ROWS],
    /// For each row, the columns that neither it nor any row below allows.
    overdue: [u32; MOST_ROWS],
}

impl Region {
    pub fn whole(size: Size) -> Self {
        Self { size, allowed: [size.full_row(); MOST_ROWS], overdue: [0; MOST_ROWS] }
    }

    pub fn rows(&self) -> usize {
        self.size.get() as usize
    }

    /// Takes away the columns that `banned` gives for each row.
    pub fn without(mut self, banned: impl Fn(usize) -> u32) -> Self {
        let mut overdue = self.size.full_row();
        for row in (0..self.rows()).rev() {
            self.allowed[row] &= !banned(row);
            overdue &= !self.allowed[row];
            self.overdue[row] = overdue;
        }
        self
    }

    pub fn without_square(self, (row, column): (usize, usize)) -> Self {
        self.without(|other| if other == row { 1 << column } else { 0 })
    }

    /// Leaves only the solutions that have a queen on this square.
    pub fn with_queen(self, (row, column): (usize, usize)) -> Self {
        let queen = 1 << column;
        self.without(|other| match other.abs_diff(row) {
            0 => !queen,
            distance => queen << distance | queen | queen >> distance,
        })
    }

    /// The squares of `row` that are worth trying.
    #[inline]
    pub fn free(&self, row: usize, attacks: Attacks) -> u32 {
        let free = self.allowed[row] & attacks.open & !(attacks.left | attacks.right);
        if attacks.open & self.overdue[row] == 0 { free } else { 0 }
    }
}
