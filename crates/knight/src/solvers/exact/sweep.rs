//! Deciding a long board of width three by the transfer method.
//!
//! The factors of such a board can lock into a row of small cycles that no local change undoes.
//! But all that matters of the squares behind a sweep is how the next few are joined through them,
//! and there are only some hundreds of ways. Between obstacles the same sets of ways come round
//! again and again, so each step from set to set is worked out once.

use std::collections::HashMap;
use std::rc::Rc;

use tourlab_board::{KNIGHT_MOVES, Square};

use super::grid::Grid;
use super::mask::{BLOCKED, END, Link, Mask, START, TO_HUB, directions};
use super::work::{Spent, Work};

const WIDTH: u32 = 3;
/// On shorter boards the search is quicker.
const LEAST_LENGTH: u32 = 150;
/// The square in hand, and the later ones up to the farthest that it can move to.
const WINDOW: usize = 2 * WIDTH as usize + 2;

/// What the links so far have made of a square in the window.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Tip {
    #[default]
    Untouched,
    /// It ends a path whose other end is at this place in the window.
    At(u8),
    /// It ends a path that comes from the hub.
    Hub,
    Full,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Frontier {
    tips: [Tip; WINDOW],
    has_end: bool,
    /// Whether a cycle has closed. That must be the tour, so no link may follow.
    is_closed: bool,
}

impl Frontier {
    /// Links the square in hand to a later one, or to the hub.
    fn link(mut self, to: Tip) -> Option<Self> {
        let mut far_end = |near: Tip| {
            let Tip::At(place) = near else { return Some(near) };
            match std::mem::replace(&mut self.tips[usize::from(place)], Tip::Full) {
                Tip::Untouched => Some(near),
                Tip::Full => None,
                far => Some(far),
            }
        };
        let (one, other) = (far_end(Tip::At(0))?, far_end(to)?);
        if self.is_closed {
            return None;
        }
        self.is_closed = one == to || (one, other) == (Tip::Hub, Tip::Hub);
        for (end, far) in [(one, other), (other, one)] {
            if let (Tip::At(place), false) = (end, self.is_closed) {
                self.tips[usize::from(place)] = far;
            }
        }
        Some(self)
    }

    /// Gives the square in hand these links, and moves on if that makes two.
    fn advance(mut self, links: Mask, places: &[u8; 8]) -> Option<Self> {
        if links != BLOCKED {
            for direction in directions(links) {
                if direction == TO_HUB && std::mem::replace(&mut self.has_end, true) {
                    return None;
                }
                self =
                    self.link(places.get(direction as usize).map_or(Tip::Hub, |&at| Tip::At(at)))?;
            }
            if self.tips[0] != Tip::Full {
                return None;
            }
        }
        self.tips = std::array::from_fn(|place| match self.tips.get(place + 1) {
            Some(Tip::At(far)) => Tip::At(far - 1),
            tip => tip.copied().unwrap_or_default(),
        });
        Some(self)
    }
}

/// The way from one set of frontiers to the next, over one kind of square.
struct Step {
    to: usize,
    /// For each new frontier, the place of an old one and the links that lead from it.
    origins: Vec<(usize, Mask)>,
}

/// The sets of frontiers met so far, and the steps between them.
#[derive(Default)]
struct Automaton {
    /// For each direction, the place in the window that it leads to.
    places: [u8; 8],
    sets: Vec<Rc<[Frontier]>>,
    set_numbers: HashMap<Rc<[Frontier]>, usize>,
    steps: Vec<Step>,
    step_numbers: HashMap<(usize, Mask), usize>,
}

impl Automaton {
    fn number(&mut self, set: Rc<[Frontier]>) -> usize {
        *self.set_numbers.entry(set).or_insert_with_key(|set| {
            self.sets.push(Rc::clone(set));
            self.sets.len() - 1
        })
    }

    /// The number of the step over a square that has these links ahead.
    fn step(&mut self, from: usize, links: Mask, work: &mut Work) -> Result<usize, Spent> {
        if let Some(&known) = self.step_numbers.get(&(from, links)) {
            return Ok(known);
        }
        let given = links & (START | BLOCKED);
        let choices: Vec<_> = (0..=links).filter(|&some| some & links | given == some).collect();
        let mut reached = Vec::new();
        for (place, frontier) in self.sets[from].iter().enumerate() {
            work.step()?;
            let next = |&some| Some((frontier.advance(some, &self.places)?, (place, some)));
            reached.extend(choices.iter().filter_map(next));
        }
        reached.sort_unstable();
        reached.dedup_by_key(|(frontier, _)| *frontier);
        let (set, origins): (Vec<_>, _) = reached.into_iter().unzip();
        let to = self.number(set.into());
        self.steps.push(Step { to, origins });
        self.step_numbers.insert((from, links), self.steps.len() - 1);
        Ok(self.steps.len() - 1)
    }
}

pub fn suits(grid: &Grid) -> bool {
    let (width, height) = (grid.size().width(), grid.size().height());
    width.min(height) == WIDTH && width.max(height) >= LEAST_LENGTH
}

/// Returns whether there is a tour. If so, it becomes the factor.
pub fn run(grid: &mut Grid, work: &mut Work) -> Result<bool, Spent> {
    let size = grid.size();
    let is_upright = size.width() == WIDTH;
    let square_at = |turn: u32| match (turn % WIDTH, turn / WIDTH) {
        (x, y) if is_upright => size.index(Square::new(x, y)),
        (y, x) => size.index(Square::new(x, y)),
    };
    let places = KNIGHT_MOVES.map(|(dx, dy)| {
        let (across, along) = if is_upright { (dx, dy) } else { (dy, dx) };
        (along * WIDTH as i32 + across).max(0) as u8
    });
    let ahead: Mask = (0..8).filter(|&at| places[at] > 0).map(|at| 1 << at).sum();

    let mut automaton = Automaton { places, ..Automaton::default() };
    let mut set = automaton.number([Frontier::default()].into());
    let mut taken = Vec::with_capacity(size.area());
    for square in (0..grid.hub()).map(|turn| square_at(turn) as usize) {
        work.step()?;
        let links = grid.moves[square] & (ahead | END) | grid.used[square] & (START | BLOCKED);
        let step = automaton.step(set, links, work)?;
        set = automaton.steps[step].to;
        if automaton.sets[set].is_empty() {
            return Ok(false);
        }
        taken.push(step as u32);
    }

    grid.used.iter_mut().for_each(|links| *links &= START | BLOCKED);
    let mut place = 0;
    for (turn, &step) in (0..grid.hub()).zip(&taken).rev() {
        work.step()?;
        let (origin, links) = automaton.steps[step as usize].origins[place];
        for direction in directions(links & (ahead | END)) {
            grid.toggle(Link::new(square_at(turn), direction));
        }
        place = origin;
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use tourlab_board::generate::{Family, Recipe, Tours};
    use tourlab_board::{Problem, check_tour};
    use tourlab_search::{Run, Settings};

    use super::*;
    use crate::{Answer, Goal, solver};

    fn sweep_alone(problem: &Problem) -> Result<bool, Spent> {
        let settings = Run::new(Settings::default());
        let work = &mut Work::new(&settings);
        let grid = &mut Grid::new(problem, work)?;
        let is_tour = run(grid, work)?;
        let path = grid.walk(grid.start()).map(|square| problem.size().square(square));
        assert_eq!(check_tour(problem, path).is_ok(), is_tour, "{problem:?}");
        Ok(is_tour)
    }

    #[test]
    fn the_sweep_agrees_with_the_search_on_short_boards() {
        let mut verdicts = [0, 0];
        for size in ["3x7", "12x3", "3x16", "21x3"] {
            for tours in [Tours::Open, Tours::Closed, Tours::FixedEnd] {
                let recipe = Recipe::new(Family::Scatter, size.parse().unwrap()).with_tours(tours);
                for problem in recipe.with_density(0.0..=0.1).boards(1).unwrap().take(50) {
                    let run = Run::new(Settings::default());
                    let truth = solver("exact").unwrap().1.solve(&problem, Goal::Find, &run).answer;
                    let is_tour = matches!(truth, Answer::Tour(_));
                    assert_eq!(sweep_alone(&problem).ok(), Some(is_tour), "{problem:?}");
                    verdicts[usize::from(is_tour)] += 1;
                }
            }
        }
        assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
    }
}
