//! Noticing a cycle that closes too early, and the clauses that rule out all its like.

use super::trail::{Literal, Trail};

/// The two ends of every path that the edges so far make.
pub struct Paths {
    /// For the end of a path, its other end.
    mates: Vec<u32>,
    /// For each edge that was added, the far ends of the two paths that it joined.
    joined: Vec<[u32; 2]>,
}

impl Paths {
    pub fn new(vertices: u32) -> Self {
        Self { mates: (0..vertices).collect(), joined: Vec::new() }
    }

    /// Adds an edge between the ends of paths. Returns whether it closes a cycle too early.
    #[inline]
    pub fn add(&mut self, ends: [u32; 2]) -> bool {
        let [one, other] = ends.map(|end| self.mates[end as usize]);
        self.joined.push([one, other]);
        (self.mates[one as usize], self.mates[other as usize]) = (other, one);
        one == ends[1] && self.joined.len() < self.mates.len()
    }

    /// Takes back the edge that was added last.
    #[inline]
    pub fn remove(&mut self, ends: [u32; 2]) {
        for (far, end) in self.joined.pop().into_iter().flatten().zip(ends) {
            self.mates[far as usize] = end;
        }
    }
}

/// Which ends of the edges out of a cycle can stand for all of them.
///
/// The open edges fall into components. In a bipartite one, the edges that leave a set of vertices
/// from one side must be as many as leave it from the other, if the set can do with none at all.
/// So a clause need only name those of one side, and is then half as long. Where an undirected
/// graph stands for a directed one, the two sides are the ways in and the ways out.
pub struct Sides(Vec<Option<bool>>);

impl Sides {
    /// Call when nothing is chosen.
    pub fn of_open_edges(trail: &Trail) -> Self {
        let mut sides = vec![None; trail.vertices.len()];
        let mut is_seen = vec![false; sides.len()];
        for root in 0..trail.graph.order() {
            if std::mem::replace(&mut is_seen[root as usize], true) {
                continue;
            }
            sides[root as usize] = Some(false);
            let (mut component, mut done, mut is_bipartite) = (vec![root], 0, true);
            while let Some(&vertex) = component.get(done) {
                done += 1;
                let other_side = sides[vertex as usize].map(|side| !side);
                for arc in trail.graph.arcs(vertex).filter(|&arc| trail.is_open(trail.edge_of(arc)))
                {
                    let target = trail.graph.target(arc);
                    if !std::mem::replace(&mut is_seen[target as usize], true) {
                        sides[target as usize] = other_side;
                        component.push(target);
                    }
                    is_bipartite &= sides[target as usize] == other_side;
                }
            }
            if !is_bipartite {
                component.into_iter().for_each(|vertex| sides[vertex as usize] = None);
            }
        }
        Self(sides)
    }

    /// One or two clauses, each of which says that some edge must leave the cycle through `first`.
    /// `is_inside` is all false before and after.
    pub fn ways_out(&self, first: u32, trail: &Trail, is_inside: &mut [bool]) -> Vec<Vec<Literal>> {
        let graph = trail.graph;
        let (mut cycle, mut next) = (Vec::new(), Some(first));
        while let Some(vertex) = next {
            is_inside[vertex as usize] = true;
            cycle.push(vertex);
            let taken = graph
                .arcs(vertex)
                .filter(|&arc| trail.holds(Literal::new(trail.edge_of(arc), true)));
            next = taken.map(|arc| graph.target(arc)).find(|&target| !is_inside[target as usize]);
        }
        let mut clauses = vec![Vec::new(), Vec::new()];
        for &vertex in &cycle {
            for arc in graph.arcs(vertex).filter(|&arc| !is_inside[graph.target(arc) as usize]) {
                let way_out = Literal::new(trail.edge_of(arc), true);
                for (side, clause) in [false, true].into_iter().zip(&mut clauses) {
                    if trail.level_of(way_out) > 0 && self.0[vertex as usize] != Some(!side) {
                        clause.push(way_out);
                    }
                }
            }
        }
        cycle.into_iter().for_each(|vertex| is_inside[vertex as usize] = false);
        clauses.dedup();
        clauses
    }
}
