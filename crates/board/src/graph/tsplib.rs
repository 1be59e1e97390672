//! TSPLIB's Hamiltonian cycle problems, as `EDGE_LIST` or `ADJ_LIST`, with any fixed edges.

use std::collections::HashSet;

use super::cells::{content, words};
use super::{Draft, Graph, at_line, passed_over};
use crate::BoardError;
use crate::error::quoted;

const END: &str = "-1";

fn keyword(line: &str) -> String {
    words(line).next().unwrap_or_default().to_ascii_uppercase()
}

pub fn is_in(text: &str) -> bool {
    content(text).take(super::edge_list::LINES_BEFORE_HEADER).any(|(_, line)| {
        let keyword = keyword(line);
        keyword == "EDGE_DATA_SECTION" || keyword == "DIMENSION" && line.contains(':')
    })
}

pub fn parse(text: &str, remarks: &mut Vec<String>) -> Result<Graph, BoardError> {
    let (mut reader, mut lines) = (Reader::default(), content(text));
    let (mut last, mut has_end) = (0, false);
    for (number, line) in lines.by_ref() {
        (last, has_end) = (number, keyword(line) == "EOF");
        if has_end {
            break;
        }
        reader.read(number, line)?;
    }
    reader.unknown.extend(lines.map(|(number, _)| number));
    let fail = |cause: &str| Err(at_line(last)(cause.to_owned()));
    if reader.list.is_some() || reader.section != Section::Between && !has_end {
        return fail("the edges end without -1; the file may be cut short");
    }
    let Some(draft) = reader.draft.filter(|_| reader.has_edges) else {
        return fail("the file ends without an EDGE_DATA_SECTION");
    };
    let mut graph = draft.finish()?;
    reader.fixed.sort_unstable();
    for (edge, number) in reader.fixed {
        graph.fix(edge).map_err(at_line(number))?;
    }
    if !graph.fixed.is_empty() {
        remarks.push(format!("fixed edges, which a tour must use: {}", graph.fixed.len()));
    }
    remarks.extend(passed_over(&reader.unknown, "no part of the problem"));
    Ok(graph)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Between,
    Edges,
    FixedEdges,
}

/// A vertex's list of neighbours, which may run over several lines until its -1.
struct List {
    line: usize,
    vertex: u32,
    /// Those that it has named, its own vertex too.
    named: HashSet<u32>,
}

#[derive(Default)]
struct Reader {
    draft: Option<Draft>,
    has_lists: bool,
    has_edges: bool,
    section: Section,
    list: Option<List>,
    /// Each with its line.
    fixed: Vec<([u32; 2], usize)>,
    unknown: Vec<usize>,
}

impl Reader {
    fn read(&mut self, number: usize, line: &str) -> Result<(), BoardError> {
        let begins_section = keyword(line).starts_with("FIXED_EDGES") && self.list.is_none();
        match (self.section, &mut self.draft) {
            (Section::Edges, Some(_)) if self.has_lists && !begins_section => {
                self.read_lists(number, line)
            }
            (Section::Edges | Section::FixedEdges, Some(draft)) if !begins_section => {
                let edge = read_edge(line, draft).map_err(at_line(number))?;
                match edge {
                    None => self.section = Section::Between,
                    Some(edge) if self.section == Section::FixedEdges => {
                        self.fixed.push((edge, number))
                    }
                    Some(edge) => draft.edge(edge).map_err(at_line(number))?,
                }
                Ok(())
            }
            _ => self.read_keyword(number, line).map_err(at_line(number)),
        }
    }

    fn read_keyword(&mut self, number: usize, line: &str) -> Result<(), String> {
        let (key, value) = (keyword(line), words(line).nth(1).unwrap_or_default());
        match (&*key, &*value.to_ascii_uppercase()) {
            ("NAME" | "COMMENT", _) | ("TYPE", "HCP") => {}
            ("TYPE", _) => return Err(format!("the TYPE is {}, and must be HCP", quoted(value))),
            ("DIMENSION", _) if self.draft.is_some() => return Err("a second DIMENSION".to_owned()),
            ("DIMENSION", _) => self.draft = Some(Draft::numbered(value, 1)?),
            ("EDGE_DATA_FORMAT", format @ ("EDGE_LIST" | "ADJ_LIST")) if !self.has_edges => {
                self.has_lists = format == "ADJ_LIST";
            }
            ("EDGE_DATA_FORMAT", _) if !self.has_edges => {
                return Err(format!("{} is neither EDGE_LIST nor ADJ_LIST", quoted(value)));
            }
            ("EDGE_DATA_SECTION" | "FIXED_EDGES" | "FIXED_EDGES_SECTION", _)
                if self.draft.is_none() =>
            {
                return Err("the edges come before any DIMENSION".to_owned());
            }
            ("EDGE_DATA_SECTION" | "FIXED_EDGES" | "FIXED_EDGES_SECTION", first)
                if !first.is_empty() =>
            {
                return Err(format!("the edges must begin on the line after {key}"));
            }
            ("EDGE_DATA_SECTION", _) => (self.section, self.has_edges) = (Section::Edges, true),
            ("FIXED_EDGES" | "FIXED_EDGES_SECTION", _) => self.section = Section::FixedEdges,
            _ if self.has_edges || !self.fixed.is_empty() => {
                return Err(format!("{} follows the -1 that ends the edges", quoted(line)));
            }
            _ => self.unknown.push(number),
        }
        Ok(())
    }

    fn read_lists(&mut self, number: usize, line: &str) -> Result<(), BoardError> {
        let Some(draft) = &mut self.draft else { return Ok(()) };
        for word in words(line) {
            if self.section != Section::Edges {
                return Err(at_line(number)(format!(
                    "{} follows the -1 that ends the edges",
                    quoted(word)
                )));
            }
            if word == END {
                if self.list.take().is_none() {
                    self.section = Section::Between;
                }
                continue;
            }
            let vertex = draft.numbered_vertex(word).map_err(at_line(number))?;
            let Some(list) = &mut self.list else {
                self.list = Some(List { line: number, vertex, named: HashSet::from([vertex]) });
                continue;
            };
            // A list that has lost its -1 swallows the next ones, and then names a vertex twice.
            if !list.named.insert(vertex) && list.line != number {
                let cause = "this list of neighbours runs on into the next; end each with -1";
                return Err(at_line(list.line)(cause.to_owned()));
            }
            draft.edge([list.vertex, vertex]).map_err(at_line(number))?;
        }
        Ok(())
    }
}

/// `None` for the line that ends a section.
fn read_edge(line: &str, draft: &Draft) -> Result<Option<[u32; 2]>, String> {
    match words(line).take(3).collect::<Vec<_>>()[..] {
        [END] | [END, END] => Ok(None),
        [a, b] => Ok(Some([draft.numbered_vertex(a)?, draft.numbered_vertex(b)?])),
        _ => Err(format!("expected an edge's two vertices, found {}", quoted(line))),
    }
}
