//! A problem as vertices and lists of neighbours.

use tourlab_board::{Finish, Leap, Name, Problem, Square};
use tourlab_search::Run;

use crate::adjacency::{Adjacency, NONE, Numbering, turns_of};

pub struct Model<'a> {
    pub problem: &'a Problem,
    pub leaps: Vec<Vec<Leap>>,
    /// The moves of each turn, and after those of a sequence, all of them together.
    pub layers: Vec<Adjacency>,
    pub start: u32,
    numbering: Numbering,
}

impl<'a> Model<'a> {
    pub fn build(problem: &'a Problem, run: &Run) -> Option<Self> {
        let (board, leaps) = (problem.board(), turns_of(problem.board()));
        let numbering = Numbering::of(board);
        let union = (leaps.len() > 1).then(|| leaps.concat());
        let layer = |leaps: &Vec<Leap>| match board.rules().graph() {
            Some(graph) => Some(Adjacency::of_graph(graph, &numbering)),
            None => Adjacency::of_leaps(board, &numbering, leaps, || run.should_stop()),
        };
        let layers = leaps.iter().chain(&union).map(layer).collect::<Option<_>>()?;
        let start = numbering.vertices[problem.start_index() as usize];
        Some(Self { problem, leaps, layers, start, numbering })
    }

    pub fn order(&self) -> u32 {
        self.numbering.squares.len() as u32
    }

    /// How many turns the sequence has; for one piece or a graph, 1.
    pub fn period(&self) -> usize {
        self.leaps.len()
    }

    /// The choices for move `number`, counted from 0.
    pub fn turn(&self, number: usize) -> &Adjacency {
        &self.layers[number % self.period()]
    }

    /// The moves of all turns.
    pub fn union(&self) -> &Adjacency {
        &self.layers[self.layers.len() - 1]
    }

    /// Where the finish lets a tour of two or more vertices end, ascending.
    pub fn ends(&self) -> Vec<u32> {
        match self.problem.finish() {
            Finish::Anywhere => (0..self.order()).filter(|&end| end != self.start).collect(),
            Finish::Closed => self.turn(self.order() as usize - 1).neighbours(self.start).to_vec(),
            Finish::At(end) => {
                vec![self.numbering.vertices[self.problem.size().index(end) as usize]]
            }
        }
    }

    /// The edges that a tour must use, ascending. An end that is blocked is `NONE`.
    pub fn fixed_edges(&self) -> Vec<[u32; 2]> {
        let fixed = self.problem.rules().graph().map_or(&[][..], |graph| graph.fixed_edges());
        fixed.iter().map(|edge| edge.map(|end| self.numbering.vertices[end as usize])).collect()
    }

    pub fn has_blocked_fixed_edge(&self) -> bool {
        self.fixed_edges().iter().any(|edge| edge.contains(&NONE))
    }

    pub fn square(&self, vertex: u32) -> Square {
        self.problem.size().square(self.numbering.squares[vertex as usize])
    }

    pub fn name(&self, vertex: u32) -> Name<'a> {
        self.problem.rules().name(self.square(vertex))
    }

    /// A path of vertices as the indices of their squares.
    pub fn indices(&self, mut path: Vec<u32>) -> Vec<u32> {
        path.iter_mut().for_each(|vertex| *vertex = self.numbering.squares[*vertex as usize]);
        path
    }

    pub fn bytes(&self) -> usize {
        let Numbering { vertices, squares } = &self.numbering;
        let numbering = size_of_val(&**vertices) + size_of_val(&**squares);
        numbering + self.layers.iter().map(Adjacency::bytes).sum::<usize>()
    }
}
