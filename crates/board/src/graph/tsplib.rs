//! TSPLIB's Hamiltonian cycle problems, as `EDGE_LIST` or `ADJ_LIST`, with any fixed edges.
//!
//! A file has keywords with values, and sections of numbers. They may come in any order, so the
//! keywords are read first, and the sections in a second pass.

use std::collections::HashSet;

use super::cells::{LINES_BEFORE_HEADER, content, is_number, words};
use super::{Draft, Graph, at_line, passed_over};
use crate::BoardError;
use crate::error::quoted;

const END: &str = "-1";
/// The keywords of TSPLIB that say nothing of a graph's edges.
const UNUSED_KEYWORDS: [&str; 5] =
    ["CAPACITY", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE"];

/// The first word of a line in capitals, or nothing for a line of numbers.
fn keyword(line: &str) -> String {
    words(line).next().filter(|word| !is_number(word)).unwrap_or_default().to_ascii_uppercase()
}

pub fn is_in(text: &str) -> bool {
    content(text).take(LINES_BEFORE_HEADER).any(|(_, line)| match &*keyword(line) {
        "EDGE_DATA_SECTION" | "NODE_COORD_SECTION" | "DISPLAY_DATA_SECTION" => true,
        key => key == "DIMENSION" && line.contains(':'),
    })
}

pub fn parse(text: &str, remarks: &mut Vec<String>) -> Result<Graph, BoardError> {
    let end = content(text).find(|(_, line)| keyword(line) == "EOF").map(|(number, _)| number);
    let is_before_end = |&(number, _): &(usize, &str)| end.is_none_or(|end| number < end);
    let mut specification = Specification::default();
    for (number, line) in content(text).take_while(is_before_end) {
        specification.read(line).map_err(at_line(number))?;
    }
    let mut reader = Reader::new(specification)?;
    let mut last = 0;
    for (number, line) in content(text) {
        if is_before_end(&(number, line)) {
            reader.read(number, line)?;
            last = end.unwrap_or(number);
        } else if Some(number) != end {
            reader.unused.push(number);
        }
    }
    let is_open = matches!(reader.section, Section::Edges | Section::FixedEdges);
    if reader.list.is_some() || is_open && end.is_none() {
        return Err(at_line(last)("the edges end without -1; the file may be cut short".into()));
    }
    if !reader.has_edges {
        return Err(at_line(last)("the file ends without an EDGE_DATA_SECTION".to_owned()));
    }
    let mut graph = reader.draft.finish()?;
    reader.fixed.sort_unstable();
    for (edge, number) in reader.fixed {
        graph.fix(edge).map_err(at_line(number))?;
    }
    if !graph.fixed.is_empty() {
        remarks.push(format!("fixed edges, which a tour must use: {}", graph.fixed.len()));
    }
    remarks.extend(passed_over(&reader.unused, "no part of the problem"));
    Ok(graph)
}

/// What the keywords say.
#[derive(Default)]
struct Specification {
    vertices: Option<Draft>,
    has_lists: Option<bool>,
}

impl Specification {
    fn read(&mut self, line: &str) -> Result<(), String> {
        let key = keyword(line);
        if key.is_empty() {
            return Ok(());
        }
        let value = words(line).nth(1).unwrap_or_default();
        match (&*key, &*value.to_ascii_uppercase()) {
            ("TYPE", "HCP") => {}
            ("TYPE", _) => return Err(format!("the TYPE is {}, and must be HCP", quoted(value))),
            ("DIMENSION", _) if self.vertices.is_some() => return Err("a second DIMENSION".into()),
            ("DIMENSION", _) => self.vertices = Some(Draft::numbered(value, 1)?),
            ("EDGE_DATA_FORMAT", format @ ("EDGE_LIST" | "ADJ_LIST")) => {
                let has_lists = format == "ADJ_LIST";
                if self.has_lists.replace(has_lists) == Some(!has_lists) {
                    return Err("a second EDGE_DATA_FORMAT, which differs from the first".into());
                }
            }
            ("EDGE_DATA_FORMAT", _) => {
                return Err(format!("{} is neither EDGE_LIST nor ADJ_LIST", quoted(value)));
            }
            _ => {}
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Between,
    Edges,
    FixedEdges,
    /// Such as the places at which to draw the vertices.
    Unused,
}

impl Section {
    fn begun_by(key: &str) -> Option<Self> {
        match key {
            "EDGE_DATA_SECTION" => Some(Self::Edges),
            "FIXED_EDGES" | "FIXED_EDGES_SECTION" => Some(Self::FixedEdges),
            _ => key.ends_with("_SECTION").then_some(Self::Unused),
        }
    }
}

/// A vertex's list of neighbours, which may run over several lines until its -1.
struct List {
    line: usize,
    vertex: u32,
    /// Those that it has named, its own vertex too.
    named: HashSet<u32>,
}

/// Reads the sections.
struct Reader {
    draft: Draft,
    has_lists: bool,
    has_edges: bool,
    section: Section,
    list: Option<List>,
    /// Each with its line.
    fixed: Vec<([u32; 2], usize)>,
    /// The numbers of the lines that were passed over.
    unused: Vec<usize>,
}

impl Reader {
    fn new(Specification { vertices, has_lists }: Specification) -> Result<Self, BoardError> {
        Ok(Self {
            draft: vertices.ok_or_else(|| BoardError("there is no DIMENSION".to_owned()))?,
            has_lists: has_lists.unwrap_or(false),
            has_edges: false,
            section: Section::Between,
            list: None,
            fixed: Vec::new(),
            unused: Vec::new(),
        })
    }

    fn read(&mut self, number: usize, line: &str) -> Result<(), BoardError> {
        let key = keyword(line);
        if let Some(section) = Section::begun_by(&key).filter(|_| self.list.is_none()) {
            let is_of_edges = key.contains("EDGE") || key.contains("FIX");
            if section == Section::Unused && is_of_edges && key != "EDGE_WEIGHT_SECTION" {
                let cause = format!(
                    "{} is neither EDGE_DATA_SECTION nor FIXED_EDGES_SECTION",
                    quoted(&key)
                );
                return Err(at_line(number)(cause));
            }
            if section != Section::Unused && words(line).nth(1).is_some() {
                let cause = format!("the edges must begin on the line after {key}");
                return Err(at_line(number)(cause));
            }
            self.section = section;
            self.has_edges |= section == Section::Edges;
            self.unused.extend((section == Section::Unused).then_some(number));
            return Ok(());
        }
        match self.section {
            Section::Edges if self.has_lists => self.read_lists(number, line),
            Section::Edges | Section::FixedEdges => {
                self.read_edge(number, line).map_err(at_line(number))
            }
            Section::Unused if key.is_empty() => {
                self.unused.push(number);
                Ok(())
            }
            Section::Between | Section::Unused => {
                self.section = Section::Between;
                self.pass_over(number, line, &key).map_err(at_line(number))
            }
        }
    }

    /// Takes a line that is in no section. After the edges, an unknown one may be an edge that a
    /// stray -1 has cut off, so it is refused.
    fn pass_over(&mut self, number: usize, line: &str, key: &str) -> Result<(), String> {
        let is_after_edges = self.has_edges || !self.fixed.is_empty();
        match key {
            "NAME" | "COMMENT" | "TYPE" | "DIMENSION" | "EDGE_DATA_FORMAT" => {}
            _ if is_after_edges && !UNUSED_KEYWORDS.contains(&key) => {
                return Err(format!("{} follows the -1 that ends the edges", quoted(line)));
            }
            _ => self.unused.push(number),
        }
        Ok(())
    }

    fn read_edge(&mut self, number: usize, line: &str) -> Result<(), String> {
        match words(line).take(3).collect::<Vec<_>>()[..] {
            [END] | [END, END] => self.section = Section::Between,
            [a, b] if self.section == Section::Edges => self.draft.numbered_edge(a, b)?,
            [a, b] => {
                let edge = [self.draft.numbered_vertex(a)?, self.draft.numbered_vertex(b)?];
                self.fixed.push((edge, number));
            }
            _ => return Err(format!("expected an edge's two vertices, found {}", quoted(line))),
        }
        Ok(())
    }

    fn read_lists(&mut self, number: usize, line: &str) -> Result<(), BoardError> {
        let draft = &mut self.draft;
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
