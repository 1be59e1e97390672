//! Boards drawn as text.

use std::str::FromStr;

use crate::{Board, BoardError, Size, Square};

/// A board read from a drawing with the top rank first: `.` is free, `#` blocked and `S` the start.
///
/// Blank lines are passed over, and so are spaces, tabs, commas and semicolons between squares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Drawing {
    /// The board.
    pub board: Board,
    /// The square marked `S`, if one is.
    pub start: Option<Square>,
}

fn marks(line: &str) -> impl Iterator<Item = char> {
    line.chars().filter(|&c| !(c.is_whitespace() || c == ',' || c == ';'))
}

impl FromStr for Drawing {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let ranks = || (1..).zip(text.lines()).filter(|(_, line)| marks(line).next().is_some());
        let Some((first_number, first_line)) = ranks().next() else {
            return Err(BoardError("the drawing has no squares".to_owned()));
        };
        let side = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let size = Size::new(side(marks(first_line).count()), side(ranks().count()))?;

        let (mut blocked, mut start) = (Vec::new(), None);
        for ((number, line), y) in ranks().zip((0..size.height()).rev()) {
            let fail = |cause: String| Err(BoardError(format!("line {number}: {cause}")));
            for (mark, x) in marks(line).zip(0..size.width()) {
                match mark {
                    '.' => {}
                    '#' => blocked.push(Square::new(x, y)),
                    'S' | 's' if start.is_none() => start = Some(Square::new(x, y)),
                    'S' | 's' => return fail("a second start; a drawing has one S".to_owned()),
                    _ => {
                        return fail(format!("{mark:?} is not . (free), # (blocked) or S (start)"));
                    }
                }
            }
            let (found, width) = (marks(line).count(), size.width());
            if found != width as usize {
                return fail(format!("{found} squares, but line {first_number} has {width}"));
            }
        }
        Ok(Self { board: Board::new(size, &blocked)?, start })
    }
}
