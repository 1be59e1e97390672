//! Searching one image of each solution, told apart by the queens on the four edges.
//!
//! Turn and mirror a solution until the edge queen nearest to a corner is in the top row, on the
//! left. That bounds the other three, as in Takaken's backtracker. Ties become cases with weights
//! of their own, so a search needs no test on the solutions that it finds.

use crate::Size;
use crate::tree::{Case, Region};

/// The solutions whose top queen is in column `first`, with no edge queen nearer to a corner.
pub fn led_by(size: Size, first: usize) -> Region {
    let last = size.get() as usize - 1;
    let middle = size.full_row() >> first & size.full_row() << first;
    Region::whole(size).with_queen((0, first)).without(|row| {
        let sides = if middle >> row & 1 == 0 { 1 | 1 << last } else { 0 };
        if row == last { sides | !middle } else { sides }
    })
}

/// Regions whose weighted counts add up to the total.
pub fn cases(size: Size) -> Vec<Case> {
    let n = size.get() as usize;
    if n < 4 {
        return vec![Case { region: Region::whole(size), weight: 1 }];
    }
    let mut cases = Vec::new();
    let mut add = |region, weight| cases.push(Case { region, weight });

    // Only one corner can hold a queen, which leaves the mirror through it. Of each such pair,
    // take the one whose queen in row 1 is nearer to the corner than its queen in column 1.
    for second in 2..n - 1 {
        let region = led_by(size, 0).with_queen((1, second));
        add(region.without(|row| if row <= second { 1 << 1 } else { 0 }), 8);
    }

    // The top queen attacks its own mirror images, so only its three rotations can tie with it.
    // Tied queens follow each other clockwise, face each other, or are on all four edges. In the
    // first event the image is taken that has the first of them on top.
    for first in 1..n / 2 {
        let region = led_by(size, first);
        let (right, bottom, left) = ((first, n - 1), (n - 1, n - 1 - first), (n - 1 - first, 0));
        add(region.without_square(left).without_square(bottom), 8);
        add(region.without_square(left).with_queen(bottom).with_queen(right), 8);
        add(region.without_square(left).with_queen(bottom).without_square(right), 4);
        add(region.with_queen(left).with_queen(bottom).with_queen(right), 2);
    }
    cases
}
