//! A tour as a list of steps: names of squares or pairs of coordinates, perhaps numbered.

use tourlab_board::Square;

use super::grid::{Cell, Row};

/// The squares that a text names, under any title. Each may follow its number, as in `1. a1`.
pub(super) fn named(text: &str) -> Result<Vec<Square>, String> {
    let (mut path, mut numbers) = (Vec::new(), Vec::new());
    // If no line is a path, the fault is not the last one's.
    let mut first_doubt = None;
    for (line_number, line) in (1..).zip(text.lines()) {
        let line = line.replace("->", " ");
        let words = line.split(|c: char| c.is_whitespace() || ",;.:()[]|→-\"'".contains(c));
        let is_label =
            |word: &str| ["move", "step"].iter().any(|label| word.eq_ignore_ascii_case(label));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty() && !is_label(word)));
        // A line that begins with a square is part of the path, however it goes on.
        let first_name = words.iter().find(|word| word.parse::<u32>().is_err());
        if path.is_empty() && first_name.is_some_and(|name| name.parse::<Square>().is_err()) {
            let cause = first_name.and_then(|name| name.parse::<Square>().err());
            first_doubt = first_doubt.or(cause.map(|cause| format!("line {line_number}: {cause}")));
            continue;
        }
        for word in words {
            match word.parse::<u32>() {
                Ok(number) => numbers.push((line_number, number, path.len())),
                Err(_) => {
                    path.push(word.parse().map_err(|cause| format!("line {line_number}: {cause}"))?)
                }
            }
        }
    }
    if path.is_empty() {
        return Err(first_doubt.unwrap_or_else(|| "it holds no squares".to_owned()));
    }
    let first = numbers.first().map_or(0, |&(_, number, _)| number.min(1) as usize);
    for (place, &(line, number, squares_before)) in numbers.iter().enumerate() {
        if number as usize != first + place || squares_before != place || place >= path.len() {
            return Err(format!("line {line}: {number} is not the number of the square after it"));
        }
    }
    if !numbers.is_empty() && numbers.len() < path.len() {
        return Err(format!("only {} of its {} squares have a number", numbers.len(), path.len()));
    }
    Ok(path)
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
