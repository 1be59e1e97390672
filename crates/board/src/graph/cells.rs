//! Splitting a line into cells. Unlike CSV, the separator may be a run of any white space.

use std::borrow::Cow;

/// How far down a title or notes may push a header.
pub const LINES_BEFORE_HEADER: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    Space,
    One(char),
    /// Whatever stands between the names of a path, but for spaces.
    List,
}

impl Separator {
    /// The cells, trimmed and still in their quotes. A separator within quotes is text.
    pub fn split(self, line: &str) -> impl Iterator<Item = &str> {
        let (mut in_quotes, mut may_open) = (false, true);
        let ends_cell = move |c: char| {
            let separates = match self {
                Self::Space => c.is_whitespace(),
                Self::One(separator) => c == separator,
                Self::List => matches!(c, ',' | ';' | '\t' | '\n'),
            };
            // A quote within a word, as in 5", opens nothing.
            if c == '"' && (in_quotes || may_open) {
                (in_quotes, may_open) = (!in_quotes, true);
            } else {
                may_open = separates || c.is_whitespace();
            }
            separates && !in_quotes
        };
        line.split(ends_cell)
            .map(str::trim)
            .filter(move |cell| self != Self::Space || !cell.is_empty())
    }
}

pub fn unquoted(cell: &str) -> Cow<'_, str> {
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('"') => inner.replace("\"\"", "\"").into(),
        Some(inner) => inner.trim().into(),
        None => cell.into(),
    }
}

/// The words of a line of DIMACS or TSPLIB, even one that has been through a spreadsheet.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || ",;:\"".contains(c)).filter(|word| !word.is_empty())
}

pub fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

pub fn is_comment(line: &str) -> bool {
    ["#", "%", "//"].iter().any(|mark| line.trim_start().starts_with(mark))
}

/// The lines that are neither empty nor comments, with their numbers.
pub fn content(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines()).filter(|(_, line)| !is_comment(line) && words(line).next().is_some())
}
