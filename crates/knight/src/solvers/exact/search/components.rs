//! The links on which all 2-factors agree (Régin's filtering, on Tarjan's strong components).
//!
//! A link can change only if an alternating cycle runs through it, and so only if its ends lie in
//! one strong component of the graph that alternating walks follow.

use super::super::alternating::Visit;
use super::super::grid::Grid;
use super::super::mask::{Link, Mask, take_direction};
use super::super::work::{Spent, Work};

struct Frame {
    visit: Visit,
    from: u32,
    untried: Mask,
    low: u32,
}

#[derive(Default)]
pub struct Components {
    /// For each vertex, 0 until it is met, then its place on `unsettled` counted from 1, and at
    /// last the number of its component. Those count down from the top, above any place.
    numbers: Vec<u32>,
    unsettled: Vec<u32>,
    stack: Vec<Frame>,
}

impl Components {
    /// Finds the components, and returns whether the loose links span more than one.
    pub fn find(&mut self, grid: &Grid, work: &mut Work) -> Result<bool, Spent> {
        self.numbers = vec![0; grid.used.len()];
        let mut component = u32::MAX;
        for root in 0..grid.hub() {
            work.poll(root as usize)?;
            if self.numbers[root as usize] != 0 || grid.loose[root as usize] == 0 {
                continue;
            }
            // Walks run this way round so that they leave the hub by its one link in use.
            let mut top =
                self.enter(Visit { vertex: root, by_used: !grid.has_end_colour(root) }, grid);
            loop {
                if let Some(direction) = take_direction(&mut top.untried) {
                    let next = top.visit.follow(grid, Link::new(top.from, direction));
                    match self.numbers[next.vertex as usize] {
                        0 => {
                            let child = self.enter(next, grid);
                            self.stack.push(std::mem::replace(&mut top, child));
                        }
                        number => top.low = top.low.min(number),
                    }
                    continue;
                }
                work.step()?;
                let low = top.low;
                if low == self.numbers[top.visit.vertex as usize] {
                    for vertex in self.unsettled.drain(low as usize - 1..) {
                        self.numbers[vertex as usize] = component;
                    }
                    component -= 1;
                }
                let Some(parent) = self.stack.pop() else { break };
                top = Frame { low: parent.low.min(low), ..parent };
            }
        }
        Ok(component < u32::MAX - 1)
    }

    #[inline]
    pub fn separates(&self, link: Link, grid: &Grid) -> bool {
        self.numbers[link.from() as usize] != self.numbers[grid.target(link) as usize]
    }

    #[inline]
    fn enter(&mut self, visit: Visit, grid: &Grid) -> Frame {
        self.unsettled.push(visit.vertex);
        let low = self.unsettled.len() as u32;
        self.numbers[visit.vertex as usize] = low;
        let (from, untried) = visit.exits(grid, &grid.loose);
        Frame { visit, from, untried, low }
    }
}
