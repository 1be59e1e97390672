//! A tour problem on a graph, as it is stored and sent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Graph;
use crate::{Board, BoardError, Finish, Problem};

/// A tour problem on a graph, with its vertices by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GraphProblem {
    graph: Arc<Graph>,
    #[serde(default)]
    blocked: Vec<String>,
    start: String,
    #[serde(default)]
    closed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<String>,
}

impl GraphProblem {
    /// `None` if the problem is on a board.
    pub fn of(problem: &Problem) -> Option<Self> {
        let name = |square| problem.rules().name(square).bare();
        Some(Self {
            graph: problem.rules().graph()?.clone(),
            blocked: problem.board().blocked_squares().map(name).collect(),
            start: name(problem.start()),
            closed: problem.finish() == Finish::Closed,
            end: problem.finish().end().map(name),
        })
    }

    /// The graph.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// The problem that it describes.
    pub fn to_problem(&self) -> Result<Problem, BoardError> {
        let board = Board::of_graph(self.graph.clone());
        let square = |name: &String| board.rules().square(name);
        let blocked = self.blocked.iter().map(square).collect::<Result<Vec<_>, _>>()?;
        let (start, end) = (square(&self.start)?, self.end.as_ref().map(square).transpose()?);
        Problem::new(board.without(&blocked)?, start, Finish::new(self.closed, end)?)
    }
}
