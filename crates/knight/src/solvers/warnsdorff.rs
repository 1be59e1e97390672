//! Warnsdorff's rule (1823): always move to the square with the fewest onward moves, and never
//! go back. It is very fast and proves nothing: getting stuck is `gave-up`.
//!
//! The board sits in a margin of squares that count as visited, so a move is one addition. Each
//! free square holds its number of onward moves, which a visit next to it lowers by one.

use std::hint::select_unpredictable as select;

use fastrand::Rng;
use tourlab_board::{KNIGHT_MOVES, Problem, Square};
use tourlab_search::{Entry, Footprint, Run, SolverInfo};

use crate::finish::may_end_on;
use crate::{Answer, Goal, Outcome, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("warnsdorff", "always move to the square with the fewest onward moves"),
    build: |_| Ok(Box::new(Warnsdorff)),
};

const MARGIN: usize = 2;
/// A closed cell starts here. Its eight neighbours cannot lower it to below `CLOSED`.
const CLOSED_AT_FIRST: u8 = 128;
const CLOSED: u8 = 64;
/// Added to a fixed end, so that it is taken only when nothing else is left.
const LAST_RESORT: u8 = 16;
const CELLS_BETWEEN_POLLS: usize = 1 << 15;

struct Warnsdorff;

impl Solver for Warnsdorff {
    fn solve(&self, problem: &Problem, _: Goal, run: &Run) -> Outcome {
        let Some(mut grid) = Grid::new(problem, run) else { return Outcome::unstarted() };
        let (size, squares) = (problem.size(), problem.board().free_count());
        let index_steps = KNIGHT_MOVES.map(|(dx, dy)| dy * size.width() as i32 + dx);
        let mut path = Vec::with_capacity(squares);
        let mut ties = (run.seed() != 0).then(|| Rng::with_seed(run.seed()));
        let mut meter = run.meter();
        run.setup_done(Footprint {
            state_bytes: grid.onward.len() + squares * size_of::<u32>(),
            table_bytes: size_of_val(&grid.steps) + size_of_val(&index_steps),
            frame_bytes: None,
        });

        let (mut cell, mut index) = (grid.cell(problem.start()), problem.start_index());
        while meter.tick() {
            path.push(index);
            let Some(slot) = grid.leave(cell, ties.as_mut().map_or(0, |rng| rng.u64(..))) else {
                break;
            };
            cell = cell.wrapping_add_signed(grid.steps[slot]);
            index = index.wrapping_add_signed(index_steps[slot]);
        }
        let is_tour = path.len() == squares && may_end_on(problem, size.square(index));
        Outcome::new(if is_tour { Answer::Tour(path) } else { Answer::GaveUp(path) }, meter.nodes())
    }
}

struct Grid {
    onward: Vec<u8>,
    stride: usize,
    steps: [isize; 8],
}

impl Grid {
    fn new(problem: &Problem, run: &Run) -> Option<Self> {
        let (width, height) = (problem.size().width() as usize, problem.size().height() as usize);
        // One row's right margin is the next row's left.
        let stride = width + MARGIN;
        let steps = KNIGHT_MOVES.map(|(dx, dy)| dy as isize * stride as isize + dx as isize);
        let cells = stride * (height + 2 * MARGIN) + MARGIN;
        let mut grid = Self { onward: Vec::with_capacity(cells), stride, steps };

        let first = grid.cell(Square::A1);
        grid.onward.resize(first, CLOSED_AT_FIRST);
        let mut next_poll = CELLS_BETWEEN_POLLS;
        for y in 0..height {
            grid.push_rank(width, |dy| y.checked_add_signed(dy).is_some_and(|y| y < height));
            if grid.onward.len() >= next_poll {
                next_poll = grid.onward.len() + CELLS_BETWEEN_POLLS;
                if run.should_stop() {
                    return None;
                }
            }
        }
        grid.onward.resize(cells, CLOSED_AT_FIRST);

        for square in problem.board().blocked_squares() {
            grid.leave(grid.cell(square), 0);
        }
        if let Some(end) = problem.finish().end() {
            let cell = grid.cell(end);
            grid.onward[cell] += LAST_RESORT;
        }
        Some(grid)
    }

    /// Appends a rank of an empty board. `has_rank(dy)` says whether the rank `dy` above exists.
    fn push_rank(&mut self, width: usize, has_rank: impl Fn(isize) -> bool) {
        let ranks_at =
            |distance: isize| u8::from(has_rank(distance)) + u8::from(has_rank(-distance));
        let (near, far) = (ranks_at(1), ranks_at(2));
        let files_at =
            |x: usize, distance| u8::from(x >= distance) + u8::from(x + distance < width);
        self.onward.extend((0..width).map(|x| files_at(x, 2) * near + files_at(x, 1) * far));
        self.onward.extend([CLOSED_AT_FIRST; MARGIN]);
    }

    fn cell(&self, square: Square) -> usize {
        (square.y as usize + MARGIN) * self.stride + square.x as usize + MARGIN
    }

    /// Closes `cell`, and returns the slot of its open neighbour with the fewest onward moves.
    /// Ties go by the bytes of `tie_breaks`, and then by slot.
    #[inline(always)]
    fn leave(&mut self, cell: usize, tie_breaks: u64) -> Option<usize> {
        self.onward[cell] = CLOSED_AT_FIRST;
        let mut best = u32::MAX;
        // Moves come in pairs on one rank, and a pair needs only one check of its bounds.
        for first in [0, 2, 4, 6] {
            let gap = (KNIGHT_MOVES[first + 1].0 - KNIGHT_MOVES[first].0) as usize;
            // As a u32, it cannot overflow below.
            let left = cell.wrapping_add_signed(self.steps[first]) as u32 as usize;
            let rank = &mut self.onward[left..left + gap + 1];
            for (slot, place) in [(first, 0), (first + 1, gap)] {
                rank[place] -= 1;
                let tie_break = tie_breaks.to_le_bytes()[slot];
                let key = u32::from_be_bytes([0, rank[place], tie_break, slot as u8]);
                best = select(key < best, key, best);
            }
        }
        let [_, onward, _, slot] = best.to_be_bytes();
        (onward < CLOSED).then_some(usize::from(slot))
    }
}
