//! Shortest routes, by breadth-first search over squares and turns.

use tourlab_board::{Board, Square};

use crate::adjacency::{Adjacency, NONE, Numbering, offsets, turns_of};

/// What a search for a route found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The squares of a shortest route, both ends included, if there is one. It is not yet checked.
    pub path: Option<Vec<Square>>,
    /// How many pairs of a square and a turn were reached.
    pub nodes: u64,
}

/// The route with the fewest moves between two free squares.
///
/// A sequence of moves begins with its first, and may end on any. A square can then recur, if the
/// route comes back to it on another turn.
///
/// ```
/// use tourlab_board::{Board, Square};
///
/// let board = Board::new("8".parse()?, &[])?;
/// let route = tourlab_knight::shortest_route(&board, Square::A1, "h8".parse()?);
/// assert_eq!(route.path.map(|path| path.len() - 1), Some(6));
/// # Ok::<(), tourlab_board::BoardError>(())
/// ```
pub fn shortest_route(board: &Board, from: Square, to: Square) -> Route {
    if !board.is_free(from) || !board.is_free(to) {
        return Route { path: None, nodes: 0 };
    }
    let Some(graph) = board.rules().graph() else { return over_board(board, from, to) };
    let numbering = Numbering::of(board);
    let adjacency = Adjacency::of_graph(graph, &numbering);
    let [from, to] = [from, to].map(|square| numbering.vertices[square.x as usize]);

    // Searching from the far end leaves each vertex pointing the way there.
    let mut next = vec![NONE; numbering.squares.len()];
    next[to as usize] = to;
    let (mut queue, mut done) = (vec![to], 0);
    while let Some(&vertex) = queue.get(done).filter(|_| next[from as usize] == NONE) {
        done += 1;
        for &neighbour in adjacency.neighbours(vertex) {
            if next[neighbour as usize] == NONE {
                next[neighbour as usize] = vertex;
                queue.push(neighbour);
            }
        }
    }
    let vertices = std::iter::successors(Some(from), |&at| (at != to).then(|| next[at as usize]));
    let squares = vertices.map(|vertex| Square::new(numbering.squares[vertex as usize], 0));
    Route {
        path: (next[from as usize] != NONE).then(|| squares.collect()),
        nodes: queue.len() as u64,
    }
}

/// The squares reached on one turn of the sequence.
struct Layer {
    /// The moves that arrive on this turn.
    offsets: Vec<(i32, i32)>,
    /// A bit for each square that is blocked or reached. Small enough to stay in the cache.
    closed: Vec<u64>,
    /// Which of the moves reached each square.
    came_by: Vec<u8>,
}

impl Layer {
    #[inline]
    fn close(&mut self, index: u32) -> bool {
        let (word, bit) = crate::visited::locate(index);
        let was_open = self.closed[word] & bit == 0;
        if was_open {
            self.closed[word] |= bit;
        }
        was_open
    }
}

fn over_board(board: &Board, from: Square, to: Square) -> Route {
    let size = board.size();
    let layer = |leaps: Vec<_>| {
        let mut layer = Layer {
            offsets: offsets(board, &leaps),
            closed: vec![0; size.area().div_ceil(64)],
            came_by: vec![0; size.area()],
        };
        board.blocked().iter().for_each(|&index| _ = layer.close(index));
        layer
    };
    let mut layers: Vec<_> = turns_of(board).into_iter().map(layer).collect();
    let period = layers.len();
    layers[period - 1].close(size.index(from));

    let (mut front, mut next) = (vec![from], Vec::new());
    let (mut moves, mut nodes, mut has_arrived) = (0, 1, from == to);
    while !has_arrived {
        let layer = &mut layers[moves % period];
        for square in front.drain(..) {
            for slot in 0..layer.offsets.len() {
                let target = moved(square, layer.offsets[slot], 1);
                if size.contains(target) && layer.close(size.index(target)) {
                    layer.came_by[size.index(target) as usize] = slot as u8;
                    has_arrived |= target == to;
                    next.push(target);
                }
            }
        }
        if next.is_empty() {
            return Route { path: None, nodes };
        }
        (moves, nodes) = (moves + 1, nodes + next.len() as u64);
        std::mem::swap(&mut front, &mut next);
    }
    let mut path = vec![to; moves + 1];
    for number in (0..moves).rev() {
        let (layer, square) = (&layers[number % period], path[number + 1]);
        let slot = layer.came_by[size.index(square) as usize];
        path[number] = moved(square, layer.offsets[usize::from(slot)], -1);
    }
    Route { path: Some(path), nodes }
}

#[inline]
fn moved(square: Square, (dx, dy): (i32, i32), sign: i32) -> Square {
    Square::new(square.x.wrapping_add_signed(sign * dx), square.y.wrapping_add_signed(sign * dy))
}
