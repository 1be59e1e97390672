//! Reading what people write in editors and spreadsheets.

mod answer;
mod board_set;
pub(crate) mod study_file;
mod suite_file;
mod text;
mod toml_source;

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use tourlab_board::{Board, Drawing, Finish, Problem, Square, parse_squares};

pub use answer::{Submitted, parse_answer};
pub use board_set::{parse_board_set, read_board_set};
pub(crate) use suite_file::parse_suite;
pub use text::{MAX_ANSWER_BYTES, MAX_FILE_BYTES, read_text, read_text_up_to};

use crate::{Error, Result};

/// The most cases in a suite.
pub const MAX_CASES: usize = 100_000;
/// The most runs of one case.
pub const MAX_RUNS: u32 = 10_000;

/// Reads a board drawing.
pub fn read_drawing(path: &Path) -> Result<Drawing> {
    read_text(path)?.parse().map_err(|cause| Error::bad_input(cause).within(path.display()))
}

/// Reads a span of time such as `100ms`, `1.5s` or `2m`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text.trim())
        .map_err(|_| format!("{text:?} is not a time such as 100ms or 2s"))
}

/// A percentage from 0 to 100, with or without its sign.
pub fn parse_percent(text: &str) -> Result<f64, String> {
    let percent = text
        .trim()
        .trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent));
    percent.ok_or_else(|| "expected a percentage from 0 to 100, as in 0.5%".to_owned())
}

/// A percentage of obstacles, or a range such as `2-8`, as shares of 1.
pub fn parse_density(text: &str) -> Result<RangeInclusive<f64>, String> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    Ok(parse_percent(least)? / 100.0..=parse_percent(most)? / 100.0)
}

/// A tour problem as a table's row or a suite's case words it. An empty field takes its default.
struct Wording<'a> {
    board: &'a str,
    blocked: &'a str,
    start: &'a str,
    end: &'a str,
    closed: bool,
}

impl Wording<'_> {
    fn problem(&self) -> Result<Problem> {
        let square =
            |text: &str| (!text.trim().is_empty()).then(|| text.parse::<Square>()).transpose();
        let board = Board::new(self.board.parse()?, &parse_squares(self.blocked)?)?;
        let finish = Finish::new(self.closed, square(self.end)?)?;
        Ok(Problem::new(board, square(self.start)?.unwrap_or(Square::A1), finish)?)
    }
}
