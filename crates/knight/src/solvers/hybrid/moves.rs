//! Sets of knight's moves, a byte for each square.
//!
//! A direction is a place in [`KNIGHT_MOVES`], and a set of moves has a bit for each direction.
//! The target of a move is at a fixed distance in the numbering of the squares, so no table of
//! targets is needed, and a board of 100x100 takes 10 KB.

use tourlab_board::{Board, KNIGHT_MOVES};

/// [`KNIGHT_MOVES`] is in ascending order, so its two halves mirror each other.
pub const fn opposite(direction: usize) -> usize {
    7 - direction
}

const COUNTED_BITS: u32 = 11;
/// How many bits each number has set. The baseline x86-64 has no instruction for that.
static COUNTS: [u8; 1 << COUNTED_BITS] = {
    let (mut counts, mut number) = ([0; _], 0);
    while number < counts.len() {
        counts[number] = number.count_ones() as u8;
        number += 1;
    }
    counts
};

/// How many moves a set has.
#[inline(always)]
pub fn count(moves: u8) -> u8 {
    COUNTS[usize::from(moves)]
}

#[inline(always)]
pub fn count_bits(word: u32) -> u8 {
    let part = |number: u32| COUNTS[(word >> (number * COUNTED_BITS)) as usize % COUNTS.len()];
    part(0) + part(1) + part(2)
}

/// The directions of a set, ascending.
#[inline(always)]
pub fn directions(mut moves: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let direction = (moves != 0).then(|| moves.trailing_zeros() as usize)?;
        moves &= moves - 1;
        Some(direction)
    })
}

/// A set of moves for each square.
pub struct MoveSets {
    sets: Vec<u8>,
    pub width: u32,
    /// Whether a move between two free squares has been removed.
    pub is_pruned: bool,
    /// What each direction adds to the number of a square.
    steps: [i32; 8],
}

impl MoveSets {
    /// Every move between two free squares.
    pub fn of(board: &Board) -> Self {
        let (width, height) = (board.size().width(), board.size().height());
        let mut moves = Self {
            sets: Vec::with_capacity(board.size().area()),
            width,
            is_pruned: false,
            steps: KNIGHT_MOVES.map(|(dx, dy)| dy * width as i32 + dx),
        };
        let by_file: Vec<u8> = (0..width).map(|x| staying_within(x, width, |(dx, _)| dx)).collect();
        for y in 0..height {
            let by_rank = staying_within(y, height, |(_, dy)| dy);
            moves.sets.extend(by_file.iter().map(|by_file| by_file & by_rank));
        }
        for &blocked in board.blocked() {
            for direction in directions(moves.at(blocked)) {
                moves.remove(blocked, direction);
            }
        }
        Self { is_pruned: false, ..moves }
    }

    #[inline(always)]
    pub fn at(&self, square: u32) -> u8 {
        self.sets[square as usize]
    }

    /// The sets of all squares, in order.
    pub fn all(&self) -> &[u8] {
        &self.sets
    }

    #[inline(always)]
    pub fn target(&self, square: u32, direction: usize) -> u32 {
        square.wrapping_add_signed(self.steps[direction % 8])
    }

    /// The squares that the moves of `square` lead to, ascending.
    pub fn targets(&self, square: u32) -> impl Iterator<Item = u32> {
        directions(self.at(square)).map(move |direction| self.target(square, direction))
    }

    /// Removes a move, and the move back.
    pub fn remove(&mut self, square: u32, direction: usize) {
        let target = self.target(square, direction);
        self.is_pruned = true;
        self.sets[square as usize] &= !(1 << direction);
        self.sets[target as usize] &= !(1 << opposite(direction));
    }

    pub fn bytes(&self) -> usize {
        self.sets.len()
    }
}

/// The moves that keep one coordinate, now at `place`, below `length`.
#[inline(always)]
fn staying_within(place: u32, length: u32, change: impl Fn((i32, i32)) -> i32) -> u8 {
    let within = |is_allowed: &dyn Fn(i32) -> bool| {
        let mut moves = 0;
        for (direction, leap) in KNIGHT_MOVES.into_iter().enumerate() {
            moves |= u8::from(is_allowed(change(leap))) << direction;
        }
        moves
    };
    // The compiler works these out: the moves that fit with no square, one or more to spare.
    let behind = [0, 1, 2].map(|spare| within(&|change| -change <= spare));
    let ahead = [0, 1, 2].map(|spare| within(&|change| change <= spare));
    behind[place.min(2) as usize] & ahead[(length - 1 - place).min(2) as usize]
}
