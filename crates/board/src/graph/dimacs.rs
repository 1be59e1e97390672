//! DIMACS: comments after `c`, one line `p edge VERTICES EDGES`, and a line `e A B` for each edge.

use super::cells::{content, words};
use super::numbered::stated;
use super::{Draft, Graph, MAX_EDGES, at_line};
use crate::BoardError;
use crate::error::quoted;

const UNDIRECTED: [&str; 5] = ["edge", "edges", "col", "hcp", "tw"];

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
    let has_header = lines.clone().take(super::edge_list::LINES_BEFORE_HEADER).any(|line| {
        match fields(line)[..] {
            [p, kind, _, ..] if is(p, "p") && UNDIRECTED.iter().any(|known| is(kind, known)) => {
                true
            }
            [p, kind, order, size] => {
                is(p, "p") && !is_number(kind) && is_number(order) && is_number(size)
            }
            _ => false,
        }
    });
    let is_edge =
        |line| matches!(fields(line)[..], [e, a, b] if is(e, "e") && is_number(a) && is_number(b));
    has_header || lines.next().is_some_and(is_edge) && lines.all(is_edge)
}

struct Header {
    line: usize,
    edges: usize,
    draft: Draft,
}

pub fn parse(text: &str) -> Result<Graph, BoardError> {
    let mut header = None;
    for (number, line) in content(text) {
        read_line(number, line, &mut header).map_err(at_line(number))?;
    }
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

fn read_line(number: usize, line: &str, header: &mut Option<Header>) -> Result<(), String> {
    let fields = fields(line);
    match (&*fields[0].to_ascii_lowercase(), &fields[1..], header) {
        // An `n` line gives a vertex a weight.
        ("c" | "n", ..) => Ok(()),
        ("p", _, Some(first)) => Err(format!("a second `p` line, after line {}", first.line)),
        ("p", &[kind, order, size], header) if UNDIRECTED.iter().any(|known| is(kind, known)) => {
            let edges = stated(size, "edges", MAX_EDGES)?;
            *header = Some(Header { line: number, edges, draft: Draft::numbered(order)? });
            Ok(())
        }
        ("p", ..) => Err(format!("expected `p edge VERTICES EDGES`, found {}", quoted(line))),
        ("e", _, None) => Err("an edge comes before `p edge VERTICES EDGES`".to_owned()),
        (_, _, None) => Ok(()),
        ("e", &[a, b] | &[a, b, _], Some(header)) => header.draft.numbered_edge(a, b),
        (a, &[b], Some(header)) if a != "e" => header.draft.numbered_edge(a, b),
        _ => Err(format!("expected `e A B`, found {}", quoted(line))),
    }
}
