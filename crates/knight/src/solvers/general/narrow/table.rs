//! The ways in which a cycle can cross one part of a graph, and those of two parts together.

use super::super::effort::{Effort, Spent};
use crate::adjacency::Adjacency;
use crate::mates::{Mates, StateTable};

/// Testing whether two states fit together is that much quicker than a step of a search.
pub const TESTS_A_STEP: u64 = 16;
/// One in each slot.
const ONES: u64 = u64::MARKS >> 3;

/// A vertex of a part.
#[derive(Clone, Copy)]
pub struct Slot {
    pub vertex: u32,
    /// How many of its edges are not in the part. With none, it is full in every state.
    pub edges_outside: u32,
}

/// A set of edges, and the states that the edges of a cycle among them can be in.
#[derive(Default)]
pub struct Table {
    pub slots: Vec<Slot>,
    pub states: Vec<u64>,
    /// How many vertices its edges touch, on its boundary or within.
    pub vertices: u32,
}

/// For a state of a joined table, the places of two states that it was made from.
pub type Origin = [u32; 2];

impl Table {
    /// Its first state leaves the edge out, and its second takes it.
    pub fn of_edge(ends: [u32; 2], graph: &Adjacency) -> Self {
        let slot = |vertex| Slot { vertex, edges_outside: graph.degree(vertex) as u32 - 1 };
        let states = vec![u64::UNTOUCHED, u64::UNTOUCHED.linked(0, 1)];
        Self { slots: ends.map(slot).to_vec(), states, vertices: 2 }
    }

    /// The vertices that it shares with other parts, each with the number of its slot.
    pub fn boundary(&self) -> impl Iterator<Item = (u32, Slot)> {
        (0..).zip(self.slots.iter().copied()).filter(|(_, slot)| slot.edges_outside > 0)
    }

    /// Its states, with each vertex of its boundary moved to its place in `slots`.
    fn moved_to(&self, slots: &[Slot]) -> Vec<u64> {
        let mut new_slot = [u64::FULL; u64::FULL as usize + 1];
        for (old, slot) in self.boundary() {
            let new = slots.iter().position(|other| other.vertex == slot.vertex);
            new_slot[old as usize] = new.expect("the slots hold the boundary") as u32;
        }
        let old_slots: Vec<u32> = self.boundary().map(|(old, _)| old).collect();
        let mut moved = vec![u64::UNTOUCHED; self.states.len()];
        for (moved, state) in moved.iter_mut().zip(&self.states) {
            for &old in &old_slots {
                *moved =
                    moved.with_mate(new_slot[old as usize], new_slot[state.mate(old) as usize]);
            }
        }
        moved
    }
}

/// The table of two parts together, with the origin of each state. Their boundaries must fit in
/// one state. Returns `None` if it would have more than `most_states`.
pub fn join(
    parts: [&Table; 2],
    graph: &Adjacency,
    most_states: usize,
    found: &mut StateTable<u64, Origin>,
    effort: &mut Effort,
) -> Result<Option<(Table, Vec<Origin>)>, Spent> {
    let mut slots: Vec<Slot> = parts[0].boundary().map(|(_, slot)| slot).collect();
    let mut vertices = parts[0].vertices + parts[1].vertices;
    for (_, slot) in parts[1].boundary() {
        match slots.iter_mut().find(|other| other.vertex == slot.vertex) {
            Some(shared) => {
                shared.edges_outside -= graph.degree(slot.vertex) as u32 - slot.edges_outside;
                vertices -= 1;
            }
            None => slots.push(slot),
        }
    }
    // The degrees of all slots are added and tested at once. With these added to their sums, a
    // slot's mark is set if it has more than two edges, or enough to reach two with those outside.
    let too_many = 5 * ONES;
    let mut enough = u64::MARKS;
    let mut all_full = u64::UNTOUCHED;
    for (number, slot) in (0..).zip(&slots) {
        enough -= u64::from(2u32.saturating_sub(slot.edges_outside)) << (number * u64::SLOT_BITS);
        all_full = all_full.with_mate(number, u64::FULL);
    }
    let whole_cycle = (vertices == graph.order()).then_some(all_full);

    let [firsts, seconds] = parts.map(|part| part.moved_to(&slots));
    let second_degrees: Vec<u64> = seconds.iter().map(|&state| degrees(state)).collect();
    found.clear(firsts.len().max(seconds.len()));
    for (first_place, &first) in (0..).zip(&firsts) {
        let (first_degrees, mut fitting) = (degrees(first), 0);
        for (second_place, &second_degrees) in second_degrees.iter().enumerate() {
            let sum = first_degrees + second_degrees;
            if ((sum + too_many) | !(sum + enough)) & u64::MARKS != 0 {
                continue;
            }
            fitting += 1;
            let (state, cycles) = overlay(first, seconds[second_place]);
            if cycles == 0 || (cycles == 1 && Some(state) == whole_cycle) {
                found.insert(state, [first_place, second_place as u32], |_| {});
            }
        }
        effort.steps(1 + fitting + seconds.len() as u64 / TESTS_A_STEP)?;
        if found.entries().len() > most_states {
            return Ok(None);
        }
    }
    let (states, origins) = found.entries().iter().copied().unzip();
    Ok(Some((Table { slots, states, vertices }, origins)))
}

/// How many edges each slot has.
#[inline]
fn degrees(state: u64) -> u64 {
    (state.touched() >> 3) + ((state.unfilled() ^ u64::MARKS) >> 3)
}

/// The state with the paths of both, and how many cycles they close between them.
#[inline]
fn overlay(mut state: u64, other: u64) -> (u64, u32) {
    let (mut ends, mut cycles) = (other.touched() & other.unfilled(), 0);
    while ends != 0 {
        let one = ends.trailing_zeros() / u64::SLOT_BITS;
        let far = other.mate(one);
        cycles += u32::from(state.mate(one) == far);
        state = state.linked(one, far);
        ends &= !(u64::mark(one) | u64::mark(far));
    }
    let filled = (other.unfilled() ^ u64::MARKS) >> 3;
    (state | (filled * u64::from(u64::FULL)), cycles)
}
