//! Tier 2, reachability: how much room is left around a square, and which moves ruin the board.
//!
//! The score is a weighted count of the unvisited squares near a candidate. Taking the lowest
//! first clears the cramped parts of the board while they can still be left again, which is
//! Warnsdorff's idea with a wider view.

use tourlab_board::{KNIGHT_MOVES, Size};
use tourlab_search::Run;

use super::moves::{MoveSets, count, count_bits};
use super::near::NearSquares;
use super::squares::{Place, Squares, Surroundings};

#[derive(Clone, Copy)]
pub enum Metric {
    /// Squares up to this many moves away, each weighing 1 / (1 + moves).
    Hops(u8),
    /// The eight adjacent squares, each weighing 0.7 to the power of its Manhattan distance.
    Manhattan,
}

/// How the neighbourhood of a square is found.
#[repr(u8)]
pub enum Neighbourhoods {
    /// The tier is off, or the search counts, so that order does not matter.
    Off,
    /// From its own open moves.
    OneHop,
    /// From its own open moves and those of the squares that it can move to.
    TwoHops,
    /// Likewise, on a board where it cannot move to every free square that is a leap away.
    TwoHopsPruned,
    Listed(NearSquares),
}

impl Neighbourhoods {
    /// Returns `None` if the time runs out.
    pub fn build(metric: Metric, size: Size, moves: &MoveSets, run: &Run) -> Option<Self> {
        match metric {
            Metric::Hops(1) => Some(Self::OneHop),
            Metric::Hops(2) if moves.is_pruned => Some(Self::TwoHopsPruned),
            Metric::Hops(2) => Some(Self::TwoHops),
            Metric::Hops(radius) => NearSquares::by_hops(radius, moves, run).map(Self::Listed),
            Metric::Manhattan => NearSquares::adjacent(size, moves, run).map(Self::Listed),
        }
    }

    pub fn bytes(&self) -> usize {
        if let Self::Listed(squares) = self { squares.bytes() } else { 0 }
    }
}

/// The weighted count of unvisited squares around a place.
#[inline(always)]
pub fn reachability(
    place: Place,
    near: &Neighbourhoods,
    squares: &Squares,
    visited: &[bool],
) -> f32 {
    /// A square one hop away weighs three sixths, and one two hops away two. A table of these
    /// fractions is quicker than a division.
    static SIXTHS: [f32; 256] = {
        let (mut fractions, mut sixths) = ([0.0; 256], 0);
        while sixths < fractions.len() {
            fractions[sixths] = sixths as f32 / 6.0;
            sixths += 1;
        }
        fractions
    };
    let (cell, onward) = squares.around(place);
    let two_hops = match near {
        Neighbourhoods::Off => return 0.0,
        Neighbourhoods::Listed(near) => return near.unvisited_weight(place.square(), visited),
        Neighbourhoods::OneHop => 0,
        Neighbourhoods::TwoHops => two_hops_away(onward),
        Neighbourhoods::TwoHopsPruned => {
            let exists = &MASKS[usize::from(cell.moves)];
            two_hops_away(std::array::from_fn(|first| onward[first] & exists[first] as usize))
        }
    };
    SIXTHS[usize::from(3 * count(cell.open) + 2 * two_hops)]
}

/// How many unvisited squares are exactly two moves from a square, by way of any square. `onward`
/// has the open moves at the target of each of its moves.
///
/// Most of them can be reached in two ways, so the count is of the union of eight sets.
#[inline(always)]
fn two_hops_away(onward: [usize; 8]) -> u8 {
    let mut reached = 0;
    for (first, seconds) in onward.into_iter().enumerate() {
        reached |= AFTER_TWO_HOPS[first][seconds];
    }
    count_bits(reached)
}

/// For each set of moves, a mask for each direction: a byte of ones if the set has it. They are
/// words, so that a mask is applied in the one instruction that reads it.
static MASKS: [[u32; 8]; 256] = {
    let (mut masks, mut entry) = ([[0; 8]; 256], 0);
    while entry < 256 * 8 {
        let (moves, direction) = (entry / 8, entry % 8);
        masks[moves][direction] = if moves >> direction & 1 == 1 { 0xff } else { 0 };
        entry += 1;
    }
    masks
};

/// For a first move and a set of second moves, the places that they lead to. Two moves lead to
/// 32 places besides the one that they began at, and each of those has a bit.
static AFTER_TWO_HOPS: [[u32; 256]; 8] = {
    let mut table = [[0; 256]; 8];
    // The bit of each place in the 9x9 squares around the beginning, given out on first sight.
    let (mut bits, mut given) = ([0u32; 81], 0);
    let mut pair = 0;
    while pair < 8 * 8 {
        let (first, second) = (pair / 8, pair % 8);
        let dx = KNIGHT_MOVES[first].0 + KNIGHT_MOVES[second].0;
        let dy = KNIGHT_MOVES[first].1 + KNIGHT_MOVES[second].1;
        let place = ((dy + 4) * 9 + dx + 4) as usize;
        if bits[place] == 0 && (dx != 0 || dy != 0) {
            bits[place] = 1 << given;
            given += 1;
        }
        let mut seconds = 0;
        while seconds < 256 {
            if seconds >> second & 1 == 1 {
                table[first][seconds] |= bits[place];
            }
            seconds += 1;
        }
        pair += 1;
    }
    table
};

impl Surroundings {
    /// The moves that neither strand a square nor leave more dead ends than a tour can have,
    /// which is one, on a square where it may end. At least two squares must be unvisited.
    /// `to_ends` picks out of a set the moves to such squares.
    #[inline(always)]
    pub fn cut_dead_ends(
        self,
        has_dead_end: bool,
        ends_left: u32,
        to_ends: impl Fn(u8) -> u8,
    ) -> u8 {
        if self.stranded != 0 {
            return 0;
        }
        let mut allowed = self.open;
        if self.tight != 0 {
            let spare_ends = if has_dead_end { 0 } else { to_ends(self.tight) };
            let must_enter = self.tight & !spare_ends;
            allowed = match (count(self.tight), count(must_enter)) {
                (1, 0) => self.open,
                (2, 0) => self.tight,
                (1 | 2, 1) => must_enter,
                _ => 0,
            };
        }
        if ends_left == 1 { allowed & !to_ends(allowed) } else { allowed }
    }
}
