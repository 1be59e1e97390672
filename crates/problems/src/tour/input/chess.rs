//! The names of squares as chess players write them: `Nc2`, `Nxc2+`, `♘c2`, `Na1-c2` or `a1c2`.
//!
//! `na1` is also a square, in file 365 of a very wide board. So what a letter means is settled by
//! all the names of a text together.

use tourlab_board::Square;

/// Signs for check and for a good or a bad move.
const ANNOTATIONS: [char; 4] = ['+', '#', '!', '?'];

/// The one or two names in a word, each still with any piece before it. `a1c2` and `Na1xc2` have two.
pub(super) fn names_in(word: &str) -> impl Iterator<Item = &str> {
    let word = Some(word.trim_end_matches(ANNOTATIONS)).filter(|it| !it.is_empty()).unwrap_or(word);
    let from_rank = word.trim_start_matches(|c: char| c.is_alphabetic() || is_figurine(c));
    let after_rank = from_rank.trim_start_matches(|c: char| c.is_ascii_digit());
    // A piece and a file are at most three letters, and a title such as `Board8x8` has more.
    let is_move = (1..=3).contains(&letters_in(word.trim_start_matches(is_figurine)))
        && is_square(after_rank);
    let (first, second) = word.split_at(word.len() - if is_move { after_rank.len() } else { 0 });
    [first, second].into_iter().filter(|name| !name.is_empty())
}

fn is_figurine(c: char) -> bool {
    ('♔'..='♟').contains(&c)
}

/// Whether `name` is a square in any notation.
pub(super) fn is_square(name: &str) -> bool {
    without_piece(name).unwrap_or(name).parse::<Square>().is_ok()
}

pub(super) fn has_piece(name: &str) -> bool {
    without_piece(name).is_some()
}

/// The square after a figurine, or after a capital letter that a small one follows. Each language
/// has its own letters for the pieces, so any capital will do.
fn without_piece(name: &str) -> Option<&str> {
    let capital = name.strip_prefix(char::is_uppercase);
    let after_letter = capital.filter(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()));
    name.strip_prefix(is_figurine).or(after_letter)
}

/// The square after the English `N`, or the older `Kt`.
fn without_knight(name: &str) -> Option<&str> {
    let rest = name.strip_prefix(['N', 'n']).or_else(|| name.strip_prefix("Kt"));
    rest.filter(|rest| rest.starts_with(char::is_alphabetic))
}

fn letters_in(name: &str) -> usize {
    name.chars().take_while(|c| c.is_alphabetic()).count()
}

/// Takes the pieces and the marks of captures off `names`. Returns whether any had a piece.
pub(super) fn remove_pieces(names: &mut [&str]) -> bool {
    // Whoever writes `A1` capitalises files, and so means file `aa` by `Aa1`.
    let has_capital_files =
        names.iter().any(|name| letters_in(name) == 1 && name.starts_with(char::is_uppercase));
    let all_have_knight = names.iter().all(|name| without_knight(name).is_some());
    let mut had_piece = false;
    for name in names.iter_mut() {
        let square = match without_piece(name) {
            _ if all_have_knight => without_knight(name),
            _ if has_capital_files => name.strip_prefix(is_figurine),
            square => square,
        };
        had_piece |= square.is_some();
        *name = square.unwrap_or(name);
    }
    // A board that reaches file `xa` has many other files of two letters.
    let is_capture = |name: &str| letters_in(name) == 2 && name.starts_with(['x', 'X']);
    if had_piece && names.iter().all(|name| letters_in(name) == 1 || is_capture(name)) {
        for name in names.iter_mut().filter(|name| is_capture(name)) {
            *name = &name[1..];
        }
    }
    had_piece
}

/// The path of moves that each name both their squares, as `a1-c2 c2-e1` do. Any other list of
/// squares comes back as it is.
pub(super) fn join_moves(squares: Vec<Square>) -> Vec<Square> {
    let [first, between @ .., last] = &squares[..] else { return squares };
    if !between.chunks(2).all(|pair| pair.first() == pair.get(1)) {
        return squares;
    }
    [first].into_iter().chain(between.iter().step_by(2)).chain([last]).copied().collect()
}
