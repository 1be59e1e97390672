//! Joining the cycles of a 2-factor into one.
//!
//! Two cycles join where they run side by side. One that has no such place is kicked: it gets a
//! link to another cycle, and the two holes that this leaves are led together.

use super::cover::{Cover, Repair};
use super::effort::{Effort, Spent};
use crate::adjacency::NONE;

/// The fewest vertices that the repair of a kick may look at.
const LEAST_REACH: usize = 256;
/// One round in so many is kept though it made more cycles, to get out of a corner.
const SETBACKS: u32 = 8;

pub enum Merged {
    /// The cover is one cycle.
    Cycle,
    NotYet,
    /// No cover can give this vertex two links.
    Impossible(u32),
}

/// Completes the cover, and works on joining its cycles for about `steps`.
pub fn merge(cover: &mut Cover, steps: u64, effort: &mut Effort) -> Result<Merged, Spent> {
    let until = effort.meter.nodes() + steps;
    loop {
        match cover.complete(effort)? {
            Repair::Done => break,
            Repair::Failed if effort.meter.nodes() < until => {}
            Repair::Failed => return Ok(Merged::NotYet),
            Repair::Impossible(hole) => return Ok(Merged::Impossible(hole)),
        }
    }
    let (mut cycles, mut spare) = (Cycles::default(), Cycles::default());
    cycles.join(cover, effort)?;
    while cycles.count > 1 && effort.meter.nodes() < until {
        cycles.shake(&mut spare, cover, effort)?;
    }
    Ok(if cycles.count == 1 { Merged::Cycle } else { Merged::NotYet })
}

/// The cycles of a cover as they were last traced, and which have since been joined.
#[derive(Default)]
struct Cycles {
    of_vertex: Vec<u32>,
    /// The vertices, cycle by cycle.
    members: Vec<u32>,
    starts: Vec<u32>,
    /// A union-find forest over the cycles.
    parents: Vec<u32>,
    largest: u32,
    count: usize,
}

impl Cycles {
    /// Traces the cycles of a complete cover, and joins all that run side by side.
    fn join(&mut self, cover: &mut Cover, effort: &mut Effort) -> Result<(), Spent> {
        self.trace(&cover.links, effort)?;
        let mut before = usize::MAX;
        while 1 < self.count && self.count < before {
            before = self.count;
            for cycle in 0..self.parents.len() as u32 {
                for place in self.places(cycle) {
                    if self.root(cycle) == self.largest {
                        break;
                    }
                    self.join_at(self.members[place], cover, effort)?;
                }
            }
        }
        Ok(())
    }

    /// Kicks every cycle but the largest and joins again, unless that makes matters worse.
    fn shake(
        &mut self,
        spare: &mut Self,
        cover: &mut Cover,
        effort: &mut Effort,
    ) -> Result<(), Spent> {
        cover.keep_changes();
        let reach = LEAST_REACH.max(4 * self.members.len() / self.count);
        for cycle in 0..self.parents.len() as u32 {
            if self.root(cycle) == cycle && cycle != self.largest {
                self.kick(cycle, reach, cover, effort)?;
            }
        }
        spare.join(cover, effort)?;
        if spare.count <= self.count || effort.dice.u32(..SETBACKS) == 0 {
            std::mem::swap(self, spare);
        } else {
            cover.undo_to(0);
        }
        Ok(())
    }

    fn trace(&mut self, links: &[[u32; 2]], effort: &mut Effort) -> Result<(), Spent> {
        self.of_vertex.clear();
        self.of_vertex.resize(links.len(), NONE);
        self.members.clear();
        self.starts.clear();
        for first in 0..links.len() as u32 {
            if self.of_vertex[first as usize] != NONE {
                continue;
            }
            let cycle = self.starts.len() as u32;
            self.starts.push(self.members.len() as u32);
            let (mut before, mut at) = (links[first as usize][0], first);
            while self.of_vertex[at as usize] == NONE {
                effort.step()?;
                self.of_vertex[at as usize] = cycle;
                self.members.push(at);
                let [a, b] = links[at as usize];
                (before, at) = (at, a ^ b ^ before);
            }
        }
        self.count = self.starts.len();
        self.starts.push(links.len() as u32);
        self.parents.clear();
        self.parents.extend(0..self.count as u32);
        let cycles = 0..self.count as u32;
        self.largest = cycles.max_by_key(|&cycle| self.places(cycle).len()).unwrap_or_default();
        Ok(())
    }

    fn places(&self, cycle: u32) -> std::ops::Range<usize> {
        self.starts[cycle as usize] as usize..self.starts[cycle as usize + 1] as usize
    }

    fn root(&mut self, mut cycle: u32) -> u32 {
        while self.parents[cycle as usize] != cycle {
            self.parents[cycle as usize] = self.parents[self.parents[cycle as usize] as usize];
            cycle = self.parents[cycle as usize];
        }
        cycle
    }

    fn root_of(&mut self, vertex: u32) -> u32 {
        self.root(self.of_vertex[vertex as usize])
    }

    /// Trades the links a-b and c-d of two cycles for a-c and b-d.
    fn join_at(&mut self, a: u32, cover: &mut Cover, effort: &mut Effort) -> Result<(), Spent> {
        let graph = cover.graph;
        effort.examine(graph.degree(a))?;
        for &c in graph.neighbours(a) {
            let (own, other) = (self.root_of(a), self.root_of(c));
            if own == other {
                continue;
            }
            let ([b0, b1], [d0, d1]) = (cover.links[a as usize], cover.links[c as usize]);
            let mut pairs = [(b0, d0), (b0, d1), (b1, d0), (b1, d1)].into_iter();
            if let Some((b, d)) = pairs.find(|&(b, d)| graph.arc_between(b, d).is_some()) {
                for (vertex, old, new) in [(a, b, c), (c, d, a), (b, a, d), (d, c, b)] {
                    cover.relink(vertex, old, new);
                }
                let (child, parent) = if own == self.largest { (other, own) } else { (own, other) };
                self.parents[child as usize] = parent;
                self.count -= 1;
            }
        }
        Ok(())
    }

    fn kick(
        &mut self,
        cycle: u32,
        reach: usize,
        cover: &mut Cover,
        effort: &mut Effort,
    ) -> Result<(), Spent> {
        let (graph, places) = (cover.graph, self.places(cycle));
        let first = places.start + effort.dice.u32(..places.len() as u32) as usize;
        for place in (first..places.end).chain(places.start..first) {
            let a = self.members[place];
            effort.examine(graph.degree(a))?;
            let mut neighbours = effort.round(graph.neighbours(a)).copied();
            let Some(c) = neighbours.find(|&c| self.root_of(c) != cycle && !cover.has(a, c)) else {
                continue;
            };
            let [Some(b), Some(d)] = [a, c].map(|end| {
                effort.round(&cover.links[end as usize]).copied().find(|&to| graph.degree(to) > 2)
            }) else {
                continue;
            };
            let changes = cover.changes();
            for (vertex, old, new) in [(a, b, c), (c, d, a), (b, a, NONE), (d, c, NONE)] {
                cover.relink(vertex, old, new);
            }
            if cover.repair(b, [a.min(c), a.max(c)], reach, effort)? != Repair::Done {
                cover.undo_to(changes);
            }
            break;
        }
        Ok(())
    }
}
