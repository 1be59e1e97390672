//! Reading boards, graphs and tours as people write them in editors and spreadsheets.

mod answer;
mod board_set;
mod lookalikes;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use tourlab_board::{Board, BoardError, Drawing, Finish, Graph, Problem};
use tourlab_lab::input::{parse_percent, read_text};
use tourlab_lab::{Error, Result};

pub use answer::{Submitted, parse_answer};
pub use board_set::{parse_board_set, read_board_set};
pub use lookalikes::lookalike_vertices;

/// Reads a board drawing.
pub fn read_drawing(path: &Path) -> Result<Drawing> {
    read_text(path)?.parse().map_err(|cause| Error::bad_input(cause).within(path.display()))
}

/// Reads an edge list, DIMACS or TSPLIB HCP, whichever the file holds.
pub fn read_graph(path: &Path) -> Result<Graph> {
    read_text(path)?.parse().map_err(|cause| Error::bad_input(cause).within(path.display()))
}

/// A percentage of obstacles, or a range such as `2-8`, as shares of 1.
pub fn parse_density(text: &str) -> Result<RangeInclusive<f64>, String> {
    let (least, most) = text.split_once('-').unwrap_or((text, text));
    Ok(parse_percent(least)? / 100.0..=parse_percent(most)? / 100.0)
}

/// A tour problem as a table's row or a suite's case words it. An empty field takes its default.
pub(super) struct Wording<'a> {
    pub board: &'a str,
    pub moves: &'a str,
    /// In place of `board` and `moves`.
    pub graph: Option<Arc<Graph>>,
    pub blocked: &'a str,
    pub start: &'a str,
    pub end: &'a str,
    pub closed: bool,
}

impl Wording<'_> {
    pub fn problem(&self) -> Result<Problem, BoardError> {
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
        Problem::new(board, start, Finish::new(self.closed, end)?)
    }
}
