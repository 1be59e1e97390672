//! Reading boards, graphs and tours as people write them in editors and spreadsheets.

mod answer;
mod binary_dimacs;
mod board_set;
mod chess;
mod grid;
mod lookalikes;
mod steps;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use tourlab_board::{Board, BoardError, Drawing, Finish, Graph, Problem};
use tourlab_lab::input::{MAX_FILE_BYTES, decode, parse_percent, read_as_text, read_text};
use tourlab_lab::{Error, Result};

pub use answer::{Submitted, parse_answer};
pub use board_set::{parse_board_set, read_board_set};
pub use grid::Grid;
pub use lookalikes::lookalike_vertices;

/// Reads a board drawing. If `free` names the mark of a free square, the one other mark that it may
/// use besides `#` and `S` is that of a blocked one.
pub fn read_drawing(path: &Path, free: Option<char>) -> Result<Drawing> {
    let text = read_text(path)?;
    let refuse = |cause: String| Error::BadInput(cause).within(path.display());
    let is_mark = |c: char| !c.is_whitespace() && !",;Ss".contains(c);
    let Some(free) = free else {
        let hint = match text.contains(|c| is_mark(c) && c != '.' && c != '#') {
            true => "; --free MARK says which mark is a free square",
            false => "",
        };
        return text.parse().map_err(|cause| refuse(format!("{cause}{hint}")));
    };
    let mut others = text.chars().filter(|&c| is_mark(c) && c != free && c != '#');
    let blocked = others.next();
    if let (Some(one), Some(other)) = (blocked, others.find(|&c| Some(c) != blocked)) {
        return Err(refuse(format!(
            "besides {free:?} it has {one:?} and {other:?}; only one can mean blocked"
        )));
    }
    if !text.contains(free) {
        return Err(refuse(format!("it has no {free:?}")));
    }
    let usual = |c| {
        if c == free {
            '.'
        } else if is_mark(c) {
            '#'
        } else {
            c
        }
    };
    String::from_iter(text.chars().map(usual)).parse().map_err(|cause| refuse(format!("{cause}")))
}

/// Reads a graph in whichever format the file has, and says how it was read.
pub fn read_graph(path: &Path) -> Result<(Graph, String)> {
    let mut remark = None;
    let text = read_as_text(path, MAX_FILE_BYTES, |bytes| {
        let Some(unpacked) = binary_dimacs::unpack(&bytes).transpose()? else {
            return decode(bytes);
        };
        remark = unpacked.remark;
        Ok(unpacked.text)
    })?;
    let (graph, mut how) =
        Graph::read(&text).map_err(|cause| Error::bad_input(cause).within(path.display()))?;
    how.extend(remark.map(|remark| format!("; {remark}")));
    Ok((graph, how))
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
