//! `tourlab verify`.

use std::path::PathBuf;

use clap::Args;
use tourlab_board::{Board, Finish, Problem, Square, check_tour};
use tourlab_lab::input::{MAX_ANSWER_BYTES, read_text_up_to};
use tourlab_lab::{Error, Result};
use tourlab_problems::tour::input::{Submitted, parse_answer};

use crate::args::BoardArgs;
use crate::exit::Exit;
use crate::terminal::print;

/// Check a tour, or a proof that there is none, without searching
#[derive(Args)]
#[command(after_help = "Examples:
  tourlab verify --board 8 --closed path.txt
  tourlab solve --board 5 --start b1 --format json | tourlab verify --board 5 --start b1 -")]
pub struct Verify {
    /// A list of squares or vertices, or the JSON that solve printed; - is standard input
    file: PathBuf,
    #[command(flatten)]
    board: BoardArgs,
}

/// What an answer shows, or what is wrong with it.
type Verdict = Result<String, String>;

impl Verify {
    pub fn run(&self) -> Result<Exit> {
        let drawing = self.board.drawing()?;
        let text = read_text_up_to(&self.file, MAX_ANSWER_BYTES)?;
        let submitted = parse_answer(drawing.board.rules(), &text)
            .map_err(|error| error.within(self.file.display()))?;
        let verdict = match submitted {
            Submitted::Starts(starts) => {
                check_each(&drawing.board, self.board.finish(&drawing.board)?, &starts)?
            }
            single => check(&self.board.problem_on(drawing)?, &single),
        };
        match verdict {
            Ok(what) => print(format_args!("valid: {what}")).map(|()| Exit::Done),
            Err(flaw) => print(format_args!("invalid: {flaw}")).map(|()| Exit::Failure),
        }
    }
}

fn check(problem: &Problem, submitted: &Submitted) -> Verdict {
    match submitted {
        Submitted::Path(path) => match check_tour(problem, path.iter().copied()) {
            Ok(()) => Ok(format!("a tour of {}", problem.rules().counted(path.len()))),
            Err(flaw) => Err(flaw.to_string()),
        },
        Submitted::Proof(proof) => match proof.check(problem) {
            Ok(()) => Ok(format!("there is no tour: {}", proof.explain(problem))),
            Err(flaw) => Err(format!("the proof does not hold: {flaw}")),
        },
        Submitted::Starts(_) => Err("one start has answers for several".to_owned()),
    }
}

/// Checks what `solve --start all` printed.
fn check_each(
    board: &Board,
    finish: Finish,
    starts: &[(Square, Option<Submitted>)],
) -> Result<Verdict> {
    let mut checked = 0;
    for (start, submitted) in starts {
        let Some(submitted) = submitted else { continue };
        if let Err(flaw) = check(
            &Problem::new(board.clone(), *start, finish).map_err(Error::bad_input)?,
            submitted,
        ) {
            return Ok(Err(format!("from {}: {flaw}", board.rules().name(*start))));
        }
        checked += 1;
    }
    match checked {
        0 => Err(Error::bad_input("no start has a tour or a short proof to check")),
        _ => Ok(Ok(format!("the tours or proofs that {checked} of {} starts have", starts.len()))),
    }
}
