//! Counting only one of the first moves that are mirror images of each other.
//!
//! If a reflection or a turn of the board leaves a problem as it is, it pairs the tours that begin
//! with one move with those that begin with its image. Every leap comes in all directions, so only
//! the start, the end and the obstacles can break a symmetry.

use tourlab_board::{Finish, Problem, Square};

use super::super::general::edges::Edges;
use super::super::general::model::Model;

/// One of the eight symmetries of a square.
#[derive(Clone, Copy)]
struct Symmetry {
    flips_files: bool,
    flips_ranks: bool,
    transposes: bool,
}

impl Symmetry {
    fn image(self, problem: &Problem, Square { x, y }: Square) -> Square {
        let size = problem.size();
        let x = if self.flips_files { size.width() - 1 - x } else { x };
        let y = if self.flips_ranks { size.height() - 1 - y } else { y };
        if self.transposes { Square::new(y, x) } else { Square::new(x, y) }
    }

    fn keeps(self, problem: &Problem) -> bool {
        let (board, size) = (problem.board(), problem.size());
        let mut ends = [problem.start()].into_iter().chain(problem.finish().end());
        (!self.transposes || size.width() == size.height())
            && ends.all(|end| self.image(problem, end) == end)
            && board.blocked_squares().all(|square| !board.is_free(self.image(problem, square)))
    }
}

/// Discards all but one of each set of alike first moves, and returns how many tours each that is
/// left stands for. No edge may have been decided yet.
pub fn keep_distinct_first_moves(model: &Model, edges: &mut Edges) -> u32 {
    let problem = model.problem;
    // Elsewhere the start's edges are not just the first moves, or there is no board to turn.
    if problem.finish() == Finish::Closed || model.period() > 1 || problem.rules().graph().is_some()
    {
        return 1;
    }
    let all = (0..8).map(|bits| Symmetry {
        flips_files: bits & 1 != 0,
        flips_ranks: bits & 2 != 0,
        transposes: bits & 4 != 0,
    });
    let symmetries = Vec::from_iter(all.filter(|symmetry| symmetry.keeps(problem)));
    let mut spare = Vec::new();
    for &vertex in model.union().neighbours(model.start) {
        let square = model.square(vertex);
        let images = symmetries.iter().map(|symmetry| symmetry.image(problem, square));
        // A move along a mirror has fewer images than the others, so no one factor would do.
        if images.clone().filter(|&image| image == square).count() > 1 {
            return 1;
        }
        if images.into_iter().any(|image| (image.y, image.x) < (square.y, square.x)) {
            spare.extend(edges.graph.arc_between(model.start, vertex));
        }
    }
    spare.into_iter().for_each(|arc| edges.discard(model.start, arc));
    symmetries.len() as u32
}
