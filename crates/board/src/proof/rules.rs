//! What every tour of a problem must do, worked out from coordinates alone.

use std::collections::HashSet;

use super::{ProofError, refuse};
use crate::check::is_knight_move;
use crate::{Finish, Problem, Square};

pub struct Rules<'a> {
    pub problem: &'a Problem,
    pub finish: Finish,
    /// How many squares a tour visits.
    pub squares: usize,
}

impl<'a> Rules<'a> {
    pub fn of(problem: &'a Problem) -> Self {
        let squares = problem.board().free_count();
        let finish = match problem.finish() {
            // A closed tour of two squares goes out and back by one move, which makes it a path.
            Finish::Closed if squares == 2 => Finish::Anywhere,
            finish => finish,
        };
        Self { problem, finish, squares }
    }

    /// The free squares one move from a square of the board.
    pub fn neighbours(&self, from: Square) -> impl Iterator<Item = Square> {
        let near = |centre: u32| centre.saturating_sub(2)..centre + 3;
        near(from.y)
            .flat_map(move |y| near(from.x).map(move |x| Square::new(x, y)))
            .filter(move |&to| is_knight_move(from, to) && self.problem.board().is_free(to))
    }

    /// How many of a tour's moves touch a square, unless an open tour chooses to end there.
    pub fn moves_at(&self, square: Square) -> usize {
        let starts_a_path = self.finish != Finish::Closed && square == self.problem.start();
        if starts_a_path || self.finish == Finish::At(square) { 1 } else { 2 }
    }

    /// Whether an open tour may choose to end on a square. Its length settles the end's colour.
    pub fn may_choose_end(&self, square: Square) -> bool {
        let start = self.problem.start();
        self.finish == Finish::Anywhere
            && square != start
            && (square.is_dark() == start.is_dark()) == (self.squares % 2 == 1)
    }

    /// The fewest times that a tour enters or leaves these squares.
    pub fn moves_needed(&self, squares: &[Square]) -> usize {
        let may_end = squares.iter().any(|&square| self.may_choose_end(square));
        squares.iter().map(|&square| self.moves_at(square)).sum::<usize>() - usize::from(may_end)
    }

    /// The squares of a proof as a set. There must be some, each free and named once.
    pub fn set_of(&self, squares: &[Square]) -> Result<HashSet<Square>, ProofError> {
        let mut set = HashSet::new();
        for &square in squares {
            if !self.problem.size().contains(square) {
                return refuse(format!("{square} is off the {} board", self.problem.size()));
            }
            if !self.problem.board().is_free(square) {
                return refuse(format!("{square} is blocked"));
            }
            if !set.insert(square) {
                return refuse(format!("{square} is named twice"));
            }
        }
        if set.is_empty() { refuse("the proof names no squares") } else { Ok(set) }
    }
}
