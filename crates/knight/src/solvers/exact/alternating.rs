//! Walks whose links are in and out of the factor by turns (Petersen's and Berge's idea).
//!
//! Toggling a path of that kind gives both its ends one more link. Toggling a cycle gives another
//! factor. Where there is neither, the squares that were reached show why.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tourlab_board::Square;

use super::grid::Grid;
use super::mask::{END, Link, Mask, TO_HUB, directions, reverse};
use super::work::{Spent, Work};

/// A vertex reached, and whether the walk must leave it by a link in the factor.
#[derive(Clone, Copy)]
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

/// How the last search came to a vertex, in one byte so that a large board stays in the cache.
/// The low half is the direction of the link. The high half is the side plus 1, or 0 if unreached.
type Mark = u8;

pub struct Explorer {
    marks: Vec<Mark>,
    /// The square from which the hub was reached.
    before_hub: u32,
    /// What was reached from each origin, which comes first.
    sides: [Vec<Visit>; 2],
    stuck_side: usize,
    frontier: BinaryHeap<Reverse<u64>>,
}

impl Explorer {
    pub fn new(grid: &Grid) -> Self {
        Self {
            marks: vec![0; grid.used.len()],
            before_hub: 0,
            sides: [(); 2].map(|()| Vec::with_capacity(96)),
            stuck_side: 0,
            frontier: BinaryHeap::new(),
        }
    }

    /// After [`Found::Nothing`], all that the search could reach.
    pub fn reached(&self) -> &[Visit] {
        &self.sides[self.stuck_side]
    }

    pub fn has_reached(&self, vertex: u32) -> bool {
        self.is_on(self.stuck_side, vertex)
    }

    /// Whether a loose link crosses the edge of what was reached. It cannot lead out, so it leads
    /// in, and no cycle runs through it.
    pub fn rules_out(&self, link: Link, grid: &Grid) -> bool {
        self.has_reached(link.from()) != self.has_reached(grid.target(link))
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
        goal: Square,
        grid: &mut Grid,
        work: &mut Work,
    ) -> Result<Found, Spent> {
        self.begin(&[Visit { vertex: square, by_used: false }]);
        self.frontier.clear();
        self.frontier.push(Reverse(0));
        // An entry is a distance in its high half, and a place in `sides[0]` in its low half.
        while let Some(Reverse(entry)) = self.frontier.pop() {
            let (place, known) = (entry as u32 as usize, self.sides[0].len());
            // Two links at a time: only every other vertex, the kind with a wide choice, queues.
            let mut next = known;
            let mut visit = self.sides[0][place];
            loop {
                work.step()?;
                if self.extend_path(visit, grid) {
                    return Ok(Found::Toggled);
                }
                match self.sides[0].get(next) {
                    Some(&beyond) if beyond.by_used => (visit, next) = (beyond, next + 1),
                    _ => break,
                }
            }
            for (place, visit) in self.sides[0].iter().enumerate().skip(next) {
                let at = grid.size().square(visit.vertex);
                let [dx, dy] = [at.x.abs_diff(goal.x), at.y.abs_diff(goal.y)].map(|by| by as f32);
                let distance = (dx * dx + dy * dy).to_bits();
                self.frontier.push(Reverse(u64::from(distance) << 32 | place as u64));
            }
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
                if self.is_on(1 - side, next.vertex) {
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
        for visit in self.sides.iter_mut().flat_map(|side| side.drain(..)) {
            self.marks[visit.vertex as usize] = 0;
        }
        self.stuck_side = 0;
        for (side, &origin) in origins.iter().enumerate() {
            self.mark(origin, Link::new(origin.vertex, 0), side);
        }
    }

    #[inline]
    fn is_on(&self, side: usize, vertex: u32) -> bool {
        usize::from(self.marks[vertex as usize] >> 4) == side + 1
    }

    #[inline]
    fn mark(&mut self, visit: Visit, came_by: Link, side: usize) {
        let mark = &mut self.marks[visit.vertex as usize];
        if *mark == 0 {
            *mark = (side as Mark + 1) << 4 | came_by.direction() as Mark;
            self.sides[side].push(visit);
            if came_by.direction() == TO_HUB && came_by.from() != visit.vertex {
                self.before_hub = came_by.from();
            }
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
            let link = match u32::from(self.marks[vertex as usize] & 15) {
                TO_HUB if vertex == grid.hub() => Link::new(self.before_hub, TO_HUB),
                TO_HUB => Link::new(vertex, TO_HUB),
                direction => Link::new(vertex, reverse(direction)),
            };
            grid.toggle(link);
            vertex = if link.from() == vertex { grid.target(link) } else { link.from() };
        }
    }
}
