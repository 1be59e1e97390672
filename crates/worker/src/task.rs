//! The problems that the lab serves.

use tourlab_board::{Problem, Rules};
use tourlab_knight::Goal;
use tourlab_protocol::{Posed, Request, SolverCard};
use tourlab_search::{Budget, SolverInfo};

/// A kind of problem, with a registry of solvers of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// Tours, by the knight's rules or any others.
    Tour,
    /// N-Queens.
    Queens,
}

impl Family {
    /// Every family.
    pub const ALL: [Self; 2] = [Self::Tour, Self::Queens];

    /// Its name in records and in the protocol.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tour => "tour",
            Self::Queens => "queens",
        }
    }

    /// The solvers in this program, the baseline first.
    pub fn solvers(self) -> Vec<&'static SolverInfo> {
        match self {
            Self::Tour => tourlab_knight::SOLVERS.iter().map(|entry| &entry.info).collect(),
            Self::Queens => tourlab_queens::SOLVERS.iter().map(|entry| &entry.info).collect(),
        }
    }
}

/// One question for a solver.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// Find or count tours.
    Tour(Problem, Goal),
    /// Count N-Queens solutions.
    Queens(tourlab_queens::Size),
}

impl Task {
    pub(crate) fn of(request: &Request) -> Result<Self, Box<dyn std::error::Error>> {
        Ok(match request.posed()? {
            Posed::Tour(problem) => Self::Tour(problem, Goal::Find),
            Posed::TourCount(problem) => Self::Tour(problem, Goal::Count),
            Posed::Queens(n) => Self::Queens(tourlab_queens::Size::new(n)?),
        })
    }

    /// A request for it that names neither a solver nor a measure.
    pub fn request(&self, seed: u64, threads: usize, budget: Budget) -> Request {
        let posed = match self {
            Self::Tour(problem, Goal::Find) => Posed::Tour(problem.clone()),
            Self::Tour(problem, Goal::Count) => Posed::TourCount(problem.clone()),
            Self::Queens(size) => Posed::Queens(size.get()),
        };
        Request::new(&posed, seed, threads, budget)
    }

    /// Why the solver of this card cannot take it, if it cannot.
    pub fn refusal_by(&self, card: &SolverCard) -> Option<String> {
        let (name, limit) = (&card.name, card.max_size);
        match self {
            _ if !self.is_standard() && !card.any_rules => {
                Some(format!("{name} takes only the knight's moves on a board"))
            }
            _ if self.counts() && !card.counts => Some(format!("{name} cannot count tours")),
            Self::Tour(problem, _) if problem.size().area() > limit => {
                Some(format!("{name} takes boards of up to {limit} squares"))
            }
            Self::Queens(_) if self.size() > limit => Some(format!("{name} takes n up to {limit}")),
            _ => None,
        }
    }

    /// Which solvers it is for.
    pub fn family(&self) -> Family {
        match self {
            Self::Tour(..) => Family::Tour,
            Self::Queens(_) => Family::Queens,
        }
    }

    /// Its board and finish, if it is a tour.
    pub fn problem(&self) -> Option<&Problem> {
        match self {
            Self::Tour(problem, _) => Some(problem),
            Self::Queens(_) => None,
        }
    }

    /// Which moves it allows, and what its squares are called.
    pub fn rules(&self) -> &Rules {
        self.problem().map_or(&Rules::Knight, Problem::rules)
    }

    /// Whether it is free of other pieces and graphs.
    pub(crate) fn is_standard(&self) -> bool {
        *self.rules() == Rules::Knight
    }

    /// Whether its answer is a number.
    pub fn counts(&self) -> bool {
        !matches!(self, Self::Tour(_, Goal::Find))
    }

    /// Free squares for a tour, and n for N-Queens.
    pub fn size(&self) -> usize {
        match self {
            Self::Tour(problem, _) => problem.board().free_count(),
            Self::Queens(size) => size.get() as usize,
        }
    }
}
