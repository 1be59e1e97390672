//! A slip in one name of an edge list makes a new vertex, and with it another answer.

use std::collections::HashMap;

use tourlab_board::Board;
use unicode_normalization::UnicodeNormalization;

/// Two vertices whose names differ only in case, a final stop, leading zeros or the way a letter is encoded.
/// Single letters are let be, since `a` and `A` are often meant as two.
pub fn lookalike_vertices(board: &Board) -> Option<[String; 2]> {
    board.rules().graph()?;
    let names = board.free_squares().map(|square| board.rules().name(square).bare());
    let mut seen = HashMap::new();
    let is_doubtful = |name: &String| {
        name.parse::<u64>().is_ok() || name.len() > 1 && name.contains(char::is_alphabetic)
    };
    names.filter(is_doubtful).find_map(|name| {
        let plain = match name.parse::<u64>() {
            Ok(number) => number.to_string(),
            Err(_) => name.trim_end_matches('.').nfkc().collect::<String>().to_lowercase(),
        };
        seen.insert(plain, name.clone()).map(|earlier| [earlier, name])
    })
}
