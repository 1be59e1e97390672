//! One step of the sweep: a vertex gets the edges that it still needs, and leaves the frontier.

use crate::adjacency::{Adjacency, NONE};
use crate::mates::Mates;

const MOST_NEIGHBOURS_WATCHED: usize = 64;

/// A neighbour that is not swept yet.
#[derive(Clone, Copy)]
struct Neighbour {
    slot: u32,
    /// How many edges it has to other such vertices.
    edges_left: u32,
}

/// A vertex that can run short of edges, because its neighbours in the frontier can be full.
struct AtRisk<S> {
    /// The set of its own slot, which is empty if it is not in the frontier yet.
    own: S,
    /// The slots of its neighbours.
    neighbours: S,
    /// How many of its neighbours are beyond the frontier, and so are sure to be free: 0 or 1.
    beyond: u32,
}

/// The slots of the neighbours to which a step gives an edge.
#[derive(Clone, Copy)]
pub enum Choice {
    Nothing,
    One(u32),
    Two(u32, u32),
}

/// A [`Choice`], worked out for states of known degrees.
pub struct Change<S> {
    kept: S,
    vacated: S,
    /// All bits of the slots that become full.
    filled: S,
    /// The two slots whose paths become one, if any edge is taken.
    ends: Option<[u32; 2]>,
    whole_cycle: Option<S>,
}

impl<S: Mates> Change<S> {
    /// The next state, and whether it is allowed. It is not if it closes a cycle that misses a
    /// vertex, but even then it has the right degrees.
    #[inline(always)]
    pub fn apply(&self, state: S) -> (S, bool) {
        let rest = state & self.kept | self.vacated;
        let Some([one, other]) = self.ends else { return (rest, true) };
        // `one` may be the slot that the vertex has left, and `other` may have taken that over.
        let (far_one, far_other, next) = (state.mate(one), rest.mate(other), rest | self.filled);
        if far_one == other {
            return (next, Some(next) == self.whole_cycle);
        }
        // Each far end names its own near end, and must name the other far end instead.
        (next ^ S::placed(far_one, one ^ far_other) ^ S::placed(far_other, other ^ far_one), true)
    }
}

pub struct Step<S> {
    /// The slot that the vertex leaves, if it was in the frontier. A neighbour may take that over.
    slot: Option<u32>,
    /// All bits but those of that slot.
    kept: S,
    /// That slot, untouched.
    vacated: S,
    neighbours: Vec<Neighbour>,
    /// The state after a cycle has closed through every vertex, if one can at this step.
    whole_cycle: Option<S>,
    /// The slots whose number of edges this step cannot change.
    steady: S,
    at_risk: Vec<AtRisk<S>>,
}

impl<S: Mates> Step<S> {
    /// What a state has in common with all that it can meet in this step: two states can have a
    /// successor in common only if they have the same signature.
    #[inline(always)]
    pub fn signature(&self, state: S) -> S {
        state.degrees() & (self.steady | self.steady >> 1)
    }

    /// Calls `emit` with each state that can follow `state`.
    #[inline(always)]
    pub fn successors(&self, state: S, mut emit: impl FnMut(S)) {
        self.choices(state, |choice| {
            if let (successor, true) = self.change(state, choice).apply(state) {
                emit(successor);
            }
        });
    }

    /// Calls `emit` with each way to give the vertex its edges, as far as the degrees of `state` tell.
    #[inline(always)]
    pub fn choices(&self, state: S, mut emit: impl FnMut(Choice)) {
        let needs = self.slot.map_or(2, |slot| edges_needed::<S>(slot, state.mate(slot)));
        let state = self.without_vertex(state);
        // These have a bit for each neighbour: it can take an edge, or cannot do without this one.
        let (mut free, mut forced) = (0u32, 0u32);
        for (number, &Neighbour { slot, edges_left }) in self.neighbours.iter().enumerate() {
            let needed = edges_needed::<S>(slot, state.mate(slot));
            free |= u32::from(needed > 0) << number;
            forced |= u32::from(needed > edges_left) << number;
        }
        match needs {
            0 if forced == 0 => emit(Choice::Nothing),
            0 => {}
            1 => self.slots(takers(free, forced)).for_each(|slot| emit(Choice::One(slot))),
            _ => {
                // If any neighbour is forced, the first of those is in every pair.
                let mut firsts = if forced == 0 { free } else { forced & forced.wrapping_neg() };
                while firsts != 0 {
                    let first = firsts & firsts.wrapping_neg();
                    (firsts, free) = (firsts ^ first, free & !first);
                    let one = self.neighbours[first.trailing_zeros() as usize].slot;
                    for other in self.slots(takers(free, forced & !first)) {
                        emit(Choice::Two(one, other));
                    }
                }
            }
        }
    }

    /// What `choice` does to all states with the degrees of `state`.
    #[inline(always)]
    pub fn change(&self, state: S, choice: Choice) -> Change<S> {
        let rest = self.without_vertex(state);
        // A neighbour that has an edge already is full once it gets another.
        let filling = |slot| S::placed(slot, if rest.mate(slot) == slot { 0 } else { S::FULL });
        let (ends, filled) = match choice {
            Choice::Nothing => (None, S::default()),
            Choice::One(other) => (self.slot.map(|own| [own, other]), filling(other)),
            Choice::Two(one, other) => (Some([one, other]), filling(one) | filling(other)),
        };
        let (kept, vacated) = (self.kept, self.vacated);
        Change { kept, vacated, filled, ends, whole_cycle: self.whole_cycle }
    }

    #[inline(always)]
    fn without_vertex(&self, state: S) -> S {
        state & self.kept | self.vacated
    }

    /// Whether, after this step, every vertex still has free neighbours for the edges that it needs.
    #[inline(always)]
    pub fn is_viable(&self, state: S) -> bool {
        let (unfilled, untouched, none) = (state.unfilled(), !state.touched(), S::default());
        let mut is_viable = true;
        for AtRisk { own, neighbours, beyond } in &self.at_risk {
            let free = unfilled & *neighbours;
            let has = beyond + u32::from(free != none) + u32::from(free.without_lowest() != none);
            let needs = u32::from(unfilled & *own == *own) + u32::from(untouched & *own == *own);
            is_viable &= has >= needs;
        }
        is_viable
    }

    /// For each neighbour that was not swept yet, whether the step from `before` to `after` gave it
    /// an edge.
    pub fn edges_taken(&self, before: S, after: S) -> impl Iterator<Item = bool> {
        let before = self.without_vertex(before);
        self.neighbours.iter().map(move |&Neighbour { slot, .. }| {
            edges_needed::<S>(slot, after.mate(slot)) < edges_needed::<S>(slot, before.mate(slot))
        })
    }

    #[inline(always)]
    fn slots(&self, mut neighbours: u32) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            let neighbour = self.neighbours.get(neighbours.trailing_zeros() as usize)?;
            neighbours &= neighbours - 1;
            Some(neighbour.slot)
        })
    }
}

#[inline(always)]
fn edges_needed<S: Mates>(slot: u32, mate: u32) -> u32 {
    u32::from(mate != S::FULL) + u32::from(mate == slot)
}

/// The neighbours that can take a vertex's last edge.
#[inline(always)]
fn takers(free: u32, forced: u32) -> u32 {
    match forced {
        0 => free,
        _ if forced.is_power_of_two() => forced,
        _ => 0,
    }
}

/// Gives out the slots, and works out each step as the sweep comes to it.
pub struct Planner<'a> {
    graph: &'a Adjacency,
    /// The vertex in each slot, or `NONE`.
    frontier: Vec<u32>,
    /// For each vertex, how many of its neighbours are not swept.
    edges_left: Vec<u32>,
    is_swept: Vec<bool>,
    swept: usize,
}

impl<'a> Planner<'a> {
    pub fn new(graph: &'a Adjacency, width: u32) -> Self {
        Self {
            graph,
            frontier: vec![NONE; width as usize],
            edges_left: (0..graph.order()).map(|vertex| graph.degree(vertex) as u32).collect(),
            is_swept: vec![false; graph.order() as usize],
            swept: 0,
        }
    }

    pub fn sweep<S: Mates>(&mut self, vertex: u32) -> Step<S> {
        let (slot, mut steady) = (self.slot_of(vertex), S::MARKS);
        if let Some(slot) = slot {
            self.frontier[slot as usize] = NONE;
            steady = steady & !S::mark(slot);
        }
        self.is_swept[vertex as usize] = true;
        self.swept += 1;
        let mut neighbours = Vec::new();
        for neighbour in Vec::from_iter(self.unswept_neighbours(vertex)) {
            let slot = self.slot_of(neighbour).or(self.slot_of(NONE));
            let slot = slot.expect("there are as many slots as the order is wide");
            self.frontier[slot as usize] = neighbour;
            self.edges_left[neighbour as usize] -= 1;
            neighbours.push(Neighbour { slot, edges_left: self.edges_left[neighbour as usize] });
            steady = steady & !S::mark(slot);
        }
        let (mut all_full, mut seen) = (S::UNTOUCHED, self.swept);
        for (slot, _) in (0..).zip(&self.frontier).filter(|&(_, &vertex)| vertex != NONE) {
            all_full = all_full.with_mate(slot, S::FULL);
            seen += 1;
        }
        let whole_cycle = (seen == self.is_swept.len()).then_some(all_full);
        let own_bits = slot.map_or(S::default(), |slot| S::placed(slot, S::FULL));
        let (kept, vacated) = (!own_bits, S::UNTOUCHED & own_bits);
        Step {
            slot,
            kept,
            vacated,
            at_risk: self.at_risk(&neighbours),
            neighbours,
            whole_cycle,
            steady,
        }
    }

    /// Only a vertex that a step touches, or a neighbour of one, can newly be short.
    fn at_risk<S: Mates>(&self, touched: &[Neighbour]) -> Vec<AtRisk<S>> {
        let mut vertices = Vec::new();
        for neighbour in touched {
            let vertex = self.frontier[neighbour.slot as usize];
            vertices.push(vertex);
            // A hub is next to a large part of the graph, which is too much to go through each time.
            if self.graph.degree(vertex) <= MOST_NEIGHBOURS_WATCHED {
                vertices.extend(self.unswept_neighbours(vertex));
            }
        }
        vertices.sort_unstable();
        vertices.dedup();
        vertices.retain(|&vertex| self.graph.degree(vertex) <= MOST_NEIGHBOURS_WATCHED);
        let mut at_risk = Vec::new();
        for vertex in vertices {
            let own = self.slot_of(vertex).map_or(S::default(), S::mark);
            let mut risk = AtRisk { own, neighbours: S::default(), beyond: 0 };
            for neighbour in self.unswept_neighbours(vertex) {
                match self.slot_of(neighbour) {
                    Some(slot) => risk.neighbours = risk.neighbours | S::mark(slot),
                    None => risk.beyond += 1,
                }
            }
            if risk.beyond < 2 && risk.neighbours != S::default() {
                at_risk.push(risk);
            }
        }
        at_risk
    }

    pub fn slot_of(&self, vertex: u32) -> Option<u32> {
        self.frontier.iter().position(|&other| other == vertex).map(|slot| slot as u32)
    }

    fn unswept_neighbours(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let neighbours = self.graph.neighbours(vertex).iter().copied();
        neighbours.filter(|&neighbour| !self.is_swept[neighbour as usize])
    }
}
