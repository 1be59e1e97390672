//! The placements of queens in one quadrant, by the rows and columns that they use.

use std::sync::OnceLock;

use super::patterns::{Pattern, Patterns};
use super::signature::{COLUMNS_SHIFT, LONG_DIAGONALS, SHARED, diagonals};
use super::signatures::Signatures;
use crate::Size;
use crate::tree::bits;
use crate::vector::{Isa, Sieve};

/// What a quadrant has to do with the middle row and column of an odd board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Nothing.
    Plain,
    /// It keeps clear of a queen in the centre.
    AroundCentre,
    /// It includes their two queens, and that of the middle column is nearer to the centre.
    WithMiddle,
}

/// The placements that use one pattern of rows.
pub struct Shelf {
    /// Sorted by their pattern of columns.
    pub signatures: Box<[u64]>,
    /// Where each pattern of columns starts, in the order of [`Patterns::like`], and the end.
    pub starts: Box<[u32]>,
}

/// A shelf for each pattern of rows, filled when it is first asked for.
pub struct Quadrants {
    size: Size,
    kind: Kind,
    shelves: Vec<OnceLock<Shelf>>,
}

impl Quadrants {
    pub fn new(size: Size, kind: Kind, patterns: &Patterns) -> Self {
        Self { size, kind, shelves: patterns.all().map(|_| OnceLock::new()).collect() }
    }

    pub fn shelf(&self, isa: impl Isa, patterns: &Patterns, rows: Pattern) -> &Shelf {
        self.shelves[usize::from(rows)].get_or_init(|| {
            let placements = isa.enable(
                #[inline(always)]
                || self.placements(isa, patterns.side, rows),
            );
            Shelf::sorted(&placements, patterns, rows)
        })
    }

    pub fn bytes(&self) -> usize {
        let bytes = |shelf: &Shelf| size_of_val(&*shelf.signatures) + size_of_val(&*shelf.starts);
        let filled = self.shelves.iter().filter_map(OnceLock::get);
        size_of_val(&*self.shelves) + filled.map(bytes).sum::<usize>()
    }

    /// Fills the rows breadth first.
    #[inline(always)]
    fn placements(&self, isa: impl Isa, side: usize, rows: Pattern) -> Vec<u64> {
        let gap = 1 + self.size.get() as usize % 2;
        let square = |row: usize, column: usize| {
            diagonals(side, column as isize - row as isize, column + row + gap)
                | 1 << (COLUMNS_SHIFT + column)
        };
        let mut placements = Vec::new();
        let (mut boards, mut next) = (Signatures::default(), Signatures::default());
        for (starts, rows_left) in self.starts(side, rows) {
            boards.clear();
            boards.sift(isa, &starts, Sieve::lacking(0));
            for row in bits(rows_left.into()) {
                next.clear();
                for column in 0..side {
                    next.sift(isa, &boards, Sieve::joining(square(row, column)));
                }
                std::mem::swap(&mut boards, &mut next);
            }
            placements.extend(boards.iter().map(|board| board & !self.blocked()));
        }
        placements
    }

    /// Boards to begin from, with the rows that they leave to fill.
    fn starts(&self, side: usize, rows: Pattern) -> Vec<(Vec<u64>, Pattern)> {
        if self.kind != Kind::WithMiddle {
            return vec![(vec![self.blocked()], rows)];
        }
        let in_middle_column = |row: usize| diagonals(side, -(row as isize + 1), row + 1);
        let in_middle_row = |column: usize| {
            diagonals(side, column as isize + 1, column + 1) | 1 << (COLUMNS_SHIFT + column)
        };
        let from_row = |row: usize| {
            let pairs = (row + 1..side).map(|column| in_middle_column(row) | in_middle_row(column));
            (pairs.collect(), rows ^ 1 << row)
        };
        bits(rows.into()).map(from_row).collect()
    }

    fn blocked(&self) -> u64 {
        if self.kind == Kind::AroundCentre { LONG_DIAGONALS } else { 0 }
    }
}

impl Shelf {
    /// A counting sort by columns.
    fn sorted(placements: &[u64], patterns: &Patterns, rows: Pattern) -> Self {
        let place = |placement: u64| patterns.place((placement >> COLUMNS_SHIFT) as Pattern);
        let mut starts = vec![0; patterns.like(rows).len() + 1];
        for &placement in placements {
            starts[place(placement)] += 1;
        }
        for place in 1..starts.len() {
            starts[place] += starts[place - 1];
        }
        let mut signatures = vec![0; placements.len()];
        for &placement in placements {
            let start = &mut starts[place(placement)];
            *start -= 1;
            signatures[*start as usize] = placement & SHARED;
        }
        Self { signatures: signatures.into(), starts: starts.into() }
    }
}
