//! Neighbourhoods that are listed square by square, for the metrics that have no quicker way.

use tourlab_board::{Size, Square};
use tourlab_search::Run;

use super::moves::MoveSets;
use crate::adjacency::Adjacency;

/// Weights are whole numbers of this fraction, so that equal neighbourhoods tie exactly.
const UNITS_IN_ONE: u32 = 300;
const MANHATTAN_DECAY: f32 = 0.7;
/// Room for the 109 squares within three hops.
const MOST_NEAR: usize = 128;
const SQUARES_BETWEEN_POLLS: u32 = 256;

/// A square and its weight, packed since there are dozens for each square of the board.
#[derive(Clone, Copy)]
struct Near(u32);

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

/// Square `i` has `near[starts[i]..starts[i + 1]]`.
pub struct NearSquares {
    starts: Vec<u32>,
    near: Vec<Near>,
}

impl NearSquares {
    /// The squares up to `radius` moves away. Returns `None` if the time runs out.
    pub fn by_hops(radius: u8, moves: &MoveSets, run: &Run) -> Option<Self> {
        let area = moves.all().len();
        // Each square's moves are followed some forty times, so it pays to list their targets.
        let fill = |square, row: &mut Vec<u32>| row.extend(moves.targets(square));
        let graph = Adjacency::from_rows(area as u32, 8 * area, || run.should_stop(), fill)?;
        let (mut last_seen_from, mut queue) = (vec![u32::MAX; area], [Near(0); MOST_NEAR]);
        Self::list(area, run, |centre, near| {
            last_seen_from[centre as usize] = centre;
            queue[0] = Near::new(centre, 0.0);
            let (mut ring_start, mut length) = (0, 1);
            for hops in 1..=radius {
                let weight = 1.0 / f32::from(1 + hops);
                let ring = std::mem::replace(&mut ring_start, length)..length;
                for position in ring {
                    // No predictor can tell whether a square is new, so it is written either way.
                    for &to in graph.neighbours(queue[position].square()) {
                        queue[length % MOST_NEAR] = Near::new(to, weight);
                        let seen_from = std::mem::replace(&mut last_seen_from[to as usize], centre);
                        length += usize::from(seen_from != centre);
                    }
                }
            }
            near.extend_from_slice(&queue[1..length]);
        })
    }

    /// The eight squares that touch each. Returns `None` if the time runs out.
    pub fn adjacent(size: Size, moves: &MoveSets, run: &Run) -> Option<Self> {
        Self::list(size.area(), run, |centre, near| {
            let centre = size.square(centre);
            for (dx, dy) in (-1..=1i32).flat_map(|dy| (-1..=1i32).map(move |dx| (dx, dy))) {
                let square =
                    Square::new(centre.x.wrapping_add_signed(dx), centre.y.wrapping_add_signed(dy));
                // A square without moves is a blocked one.
                if square != centre && size.contains(square) && moves.at(size.index(square)) != 0 {
                    let weight = MANHATTAN_DECAY.powi(dx.abs() + dy.abs());
                    near.push(Near::new(size.index(square), weight));
                }
            }
        })
    }

    fn list(area: usize, run: &Run, mut add: impl FnMut(u32, &mut Vec<Near>)) -> Option<Self> {
        let (mut starts, mut near) = (Vec::with_capacity(area + 1), Vec::new());
        starts.push(0);
        for centre in 0..area as u32 {
            if (centre + 1) % SQUARES_BETWEEN_POLLS == 0 && run.should_stop() {
                return None;
            }
            add(centre, &mut near);
            starts.push(near.len() as u32);
        }
        Some(Self { starts, near })
    }

    /// The weights of the unvisited squares around `square`, summed.
    #[inline(always)]
    pub fn unvisited_weight(&self, square: u32, visited: &[bool]) -> f32 {
        let (first, end) = (self.starts[square as usize], self.starts[square as usize + 1]);
        let around = &self.near[first as usize..end as usize];
        let open =
            around.iter().map(|near| near.units() * u32::from(!visited[near.square() as usize]));
        open.sum::<u32>() as f32 / UNITS_IN_ONE as f32
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.near)
    }
}
