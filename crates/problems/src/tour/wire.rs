//! A tour's instance and answer, as they stand in requests and replies.

use serde::de::Error;
use serde::{Deserialize, Serialize};
use tourlab_board::proof::Proof;
use tourlab_board::{Board, BoardError, Finish, GraphProblem, Moves, Problem, Rules, Size, Square};
use tourlab_protocol::{Claim, Fields, Reply};
use tourlab_runner::problem::Asked;

use super::Task;

/// A reader ignores fields that it does not know, so each change of problem has its own name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "problem", rename_all = "kebab-case")]
pub(super) enum Question {
    Tour(TourFields),
    TourEnd(TourFields),
    TourCount(TourFields),
    TourEndCount(TourFields),
    MovesTour(MovesFields),
    MovesTourCount(MovesFields),
    GraphTour(GraphProblem),
    GraphTourCount(GraphProblem),
    FixedGraphTour(GraphProblem),
    FixedGraphTourCount(GraphProblem),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct MovesFields {
    moves: Moves,
    #[serde(flatten)]
    tour: TourFields,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TourFields {
    width: u32,
    height: u32,
    #[serde(default)]
    blocked: Vec<Square>,
    #[serde(default)]
    start: Square,
    #[serde(default)]
    closed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<Square>,
}

impl TourFields {
    fn problem(&self, moves: Moves) -> Result<Problem, BoardError> {
        let board = Board::new(Size::new(self.width, self.height)?, &self.blocked)?;
        Problem::new(board.with_moves(moves), self.start, Finish::new(self.closed, self.end)?)
    }
}

impl Question {
    pub fn is_named(name: &str) -> bool {
        let name = name.strip_suffix("-count").unwrap_or(name);
        ["tour", "tour-end", "moves-tour", "graph-tour", "fixed-graph-tour"].contains(&name)
    }

    /// What it asks, or why its fields make no problem.
    fn task(&self) -> Result<Task, BoardError> {
        use Question::*;
        let problem = match self {
            Tour(tour) | TourEnd(tour) | TourCount(tour) | TourEndCount(tour) => {
                tour.problem(Moves::default())
            }
            MovesTour(fields) | MovesTourCount(fields) => fields.tour.problem(fields.moves.clone()),
            GraphTour(posed)
            | GraphTourCount(posed)
            | FixedGraphTour(posed)
            | FixedGraphTourCount(posed) => posed.to_problem(),
        };
        let counts = matches!(
            self,
            TourCount(_)
                | TourEndCount(_)
                | MovesTourCount(_)
                | GraphTourCount(_)
                | FixedGraphTourCount(_)
        );
        Ok(Task::new(problem?, counts))
    }

    #[cfg(feature = "lab")]
    pub fn new(Task { problem, goal }: &Task) -> Self {
        let counts = *goal == tourlab_knight::Goal::Count;
        if let Some(graph) = GraphProblem::of(problem) {
            return match (graph.graph().fixed_edges().is_empty(), counts) {
                (true, false) => Self::GraphTour(graph),
                (true, true) => Self::GraphTourCount(graph),
                (false, false) => Self::FixedGraphTour(graph),
                (false, true) => Self::FixedGraphTourCount(graph),
            };
        }
        let fields = TourFields {
            width: problem.size().width(),
            height: problem.size().height(),
            blocked: problem.board().blocked_squares().collect(),
            start: problem.start(),
            closed: problem.finish() == Finish::Closed,
            end: problem.finish().end(),
        };
        if let Some(moves) = problem.rules().moves().cloned() {
            let kind = if counts { Self::MovesTourCount } else { Self::MovesTour };
            return kind(MovesFields { moves, tour: fields });
        }
        match (counts, fields.end) {
            (false, None) => Self::Tour(fields),
            (false, Some(_)) => Self::TourEnd(fields),
            (true, None) => Self::TourCount(fields),
            (true, Some(_)) => Self::TourEndCount(fields),
        }
    }
}

impl Task {
    /// Reads the instance in a request line. The error is the reply to one that makes no sense.
    pub fn from_line(line: &[u8]) -> Result<Self, Box<Reply>> {
        let question: Question = serde_json::from_slice(line).map_err(Asked::unreadable)?;
        Ok(question.task().map_err(|cause| Reply::refusal(Claim::Error, cause))?)
    }
}

/// What a solver found, before anyone has checked it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    /// The tour, or the longest path.
    pub path: Option<Vec<Square>>,
    /// A short proof that there is no tour.
    pub proof: Option<Proof>,
}

/// On a graph a step is the name of a vertex, and on a board it is a square.
#[derive(Serialize, Deserialize)]
struct AnswerFields<Step> {
    path: Option<Vec<Step>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<Proof>,
}

impl Answer {
    /// Reads the answer in a reply line.
    pub fn from_line(line: &[u8], rules: &Rules) -> serde_json::Result<Self> {
        if rules.graph().is_none() {
            let AnswerFields { path, proof } = serde_json::from_slice(line)?;
            return Ok(Self { path, proof });
        }
        let AnswerFields::<String> { path: names, proof } = serde_json::from_slice(line)?;
        let path = names.map(|names| names.iter().map(|name| rules.square(name)).collect());
        Ok(Self { path: path.transpose().map_err(serde_json::Error::custom)?, proof })
    }

    /// The fields that [`Answer::from_line`] reads.
    pub fn into_fields(self, rules: &Rules) -> serde_json::Result<Fields> {
        let Self { path, proof } = self;
        if rules.graph().is_none() {
            return Fields::of(&AnswerFields { path, proof });
        }
        let path = path.map(|path| path.iter().map(|&at| rules.name(at).bare()).collect());
        Fields::of(&AnswerFields::<String> { path, proof })
    }
}
