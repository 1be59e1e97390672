//! The graph that is left when each gadget is replaced by the ways through it.
//!
//! A *passage* is a path through all of a gadget, in one direction. An arc leads from it to each passage
//! that can come next. A cycle of the whole graph is a cycle of arcs with one passage of every gadget.

use std::ops::Range;

use super::super::effort::{Effort, Spent};
use crate::adjacency::Adjacency;

/// A gadget whose passages take more steps than this to list is left as single vertices.
const MOST_STEPS_OF_A_GADGET: u32 = 20_000;

pub struct Passage {
    pub gadget: usize,
    pub path: Vec<u32>,
    /// The numbers of the arcs that leave it.
    pub arcs_out: Range<usize>,
    pub arcs_in: Vec<usize>,
}

pub struct Passages {
    pub all: Vec<Passage>,
    /// The numbers of each gadget's passages. A vertex outside the gadgets counts as one.
    pub gadgets: Vec<Range<usize>>,
    /// The passage that each arc leads to.
    pub targets: Vec<usize>,
}

impl Passages {
    /// `None` if some gadget has no passage of use, or if there would be over `most_arcs`.
    pub fn new(
        graph: &Adjacency,
        gadgets: &[Vec<u32>],
        most_arcs: usize,
        effort: &mut Effort,
    ) -> Result<Option<Self>, Spent> {
        let (mut paths, mut is_single) = (Vec::new(), vec![true; graph.order() as usize]);
        for gadget in gadgets {
            if let Some(own) = paths_through(graph, gadget, effort)? {
                gadget.iter().for_each(|&vertex| is_single[vertex as usize] = false);
                paths.push(own);
            }
        }
        let singles = (0..graph.order()).filter(|&vertex| is_single[vertex as usize]);
        paths.extend(singles.map(|vertex| vec![vec![vertex]]));
        let Some(both_ways) = Self::joined(graph, paths, most_arcs) else { return Ok(None) };
        Ok(Self::joined(graph, both_ways.into_largest_component(), most_arcs))
    }

    /// Lays the arcs between these `paths` of each gadget.
    fn joined(graph: &Adjacency, paths: Vec<Vec<Vec<u32>>>, most_arcs: usize) -> Option<Self> {
        let (mut all, mut gadgets, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        let mut beginning_at = vec![Vec::new(); graph.order() as usize];
        for (gadget, paths) in paths.into_iter().enumerate() {
            gadgets.push(all.len()..all.len() + paths.len());
            for path in paths {
                beginning_at[path[0] as usize].push(all.len());
                all.push(Passage { gadget, path, arcs_out: 0..0, arcs_in: Vec::new() });
            }
        }
        for number in 0..all.len() {
            let (first_arc, exit) = (targets.len(), *all[number].path.last()?);
            for &next in graph.neighbours(exit).iter().flat_map(|&it| &beginning_at[it as usize]) {
                if all[next].gadget != all[number].gadget {
                    all[next].arcs_in.push(targets.len());
                    targets.push(next);
                }
            }
            all[number].arcs_out = first_arc..targets.len();
            if targets.len() > most_arcs {
                return None;
            }
        }
        (!gadgets.iter().any(Range::is_empty)).then_some(Self { all, gadgets, targets })
    }

    /// The paths of each gadget that lie in the largest connected part. Where the graph stands for a
    /// directed one, this leaves out the part that has every passage backwards.
    fn into_largest_component(self) -> Vec<Vec<Vec<u32>>> {
        let mut leaders: Vec<usize> = (0..self.all.len()).collect();
        for (number, passage) in self.all.iter().enumerate() {
            for &next in &self.targets[passage.arcs_out.clone()] {
                let [one, other] = [number, next].map(|it| leader_of(it, &mut leaders));
                leaders[one] = other;
            }
        }
        let mut sizes = vec![0; self.all.len()];
        (0..self.all.len()).for_each(|number| sizes[leader_of(number, &mut leaders)] += 1);
        let largest = (0..sizes.len()).max_by_key(|&leader| sizes[leader]);
        let mut paths = vec![Vec::new(); self.gadgets.len()];
        for (number, passage) in self.all.into_iter().enumerate() {
            if Some(leader_of(number, &mut leaders)) == largest {
                paths[passage.gadget].push(passage.path);
            }
        }
        paths
    }
}

/// The find of union-find, with path halving.
fn leader_of(mut member: usize, leaders: &mut [usize]) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}

/// One path through all of `gadget` for each way in and out that has any, unless that takes too long.
fn paths_through(
    graph: &Adjacency,
    gadget: &[u32],
    effort: &mut Effort,
) -> Result<Option<Vec<Vec<u32>>>, Spent> {
    let place_of = |vertex: &u32| gadget.iter().position(|it| it == vertex);
    let inside = |&vertex: &u32| graph.neighbours(vertex).iter().filter_map(place_of).collect();
    let neighbours: Vec<Vec<usize>> = gadget.iter().map(inside).collect();
    let is_door = |place: usize| neighbours[place].len() < graph.degree(gadget[place]);

    let (mut paths, mut steps) = (Vec::<Vec<u32>>::new(), 0);
    for door in (0..gadget.len()).filter(|&place| is_door(place)) {
        // Each place of the path, with how many of its neighbours have been tried.
        let (mut stack, mut visited) = (vec![(door, 0)], 1_u128 << door);
        while let Some((place, tried)) = stack.pop() {
            steps += 1;
            effort.step()?;
            if steps > MOST_STEPS_OF_A_GADGET {
                return Ok(None);
            }
            if stack.len() + 1 == gadget.len() && is_door(place) {
                let exit = gadget[place];
                let is_known = |it: &Vec<u32>| it[0] == gadget[door] && it.last() == Some(&exit);
                if !paths.iter().any(is_known) {
                    paths.push(stack.iter().map(|&(it, _)| gadget[it]).chain([exit]).collect());
                }
            }
            let Some(&next) = neighbours[place].get(tried) else {
                visited ^= 1 << place;
                continue;
            };
            stack.push((place, tried + 1));
            // A vertex with only two neighbours cannot be passed by.
            let is_due = |&it: &usize| visited >> it & 1 == 0 && graph.degree(gadget[it]) == 2;
            let due = neighbours[place].iter().copied().find(is_due);
            if visited >> next & 1 == 0 && due.is_none_or(|due| due == next) {
                visited |= 1 << next;
                stack.push((next, 0));
            }
        }
    }
    Ok(Some(paths))
}
