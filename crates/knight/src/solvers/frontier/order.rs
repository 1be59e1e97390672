//! The order in which to sweep the vertices, so that the frontier stays narrow.
//!
//! The frontier is the vertices that are not swept yet and have a neighbour that is. The states
//! grow about threefold with each vertex in it, so the order matters more than anything else.

use std::ops::Range;

use super::super::general::circuit::Circuit;
use crate::adjacency::Adjacency;
use crate::mates::Mates;

/// The most vertices that a frontier can have.
pub const WIDEST: u32 = u128::SLOTS;
const GROWTH_PER_SLOT: f64 = 3.0;
/// Greedy orders are tried from as many first vertices as take about this many steps in all.
const GREEDY_STEPS: u32 = 1 << 13;
const MOST_GREEDY_TRIES: u32 = 32;

pub struct Order {
    pub vertices: Vec<u32>,
    /// The most vertices in its frontier.
    pub width: u32,
    /// A guess at the states of all steps together.
    pub cost: f64,
}

/// The best of a few orders, or `None` if all are wider than [`WIDEST`]. `graph` is the circuit's,
/// or what is left of that.
pub fn best(circuit: &Circuit, graph: &Adjacency) -> Option<Order> {
    cheapest(straight_orders(circuit, graph).chain(greedy_orders(circuit, graph)))
}

/// Whether [`best`] would find an order. This stops at the first that is narrow enough.
pub fn exists(circuit: &Circuit, graph: &Adjacency) -> bool {
    straight_orders(circuit, graph).chain(greedy_orders(circuit, graph)).next().is_some()
}

/// The best of the orders that go rank by rank or file by file, if any is narrow enough.
pub fn straight(circuit: &Circuit, graph: &Adjacency) -> Option<Order> {
    cheapest(straight_orders(circuit, graph))
}

fn straight_orders(circuit: &Circuit, graph: &Adjacency) -> impl Iterator<Item = Order> {
    let (squares, chain) = squares_and_chain(circuit, graph);
    // The hub can be next to any vertex, so it goes last.
    let hub = squares..graph.order().min(squares + 1);
    let mut sweep = Vec::from_iter(0..squares);
    // The ranks go up and then down, and after them the files.
    (0..4).filter_map(move |direction| {
        if direction == 2 {
            sweep.sort_by_key(|&vertex| circuit.square(vertex).x);
        }
        let order = along(graph, chain.clone().chain(sweep.iter().copied()).chain(hub.clone()));
        sweep.reverse();
        order
    })
}

fn greedy_orders(circuit: &Circuit, graph: &Adjacency) -> impl Iterator<Item = Order> {
    let (squares, chain) = squares_and_chain(circuit, graph);
    let tries = (GREEDY_STEPS / squares).clamp(1, MOST_GREEDY_TRIES.min(squares));
    (0..tries).flat_map(move |number| {
        let order = greedy(graph, chain.clone().chain([number * squares / tries]));
        // Where a sweep ends is far from all else, so that is a good place to begin another.
        let from_its_end = order.as_ref().and_then(|order| {
            let last = order.vertices.iter().rev().copied().find(|&vertex| vertex < squares);
            greedy(graph, chain.clone().chain(last))
        });
        order.into_iter().chain(from_its_end)
    })
}

/// How many vertices are squares, and the chain that turns a path into a cycle, without its hub.
/// The chain has no choice of edges, so every order begins with it.
fn squares_and_chain(circuit: &Circuit, graph: &Adjacency) -> (u32, Range<u32>) {
    let squares = (0..graph.order()).filter(|&vertex| !circuit.is_in_chain(vertex)).count() as u32;
    (squares, squares + 1..graph.order())
}

fn cheapest(orders: impl Iterator<Item = Order>) -> Option<Order> {
    orders.min_by(|a, b| a.cost.total_cmp(&b.cost))
}

/// The order of these vertices, unless it is too wide.
pub fn along(graph: &Adjacency, vertices: impl Iterator<Item = u32>) -> Option<Order> {
    let mut sweep = Sweep::new(graph);
    for vertex in vertices {
        sweep.take(vertex)?;
    }
    Some(sweep.order)
}

/// After `firsts`, always the vertex of the frontier that adds fewest to it, and of those the oldest.
fn greedy(graph: &Adjacency, firsts: impl Iterator<Item = u32>) -> Option<Order> {
    let mut sweep = Sweep::new(graph);
    for vertex in firsts {
        sweep.take(vertex)?;
    }
    while let Some(&next) =
        sweep.frontier.iter().min_by_key(|&&vertex| sweep.unseen[vertex as usize])
    {
        sweep.take(next)?;
    }
    // Removing edges can have cut the graph in two. It then has no cycle, which any order will show.
    for vertex in 0..graph.order() {
        if !sweep.is_taken[vertex as usize] {
            sweep.take(vertex)?;
        }
    }
    Some(sweep.order)
}

struct Sweep<'a> {
    graph: &'a Adjacency,
    order: Order,
    frontier: Vec<u32>,
    is_taken: Vec<bool>,
    is_seen: Vec<bool>,
    /// For each vertex, how many neighbours are neither taken nor in the frontier.
    unseen: Vec<u32>,
}

impl<'a> Sweep<'a> {
    fn new(graph: &'a Adjacency) -> Self {
        let vertices = graph.order() as usize;
        Self {
            graph,
            order: Order { vertices: Vec::with_capacity(vertices), width: 0, cost: 0.0 },
            frontier: Vec::new(),
            is_taken: vec![false; vertices],
            is_seen: vec![false; vertices],
            unseen: (0..graph.order()).map(|vertex| graph.degree(vertex) as u32).collect(),
        }
    }

    /// Returns `None` if the frontier grows too wide.
    fn take(&mut self, vertex: u32) -> Option<()> {
        for &seen in [vertex].iter().chain(self.graph.neighbours(vertex)) {
            if !std::mem::replace(&mut self.is_seen[seen as usize], true) {
                self.frontier.push(seen);
                for &neighbour in self.graph.neighbours(seen) {
                    self.unseen[neighbour as usize] -= 1;
                }
            }
        }
        self.frontier.retain(|&other| other != vertex);
        self.is_taken[vertex as usize] = true;
        self.order.vertices.push(vertex);
        self.order.width = self.order.width.max(self.frontier.len() as u32);
        self.order.cost += GROWTH_PER_SLOT.powi(self.frontier.len() as i32);
        (self.order.width <= WIDEST).then_some(())
    }
}
