//! The ways to fill the first few rows, in lexicographic order.

use super::{Attacks, MOST_ROWS, Region};

/// The root of a subtree.
#[derive(Clone, Copy, Debug)]
pub struct Prefix {
    /// The columns of the queens in the rows that are filled.
    pub columns: [u8; MOST_ROWS],
    pub rows: usize,
    /// Their attacks on the next row.
    pub attacks: Attacks,
    /// The queens placed since the prefix before, so that each counts as a node once.
    pub nodes: u64,
}

/// A depth-first search that pauses at a given depth, which must be above the last row.
pub struct Prefixes {
    region: Region,
    depth: usize,
    columns: [u8; MOST_ROWS],
    /// For each row on the way down, the attacks on it and the squares not yet tried.
    stack: Vec<(Attacks, u32)>,
}

impl Prefixes {
    pub fn new(region: Region, depth: usize) -> Self {
        let attacks = Attacks::none(region.size);
        let stack = vec![(attacks, region.free(0, attacks))];
        Self { region, depth, columns: [0; MOST_ROWS], stack }
    }
}

impl Iterator for Prefixes {
    type Item = Prefix;

    #[inline]
    fn next(&mut self) -> Option<Prefix> {
        let mut nodes = 0;
        loop {
            let (attacks, untried) = self.stack.pop()?;
            let row = self.stack.len();
            if row == self.depth {
                return Some(Prefix { columns: self.columns, rows: row, attacks, nodes });
            }
            if untried != 0 {
                let queen = untried & untried.wrapping_neg();
                let below = attacks.below(queen);
                self.columns[row] = queen.trailing_zeros() as u8;
                self.stack.push((attacks, untried ^ queen));
                self.stack.push((below, self.region.free(row + 1, below)));
                nodes += 1;
            }
        }
    }
}
