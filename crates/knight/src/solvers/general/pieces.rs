//! Deciding a graph that has withstood the quick methods, a piece at a time.
//!
//! If two vertices part the graph, a cycle must cross each side in one path between them. So each
//! side, with a stand-in for the other, is a problem of its own. A piece that has no such `cuts` goes
//! to the methods in turn, for longer each time: `narrow` and `gadgets` if they can take the piece, `merge`,
//! `branch` and `learn`. Each of them settles some graphs at once that would stall the others.

use super::branch::{Search, Stop};
use super::cover::Cover;
use super::cuts;
use super::edges::Edges;
use super::effort::{Effort, Spent};
use super::gadgets::Beam;
use super::learn::Learner;
use super::merge::{Merged, merge};
use super::narrow::{Decided, Narrow, WIDEST};
use super::piece::Piece;
use crate::adjacency::{Adjacency, Links, NONE};

/// The most that `narrow` may take before it leaves a piece to the other methods.
const NARROW_BYTES: usize = 1 << 30;
/// The steps for each vertex in `learn`'s first turn.
const FIRST_TURN: u64 = 256;

/// A cycle through every vertex, or `None` if there is none.
pub fn decide(graph: Adjacency, effort: &mut Effort) -> Result<Option<Links>, Spent> {
    let mut links = vec![[NONE; 2]; graph.order() as usize];
    let (mut unsplit, mut pieces) =
        (vec![Piece { names: (0..graph.order()).collect(), graph }], Vec::new());
    while let Some(piece) = unsplit.pop() {
        let mut edges = Edges::new(&piece.graph, effort)?;
        if edges.propagate(effort)?.is_some() {
            return Ok(None);
        }
        if edges.unfinished().is_empty() {
            piece.add_links(&edges.links(), &mut links);
            continue;
        }
        let piece = Piece { graph: edges.remaining(effort)?, names: piece.names };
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
    for piece in pieces {
        let piece = piece.with_short_chains(&mut links, effort)?;
        let Some(cycle) = take_turns(&piece.graph, effort)? else { return Ok(None) };
        piece.add_links(&cycle, &mut links);
    }
    Ok(Some(links))
}

fn take_turns(graph: &Adjacency, effort: &mut Effort) -> Result<Option<Links>, Spent> {
    let Ok(mut search) = Search::new(Edges::new(graph, effort)?, effort)? else { return Ok(None) };
    let mut narrow = Narrow::new(graph, WIDEST, NARROW_BYTES, effort)?;
    let mut beam = Beam::new(graph, effort)?;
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
        // Where there are large gadgets, the methods that must look inside them hardly stand a chance.
        if let Some(beam) = &mut beam
            && let Some(links) = beam.resume(32 * steps, effort)?
        {
            return Ok(Some(links));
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
        // A piece that neither of the special methods can take is most often decided by learning.
        let share = if narrow.is_none() && beam.is_none() { 3 } else { 1 };
        match learner.resume(share * steps, effort)? {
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

    #[test]
    fn a_chain_is_shortened_only_if_it_has_a_stand_in() {
        let run = Run::new(Settings::default());
        // A square with both diagonals, of which one is a chain through 4, 5 and 6.
        let edges = [[0, 1], [1, 2], [2, 3], [3, 0], [1, 3], [0, 4], [4, 5], [5, 6], [6, 2]].into();
        let shortened = |last_name: u32| {
            let mut whole = vec![[NONE; 2]; 7];
            let piece = Piece { graph: graph_of(&edges), names: vec![0, 1, 2, 3, 4, 5, last_name] };
            let short = piece.with_short_chains(&mut whole, &Effort::new(&run)).ok().unwrap();
            (short.names, short.graph.neighbours(4).to_vec(), whole[4])
        };
        assert_eq!(shortened(NONE), (vec![0, 1, 2, 3, NONE], vec![0, 2], [5, 0]));
        assert_eq!(shortened(6), (vec![0, 1, 2, 3, 4, 5, 6], vec![0, 5], [NONE; 2]));
    }

    /// A ring of gadgets of 19 vertices, with further edges inside each and between them, renumbered.
    fn ring_of_gadgets(gadgets: u32, rng: &mut Rng) -> EdgeSet {
        let order = 19 * gadgets;
        let mut edges: EdgeSet = (0..order).map(|vertex| [vertex, (vertex + 1) % order]).collect();
        let door = |gadget: u32, rng: &mut Rng| 19 * gadget + 2 * rng.u32(..10);
        for gadget in 0..gadgets {
            for inner in 0..9 {
                edges.insert([19 * gadget + 2 * inner + 1, door(gadget, rng)]);
            }
            let other = (gadget + rng.u32(1..gadgets)) % gadgets;
            edges.insert([door(gadget, rng), door(other, rng)]);
        }
        let mut numbers: Vec<u32> = (0..order).collect();
        rng.shuffle(&mut numbers);
        edges.iter().map(|edge| edge.map(|end| numbers[end as usize])).collect()
    }

    #[test]
    fn the_beam_alone_finds_a_cycle_through_gadgets_and_leaves_other_graphs_alone() {
        let (run, mut rng) = (Run::new(Settings::default()), Rng::with_seed(4));
        let (effort, mut taken) = (&mut Effort::new(&run), 0);
        for gadgets in 3..30 {
            let graph = graph_of(&ring_of_gadgets(gadgets, &mut rng));
            if let Some(mut beam) = Beam::new(&graph, effort).ok().unwrap() {
                assert!(checked(&graph, beam.resume(1 << 22, effort).ok().unwrap()), "{gadgets}");
                taken += 1;
            }
        }
        // Smaller gadgets can lie across the ring's own, and the graph is then left to the other methods.
        assert!(taken >= 8, "{taken}");
        let plain = graph_of(&random_edges(200, false, &mut rng));
        assert!(Beam::new(&plain, effort).ok().unwrap().is_none());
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
