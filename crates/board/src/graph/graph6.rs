//! graph6, as McKay's nauty defines it: the number of vertices and then the upper triangle of the
//! adjacency matrix, column by column, in printable bytes of six bits each.

use super::{Draft, Graph, MAX_VERTICES};
use crate::BoardError;

const HEADER: &str = ">>graph6<<";
/// The byte that stands for six zeros.
const ZERO: u8 = 63;
/// The sextet that announces a longer number of vertices.
const LONGER: u8 = 63;

fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(|line| line.trim().trim_start_matches(HEADER));
    lines.filter(|line| !line.is_empty())
}

fn sextets(line: &str) -> Option<Vec<u8>> {
    line.bytes().map(|byte| byte.checked_sub(ZERO).filter(|&sextet| sextet < 64)).collect()
}

/// The number of vertices and the matrix, if the line is exactly as long as that number requires.
fn split(sextets: &[u8]) -> Option<(usize, &[u8])> {
    let (digits, matrix) = match sextets {
        [LONGER, LONGER, rest @ ..] => rest.split_at_checked(6)?,
        [LONGER, rest @ ..] => rest.split_at_checked(3)?,
        _ => sextets.split_at_checked(1)?,
    };
    let order = digits.iter().fold(0, |order, &digit| order << 6 | usize::from(digit));
    let fits =
        order <= MAX_VERTICES && matrix.len() == (order * order.saturating_sub(1) / 2).div_ceil(6);
    fits.then_some((order, matrix))
}

/// nauty's sparse6 and digraph6 begin with a mark, and go on in the same bytes.
fn is_relative(line: &str) -> bool {
    let rest = line.trim_start_matches(">>sparse6<<").trim_start_matches(">>digraph6<<");
    rest.strip_prefix([':', '&']).is_some_and(|rest| sextets(rest).is_some())
}

/// A lone word is no edge list, so it is taken for graph6 even if it is damaged. But `|` is a byte
/// of graph6 and a separator of edge lists, so with one of those, each line's length must be right.
pub fn is_in(text: &str) -> bool {
    let is_whole = |line| sextets(line).is_some_and(|sextets| split(&sextets).is_some());
    let is_lone_word = || {
        let is_word = |line: &str| sextets(line).is_some() && line.matches('|').count() != 1;
        lines(text).count() == 1 && lines(text).all(is_word)
    };
    text.trim_start().starts_with(HEADER)
        || lines(text).next().is_some()
            && (lines(text).all(|line| is_whole(line) || is_relative(line)) || is_lone_word())
}

pub fn parse(text: &str) -> Result<Graph, BoardError> {
    let fail = |cause: String| Err(BoardError(cause));
    let (line, graphs) = (lines(text).next().unwrap_or_default(), lines(text).count());
    if is_relative(line) {
        return fail("it is sparse6 or digraph6; nauty's copyg -g writes graph6".to_owned());
    }
    if graphs > 1 {
        return fail(format!("it holds {graphs} graphs in graph6, one a line; keep only one"));
    }
    let sextets = sextets(line).unwrap_or_default();
    let Some((order, matrix)) = split(&sextets) else {
        return fail(
            "it looks like graph6, but its length does not fit its number of vertices".into(),
        );
    };
    let vertices = (0..order).map(|name| name.to_string()).collect();
    let mut draft = Draft { vertices, edges: Vec::new() };
    let pairs = (0..order as u32).flat_map(|column| (0..column).map(move |row| [row, column]));
    for (bit, pair) in pairs.enumerate() {
        if matrix[bit / 6] >> (5 - bit % 6) & 1 == 1 {
            draft.edge(pair).map_err(BoardError)?;
        }
    }
    draft.finish()
}
