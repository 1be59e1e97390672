//! A case that is given by flags, in place of a suite.

use tourlab_board::{Board, BoardError, Finish, Problem, Size, Square};
use tourlab_lab::{Case, Error, Result, SolverChoice};
use tourlab_problems::queens;
use tourlab_problems::tour::{Task, usual_id};

use crate::board_args::BoardArgs;

/// Large enough that the search, and not the set-up, fills the profile of every solver.
const DEFAULT_QUEENS: u32 = 15;

// clap leaves the group of a struct empty if it flattens another, so this one lists its flags.
#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
#[group(args = ["queens", "count", "board", "board_file", "free", "moves", "graph", "block", "start", "end", "closed"])]
pub struct CaseArgs {
    /// Count N-Queens, and find no tour [default for a profile of a solver of N-Queens alone: 15]
    #[arg(long, value_name = "N", conflicts_with = "BoardArgs")]
    queens: Option<tourlab_queens::Size>,
    /// Count all tours
    #[arg(long, conflicts_with = "queens")]
    count: bool,
    #[command(flatten)]
    board: Option<BoardArgs>,
}

impl CaseArgs {
    pub fn are_given(&self) -> bool {
        self.board.is_some() || self.queens.is_some() || self.count
    }

    /// The case, without a budget. What the flags leave open is chosen to suit the solver of `spec`.
    pub fn case(&self, spec: &str) -> Result<Case> {
        let file = self.board.as_ref().and_then(BoardArgs::graph_file);
        let tour = |problem| Case::new(usual_id(&problem, file), Task::new(problem, self.count));
        Ok(match (self.queens, &self.board, is_for_queens_alone(spec)) {
            (Some(n), ..) => queens::case(n),
            (None, None, true) => {
                queens::case(tourlab_queens::Size::new(DEFAULT_QUEENS).map_err(Error::failure)?)
            }
            (None, Some(_), true) => {
                let cause = format!("{spec} solves N-Queens, so give --queens N and no board");
                return Err(Error::BadInput(cause));
            }
            (None, Some(board), false) => tour(board.problem()?),
            (None, None, false) => tour(usual_problem().map_err(Error::failure)?),
        })
    }
}

fn usual_problem() -> Result<Problem, BoardError> {
    Problem::new(Board::new(Size::new(8, 8)?, &[])?, Square::A1, Finish::Anywhere)
}

fn is_for_queens_alone(spec: &str) -> bool {
    let choice = SolverChoice::new(spec);
    tourlab_queens::SOLVERS.iter().any(|entry| entry.info.name == choice.name())
        && tourlab_knight::SOLVERS.iter().all(|entry| entry.info.name != choice.name())
}
