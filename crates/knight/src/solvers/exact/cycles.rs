//! Joining the cycles of a 2-factor.
//!
//! Two cycles become one where a move of each runs parallel to the other, one knight's move apart:
//! swap those two sides of the parallelogram for the other two. Parberry calls them rails.

use super::grid::Grid;
use super::mask::{KNIGHT, Link, directions};
use super::work::{Spent, Work};

/// A cycle as it was traced. Joined cycles form a group, kept as a disjoint-set forest.
#[derive(Clone, Copy)]
struct Cycle {
    /// Its squares are `order[first..last]`.
    first: u32,
    last: u32,
    parent: u32,
    /// For the root of a group, the squares in the group.
    size: u32,
}

/// The cycles of a factor. The path from the start to the hub counts as one.
pub struct Cycles {
    /// The squares cycle by cycle, beginning with the start.
    order: Vec<u32>,
    /// For each square, one more than the number of its cycle.
    labels: Vec<u32>,
    cycles: Vec<Cycle>,
    groups: usize,
    /// The root of the largest group, which is left for the others to join.
    main: u32,
}

impl Cycles {
    pub fn new(grid: &Grid) -> Self {
        let (order, cycles) = (Vec::with_capacity(grid.squares()), Vec::with_capacity(32));
        Self { order, labels: Vec::new(), cycles, groups: 0, main: 0 }
    }

    /// The tour, once a join has returned true.
    pub fn into_tour(self) -> Vec<u32> {
        self.order
    }

    /// Traces the cycles and joins all that loose rails can. Returns whether that makes a tour.
    pub fn join(&mut self, grid: &mut Grid, work: &mut Work) -> Result<bool, Spent> {
        if self.trace_start(grid, work)? {
            return Ok(true);
        }
        self.trace_rest(grid, work)?;
        loop {
            let before = self.groups;
            for cycle in 0..self.cycles.len() as u32 {
                self.join_neighbours(cycle, grid, work)?;
            }
            if self.groups == 1 {
                return self.trace_start(grid, work);
            }
            if self.groups == before {
                return Ok(false);
            }
        }
    }

    /// After a failed join, the loose moves out of each group but the main one, smallest first.
    pub fn exits(&self, grid: &Grid, work: &mut Work) -> Result<Vec<(u32, Link)>, Spent> {
        let mut outside: Vec<_> = (0..self.cycles.len() as u32)
            .filter_map(|cycle| {
                let root = self.root(cycle);
                (root != self.main).then(|| (self.cycles[root as usize].size, root, cycle))
            })
            .collect();
        outside.sort_unstable();
        let mut exits = Vec::with_capacity(64);
        for (_, root, cycle) in outside {
            let Cycle { first, last, .. } = self.cycles[cycle as usize];
            for place in first..last {
                work.step()?;
                let square = self.order[place as usize];
                let unused = grid.loose[square as usize] & !grid.used[square as usize] & KNIGHT;
                for direction in directions(unused) {
                    if self.group_of(grid.step(square, direction)) != root {
                        exits.push((root, Link::new(square, direction)));
                    }
                }
            }
        }
        Ok(exits)
    }

    /// After a failed join, how many cycles are left.
    pub fn count(&self) -> usize {
        self.groups
    }

    /// After a failed join, a square of the smallest group.
    pub fn square_of_smallest(&self) -> u32 {
        let roots = (0..).zip(&self.cycles).filter(|(number, cycle)| cycle.parent == *number);
        let smallest = roots.map(|(_, cycle)| (cycle.size, cycle.first)).min();
        self.order[smallest.map_or(0, |(_, first)| first as usize)]
    }

    fn trace_start(&mut self, grid: &Grid, work: &mut Work) -> Result<bool, Spent> {
        self.order.clear();
        for square in grid.walk(grid.start()) {
            work.step()?;
            self.order.push(square);
        }
        Ok(self.order.len() == grid.squares())
    }

    fn trace_rest(&mut self, grid: &Grid, work: &mut Work) -> Result<(), Spent> {
        if self.labels.is_empty() {
            self.labels = vec![0; grid.used.len()];
        } else {
            self.labels.fill(0);
        }
        self.cycles.clear();
        self.main = 0;
        self.label_from(0, work)?;
        for seed in 0..grid.hub() {
            work.poll(seed as usize)?;
            if self.labels[seed as usize] == 0 && grid.is_free(seed) {
                let first = self.order.len();
                for square in grid.walk(seed) {
                    work.step()?;
                    self.order.push(square);
                }
                self.label_from(first, work)?;
            }
        }
        self.groups = self.cycles.len();
        Ok(())
    }

    /// Records the squares from `first` on as a new cycle.
    fn label_from(&mut self, first: usize, work: &Work) -> Result<(), Spent> {
        let (number, last) = (self.cycles.len() as u32, self.order.len() as u32);
        for (count, &square) in self.order[first..].iter().enumerate() {
            work.poll(count)?;
            self.labels[square as usize] = number + 1;
        }
        let size = last - first as u32;
        self.cycles.push(Cycle { first: first as u32, last, parent: number, size });
        if size > self.cycles[self.main as usize].size {
            self.main = number;
        }
        Ok(())
    }

    /// Joins a cycle to others along its rails, until it is in the main group.
    fn join_neighbours(
        &mut self,
        cycle: u32,
        grid: &mut Grid,
        work: &mut Work,
    ) -> Result<(), Spent> {
        let Cycle { first, last, .. } = self.cycles[cycle as usize];
        let mut root = self.root(cycle);
        for place in first..last {
            if root == self.main {
                break;
            }
            work.step()?;
            let square = self.order[place as usize];
            let unused = grid.loose[square as usize] & !grid.used[square as usize] & KNIGHT;
            for across in directions(unused) {
                let beyond = grid.step(square, across);
                let movable = |at: u32| grid.used[at as usize] & grid.loose[at as usize];
                let parallel = movable(square) & movable(beyond) & KNIGHT;
                if parallel == 0 || self.group_of(beyond) == root {
                    continue;
                }
                let is_loose = |&along: &u32| {
                    grid.loose[grid.step(square, along) as usize] & (1 << across) != 0
                };
                if let Some(along) = directions(parallel).find(is_loose) {
                    let corner = grid.step(square, along);
                    for (from, direction) in
                        [(square, along), (beyond, along), (square, across), (corner, across)]
                    {
                        grid.toggle(Link::new(from, direction));
                    }
                    let other = self.group_of(beyond);
                    root = self.unite(root, other);
                }
            }
        }
        Ok(())
    }

    /// Hangs the smaller group under the larger, and returns the root of both.
    fn unite(&mut self, one: u32, other: u32) -> u32 {
        let size = |root: u32| self.cycles[root as usize].size;
        let (small, large) = if size(one) < size(other) { (one, other) } else { (other, one) };
        let total = size(one) + size(other);
        if total > size(self.main) {
            self.main = large;
        }
        self.cycles[small as usize].parent = large;
        self.cycles[large as usize].size = total;
        self.groups -= 1;
        large
    }

    #[inline]
    fn group_of(&self, square: u32) -> u32 {
        self.root(self.labels[square as usize] - 1)
    }

    #[inline]
    fn root(&self, mut cycle: u32) -> u32 {
        while self.cycles[cycle as usize].parent != cycle {
            cycle = self.cycles[cycle as usize].parent;
        }
        cycle
    }
}
