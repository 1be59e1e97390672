//! Reading what people write in editors and spreadsheets.

mod answer;
mod board_set;
mod lookalikes;
mod project_file;
mod solver_list;
pub(crate) mod study_file;
mod suite_file;
mod text;
mod toml_source;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tourlab_board::{Board, Drawing, Finish, Graph, Problem};

pub use answer::{Submitted, parse_answer};
pub use board_set::{parse_board_set, read_board_set};
pub use lookalikes::lookalike_vertices;
pub use project_file::read_thresholds;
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

/// Reads an edge list, DIMACS or TSPLIB HCP, whichever the file holds.
pub fn read_graph(path: &Path) -> Result<Graph> {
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

/// A rise of any size, such as `25%` or `300%`, as a fraction.
pub fn parse_rise(text: &str) -> Result<f64, String> {
    match text.trim().trim_end_matches('%').trim_end().parse::<f64>() {
        Ok(percent) if percent.is_finite() && percent >= 0.0 => Ok(percent / 100.0),
        _ => Err("expected a percentage of 0 or more, as in 25%".to_owned()),
    }
}

/// A percentage of obstacles, or a range such as `2-8`, as shares of 1.
pub fn parse_density(text: &str) -> Result<RangeInclusive<f64>, String> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    Ok(parse_percent(least)? / 100.0..=parse_percent(most)? / 100.0)
}

/// A tour problem as a table's row or a suite's case words it. An empty field takes its default.
struct Wording<'a> {
    board: &'a str,
    moves: &'a str,
    /// In place of `board` and `moves`.
    graph: Option<Arc<Graph>>,
    blocked: &'a str,
    start: &'a str,
    end: &'a str,
    closed: bool,
}

impl Wording<'_> {
    fn problem(&self) -> Result<Problem> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let board = match &self.graph {
            Some(graph) => Board::of_graph(graph.clone()),
            None => Board::new(self.board.parse()?, &[])?.with_moves(
                given(self.moves).map(|moves| moves.parse()).transpose()?.unwrap_or_default(),
            ),
        };
        let blocked = board.rules().squares(self.blocked)?;
        let board = board.without(&blocked)?;
        let square = |text| given(text).map(|name| board.rules().square(&name)).transpose();
        let (start, end) = (square(self.start)?.unwrap_or(board.usual_start()), square(self.end)?);
        Ok(Problem::new(board, start, Finish::new(self.closed, end)?)?)
    }
}
