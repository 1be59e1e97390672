//! Deciding a graph of small treewidth by dynamic programming.
//!
//! Every edge begins as a part of its own, with a table of the ways in which a cycle can cross it.
//! The vertices are then taken in turn (`order`), and all parts that meet at one are joined
//! (`table`). A table's size depends only on the boundary of its part, so for graphs of one width
//! the time is linear in their size. Each state remembers the two that it was made from, which
//! leads from the last table back to the edges of a cycle.

mod order;
mod table;

use self::table::{Origin, TESTS_A_STEP, Table, join};
use super::effort::{Effort, Spent};
use crate::adjacency::{Adjacency, Links, NONE, link};
use crate::mates::{Mates, StateTable};

/// A vertex and this many neighbours fill the slots of a state.
pub const WIDEST: usize = u64::SLOTS as usize - 1;

/// A state takes up to this much in the tables that are at work, while the hash table grows.
const BYTES_PER_NEW_STATE: usize = 128;

pub enum Decided {
    Cycle(Links),
    NoCycle,
    /// The tables would outgrow their memory.
    TooLarge,
    /// It has had its steps.
    Paused,
}

/// How a part came to be.
enum Source {
    Edge([u32; 2]),
    Join { parts: [usize; 2], origins: Vec<Origin> },
}

struct Part {
    source: Source,
    /// `None` once it is within a larger part.
    table: Option<Table>,
}

pub struct Narrow<'a> {
    graph: &'a Adjacency,
    /// The vertices that are still to be taken.
    order: std::vec::IntoIter<u32>,
    parts: Vec<Part>,
    /// For each vertex, the parts that have had it on their boundary.
    parts_at: Vec<Vec<usize>>,
    scratch: StateTable<u64, Origin>,
    bytes_left: usize,
}

impl<'a> Narrow<'a> {
    /// Returns `None` if it finds no decomposition as narrow as `widest`, which is at most [`WIDEST`].
    /// Every vertex must have two edges or more. Its tables will take no more than `bytes`.
    pub fn new(
        graph: &'a Adjacency,
        widest: usize,
        bytes: usize,
        effort: &mut Effort,
    ) -> Result<Option<Self>, Spent> {
        let order = order::least_fill_in(graph, widest, effort)?;
        if order.len() < graph.order() as usize {
            return Ok(None);
        }
        Self::in_order(graph, order, bytes, effort).map(Some)
    }

    /// Takes the vertices in `order`, which must be no wider than [`WIDEST`].
    pub fn in_order(
        graph: &'a Adjacency,
        order: Vec<u32>,
        bytes: usize,
        effort: &mut Effort,
    ) -> Result<Self, Spent> {
        let (mut parts, mut parts_at) = (Vec::new(), vec![Vec::new(); order.len()]);
        for one in 0..graph.order() {
            effort.steps(graph.degree(one) as u64)?;
            for &other in graph.neighbours(one).iter().filter(|&&other| other < one) {
                parts_at[one as usize].push(parts.len());
                parts_at[other as usize].push(parts.len());
                let table = Some(Table::of_edge([one, other], graph));
                parts.push(Part { source: Source::Edge([one, other]), table });
            }
        }
        let (order, scratch) = (order.into_iter(), StateTable::default());
        Ok(Self { graph, order, parts, parts_at, scratch, bytes_left: bytes })
    }

    /// Goes on for about `steps`. Call it again only after a pause.
    pub fn resume(&mut self, steps: u64, effort: &mut Effort) -> Result<Decided, Spent> {
        let until = effort.meter.nodes().saturating_add(steps);
        while let Some(&vertex) = self.order.as_slice().first() {
            let mut meeting = std::mem::take(&mut self.parts_at[vertex as usize]);
            meeting.retain(|&part| self.parts[part].table.is_some());
            // The small tables go first, so that a large one is passed over only once.
            meeting.sort_by_key(|&part| self.states_of(part));
            let &[first, second, ..] = &*meeting else {
                self.order.next();
                continue;
            };
            // One join can take far longer than a turn, so it waits for a turn that is long enough.
            let tests = self.states_of(first) as u64 * self.states_of(second) as u64;
            let is_paused = effort.meter.nodes().saturating_add(tests / TESTS_A_STEP) > until;
            self.parts_at[vertex as usize] = meeting;
            if is_paused {
                return Ok(Decided::Paused);
            }
            if let Some(decided) = self.join([first, second], effort)? {
                return Ok(decided);
            }
        }
        Ok(Decided::Cycle(self.trace()))
    }

    fn states_of(&self, part: usize) -> usize {
        self.parts[part].table.as_ref().map_or(0, |table| table.states.len())
    }

    /// Makes one part of two. Returns what is decided if that ends the work.
    fn join(&mut self, parts: [usize; 2], effort: &mut Effort) -> Result<Option<Decided>, Spent> {
        let tables = parts.map(|part| self.parts[part].table.take().unwrap_or_default());
        let most_states = self.bytes_left / BYTES_PER_NEW_STATE;
        let joined = join(tables.each_ref(), self.graph, most_states, &mut self.scratch, effort)?;
        let Some((table, origins)) = joined else { return Ok(Some(Decided::TooLarge)) };
        if table.states.is_empty() {
            return Ok(Some(Decided::NoCycle));
        }
        // The origins stay to the end, and the states until their part is joined to another.
        for (&part, table) in parts.iter().zip(&tables) {
            if matches!(self.parts[part].source, Source::Join { .. }) {
                self.bytes_left += size_of_val(&*table.states);
            }
        }
        self.bytes_left -= size_of_val(&*origins) + size_of_val(&*table.states);
        for (_, slot) in table.boundary() {
            self.parts_at[slot.vertex as usize].push(self.parts.len());
        }
        self.parts.push(Part { source: Source::Join { parts, origins }, table: Some(table) });
        Ok(None)
    }

    /// The last part is the whole graph, and its one state has every vertex full. This finds the
    /// edges that put it into that state.
    fn trace(&self) -> Links {
        let mut links = vec![[NONE; 2]; self.graph.order() as usize];
        let mut pending = vec![(self.parts.len() - 1, 0)];
        while let Some((part, state)) = pending.pop() {
            match &self.parts[part].source {
                Source::Join { parts, origins } => {
                    pending.extend(parts.iter().copied().zip(origins[state as usize]));
                }
                Source::Edge(ends) if state == 1 => link(&mut links, *ends),
                Source::Edge(_) => {}
            }
        }
        links
    }
}
