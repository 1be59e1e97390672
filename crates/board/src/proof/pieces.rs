//! Proofs that the board is in pieces, or would be without one square.

use super::rules::Rules;
use super::words::{counted, listed};
use super::{Argument, refuse};
use crate::{Finish, Square};

pub fn split(rules: &Rules, squares: &[Square]) -> Argument {
    let part = rules.set_of(squares)?;
    for &from in squares {
        if let Some(to) = rules.neighbours(from).find(|to| !part.contains(to)) {
            return refuse(format!("the move from {from} to {to} leaves the squares"));
        }
    }
    match rules.squares - part.len() {
        0 => refuse("the squares are the whole board"),
        others => Ok(format!(
            "the board is split: no move leads from {} to the other {}",
            listed(squares),
            counted(others, "square")
        )),
    }
}

struct Piece {
    sample: Square,
    has_start: bool,
    may_hold_end: bool,
}

pub fn cut_square(rules: &Rules, cut: Square) -> Argument {
    rules.set_of(&[cut])?;
    let pieces = pieces_around(rules, cut);
    let obstacle = match pieces.as_slice() {
        [] | [_] => return refuse(format!("the board does not fall apart without {cut}")),
        [_, _, _, ..] => "one visit to it can join only two".to_owned(),
        _ if rules.finish == Finish::Closed => {
            "a closed tour would have to cross it twice".to_owned()
        }
        _ if rules.moves_at(cut) == 1 => {
            "a tour that starts or ends on it can take in only one".to_owned()
        }
        _ => match pieces.iter().find(|piece| !piece.has_start && !piece.may_hold_end) {
            Some(Piece { sample, .. }) => {
                format!("the tour can neither leave the one with {sample} nor end in it")
            }
            None => return refuse(format!("a tour may cross {cut} once and end beyond it")),
        },
    };
    Ok(format!("{cut} is the only way between {} parts of the board, and {obstacle}", pieces.len()))
}

/// The pieces that border on `cut`, found by one flood fill.
fn pieces_around(rules: &Rules, cut: Square) -> Vec<Piece> {
    let size = rules.problem.size();
    let mut seen = vec![false; size.area()];
    let mut is_new = |square| !std::mem::replace(&mut seen[size.index(square) as usize], true);
    is_new(cut);
    let mut pieces = Vec::new();
    for sample in rules.neighbours(cut) {
        if !is_new(sample) {
            continue;
        }
        let mut piece = Piece { sample, has_start: false, may_hold_end: false };
        let mut pending = vec![sample];
        while let Some(square) = pending.pop() {
            piece.has_start |= square == rules.problem.start();
            piece.may_hold_end |=
                rules.may_choose_end(square) || rules.finish == Finish::At(square);
            pending.extend(rules.neighbours(square).filter(|&next| is_new(next)));
        }
        pieces.push(piece);
    }
    pieces
}
