//! Depth-first search over at most 64 squares, one node a step, without a branch that depends on
//! the board.
//!
//! Whether a square is a dead end is close to a coin toss, and a mispredicted branch costs more
//! than a whole node. So each step works out both the descent and the retreat, and picks one by
//! conditional move. A frame is pushed only if it has moves left, and it holds the whole free set,
//! so a retreat over any number of squares is a single pop.

use std::hint::select_unpredictable as select;

/// The most squares that a lane takes.
pub const WORD: usize = u64::BITS as usize;

/// For each square, a bit for every square one move away. The spare row saves a bounds check.
#[repr(align(64))]
pub struct WordMoves(pub [u64; WORD + 1]);

/// Where a search stands. A loop keeps a copy of this in registers.
#[derive(Clone, Copy)]
pub struct Cursor {
    free: u64,
    untried: u64,
    /// How many frames wait on the stack.
    pub height: usize,
}

/// One search with its stack. It stops when it retreats to a frame without moves, as frame 0 is.
#[derive(Clone)]
pub struct Lane {
    free: [u64; WORD + 1],
    untried: [u64; WORD + 1],
    /// The path, indexed by how many squares each step left free.
    pub trail: [u8; WORD + 1],
    pub cursor: Cursor,
    /// The squares that the last step left free, if those were few enough to set off the alarm.
    pub alarm: Option<u8>,
}

/// A frame whose moves were taken away, to make a lane stop there.
#[derive(Clone, Copy, Default)]
pub struct Fence {
    pub frame: usize,
    untried: u64,
}

impl Default for Lane {
    fn default() -> Self {
        let (frames, cursor) = ([0; WORD + 1], Cursor { free: 0, untried: 0, height: 0 });
        Self { free: frames, untried: frames, trail: [0; WORD + 1], cursor, alarm: None }
    }
}

impl Lane {
    /// Begins a search over the squares in `free` with each of `first_moves`.
    pub fn begin(&mut self, free: u64, first_moves: u64) {
        (self.cursor, self.alarm) = (Cursor { free, untried: first_moves, height: 0 }, None);
    }

    pub fn has_stopped(&self) -> bool {
        self.cursor.untried == 0
    }

    /// Places the next node after `at`, and returns whether the lane can go on. It cannot once it has
    /// stopped, or if this node left fewer than `alarm` squares free.
    #[inline(always)]
    pub fn step(&mut self, at: &mut Cursor, moves: &WordMoves, alarm: usize) -> bool {
        // No stack has a frame for every square, so the remainder only spares the bounds checks.
        let (square, top) = (at.untried.trailing_zeros() as usize, at.height % WORD);
        let siblings = at.untried & at.untried.wrapping_sub(1);
        let (free, onward) = (at.free ^ at.untried ^ siblings, moves.0[square] & at.free);
        let squares_free = free.count_ones() as usize;
        self.trail[squares_free] = square as u8;

        let push = siblings != 0;
        let retreat_free = select(push, at.free, self.free[top]);
        let retreat_untried = select(push, siblings, self.untried[top]);
        // The place above the top is spare, so this write does no harm if there is no push.
        (self.free[top + 1], self.untried[top + 1]) = (at.free, siblings);

        let pop = onward == 0;
        at.free = select(pop, retreat_free, free);
        at.untried = select(pop, retreat_untried, onward);
        at.height = (top + usize::from(push)).wrapping_sub(usize::from(pop));

        if squares_free < alarm {
            self.alarm = Some(squares_free as u8);
            return false;
        }
        at.untried != 0
    }

    /// Places at least one node and up to `most_nodes`, and returns how many.
    #[inline(always)]
    pub fn run(&mut self, moves: &WordMoves, most_nodes: u64, alarm: usize) -> u64 {
        let (mut cursor, mut nodes) = (self.cursor, 1);
        while self.step(&mut cursor, moves, alarm) && nodes < most_nodes {
            nodes += 1;
        }
        self.cursor = cursor;
        nodes
    }

    /// Makes this lane stop when it retreats to `frame`, and makes `other` go on from there.
    pub fn split_at(&mut self, frame: usize, other: &mut Self) -> Fence {
        other.clone_from(self);
        let (free, untried) = (self.free[frame], std::mem::take(&mut self.untried[frame]));
        other.cursor = Cursor { free, untried, height: frame - 1 };
        Fence { frame, untried }
    }

    /// Undoes [`Lane::split_at`]. The lane must not have reached the fence.
    pub fn remove(&mut self, fence: Fence) {
        self.untried[fence.frame] = fence.untried;
    }
}
