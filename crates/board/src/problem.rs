//! The question put to a tour solver.

use crate::{Board, BoardError, Moves, Rules, Size, Square};

/// Where a tour must end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finish {
    /// On any square: an open tour.
    Anywhere,
    /// One move from the start; in a sequence, the move whose turn is next. A single square is not
    /// a closed tour, and a graph needs three vertices for one.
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
            (true, Some(_)) => Err(BoardError(
                "a tour is either closed or has a fixed end; ask for one of the two".to_owned(),
            )),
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

/// Visit every free square of a board once, by the moves it allows, from a start to a finish.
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
        board.require_free("start", start)?;
        finish.end().map_or(Ok(()), |end| board.require_free("end", end))?;
        if finish.end() == Some(start) && board.free_count() > 1 {
            let start = board.rules().name(start);
            return Err(BoardError(format!(
                "{start} is both the start and the end; ask for a closed tour to come back to it"
            )));
        }
        Ok(Self { board, start, finish })
    }

    /// The same question for another piece.
    pub fn with_moves(self, moves: Moves) -> Self {
        Self { board: self.board.with_moves(moves), ..self }
    }

    /// The board.
    #[inline]
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Which moves the board allows.
    #[inline]
    pub fn rules(&self) -> &Rules {
        self.board.rules()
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
