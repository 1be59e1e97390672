//! One depth-first pass that finds what can be reached, the two sides of a bipartite graph, and the
//! cut vertices (Hopcroft and Tarjan's low points).

use std::ops::Range;

use super::effort::{Effort, Spent};
use crate::adjacency::Adjacency;

/// The vertices that only `gate` joins to the root. Each part that hangs on the root is one too.
pub struct Pocket {
    pub gate: u32,
    /// One of them.
    pub sample: u32,
    /// Their numbers in the order of the pass.
    pub numbers: Range<u32>,
}

struct Frame {
    vertex: u32,
    arc: u32,
    low: u32,
}

#[derive(Default)]
pub struct Survey {
    /// For each vertex, twice its number from 1 plus its side, or 0 if it was not reached.
    marks: Vec<u32>,
    stack: Vec<Frame>,
    /// How many vertices lie on the root's side, and on the other.
    pub sides: [u32; 2],
    pub is_bipartite: bool,
    /// The innermost come first.
    pub pockets: Vec<Pocket>,
}

impl Survey {
    pub fn make(
        &mut self,
        graph: &Adjacency,
        root: u32,
        is_live: impl Fn(usize) -> bool,
        effort: &mut Effort,
    ) -> Result<(), Spent> {
        self.marks.clear();
        self.marks.resize(graph.order() as usize, 0);
        self.pockets.clear();
        self.sides = [0, 0];
        let (mut top, mut clashes) = (self.enter(graph, root, 0), 0);
        'pass: loop {
            let own = self.marks[top.vertex as usize];
            for arc in (top.arc as usize..graph.arcs(top.vertex).end).filter(|&arc| is_live(arc)) {
                let mark = self.marks[graph.target(arc) as usize];
                if mark == 0 {
                    effort.examine(graph.degree(graph.target(arc)))?;
                    self.stack.push(Frame { arc: arc as u32 + 1, ..top });
                    top = self.enter(graph, graph.target(arc), !own & 1);
                    continue 'pass;
                }
                clashes |= !(mark ^ own) & 1;
                top.low = top.low.min(mark / 2);
            }
            let Some(parent) = self.stack.pop() else { break };
            if top.low >= self.number(parent.vertex) {
                let numbers = own / 2..self.reached() + 1;
                self.pockets.push(Pocket { gate: parent.vertex, sample: top.vertex, numbers });
            }
            top = Frame { low: parent.low.min(top.low), ..parent };
        }
        self.is_bipartite = clashes == 0;
        Ok(())
    }

    fn enter(&mut self, graph: &Adjacency, vertex: u32, side: u32) -> Frame {
        self.sides[side as usize] += 1;
        self.marks[vertex as usize] = 2 * self.reached() + side;
        Frame { vertex, arc: graph.arcs(vertex).start as u32, low: self.reached() }
    }

    pub fn reached(&self) -> u32 {
        self.sides[0] + self.sides[1]
    }

    /// When the pass reached `vertex`, from 1, or 0 if it never did.
    pub fn number(&self, vertex: u32) -> u32 {
        self.marks[vertex as usize] / 2
    }

    pub fn side(&self, vertex: u32) -> u32 {
        self.marks[vertex as usize] & 1
    }

    /// Whether nothing that it found rules out a cycle through every vertex.
    pub fn allows_cycle(&self) -> bool {
        self.reached() as usize == self.marks.len()
            && self.pockets.len() == 1
            && (!self.is_bipartite || self.sides[0] == self.sides[1])
    }
}
