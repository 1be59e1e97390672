//! The edges that are decided, in the order of their deciding, and why.

use crate::adjacency::{Adjacency, Links, NONE, link};

/// The claim that an edge is in the cycle, or that it is not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Literal(u32);

impl Literal {
    pub fn new(edge: usize, is_in: bool) -> Self {
        Self(2 * edge as u32 + u32::from(is_in))
    }

    pub fn edge(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_in(self) -> bool {
        self.0 % 2 == 1
    }

    /// Its place in a table with two entries for each edge.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl std::ops::Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Why a literal holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// It was chosen, or holds whatever is chosen.
    Choice,
    /// This vertex has two edges in, so its others are out.
    Full(u32),
    /// This vertex has all but two edges out, so those two are in.
    Starved(u32),
    /// All other literals of this clause are false.
    Clause(u32),
}

#[derive(Clone, Copy)]
pub struct Assignment {
    pub level: u32,
    pub cause: Cause,
}

#[derive(Clone, Copy)]
pub struct Vertex {
    /// How many of its edges are in.
    pub taken: u32,
    /// How many are not out.
    pub left: u32,
}

pub struct Trail<'a> {
    pub graph: &'a Adjacency,
    pub ends: Vec<[u32; 2]>,
    /// The edge of each arc.
    edges: Vec<u32>,
    /// For each literal, whether it holds.
    truths: Vec<bool>,
    pub assignments: Vec<Assignment>,
    pub vertices: Vec<Vertex>,
    pub literals: Vec<Literal>,
    /// Where each level but the first begins in `literals`.
    pub level_starts: Vec<usize>,
}

impl<'a> Trail<'a> {
    pub fn new(graph: &'a Adjacency) -> Self {
        let (mut ends, mut edges) = (Vec::new(), vec![NONE; graph.arc_count()]);
        for one in 0..graph.order() {
            for arc in graph.arcs(one).filter(|&arc| graph.target(arc) < one) {
                let other = graph.target(arc);
                let back = graph.arc_between(other, one).expect("an edge goes both ways");
                (edges[arc], edges[back]) = (ends.len() as u32, ends.len() as u32);
                ends.push([one, other]);
            }
        }
        let vertex = |vertex| Vertex { taken: 0, left: graph.degree(vertex) as u32 };
        Self {
            graph,
            edges,
            truths: vec![false; 2 * ends.len()],
            assignments: vec![Assignment { level: 0, cause: Cause::Choice }; ends.len()],
            vertices: (0..graph.order()).map(vertex).collect(),
            literals: Vec::with_capacity(ends.len()),
            level_starts: Vec::new(),
            ends,
        }
    }

    #[inline]
    pub fn holds(&self, literal: Literal) -> bool {
        self.truths[literal.index()]
    }

    #[inline]
    pub fn is_open(&self, edge: usize) -> bool {
        !(self.truths[2 * edge] | self.truths[2 * edge + 1])
    }

    #[inline]
    pub fn edge_of(&self, arc: usize) -> usize {
        self.edges[arc] as usize
    }

    /// The edges at a vertex.
    #[inline]
    pub fn edges_at(&self, vertex: u32) -> impl Iterator<Item = usize> {
        self.edges[self.graph.arcs(vertex)].iter().map(|&edge| edge as usize)
    }

    /// How many choices are in force.
    #[inline]
    pub fn level(&self) -> u32 {
        self.level_starts.len() as u32
    }

    #[inline]
    pub fn level_of(&self, literal: Literal) -> u32 {
        self.assignments[literal.edge()].level
    }

    #[inline]
    pub fn assign(&mut self, literal: Literal, cause: Cause) {
        self.truths[literal.index()] = true;
        self.assignments[literal.edge()] = Assignment { level: self.level(), cause };
        self.literals.push(literal);
        for end in self.ends[literal.edge()] {
            let vertex = &mut self.vertices[end as usize];
            vertex.taken += u32::from(literal.is_in());
            vertex.left -= u32::from(!literal.is_in());
        }
    }

    /// Takes back the latest literal.
    #[inline]
    pub fn pop(&mut self) -> Option<Literal> {
        let literal = self.literals.pop()?;
        self.truths[literal.index()] = false;
        for end in self.ends[literal.edge()] {
            let vertex = &mut self.vertices[end as usize];
            vertex.taken -= u32::from(literal.is_in());
            vertex.left += u32::from(!literal.is_in());
        }
        Some(literal)
    }

    /// The edges that are in, as two links at each vertex.
    pub fn links(&self) -> Links {
        let mut links = vec![[NONE; 2]; self.vertices.len()];
        for literal in self.literals.iter().filter(|literal| literal.is_in()) {
            link(&mut links, self.ends[literal.edge()]);
        }
        links
    }
}
