//! Phrases that the arguments share.

use crate::Square;

/// Names the squares, or the first few of many.
pub fn listed(squares: &[Square]) -> String {
    const MOST: usize = 8;
    let mut names: Vec<_> = squares.iter().take(MOST).map(Square::to_string).collect();
    if squares.len() > MOST {
        names.push(format!("{} more", squares.len() - MOST));
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// `1 move` or `2 moves`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn colour(square: Square) -> &'static str {
    if square.is_dark() { "dark" } else { "light" }
}
