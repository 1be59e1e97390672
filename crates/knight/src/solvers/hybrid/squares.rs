//! What a walk knows of each square, side by side so that one bounds check serves for all of it.

use tourlab_board::KNIGHT_MOVES;

use super::moves::{MoveSets, opposite};

/// The empty cells between two ranks, which is as far as a knight can leap off the side.
const GAP: u32 = 2;

#[derive(Clone, Copy, Default)]
#[repr(C, align(4))]
pub struct Cell {
    /// Its moves to unvisited squares, whether or not it is visited itself.
    pub open: u8,
    /// Every move from it that a tour could use.
    pub moves: u8,
    pub may_end: bool,
}

/// What the dead-end cut needs to know of the unvisited squares next to the head of the path.
/// Each field is a set of the head's moves.
#[derive(Clone, Copy)]
pub struct Surroundings {
    pub open: u8,
    /// Those to a square with no onward move.
    pub stranded: u8,
    /// Those to a square with one onward move: a dead end, unless the path goes there now.
    pub tight: u8,
}

/// The number of a square in the high half, and where its window of cells begins in the low half.
/// One addition then moves both.
#[derive(Clone, Copy)]
pub struct Place(u64);

impl Place {
    #[inline(always)]
    pub fn square(self) -> u32 {
        (self.0 >> u32::BITS) as u32
    }
}

/// A cell for each square, and empty cells all round the board. All eight targets of any square
/// can so be read and written without asking which are on the board.
pub struct Squares {
    cells: Vec<Cell>,
    /// How far apart two ranks are in `cells`.
    stride: u32,
    /// What each direction adds to a place.
    steps: [i64; 8],
}

impl Squares {
    /// With none visited.
    pub fn new(moves: &MoveSets, may_end: &[bool]) -> Self {
        let (width, stride) = (moves.width as usize, moves.width + GAP);
        let ranks = moves.all().chunks_exact(width).zip(may_end.chunks_exact(width));
        let mut cells = vec![Cell::default(); ranks.len() * stride as usize + 2 * margin(stride)];
        for (row, (moves, may_end)) in
            cells[margin(stride)..].chunks_mut(stride as usize).zip(ranks)
        {
            for ((cell, &moves), &may_end) in row.iter_mut().zip(moves).zip(may_end) {
                *cell = Cell { open: moves, moves, may_end };
            }
        }
        let step = |(dx, dy): (i32, i32)| {
            let along = |rank: u32| i64::from(dy * rank as i32 + dx);
            (along(moves.width) << u32::BITS) + along(stride)
        };
        Self { cells, stride, steps: KNIGHT_MOVES.map(step) }
    }

    pub fn place_of(&self, square: u32) -> Place {
        let gaps = square / (self.stride - GAP) * GAP;
        Place(u64::from(square) << u32::BITS | u64::from(square + gaps))
    }

    #[inline(always)]
    pub fn target(&self, place: Place, direction: usize) -> Place {
        Place(place.0.wrapping_add_signed(self.steps[direction % 8]))
    }

    /// The cell of a square, and the open moves at the target of each direction.
    #[inline(always)]
    pub fn around(&self, place: Place) -> (Cell, [usize; 8]) {
        let (window, targets) = (&self.cells[self.window(place)], self.targets());
        // The `map` of an array is not inlined in a build with several codegen units, as is Cargo's
        // default, and the search then takes nearly twice as long.
        let onward = std::array::from_fn(|direction| window[targets[direction]].open.into());
        (window[margin(self.stride)], onward)
    }

    /// Closes the moves to a square. Returns its cell, and what that leaves its neighbours.
    #[inline(always)]
    pub fn visit(&mut self, place: Place) -> (Cell, Surroundings) {
        /// For a set of onward moves, 1 if it is empty and 256 if it has one move. Shifted by
        /// direction and summed, these give the two sets of [`Surroundings`] in one pass.
        static SHORTAGE: [u32; 256] = {
            let (mut shortage, mut direction) = ([0; 256], 0);
            shortage[0] = 1;
            while direction < 8 {
                shortage[1 << direction] = 256;
                direction += 1;
            }
            shortage
        };
        let (window, targets, centre) = (self.window(place), self.targets(), margin(self.stride));
        let window = &mut self.cells[window];
        let mut shortages = 0;
        for direction in (0..8).rev() {
            let onward = &mut window[targets[direction]].open;
            let kept = usize::from(*onward) & !(1 << opposite(direction));
            *onward = kept as u8;
            shortages = 2 * shortages + SHORTAGE[kept];
        }
        let (cell, [stranded, tight, ..]) = (window[centre], shortages.to_le_bytes());
        let open = cell.open;
        (cell, Surroundings { open, stranded: stranded & open, tight: tight & open })
    }

    /// Opens the moves to a square again, and returns its cell.
    #[inline(always)]
    pub fn leave(&mut self, place: Place) -> Cell {
        let (window, targets, centre) = (self.window(place), self.targets(), margin(self.stride));
        let window = &mut self.cells[window];
        let moves_back = window[centre].moves.reverse_bits();
        for (direction, target) in targets.into_iter().enumerate() {
            window[target].open |= moves_back & 1 << opposite(direction);
        }
        window[centre]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.cells)
    }

    /// The cells from a margin before a square to a margin after it.
    #[inline(always)]
    fn window(&self, place: Place) -> std::ops::Range<usize> {
        let first = place.0 as u32 as usize;
        first..first + 2 * margin(self.stride) + 1
    }

    /// Where a square's targets are in its window. The compiler can see that these are in bounds.
    #[inline(always)]
    fn targets(&self) -> [usize; 8] {
        let rank = self.stride as usize;
        [1, 3, rank, rank + 4, 3 * rank, 3 * rank + 4, 4 * rank + 1, 4 * rank + 3]
    }
}

/// The empty cells before the first square, and after the last.
#[inline(always)]
const fn margin(stride: u32) -> usize {
    2 * stride as usize + 2
}
