//! Dividing a count by the rows that each half of the board uses, with all eight symmetries.
//!
//! Along each edge of the board, two quadrants split the same lines between them. Symmetries only
//! move these four splits around, so it is enough to count the solutions whose top split is the
//! greatest, in one of its two mirror images. The left and right splits each belong to one half,
//! so that test thins both lists of half-boards before they are matched.
//!
//! On an odd board this serves for a queen in the centre. Otherwise the middle row and the middle
//! column have a queen each, at different distances from the centre, and just one image in eight
//! has both beside a given quadrant with the column's queen the nearer.

use super::patterns::{Pattern, Patterns};
use crate::Size;

/// How a unit uses symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    GreatestSplitOnTop,
    /// The near half has the queens of the middle lines. Turning a board upside down swaps
    /// `upper` and `lower`, so one unit serves both orders with one list of far halves.
    MiddleQueensNear,
}

/// The solutions whose near quadrants use these rows.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub rule: Rule,
    pub upper: Pattern,
    pub lower: Pattern,
}

/// What a solution stands for, by whether the bottom split ties with the top one, and by how many
/// of the left and right splits do. A solution is counted from each edge that has the greatest
/// split, and those weights add up to 8: as 4 + 4, as 4 + 0 + 4, or as 2 + 2 + 2 + 2.
pub const WEIGHTS: [[u32; 3]; 2] = [[8, 4, 0], [4, 4, 2]];

pub fn units(size: Size, patterns: &Patterns) -> Vec<Unit> {
    let mut units = Vec::new();
    for upper in patterns.all().rev() {
        for &lower in patterns.like(patterns.complement(upper)) {
            if patterns.split(upper) == upper && patterns.split(lower) <= upper {
                units.push(Unit { rule: Rule::GreatestSplitOnTop, upper, lower });
            }
            if size.get() % 2 == 1 && lower <= upper {
                units.push(Unit { rule: Rule::MiddleQueensNear, upper, lower });
            }
        }
    }
    units
}
