//! graph6 and sparse6, as McKay's nauty defines them. Each puts a graph on one line, in printable
//! bytes of six bits, and begins with its number of vertices.

use super::{Draft, Graph, MAX_VERTICES};
use crate::BoardError;

const HEADERS: [&str; 3] = [">>graph6<<", ">>sparse6<<", ">>digraph6<<"];
const SPARSE_MARK: char = ':';
const DIRECTED_MARK: char = '&';
/// The byte that stands for six zeros.
const ZERO: u8 = 63;
/// The sextet that announces a longer number of vertices.
const LONGER: u8 = 63;

fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(|line| {
        HEADERS.iter().fold(line.trim(), |line, header| line.trim_start_matches(header))
    });
    lines.filter(|line| !line.is_empty())
}

fn sextets(line: &str) -> Option<Vec<u8>> {
    line.bytes().map(|byte| byte.checked_sub(ZERO).filter(|&sextet| sextet < 64)).collect()
}

/// The number of vertices, and the sextets after it.
fn split(sextets: &[u8]) -> Option<(usize, &[u8])> {
    let (digits, rest) = match sextets {
        [LONGER, LONGER, rest @ ..] => rest.split_at_checked(6)?,
        [LONGER, rest @ ..] => rest.split_at_checked(3)?,
        _ => sextets.split_at_checked(1)?,
    };
    Some((digits.iter().fold(0, |order, &digit| order << 6 | usize::from(digit)), rest))
}

/// Like [`split`], if the line is exactly as long as graph6 requires for that many vertices.
fn split_whole(sextets: &[u8]) -> Option<(usize, &[u8])> {
    split(sextets).filter(|&(order, matrix)| {
        order <= MAX_VERTICES && matrix.len() == (order * order.saturating_sub(1) / 2).div_ceil(6)
    })
}

fn is_marked(line: &str) -> bool {
    line.strip_prefix([SPARSE_MARK, DIRECTED_MARK]).is_some_and(|rest| sextets(rest).is_some())
}

/// A lone word is no edge list, so it is taken for graph6 even if it is damaged. But `|` is a byte
/// of graph6 and a separator of edge lists, so with one of those, each line's length must be right.
pub fn is_in(text: &str) -> bool {
    let is_whole = |line| sextets(line).is_some_and(|sextets| split_whole(&sextets).is_some());
    let is_lone_word = || {
        let is_word = |line: &str| sextets(line).is_some() && line.matches('|').count() != 1;
        lines(text).count() == 1 && lines(text).all(is_word)
    };
    HEADERS.iter().any(|header| text.trim_start().starts_with(header))
        || lines(text).next().is_some()
            && (lines(text).all(|line| is_whole(line) || is_marked(line)) || is_lone_word())
}

/// The name of the format, and the graph.
pub fn parse(text: &str) -> Result<(&'static str, Graph), BoardError> {
    let (line, graphs) = (lines(text).next().unwrap_or_default(), lines(text).count());
    let sparse = line.strip_prefix(SPARSE_MARK);
    let format = if sparse.is_some() { "sparse6" } else { "graph6" };
    let draft = match sparse {
        _ if line.starts_with(DIRECTED_MARK) => {
            Err("it is digraph6, and graphs here are undirected".to_owned())
        }
        _ if graphs > 1 => {
            Err(format!("it holds {graphs} graphs in {format}, one a line; keep only one"))
        }
        Some(rest) => read_sparse6(rest),
        None => read_graph6(line),
    };
    Ok((format, draft.map_err(BoardError)?.finish()?))
}

fn bit(sextets: &[u8], place: usize) -> bool {
    sextets[place / 6] >> (5 - place % 6) & 1 == 1
}

/// The bits are the upper triangle of the adjacency matrix, column by column.
fn read_graph6(line: &str) -> Result<Draft, String> {
    let sextets = sextets(line).unwrap_or_default();
    let (order, matrix) = split_whole(&sextets)
        .ok_or("it looks like graph6, but its length does not fit its number of vertices")?;
    let mut draft = Draft::counted(order, 0);
    let pairs = (0..order as u32).flat_map(|column| (0..column).map(move |row| [row, column]));
    for (place, pair) in pairs.enumerate() {
        if bit(matrix, place) {
            draft.edge(pair)?;
        }
    }
    Ok(draft)
}

/// The bits are records of one flag and one vertex, read at a current vertex that begins as 0. The
/// flag moves on to the next vertex. Then a higher vertex is a jump to it, and any other an edge.
fn read_sparse6(line: &str) -> Result<Draft, String> {
    let sextets = sextets(line).unwrap_or_default();
    let (order, records) = split(&sextets).ok_or("it looks like sparse6, but is damaged")?;
    let mut draft = Draft::numbered(&order.to_string(), 0)?;
    let record_bits = 1 + order.next_power_of_two().ilog2() as usize;
    let (all_bits, mut current) = (6 * records.len(), 0);
    for first in (0..all_bits / record_bits).map(|record| record * record_bits) {
        current += usize::from(bit(records, first));
        let vertex = (first + 1..first + record_bits)
            .fold(0, |vertex, place| vertex << 1 | usize::from(bit(records, place)));
        if current.max(vertex) >= order {
            // The ones that fill up the last byte may lead past the last vertex. Nothing else may.
            if all_bits - first >= 6 {
                return Err(format!("it looks like sparse6, but leaves its {order} vertices"));
            }
            break;
        } else if vertex > current {
            current = vertex;
        } else {
            draft.edge([vertex as u32, current as u32])?;
        }
    }
    if all_bits % record_bits >= 6 {
        return Err("it looks like sparse6, but is cut short within an edge".to_owned());
    }
    Ok(draft)
}
