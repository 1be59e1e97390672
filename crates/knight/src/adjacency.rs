//! The moves of any rules as lists of neighbours. The checker does not use them.

use std::ops::Range;

use tourlab_board::{Board, Graph, Leap, Moves, Square};

/// Stands for no vertex.
pub(crate) const NONE: u32 = u32::MAX;
/// Some tens of microseconds of work.
const ROWS_BETWEEN_POLLS: u32 = 1024;

/// For each vertex, its two neighbours on a cycle. `NONE` stands for one that it lacks.
pub(crate) type Links = Vec<[u32; 2]>;

/// Adds an edge to `links`. Both its ends must lack a neighbour.
pub(crate) fn link(links: &mut [[u32; 2]], [one, other]: [u32; 2]) {
    for (from, to) in [(one, other), (other, one)] {
        links[from as usize] = [to, links[from as usize][0]];
    }
}

/// The leaps of each turn. A graph has one turn, whose leaps mean nothing.
pub(crate) fn turns_of(board: &Board) -> Vec<Vec<Leap>> {
    board.rules().moves().cloned().unwrap_or_else(Moves::default).into()
}

/// Every `(dx, dy)` of `leaps` that fits on the board, in ascending order of the target's index.
pub(crate) fn offsets(board: &Board, leaps: &[Leap]) -> Vec<(i32, i32)> {
    let turned = leaps.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let fitting = turned.filter(|&(x, y)| board.size().contains(Square::new(x, y)));
    let mut offsets: Vec<_> = fitting
        .map(|(x, y)| (x as i32, y as i32))
        .flat_map(|(x, y)| [(x, y), (-x, y), (x, -y), (-x, -y)])
        .collect();
    offsets.sort_unstable_by_key(|&(x, y)| (y, x));
    offsets.dedup();
    offsets
}

/// The free squares, numbered from 0 without gaps.
pub(crate) struct Numbering {
    /// By square index; a blocked square has `NONE`.
    pub vertices: Vec<u32>,
    /// The index of each vertex's square.
    pub squares: Vec<u32>,
}

impl Numbering {
    pub fn of(board: &Board) -> Self {
        let area = board.size().area();
        let (mut vertices, mut squares) = (Vec::with_capacity(area), Vec::with_capacity(area));
        for &blocked in board.blocked().iter().chain(&[area as u32]) {
            let first = squares.len() as u32;
            squares.extend(vertices.len() as u32..blocked);
            vertices.extend((first..squares.len() as u32).chain([NONE]));
        }
        Self { vertices, squares }
    }
}

/// Each vertex's neighbours, ascending. An arc is one direction of an edge, named by its place here.
pub(crate) struct Adjacency {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Adjacency {
    /// `fill` appends one vertex's neighbours. Gives `None` as soon as `should_stop` says so.
    pub fn from_rows(
        order: u32,
        arcs: usize,
        should_stop: impl Fn() -> bool,
        mut fill: impl FnMut(u32, &mut Vec<u32>),
    ) -> Option<Self> {
        let (mut starts, mut targets) =
            (Vec::with_capacity(order as usize + 1), Vec::with_capacity(arcs));
        starts.push(0);
        for vertex in 0..order {
            if (vertex + 1) % ROWS_BETWEEN_POLLS == 0 && should_stop() {
                return None;
            }
            fill(vertex, &mut targets);
            starts.push(targets.len() as u32);
        }
        Some(Self { starts, targets })
    }

    pub fn of_leaps(
        board: &Board,
        numbering: &Numbering,
        leaps: &[Leap],
        should_stop: impl Fn() -> bool,
    ) -> Option<Self> {
        let (size, offsets, order) = (board.size(), offsets(board, leaps), numbering.squares.len());
        Self::from_rows(order as u32, order * offsets.len(), should_stop, |vertex, row| {
            let Square { x, y } = size.square(numbering.squares[vertex as usize]);
            for &(dx, dy) in &offsets {
                let to = Square::new(x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
                if size.contains(to) && numbering.vertices[size.index(to) as usize] != NONE {
                    row.push(numbering.vertices[size.index(to) as usize]);
                }
            }
        })
    }

    pub fn of_graph(graph: &Graph, numbering: &Numbering) -> Self {
        let renumbered = |edge: &[u32; 2]| edge.map(|end| numbering.vertices[end as usize]);
        let edges = || graph.edges().iter().map(renumbered).filter(|edge| !edge.contains(&NONE));
        let mut starts = vec![0; numbering.squares.len() + 1];
        edges().flatten().for_each(|end| starts[end as usize] += 1);
        let mut arcs = 0;
        for start in &mut starts {
            arcs += *start;
            *start = arcs;
        }
        // Each row fills from its end, so the edges go in descending order.
        let mut targets = vec![0; arcs as usize];
        for (from, to) in edges().rev().flat_map(|[a, b]| [(a, b), (b, a)]) {
            starts[from as usize] -= 1;
            targets[starts[from as usize] as usize] = to;
        }
        Self { starts, targets }
    }

    #[inline]
    pub fn order(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    pub fn arc_count(&self) -> usize {
        self.targets.len()
    }

    #[inline]
    pub fn arcs(&self, vertex: u32) -> Range<usize> {
        self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize
    }

    #[inline]
    pub fn target(&self, arc: usize) -> u32 {
        self.targets[arc]
    }

    #[inline]
    pub fn neighbours(&self, vertex: u32) -> &[u32] {
        &self.targets[self.arcs(vertex)]
    }

    #[inline]
    pub fn degree(&self, vertex: u32) -> usize {
        self.arcs(vertex).len()
    }

    #[inline]
    pub fn arc_between(&self, from: u32, to: u32) -> Option<usize> {
        self.neighbours(from).binary_search(&to).ok().map(|place| self.arcs(from).start + place)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.targets)
    }
}
