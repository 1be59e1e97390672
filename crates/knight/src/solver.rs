//! What a tour solver is asked, and what it says.

use tourlab_board::Problem;
use tourlab_board::proof::Proof;
use tourlab_search::Run;

/// A way to find tours. It keeps nothing from one solve to the next.
pub trait Solver: Send + Sync {
    /// Works on `problem` until it has the answer or `run` tells it to stop.
    ///
    /// The caller keeps to the solver's [`SolverInfo`](tourlab_search::SolverInfo): no board
    /// over its size, [`Goal::Count`] only if it counts, and rules other than the knight's only if
    /// it takes them.
    fn solve(&self, problem: &Problem, goal: Goal, run: &Run) -> Outcome;
}

/// How much of the answer is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// One tour, or the word that there is none.
    Find,
    /// The number of tours. A closed tour counts once in each direction.
    Count,
}

/// An answer and the work it took.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// What the solver found.
    pub answer: Answer,
    /// The work done, in the solver's node unit.
    pub nodes: u64,
    /// A number that the solver noted on its way, for a study to set against its success.
    pub reading: Option<f64>,
    /// With [`Answer::GaveUp`], what stood in the way if it was not the budget. It is boxed since
    /// it is rare, and a larger outcome would slow the quickest solves.
    pub beyond: Option<Box<Beyond>>,
}

/// What is beyond a solver, or beyond what an [`Answer`] can hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Beyond {
    /// The exact number of tours, which is too large for [`Answer::Count`].
    Count(u128),
    /// A limit of the solver, such as its memory, in words.
    Limit(String),
}

impl Outcome {
    /// An answer reached after `nodes` nodes.
    pub fn new(answer: Answer, nodes: u64) -> Self {
        Self { answer, nodes, reading: None, beyond: None }
    }

    /// Giving up before the first node, as when the time runs out during set-up.
    pub(crate) fn unstarted() -> Self {
        Self::new(Answer::GaveUp(Vec::new()), 0)
    }
}

/// What a solver found. A path is a list of square indices, beginning with the start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// A tour, not yet checked.
    Tour(Vec<u32>),
    /// No tour exists.
    NoTour(Reason),
    /// The budget ran out or a heuristic got stuck. This is the longest path it found.
    GaveUp(Vec<u32>),
    /// The number of tours.
    Count(u64),
}

impl Answer {
    /// What a search has shown once it has looked everywhere and met `tours` tours.
    pub(crate) fn after_exhausting(goal: Goal, tours: u64) -> Self {
        match goal {
            Goal::Find => Self::NoTour(Reason::Exhausted),
            Goal::Count => Self::Count(tours),
        }
    }
}

/// How a solver knows that no tour exists.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It ruled out every possibility.
    Exhausted,
    /// It has a short argument that anyone can check.
    Proved(Proof),
    /// It has an argument in words, which no checker reads.
    Argued(String),
}
