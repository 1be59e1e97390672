//! A rectangle with some squares removed, and the rules for moving on it.

use std::sync::Arc;

use crate::{BoardError, Graph, Moves, Rules, Size, Square};

/// A rectangle and its blocked squares. It stores only those, so a huge empty board costs nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    size: Size,
    blocked: Vec<u32>,
    rules: Rules,
}

impl Board {
    /// A knight's board. Fails if a blocked square is off it. Naming one twice does no harm.
    pub fn new(size: Size, blocked: &[Square]) -> Result<Self, BoardError> {
        if let Some(outside) = blocked.iter().find(|&&square| !size.contains(square)) {
            return Err(BoardError(format!(
                "the blocked square {outside} is off the {size} board"
            )));
        }
        let mut blocked: Vec<_> = blocked.iter().map(|&square| size.index(square)).collect();
        blocked.sort_unstable();
        blocked.dedup();
        Ok(Self { size, blocked, rules: Rules::Knight })
    }

    /// A graph as a board of one rank. Its first vertex is [`Square::A1`].
    pub fn of_graph(graph: impl Into<Arc<Graph>>) -> Self {
        let graph = graph.into();
        let size = Size::new(graph.order() as u32, 1).expect("a graph has no more than a board");
        Self { size, blocked: Vec::new(), rules: Rules::Graph(graph) }
    }

    /// The same squares for another piece.
    pub fn with_moves(self, moves: Moves) -> Self {
        Self { rules: moves.into(), ..self }
    }

    /// The same board with these squares blocked too.
    pub fn without(self, squares: &[Square]) -> Result<Self, BoardError> {
        let blocked: Vec<_> = self.blocked_squares().chain(squares.iter().copied()).collect();
        Ok(Self { rules: self.rules, ..Self::new(self.size, &blocked)? })
    }

    /// Which moves it allows.
    #[inline]
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Where a tour starts unless it is told: a1, or a graph's first vertex that is not blocked.
    pub fn usual_start(&self) -> Square {
        self.rules.graph().and_then(|_| self.free_squares().next()).unwrap_or(Square::A1)
    }

    /// Fails unless a path may use `square`. The message calls it by its `role`, such as `start`.
    pub fn require_free(&self, role: &str, square: Square) -> Result<(), BoardError> {
        let fault = match self.rules.graph() {
            _ if self.is_free(square) => return Ok(()),
            _ if !self.size.contains(square) => format!("off the {} board", self.size),
            Some(_) => "a blocked vertex".to_owned(),
            None => "a blocked square".to_owned(),
        };
        Err(BoardError(format!("the {role} {} is {fault}", self.rules.name(square))))
    }

    /// The rectangle.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// The indices of the blocked squares, ascending.
    pub fn blocked(&self) -> &[u32] {
        &self.blocked
    }

    /// The blocked squares, in ascending order of index.
    pub fn blocked_squares(&self) -> impl Iterator<Item = Square> {
        self.blocked.iter().map(|&index| self.size.square(index))
    }

    /// How many squares a tour must visit.
    #[inline]
    pub fn free_count(&self) -> usize {
        self.size.area() - self.blocked.len()
    }

    /// Whether the square is on the board and not blocked. This searches the blocked squares, so
    /// a loop over the board is better served by [`Board::free_map`].
    pub fn is_free(&self, square: Square) -> bool {
        self.size.contains(square) && self.blocked.binary_search(&self.size.index(square)).is_err()
    }

    /// For each index, whether that square is free.
    pub fn free_map(&self) -> Vec<bool> {
        let mut free = vec![true; self.size.area()];
        for &index in &self.blocked {
            free[index as usize] = false;
        }
        free
    }

    /// The free squares, in ascending order of index.
    pub fn free_squares(&self) -> impl Iterator<Item = Square> {
        let mut blocked = self.blocked.iter().peekable();
        self.size
            .squares()
            .filter(move |&square| blocked.next_if_eq(&&self.size.index(square)).is_none())
    }
}
