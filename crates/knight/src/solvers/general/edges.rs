//! Edges that are in the cycle, out of it or open, and all that follows from them.
//!
//! A vertex that needs all its open edges takes them, one that has two drops the rest, and the edge
//! that would close a path too early is dropped. The rules are Rubin's (1974).

use super::effort::{Effort, Spent};
use crate::adjacency::{Adjacency, NONE};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Open,
    In,
    Out,
}

#[derive(Clone, Copy)]
pub struct Vertex {
    /// How many of its edges are open.
    pub open: u32,
    /// How many more it must take.
    pub needs: u32,
    /// The other end of the path that ends here.
    mate: u32,
    /// Its place in `unfinished`.
    place: u32,
}

pub struct Change {
    pub ends: [u32; 2],
    arc: u32,
    /// The far ends of the two paths that an edge joined.
    mates: [u32; 2],
}

pub struct Edges<'a> {
    pub graph: &'a Adjacency,
    pub states: Vec<State>,
    pub vertices: Vec<Vertex>,
    pub trail: Vec<Change>,
    /// Each arc's opposite.
    twins: Vec<u32>,
    /// The vertices that need an edge come first.
    ranking: Vec<u32>,
    unfinished: usize,
    taken: u32,
    pending: Vec<u32>,
}

impl<'a> Edges<'a> {
    pub fn new(graph: &'a Adjacency, effort: &mut Effort) -> Result<Self, Spent> {
        let all = 0..graph.order();
        // Rows ascend, so the arcs into a vertex turn up in the order of those out of it.
        let mut next: Vec<_> = all.clone().map(|vertex| graph.arcs(vertex).start as u32).collect();
        let (mut twins, mut vertices) = (Vec::with_capacity(graph.arc_count()), Vec::new());
        for vertex in all.clone() {
            effort.examine(graph.degree(vertex))?;
            for &to in graph.neighbours(vertex) {
                twins.push(next[to as usize]);
                next[to as usize] += 1;
            }
            let open = graph.degree(vertex) as u32;
            vertices.push(Vertex { open, needs: 2, mate: vertex, place: vertex });
        }
        Ok(Self {
            graph,
            states: vec![State::Open; twins.len()],
            trail: Vec::with_capacity(twins.len() / 2),
            twins,
            ranking: all.clone().collect(),
            unfinished: vertices.len(),
            vertices,
            taken: 0,
            pending: all.filter(|&vertex| graph.degree(vertex) <= 2).collect(),
        })
    }

    /// The vertices that need an edge. With none, the cycle is whole.
    pub fn unfinished(&self) -> &[u32] {
        &self.ranking[..self.unfinished]
    }

    /// Puts an open arc out of `from` in the cycle. Both its ends must need an edge.
    pub fn take(&mut self, from: u32, arc: usize) {
        let ends = [from, self.graph.target(arc)];
        let mates = ends.map(|end| self.vertices[end as usize].mate);
        self.set(arc, State::In);
        self.trail.push(Change { ends, arc: arc as u32, mates });
        self.taken += 1;
        for end in ends {
            let vertex = &mut self.vertices[end as usize];
            (vertex.open, vertex.needs) = (vertex.open - 1, vertex.needs - 1);
            if vertex.needs == 0 {
                let place = vertex.place as usize;
                self.unfinished -= 1;
                self.ranking.swap(place, self.unfinished);
                self.vertices[self.ranking[place] as usize].place = place as u32;
                self.vertices[end as usize].place = self.unfinished as u32;
                self.pending.push(end);
            }
        }
        let [a, b] = mates;
        (self.vertices[a as usize].mate, self.vertices[b as usize].mate) = (b, a);
        if self.taken + 1 < self.graph.order()
            && let Some(closing) = self.graph.arc_between(a, b)
            && self.states[closing] == State::Open
        {
            self.discard(a, closing);
        }
    }

    /// Rules out an open arc out of `from`.
    pub fn discard(&mut self, from: u32, arc: usize) {
        let ends = [from, self.graph.target(arc)];
        self.set(arc, State::Out);
        self.trail.push(Change { ends, arc: arc as u32, mates: [NONE; 2] });
        for end in ends {
            let vertex = &mut self.vertices[end as usize];
            vertex.open -= 1;
            if vertex.open <= vertex.needs && vertex.needs > 0 {
                self.pending.push(end);
            }
        }
    }

    fn set(&mut self, arc: usize, state: State) {
        (self.states[arc], self.states[self.twins[arc] as usize]) = (state, state);
    }

    /// Draws every conclusion. Returns the vertex that is left short of edges, if one is.
    pub fn propagate(&mut self, effort: &mut Effort) -> Result<Option<u32>, Spent> {
        while let Some(vertex) = self.pending.pop() {
            let arcs = self.graph.arcs(vertex);
            effort.examine(arcs.len())?;
            for arc in arcs {
                let Vertex { open, needs, .. } = self.vertices[vertex as usize];
                if open == 0 || open < needs {
                    break;
                }
                if self.states[arc] != State::Open {
                    continue;
                }
                if needs == 0 || self.vertices[self.graph.target(arc) as usize].needs == 0 {
                    self.discard(vertex, arc);
                } else {
                    self.take(vertex, arc);
                }
            }
            if self.vertices[vertex as usize].needs > 0 {
                self.pending.clear();
                return Ok(Some(vertex));
            }
        }
        Ok(None)
    }

    pub fn undo_to(&mut self, changes: usize) {
        while self.trail.len() > changes {
            let Some(Change { ends, arc, mates }) = self.trail.pop() else { break };
            self.set(arc as usize, State::Open);
            ends.iter().for_each(|&end| self.vertices[end as usize].open += 1);
            if mates[0] == NONE {
                continue;
            }
            self.taken -= 1;
            for (end, mate) in ends.into_iter().zip(mates) {
                self.vertices[mate as usize].mate = end;
                self.unfinished += usize::from(self.vertices[end as usize].needs == 0);
                self.vertices[end as usize].needs += 1;
            }
        }
    }

    /// The graph without the edges that are out.
    pub fn remaining(&self, effort: &Effort) -> Result<Adjacency, Spent> {
        let fill = |vertex, row: &mut Vec<u32>| {
            let live = self.graph.arcs(vertex).filter(|&arc| self.states[arc] != State::Out);
            row.extend(live.map(|arc| self.graph.target(arc)));
        };
        Adjacency::from_rows(self.graph.order(), 0, || effort.run.should_stop(), fill).ok_or(Spent)
    }

    /// The edges that are in, as two links at each vertex.
    pub fn links(&self) -> Vec<[u32; 2]> {
        let links = |vertex| {
            let mut taken = self.graph.arcs(vertex).filter(|&arc| self.states[arc] == State::In);
            [(); 2].map(|()| taken.next().map_or(NONE, |arc| self.graph.target(arc)))
        };
        (0..self.graph.order()).map(links).collect()
    }
}
