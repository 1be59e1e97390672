//! A part of a graph that is a problem of its own, with stand-ins for the rest.

use super::cuts::Cut;
use super::effort::{Effort, Spent};
use crate::adjacency::{Adjacency, NONE, link};

pub struct Piece {
    pub graph: Adjacency,
    /// Each vertex's number in the whole graph, or `NONE` for a stand-in.
    pub names: Vec<u32>,
}

impl Piece {
    /// One side of a cut, with its two gates and a last vertex between those.
    pub fn side(&self, cut: &Cut, is_first: bool, effort: &Effort) -> Result<Self, Spent> {
        let is_gate = |vertex: u32| cut.gates.contains(&vertex);
        let mut members: Vec<u32> = (0..self.graph.order()).collect();
        members.retain(|&vertex| is_gate(vertex) || cut.is_first[vertex as usize] == is_first);
        let mut numbers = vec![NONE; self.names.len()];
        for (number, &vertex) in (0..).zip(&members) {
            numbers[vertex as usize] = number;
        }
        let stand_in = members.len() as u32;
        let fill = |number: u32, row: &mut Vec<u32>| {
            let Some(&vertex) = members.get(number as usize) else {
                return row.extend(cut.gates.iter().map(|&gate| numbers[gate as usize]));
            };
            for &neighbour in self.graph.neighbours(vertex) {
                // An edge between the gates would close a cycle through one side alone.
                if numbers[neighbour as usize] != NONE && !(is_gate(vertex) && is_gate(neighbour)) {
                    row.push(numbers[neighbour as usize]);
                }
            }
            row.extend(is_gate(vertex).then_some(stand_in));
        };
        let graph = Adjacency::from_rows(stand_in + 1, 0, || effort.run.should_stop(), fill)
            .ok_or(Spent)?;
        let names =
            members.iter().map(|&vertex| self.names[vertex as usize]).chain([NONE]).collect();
        Ok(Self { graph, names })
    }

    /// A stand-in may have become part of a chain of vertices with two neighbours, depending on where the cut
    /// fell. A chain of even length would hide the gadget that it lies in, so this makes each such chain a single
    /// stand-in. The chain's edges are forced, and go to the `whole` cycle at once.
    pub fn with_short_chains(
        &self,
        whole: &mut [[u32; 2]],
        effort: &Effort,
    ) -> Result<Self, Spent> {
        let (mut numbers, mut names) = (vec![NONE; self.names.len()], Vec::new());
        let mut rows = Vec::new();
        for vertex in 0..self.graph.order() {
            if numbers[vertex as usize] != NONE {
                continue;
            }
            let number = names.len() as u32;
            match self.chain_through(vertex).as_deref() {
                Some(path @ &[first, ref chain @ .., last])
                    if first != last && chain.iter().any(|&it| self.names[it as usize] == NONE) =>
                {
                    chain.iter().for_each(|&member| numbers[member as usize] = number);
                    path.windows(2).for_each(|edge| self.add_edge([edge[0], edge[1]], whole));
                    names.push(NONE);
                    rows.push(vec![first, last]);
                }
                _ => {
                    numbers[vertex as usize] = number;
                    names.push(self.names[vertex as usize]);
                    rows.push(self.graph.neighbours(vertex).to_vec());
                }
            }
        }
        let fill = |number: u32, row: &mut Vec<u32>| {
            let start = row.len();
            row.extend(rows[number as usize].iter().map(|&neighbour| numbers[neighbour as usize]));
            row[start..].sort_unstable();
        };
        let graph = Adjacency::from_rows(names.len() as u32, 0, || effort.run.should_stop(), fill);
        Ok(Self { graph: graph.ok_or(Spent)?, names })
    }

    /// The longest path through `vertex` whose inner vertices all have two neighbours, if it is one of those.
    fn chain_through(&self, vertex: u32) -> Option<Vec<u32>> {
        let &[one, other] = self.graph.neighbours(vertex) else { return None };
        let mut path = vec![one, vertex, other];
        for _ in 0..2 {
            while let [.., before, end] = path[..]
                && let &[one, other] = self.graph.neighbours(end)
                && end != vertex
            {
                path.push(if one == before { other } else { one });
            }
            path.reverse();
        }
        (path[0] != vertex).then_some(path)
    }

    /// Adds the edges of a `cycle` of the piece to the `whole` one, but for those of its stand-ins.
    pub fn add_links(&self, cycle: &[[u32; 2]], whole: &mut [[u32; 2]]) {
        for (vertex, neighbours) in (0..).zip(cycle) {
            for &neighbour in neighbours.iter().filter(|&&neighbour| vertex < neighbour) {
                self.add_edge([vertex, neighbour], whole);
            }
        }
    }

    fn add_edge(&self, ends: [u32; 2], whole: &mut [[u32; 2]]) {
        let names = ends.map(|end| self.names[end as usize]);
        if !names.contains(&NONE) {
            link(whole, names);
        }
    }
}
