//! A tour as a list of steps: names of squares or pairs of coordinates, perhaps numbered.

use tourlab_board::Square;

use super::chess;
use super::grid::{Cell, Row};

/// What may stand between the names and the numbers of a path, besides spaces.
const PUNCTUATION: &str = ",;.…:()[]|→->–—×*\"'";

/// The squares that a text names.
pub(super) struct Named {
    pub path: Vec<Square>,
    /// Whether they are written as the moves of a piece, which need not include its first square.
    pub are_moves: bool,
}

/// A number that stands before a square, as in `1. a1`.
struct Label {
    line: usize,
    number: u32,
    squares_before: usize,
}

/// Reads the squares of a text, under any title. They may be numbered, and in chess notation.
pub(super) fn named(text: &str) -> Result<Named, String> {
    let (mut names, mut lines, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    // If no line is a path, the fault is not the last one's.
    let mut first_doubt = None;
    for (line_number, line) in (1..).zip(text.lines()) {
        for word in words_of(line) {
            if let Ok(number) = word.parse() {
                labels.push(Label { line: line_number, number, squares_before: names.len() });
            } else if chess::is_square(word) || !names.is_empty() {
                // A line that begins with a square is part of the path, however it goes on.
                names.push(word);
                lines.push(line_number);
            } else {
                first_doubt = first_doubt.or(square_at(line_number, word).err());
                while labels.pop_if(|label| label.line == line_number).is_some() {}
                break;
            }
        }
    }
    if names.is_empty() {
        return Err(first_doubt.unwrap_or_else(|| "it holds no squares".to_owned()));
    }
    let has_pieces = chess::remove_pieces(&mut names);
    let squares = lines.into_iter().zip(names).map(|(line, name)| square_at(line, name));
    let squares: Vec<Square> = squares.collect::<Result<_, _>>()?;
    check_labels(&labels, squares.len())?;
    Ok(Named { path: chess::join_moves(squares), are_moves: has_pieces })
}

fn words_of(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || PUNCTUATION.contains(c))
        .filter(|word| !["", "move", "step"].iter().any(|idle| word.eq_ignore_ascii_case(idle)))
        .flat_map(chess::names_in)
}

fn square_at(line: usize, name: &str) -> Result<Square, String> {
    name.parse().map_err(|cause| format!("line {line}: {cause}"))
}

/// The numbers must count up from 0 or 1, and be evenly spaced. One may stand for two squares, as in
/// `1. a1-c2` and in a game's `1. Na1 Nc2`, or for four if it is both. The start may go without.
fn check_labels(labels: &[Label], squares: usize) -> Result<(), String> {
    let Some(first) = labels.first() else { return Ok(()) };
    let (first_number, unlabelled) = (first.number.min(1) as usize, first.squares_before.min(1));
    let spacing = labels.get(1).map(|second| second.squares_before - first.squares_before);
    let spacing = spacing.filter(|spacing| [2, 4].contains(spacing)).unwrap_or(1);
    for (place, &Label { line, number, squares_before }) in labels.iter().enumerate() {
        let is_in_place =
            squares_before == unlabelled + place * spacing && squares_before < squares;
        if number as usize != first_number + place || !is_in_place {
            return Err(format!("line {line}: {number} is not the number of the square after it"));
        }
    }
    if unlabelled + labels.len() * spacing < squares {
        return Err(format!("only {} of its {squares} squares have a number", labels.len()));
    }
    Ok(())
}

/// The pairs of a text in which each stands in brackets, as in `(0, 0) (2, 1)`, or is written
/// without a space, as in `0,0 2,1`. Returns `None` for any other text.
pub(super) fn marked_pairs(text: &str) -> Result<Option<Vec<[u32; 2]>>, String> {
    let (mut pairs, mut lines_with_one) = (Vec::new(), 0);
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let line = line.replace("->", " ").replace('→', " ");
        let parts: Vec<&str> = match line.contains('(') {
            true => line
                .split('(')
                .skip(1)
                .map(|part| part.split(')').next().unwrap_or_default())
                .collect(),
            false => line.split([' ', '\t', ';']).filter(|part| !part.is_empty()).collect(),
        };
        let read = |part: &&str| {
            let (x, y) = part.split_once(',')?;
            Some([x.trim().parse().ok()?, y.trim().parse().ok()?])
        };
        match parts.iter().map(read).collect::<Option<Vec<_>>>() {
            Some(more) if !more.is_empty() => {
                lines_with_one += usize::from(more.len() == 1 && !line.contains('('));
                pairs.extend(more);
            }
            _ if pairs.len() == lines_with_one || !line.contains(char::is_alphanumeric) => {}
            _ => return Err(format!("line {number}: this is not a pair such as (0, 0)")),
        }
    }
    // One bare pair a line may also be a grid of two files, which `pairs_in` can tell.
    Ok((pairs.len() > lines_with_one).then_some(pairs))
}

/// The pairs of a table with a step in each row, perhaps after its number. A grid of so few files
/// differs in that no number in it occurs twice.
pub(super) fn pairs_in(rows: &[Row]) -> Option<Vec<[u32; 2]>> {
    let (mut pairs, mut numbers) = (Vec::new(), Vec::new());
    for (_, cells) in rows {
        match cells[..] {
            [Cell::Move(x), Cell::Move(y)] if numbers.is_empty() => pairs.push([x, y]),
            [Cell::Move(number), Cell::Move(x), Cell::Move(y)] if numbers.len() == pairs.len() => {
                numbers.push(number);
                pairs.push([x, y]);
            }
            _ => return None,
        }
    }
    let first = numbers.first().map_or(0, |&number| number.min(1));
    let are_counted = numbers.iter().copied().eq((first..).take(numbers.len()));
    numbers.extend(pairs.iter().flatten());
    numbers.sort_unstable();
    (are_counted && numbers.windows(2).any(|two| two[0] == two[1])).then_some(pairs)
}

/// Whether a header above the pairs puts the row before the column.
pub(super) fn has_rows_first(text: &str) -> bool {
    text.lines().take_while(|line| !line.contains(|c: char| c.is_ascii_digit())).any(|line| {
        let line = line.to_lowercase();
        let words = Vec::from_iter(
            line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()),
        );
        matches!(words[..], [.., "row" | "rank" | "y", "col" | "column" | "file" | "x"])
    })
}
