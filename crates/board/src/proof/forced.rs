//! The proof by forced moves, checked by playing them out.

use std::collections::{HashMap, HashSet};

use super::rules::Rules;
use super::words::{counted, listed};
use super::{Argument, ProofError, refuse};
use crate::{Finish, Square};

pub fn forced_loop(rules: &Rules, squares: &[Square]) -> Argument {
    rules.set_of(squares)?;
    let mut forced = Forced { rules, links: HashMap::new(), end: None };
    for &square in squares {
        forced.play(square)?;
    }
    let last = squares[squares.len() - 1];
    let (mut joined, mut pending) = (HashSet::from([last]), vec![last]);
    while let Some(square) = pending.pop() {
        if !forced.is_full(square) {
            return refuse(format!("the forced moves through {last} leave {square} a way on"));
        }
        pending.extend(forced.links(square).iter().filter(|&&next| joined.insert(next)));
    }
    if joined.len() == rules.squares {
        return refuse("the forced moves make a whole tour");
    }
    let is_path = rules.finish != Finish::Closed && joined.contains(&rules.problem.start());
    Ok(format!(
        "in turn, {} are left with no choice of moves, and the moves through {last} {} after \
         only {} of {}",
        listed(squares),
        if is_path { "lead from the start to the end" } else { "close a loop" },
        counted(joined.len(), "square"),
        rules.squares
    ))
}

/// The moves that every tour makes, as far as they are known.
struct Forced<'a> {
    rules: &'a Rules<'a>,
    links: HashMap<Square, Vec<Square>>,
    /// Where an open tour turned out to end.
    end: Option<Square>,
}

impl Forced<'_> {
    fn links(&self, square: Square) -> &[Square] {
        self.links.get(&square).map_or(&[], Vec::as_slice)
    }

    fn moves_at(&self, square: Square) -> usize {
        if self.end == Some(square) { 1 } else { self.rules.moves_at(square) }
    }

    fn is_full(&self, square: Square) -> bool {
        self.links(square).len() >= self.moves_at(square)
    }

    fn play(&mut self, square: Square) -> Result<(), ProofError> {
        let is_left = |&to: &Square| !self.is_full(to) || self.links(square).contains(&to);
        let left: Vec<_> = self.rules.neighbours(square).filter(is_left).collect();
        if self.end.is_none() && self.rules.may_choose_end(square) {
            if left.len() > 1 {
                return refuse(format!("the tour may end on {square}, so no move there is forced"));
            }
            self.end = Some(square);
        }
        if left.len() != self.moves_at(square) {
            let (left, needed) = (counted(left.len(), "move"), self.moves_at(square));
            return refuse(format!("{square} has {left} left, not {needed}"));
        }
        for to in left {
            if !self.links(square).contains(&to) {
                self.links.entry(square).or_default().push(to);
                self.links.entry(to).or_default().push(square);
            }
        }
        Ok(())
    }
}
