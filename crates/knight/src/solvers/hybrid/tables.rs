//! What the search reads and never changes, so that threads can share it.

use tourlab_board::proof::Proof;
use tourlab_board::{Finish, Problem};
use tourlab_search::Run;

use super::moves::MoveSets;
use super::options::Config;
use super::pruning::{Pruned, prune};
use super::reach::Neighbourhoods;
use crate::{Answer, Goal, Outcome, Reason};

pub struct Tables {
    pub config: Config,
    pub goal: Goal,
    pub start: u32,
    /// The length of a tour.
    pub squares: usize,
    pub moves: MoveSets,
    /// For each square, whether a tour could end there.
    pub may_end: Vec<bool>,
    /// Whether some square can only be the last, before any move is made.
    pub has_dead_end: bool,
    /// The dead-end cut applies to paths that are shorter than this.
    pub cuts_before: usize,
    pub neighbourhoods: Neighbourhoods,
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
        let mut moves = MoveSets::of(problem.board());
        let may_end = possible_ends(problem, &moves, prunes);
        let has_dead_end = match prunes.then(|| prune(problem, &mut moves, &may_end, run)) {
            None => false,
            Some(Pruned::Done { dead_end }) => dead_end,
            Some(Pruned::NoTour) => return Err(no_tour(Reason::Exhausted)),
            Some(Pruned::OutOfTime) => return Err(Outcome::unstarted()),
        };
        let neighbourhoods = match config.reach.filter(|_| goal == Goal::Find) {
            Some(metric) => {
                Neighbourhoods::build(metric, size, &moves, run).ok_or_else(Outcome::unstarted)?
            }
            None => Neighbourhoods::Off,
        };
        let start = problem.start_index();
        let cuts_before = if config.reach.is_some() { squares - 1 } else { 0 };
        Ok(Self {
            config,
            goal,
            start,
            squares,
            moves,
            may_end,
            has_dead_end,
            cuts_before,
            neighbourhoods,
        })
    }

    pub fn bytes(&self) -> usize {
        self.moves.bytes() + self.may_end.len() + self.neighbourhoods.bytes()
    }
}

/// With `by_colour`, this also uses the fact that a tour's length fixes the colour of its end.
fn possible_ends(problem: &Problem, moves: &MoveSets, by_colour: bool) -> Vec<bool> {
    let size = problem.size();
    let ends_dark = problem.start().is_dark() == (problem.board().free_count() % 2 == 1);
    let fits = |square: u32| !by_colour || size.square(square).is_dark() == ends_dark;
    let mut may_end = vec![false; size.area()];
    match problem.finish() {
        Finish::At(end) => may_end[size.index(end) as usize] = fits(size.index(end)),
        Finish::Closed => {
            for square in moves.targets(problem.start_index()) {
                may_end[square as usize] = fits(square);
            }
        }
        Finish::Anywhere => {
            may_end.fill(!by_colour);
            for (y, rank) in may_end.chunks_exact_mut(size.width() as usize).enumerate() {
                // a1 is dark, and so is every square whose coordinates have an even sum.
                for x in ((y + usize::from(!ends_dark)) % 2..rank.len()).step_by(2) {
                    rank[x] = true;
                }
            }
            for &blocked in problem.board().blocked() {
                may_end[blocked as usize] = false;
            }
        }
    }
    may_end
}
