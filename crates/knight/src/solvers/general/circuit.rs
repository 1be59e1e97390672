//! A tour problem as the search for a cycle through every vertex of a plain graph.
//!
//! A path becomes a cycle through a short chain of new vertices, which leads from any end to the
//! start. Under a sequence of two turns each square becomes three vertices in a row: the outer ones
//! have the moves of one turn each, so a path that comes in by one piece must leave by the other.
//! A fixed edge gets a new vertex in its middle, which a cycle can reach in no other way.

use tourlab_board::{Finish, Square};
use tourlab_search::Run;

use super::effort::Effort;
use super::model::Model;
use crate::adjacency::{Adjacency, NONE};

pub struct Circuit<'a> {
    model: &'a Model<'a>,
    /// `None` for a closed tour of one piece, which is a cycle as it stands.
    built: Option<Adjacency>,
    has_chain: bool,
    /// The vertices for each square.
    width: u32,
}

impl<'a> Circuit<'a> {
    /// For one or two turns, and two or more vertices.
    pub fn build(model: &'a Model<'a>, ends: &[u32], run: &Run) -> Option<Self> {
        let (circuit, fixed) = (Self::without_fixed_edges(model, ends, run)?, model.fixed_edges());
        if fixed.is_empty() {
            return Some(circuit);
        }
        let graph = circuit.graph();
        let fill = |vertex: u32, row: &mut Vec<u32>| {
            if let Some(middle) = vertex.checked_sub(graph.order()) {
                return row.extend(fixed[middle as usize]);
            }
            let first = row.len();
            for &to in graph.neighbours(vertex) {
                let middle = fixed.binary_search(&[vertex.min(to), vertex.max(to)]);
                row.push(middle.map_or(to, |middle| graph.order() + middle as u32));
            }
            row[first..].sort_unstable();
        };
        let order = graph.order() + fixed.len() as u32;
        let built = Adjacency::from_rows(order, graph.arc_count(), || run.should_stop(), fill)?;
        Some(Self { built: Some(built), ..circuit })
    }

    fn without_fixed_edges(model: &'a Model<'a>, ends: &[u32], run: &Run) -> Option<Self> {
        let (order, width) = (model.order(), 2 * model.period() as u32 - 1);
        if width == 1 && order > 2 && model.problem.finish() == Finish::Closed {
            return Some(Self { model, built: None, has_chain: false, width });
        }
        let port = |vertex: u32, turn: u32| vertex * width + turn % 2 * (width - 1);
        let (entrance, hub) = (port(model.start, 1), order * width);
        // An even number of vertices in all keeps a bipartite graph so.
        let last = hub + 1 + hub % 2;
        let exits = || ends.iter().map(|&end| port(end, order - 1));
        let mut exits_left = exits().peekable();
        let arcs = model.layers[..model.period()].iter().map(Adjacency::arc_count).sum::<usize>()
            + 2 * (ends.len() + (hub - order) as usize + 3);
        let fill = |vertex: u32, row: &mut Vec<u32>| match vertex {
            _ if vertex == hub => row.extend(exits().chain([hub + 1])),
            _ if vertex == last => row.extend([entrance, last - 1]),
            _ if vertex > hub => row.extend([vertex - 1, vertex + 1]),
            _ if width > 1 && vertex % width == 1 => row.extend([vertex - 1, vertex + 1]),
            _ => {
                let (square, turn, first) = (vertex / width, vertex % width / 2, row.len());
                let moves = model.turn(turn as usize).neighbours(square);
                // The start is entered from the chain alone.
                let is_open = |&to: &u32| vertex != entrance && to != entrance || width == 1;
                row.extend(moves.iter().map(|&to| port(to, turn)).filter(is_open));
                if width > 1 {
                    let middle = square * width + 1;
                    row.insert(first + row[first..].partition_point(|&to| to < middle), middle);
                }
                row.extend(exits_left.next_if_eq(&vertex).map(|_| hub));
                row.extend((vertex == entrance).then_some(last));
            }
        };
        let built = Adjacency::from_rows(last + 1, arcs, || run.should_stop(), fill)?;
        Some(Self { model, built: Some(built), has_chain: true, width })
    }

    pub fn graph(&self) -> &Adjacency {
        self.built.as_ref().unwrap_or(self.model.union())
    }

    /// The vertex to follow a cycle from: the start, or the first of the chain.
    pub fn origin(&self) -> u32 {
        if self.has_chain { self.model.order() * self.width } else { self.model.start }
    }

    /// Whether a vertex is of the chain, or the middle of a fixed edge.
    pub fn is_in_chain(&self, vertex: u32) -> bool {
        vertex >= self.model.order() * self.width
    }

    /// The square of a vertex that is not in the chain.
    pub fn square(&self, vertex: u32) -> Square {
        self.model.square(vertex / self.width)
    }

    /// How many tours each cycle stands for.
    pub fn directions(&self) -> u64 {
        if self.has_chain { 1 } else { 2 }
    }

    /// What to call a vertex in a reason.
    pub fn name(&self, vertex: u32) -> String {
        match vertex / self.width {
            square if square < self.model.order() => self.model.name(square).to_string(),
            _ if self.model.fixed_edges().is_empty() => "the end of the tour".to_owned(),
            _ => "a fixed edge or the end of the tour".to_owned(),
        }
    }

    /// Keeps the path in `links`, if it is the longest yet.
    pub fn offer(&self, links: &[[u32; 2]], effort: &mut Effort) {
        let path = self.path(links);
        if path.len() > effort.longest.len() {
            effort.longest = path;
        }
    }

    /// The path of the problem that follows `links` from the start, for as far as they are one.
    pub fn path(&self, links: &[[u32; 2]]) -> Vec<u32> {
        let origin = self.origin();
        let onward = |&(before, at): &(u32, u32)| {
            let [a, b] = links[at as usize];
            let next = if a == before || a == NONE { b } else { a };
            let next = if at == origin && self.is_in_chain(at) { origin + 1 } else { next };
            ([a, b].contains(&next) && ![NONE, origin, before].contains(&next))
                .then_some((at, next))
        };
        let steps = std::iter::successors(Some((NONE, origin)), onward).map(|(_, at)| at);
        let mut vertices = steps.filter(|&vertex| !self.is_in_chain(vertex));
        if self.width == 1 {
            return vertices.collect();
        }
        let mut path = Vec::new();
        while let Some(square) = vertices.next().map(|port| port / self.width) {
            path.push(square);
            if vertices.by_ref().take(2).any(|vertex| vertex / self.width != square) {
                break;
            }
        }
        path
    }
}
