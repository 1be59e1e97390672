//! Telling the comments of an edge list from names that hold a `#`.

use std::borrow::Cow;
use std::collections::HashSet;

use super::cells::{Separator, content, is_comment, unquoted};
use super::{Draft, at_line};
use crate::BoardError;
use crate::error::quoted;

/// A line before and from its first comment mark that follows a space, outside quotes.
fn split(line: &str) -> (&str, &str) {
    let mut in_quotes = false;
    for (at, c) in line.char_indices() {
        in_quotes ^= c == '"';
        if c.is_whitespace()
            && !in_quotes
            && is_comment(&line[at..])
            && !line[..at].trim().is_empty()
        {
            return (&line[..at], line[at..].trim_start());
        }
    }
    (line, "")
}

/// The text without the comments at the ends of its lines. In `a,b # one` and `a,Room #2` the mark
/// begins a comment only if the name before it is one that stands whole elsewhere, or if a space
/// follows and no line's first name has such a mark.
pub fn without_trailing(text: &str, separator: Separator) -> Cow<'_, str> {
    if content(text).all(|(_, line)| split(line).1.is_empty()) {
        return text.into();
    }
    let cells_of = |line| Vec::from_iter(separator.split(line).filter(|cell| !cell.is_empty()));
    let (mut whole_names, mut are_in_names) = (HashSet::new(), false);
    for (_, line) in content(text) {
        let (edge, comment) = split(line);
        let cells = cells_of(edge);
        are_in_names |= cells.len() < 2 && cells_of(line).len() >= 2;
        let whole = cells.len() - usize::from(!comment.is_empty() && !cells.is_empty());
        whole_names.extend(cells.into_iter().take(whole));
    }
    let mut kept = String::with_capacity(text.len());
    for line in text.lines() {
        let (edge, comment) = split(line);
        let is_spaced =
            comment.trim_start_matches(['#', '%', '/']).starts_with(char::is_whitespace);
        let ends_in_comment = match cells_of(edge)[..] {
            [] | [_] => false,
            [_, name] if separator != Separator::Space => {
                !are_in_names && (is_spaced || whole_names.contains(name))
            }
            _ => separator == Separator::Space || !are_in_names,
        };
        kept += if ends_in_comment { edge } else { line };
        kept.push('\n');
    }
    kept.into()
}

/// The comments that could be edges, as `#4,A` could. Fails if one begins with the name of a vertex.
pub fn like_edges(
    text: &str,
    separator: Separator,
    draft: &Draft,
) -> Result<Vec<usize>, BoardError> {
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| is_comment(line)) {
        let first = unquoted(separator.split(line).next().unwrap_or_default());
        if draft.vertices.contains(&*first) {
            return Err(at_line(number)(format!(
                "this may be a comment, or an edge of the vertex {}; put such a name in double quotes",
                quoted(&first)
            )));
        }
        let second = separator.split(line).nth(1).map(unquoted);
        if first.len() > 1 && second.is_some_and(|name| draft.vertices.contains(&*name)) {
            lines.push(number);
        }
    }
    Ok(lines)
}
