//! Finding the gadgets of a graph: sets of vertices that every cycle must cross in one piece.
//!
//! Take some vertices, no two of them adjacent, that have only one neighbour more than their own number.
//! A cycle leaves each of them by two edges, and those use up all but two of the neighbours' edges. So it
//! enters the whole set once, and leaves it once. The smallest such set is a vertex with two neighbours.

use super::super::effort::{Effort, Spent};
use crate::adjacency::{Adjacency, NONE};

/// The most vertices that a gadget may have, apart from their neighbours.
const MOST_INNER_VERTICES: usize = 32;

#[derive(Clone)]
struct Gadget {
    inner: Vec<u32>,
    /// The first is the spare one. Each of the others is the partner of an inner vertex.
    neighbours: Vec<u32>,
}

struct Finder<'a> {
    graph: &'a Adjacency,
    /// For each vertex, the one whose partner it is.
    owners: Vec<u32>,
    /// Whether a vertex lies in a gadget that has been chosen.
    is_taken: Vec<bool>,
}

/// The vertices of gadgets that share none, large ones by preference. `cover` must cover the graph with cycles.
pub fn find(
    graph: &Adjacency,
    cover: &[[u32; 2]],
    effort: &mut Effort,
) -> Result<Vec<Vec<u32>>, Spent> {
    let mut finder =
        Finder { graph, owners: predecessors(cover), is_taken: vec![false; cover.len()] };
    let mut seeds = Vec::new();
    for first in (0..graph.order()).filter(|&it| graph.degree(it) <= MOST_INNER_VERTICES) {
        for &spare in graph.neighbours(first) {
            let empty = Gadget { inner: Vec::new(), neighbours: vec![spare] };
            seeds.extend(finder.grown(empty, first, effort)?);
        }
    }
    seeds.sort_by_key(|seed| std::cmp::Reverse(seed.inner.len()));
    let mut chosen = Vec::new();
    for seed in seeds {
        if finder.is_free(&seed) {
            let Gadget { inner, neighbours } = finder.enlarged(seed, effort)?;
            let vertices = [inner, neighbours].concat();
            vertices.iter().for_each(|&vertex| finder.is_taken[vertex as usize] = true);
            chosen.push(vertices);
        }
    }
    Ok(chosen)
}

impl Finder<'_> {
    /// `gadget` with `first` inside too, and whatever else that takes: each new neighbour brings in the
    /// vertex whose partner it is, so that there is never more than one spare neighbour.
    fn grown(
        &self,
        mut gadget: Gadget,
        first: u32,
        effort: &mut Effort,
    ) -> Result<Option<Gadget>, Spent> {
        if self.owners[gadget.neighbours[0] as usize] == first {
            return Ok(None);
        }
        let mut done = gadget.inner.len();
        gadget.inner.push(first);
        while let Some(&vertex) = gadget.inner.get(done) {
            done += 1;
            effort.step()?;
            for &neighbour in self.graph.neighbours(vertex) {
                if gadget.neighbours.contains(&neighbour) {
                    continue;
                }
                gadget.neighbours.push(neighbour);
                if self.owners[neighbour as usize] != first {
                    gadget.inner.push(self.owners[neighbour as usize]);
                }
                if gadget.inner.len() > MOST_INNER_VERTICES {
                    return Ok(None);
                }
            }
        }
        let is_independent = !gadget.inner.iter().any(|it| gadget.neighbours.contains(it));
        Ok((is_independent && self.is_free(&gadget)).then_some(gadget))
    }

    /// Takes in each vertex beside the gadget with which it is still one.
    fn enlarged(&self, mut gadget: Gadget, effort: &mut Effort) -> Result<Gadget, Spent> {
        let mut done = 0;
        while let Some(&neighbour) = gadget.neighbours.get(done) {
            done += 1;
            for &beside in self.graph.neighbours(neighbour) {
                if !gadget.inner.contains(&beside)
                    && let Some(larger) = self.grown(gadget.clone(), beside, effort)?
                {
                    gadget = larger;
                }
            }
        }
        Ok(gadget)
    }

    fn is_free(&self, gadget: &Gadget) -> bool {
        !gadget.inner.iter().chain(&gadget.neighbours).any(|&it| self.is_taken[it as usize])
    }
}

/// The vertex before each one on its cycle. So each vertex has a partner of its own: the next one.
fn predecessors(cover: &[[u32; 2]]) -> Vec<u32> {
    let mut predecessors = vec![NONE; cover.len()];
    for first in 0..cover.len() as u32 {
        let (mut before, mut at) = (cover[first as usize][0], first);
        while predecessors[at as usize] == NONE {
            predecessors[at as usize] = before;
            let [one, other] = cover[at as usize];
            (before, at) = (at, if one == before { other } else { one });
        }
    }
    predecessors
}
