//! The order in which to eliminate the vertices, which is a tree decomposition in all but name.
//!
//! Eliminating a vertex joins all its neighbours to each other. The vertex that adds the fewest
//! edges so goes first: the least-fill-in rule, which Bodlaender and Koster (2010) found to be the
//! best of the greedy ones.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::super::effort::{Effort, Spent};
use crate::adjacency::Adjacency;

/// The edges that eliminating a vertex would add, and its degree.
type Cost = (u32, u32);

/// Eliminates vertices for as long as one has no more than `widest` neighbours. The order is
/// shorter than the graph if the graph is wider than that.
pub fn least_fill_in(
    graph: &Adjacency,
    widest: usize,
    effort: &mut Effort,
) -> Result<Vec<u32>, Spent> {
    let mut rows: Vec<BTreeSet<u32>> = Vec::with_capacity(graph.order() as usize);
    for vertex in 0..graph.order() {
        effort.steps(graph.degree(vertex) as u64)?;
        rows.push(graph.neighbours(vertex).iter().copied().collect());
    }
    let mut costs: Vec<Option<Cost>> = vec![None; rows.len()];
    // The heap may hold a vertex at costs that it no longer has. Those entries are passed over.
    let mut cheapest = BinaryHeap::new();
    let mut changed: Vec<u32> = (0..graph.order()).collect();
    let mut order = Vec::with_capacity(rows.len());
    loop {
        for vertex in changed.drain(..) {
            let degree = rows[vertex as usize].len();
            let cost = (degree <= widest).then(|| cost_of(vertex, &rows));
            effort.steps(if cost.is_some() { (degree * degree / 4) as u64 } else { 0 })?;
            if std::mem::replace(&mut costs[vertex as usize], cost) != cost {
                cheapest.extend(cost.map(|cost| Reverse((cost, vertex))));
            }
        }
        let Some(Reverse((cost, vertex))) = cheapest.pop() else { return Ok(order) };
        if costs[vertex as usize] == Some(cost) {
            costs[vertex as usize] = None;
            order.push(vertex);
            eliminate(vertex, &mut rows, &mut changed);
        }
    }
}

fn cost_of(vertex: u32, rows: &[BTreeSet<u32>]) -> Cost {
    let neighbours = &rows[vertex as usize];
    let mut missing = 0;
    for &one in neighbours {
        for other in neighbours.range(..one) {
            missing += u32::from(!rows[one as usize].contains(other));
        }
    }
    (missing, neighbours.len() as u32)
}

/// Also lists the vertices whose cost this can have changed.
fn eliminate(vertex: u32, rows: &mut [BTreeSet<u32>], changed: &mut Vec<u32>) {
    let neighbours = std::mem::take(&mut rows[vertex as usize]);
    for &neighbour in &neighbours {
        rows[neighbour as usize].remove(&vertex);
        changed.push(neighbour);
    }
    for &one in &neighbours {
        for &other in neighbours.range(..one) {
            if rows[one as usize].insert(other) {
                rows[other as usize].insert(one);
                changed.extend(rows[one as usize].intersection(&rows[other as usize]));
            }
        }
    }
    changed.sort_unstable();
    changed.dedup();
}
