//! DIMACS: comments after `c`, one line `p edge VERTICES EDGES`, and a line `e A B` for each edge.

use super::cells::{LINES_BEFORE_HEADER, content, words};
use super::numbered::stated;
use super::{Draft, Graph, MAX_EDGES, at_line, passed_over};
use crate::BoardError;
use crate::error::quoted;

/// The kinds of problem on undirected graphs in the DIMACS, COLOR02 and PACE challenges.
const UNDIRECTED: [&str; 10] =
    ["edge", "edges", "col", "clq", "band", "hcp", "tw", "td", "ds", "cep"];

/// The first words of a line, which are all that count.
fn fields(line: &str) -> Vec<&str> {
    words(line).take(5).collect()
}

fn is(word: &str, letter: &str) -> bool {
    word.eq_ignore_ascii_case(letter)
}

/// An edge list may have vertices named `p`, `c` and `e`, but hardly in these patterns.
pub fn is_in(text: &str) -> bool {
    let is_number = |word: &str| word.parse::<u64>().is_ok();
    let mut lines = content(text)
        .map(|(_, line)| line)
        .filter(|line| words(line).next().is_some_and(|first| !is(first, "c")));
    let has_header = lines.clone().take(LINES_BEFORE_HEADER).any(|line| match fields(line)[..] {
        [p, kind, _, ..] if is(p, "p") && UNDIRECTED.iter().any(|known| is(kind, known)) => true,
        [p, kind, order, size] => {
            is(p, "p") && !is_number(kind) && is_number(order) && is_number(size)
        }
        _ => false,
    });
    let is_edge =
        |line| matches!(fields(line)[..], [e, a, b] if is(e, "e") && is_number(a) && is_number(b));
    let is_short_header =
        |line| matches!(fields(line)[..], [p, a, b] if is(p, "p") && is_number(a) && is_number(b));
    match (lines.next(), lines.clone().next()) {
        _ if has_header => true,
        (Some(first), Some(second)) if is_short_header(first) => {
            is_edge(second) || lines.all(|line| words(line).all(is_number))
        }
        (first, _) => first.is_some_and(is_edge) && lines.all(is_edge),
    }
}

struct Header {
    line: usize,
    edges: usize,
    draft: Draft,
}

pub fn parse(text: &str, remarks: &mut Vec<String>) -> Result<Graph, BoardError> {
    let (mut header, mut titles, mut of_vertices) = (None, Vec::new(), Vec::new());
    // The format counts from 1, but some published files count from 0.
    let names_zero =
        |line| matches!(fields(line)[..], [e, "0", ..] | [e, _, "0", ..] if is(e, "e"));
    let first = usize::from(!content(text).any(|(_, line)| names_zero(line)));
    remarks.extend((first == 0).then(|| "its vertices count from 0".to_owned()));
    for (number, line) in content(text) {
        let fields = fields(line);
        match (&*fields[0].to_ascii_lowercase(), &fields[1..], &mut header) {
            ("c", ..) => Ok(()),
            // These give a vertex a weight, its allowed colours or a place in the plane.
            ("n" | "f" | "v" | "d" | "x", _, Some(_)) => {
                of_vertices.push(number);
                Ok(())
            }
            ("p", _, Some(Header { line, .. })) => {
                Err(format!("a second `p` line, after line {line}"))
            }
            ("p", rest, header) => {
                read_header(number, rest, line, first).map(|read| *header = Some(read))
            }
            ("e", _, None) => Err("an edge comes before `p edge VERTICES EDGES`".to_owned()),
            (_, _, None) => {
                titles.push(number);
                Ok(())
            }
            ("e", &[a, b] | &[a, b, _], Some(header)) => header.draft.numbered_edge(a, b),
            (a, &[b], Some(header)) if a != "e" => header.draft.numbered_edge(a, b),
            _ => Err(format!("expected `e A B`, found {}", quoted(line))),
        }
        .map_err(at_line(number))?;
    }
    remarks.extend(passed_over(&titles, "a title"));
    remarks.extend(passed_over(&of_vertices, "weights, colours or places of vertices"));
    let Header { line, edges, draft } =
        header.ok_or_else(|| BoardError("there is no line `p edge VERTICES EDGES`".to_owned()))?;
    let listed = draft.edges.len();
    let graph = draft.finish()?;
    // Published files differ on whether an edge counts once or in both directions.
    if ![listed, graph.edges.len(), 2 * graph.edges.len()].contains(&edges) {
        return Err(at_line(line)(format!("it promises {edges} edges, but {listed} follow")));
    }
    Ok(graph)
}

fn read_header(number: usize, fields: &[&str], line: &str, first: usize) -> Result<Header, String> {
    let (order, size) = match *fields {
        [kind, order, size] if UNDIRECTED.iter().any(|known| is(kind, known)) => (order, size),
        [order, size] if order.parse::<u64>().is_ok() => (order, size),
        _ => return Err(format!("expected `p edge VERTICES EDGES`, found {}", quoted(line))),
    };
    let edges = stated(size, "edges", MAX_EDGES)?;
    Ok(Header { line: number, edges, draft: Draft::numbered(order, first)? })
}
