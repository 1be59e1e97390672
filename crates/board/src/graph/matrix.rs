//! Adjacency matrices: a row and a column for each vertex, and a number other than 0 for an edge.
//!
//! Nothing marks the format, and a matrix of two or three columns has the shape of an edge list.
//! So the numbers must show which of the two a file is, or else it is refused.

use std::borrow::Cow;

use super::cells::{LINES_BEFORE_HEADER, Separator, content, unquoted};
use super::{Draft, Graph, at_line, edge_list, passed_over};
use crate::BoardError;
use crate::error::quoted;

/// No file within the limit on size holds a wider matrix. This bounds the work on a line of junk.
const MOST_COLUMNS: usize = 1 << 14;

/// A line of the file, with its number.
type Line<'a> = (usize, &'a str);
type Cells<'a> = Vec<Cow<'a, str>>;

/// The square table of numbers with which a file ends.
pub struct Matrix<'a> {
    /// The number of each row's line.
    lines: Vec<usize>,
    rows: Vec<Vec<f32>>,
    /// Empty unless each row begins with a name.
    row_names: Cells<'a>,
    column_names: Option<(usize, Cells<'a>)>,
    /// The lines above it that are no part of it.
    titles: Vec<usize>,
}

/// The matrix that `text` is, or `None` if it is to be read as an edge list.
pub fn find(text: &str) -> Result<Option<Matrix<'_>>, BoardError> {
    let top = Vec::from_iter(content(text).take(LINES_BEFORE_HEADER));
    if top.iter().any(|&(_, line)| edge_list::says_from_and_to(&cells_of(line))) {
        return Ok(None);
    }
    // A file that goes on past these lines is too long to be a matrix.
    let last = content(text).take(LINES_BEFORE_HEADER + MOST_COLUMNS).enumerate().last();
    let Some((last_place, (_, last))) = last else { return Ok(None) };
    let (lines, width) = (last_place + 1, cells_of_row(last).len());
    for has_row_names in [true, false] {
        if let Some(matrix) = Matrix::at_end_of(text, lines, width, has_row_names)
            && matrix.is_meant_as_one(text)?
        {
            return Ok(Some(matrix));
        }
    }
    refuse_damaged_named_matrix(text, &top)?;
    refuse_other_tables_of_bits(&top).map(|()| None)
}

/// Rows that begin with the names of a header, in its order, are meant as a matrix. This says what
/// keeps them from being one.
fn refuse_damaged_named_matrix(text: &str, top: &[Line]) -> Result<(), BoardError> {
    let heads_three_rows = |lines: &[Line]| {
        let header = cells_of(lines[0].1);
        header.len() > 3
            && !is_value(&header[0])
            && (1..=3).all(|row| cells_of(lines[row].1).first() == header.get(row))
    };
    let Some(place) = top.windows(4).position(heads_three_rows) else { return Ok(()) };
    let (header_line, order) = (top[place].0, cells_of(top[place].1).len() - 1);
    for (number, line) in content(text).skip(place + 1) {
        let cells = cells_of(line);
        let bad_cell = cells.iter().skip(1).find(|cell| !is_value(cell));
        let fault = match bad_cell {
            Some(cell) => format!("{} is not a number", quoted(cell)),
            None if cells.len() != order + 1 => format!("the row needs {order} numbers"),
            None => continue,
        };
        return Err(at_line(number)(format!(
            "{fault}; in an adjacency matrix, write 0 for no edge"
        )));
    }
    let cause = format!("an adjacency matrix of {order} columns needs just as many rows");
    Err(at_line(header_line)(cause))
}

/// As an edge list, a table of zeros and ones would be a graph of two vertices. It is far more
/// likely to be an incidence matrix, or an adjacency matrix that has lost a row.
fn refuse_other_tables_of_bits(lines: &[Line]) -> Result<(), BoardError> {
    let mut rows = Vec::new();
    for &(number, line) in lines {
        let cells = cells_of(line);
        let values: Option<Vec<f32>> = cells.iter().map(|cell| value_of(cell)).collect();
        match values {
            Some(values) if values.len() < 2 => {}
            Some(values) if values.iter().all(is_bit) => rows.push((number, values.len())),
            Some(_) => return Ok(()),
            None => {}
        }
    }
    match rows[..] {
        [(first, width), _, ..] if rows.len() > 2 || width > 2 => Err(at_line(first)(
            "these rows of 0 and 1 are no adjacency matrix, which has as many rows as columns and \
             nothing below them; if they are edges, put the header from and to above them"
                .to_owned(),
        )),
        _ => Ok(()),
    }
}

fn cells_of(line: &str) -> Cells<'_> {
    // The comma comes last, since beside another separator it is a decimal mark.
    let mark = ['\t', ';', '|', ','].into_iter().find(|&mark| line.contains(mark));
    let mut cells: Cells = mark
        .map_or(Separator::Space, Separator::One)
        .split(line)
        .take(MOST_COLUMNS)
        .map(unquoted)
        .collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// The cells of a row, which may also be written as one word, such as `0110`.
fn cells_of_row(line: &str) -> Cells<'_> {
    let word = line.trim();
    if word.bytes().all(|byte| byte == b'0' || byte == b'1') {
        return (0..word.len().min(MOST_COLUMNS)).map(|at| word[at..=at].into()).collect();
    }
    cells_of(line)
}

fn value_of(cell: &str) -> Option<f32> {
    match cell {
        "0" | "FALSE" | "False" | "false" => Some(0.0),
        "1" | "TRUE" | "True" | "true" => Some(1.0),
        _ => cell.replace(',', ".").parse().ok(),
    }
}

fn is_value(cell: &str) -> bool {
    value_of(cell).is_some()
}

fn is_bit(value: &f32) -> bool {
    *value == 0.0 || *value == 1.0
}

impl<'a> Matrix<'a> {
    /// `text` has so many `lines`, and the `width` of the last says how many of them must be rows.
    fn at_end_of(text: &'a str, lines: usize, width: usize, has_row_names: bool) -> Option<Self> {
        let order = width.checked_sub(usize::from(has_row_names))?;
        let lines_above = lines.checked_sub(order)?;
        if order < 2 || lines_above > LINES_BEFORE_HEADER {
            return None;
        }
        let (mut lines, mut rows, mut row_names) = (Vec::new(), Vec::new(), Vec::new());
        for (number, line) in content(text).skip(lines_above) {
            let mut cells = cells_of_row(line).into_iter();
            if has_row_names {
                row_names.push(cells.next()?);
            }
            let row: Vec<f32> = cells.map(|cell| value_of(&cell)).collect::<Option<_>>()?;
            if row.len() != order || rows.len() == order {
                return None;
            }
            lines.push(number);
            rows.push(row);
        }
        let mut matrix = Self { lines, rows, row_names, column_names: None, titles: Vec::new() };
        let mut above = Vec::from_iter(content(text).take(lines_above));
        if let Some(&(number, line)) = above.last()
            && let Some(names) = matrix.names_in(line)
        {
            matrix.column_names = Some((number, names));
            above.pop();
        }
        for (number, line) in above {
            if !matrix.may_be_under(line) {
                return None;
            }
            matrix.titles.push(number);
        }
        Some(matrix)
    }

    /// The names of the columns, if `line` gives them.
    fn names_in(&self, line: &'a str) -> Option<Cells<'a>> {
        let mut names = cells_of(line);
        // The corner above the names of the rows may be empty, or hold a word.
        if !self.row_names.is_empty() && names.len() > self.rows.len() && !is_value(&names[0]) {
            names.remove(0);
        }
        let counts_from = |first: usize| {
            names.iter().zip(first..).all(|(name, number)| name.parse() == Ok(number))
        };
        let are_names = names == self.row_names
            || names.iter().all(|name| !is_value(name))
            || counts_from(0)
            || counts_from(1);
        (names.len() == self.rows.len() && are_names).then_some(names)
    }

    /// Whether `line` is a title, or begins with the number of vertices, and so is no edge.
    fn may_be_under(&self, line: &str) -> bool {
        let cells = cells_of(line);
        match &cells[..] {
            [order] | [order, _] if order.parse() == Ok(self.rows.len()) => true,
            [_, _, weight] => !is_value(weight),
            _ => !cells.iter().all(|cell| is_value(cell)),
        }
    }

    /// Fails if it could as well be an edge list.
    fn is_meant_as_one(&self, text: &str) -> Result<bool, BoardError> {
        if self.column_names.as_ref().is_some_and(|(_, names)| *names == self.row_names) {
            return Ok(true);
        }
        let order = self.rows.len();
        // With nothing above them, numbers at the start of the rows are just another column.
        if self.column_names.is_none() && self.row_names.iter().any(|name| is_value(name)) {
            return Ok(false);
        }
        let is_binary = self.rows.iter().flatten().all(is_bit);
        let has_no_loops = (0..order).all(|at| self.rows[at][at] == 0.0);
        let is_symmetric = self.pairs().all(|[a, b]| self.rows[a][b] == self.rows[b][a]);
        let is_usual = has_no_loops && is_symmetric;
        match order {
            // A path of two edges, such as `0 1` and `1 2`, is a symmetric matrix by chance.
            2 if !is_binary || self.lines_above() > 0 || !self.row_names.is_empty() => Ok(false),
            _ if is_usual || is_binary && order > 2 => Ok(true),
            _ if !is_binary && !has_no_loops && !is_symmetric => Ok(false),
            2 | 3 if self.row_names.is_empty() => {
                // If the edge list's reader has a doubt too, it knows better what is wrong.
                edge_list::parse(text, &mut Vec::new())?;
                let cause = "this may be an adjacency matrix or a list of edges; put the header \
                             from and to above edges, or name a matrix's rows and columns";
                Err(at_line(self.lines[0])(cause.to_owned()))
            }
            _ => Ok(true),
        }
    }

    fn lines_above(&self) -> usize {
        self.titles.len() + usize::from(self.column_names.is_some())
    }

    /// The row and the column of each cell below the diagonal.
    fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        (0..self.rows.len()).flat_map(|row| (0..row).map(move |column| [row, column]))
    }

    pub fn into_graph(self, remarks: &mut Vec<String>) -> Result<Graph, BoardError> {
        let mut draft = self.vertices(remarks)?;
        for [row, column] in self.pairs() {
            let [forth, back] = [self.is_edge(row, column)?, self.is_edge(column, row)?];
            if forth != back {
                let [from, to] = if forth { [row, column] } else { [column, row] };
                return Err(at_line(self.lines[from])(format!(
                    "this adjacency matrix has an edge from {} to {} and none back, and graphs \
                     here are undirected; make it symmetric",
                    quoted(&draft.vertices[from]),
                    quoted(&draft.vertices[to])
                )));
            }
            if forth {
                draft.edge([row as u32, column as u32]).map_err(at_line(self.lines[row]))?;
            }
        }
        if !self.rows.iter().flatten().all(is_bit) {
            remarks.push("every number but 0 is an edge, and its weight is not used".to_owned());
        }
        remarks.extend(passed_over(&self.titles, "a title or counts"));
        draft.finish()
    }

    /// Programs write -1 or infinity for a missing edge, but a weight may be negative too.
    fn is_edge(&self, row: usize, column: usize) -> Result<bool, BoardError> {
        let value = self.rows[row][column];
        if value < 0.0 || !value.is_finite() {
            return Err(at_line(self.lines[row])(format!(
                "{value} in an adjacency matrix may be a weight or a missing edge; write 0 for none"
            )));
        }
        Ok(value > 0.0)
    }

    fn vertices(&self, remarks: &mut Vec<String>) -> Result<Draft, BoardError> {
        let row_names = Vec::from_iter(self.row_names.iter().map(|it| it.trim_end_matches(':')));
        let (line, names) = match &self.column_names {
            Some((line, names)) => (*line, Vec::from_iter(names.iter().map(|name| &**name))),
            None if row_names.is_empty() => {
                remarks.push("its vertices count from 0".to_owned());
                return Ok(Draft::counted(self.rows.len(), 0));
            }
            None => (self.lines[0], row_names.clone()),
        };
        // R and pandas number the rows of a table that names only its columns.
        let are_numbered = row_names.iter().map(|name| name.parse::<usize>().ok()).is_sorted()
            && row_names.iter().all(|name| is_value(name))
            && !names.iter().any(|name| is_value(name));
        if row_names != names && !row_names.is_empty() && !are_numbered {
            return Err(at_line(line)(
                "the columns of an adjacency matrix must have the names of its rows, in the same \
                 order"
                    .to_owned(),
            ));
        }
        if row_names != names {
            remarks.push(format!("line {line} names the vertices"));
        }
        Draft::named(names).map_err(at_line(line))
    }
}
