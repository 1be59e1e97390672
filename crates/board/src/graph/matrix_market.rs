//! Matrix Market's sparse matrices: a banner, a line `ROWS COLUMNS ENTRIES`, and then a line
//! `ROW COLUMN` for each entry, perhaps with its value.

use super::cells::{content, words};
use super::numbered::stated;
use super::{Draft, Graph, MAX_EDGES, at_line};
use crate::BoardError;
use crate::error::quoted;

fn banner(text: &str) -> Vec<String> {
    let first = text.lines().find(|line| words(line).next().is_some()).unwrap_or_default();
    words(first).take(5).map(str::to_ascii_lowercase).collect()
}

pub fn is_in(text: &str) -> bool {
    banner(text).first().is_some_and(|word| word.trim_start_matches('%') == "matrixmarket")
}

pub fn parse(text: &str) -> Result<Graph, BoardError> {
    let banner = banner(text);
    let lists_both_directions = match &banner[..] {
        [_, _, layout, _, symmetry] if layout == "coordinate" => symmetry == "general",
        _ => return Err(BoardError("only Matrix Market's coordinate form is read".to_owned())),
    };
    let mut lines = content(text);
    let (size_line, size) = lines.next().unwrap_or((1, ""));
    let (mut draft, promised) = read_size(size).map_err(at_line(size_line))?;
    let (mut entries, mut arcs) = (0, Vec::new());
    for (number, line) in lines {
        entries += 1;
        if let Some(arc) = read_entry(line, &draft).map_err(at_line(number))? {
            draft.edge(arc).map_err(at_line(number))?;
            arcs.push(arc);
        }
    }
    if entries != promised {
        let cause = format!("it promises {promised} entries, but {entries} follow");
        return Err(at_line(size_line)(cause));
    }
    if lists_both_directions {
        arcs.sort_unstable();
        if let Some([a, b]) = arcs.iter().find(|&&[a, b]| arcs.binary_search(&[b, a]).is_err()) {
            return Err(BoardError(format!(
                "it has an edge from {} to {} and none back, and graphs here are undirected; if \
                 it lists each edge once, its first line must say symmetric",
                a + 1,
                b + 1
            )));
        }
    }
    draft.finish()
}

fn read_size(line: &str) -> Result<(Draft, usize), String> {
    match words(line).take(4).collect::<Vec<_>>()[..] {
        [rows, columns, entries] if rows == columns => {
            Ok((Draft::numbered(rows, 1)?, stated(entries, "entries", MAX_EDGES)?))
        }
        _ => Err(format!("expected a square matrix's `N N ENTRIES`, found {}", quoted(line))),
    }
}

/// `None` for an entry whose value is 0, which is no edge.
fn read_entry(line: &str, draft: &Draft) -> Result<Option<[u32; 2]>, String> {
    match words(line).take(4).collect::<Vec<_>>()[..] {
        [_, _, value] if value.parse() == Ok(0.0) => Ok(None),
        [a, b, ..] => Ok(Some([draft.numbered_vertex(a)?, draft.numbered_vertex(b)?])),
        _ => Err(format!("expected a row and a column, found {}", quoted(line))),
    }
}
