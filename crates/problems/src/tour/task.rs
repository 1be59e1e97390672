//! One question about tours.

use tourlab_board::{Problem, Rules};
use tourlab_knight::Goal;
use tourlab_protocol::SolverCard;

/// Find a tour, or count them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    /// The board, the start and the finish.
    pub problem: Problem,
    /// What is wanted.
    pub goal: Goal,
}

impl Task {
    /// Finding one tour.
    pub fn find(problem: Problem) -> Self {
        Self { problem, goal: Goal::Find }
    }

    /// Counting the tours if `counts`, and otherwise finding one.
    pub fn new(problem: Problem, counts: bool) -> Self {
        Self { problem, goal: if counts { Goal::Count } else { Goal::Find } }
    }

    /// Why the solver of this card cannot take it, if it cannot.
    pub(super) fn refusal(&self, card: &SolverCard) -> Option<String> {
        let (name, limit) = (&card.name, card.max_size);
        if !self.is_knights() && !card.any_rules {
            Some(format!("{name} takes only the knight's moves on a board"))
        } else if self.goal == Goal::Count && !card.counts {
            Some(format!("{name} cannot count tours"))
        } else if self.problem.size().area() > limit {
            Some(format!("{name} takes boards of up to {limit} squares"))
        } else {
            None
        }
    }

    /// Whether it is free of other pieces and graphs.
    pub(super) fn is_knights(&self) -> bool {
        *self.problem.rules() == Rules::Knight
    }
}

/// Whether pieces take turns. A closed tour then begins with the first piece at its start, and is
/// no tour from any other square.
pub fn is_sequence(rules: &Rules) -> bool {
    rules.moves().is_some_and(|moves| moves.turns().len() > 1)
}
