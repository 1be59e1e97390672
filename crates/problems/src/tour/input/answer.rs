//! What `tourlab verify` is given: a path, or the JSON that `solve` printed.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tourlab_board::proof::Proof;
use tourlab_board::{Rules, Square, parse_squares};
use tourlab_lab::{Error, Result};
use tourlab_protocol::Claim;

/// An answer to be checked.
#[derive(Clone, Debug, PartialEq)]
pub enum Submitted {
    /// A path that is meant to be a tour.
    Path(Vec<Square>),
    /// A proof that there is none.
    Proof(Proof),
    /// An answer for each of these starts, where it has one that can be checked.
    Starts(Vec<(Square, Option<Submitted>)>),
}

#[derive(Deserialize)]
struct Printed<Step> {
    status: Option<Claim>,
    path: Option<Vec<Step>>,
    proof: Option<Proof>,
    start: Option<Step>,
    starts: Option<Vec<Printed<Step>>>,
}

/// Reads a JSON object with a `path` or a `proof`, a JSON list of squares, or squares with white
/// space, commas, semicolons or arrows between them. A title may stand above plain squares. They
/// have the names that `rules` give. On a graph, a TSPLIB tour will do too.
pub fn parse_answer(rules: &Rules, text: &str) -> Result<Submitted> {
    let is_json = text.trim_start().starts_with(['[', '{']);
    let vertex = |step: Value| match step {
        Value::String(name) => rules.square(&name),
        other => rules.square(&other.to_string()),
    };
    match rules.graph() {
        None if is_json => from_json(text, Ok),
        None => plain_path(text).map(Submitted::Path),
        Some(_) if is_json => from_json(text, |steps: Vec<Value>| {
            steps.into_iter().map(vertex).collect::<Result<_, _>>().map_err(Error::bad_input)
        }),
        Some(_) => plain_vertices(rules, text).map(Submitted::Path),
    }
}

fn from_json<Step: DeserializeOwned>(
    text: &str,
    squares: impl Fn(Vec<Step>) -> Result<Vec<Square>>,
) -> Result<Submitted> {
    let bad_json = |cause| Error::bad_input(format!("bad JSON: {cause}"));
    if text.trim_start().starts_with('[') {
        return squares(serde_json::from_str(text).map_err(bad_json)?).map(Submitted::Path);
    }
    let from_start = |printed: Printed<Step>| {
        let start = squares(Vec::from_iter(printed.start))?.pop();
        let start = start.ok_or_else(|| Error::bad_input("one of the starts is not named"))?;
        let tour = printed.path.filter(|_| printed.status == Some(Claim::Tour));
        let tour = tour.map(&squares).transpose()?.map(Submitted::Path);
        Ok((start, tour.or(printed.proof.map(Submitted::Proof))))
    };
    match serde_json::from_str(text).map_err(bad_json)? {
        Printed { starts: Some(starts), .. } => {
            starts.into_iter().map(from_start).collect::<Result<_>>().map(Submitted::Starts)
        }
        Printed { proof: Some(proof), .. } => Ok(Submitted::Proof(proof)),
        Printed { status: Some(Claim::NoTour), .. } => Err(Error::bad_input(
            "this no-tour carries no short proof, so only a search could check it",
        )),
        Printed { path: Some(path), .. } => squares(path).map(Submitted::Path),
        _ => Err(Error::bad_input("the JSON has neither a path nor a proof")),
    }
}

fn plain_vertices(rules: &Rules, text: &str) -> Result<Vec<Square>> {
    let section = text.lines().position(|line| line.trim() == "TOUR_SECTION");
    let mut path = Vec::new();
    for (number, line) in (1..).zip(text.lines()).skip(section.map_or(0, |place| place + 1)) {
        let last = line.trim_end().strip_suffix("-1").filter(|_| section.is_some());
        let names = last.unwrap_or(line);
        let first_word = names.split([' ', '\t', ',', ';']).find(|word| !word.is_empty());
        let is_title =
            path.is_empty() && first_word.is_some_and(|word| rules.square(word).is_err());
        match rules
            .squares(names)
            .or_else(|_| rules.squares(&names.replace("->", ",").replace('→', ",")))
        {
            Ok(vertices) => path.extend(vertices),
            Err(_) if is_title && text.lines().nth(number).is_some() => {}
            Err(cause) => return Err(Error::bad_input(format!("line {number}: {cause}"))),
        }
        if last.is_some() {
            break;
        }
    }
    if path.is_empty() {
        return Err(Error::bad_input("it holds no vertices"));
    }
    Ok(path)
}

fn plain_path(text: &str) -> Result<Vec<Square>> {
    let mut path = Vec::new();
    // If no line is a path, the fault is not the last one's.
    let mut first_doubt = None;
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.replace("->", " ").replace(['→', '-', '"'], " ");
        // A line that begins with a square is part of the path, however it goes on.
        let first_word = line.split([' ', '\t', ',', ';']).find(|word| !word.is_empty());
        let is_title =
            path.is_empty() && first_word.is_some_and(|word| word.parse::<Square>().is_err());
        match parse_squares(&line) {
            Ok(squares) => path.extend(squares),
            Err(cause) if is_title => {
                first_doubt.get_or_insert_with(|| format!("line {number}: {cause}"));
            }
            Err(cause) => return Err(Error::bad_input(format!("line {number}: {cause}"))),
        }
    }
    if path.is_empty() {
        return Err(Error::BadInput(
            first_doubt.unwrap_or_else(|| "it holds no squares".to_owned()),
        ));
    }
    Ok(path)
}
