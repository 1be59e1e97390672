//! What the search reads and never changes, so that threads can share it.

use tourlab_board::proof::Proof;
use tourlab_board::{MoveTable, Problem};
use tourlab_search::Run;

use super::options::Config;
use super::pruning::{Pruned, prune};
use super::reach::Neighbourhoods;
use crate::finish::may_end_on;
use crate::{Answer, Goal, Outcome, Reason};

pub struct Tables {
    pub config: Config,
    pub goal: Goal,
    pub start: u32,
    /// The length of a tour.
    pub squares: usize,
    pub moves: MoveTable,
    /// For each square, whether a tour could end there.
    pub may_end: Vec<bool>,
    /// Whether some square can only be the last, before any move is made.
    pub has_dead_end: bool,
    /// Absent when the tier is off, and when counting, where order does not matter.
    pub neighbourhoods: Option<Neighbourhoods>,
}

impl Tables {
    /// Fails with the outcome if the tables alone settle it, or if the time runs out.
    pub fn build(
        config: Config,
        problem: &Problem,
        goal: Goal,
        run: &Run,
    ) -> Result<Self, Outcome> {
        let no_tour = |reason| match goal {
            Goal::Find => Outcome::new(Answer::NoTour(reason), 0),
            Goal::Count => Outcome::new(Answer::Count(0), 0),
        };
        let (size, squares) = (problem.size(), problem.board().free_count());
        // A closed tour of two squares uses one move twice, which the degree rules do not foresee.
        let prunes = config.static_pruning && squares > 2;
        if let Some(proof) = Proof::by_colour(problem).filter(|_| prunes) {
            return Err(no_tour(Reason::Proved(proof)));
        }
        let mut moves = MoveTable::build(problem.board(), || run.should_stop())
            .ok_or_else(Outcome::unstarted)?;
        let may_end = possible_ends(problem, prunes);
        let has_dead_end = match prunes.then(|| prune(problem, &mut moves, &may_end, run)) {
            None => false,
            Some(Pruned::Done { dead_end }) => dead_end,
            Some(Pruned::NoTour) => return Err(no_tour(Reason::Exhausted)),
            Some(Pruned::OutOfTime) => return Err(Outcome::unstarted()),
        };
        let neighbourhoods = (config.reach.filter(|_| goal == Goal::Find))
            .map(|metric| {
                Neighbourhoods::build(metric, size, &moves, run).ok_or_else(Outcome::unstarted)
            })
            .transpose()?;
        let start = problem.start_index();
        Ok(Self { config, goal, start, squares, moves, may_end, has_dead_end, neighbourhoods })
    }

    /// A square's degree before any move, or 0 for all when the static tier is off.
    #[inline(always)]
    pub fn static_degree(&self, square: u32) -> u8 {
        self.moves.degrees()[square as usize] * u8::from(self.config.static_pruning)
    }

    pub fn bytes(&self) -> usize {
        self.moves.bytes()
            + self.may_end.len()
            + self.neighbourhoods.as_ref().map_or(0, Neighbourhoods::bytes)
    }
}

/// With `by_colour`, this also uses the fact that a tour's length fixes the colour of its end.
fn possible_ends(problem: &Problem, by_colour: bool) -> Vec<bool> {
    let ends_dark = problem.start().is_dark() == (problem.board().free_count() % 2 == 1);
    let mut may_end = problem.board().free_map();
    for (may_end, square) in may_end.iter_mut().zip(problem.size().squares()) {
        *may_end &= may_end_on(problem, square) & (!by_colour || square.is_dark() == ends_dark);
    }
    may_end
}
