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

/// How many moves a set has. The baseline x86-64 has no instruction for that.
#[inline(always)]
pub fn count(moves: u8) -> u8 {
    static COUNTS: [u8; 256] = {
        let (mut counts, mut moves) = ([0; 256], 0);
        while moves < counts.len() {
            counts[moves] = moves.count_ones() as u8;
            moves += 1;
        }
        counts
    };
    COUNTS[usize::from(moves)]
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
///
/// There is a margin before the first square and after the last, so that all eight targets of any
/// square can be read and written without asking which are on the board. A move off the side lands
/// on some square of another row; callers mask what they read there.
#[derive(Clone)]
pub struct MoveSets {
    sets: Vec<u8>,
    width: u32,
    /// What each direction adds to the number of a square.
    steps: [i32; 8],
}

impl MoveSets {
    /// Every move between two free squares.
    pub fn of(board: &Board) -> Self {
        let (width, height) = (board.size().width(), board.size().height());
        let mut moves = Self {
            sets: Vec::with_capacity(board.size().area() + 2 * margin(width)),
            width,
            steps: KNIGHT_MOVES.map(|(dx, dy)| dy * width as i32 + dx),
        };
        moves.sets.resize(margin(moves.width), 0);
        let by_file: Vec<u8> = (0..width).map(|x| staying_within(x, width, |(dx, _)| dx)).collect();
        for y in 0..height {
            let by_rank = staying_within(y, height, |(_, dy)| dy);
            moves.sets.extend(by_file.iter().map(|by_file| by_file & by_rank));
        }
        moves.sets.resize(moves.sets.len() + margin(moves.width), 0);
        for &blocked in board.blocked() {
            for direction in directions(moves.at(blocked)) {
                moves.remove(blocked, direction);
            }
        }
        moves
    }

    #[inline(always)]
    pub fn at(&self, square: u32) -> u8 {
        self.sets[square as usize + margin(self.width)]
    }

    /// The sets of all squares, in order.
    pub fn all(&self) -> &[u8] {
        &self.sets[margin(self.width)..self.sets.len() - margin(self.width)]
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
        let (target, margin) = (self.target(square, direction), margin(self.width));
        self.sets[square as usize + margin] &= !(1 << direction);
        self.sets[target as usize + margin] &= !(1 << opposite(direction));
    }

    /// The set at the target of each direction.
    #[inline(always)]
    pub fn around(&self, square: u32) -> [u8; 8] {
        let (length, places) = self.window();
        let window = &self.sets[square as usize..][..length];
        places.map(|place| window[place])
    }

    /// Calls `change` with each direction and the set at its target.
    #[inline(always)]
    pub fn change_around(&mut self, square: u32, mut change: impl FnMut(usize, &mut u8)) {
        let (length, places) = self.window();
        let window = &mut self.sets[square as usize..][..length];
        for (direction, place) in places.into_iter().enumerate() {
            change(direction, &mut window[place]);
        }
    }

    /// How many sets lie from a margin before a square to a margin after it, and where its targets
    /// are among those. The compiler can see that these are in bounds, so it checks only the window.
    #[inline(always)]
    fn window(&self) -> (usize, [usize; 8]) {
        let width = self.width as usize;
        let places =
            [1, 3, width, width + 4, 3 * width, 3 * width + 4, 4 * width + 1, 4 * width + 3];
        (4 * width + 5, places)
    }

    pub fn bytes(&self) -> usize {
        self.sets.len()
    }
}

#[inline(always)]
const fn margin(width: u32) -> usize {
    2 * width as usize + 2
}

/// The moves that keep one coordinate, now at `place`, below `length`.
#[inline(always)]
fn staying_within(place: u32, length: u32, change: impl Fn((i32, i32)) -> i32) -> u8 {
    let mut moves = 0;
    for (direction, leap) in KNIGHT_MOVES.into_iter().enumerate() {
        moves |= u8::from(place.wrapping_add_signed(change(leap)) < length) << direction;
    }
    moves
}
