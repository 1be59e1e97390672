//! The diagonals that a partial board uses, in one word.
//!
//! Squares are placed by their signed distances x and y from the centre of the board. Nibble `d` of
//! a signature has a bit for each of the four diagonals at distance `d`:
//!
//! | bit | 0 | 1 | 2 | 3 |
//! |---|---|---|---|---|
//! | diagonal | x - y = d | x + y = d | x - y = -d | x + y = -d |
//!
//! So the busiest diagonals come first, and reflecting a board permutes each nibble alike. Those
//! further out than the side of a quadrant cross no other quadrant, and are left out.

/// The longest side of a quadrant whose diagonals and columns fit a word.
pub const LONGEST_SIDE: usize = 12;
/// While a quadrant is being filled, its columns are kept from this bit up.
pub const COLUMNS_SHIFT: usize = 4 * (LONGEST_SIDE + 1);
/// The two long diagonals, each of which has two bits of nibble 0.
pub const LONG_DIAGONALS: u64 = 0xf;
/// The first bit that matching needs, since bits 0 and 1 repeat bits 2 and 3.
pub const FIRST_BIT: usize = 2;
/// Drops what a quadrant needs only while it is being filled.
pub const SHARED: u64 = 0x7777_7777_7777_7777 & ((1 << COLUMNS_SHIFT) - 1);

/// How many bits from [`FIRST_BIT`] on stand for diagonals that both halves of a board can use.
pub const fn crossing_bits(side: usize) -> usize {
    4 * side - FIRST_BIT
}

/// The diagonals of a square in the quadrant where x and y are positive, given x - y and x + y.
///
/// That quadrant has no use for bit 3 of a nibble, so its outer diagonals borrow it.
pub fn diagonals(side: usize, difference: isize, sum: usize) -> u64 {
    let bit = |distance: usize, place: usize| 1 << (4 * distance + place);
    let outward = if difference >= 0 { bit(difference.unsigned_abs(), 0) } else { 0 }
        | if difference <= 0 { bit(difference.unsigned_abs(), 2) } else { 0 };
    outward | if sum <= side { bit(sum, 1) } else { bit(sum - side, 3) }
}

/// A quadrant of the board. The tables are made for the near, upper one.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    /// Whether x is negative.
    pub far: bool,
    /// Whether y is negative.
    pub lower: bool,
}

impl Corner {
    /// Moves a signature from the tables' quadrant to this one.
    #[inline(always)]
    pub fn reflect(self, signature: u64) -> u64 {
        let swap = |word: u64, low: u64, by: u32| (word & low) << by | word >> by & low;
        let swap_bits = |word| swap(word, 0x5555_5555_5555_5555, 1);
        let swap_pairs = |word| swap(word, 0x3333_3333_3333_3333, 2);
        match (self.far, self.lower) {
            (false, false) => signature,
            (false, true) => swap_bits(signature),
            (true, true) => swap_pairs(signature),
            (true, false) => swap_pairs(swap_bits(signature)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whole counts reach only the small sides, so this checks the layout up to the longest.
    #[test]
    fn signatures_meet_just_when_their_squares_share_a_diagonal() {
        for n in 2..=2 * LONGEST_SIDE + 1 {
            let (side, gap) = (n / 2, 1 + n % 2);
            let line =
                |outward, negative| if negative { side - 1 - outward } else { n - side + outward };
            let mut squares = Vec::new();
            for (far, lower) in [(false, false), (false, true), (true, false), (true, true)] {
                for (x, y) in (0..side * side).map(|square| (square % side, square / side)) {
                    let own = diagonals(side, x as isize - y as isize, x + y + gap);
                    let shared = Corner { far, lower }.reflect(own & SHARED);
                    squares.push(((far, lower), line(x, far), line(y, lower), own, shared));
                }
            }
            let crossing = ((1 << crossing_bits(side)) - 1) << FIRST_BIT;
            for (a, b) in squares.iter().flat_map(|a| squares.iter().map(move |b| (a, b))) {
                let met = if a.0 == b.0 { a.3 & b.3 } else { a.4 & b.4 & crossing };
                assert_eq!(met != 0, a.1.abs_diff(b.1) == a.2.abs_diff(b.2), "{n}: {a:?} {b:?}");
            }
        }
    }
}
