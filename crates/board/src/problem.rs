//! The question put to a tour solver.

use crate::{Board, BoardError, Size, Square};

/// Where a tour must end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finish {
    /// On any square: an open tour.
    Anywhere,
    /// One move from the start. A single square is not a closed tour.
    Closed,
    /// On this square.
    At(Square),
}

impl Finish {
    /// The finish that a `closed` flag and an optional end describe. They exclude each other.
    pub fn new(closed: bool, end: Option<Square>) -> Result<Self, BoardError> {
        match (closed, end) {
            (false, None) => Ok(Self::Anywhere),
            (true, None) => Ok(Self::Closed),
            (false, Some(end)) => Ok(Self::At(end)),
            (true, Some(end)) => Err(BoardError(format!(
                "a tour is either closed or ends on {end}; ask for one of the two"
            ))),
        }
    }

    /// The fixed end, if there is one.
    pub fn end(self) -> Option<Square> {
        match self {
            Self::At(end) => Some(end),
            Self::Anywhere | Self::Closed => None,
        }
    }
}

/// Visit every free square of a board once, by knight's moves, from a start to a finish.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    board: Board,
    start: Square,
    finish: Finish,
}

impl Problem {
    /// Fails if the start or the end is off the board or blocked, or if they are one square and
    /// the board has others.
    pub fn new(board: Board, start: Square, finish: Finish) -> Result<Self, BoardError> {
        for (role, square) in [("start", Some(start)), ("end", finish.end())] {
            let Some(square) = square else { continue };
            if !board.size().contains(square) {
                let size = board.size();
                return Err(BoardError(format!("the {role} {square} is off the {size} board")));
            }
            if !board.is_free(square) {
                return Err(BoardError(format!("the {role} {square} is a blocked square")));
            }
        }
        if finish.end() == Some(start) && board.free_count() > 1 {
            return Err(BoardError(format!(
                "{start} is both the start and the end; ask for a closed tour to come back to it"
            )));
        }
        Ok(Self { board, start, finish })
    }

    /// The board.
    #[inline]
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The board's rectangle.
    #[inline]
    pub fn size(&self) -> Size {
        self.board.size()
    }

    /// The first square of any tour.
    #[inline]
    pub fn start(&self) -> Square {
        self.start
    }

    /// The index of the start.
    #[inline]
    pub fn start_index(&self) -> u32 {
        self.size().index(self.start)
    }

    /// Where the tour must end.
    #[inline]
    pub fn finish(&self) -> Finish {
        self.finish
    }
}
