//! TSPLIB's Hamiltonian cycle problems, as `EDGE_LIST` or `ADJ_LIST`.

use super::cells::{content, words};
use super::{Draft, Graph, at_line};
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

pub fn parse(text: &str) -> Result<Graph, BoardError> {
    let mut reader = Reader::default();
    let mut last = 0;
    for (number, line) in content(text) {
        last = number;
        if keyword(line) == "EOF" {
            reader.may_end = true;
            break;
        }
        reader.read(line).map_err(at_line(number))?;
    }
    let fail = |cause: &str| Err(at_line(last)(cause.to_owned()));
    match reader {
        Reader { draft: Some(draft), in_edges: true, may_end: true, from: None, .. } => {
            draft.finish()
        }
        Reader { in_edges: true, .. } => {
            fail("the edges end without -1; the file may be cut short")
        }
        _ => fail("the file ends without an EDGE_DATA_SECTION"),
    }
}

#[derive(Default)]
struct Reader {
    draft: Option<Draft>,
    has_lists: bool,
    in_edges: bool,
    /// The vertex whose list of neighbours is open.
    from: Option<u32>,
    may_end: bool,
}

impl Reader {
    fn read(&mut self, line: &str) -> Result<(), String> {
        let (key, value) = (keyword(line), words(line).nth(1).unwrap_or_default());
        match (&*key, &*value.to_ascii_uppercase()) {
            ("FIXED_EDGES" | "FIXED_EDGES_SECTION", _) => {
                return Err("fixed edges are not supported; delete them to do without".to_owned());
            }
            _ if self.in_edges => return self.read_edges(line),
            ("TYPE", "HCP") => {}
            ("TYPE", _) => return Err(format!("the TYPE is {}, and must be HCP", quoted(value))),
            ("DIMENSION", _) if self.draft.is_some() => return Err("a second DIMENSION".to_owned()),
            ("DIMENSION", _) => self.draft = Some(Draft::numbered(value)?),
            ("EDGE_DATA_FORMAT", format @ ("EDGE_LIST" | "ADJ_LIST")) => {
                self.has_lists = format == "ADJ_LIST";
            }
            ("EDGE_DATA_FORMAT", _) => {
                return Err(format!("{} is neither EDGE_LIST nor ADJ_LIST", quoted(value)));
            }
            ("EDGE_DATA_SECTION", _) if self.draft.is_none() => {
                return Err("the edges come before any DIMENSION".to_owned());
            }
            ("EDGE_DATA_SECTION", _) => self.in_edges = true,
            _ => {}
        }
        Ok(())
    }

    fn read_edges(&mut self, line: &str) -> Result<(), String> {
        let Some(draft) = self.draft.as_mut().filter(|_| !self.may_end) else {
            return Err(format!("{} follows the -1 that ends the edges", quoted(line)));
        };
        if !self.has_lists {
            match words(line).take(3).collect::<Vec<_>>()[..] {
                [END] | [END, END] => self.may_end = true,
                [a, b] => draft.numbered_edge(a, b)?,
                _ => {
                    return Err(format!("expected an edge's two vertices, found {}", quoted(line)));
                }
            }
            return Ok(());
        }
        for word in words(line) {
            match (self.from, word) {
                (None, END) => self.may_end = true,
                (None, _) => self.from = Some(draft.numbered_vertex(word)?),
                (Some(_), END) => self.from = None,
                (Some(from), _) => draft.edge([from, draft.numbered_vertex(word)?])?,
            }
        }
        Ok(())
    }
}
