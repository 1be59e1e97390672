//! A cut between swept and unswept vertices, with a forecast of the states that a sweep has there.
//!
//! The width of the frontier is a poor guide. A vertex with one swept neighbour can have had one
//! edge at most, and so multiplies the states by much less than one with three. The forecast gives
//! each vertex at the cut a factor, by how many neighbours it has across the cut and on its own side.
//! The factors are a least-squares fit to the knight's sweeps of boards from 6x7 to 8x8, where the
//! forecast is usually within a factor of two.

use crate::adjacency::Adjacency;

/// More neighbours than this on one side make no difference.
const PLENTY: usize = 4;
/// The logarithms of the factors, in sixteenths of a bit: by the neighbours across the cut, and then
/// by those on the vertex's own side.
type Weights = [[i8; PLENTY + 1]; PLENTY + 1];
const UNSWEPT: Weights =
    [[0; 5], [0, 10, 13, 15, 16], [6, 15, 26, 25, 25], [4, 22, 23, 31, 28], [8, 23, 29, 29, 29]];
const SWEPT: Weights =
    [[0; 5], [0, -5, -2, 3, 3], [-10, -4, 3, 4, 7], [-6, 0, 2, 6, 2], [2, 3, 4, 2, 3]];
const WEIGHT_OF_NOTHING: i32 = -72;

#[derive(Clone, Copy)]
struct Vertex {
    is_swept: bool,
    weight: i8,
    degree: u32,
    /// How many of its neighbours are on the other side.
    across: u32,
}

pub struct Cut<'a> {
    graph: &'a Adjacency,
    vertices: Vec<Vertex>,
    weight: i32,
}

impl<'a> Cut<'a> {
    /// The cut with no vertex swept.
    pub fn new(graph: &'a Adjacency) -> Self {
        let degrees = (0..graph.order()).map(|vertex| graph.degree(vertex) as u32);
        let vertices =
            degrees.map(|degree| Vertex { is_swept: false, weight: 0, degree, across: 0 });
        Self { graph, vertices: vertices.collect(), weight: WEIGHT_OF_NOTHING }
    }

    /// Moves a vertex to the other side.
    pub fn flip(&mut self, vertex: u32) {
        let moved = &mut self.vertices[vertex as usize];
        (moved.is_swept, moved.across) = (!moved.is_swept, moved.degree - moved.across);
        let (side, mut change) = (moved.is_swept, moved.reweigh());
        for &neighbour in self.graph.neighbours(vertex) {
            let neighbour = &mut self.vertices[neighbour as usize];
            neighbour.across = neighbour.across + 2 * u32::from(neighbour.is_swept != side) - 1;
            change += neighbour.reweigh();
        }
        self.weight += change;
    }

    /// The forecast. Writing the weight into a float's exponent is within 7% of `exp2`, and unlike
    /// that it gives the same result, and so the same sweep, on every machine.
    pub fn states(&self) -> f64 {
        const EXPONENT_OF_ONE: i32 = 1023 * 16;
        let biased = self.weight.clamp(0, 900 * 16) + EXPONENT_OF_ONE;
        f64::from_bits((biased as u64) << 48)
    }
}

impl Vertex {
    /// Brings its weight up to date, and returns the change.
    #[inline(always)]
    fn reweigh(&mut self) -> i32 {
        let [across, beside] = [self.across, self.degree - self.across].map(|it| it as usize);
        let weight =
            [UNSWEPT, SWEPT][usize::from(self.is_swept)][across.min(PLENTY)][beside.min(PLENTY)];
        i32::from(weight) - i32::from(std::mem::replace(&mut self.weight, weight))
    }
}

/// The states that are forecast after each vertex of an order is swept.
pub fn forecast(graph: &Adjacency, vertices: &[u32]) -> Vec<f64> {
    let (mut cut, mut states) = (Cut::new(graph), Vec::with_capacity(vertices.len()));
    for &vertex in vertices {
        cut.flip(vertex);
        states.push(cut.states());
    }
    states
}
