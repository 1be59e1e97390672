//! The first cover: paths that follow Warnsdorff's rule until they are stuck.

use super::circuit::Circuit;
use super::cover::Cover;
use super::effort::{Effort, Spent};

/// Above any degree, and so far above that visits next to it cannot bring it down to one.
const VISITED: u32 = 1 << 30;

/// Covers the graph with paths, the first from the start.
pub fn lay_paths(circuit: &Circuit, cover: &mut Cover, effort: &mut Effort) -> Result<(), Spent> {
    let graph = cover.graph;
    // A vertex with only two edges must have both, so it goes before any other.
    let urgency = |vertex| match graph.degree(vertex) as u32 {
        _ if circuit.is_in_chain(vertex) => 1,
        ..=2 => 2,
        degree => degree + 2,
    };
    let mut onward: Vec<u32> = (0..graph.order()).map(urgency).collect();
    let shuffles = effort.run.seed() != 0;
    for first in [circuit.origin()].into_iter().chain(0..graph.order()) {
        let mut at = first;
        while onward[at as usize] < VISITED {
            onward[at as usize] = 2 * VISITED;
            let neighbours = graph.neighbours(at);
            effort.examine(neighbours.len())?;
            let twist = if shuffles { effort.dice.u32(..) } else { 0 };
            let mut best = u64::MAX;
            for &next in neighbours {
                onward[next as usize] -= 1;
                best = best.min(u64::from(onward[next as usize]) << 32 | u64::from(next ^ twist));
            }
            if (best >> 32) as u32 >= VISITED {
                break;
            }
            let next = best as u32 ^ twist;
            let slot = usize::from(at != first);
            (cover.links[at as usize][slot], cover.links[next as usize][0]) = (next, at);
            at = next;
        }
    }
    Ok(())
}
