//! What `tourlab verify` is given: a path, or the JSON that `solve` printed.

use serde::Deserialize;
use tourlab_board::proof::Proof;
use tourlab_board::{Square, parse_squares};
use tourlab_worker::Claim;

use crate::{Error, Result};

/// An answer to be checked.
#[derive(Clone, Debug, PartialEq)]
pub enum Submitted {
    /// A path that is meant to be a tour.
    Path(Vec<Square>),
    /// A proof that there is none.
    Proof(Proof),
}

#[derive(Deserialize)]
struct Printed {
    status: Option<Claim>,
    path: Option<Vec<Square>>,
    proof: Option<Proof>,
}

/// Reads a JSON object with a `path` or a `proof`, a JSON list of squares, or squares with white
/// space, commas, semicolons or arrows between them. A title may stand above plain squares.
pub fn parse_answer(text: &str) -> Result<Submitted> {
    let from_json = |cause| Error::bad_input(format!("bad JSON: {cause}"));
    match text.trim_start().chars().next() {
        Some('[') => serde_json::from_str(text).map(Submitted::Path).map_err(from_json),
        Some('{') => match serde_json::from_str(text).map_err(from_json)? {
            Printed { proof: Some(proof), .. } => Ok(Submitted::Proof(proof)),
            Printed { status: Some(Claim::NoTour), .. } => Err(Error::bad_input(
                "this no-tour carries no short proof, so only a search could check it",
            )),
            Printed { path: Some(path), .. } => Ok(Submitted::Path(path)),
            _ => Err(Error::bad_input("the JSON has neither a path nor a proof")),
        },
        _ => plain_path(text).map(Submitted::Path),
    }
}

fn plain_path(text: &str) -> Result<Vec<Square>> {
    let mut path = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.replace("->", " ").replace(['→', '-', '"'], " ");
        // A line that begins with a square is part of the path, however it goes on.
        let first_word = line.split([' ', '\t', ',', ';']).find(|word| !word.is_empty());
        let is_title =
            path.is_empty() && first_word.is_some_and(|word| word.parse::<Square>().is_err());
        match parse_squares(&line) {
            Ok(squares) => path.extend(squares),
            Err(_) if is_title && text.lines().nth(number).is_some() => {}
            Err(cause) => return Err(Error::bad_input(format!("line {number}: {cause}"))),
        }
    }
    if path.is_empty() {
        return Err(Error::bad_input("it holds no squares"));
    }
    Ok(path)
}
