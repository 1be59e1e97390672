//! A request line. `exec:` solvers get the same lines, without `solver` and `measure`.

use std::num::NonZeroU64;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tourlab_board::{Board, BoardError, Finish, GraphProblem, Moves, Problem, Rules, Size, Square};
use tourlab_probe::sampler;
use tourlab_search::{Budget, Settings};

/// What a request asks, once its fields have been checked against each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Posed {
    /// Find a tour.
    Tour(Problem),
    /// Count the tours.
    TourCount(Problem),
    /// Count the solutions for so many queens.
    Queens(u32),
}

/// One task, and how to solve and measure it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    #[serde(flatten)]
    question: Question,
    #[serde(default)]
    seed: u64,
    max_nodes: Option<u64>,
    /// Rounded up, for programs that read whole milliseconds.
    timeout_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout_ns: Option<u64>,
    threads: Option<usize>,
    /// The solver's spec. Without one it is `auto`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solver: Option<String>,
    /// Without one, the worker times a single solve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<Measure>,
}

/// A reader ignores fields that it does not know, so each change of problem has its own name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "problem", rename_all = "kebab-case")]
enum Question {
    Tour(TourFields),
    TourEnd(TourFields),
    TourCount(TourFields),
    TourEndCount(TourFields),
    MovesTour(MovesFields),
    MovesTourCount(MovesFields),
    GraphTour(GraphProblem),
    GraphTourCount(GraphProblem),
    Queens { n: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct MovesFields {
    moves: Moves,
    #[serde(flatten)]
    tour: TourFields,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct TourFields {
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

/// What to measure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Measure {
    /// Audit the memory of one solve, and time it; a quick one is then timed in a batch.
    Audited {
        /// How long the batch should last.
        at_least_ns: u64,
    },
    /// Find the peak heap of one solve, and its depth in the call stack.
    PeakMemory,
    /// Time a number of solves together.
    Batch {
        /// How many.
        solves: u64,
        /// For calibration: lengthen each step by this fraction, with busy work inside the timing.
        #[serde(default)]
        inflation: f64,
        /// Stop now and then, write a [`Pause`](crate::Pause) line, and wait for any line to go on.
        /// The clock stands still meanwhile.
        pace: Option<Pace>,
    },
    /// Read the perf counters over repeated solves.
    Counters {
        /// How long to go on.
        at_least_ns: u64,
        /// Whether table building is counted too.
        with_setup: bool,
    },
    /// Let Callgrind, which the worker runs under, collect one solve.
    Simulate {
        /// Whether table building is collected too.
        with_setup: bool,
    },
    /// Sample the stacks of repeated solves.
    Profile {
        /// How.
        settings: sampler::Settings,
    },
}

/// How much of a batch lies between two pauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pace {
    /// So many whole solves.
    Solves(NonZeroU64),
    /// So many nodes of a solve on one thread.
    Nodes(NonZeroU64),
}

impl Request {
    /// A request that names neither a solver nor a measure.
    pub fn new(posed: &Posed, seed: u64, threads: usize, budget: Budget) -> Self {
        let timeout_ns =
            budget.timeout.map(|timeout| timeout.as_nanos().try_into().unwrap_or(u64::MAX));
        Self {
            question: Question::new(posed),
            seed,
            max_nodes: budget.max_nodes,
            timeout_ms: timeout_ns.map(|ns: u64| ns.div_ceil(1_000_000)),
            timeout_ns,
            threads: Some(threads),
            solver: None,
            measure: None,
        }
    }

    /// Reads a request line.
    pub fn from_line(line: &str) -> serde_json::Result<Self> {
        serde_json::from_str(line)
    }

    /// The limits on each solve.
    pub fn budget(&self) -> Budget {
        let timeout = self
            .timeout_ns
            .map(Duration::from_nanos)
            .or(self.timeout_ms.map(Duration::from_millis));
        Budget { max_nodes: self.max_nodes, timeout }
    }

    /// The threads that a solver may use.
    pub fn threads(&self) -> usize {
        self.threads.unwrap_or(1)
    }

    /// The seed, threads and budget.
    pub fn settings(&self) -> Settings {
        Settings::default()
            .with_seed(self.seed)
            .with_threads(self.threads())
            .with_budget(self.budget())
    }

    /// What it asks, or why its fields make no problem.
    pub fn posed(&self) -> Result<Posed, BoardError> {
        use Question::*;
        let problem = match &self.question {
            Queens { n } => return Ok(Posed::Queens(*n)),
            Tour(tour) | TourEnd(tour) | TourCount(tour) | TourEndCount(tour) => {
                tour.problem(Moves::default())
            }
            MovesTour(fields) | MovesTourCount(fields) => fields.tour.problem(fields.moves.clone()),
            GraphTour(posed) | GraphTourCount(posed) => posed.to_problem(),
        };
        let counts = matches!(
            self.question,
            TourCount(_) | TourEndCount(_) | MovesTourCount(_) | GraphTourCount(_)
        );
        problem.map(if counts { Posed::TourCount } else { Posed::Tour })
    }

    /// Rules that name squares as the reply must.
    pub fn naming(&self) -> Rules {
        match &self.question {
            Question::GraphTour(posed) | Question::GraphTourCount(posed) => {
                Rules::Graph(posed.graph().clone())
            }
            _ => Rules::Knight,
        }
    }
}

impl TourFields {
    fn problem(&self, moves: Moves) -> Result<Problem, BoardError> {
        let board = Board::new(Size::new(self.width, self.height)?, &self.blocked)?;
        Problem::new(board.with_moves(moves), self.start, Finish::new(self.closed, self.end)?)
    }
}

impl Question {
    fn new(posed: &Posed) -> Self {
        let (problem, counts) = match posed {
            Posed::Queens(n) => return Self::Queens { n: *n },
            Posed::Tour(problem) => (problem, false),
            Posed::TourCount(problem) => (problem, true),
        };
        if let Some(graph) = GraphProblem::of(problem) {
            return if counts { Self::GraphTourCount(graph) } else { Self::GraphTour(graph) };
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
