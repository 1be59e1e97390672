//! `tourlab verify`.

use std::collections::HashSet;
use std::path::PathBuf;

use clap::Args;
use tourlab_board::proof::Proof;
use tourlab_board::{Board, Drawing, Finish, Problem, Rules, Square, check_tour};
use tourlab_lab::input::{MAX_ANSWER_BYTES, read_text_up_to};
use tourlab_lab::{Error, Result};
use tourlab_problems::tour::input::{Grid, Submitted, parse_answer};
use tourlab_problems::tour::is_sequence;

use crate::args::Format;
use crate::board_args::BoardArgs;
use crate::exit::Exit;
use crate::out_of_memory;
use crate::terminal::{print, say};

/// Check a tour, or a proof that there is none, without searching
#[derive(Args)]
#[command(after_help = "Examples:
  tourlab verify grid.txt
  tourlab verify --board 8 --closed path.txt
  tourlab solve --board 5 --start b1 --format json | tourlab verify --board 5 --start b1 -")]
pub struct Verify {
    /// A grid of move numbers, a list of squares, pairs or vertices, or what solve printed; - is standard input
    file: PathBuf,
    #[command(flatten)]
    board: BoardArgs,
}

/// What an answer shows, or what is wrong with it.
type Verdict = Result<String, String>;

impl Verify {
    pub fn run(&self) -> Result<Exit> {
        out_of_memory::gives_up_as(Format::Text);
        let text = read_text_up_to(&self.file, MAX_ANSWER_BYTES)?;
        // A grid may be what says how large the board is, so only a graph is read before it.
        let graph = self.board.graph_file().map(|_| self.board.drawing()).transpose()?;
        let rules = graph.as_ref().map_or(&Rules::Knight, |drawing| drawing.board.rules());
        let submitted =
            parse_answer(rules, &text).map_err(|error| error.within(self.file.display()))?;
        let drawing = || graph.map_or_else(|| self.board.drawing(), Ok);
        let is_board_assumed =
            !self.board.names_board() && !matches!(submitted, Submitted::Grid(_));
        let verdict = match submitted {
            Submitted::Grid(grid) => self.check_grid(grid)?,
            Submitted::Path(path) => check_path(&self.board.problem_on(drawing()?)?, &path),
            Submitted::Moves(path) => check_moves(&self.board.problem_on(drawing()?)?, &path),
            Submitted::Cycle(path) => {
                // People also give open tours in this form, so that reading comes first.
                let problem = self.board.problem_on(drawing()?)?;
                let returning = [&path[..], &path[..1]].concat();
                check_path(&problem, &path)
                    .or_else(|flaw| check_path(&problem, &returning).or(Err(flaw)))
            }
            Submitted::Pairs(pairs) => check_pairs(&self.board.problem_on(drawing()?)?, &pairs),
            Submitted::Proof(proof) => check_proof(&self.board.problem_on(drawing()?)?, &proof),
            Submitted::Starts(starts) => {
                let board = drawing()?.board;
                check_each(&board, self.board.finish(&board)?, &starts)?
            }
        };
        match verdict {
            Ok(what) => print(format_args!("valid: {what}")).map(|()| Exit::Done),
            Err(flaw) => {
                print(format_args!("invalid: {flaw}"))?;
                if is_board_assumed {
                    say(
                        "this answer does not give its board, so 8x8 was taken; --board sets another",
                    );
                }
                Ok(Exit::Failure)
            }
        }
    }

    /// A grid gives the size, the obstacles and the start, where the flags do not.
    fn check_grid(&self, Grid { size, blocked, path }: Grid) -> Result<Verdict> {
        let conflict = |cause: String| Err(Error::BadInput(cause).within(self.file.display()));
        let Drawing { board, start } = self.board.drawing_of(size)?;
        if board.size() != size {
            return conflict(format!(
                "the grid is {size}, but the flags give a board of {}",
                board.size()
            ));
        }
        let is_in_conflict =
            |&&square: &&Square| self.board.has_obstacles() && board.is_free(square);
        if let Some(square) = blocked.iter().find(is_in_conflict) {
            return conflict(format!("the grid has {square} blocked, but the flags leave it free"));
        }
        let path = match path {
            Ok(path) => path,
            Err(flaw) => return Ok(Err(flaw)),
        };
        if let Some(square) = path.iter().find(|&&square| !board.is_free(square)) {
            return Ok(Err(format!("the grid visits {square}, but the flags block it")));
        }
        let board = board.without(&blocked).map_err(Error::bad_input)?;
        let problem =
            self.board.problem_on(Drawing { board, start: start.or(path.first().copied()) })?;
        let without = match problem.board().blocked().len() {
            0 => String::new(),
            obstacles => format!(" with {obstacles} blocked"),
        };
        let from = path.first().copied().unwrap_or_default();
        Ok(check_path(&problem, &path)
            .map(|what| format!("{what}, from {from} on {size}{without}")))
    }
}

fn check_path(problem: &Problem, path: &[Square]) -> Verdict {
    let (rules, squares) = (problem.rules(), problem.board().free_count());
    let Err(flaw) = check_tour(problem, path.iter().copied()) else {
        return Ok(format!("a tour of {}", rules.counted(squares)));
    };
    // A closed tour may be listed from any square, and may end with that square again.
    let returns = path.len() > 2 && path.first() == path.last();
    let cycle = &path[..path.len() - usize::from(returns)];
    let first = cycle.first().copied().filter(|_| !is_sequence(rules)).unwrap_or(problem.start());
    let closed = Problem::new(problem.board().clone(), first, Finish::Closed);
    let is_meant_closed =
        problem.finish() == Finish::Closed || problem.finish() == Finish::Anywhere && returns;
    let Some(closed) = closed.ok().filter(|_| is_meant_closed) else {
        return Err(flaw.to_string());
    };
    match check_tour(&closed, cycle.iter().copied()) {
        Ok(()) => Ok(format!("a tour of {} that is closed", rules.counted(squares))),
        Err(as_cycle) if problem.finish() == Finish::Closed => Err(as_cycle.to_string()),
        Err(_) => Err(flaw.to_string()),
    }
}

/// A chess player writes where the piece goes, and may not write where it stood.
fn check_moves(problem: &Problem, moves: &[Square]) -> Verdict {
    let as_written = check_path(problem, moves);
    let before_last = &moves[..moves.len().saturating_sub(1)];
    if as_written.is_ok() || before_last.contains(&problem.start()) {
        return as_written;
    }
    let start = problem.start();
    match check_path(problem, &[&[start], moves].concat()) {
        Ok(what) => Ok(format!("{what}, from {start}, which the moves leave out")),
        Err(flaw) => {
            Err(format!("{flaw}; the moves were taken to begin on {start}, or give --start"))
        }
    }
}

/// A tour reaches the first file or rank unless both are blocked, so a 0 shows how its pairs count.
fn check_pairs(problem: &Problem, pairs: &[[u32; 2]]) -> Verdict {
    let has_edge = problem.board().free_squares().any(|square| square.x == 0 || square.y == 0);
    let from = u32::from(has_edge && !pairs.iter().flatten().any(|&number| number == 0));
    let path = Vec::from_iter(pairs.iter().map(|&[x, y]| Square::new(x - from, y - from)));
    check_path(problem, &path)
        .map_err(|flaw| format!("{flaw}; a pair is x,y with a1 at {from},{from}"))
}

fn check_proof(problem: &Problem, proof: &Proof) -> Verdict {
    match proof.check(problem) {
        Ok(()) => Ok(format!("there is no tour: {}", proof.explain(problem))),
        Err(flaw) => Err(format!("the proof does not hold: {flaw}")),
    }
}

/// Checks what `solve --start all` printed.
fn check_each(
    board: &Board,
    finish: Finish,
    starts: &[(Square, Option<Submitted>)],
) -> Result<Verdict> {
    let (mut listed, mut checked) = (HashSet::new(), HashSet::new());
    for (start, submitted) in starts {
        listed.insert(*start);
        let problem = Problem::new(board.clone(), *start, finish).map_err(Error::bad_input)?;
        let verdict = match submitted {
            Some(Submitted::Path(path)) => check_path(&problem, path),
            Some(Submitted::Proof(proof)) => check_proof(&problem, proof),
            _ => continue,
        };
        if let Err(flaw) = verdict {
            return Ok(Err(format!("from {}: {flaw}", board.rules().name(*start))));
        }
        checked.insert(*start);
    }
    let is_missing = |&start: &Square| finish.end() != Some(start) && !listed.contains(&start);
    let missing = Vec::from_iter(board.free_squares().filter(is_missing));
    match (missing.first(), checked.len()) {
        (Some(&first), _) => Ok(Err(format!(
            "{} starts are missing, from {} on",
            missing.len(),
            board.rules().name(first)
        ))),
        (None, 0) => Err(Error::bad_input("no start has a tour or a short proof to check")),
        (None, checked) => {
            Ok(Ok(format!("the tours or proofs that {checked} of {} starts have", listed.len())))
        }
    }
}
