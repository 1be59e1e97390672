//! `tourlab verify`.

use std::path::PathBuf;

use clap::Args;
use tourlab_board::check_tour;
use tourlab_lab::Result;
use tourlab_lab::input::{MAX_ANSWER_BYTES, Submitted, parse_answer, read_text_up_to};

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

impl Verify {
    pub fn run(&self) -> Result<Exit> {
        let problem = self.board.problem()?;
        let text = read_text_up_to(&self.file, MAX_ANSWER_BYTES)?;
        let verdict = match parse_answer(problem.rules(), &text)
            .map_err(|error| error.within(self.file.display()))?
        {
            Submitted::Path(path) => match check_tour(&problem, path.iter().copied()) {
                Ok(()) => Ok(format!("a tour of {}", problem.rules().counted(path.len()))),
                Err(flaw) => Err(flaw.to_string()),
            },
            Submitted::Proof(proof) => match proof.check(&problem) {
                Ok(()) => Ok(format!("there is no tour: {}", proof.explain(&problem))),
                Err(flaw) => Err(format!("the proof does not hold: {flaw}")),
            },
        };
        match verdict {
            Ok(what) => print(format_args!("valid: {what}")).map(|()| Exit::Done),
            Err(flaw) => print(format_args!("invalid: {flaw}")).map(|()| Exit::Failure),
        }
    }
}
