//! Walks whose links are in and out of the factor by turns (Petersen's and Berge's idea).
//!
//! Toggling a path of that kind gives both its ends one more link. Toggling a cycle gives another
//! factor. Where there is neither, the squares that were reached show why.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::grid::Grid;
use super::mask::{END, Link, Mask, TO_HUB, directions};
use super::work::{Spent, Work};

/// A vertex reached, and whether the walk must leave it by a link in the factor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Visit {
    pub vertex: u32,
    pub by_used: bool,
}

impl Visit {
    /// The links of `among` by which the walk may go on, and the square that they are named from.
    #[inline]
    pub fn exits(self, grid: &Grid, among: &[Mask]) -> (u32, Mask) {
        if self.vertex == grid.hub() {
            return grid.end.map_or((0, 0), |end| (end, among[end as usize] & END));
        }
        let used = grid.used[self.vertex as usize];
        (self.vertex, among[self.vertex as usize] & if self.by_used { used } else { !used })
    }

    /// Where one of the [`Visit::exits`] leads.
    #[inline]
    pub fn follow(self, grid: &Grid, link: Link) -> Self {
        let vertex = if link.from() == self.vertex { grid.target(link) } else { link.from() };
        Self { vertex, by_used: !self.by_used }
    }

    /// The hub has unused links to half the board, so no walk leaves it by those.
    #[inline]
    fn fans_out(self, grid: &Grid) -> bool {
        self.vertex == grid.hub() && !self.by_used
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Found {
    /// A walk was found, and has been toggled.
    Toggled,
    /// There is none, and [`Explorer::reached`] cannot be left.
    Nothing,
    /// The search stopped at its limit.
    Unknown,
}

pub struct Explorer {
    /// For each vertex, the stamp of the last search to reach it and the link that it came by.
    marks: Vec<[u32; 2]>,
    /// The stamp of `sides[0]`. That of `sides[1]` is one more.
    stamp: u32,
    sides: [Vec<Visit>; 2],
    stuck_side: usize,
}

impl Explorer {
    pub fn new(grid: &Grid) -> Self {
        let sides = [(); 2].map(|()| Vec::with_capacity(96));
        Self { marks: vec![[0; 2]; grid.used.len()], stamp: 0, sides, stuck_side: 0 }
    }

    /// After [`Found::Nothing`], all that the search could reach.
    pub fn reached(&self) -> &[Visit] {
        &self.sides[self.stuck_side]
    }

    pub fn has_reached(&self, vertex: u32) -> bool {
        self.marks[vertex as usize][0] == self.stamp + self.stuck_side as u32
    }

    /// Gives a square one more link by a shortest path, looking at up to `limit` squares.
    pub fn augment(
        &mut self,
        square: u32,
        limit: usize,
        grid: &mut Grid,
        work: &mut Work,
    ) -> Result<Found, Spent> {
        self.begin(&[Visit { vertex: square, by_used: false }]);
        let mut verdict = Found::Nothing;
        for next in 0..limit {
            let Some(&visit) = self.sides[0].get(next) else { return Ok(verdict) };
            work.step()?;
            if visit.fans_out(grid) {
                verdict = Found::Unknown;
            } else if self.extend_path(visit, grid) {
                return Ok(Found::Toggled);
            }
        }
        Ok(Found::Unknown)
    }

    /// Gives a square of the end's colour one more link, trying first the squares nearest to
    /// `goal`. A path across a large board then costs its length and not the square of that.
    pub fn augment_towards(
        &mut self,
        square: u32,
        goal: u32,
        grid: &mut Grid,
        work: &mut Work,
    ) -> Result<Found, Spent> {
        let (size, first) = (grid.size(), Visit { vertex: square, by_used: false });
        let goal = size.square(goal);
        self.begin(&[first]);
        let mut frontier = BinaryHeap::from([Reverse((0, first))]);
        while let Some(Reverse((_, visit))) = frontier.pop() {
            work.step()?;
            let known = self.sides[0].len();
            if self.extend_path(visit, grid) {
                return Ok(Found::Toggled);
            }
            frontier.extend(self.sides[0][known..].iter().map(|&visit| {
                let at = size.square(visit.vertex);
                let [dx, dy] = [at.x.abs_diff(goal.x), at.y.abs_diff(goal.y)].map(u64::from);
                Reverse((dx * dx + dy * dy, visit))
            }));
        }
        Ok(Found::Nothing)
    }

    /// Toggles a cycle through `link`, searching from both of its ends at up to `limit` squares.
    pub fn reroute(
        &mut self,
        link: Link,
        limit: usize,
        grid: &mut Grid,
        work: &mut Work,
    ) -> Result<Found, Spent> {
        let by_used = !grid.is_used(link);
        self.begin(&[link.from(), grid.target(link)].map(|vertex| Visit { vertex, by_used }));
        let mut done = [0, 0];
        while done[0] + done[1] < limit {
            if let Some(side) = (0..2).find(|&side| done[side] == self.sides[side].len()) {
                self.stuck_side = side;
                return Ok(Found::Nothing);
            }
            work.step()?;
            let mut side = usize::from(self.sides[1].len() < self.sides[0].len());
            side ^= usize::from(self.sides[side][done[side]].fans_out(grid));
            let visit = self.sides[side][done[side]];
            done[side] += 1;
            let (from, exits) = visit.exits(grid, &grid.loose);
            for exit in directions(exits).map(|direction| Link::new(from, direction)) {
                let next = visit.follow(grid, exit);
                if self.marks[next.vertex as usize][0] == self.stamp + 1 - side as u32 {
                    self.toggle_back(visit.vertex, side, grid);
                    self.toggle_back(next.vertex, 1 - side, grid);
                    grid.toggle(exit);
                    grid.toggle(link);
                    return Ok(Found::Toggled);
                }
                self.mark(next, exit, side);
            }
        }
        Ok(Found::Unknown)
    }

    fn begin(&mut self, origins: &[Visit]) {
        if self.stamp > u32::MAX - 4 {
            self.marks.fill([0; 2]);
            self.stamp = 0;
        }
        self.stamp += 2;
        self.stuck_side = 0;
        for (side, &origin) in origins.iter().enumerate() {
            self.sides[side].clear();
            self.mark(origin, Link::new(origin.vertex, TO_HUB), side);
        }
    }

    #[inline]
    fn mark(&mut self, visit: Visit, came_by: Link, side: usize) {
        let mark = &mut self.marks[visit.vertex as usize];
        if mark[0] < self.stamp {
            *mark = [self.stamp + side as u32, came_by.0];
            self.sides[side].push(visit);
        }
    }

    /// Marks what lies one link beyond `visit`. If that is short of a link, toggles the path.
    #[inline]
    fn extend_path(&mut self, visit: Visit, grid: &mut Grid) -> bool {
        let (from, exits) = visit.exits(grid, &grid.loose);
        for exit in directions(exits).map(|direction| Link::new(from, direction)) {
            let next = visit.follow(grid, exit);
            let is_short = if next.vertex == grid.hub() {
                grid.end.is_none()
            } else {
                grid.is_short(next.vertex)
            };
            if next.by_used && is_short {
                grid.toggle(exit);
                self.toggle_back(visit.vertex, 0, grid);
                return true;
            }
            self.mark(next, exit, 0);
        }
        false
    }

    fn toggle_back(&self, mut vertex: u32, side: usize, grid: &mut Grid) {
        while vertex != self.sides[side][0].vertex {
            let link = Link(self.marks[vertex as usize][1]);
            grid.toggle(link);
            vertex = if link.from() == vertex { grid.target(link) } else { link.from() };
        }
    }
}
