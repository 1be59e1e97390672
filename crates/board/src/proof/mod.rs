//! Short proofs that a problem has no tour, which can be checked without searching. They argue
//! from the knight's move, and none holds under other rules.
//!
//! ```
//! use tourlab_board::proof::Proof;
//! use tourlab_board::{Board, Finish, Problem, Square, parse_squares};
//!
//! let problem = Problem::new(Board::new("4x4".parse()?, &[])?, Square::A1, Finish::Closed)?;
//! // Both corners can only be reached through b3 and c2.
//! assert!(Proof::Sealed { squares: parse_squares("a1 d4")? }.check(&problem).is_ok());
//! assert!(Proof::Sealed { squares: parse_squares("a1")? }.check(&problem).is_err());
//! # Ok::<(), tourlab_board::BoardError>(())
//! ```

mod counting;
mod forced;
mod pieces;
mod rules;
mod words;

use serde::{Deserialize, Serialize};

use self::rules::Rules;
use crate::{Finish, Problem, Square};

/// Why no tour exists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Proof {
    /// A knight changes colour with every move, and the numbers of squares do not allow that.
    ColourCount {
        /// The free squares with the colour of a1.
        dark: usize,
        /// The other free squares.
        light: usize,
    },
    /// No move leads from these squares to the rest of the board.
    Split {
        /// One part of the board.
        squares: Vec<Square>,
    },
    /// These squares have too few moves to be passed through, and the tour cannot end on them all.
    DeadEnds {
        /// The dead ends.
        squares: Vec<Square>,
    },
    /// Without this square the board falls into pieces that one visit to it cannot join.
    CutSquare {
        /// The only way between the pieces.
        square: Square,
    },
    /// These squares need more moves in and out than their neighbours can take.
    TooFewNeighbours {
        /// Squares of one colour.
        squares: Vec<Square>,
    },
    /// These squares use up every move of their neighbours, so none leads to the rest of the board.
    Sealed {
        /// Squares of one colour.
        squares: Vec<Square>,
    },
    /// Each of these squares in turn is left with no choice of moves. The moves through the last
    /// make a loop, or a path from start to end, that misses part of the board.
    ForcedLoop {
        /// The squares, in the order of the argument.
        squares: Vec<Square>,
    },
}

/// Why a proof does not hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ProofError(String);

impl Proof {
    /// The colour count, if it rules out a tour. It takes time in proportion to the obstacles.
    #[inline]
    pub fn by_colour(problem: &Problem) -> Option<Self> {
        if !is_knights(problem) {
            return None;
        }
        let board = problem.board();
        let blocked_dark = board.blocked_squares().filter(|square| square.is_dark()).count();
        let dark = board.size().area().div_ceil(2) - blocked_dark;
        let light = board.free_count() - dark;
        let start_is_dark = problem.start().is_dark();
        let (like_start, unlike) = if start_is_dark { (dark, light) } else { (light, dark) };
        let (even, odd) = (like_start == unlike, like_start == unlike + 1);
        let possible = match problem.finish() {
            Finish::Anywhere => even || odd,
            Finish::At(end) if end.is_dark() == start_is_dark => odd,
            Finish::Closed | Finish::At(_) => even,
        };
        (!possible).then_some(Self::ColourCount { dark, light })
    }

    /// Checks that this proof rules out every tour of `problem`. It takes time in proportion to
    /// the squares named, or to the board for a cut square.
    pub fn check(&self, problem: &Problem) -> Result<(), ProofError> {
        self.argue(problem).map(drop)
    }

    /// The argument in words, or why it does not hold for `problem`.
    pub fn explain(&self, problem: &Problem) -> String {
        self.argue(problem).unwrap_or_else(|error| format!("the proof does not hold: {error}"))
    }

    /// The squares that the argument is about, for a picture to highlight.
    pub fn squares(&self) -> Vec<Square> {
        match self {
            Self::ColourCount { .. } => Vec::new(),
            Self::CutSquare { square } => vec![*square],
            Self::Split { squares }
            | Self::DeadEnds { squares }
            | Self::TooFewNeighbours { squares }
            | Self::Sealed { squares }
            | Self::ForcedLoop { squares } => squares.clone(),
        }
    }

    /// Checks the proof and words it in one go, so the words never claim more than was checked.
    fn argue(&self, problem: &Problem) -> Argument {
        let rules = Rules::of(problem);
        match self {
            _ if !is_knights(problem) => {
                refuse("it is about the knight, and these are other rules")
            }
            Self::ColourCount { dark, light } => counting::colours(problem, *dark, *light),
            _ if problem.board().free_count() == 1 => {
                refuse("only the colour count applies to a single square")
            }
            Self::Split { squares } => pieces::split(&rules, squares),
            Self::DeadEnds { squares } => counting::dead_ends(&rules, squares),
            Self::CutSquare { square } => pieces::cut_square(&rules, *square),
            Self::TooFewNeighbours { squares } => counting::too_few_neighbours(&rules, squares),
            Self::Sealed { squares } => counting::sealed(&rules, squares),
            Self::ForcedLoop { squares } => forced::forced_loop(&rules, squares),
        }
    }
}

fn is_knights(problem: &Problem) -> bool {
    *problem.rules() == crate::Rules::Knight
}

/// The words of a proof that holds.
type Argument = Result<String, ProofError>;

fn refuse<T>(cause: impl Into<String>) -> Result<T, ProofError> {
    Err(ProofError(cause.into()))
}
