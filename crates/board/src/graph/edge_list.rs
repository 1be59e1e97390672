//! Edge lists: two names a line. Nothing marks the format, so what a line is must be plain from
//! the rest of the file, or else the file is refused.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::cells::{LINES_BEFORE_HEADER, Separator, content, is_number, unquoted};
use super::{Draft, Graph, MAX_VERTICES, at_line, comments, passed_over};
use crate::BoardError;
use crate::error::quoted;

const MOST_COLUMNS: usize = 256;
/// What a header may call the two ends of an edge.
const ENDS: [[&str; 2]; 7] = [
    ["from", "to"],
    ["source", "target"],
    ["source", "destination"],
    ["origin", "destination"],
    ["src", "dst"],
    ["start", "end"],
    ["tail", "head"],
];
/// More of those, which could also be the names of two vertices above a matrix.
const ENDS_LIKE_VERTICES: [[&str; 2]; 5] =
    [["node1", "node2"], ["nodea", "nodeb"], ["vertex1", "vertex2"], ["v1", "v2"], ["u", "v"]];

/// Words that may follow those of [`ENDS`], as in `from_id`.
const SUFFIXES: [&str; 6] = ["", "id", "node", "vertex", "name", "index"];
/// What a column of row numbers may be called.
const ROW_NUMBERS: [&str; 8] = ["id", "no", "nr", "n", "row", "index", "edge", "edgeid"];
const DIRECTED: &str = "an arrow is a directed edge, and graphs here are undirected";

type Cells<'a> = Vec<Cow<'a, str>>;

struct List<'a> {
    text: &'a str,
    separator: Separator,
}

pub fn parse(text: &str, remarks: &mut Vec<String>) -> Result<Graph, BoardError> {
    let separator = separator_of(text);
    let list = List { text: &comments::without_trailing(text, separator), separator };
    let has_arrow =
        |cells: &Cells| matches!(&cells[..], [only] if only.contains("->") || only.contains('→'));
    if let Some((number, _)) =
        list.rows().next().filter(|_| list.rows().all(|row| has_arrow(&row.1)))
    {
        return Err(at_line(number)(DIRECTED.to_owned()));
    }
    let (skipped, columns) = match list.header() {
        Some((place, columns)) => (place + 1, Some(columns)),
        None => {
            refuse_lists_of_neighbours(text)?;
            (list.lines_above_edges()?, None)
        }
    };
    if columns.is_none()
        && let Some(number) = list.start_of_adjacency(skipped)
    {
        return Err(at_line(number)(
            "these may be each vertex's two neighbours, or edges with weights; write one edge a \
             line, or put the header from, to and weight above them"
                .to_owned(),
        ));
    }
    if columns.is_none() {
        list.refuse_unlabelled_neighbours(skipped)?;
        list.refuse_trivial_graph_format()?;
    }
    let mut draft = Draft::default();
    let mut width = None;
    for (number, cells) in list.rows().skip(skipped) {
        let ends = match columns {
            Some((_, width)) if cells.len() > width => Err(format!(
                "{} cells under {width} columns; quote a name that holds the separator",
                cells.len()
            )),
            // Gephi says in a column which edges are directed.
            Some((ends, _))
                if (0..cells.len()).any(|at| {
                    !ends.contains(&at) && cells[at].eq_ignore_ascii_case("directed")
                }) =>
            {
                Err("this edge is marked as directed, and graphs here are undirected".to_owned())
            }
            Some((ends, _)) => Ok(ends),
            None => plain_ends(&cells, *width.get_or_insert(cells.len())),
        };
        ends.and_then(|ends| add_edge(&mut draft, &cells, ends)).map_err(at_line(number))?;
    }
    let commented_out = comments::like_edges(text, separator, &draft)?;
    remarks.extend(passed_over(&commented_out, "a comment; quote a name that begins like one"));
    refuse_fractions(&draft)?;

    let above: Vec<_> = list.rows().take(skipped).collect();
    let titles = &above[..skipped - usize::from(columns.is_some())];
    let titles = Vec::from_iter(titles.iter().map(|&(number, _)| number));
    remarks.extend(passed_over(&titles, "a title, a header or counts"));
    if let (Some((ends, _)), Some((_, header))) = (columns, above.last()) {
        let others = header.iter().enumerate().filter(|(column, _)| !ends.contains(column));
        remarks.extend(others.map(|(_, name)| format!("the column {} is not used", quoted(name))));
    } else if list
        .rows()
        .nth(skipped)
        .is_some_and(|(_, cells)| cells.len() > 2 && plain_ends(&cells, 3) == Ok([0, 1]))
    {
        remarks.push(
            "the first two cells of a line are its edge, and the third is not used".to_owned(),
        );
    }
    let listed = draft.edges.len();
    let graph = draft.finish().map_err(|_| BoardError("it holds no edges".to_owned()))?;
    if listed > graph.edges.len() {
        remarks.push(format!(
            "{} of its lines are loops or repeat an edge",
            listed - graph.edges.len()
        ));
    }
    Ok(graph)
}

/// A spreadsheet or pandas may write the numbers of one column as `2.0` and of the other as `2`.
fn refuse_fractions(draft: &Draft) -> Result<(), BoardError> {
    for name in &draft.vertices {
        if let Some((whole, fraction)) = name.split_once('.')
            && is_number(name)
            && fraction.bytes().all(|digit| digit == b'0')
            && draft.vertices.contains(whole)
        {
            return Err(BoardError(format!(
                "{} and {} would be two vertices; write each number in one way",
                quoted(whole),
                quoted(name)
            )));
        }
    }
    Ok(())
}

/// A column's name without case, spaces or punctuation.
fn plain(name: &str) -> String {
    name.to_lowercase().replace([' ', '_', '-', '.'], "")
}

/// The columns of a header that have the first of these pairs of names.
fn columns_of(pairs: &[[&str; 2]], header: &Cells) -> Option<[usize; 2]> {
    let names = Vec::from_iter(header.iter().map(|cell| plain(cell)));
    SUFFIXES.iter().find_map(|suffix| {
        let column = |end| names.iter().position(|name| name.strip_suffix(suffix) == Some(end));
        pairs.iter().find_map(|&[a, b]| Some([column(a)?, column(b)?]))
    })
}

/// Whether a row is a header that only an edge list can have.
pub fn says_from_and_to(row: &Cells) -> bool {
    columns_of(&ENDS, row).is_some()
}

/// In `A: B, C` the first name would be taken for `A:` or for `A: B`.
fn refuse_lists_of_neighbours(text: &str) -> Result<(), BoardError> {
    let has_label = |line: &str| {
        let mut words = line.split_whitespace().take(2);
        words.next().is_some_and(|first| first.ends_with(':')) || words.next() == Some(":")
    };
    // The first line may be a title.
    match content(text).nth(1) {
        Some((number, _)) if content(text).skip(1).all(|(_, line)| has_label(line)) => {
            let cause = "this looks like a vertex and its neighbours; write one edge a line, or \
                         put the header from and to above names that hold a colon";
            Err(at_line(number)(cause.to_owned()))
        }
        _ => Ok(()),
    }
}

fn add_edge(draft: &mut Draft, cells: &Cells, ends: [usize; 2]) -> Result<(), String> {
    let [a, b] = ends.map(|end| match cells.get(end).filter(|name| !name.is_empty()) {
        Some(name) => draft.vertex(name),
        None => Err("an edge needs two vertices, and one is missing".to_owned()),
    });
    draft.edge([a?, b?])
}

/// Without a header a line has two names, and may have a weight if all lines do.
fn plain_ends(cells: &Cells, width: usize) -> Result<[usize; 2], String> {
    match &cells[..] {
        [_, arrow, _, ..] if ["->", "→"].contains(&&**arrow) => Err(DIRECTED.to_owned()),
        [_, dash, _] if ["-", "--"].contains(&&**dash) => Ok([0, 2]),
        [_, _, data, ..] if data.starts_with(['{', '#']) => Ok([0, 1]),
        [_, _, weight] if width == 3 && is_number(&weight.replace(',', ".")) => Ok([0, 1]),
        [_, _] if width == 3 && is_number(&cells[1]) => {
            Err("2 cells, but the first edge has 3; name the columns from and to".to_owned())
        }
        [] | [_] | [_, _] => Ok([0, 1]),
        _ => Err(format!(
            "{} cells, but an edge has two; put a header with from and to above extra columns",
            cells.len()
        )),
    }
}

/// The separator that splits most of the first lines in two or more.
fn separator_of(text: &str) -> Separator {
    let sample = || content(text).take(4 * LINES_BEFORE_HEADER).map(|(_, line)| line.trim());
    let splits = |separator: char, line: &str| {
        let mut cells = Separator::One(separator).split(line).filter(|cell| !cell.is_empty());
        cells.next().is_some_and(|first| !first.ends_with([',', ';'])) && cells.next().is_some()
    };
    // In `0,0 1,2` the commas belong to the names, and in `1 2 0,5` to the weight. Such a file may
    // have a header without any, and other columns of numbers.
    let are_in_names = |separator: char| {
        sample().filter(|line| line.contains(separator)).all(|line| {
            let (marked, others): (Vec<_>, Vec<_>) = Separator::Space
                .split(line)
                .take(MOST_COLUMNS)
                .partition(|word| splits(separator, word));
            others.iter().all(|word| is_number(word))
                && (marked.len() == 2 || marked.len() == 1 && others.len() == 2 && separator == ',')
        })
    };
    let votes = |separator: char| sample().filter(|line| splits(separator, line)).count();
    let candidates = ['|', ',', ';', '\t'].into_iter().filter(|&mark| !are_in_names(mark));
    match candidates.max_by_key(|&separator| votes(separator)) {
        Some(separator) if 2 * votes(separator) >= sample().count() => Separator::One(separator),
        _ => Separator::Space,
    }
}

impl<'a> List<'a> {
    fn rows(&self) -> impl Iterator<Item = (usize, Cells<'a>)> {
        content(self.text).map(|(number, line)| {
            // Editors mix tabs with spaces.
            let is_spaced = self.separator == Separator::One('\t') && !line.trim().contains('\t');
            let separator = if is_spaced { Separator::Space } else { self.separator };
            let line = if separator == Separator::Space {
                line.trim_end_matches([',', ';'])
            } else {
                line
            };
            let mut cells: Cells = separator.split(line).take(MOST_COLUMNS).map(unquoted).collect();
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            (number, cells)
        })
    }

    /// Whether a row after the first `skipped` names any of `names`.
    fn mentions(&self, skipped: usize, names: &[&str]) -> bool {
        self.rows()
            .skip(skipped)
            .any(|(_, cells)| cells.iter().any(|cell| names.contains(&&**cell)))
    }

    /// The header's place among the rows, the columns of the two ends, and the number of columns.
    fn header(&self) -> Option<(usize, ([usize; 2], usize))> {
        for (place, (_, cells)) in self.rows().take(LINES_BEFORE_HEADER).enumerate() {
            let Some(ends) = columns_of(&[&ENDS[..], &ENDS_LIKE_VERTICES].concat(), &cells) else {
                continue;
            };
            // `u v` is an edge if those vertices turn up in another row.
            let names = ends.map(|end| &*cells[end]);
            let is_named =
                |(_, row): &(usize, Cells)| row.iter().any(|cell| names.contains(&&**cell));
            let is_edge = self
                .rows()
                .filter(|row| row.1.len() == cells.len())
                .filter(is_named)
                .nth(1)
                .is_some();
            return (!is_edge).then_some((place, (ends, cells.len())));
        }
        None
    }

    /// How many rows at the top are titles, or the counts of vertices and edges.
    fn lines_above_edges(&self) -> Result<usize, BoardError> {
        let is_numeric = |cells: &Cells| cells.iter().take(2).all(|cell| is_number(cell));
        for (place, (number, cells)) in self.rows().take(LINES_BEFORE_HEADER).enumerate() {
            let names: Vec<&str> = cells.iter().take(2).map(|cell| &**cell).collect();
            let mut below = self.rows().skip(place + 1).peekable();
            let is_counts =
                is_numeric(&cells) && self.are_counts(place, &cells).map_err(at_line(number))?;
            // If nothing below is an edge, the fault is in the first line and not the last.
            if below.peek().is_none() && cells.len() < 2 {
                return Ok(0);
            }
            if is_counts
                || is_numeric(&cells)
                || below.peek().is_none()
                || self.mentions(place + 1, &names)
            {
                return Ok(place + usize::from(is_counts));
            }
            if cells.len() > 2 && ROW_NUMBERS.contains(&&*plain(&cells[0])) {
                return Err(at_line(number)(format!(
                    "the column {} may number the rows; name the columns of the edges from and to",
                    quoted(&cells[0])
                )));
            }
            let is_shaped_as_edge = cells.len() > 1 && plain_ends(&cells, cells.len()).is_ok();
            if is_shaped_as_edge && !below.all(|(_, cells)| is_numeric(&cells)) {
                return Err(at_line(number)(format!(
                    "{} may be a title or an edge apart from all others; put # before a title, or \
                     the header from and to above an edge",
                    quoted(&names.join(" "))
                )));
            }
        }
        Ok(0)
    }

    /// The line where the rows begin, if each is a vertex and two others that name it in turn.
    fn start_of_adjacency(&self, skipped: usize) -> Option<usize> {
        let mut lists = HashMap::new();
        for (_, cells) in self.rows().skip(skipped) {
            let [vertex, one, other] = <[_; 3]>::try_from(cells).ok()?;
            if lists.len() == MAX_VERTICES || lists.insert(vertex, [one, other]).is_some() {
                return None;
            }
        }
        let is_mutual = lists.iter().all(|(vertex, list)| {
            list.iter().all(|other| lists.get(other).is_some_and(|back| back.contains(vertex)))
        });
        self.rows().nth(skipped).filter(|_| is_mutual).map(|(number, _)| number)
    }

    /// Fails if each row could list the neighbours of the vertex with that row's number, as in JSON's
    /// `[[1, 3], [0, 2], [1, 3], [0, 2]]`. Three such rows make the same triangle either way.
    fn refuse_unlabelled_neighbours(&self, skipped: usize) -> Result<(), BoardError> {
        let rows = self.rows().skip(skipped).take(MAX_VERTICES + 1);
        let numbers = |cells: Cells| cells.iter().map(|cell| cell.parse().ok()).collect();
        let lists: Option<Vec<Vec<usize>>> = rows.map(|(_, cells)| numbers(cells)).collect();
        let Some(lists) = lists.filter(|lists| lists.len() > 3) else { return Ok(()) };
        let are_mutual_from = |first: usize| {
            (first..).zip(&lists).all(|(vertex, list)| {
                list.iter().all(|&other| {
                    let back = other.checked_sub(first).and_then(|row| lists.get(row));
                    other != vertex && back.is_some_and(|back| back.contains(&vertex))
                })
            })
        };
        if are_mutual_from(0) || are_mutual_from(1) {
            let cause = "its rows may be edges, or the neighbours of each vertex in turn; write one \
                         edge a line, under the header from and to";
            return Err(BoardError(cause.to_owned()));
        }
        Ok(())
    }

    /// That format lists each vertex with a label, then has a line with `#` alone, and then the edges.
    fn refuse_trivial_graph_format(&self) -> Result<(), BoardError> {
        let Some((mark, _)) = (1..).zip(self.text.lines()).find(|(_, line)| line.trim() == "#")
        else {
            return Ok(());
        };
        let (above, below): (Vec<_>, Vec<_>) = self.rows().partition(|&(number, _)| number < mark);
        let vertices: HashSet<_> = above.iter().filter_map(|(_, cells)| cells.first()).collect();
        let mut labels =
            above.iter().filter_map(|(_, cells)| cells.get(1).filter(|&it| *it != cells[0]));
        let mut ends = below.iter().flat_map(|(_, cells)| cells.iter().take(2));
        if vertices.len() == above.len()
            && !below.is_empty()
            && !labels.any(|label| vertices.contains(label))
            && ends.all(|end| vertices.contains(end))
        {
            let cause = "this may end the vertices of the Trivial Graph Format; delete all down to \
                         here, or put the header from and to above edges";
            return Err(at_line(mark)(cause.to_owned()));
        }
        Ok(())
    }

    /// Whether a first row such as `10 15` counts the vertices and edges below it.
    fn are_counts(&self, place: usize, cells: &Cells) -> Result<bool, String> {
        let [order, size] = &cells[..] else { return Ok(false) };
        let (Ok(order), Ok(size)) = (order.parse::<usize>(), size.parse::<usize>()) else {
            return Ok(false);
        };
        let (mut rows, mut named) = (0, HashSet::new());
        for (_, cells) in self.rows().skip(place + 1) {
            rows += 1;
            for cell in cells.iter().take(2) {
                match cell.parse::<usize>() {
                    Ok(name) if name <= order && rows <= size => drop(named.insert(name)),
                    _ => return Ok(false),
                }
            }
        }
        if rows != size || rows == 0 || named.len() > order {
            Ok(false)
        } else if size > order && named.len() == order {
            Ok(true)
        } else {
            Err(format!(
                "\"{order} {size}\" may count the vertices and edges, or be an edge; put # before \
                 counts, or the header from and to above an edge"
            ))
        }
    }
}
