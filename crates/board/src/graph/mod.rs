//! Undirected graphs, and the files that they come in.

mod brackets;
mod cells;
mod comments;
mod dimacs;
mod edge_list;
mod matrix;
mod matrix_market;
mod nauty;
mod numbered;
mod problem;
mod tsplib;

use std::hash::{Hash, Hasher};
use std::str::FromStr;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use self::cells::Separator;
pub use self::problem::GraphProblem;
use crate::BoardError;
use crate::error::quoted;

/// The most vertices that a graph may have.
pub const MAX_VERTICES: usize = 1 << 20;
/// The most edges that a graph may list.
pub const MAX_EDGES: usize = 1 << 22;
const LONGEST_NAME: usize = 256;

/// An undirected graph with named vertices, numbered from 0. It reads from an edge list, an
/// adjacency matrix, DIMACS, TSPLIB HCP, Matrix Market, graph6 or sparse6, whichever the text is.
/// Loops and repeated edges are dropped.
///
/// ```
/// use tourlab_board::{Board, Finish, Graph, Problem, Square, check_tour};
///
/// let graph: Graph = "from,to\nOslo,Rome\nRome,New York".parse()?;
/// let problem = Problem::new(Board::of_graph(graph), Square::A1, Finish::Closed)?;
/// let flaw = check_tour(&problem, problem.rules().squares("Oslo, New York")?).unwrap_err();
/// assert_eq!(flaw.to_string(), r#"step 2: Oslo to "New York" is not an edge"#);
/// # Ok::<(), tourlab_board::BoardError>(())
/// ```
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Graph {
    vertices: IndexSet<String>,
    edges: Vec<[u32; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixed: Vec<[u32; 2]>,
}

#[derive(Deserialize)]
struct Unchecked {
    vertices: Vec<String>,
    edges: Vec<[u32; 2]>,
    #[serde(default)]
    fixed: Vec<[u32; 2]>,
}

impl Graph {
    /// The graph with these vertices, and edges between their numbers.
    pub fn new(
        names: impl IntoIterator<Item = String>,
        edges: impl IntoIterator<Item = [u32; 2]>,
    ) -> Result<Self, BoardError> {
        let mut draft = Draft::named(names).map_err(BoardError)?;
        edges.into_iter().try_for_each(|edge| draft.edge(edge)).map_err(BoardError)?;
        draft.finish()
    }

    /// Reads a graph, as `parse` does. The sentence says how: in which format, with how many
    /// vertices and edges, and what was passed over.
    pub fn read(text: &str) -> Result<(Self, String), BoardError> {
        let mut remarks = Vec::new();
        let (format, graph) = if matrix_market::is_in(text) {
            ("Matrix Market", matrix_market::parse(text)?)
        } else if tsplib::is_in(text) {
            ("TSPLIB", tsplib::parse(text, &mut remarks)?)
        } else if dimacs::is_in(text) {
            ("DIMACS", dimacs::parse(text, &mut remarks)?)
        } else if nauty::is_in(text) {
            nauty::parse(text)?
        } else {
            let text = brackets::unwrapped(text);
            match matrix::find(&text)? {
                Some(matrix) => ("an adjacency matrix", matrix.into_graph(&mut remarks)?),
                None => ("an edge list", edge_list::parse(&text, &mut remarks)?),
            }
        };
        let (order, size) = (graph.order(), graph.edges.len());
        remarks.insert(0, format!("read as {format}, with {order} vertices and {size} edges"));
        Ok((graph, remarks.join("; ")))
    }

    /// How many vertices it has.
    pub fn order(&self) -> usize {
        self.vertices.len()
    }

    /// Its edges in ascending order, each with the lower number first.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges
    }

    /// Those of its edges that every tour must use, in the same order.
    pub fn fixed_edges(&self) -> &[[u32; 2]] {
        &self.fixed
    }

    /// Makes every tour use an edge that it has.
    fn fix(&mut self, [a, b]: [u32; 2]) -> Result<(), String> {
        if !self.has_edge(a, b) {
            return Err("a fixed edge is not among the edges; add it there too".to_owned());
        }
        if let Err(place) = self.fixed.binary_search(&[a.min(b), a.max(b)]) {
            self.fixed.insert(place, [a.min(b), a.max(b)]);
        }
        Ok(())
    }

    pub(crate) fn has_edge(&self, a: u32, b: u32) -> bool {
        self.edges.binary_search(&[a.min(b), a.max(b)]).is_ok()
    }

    pub(crate) fn name(&self, vertex: u32) -> Option<&str> {
        self.vertices.get_index(vertex as usize).map(String::as_str)
    }

    pub(crate) fn vertex(&self, name: &str) -> Result<u32, BoardError> {
        let find = |name: &str| self.vertices.get_index_of(name).map(|number| number as u32);
        let number = find(name).or_else(|| find(&cells::unquoted(name)));
        number.ok_or_else(|| BoardError(format!("the graph has no vertex {}", quoted(name))))
    }

    /// A name may hold spaces or commas, so the text is split no further than it must be.
    pub(crate) fn vertices(&self, text: &str) -> Result<Vec<u32>, BoardError> {
        let mut vertices = Vec::new();
        self.read_list(text.trim(), &[Separator::List, Separator::Space], &mut vertices)?;
        Ok(vertices)
    }

    fn read_list(
        &self,
        text: &str,
        separators: &[Separator],
        found: &mut Vec<u32>,
    ) -> Result<(), BoardError> {
        let is_known = |name: &str| self.vertices.contains(name);
        match separators.split_first() {
            _ if text.is_empty() || !is_known(text) && text == "-" => {}
            _ if is_known(text) || is_known(&cells::unquoted(text)) => {
                found.push(self.vertex(text)?)
            }
            // Spaces come first where the commas belong to the names, as in `0,0 1,2`.
            _ if text.split_whitespace().all(is_known) => {
                found.extend(text.split_whitespace().flat_map(|name| self.vertex(name)));
            }
            Some((separator, finer)) => {
                separator.split(text).try_for_each(|part| self.read_list(part, finer, found))?;
            }
            None => found.push(self.vertex(text)?),
        }
        Ok(())
    }
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        // As sets they would be equal in any order.
        self.vertices.as_slice() == other.vertices.as_slice()
            && (&self.edges, &self.fixed) == (&other.edges, &other.fixed)
    }
}

impl Hash for Graph {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.edges.hash(state);
    }
}

impl TryFrom<Unchecked> for Graph {
    type Error = BoardError;

    fn try_from(graph: Unchecked) -> Result<Self, BoardError> {
        let mut checked = Self::new(graph.vertices, graph.edges)?;
        graph.fixed.into_iter().try_for_each(|edge| checked.fix(edge)).map_err(BoardError)?;
        Ok(checked)
    }
}

impl FromStr for Graph {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        Self::read(text).map(|(graph, _)| graph)
    }
}

/// A graph being read, held to the limits as it grows.
#[derive(Default)]
struct Draft {
    vertices: IndexSet<String>,
    edges: Vec<[u32; 2]>,
}

impl Draft {
    fn named(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, String> {
        let mut draft = Self::default();
        for (number, name) in (0..).zip(names) {
            if draft.vertex(name.as_ref())? != number {
                return Err(format!("two vertices are named {}", quoted(name.as_ref())));
            }
        }
        Ok(draft)
    }

    /// The number of the vertex with this name, which may be new.
    fn vertex(&mut self, name: &str) -> Result<u32, String> {
        if let Some(number) = self.vertices.get_index_of(name) {
            return Ok(number as u32);
        }
        let steers_text = |c: char| {
            c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        if name.is_empty() || name.len() > LONGEST_NAME || name.contains(steers_text) {
            return Err(format!(
                "{} is not a name of 1 to {LONGEST_NAME} bytes without control characters",
                quoted(name)
            ));
        }
        if self.vertices.len() == MAX_VERTICES {
            return Err(format!("more than the limit of {MAX_VERTICES} vertices"));
        }
        Ok(self.vertices.insert_full(name.to_owned()).0 as u32)
    }

    fn edge(&mut self, [a, b]: [u32; 2]) -> Result<(), String> {
        if a.max(b) as usize >= self.vertices.len() {
            return Err(format!("the edge {a},{b} leaves the {} vertices", self.vertices.len()));
        }
        if self.edges.len() == MAX_EDGES {
            return Err(format!("more than the limit of {MAX_EDGES} edges"));
        }
        self.edges.push([a.min(b), a.max(b)]);
        Ok(())
    }

    fn finish(mut self) -> Result<Graph, BoardError> {
        if self.vertices.is_empty() {
            return Err(BoardError("the graph has no vertices".to_owned()));
        }
        self.edges.retain(|[a, b]| a != b);
        self.edges.sort_unstable();
        self.edges.dedup();
        Ok(Graph { vertices: self.vertices, edges: self.edges, fixed: Vec::new() })
    }
}

fn at_line(number: usize) -> impl Fn(String) -> BoardError {
    move |cause| BoardError(format!("line {number}: {cause}"))
}

/// Says that the lines with these numbers were passed over, if any were.
fn passed_over(lines: &[usize], as_what: &str) -> Option<String> {
    match lines {
        [] => None,
        [only] => Some(format!("line {only} was passed over as {as_what}")),
        [first, ..] => {
            Some(format!("{} lines from line {first} were passed over as {as_what}", lines.len()))
        }
    }
}
