//! Deciding a graph that has withstood the quick methods, a piece at a time.
//!
//! If two vertices part the graph, a cycle must cross each side in one path between them. So each
//! side, with a stand-in for the other, is a problem of its own. A piece that has no such `cuts` goes
//! to the methods in turn, for longer each time: `narrow` if it can take the piece, `learn`, and
//! `merge` and `branch`, each of which settles some graphs at once that would stall the others.

use super::branch::{Search, Stop};
use super::cover::Cover;
use super::cuts::{self, Cut};
use super::edges::Edges;
use super::effort::{Effort, Spent};
use super::learn::Learner;
use super::merge::{Merged, merge};
use super::narrow::{Decided, Narrow, WIDEST};
use crate::adjacency::{Adjacency, Links, NONE, link};

/// The most that `narrow` may take before it leaves a piece to the other methods.
const NARROW_BYTES: usize = 1 << 30;
/// The steps for each vertex in `learn`'s first turn.
const FIRST_TURN: u64 = 256;

struct Piece {
    graph: Adjacency,
    /// Each vertex's number in the whole graph, or `NONE` for a stand-in.
    names: Vec<u32>,
}

/// A cycle through every vertex, or `None` if there is none.
pub fn decide(graph: Adjacency, effort: &mut Effort) -> Result<Option<Links>, Spent> {
    let mut links = vec![[NONE; 2]; graph.order() as usize];
    let (mut unsplit, mut pieces) =
        (vec![Piece { names: (0..graph.order()).collect(), graph }], Vec::new());
    while let Some(Piece { graph, names }) = unsplit.pop() {
        let mut edges = Edges::new(&graph, effort)?;
        if edges.propagate(effort)?.is_some() {
            return Ok(None);
        }
        if edges.unfinished().is_empty() {
            add_links(&edges.links(), &names, &mut links);
            continue;
        }
        let piece = Piece { graph: edges.remaining(effort)?, names };
        match cuts::find(&piece.graph, effort)? {
            None => pieces.push(piece),
            Some(cut) if cut.gates.len() < 2 => return Ok(None),
            Some(cut) => {
                unsplit.push(piece.side(&cut, true, effort)?);
                unsplit.push(piece.side(&cut, false, effort)?);
            }
        }
    }
    // One piece without a cycle settles the matter, and a small one is the quickest to show that.
    pieces.sort_by_key(|piece| piece.graph.order());
    for Piece { graph, names } in pieces {
        let Some(cycle) = take_turns(&graph, effort)? else { return Ok(None) };
        add_links(&cycle, &names, &mut links);
    }
    Ok(Some(links))
}

impl Piece {
    /// One side of a cut, with its two gates and a last vertex between those.
    fn side(&self, cut: &Cut, is_first: bool, effort: &Effort) -> Result<Self, Spent> {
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
}

/// Adds the edges of a piece's cycle to the whole, but for those of its stand-ins.
fn add_links(cycle: &[[u32; 2]], names: &[u32], whole: &mut [[u32; 2]]) {
    for (&name, neighbours) in names.iter().zip(cycle) {
        for other in neighbours.map(|neighbour| names[neighbour as usize]) {
            if name < other && other != NONE {
                link(whole, [name, other]);
            }
        }
    }
}

fn take_turns(graph: &Adjacency, effort: &mut Effort) -> Result<Option<Links>, Spent> {
    let Ok(mut search) = Search::new(Edges::new(graph, effort)?, effort)? else { return Ok(None) };
    let mut narrow = Narrow::new(graph, WIDEST, NARROW_BYTES, effort)?;
    let (mut cover, mut learner) = (Cover::empty(graph), None);
    let mut steps = FIRST_TURN * u64::from(graph.order());
    loop {
        // A step of `narrow` is quick, and brings the end nearer for certain.
        if let Some(tables) = &mut narrow {
            match tables.resume(16 * steps, effort)? {
                Decided::Cycle(links) => return Ok(Some(links)),
                Decided::NoCycle => return Ok(None),
                Decided::TooLarge => narrow = None,
                Decided::Paused => {}
            }
        }
        match merge(&mut cover, steps / 2, effort)? {
            Merged::Cycle => return Ok(Some(cover.links)),
            Merged::Impossible(_) => return Ok(None),
            Merged::NotYet => {}
        }
        match search.resume(steps / 4, &cover.links, effort)? {
            Stop::Cycle => return Ok(Some(search.edges.links())),
            Stop::Exhausted => return Ok(None),
            Stop::Paused => search.restart(),
        }
        let learner = learner.get_or_insert_with(|| Learner::new(graph, &cover.links, effort));
        match learner.resume(steps, effort)? {
            Stop::Cycle => return Ok(Some(learner.links())),
            Stop::Exhausted => return Ok(None),
            Stop::Paused => steps += steps / 2,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;
    use tourlab_search::{Run, Settings};

    use super::*;

    type EdgeSet = BTreeSet<[u32; 2]>;

    fn graph_of(edges: &EdgeSet) -> Adjacency {
        let order = edges.iter().flatten().max().unwrap() + 1;
        let fill = |vertex, row: &mut Vec<u32>| {
            let has = |other: &u32| {
                edges.contains(&[vertex, *other]) || edges.contains(&[*other, vertex])
            };
            row.extend((0..order).filter(|&other| other != vertex).filter(has));
        };
        Adjacency::from_rows(order, 0, || false, fill).unwrap()
    }

    /// Each vertex picks two or three others. A directed graph has three vertices in a row for
    /// each of its own, which makes its open edges bipartite.
    fn random_edges(order: u32, is_directed: bool, rng: &mut Rng) -> EdgeSet {
        let mut edges = EdgeSet::new();
        for from in 0..order {
            for _ in 0..rng.u32(2..=3) + u32::from(is_directed) {
                let to = (from + rng.u32(1..order)) % order;
                edges.insert(if is_directed { [3 * from + 2, 3 * to] } else { [from, to] });
            }
            if is_directed {
                edges.extend([[3 * from, 3 * from + 1], [3 * from + 1, 3 * from + 2]]);
            }
        }
        edges
    }

    fn brute_force(graph: &Adjacency, path: &mut Vec<u32>) -> bool {
        let neighbours = graph.neighbours(path[path.len() - 1]);
        if path.len() == graph.order() as usize {
            return neighbours.contains(&path[0]);
        }
        neighbours.iter().any(|&next| {
            !path.contains(&next) && {
                path.push(next);
                let is_found = brute_force(graph, path);
                path.pop();
                is_found
            }
        })
    }

    /// Returns whether there is a cycle, after checking it.
    fn checked(graph: &Adjacency, cycle: Option<Links>) -> bool {
        let Some(links) = cycle else { return false };
        let (mut before, mut at, mut seen) = (links[0][0], 0, BTreeSet::new());
        while seen.insert(at) {
            assert!(
                graph.arc_between(before, at).is_some() && links[at as usize].contains(&before)
            );
            (before, at) = (at, links[at as usize][0] ^ links[at as usize][1] ^ before);
        }
        assert_eq!((seen.len(), at), (graph.order() as usize, 0));
        true
    }

    fn by_learning(graph: &Adjacency, effort: &mut Effort) -> bool {
        let mut learner = Learner::new(graph, &vec![[NONE; 2]; graph.order() as usize], effort);
        let is_found = matches!(learner.resume(u64::MAX, effort), Ok(Stop::Cycle));
        checked(graph, is_found.then(|| learner.links()))
    }

    fn by_branching(graph: &Adjacency, effort: &mut Effort) -> bool {
        let edges = Edges::new(graph, effort).ok().unwrap();
        let Ok(Ok(mut search)) = Search::new(edges, effort) else { return false };
        matches!(
            search.resume(u64::MAX, &vec![[NONE; 2]; graph.order() as usize], effort),
            Ok(Stop::Cycle)
        )
    }

    #[test]
    fn learning_alone_agrees_with_brute_force() {
        let (run, mut rng) = (Run::new(Settings::default()), Rng::with_seed(1));
        let mut verdicts = [0, 0];
        for number in 0..1500 {
            let mut edges = random_edges(rng.u32(3..=10), number % 2 == 0, &mut rng);
            edges.retain(|&[from, to]| to == from + 1 || rng.u8(..6) > 0);
            let graph = graph_of(&edges);
            let truth = graph.order() > 2 && brute_force(&graph, &mut vec![0]);
            assert_eq!(by_learning(&graph, &mut Effort::new(&run)), truth, "{edges:?}");
            verdicts[usize::from(truth)] += 1;
        }
        assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
    }

    /// These take enough conflicts for restarts, and for clauses to be forgotten.
    #[test]
    fn learning_alone_decides_generalised_petersen_graphs() {
        let run = Run::new(Settings::default());
        for ring in [23, 27, 29] {
            let spokes =
                |k| [[k, (k + 1) % ring], [k, ring + k], [ring + k, ring + (k + 2) % ring]];
            let graph = graph_of(&(0..ring).flat_map(spokes).collect());
            assert_eq!(by_learning(&graph, &mut Effort::new(&run)), ring % 6 != 5, "{ring}");
        }
    }

    #[test]
    fn graphs_that_are_joined_at_two_vertices_are_split_and_decided() {
        let (run, mut rng) = (Run::new(Settings::default()), Rng::with_seed(2));
        let (effort, mut verdicts, mut cuts) = (&mut Effort::new(&run), [0, 0], 0);
        for number in 0..100 {
            // Each block shares a vertex with the next. Two blocks share two, which may have an edge.
            let (blocks, size) = (2 + number % 2, 50);
            let order = blocks * (size - 1);
            let mut edges = EdgeSet::new();
            for block in 0..blocks {
                let inner =
                    random_edges(size, false, &mut rng).into_iter().filter(|_| rng.u8(..60) > 0);
                edges.extend(inner.map(|edge| edge.map(|end| (block * (size - 1) + end) % order)));
            }
            // A cycle must cross each block in one path, so the judge can take them one at a time.
            let truth = (0..blocks).all(|block| {
                let own = |end: u32| (end + order - block * (size - 1)) % order;
                let mut inner: EdgeSet = edges.iter().map(|edge| edge.map(own)).collect();
                inner.retain(|edge| edge.iter().all(|&end| end < size));
                inner.extend([[0, size], [size - 1, size]]);
                by_branching(&graph_of(&inner), effort)
            });
            let graph = graph_of(&edges);
            cuts += usize::from(matches!(cuts::find(&graph, effort), Ok(Some(_))));
            assert_eq!(checked(&graph, decide(graph_of(&edges), effort).ok().unwrap()), truth);
            verdicts[usize::from(truth)] += 1;
        }
        assert!(verdicts.iter().all(|&count| count > 10) && cuts > 50, "{verdicts:?} {cuts}");
    }
}
