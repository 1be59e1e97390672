//! Building the tour of an empty rectangle from blocks, by the induction in Schwenk's theorem.
//!
//! A corner has only two moves, so every closed tour makes both. Take one out, and put in its
//! place a path through a whole block next door: the tour has grown by that block, whose far
//! corners serve for the next. There are a few kinds of block, and each is solved once, here.
//! Obstacles, the ends of an open tour and a block of odd area are left for the repair that follows.

use std::ops::Range;

use tourlab_board::{Board, Finish, KNIGHT_MOVES, Problem, Size, Square};

use super::alternating::Explorer;
use super::cycles::Cycles;
use super::grid::Grid;
use super::mask::{KNIGHT, Link, Mask};
use super::work::{Spent, Work};
use super::{decide, factor};
use crate::Answer;

/// The least side with which a block of three ranks has a closed tour.
const SIDE: u32 = 10;
/// With more than one obstacle in so many squares, little of the tiling would survive.
const SQUARES_PER_OBSTACLE: usize = 25;
/// Below this, solving the blocks takes longer than solving a board with obstacles outright.
const LEAST_BLOCKED_AREA: usize = 4096;

/// How a block is tied to the tour so far.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tie {
    /// Not at all: the block is a cycle of its own.
    None,
    Left,
    Below,
}

impl Tie {
    /// The ends of the block's path, in the block's own coordinates.
    fn ends(self) -> [Square; 2] {
        match self {
            Self::Below => [Square::new(1, 0), Square::new(2, 0)],
            Self::Left | Self::None => [Square::new(0, 1), Square::new(0, 2)],
        }
    }

    /// The neighbour's corner move that the path replaces, then the moves to the path's ends.
    fn links(self, origin: Square, size: Size) -> [Link; 3] {
        let moves = [((-1, 0), (-1, 2)), ((-1, 0), (1, 2)), ((-2, 2), (2, -1))];
        // Unlike the `map` of an array, this is inlined across codegen units, so the search for
        // each direction is done by the compiler.
        std::array::from_fn(|number| {
            let (from, by) = moves[number];
            let turned = |(x, y)| if self == Self::Below { (y, x) } else { (x, y) };
            let (dx, dy) = turned(from);
            let from =
                Square::new(origin.x.wrapping_add_signed(dx), origin.y.wrapping_add_signed(dy));
            let direction = KNIGHT_MOVES.iter().take_while(|&&other| other != turned(by)).count();
            Link::new(size.index(from), direction as u32)
        })
    }
}

/// Starts the factor of a large and nearly empty board as the tour of the empty one.
pub fn lay(problem: &Problem, grid: &mut Grid, work: &mut Work) -> Result<(), Spent> {
    let (size, obstacles) = (problem.size(), problem.board().blocked().len());
    let (short, long) = (size.width().min(size.height()), size.width().max(size.height()));
    let is_light = size.area() >= LEAST_BLOCKED_AREA.max(obstacles * SQUARES_PER_OBSTACLE);
    if short < 3 || long < 2 * SIDE || (obstacles > 0 && !is_light) {
        return Ok(());
    }
    let mut patterns: Vec<((Size, Tie), Vec<Mask>)> = Vec::new();
    let start = problem.start();
    for ranks in spans(size.height(), start.y) {
        for files in spans(size.width(), start.x) {
            let origin = Square::new(files.start, ranks.start);
            let block = Size::new(files.len() as u32, ranks.len() as u32).unwrap_or(size);
            let tie = [(Tie::Left, origin.x), (Tie::Below, origin.y)]
                .into_iter()
                .find(|&(tie, at)| at > 0 && grid.is_used(tie.links(origin, size)[0]))
                // No path can start on an inner rank of four, but such blocks have rails.
                .filter(|_| short != 4 && block.area().is_multiple_of(2))
                .map_or(Tie::None, |(tie, _)| tie);
            let known = patterns.iter().take_while(|(kind, _)| *kind != (block, tie)).count();
            if known == patterns.len() {
                patterns.push(((block, tie), pattern(block, tie, work)?));
            }
            for (y, row) in ranks.clone().zip(patterns[known].1.chunks_exact(files.len())) {
                work.step()?;
                let first = size.index(Square::new(origin.x, y)) as usize;
                grid.used[first..first + row.len()].copy_from_slice(row);
            }
            if tie != Tie::None {
                tie.links(origin, size).into_iter().for_each(|link| grid.toggle(link));
            }
        }
    }
    grid.reserve_links(problem, work)
}

/// Cuts a side into spans of [`SIDE`]. The one at `position` also takes what is left over.
fn spans(side: u32, position: u32) -> impl Iterator<Item = Range<u32>> {
    let count = (side / SIDE).max(1);
    let wide = (position / SIDE).min(count - 1);
    let edge =
        move |span: u32| if span <= wide { span * SIDE } else { side - (count - span) * SIDE };
    (0..count).map(move |span| edge(span)..edge(span + 1))
}

/// The moves in use on each square of a block.
fn pattern(block: Size, tie: Tie, work: &mut Work) -> Result<Vec<Mask>, Spent> {
    let [first, last] = tie.ends();
    let finish = if tie == Tie::None { Finish::Closed } else { Finish::At(last) };
    let problem = Board::new(block, &[]).and_then(|board| Problem::new(board, first, finish));
    let Some(problem) = problem.ok().filter(|_| block.area().is_multiple_of(2)) else {
        return Ok(vec![0; block.area()]);
    };
    let mut grid = Grid::new(&problem, work)?;
    if block.width() == 4 || block.height() == 4 {
        let mut explorer = Explorer::new(&grid);
        factor::complete(&mut grid, &mut explorer, work)?;
        Cycles::new(&grid).join(&mut grid, work)?;
    } else {
        let answer = decide(&problem, &mut grid, work)?;
        debug_assert!(matches!(answer, Answer::Tour(_)), "a {block} block has a tour");
    }
    Ok(grid.used[..block.area()].iter().map(|links| links & KNIGHT).collect())
}
