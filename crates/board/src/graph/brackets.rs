//! Matrices and edge lists as programs print them, with each row in brackets.

use std::borrow::Cow;

use super::cells::{LINES_BEFORE_HEADER, content, is_comment};

const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

/// `text` with each bracketed row on a line of its own, and without the brackets. Any other text
/// comes back as it is.
pub fn unwrapped(text: &str) -> Cow<'_, str> {
    rows_in(text).map_or(text.into(), Cow::Owned)
}

/// The rows are either all within one more pair of brackets, as in `[(1, 2), (2, 3)]`, or they
/// stand one to a line. Two on a line, as in `(0,0) (1,2)`, are the names of an edge's ends.
fn rows_in(text: &str) -> Option<String> {
    let begins_rows = |&(_, line): &(usize, &str)| line.trim_start().starts_with(OPENING);
    let (first, _) = content(text).take(LINES_BEFORE_HEADER).find(begins_rows)?;
    // Any title or header above the rows is left for their reader to judge.
    let mut rows = String::from_iter(text.lines().take(first - 1).flat_map(|line| [line, "\n"]));
    let (mut depth, mut is_in_row, mut line_has_row) = (0, false, false);
    for line in text.lines().skip(first - 1) {
        let mut in_quotes = None;
        for c in line.chars().filter(|_| !is_comment(line)) {
            match c {
                '\'' | '"' if is_in_row && in_quotes.is_none_or(|quote| quote == c) => {
                    in_quotes = in_quotes.xor(Some(c));
                    rows.push('"');
                }
                _ if in_quotes.is_some() => rows.push(c),
                _ if OPENING.contains(&c) => {
                    let row_so_far = &rows[rows.rfind('\n').map_or(0, |end| end + 1)..];
                    if depth == 2 || is_in_row && !row_so_far.trim().is_empty() {
                        return None;
                    }
                    if line_has_row && depth == 0 {
                        return None;
                    } else if line_has_row {
                        rows.push('\n');
                    }
                    (depth, is_in_row) = (depth + 1, true);
                }
                _ if CLOSING.contains(&c) && depth > 0 => {
                    (depth, is_in_row, line_has_row) = (depth - 1, false, true);
                }
                _ if is_in_row => rows.push(c),
                _ if c.is_whitespace() || c == ',' || c == ';' => {}
                _ => return None,
            }
        }
        // A long row may run on over several lines.
        rows.push(if is_in_row { ' ' } else { '\n' });
        line_has_row &= is_in_row;
    }
    (depth == 0).then_some(rows)
}
