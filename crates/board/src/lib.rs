//! Boards, the tour problems posed on them, and the checker that judges answers.
//!
//! Solvers name a square by its index, `y * width + x`. People name it as a [`Square`]. A board
//! has [`Rules`]: the knight's, other [`Moves`], or the edges of a [`Graph`].
//!
//! ```
//! use tourlab_board::{Board, Finish, Problem, check_tour, parse_squares};
//!
//! let board = Board::new("3x3".parse()?, &parse_squares("b2")?)?;
//! let problem = Problem::new(board, "a1".parse()?, Finish::Closed)?;
//! assert!(check_tour(&problem, parse_squares("a1 c2 a3 b1 c3 a2 c1 b3")?).is_ok());
//!
//! let flaw = check_tour(&problem, parse_squares("a1 c2 a2")?).unwrap_err();
//! assert_eq!(flaw.to_string(), "step 3: c2 to a2 is not a knight's move");
//! # Ok::<(), tourlab_board::BoardError>(())
//! ```

mod board;
mod check;
mod drawing;
mod error;
pub mod generate;
mod graph;
mod leaps;
mod moves;
mod problem;
pub mod proof;
mod rules;
mod size;
mod square;

pub use board::Board;
pub use check::{Flaw, check_partial, check_route, check_tour};
pub use drawing::Drawing;
pub use error::BoardError;
pub use graph::{Graph, GraphProblem, MAX_EDGES, MAX_VERTICES};
pub use leaps::{Leap, Moves};
pub use moves::{KNIGHT_MOVES, MoveTable};
pub use problem::{Finish, Problem};
pub use rules::{Name, Rules};
pub use size::{MAX_SQUARES, Size};
pub use square::{Square, parse_squares};
