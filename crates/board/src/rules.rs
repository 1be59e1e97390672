//! Which moves a board allows, and what its squares are called.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::check::is_knight_move;
use crate::{BoardError, Graph, Moves, Square, parse_squares};

/// Which moves a board allows. Cloning it copies no table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// The ordinary knight's.
    #[default]
    Knight,
    /// Those of another piece, or of a sequence of pieces.
    Leaps(Arc<Moves>),
    /// The edges of a graph. The board is one rank, and vertex k is the square with index k.
    Graph(Arc<Graph>),
}

impl Rules {
    /// The graph, if these are its edges.
    pub fn graph(&self) -> Option<&Arc<Graph>> {
        if let Self::Graph(graph) = self { Some(graph) } else { None }
    }

    /// The piece's moves, unless these are the ordinary knight's or a graph's.
    pub fn moves(&self) -> Option<&Moves> {
        if let Self::Leaps(moves) = self { Some(moves) } else { None }
    }

    /// Whether move `number` of a path, counted from 0, may go between two squares. This is the
    /// checker's own reckoning, which no solver uses.
    #[inline]
    pub fn allows(&self, number: usize, from: Square, to: Square) -> bool {
        match self {
            Self::Knight => is_knight_move(from, to),
            Self::Leaps(moves) => {
                let (across, up) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
                let turns = moves.turns();
                turns[number % turns.len()].contains(&(across.min(up), across.max(up)))
            }
            Self::Graph(graph) => graph.has_edge(from.x, to.x),
        }
    }

    /// What move `number` must be, as in `a knight's move`.
    pub(crate) fn describe_move(&self, number: usize) -> String {
        match self {
            Self::Knight => "a knight's move".to_owned(),
            Self::Leaps(moves) => {
                let piece = moves.piece(number);
                format!("{} {piece}'s move", if piece.starts_with('a') { "an" } else { "a" })
            }
            Self::Graph(_) => "an edge".to_owned(),
        }
    }

    /// `1 square`, `2 squares`, or on a graph `2 vertices`.
    pub fn counted(&self, count: usize) -> String {
        let [one, many] =
            if self.graph().is_some() { ["vertex", "vertices"] } else { ["square", "squares"] };
        format!("{count} {}", if count == 1 { one } else { many })
    }

    /// What people call a square: `e4`, or on a graph the vertex's own name.
    pub fn name(&self, square: Square) -> Name<'_> {
        let vertex = self.graph().filter(|_| square.y == 0).and_then(|graph| graph.name(square.x));
        Name { square, vertex }
    }

    /// The square that has this [`name`](Self::name). A vertex's may be in quotes.
    pub fn square(&self, name: &str) -> Result<Square, BoardError> {
        self.graph().map_or_else(|| name.parse(), |graph| graph.vertex(name).map(on_rank))
    }

    /// Reads names separated by white space, commas or semicolons. A vertex's may be in quotes.
    pub fn squares(&self, text: &str) -> Result<Vec<Square>, BoardError> {
        match self.graph() {
            Some(graph) => Ok(graph.vertices(text)?.into_iter().map(on_rank).collect()),
            None => parse_squares(text),
        }
    }
}

fn on_rank(vertex: u32) -> Square {
    Square::new(vertex, 0)
}

impl From<Moves> for Rules {
    fn from(moves: Moves) -> Self {
        if moves == Moves::default() { Self::Knight } else { Self::Leaps(Arc::new(moves)) }
    }
}

/// A square's name. It is serialised as it is, and displayed in quotes if a list would split it.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    square: Square,
    vertex: Option<&'a str>,
}

impl Name<'_> {
    /// The name without quotes.
    pub fn bare(self) -> String {
        self.vertex.map_or_else(|| self.square.to_string(), String::from)
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |c: char| c.is_alphanumeric() || "_-.:/".contains(c);
        match self.vertex {
            None => self.square.fmt(out),
            Some(name) if name.chars().all(is_plain) => out.write_str(name),
            Some(name) => write!(out, "\"{}\"", name.replace('"', "\"\"")),
        }
    }
}

impl Serialize for Name<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.vertex {
            Some(name) => serializer.serialize_str(name),
            None => self.square.serialize(serializer),
        }
    }
}
