//! Proofs that count squares and moves. The neighbour counts are Hall's marriage condition, with
//! two moves to a square.

use std::collections::HashMap;

use super::rules::Rules;
use super::words::{colour, counted, listed};
use super::{Argument, Proof, ProofError, refuse};
use crate::{Finish, Problem, Square};

pub fn colours(problem: &Problem, dark: usize, light: usize) -> Argument {
    match Proof::by_colour(problem) {
        Some(Proof::ColourCount { dark: true_dark, light: true_light })
            if (true_dark, true_light) != (dark, light) =>
        {
            return refuse(format!(
                "the board has {true_dark} dark and {true_light} light squares, not {dark} and {light}"
            ));
        }
        Some(_) => {}
        None => return refuse("the colour count does not rule out a tour of this board"),
    }
    let (start, own) = (problem.start(), colour(problem.start()));
    let (level, ahead) = ("as many dark squares as light", format!("one more {own} square"));
    let rule = match problem.finish() {
        Finish::Closed => format!("a closed tour needs {level}"),
        Finish::Anywhere => format!("a tour from {start} needs {level}, or {ahead}"),
        Finish::At(end) if colour(end) == own => {
            format!("a tour from {start} to {end} needs {ahead} than it has of the other colour")
        }
        Finish::At(end) => format!("a tour from {start} to {end} needs {level}"),
    };
    Ok(format!(
        "a knight changes colour with every move, so {rule}; the board has {dark} dark and \
         {light} light"
    ))
}

pub fn dead_ends(rules: &Rules, squares: &[Square]) -> Argument {
    rules.set_of(squares)?;
    let moves = |square| rules.neighbours(square).count();
    if let Some(&square) = squares.iter().find(|&&at| moves(at) >= rules.moves_at(at)) {
        let moves = counted(moves(square), "move");
        return refuse(format!("{square} is no dead end: it has {moves}"));
    }
    if let Some(square) = squares.iter().find(|&&square| moves(square) == 0) {
        return Ok(format!("no move leads to or from {square}"));
    }
    let names = listed(squares);
    let obstacle = match (squares, rules.finish) {
        (&[only], _) if rules.may_choose_end(only) => {
            return refuse(format!("the tour may end on {only}"));
        }
        (_, Finish::Closed) => "a closed tour has no end".to_owned(),
        (_, Finish::At(end)) => format!("it must end on {end}"),
        (&[only], _) => format!("a tour of this length cannot end on a {} square", colour(only)),
        _ => "it has only one end".to_owned(),
    };
    Ok(format!(
        "only one move leads to {names}, so the tour would have to end there, but {obstacle}"
    ))
}

pub fn too_few_neighbours(rules: &Rules, squares: &[Square]) -> Argument {
    let links = links_by_neighbour(rules, squares)?;
    let needed = rules.moves_needed(squares);
    let offered: usize = links.iter().map(|(&at, &links)| links.min(rules.moves_at(at))).sum();
    if needed <= offered {
        return refuse(format!(
            "the squares need {} and their neighbours can take {offered}",
            counted(needed, "move")
        ));
    }
    Ok(format!(
        "{}, but the {} one move away can take only {offered} of them",
        demand(rules, squares),
        counted(links.len(), "square")
    ))
}

pub fn sealed(rules: &Rules, squares: &[Square]) -> Argument {
    let links = links_by_neighbour(rules, squares)?;
    let needed = rules.moves_needed(squares);
    let offered: usize = links.keys().map(|&neighbour| rules.moves_at(neighbour)).sum();
    if needed < offered {
        return refuse(format!(
            "the squares use only {needed} of their neighbours' {offered} moves"
        ));
    }
    match rules.squares - squares.len() - links.len() {
        0 => refuse("the squares and their neighbours are the whole board"),
        others => Ok(format!(
            "{}; that uses up the {} one move away, and leaves no way to the other {}",
            demand(rules, squares),
            counted(links.len(), "square"),
            counted(others, "square")
        )),
    }
}

fn demand(rules: &Rules, squares: &[Square]) -> String {
    format!(
        "a tour makes at least {} to or from {} ({})",
        counted(rules.moves_needed(squares), "move"),
        counted(squares.len(), &format!("{} square", colour(squares[0]))),
        listed(squares)
    )
}

/// For each neighbour of squares of one colour, how many of them it can move to.
fn links_by_neighbour(
    rules: &Rules,
    squares: &[Square],
) -> Result<HashMap<Square, usize>, ProofError> {
    rules.set_of(squares)?;
    let mut links = HashMap::new();
    for &square in squares {
        if square.is_dark() != squares[0].is_dark() {
            return refuse(format!("{} and {square} differ in colour", squares[0]));
        }
        for neighbour in rules.neighbours(square) {
            *links.entry(neighbour).or_default() += 1;
        }
    }
    Ok(links)
}
