//! Tier 2, reachability: how much room is left around a square, and which moves ruin the board.
//!
//! The score is a weighted count of the unvisited squares near a candidate. Taking the lowest
//! first clears the cramped parts of the board while they can still be left again, which is
//! Warnsdorff's idea with a wider view.

use tourlab_board::{MoveTable, Size, Square};
use tourlab_search::Run;

use crate::visited::Visited;

#[derive(Clone, Copy)]
pub enum Metric {
    /// Squares up to this many moves away, each weighing 1 / (1 + moves).
    Hops(u8),
    /// The eight adjacent squares, each weighing 0.7 to the power of its Manhattan distance.
    Manhattan,
}

/// Weights are whole numbers of this fraction, so that equal neighbourhoods tie exactly.
const UNITS_IN_ONE: u32 = 300;
const MANHATTAN_DECAY: f32 = 0.7;
/// Room for the 109 squares within three hops.
const MOST_NEAR: usize = 128;
const SQUARES_BETWEEN_POLLS: u32 = 256;

/// A square and its weight, packed since there are dozens for each square of the board.
#[derive(Clone, Copy)]
pub struct Near(u32);

impl Near {
    fn new(square: u32, weight: f32) -> Self {
        Self(square << 8 | (weight * UNITS_IN_ONE as f32 + 0.5) as u32)
    }

    fn square(self) -> u32 {
        self.0 >> 8
    }

    fn units(self) -> u32 {
        self.0 & 0xff
    }
}

/// The neighbourhood of every square.
pub enum Neighbourhoods {
    /// The squares one hop away are the move table's, and the walk counts them as it goes.
    OneHop,
    /// Square `i` has `near[starts[i]..starts[i + 1]]`.
    Listed { starts: Vec<u32>, near: Vec<Near> },
}

impl Neighbourhoods {
    /// Returns `None` if the time runs out.
    pub fn build(metric: Metric, size: Size, moves: &MoveTable, run: &Run) -> Option<Self> {
        if matches!(metric, Metric::Hops(1)) {
            return Some(Self::OneHop);
        }
        let (mut starts, mut near) = (vec![0], Vec::new());
        starts.reserve_exact(size.area());
        let (mut last_seen_from, mut queue) = (vec![u32::MAX; size.area()], [Near(0); MOST_NEAR]);
        for centre in 0..size.area() as u32 {
            if (centre + 1) % SQUARES_BETWEEN_POLLS == 0 && run.should_stop() {
                return None;
            }
            match metric {
                Metric::Hops(radius) => near.extend_from_slice(list_by_hops(
                    centre,
                    radius,
                    moves,
                    &mut last_seen_from,
                    &mut queue,
                )),
                Metric::Manhattan => list_adjacent(size.square(centre), size, moves, &mut near),
            }
            starts.push(near.len() as u32);
        }
        Some(Self::Listed { starts, near })
    }

    /// The weighted count of unvisited squares around `square`, which has `onward` moves left.
    #[inline(always)]
    pub fn reachability(&self, square: u32, onward: u8, visited: &impl Visited) -> f32 {
        let Self::Listed { starts, near } = self else { return f32::from(onward) / 2.0 };
        let around = &near[starts[square as usize] as usize..starts[square as usize + 1] as usize];
        let open =
            around.iter().map(|near| near.units() * u32::from(!visited.contains(near.square())));
        open.sum::<u32>() as f32 / UNITS_IN_ONE as f32
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::OneHop => 0,
            Self::Listed { starts, near } => size_of_val(&**starts) + size_of_val(&**near),
        }
    }
}

/// A breadth-first search from `centre`, which returns what it has put in `queue`.
fn list_by_hops<'a>(
    centre: u32,
    radius: u8,
    moves: &MoveTable,
    last_seen_from: &mut [u32],
    queue: &'a mut [Near; MOST_NEAR],
) -> &'a [Near] {
    last_seen_from[centre as usize] = centre;
    queue[0] = Near::new(centre, 0.0);
    let (mut ring_start, mut length) = (0, 1);
    for hops in 1..=radius {
        let weight = 1.0 / f32::from(1 + hops);
        let ring = std::mem::replace(&mut ring_start, length)..length;
        for position in ring {
            // No predictor can tell whether a square is new, so it is written either way.
            for &to in moves.targets(queue[position].square()) {
                queue[length % MOST_NEAR] = Near::new(to, weight);
                let seen_from = std::mem::replace(&mut last_seen_from[to as usize], centre);
                length += usize::from(seen_from != centre);
            }
        }
    }
    &queue[1..length]
}

fn list_adjacent(centre: Square, size: Size, moves: &MoveTable, near: &mut Vec<Near>) {
    for (dx, dy) in (-1..=1i32).flat_map(|dy| (-1..=1i32).map(move |dx| (dx, dy))) {
        let square =
            Square::new(centre.x.wrapping_add_signed(dx), centre.y.wrapping_add_signed(dy));
        // A square without moves is a blocked one.
        if square != centre
            && size.contains(square)
            && !moves.targets(size.index(square)).is_empty()
        {
            near.push(Near::new(size.index(square), MANHATTAN_DECAY.powi(dx.abs() + dy.abs())));
        }
    }
}

/// What the dead-end cut needs to know of the unvisited squares next to the head of the path.
/// Each field has a bit for each slot of the head's row.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub open: u8,
    /// Those with no onward move.
    pub stranded: u8,
    /// Those with one onward move: dead ends, unless the path goes there now.
    pub tight: u8,
    /// Those on which a tour could end.
    pub may_end: u8,
}

impl Surroundings {
    /// The moves that neither strand a square nor leave more dead ends than a tour can have,
    /// which is one, on a square where it may end. At least two squares must be unvisited.
    #[inline(always)]
    pub fn cut_dead_ends(self, has_dead_end: bool, ends_left: u32) -> u8 {
        let spare_ends = if has_dead_end { 0 } else { self.tight & self.may_end };
        let must_enter = self.tight & !spare_ends;
        let allowed = match (self.tight.count_ones(), must_enter.count_ones()) {
            _ if self.stranded != 0 => 0,
            (0 | 1, 0) => self.open,
            (2, 0) => self.tight,
            (1 | 2, 1) => must_enter,
            _ => 0,
        };
        if ends_left == 1 { allowed & !self.may_end } else { allowed }
    }
}
