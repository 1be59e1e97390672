//! Finding the tour of a long and narrow board by a beam search over `frontier`'s states.
//!
//! Where a strip has more obstacles of one colour on one side of a stretch, and of the other colour
//! beyond it, the surplus must flow through that stretch. That leaves it very few factors, and most
//! are a row of small cycles. The search can undo those only one at a time, at a pass over the board
//! each. A sweep never closes a small cycle, but has too many states to keep them all. So this keeps
//! a few at random, and where they all die out it goes back and keeps more. It can find a tour, and
//! never show that there is none.

use tourlab_board::{Finish, Problem};

use super::super::frontier::order::{self, Order};
use super::super::frontier::step::{Planner, Step};
use super::super::general::circuit::Circuit;
use super::super::general::effort::{Effort, Spent};
use super::super::general::model::Model;
use crate::adjacency::{Adjacency, Links, NONE, link};
use crate::mates::{Mates, StateTable};

/// On a wider board the cycles have room to join, and on a shorter one the search is quicker.
const MOST_WIDTH: u32 = 10;
const LEAST_LENGTH: u32 = 150;
/// With [`MOST_STATES`], this holds its memory to some hundreds of MiB.
const MOST_SQUARES: usize = 1 << 17;
const MOST_STATES: usize = 1 << 23;

/// How hard it tries at one place.
struct Attempt {
    /// The most states of each kind that a layer keeps.
    states: usize,
    /// How many layers that were thinned it goes back over first.
    layers_back: usize,
}

const ATTEMPTS: [Attempt; 4] = [
    Attempt { states: 16, layers_back: 0 },
    Attempt { states: 64, layers_back: 24 },
    Attempt { states: 256, layers_back: 72 },
    Attempt { states: 1024, layers_back: 216 },
];
/// This many steps after a place where the states died out, it begins to keep fewer again.
const STEPS_TO_SAFETY: usize = 24;

/// A state, and the place in the layer before of one that leads to it.
type Reached<S> = (S, u32);

struct Layer<S> {
    states: Vec<Reached<S>>,
    /// Whether the end of the tour is still to be chosen in some of them.
    has_free_end: bool,
    is_thinned: bool,
}

struct Beam<S> {
    steps: Vec<Step<S>>,
    /// The slot of the hub after each step, if the tour may end anywhere.
    hub_slots: Vec<Option<u32>>,
    /// The states before each step so far.
    layers: Vec<Layer<S>>,
    table: StateTable<S, u32>,
}

pub fn suits(problem: &Problem) -> bool {
    let size = problem.size();
    size.width().min(size.height()) <= MOST_WIDTH
        && size.width().max(size.height()) >= LEAST_LENGTH
        && size.area() <= MOST_SQUARES
}

/// A tour, if it meets one.
pub fn find(problem: &Problem, effort: &mut Effort) -> Result<Option<Vec<u32>>, Spent> {
    let model = Model::build(problem, effort.run).ok_or(Spent)?;
    let circuit = Circuit::build(&model, &model.ends(), effort.run).ok_or(Spent)?;
    let Some(order) = order::straight(&circuit, circuit.graph()) else { return Ok(None) };
    let hub = (problem.finish() == Finish::Anywhere).then(|| circuit.origin());
    let cycle = if order.width <= u64::SLOTS {
        find_cycle::<u64>(circuit.graph(), &order, hub, effort)?
    } else {
        find_cycle::<u128>(circuit.graph(), &order, hub, effort)?
    };
    Ok(cycle.map(|links| model.indices(circuit.path(&links))))
}

fn find_cycle<S: Mates>(
    graph: &Adjacency,
    order: &Order,
    hub: Option<u32>,
    effort: &mut Effort,
) -> Result<Option<Links>, Spent> {
    let mut beam = Beam::<S>::plan(graph, order, hub, effort)?;
    Ok(beam.sweep(effort)?.then(|| beam.trace(graph, order)))
}

impl<S: Mates> Beam<S> {
    fn plan(
        graph: &Adjacency,
        order: &Order,
        hub: Option<u32>,
        effort: &mut Effort,
    ) -> Result<Self, Spent> {
        let mut planner = Planner::new(graph, order.width);
        let (mut steps, mut hub_slots) = (Vec::new(), Vec::new());
        // After the step of the last vertex but one, that one is full and has nothing left to do.
        for &vertex in &order.vertices[..order.vertices.len() - 1] {
            effort.step()?;
            steps.push(planner.sweep(vertex));
            hub_slots.push(hub.and_then(|hub| planner.slot_of(hub)));
        }
        let first =
            Layer { states: vec![(S::UNTOUCHED, 0)], has_free_end: false, is_thinned: false };
        Ok(Self { steps, hub_slots, layers: vec![first], table: StateTable::default() })
    }

    /// Returns whether some state gets through every step.
    fn sweep(&mut self, effort: &mut Effort) -> Result<bool, Spent> {
        let (mut attempt, mut farthest_failure, mut states_made) = (0, 0, 0);
        let mut have_all_died = false;
        while self.layers.len() <= self.steps.len() && states_made < MOST_STATES {
            let at = self.layers.len() - 1;
            if attempt > 0 && at > farthest_failure + STEPS_TO_SAFETY {
                (attempt, farthest_failure) = (attempt - 1, at);
            }
            let most_free = ATTEMPTS[attempt].states;
            let most_chosen = if have_all_died { most_free } else { ATTEMPTS[0].states };
            let next = self.next_layer([most_free, most_chosen], effort)?;
            states_made += next.states.len();
            // The tour may have to end much farther on, and a chosen end can never be given back.
            let loses_free_end = self.layers[at].has_free_end && !next.has_free_end;
            if (next.states.is_empty() || loses_free_end) && attempt + 1 < ATTEMPTS.len() {
                attempt += 1;
                have_all_died = next.states.is_empty();
                farthest_failure = farthest_failure.max(at);
                self.go_back(ATTEMPTS[attempt].layers_back);
            } else if next.states.is_empty() {
                return Ok(false);
            } else {
                self.layers.push(next);
            }
        }
        Ok(self.layers.len() > self.steps.len())
    }

    /// Keeps at `most` so many states with a free end, and so many without.
    fn next_layer(&mut self, most: [usize; 2], effort: &mut Effort) -> Result<Layer<S>, Spent> {
        let at = self.layers.len() - 1;
        let (step, states) = (&self.steps[at], &self.layers[at].states);
        effort.steps(states.len() as u64)?;
        self.table.clear(2 * states.len());
        for (place, &(state, _)) in (0..).zip(states) {
            step.successors(state, |successor| self.table.insert(successor, place, |_| {}));
        }
        // Every other square can be the end, so states that have chosen it would crowd out the rest.
        let viable = self.table.entries().iter().filter(|(state, _)| step.is_viable(*state));
        let is_free = |(state, _): &Reached<S>| {
            self.hub_slots[at].is_some_and(|slot| state.mate(slot) != S::FULL)
        };
        let (mut free, mut chosen): (Vec<_>, Vec<_>) = viable.copied().partition(is_free);
        let is_thinned = free.len() > most[0] || chosen.len() > most[1];
        for (kind, most) in [&mut free, &mut chosen].into_iter().zip(most) {
            while kind.len() > most {
                kind.swap_remove(effort.dice.u32(..kind.len() as u32) as usize);
            }
        }
        Ok(Layer { has_free_end: !free.is_empty(), states: [free, chosen].concat(), is_thinned })
    }

    /// A layer that kept all its states would come out the same again, so only the others count.
    fn go_back(&mut self, mut thinned_layers: usize) {
        while thinned_layers > 0 && self.layers.len() > 1 {
            thinned_layers -= usize::from(self.layers.pop().is_some_and(|layer| layer.is_thinned));
        }
    }

    /// The edges that lead to the last layer, whose one state is the closed cycle.
    fn trace(&self, graph: &Adjacency, order: &Order) -> Links {
        let mut links = vec![[NONE; 2]; graph.order() as usize];
        let mut is_later = vec![false; links.len()];
        let mut place = 0;
        for (at, step) in self.steps.iter().enumerate().rev() {
            let vertex = order.vertices[at];
            is_later[order.vertices[at + 1] as usize] = true;
            let (after, origin) = self.layers[at + 1].states[place];
            place = origin as usize;
            let (before, _) = self.layers[at].states[place];
            let later = graph.neighbours(vertex).iter().filter(|&&to| is_later[to as usize]);
            for (&to, is_taken) in later.zip(step.edges_taken(before, after)) {
                if is_taken {
                    link(&mut links, [vertex, to]);
                }
            }
        }
        links
    }
}

#[cfg(test)]
mod tests {
    use tourlab_board::check_tour;
    use tourlab_board::generate::{Family, Recipe, Tours};
    use tourlab_search::{Run, Settings};

    use super::*;
    use crate::{Answer, Goal, solver};

    #[test]
    fn the_beam_finds_right_tours_of_nearly_all_the_strips_that_have_one() {
        let (mut found, mut solvable) = (0, 0);
        for size in ["5x20", "22x6", "7x14"] {
            for tours in [Tours::Open, Tours::Closed, Tours::FixedEnd] {
                let recipe = Recipe::new(Family::Scatter, size.parse().unwrap()).with_tours(tours);
                for problem in recipe.with_density(0.0..=0.04).boards(1).unwrap().take(8) {
                    let run = Run::new(Settings::default());
                    let truth = solver("exact").unwrap().1.solve(&problem, Goal::Find, &run).answer;
                    solvable += usize::from(matches!(truth, Answer::Tour(_)));
                    if let Ok(Some(tour)) = find(&problem, &mut Effort::new(&run)) {
                        let squares = tour.into_iter().map(|index| problem.size().square(index));
                        assert_eq!(check_tour(&problem, squares), Ok(()), "{problem:?}");
                        found += 1;
                    }
                }
            }
        }
        assert!(solvable > 40 && 10 * found >= 9 * solvable, "{found} of {solvable}");
    }
}
