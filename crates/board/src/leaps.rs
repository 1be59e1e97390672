//! Move rules on a board: leapers, unions of them, and sequences that repeat.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::BoardError;
use crate::error::quoted;
use crate::square::whole_number;

/// The squares that a leap covers along the two axes, the shorter first.
pub type Leap = (u32, u32);

/// The most leaps in one rule, over all its turns.
const MOST_LEAPS: usize = 16;

const PIECES: [(&str, &[Leap]); 17] = [
    ("knight", &[(1, 2)]),
    ("king", &[(0, 1), (1, 1)]),
    ("wazir", &[(0, 1)]),
    ("ferz", &[(1, 1)]),
    ("dabbaba", &[(0, 2)]),
    ("alfil", &[(2, 2)]),
    ("threeleaper", &[(0, 3)]),
    ("camel", &[(1, 3)]),
    ("zebra", &[(2, 3)]),
    ("tripper", &[(3, 3)]),
    ("fourleaper", &[(0, 4)]),
    ("giraffe", &[(1, 4)]),
    ("stag", &[(2, 4)]),
    ("antelope", &[(3, 4)]),
    ("flamingo", &[(1, 6)]),
    ("fiveleaper", &[(0, 5), (3, 4)]),
    ("gnu", &[(1, 2), (1, 3)]),
];

/// How a piece moves. It reads as a name (`camel`), a leap (`2,3`), a union (`knight+wazir`), or
/// a sequence of those that repeats (`knight/king`). Rules that allow the same paths are equal.
///
/// ```
/// use tourlab_board::Moves;
///
/// let moves: Moves = "2,1 / ferz+wazir / Knight / king".parse()?;
/// assert_eq!(moves.to_string(), "knight/king");
/// # Ok::<(), tourlab_board::BoardError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec<Leap>>", into = "Vec<Vec<Leap>>")]
pub struct Moves(Vec<Vec<Leap>>);

impl Moves {
    /// The leaps allowed at each turn of the sequence. Move k, from 0, has turn k modulo their number.
    pub fn turns(&self) -> &[Vec<Leap>] {
        &self.0
    }

    /// The piece that makes move `number`, counted from 0.
    pub(crate) fn piece(&self, number: usize) -> String {
        let named = |leaps: &[Leap]| {
            PIECES.iter().find(|piece| piece.1 == leaps).map(|piece| piece.0.to_owned())
        };
        let leaps = &self.0[number % self.0.len()];
        named(leaps).unwrap_or_else(|| {
            let name = |&(short, long): &Leap| {
                named(&[(short, long)]).unwrap_or_else(|| format!("{short},{long}"))
            };
            leaps.iter().map(name).collect::<Vec<_>>().join("+")
        })
    }
}

/// The knight's.
impl Default for Moves {
    fn default() -> Self {
        Self(vec![vec![(1, 2)]])
    }
}

impl TryFrom<Vec<Vec<Leap>>> for Moves {
    type Error = BoardError;

    fn try_from(mut turns: Vec<Vec<Leap>>) -> Result<Self, BoardError> {
        if turns.is_empty() || turns.iter().any(|leaps| leaps.is_empty() || leaps.contains(&(0, 0)))
        {
            return Err(BoardError("every move must leave its square, and 0,0 does not".into()));
        }
        for leaps in &mut turns {
            leaps.iter_mut().for_each(|(a, b)| (*a, *b) = (*a.min(b), *a.max(b)));
            leaps.sort_unstable();
            leaps.dedup();
        }
        match turns.iter().map(Vec::len).sum() {
            ..=MOST_LEAPS => {}
            leaps => {
                return Err(BoardError(format!(
                    "the moves have {leaps} leaps in all; the limit is {MOST_LEAPS}"
                )));
            }
        }
        let repeats = |&period: &usize| turns.chunks(period).all(|run| *run == turns[..period]);
        let period = (1..turns.len()).find(repeats).unwrap_or(turns.len());
        turns.truncate(period);
        Ok(Self(turns))
    }
}

impl From<Moves> for Vec<Vec<Leap>> {
    fn from(moves: Moves) -> Self {
        moves.0
    }
}

impl fmt::Display for Moves {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&(0..self.0.len()).map(|turn| self.piece(turn)).collect::<Vec<_>>().join("/"))
    }
}

impl FromStr for Moves {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let turn = |text: &str| {
            text.split('+').map(leaps_of).collect::<Result<Vec<_>, _>>().map(|all| all.concat())
        };
        text.split('/').map(turn).collect::<Result<Vec<_>, _>>()?.try_into()
    }
}

fn leaps_of(text: &str) -> Result<Vec<Leap>, BoardError> {
    let text = text.trim();
    let named = PIECES.iter().find(|piece| piece.0.eq_ignore_ascii_case(text));
    let numbered = text
        .trim_matches(['(', ')'])
        .split_once(',')
        .and_then(|(a, b)| whole_number(a.trim()).zip(whole_number(b.trim())));
    named.map(|piece| piece.1.to_vec()).or(numbered.map(|leap| vec![leap])).ok_or_else(|| {
        let names = PIECES.map(|piece| piece.0).join(", ");
        BoardError(format!("{} is neither a leap such as 2,3 nor one of {names}", quoted(text)))
    })
}
