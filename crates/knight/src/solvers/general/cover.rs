//! A 2-factor in the making: up to two links at each vertex, so that paths and cycles cover the graph.
//!
//! A free link is a hole. It moves by taking a neighbour's link from a third vertex, which is
//! Pósa's rotation without the cost of keeping a path in order. Two holes that meet are gone.

use super::effort::{Effort, Spent};
use crate::adjacency::{Adjacency, NONE};

/// An odd cycle can spoil the way that was found for a hole. It is then looked for again, so often.
const TRIES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repair {
    Done,
    Failed,
    /// The hole can never meet another, so there is no 2-factor (Berge's lemma).
    Impossible(u32),
}

/// How a hole can get to a vertex: from `from`, by taking one of `through`'s links.
#[derive(Clone, Copy)]
struct Way {
    vertex: u32,
    through: u32,
    /// A place in the queue.
    from: u32,
}

pub struct Cover<'a> {
    pub graph: &'a Adjacency,
    pub links: Vec<[u32; 2]>,
    /// What the changed vertices' links were.
    log: Vec<(u32, [u32; 2])>,
    is_queued: Vec<bool>,
    queue: Vec<Way>,
    route: Vec<Way>,
}

impl<'a> Cover<'a> {
    pub fn empty(graph: &'a Adjacency) -> Self {
        let order = graph.order() as usize;
        Self {
            graph,
            links: vec![[NONE; 2]; order],
            log: Vec::new(),
            is_queued: vec![false; order],
            queue: Vec::new(),
            route: Vec::new(),
        }
    }

    #[inline]
    pub fn has(&self, vertex: u32, link: u32) -> bool {
        let [a, b] = self.links[vertex as usize];
        a == link || b == link
    }

    /// Replaces one link at one vertex, in a way that can be undone.
    #[inline]
    pub fn relink(&mut self, vertex: u32, old: u32, new: u32) {
        let links = &mut self.links[vertex as usize];
        self.log.push((vertex, *links));
        links[usize::from(links[0] != old)] = new;
    }

    pub fn changes(&self) -> usize {
        self.log.len()
    }

    pub fn undo_to(&mut self, changes: usize) {
        for (vertex, links) in self.log.drain(changes..).rev() {
            self.links[vertex as usize] = links;
        }
    }

    pub fn keep_changes(&mut self) {
        self.log.clear();
    }

    /// Fills every hole that it can.
    pub fn complete(&mut self, effort: &mut Effort) -> Result<Repair, Spent> {
        for vertex in 0..self.graph.order() {
            while self.has(vertex, NONE) {
                let repair = self.repair(vertex, [NONE; 2], usize::MAX, effort)?;
                self.keep_changes();
                if repair != Repair::Done {
                    return Ok(repair);
                }
            }
        }
        Ok(Repair::Done)
    }

    /// Moves the hole at `hole` to the nearest other, looking at up to `reach` vertices and
    /// leaving the link `pinned` alone.
    pub fn repair(
        &mut self,
        mut hole: u32,
        pinned: [u32; 2],
        reach: usize,
        effort: &mut Effort,
    ) -> Result<Repair, Spent> {
        for _ in 0..TRIES {
            let found = self.explore(hole, pinned, reach, effort)?;
            self.queue.iter().for_each(|way| self.is_queued[way.vertex as usize] = false);
            let Some(last) = found else {
                let saw_all = reach == usize::MAX && pinned == [NONE; 2];
                return Ok(if saw_all { Repair::Impossible(hole) } else { Repair::Failed });
            };
            self.route.clear();
            let earlier = |way: &Way| (way.from != 0).then(|| self.queue[way.from as usize]);
            self.route.extend(std::iter::successors(Some(last), earlier));
            while let Some(Way { vertex, through, .. }) = self.route.pop() {
                if self.has(hole, through) || !self.has(through, vertex) {
                    break;
                }
                self.relink(hole, NONE, through);
                self.relink(through, vertex, hole);
                if vertex == NONE {
                    return Ok(Repair::Done);
                }
                self.relink(vertex, through, NONE);
                hole = vertex;
            }
        }
        Ok(Repair::Failed)
    }

    /// A breadth-first search. The way that it returns ends in another hole, at `through`.
    fn explore(
        &mut self,
        root: u32,
        pinned: [u32; 2],
        reach: usize,
        effort: &mut Effort,
    ) -> Result<Option<Way>, Spent> {
        self.queue.clear();
        self.queue.push(Way { vertex: root, through: NONE, from: 0 });
        self.is_queued[root as usize] = true;
        let is_bare = self.links[root as usize] == [NONE; 2];
        let mut from = 0;
        while let Some(way) = self.queue.get(from as usize).filter(|_| (from as usize) < reach) {
            let (hole, neighbours) = (way.vertex, self.graph.neighbours(way.vertex));
            effort.examine(neighbours.len())?;
            for &through in effort.round(neighbours) {
                let links = self.links[through as usize];
                if links.contains(&hole) {
                    continue;
                }
                for vertex in links {
                    if vertex == NONE {
                        if through != root || is_bare {
                            return Ok(Some(Way { vertex, through, from }));
                        }
                    } else if !self.is_queued[vertex as usize]
                        && pinned != [vertex.min(through), vertex.max(through)]
                    {
                        self.is_queued[vertex as usize] = true;
                        self.queue.push(Way { vertex, through, from });
                    }
                }
            }
            from += 1;
        }
        Ok(None)
    }
}
