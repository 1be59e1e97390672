//! Short proofs that a problem has no tour, which can be checked without searching.

use serde::{Deserialize, Serialize};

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
}

/// Why a proof does not hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ProofError(String);

impl Proof {
    /// The colour count, if it rules out a tour. It takes time in proportion to the obstacles.
    pub fn by_colour(problem: &Problem) -> Option<Self> {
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

    /// Checks that this proof rules out every tour of `problem`.
    pub fn check(&self, problem: &Problem) -> Result<(), ProofError> {
        if Self::by_colour(problem).as_ref() == Some(self) {
            Ok(())
        } else {
            Err(ProofError("the colour count does not rule out a tour of this board".to_owned()))
        }
    }

    /// The argument in words.
    pub fn explain(&self, _problem: &Problem) -> String {
        let Self::ColourCount { dark, light } = self;
        format!(
            "a knight changes colour with every move, and no tour from this start to this finish \
             can take in {dark} dark and {light} light squares"
        )
    }

    /// The squares that the argument is about, for a picture to highlight.
    pub fn squares(&self) -> Vec<Square> {
        Vec::new()
    }
}
