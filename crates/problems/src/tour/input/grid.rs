//! A tour as a grid of move numbers, with the top rank first.

use serde_json::Value;
use tourlab_board::{Size, Square};

/// What a grid says.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// Its files and ranks.
    pub size: Size,
    /// The squares that it marks as obstacles.
    pub blocked: Vec<Square>,
    /// The numbered squares in their order, or what is wrong with the numbers.
    pub path: Result<Vec<Square>, String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Move(u32),
    Blocked,
    /// Programs print these marks for a square that a failed search never reached, so they must not
    /// be taken for obstacles. That would make a tour of any path.
    Unvisited,
}

impl Cell {
    pub fn of_word(word: &str) -> Option<Self> {
        match word {
            "." | "-1" => Some(Self::Unvisited),
            "x" | "X" | "xx" | "XX" | "null" | "None" => Some(Self::Blocked),
            _ if word.chars().all(|c| "-–—#".contains(c)) => Some(Self::Blocked),
            _ => word.strip_suffix(".0").unwrap_or(word).parse().ok().map(Self::Move),
        }
    }

    pub fn of_json(value: &Value) -> Option<Self> {
        match value {
            Value::String(word) => Self::of_word(word.trim()),
            Value::Number(_) | Value::Null => Self::of_word(&value.to_string()),
            _ => None,
        }
    }
}

/// A row, and the number by which to name it in a message.
pub(super) type Row = (usize, Vec<Cell>);

impl Grid {
    /// `unit` is what the rows' numbers count.
    pub(super) fn of(rows: &[Row], unit: &str) -> Result<Self, String> {
        let Some((first, top)) = rows.first() else { return Err("the grid is empty".to_owned()) };
        if let Some((number, cells)) = rows.iter().find(|(_, cells)| cells.len() != top.len()) {
            return Err(format!(
                "{unit} {number}: {} cells, but {unit} {first} has {}; write - for a blocked square",
                cells.len(),
                top.len()
            ));
        }
        let side = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let size =
            Size::new(side(top.len()), side(rows.len())).map_err(|cause| cause.to_string())?;
        let (mut blocked, mut moves) = (Vec::new(), Vec::new());
        for (square, cell) in size.squares().zip(rows.iter().rev().flat_map(|(_, cells)| cells)) {
            match *cell {
                Cell::Move(number) => moves.push((number, square)),
                Cell::Blocked => blocked.push(square),
                Cell::Unvisited => {}
            }
        }
        moves.sort_by_key(|&(number, _)| number);
        // Several zeros are squares without a number, in a grid that counts from 1.
        if moves.get(1).is_some_and(|&(number, _)| number == 0) {
            moves.retain(|&(number, _)| number > 0);
        }
        Ok(Self { size, blocked, path: in_order(moves) })
    }
}

fn in_order(moves: Vec<(u32, Square)>) -> Result<Vec<Square>, String> {
    let first = moves.first().map_or(0, |&(number, _)| number.min(1));
    for (place, (expected, &(number, square))) in (first..).zip(&moves).enumerate() {
        if number < expected {
            return Err(format!("move {number} is on both {} and {square}", moves[place - 1].1));
        }
        if number > expected {
            return Err(format!("no square has move {expected}"));
        }
    }
    Ok(moves.into_iter().map(|(_, square)| square).collect())
}

/// The rows of numbers in a text, without its title, rules, brackets and the names of its ranks and
/// files. Returns `None` if it has no such row.
pub(super) fn rows_in(text: &str) -> Result<Option<Vec<Row>>, String> {
    let (mut rows, mut files, mut empty_rows) = (Vec::new(), None, Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        let is_rule = line.contains(['+', '=', '─', ':'])
            || line.contains("|--")
            || line.contains("| ---") && rows.is_empty()
            || line.contains("----") && !line.trim().contains(' ');
        if line.trim().is_empty() || is_rule && !line.contains(char::is_alphanumeric) {
            continue;
        }
        let words = words_of(line);
        let names = Vec::from_iter(words.iter().filter(|word| !word.is_empty()));
        let is_file = |(x, name): (u32, &&&str)| {
            Square::new(x, 0).file().to_string().eq_ignore_ascii_case(name)
        };
        if names.is_empty() {
            // Spreadsheets leave such rows above and below a table. Within it, one is a blocked rank.
            if !rows.is_empty() && !words.is_empty() {
                empty_rows.push((number, vec![Cell::Blocked; words.len()]));
            }
            continue;
        } else if (0..).zip(&names).all(is_file) {
            files = Some(names.len());
            continue;
        }
        match words.into_iter().map(Cell::of_word).collect() {
            Some(cells) => rows.extend(empty_rows.drain(..).chain([(number, cells)])),
            None if rows.is_empty() => {}
            None => return Err(format!("line {number}: this is not a row of move numbers")),
        }
    }
    let mut lines =
        text.lines().map(str::trim_end).filter(|line| line.contains(|c: char| c.is_ascii_digit()));
    if lines.all(|line| line.ends_with([',', ';']) && !line.contains(['[', '{', ' '])) {
        rows.iter_mut().for_each(|(_, cells): &mut Row| cells.truncate(cells.len() - 1));
    }
    if files.is_some_and(|files| rows.iter().all(|(_, cells): &Row| cells.len() == files + 1)) {
        let ranks = Vec::from_iter(rows.iter_mut().map(|(_, cells)| cells.remove(0)));
        let upwards = || (1..=ranks.len() as u32).map(Cell::Move);
        if upwards().eq(ranks.iter().copied()) {
            rows.reverse();
        } else if !upwards().rev().eq(ranks.iter().copied()) {
            return Err("its first column does not number the ranks in order".to_owned());
        }
    }
    Ok(Some(rows).filter(|rows| !rows.is_empty()))
}

/// In a table with separators a cell may be empty, which is a blocked square.
fn words_of(line: &str) -> Vec<&str> {
    let is_frame = |c: char| "[]{}|│\"'".contains(c) || c.is_whitespace();
    let is_listed = line.contains(['[', ']', '{', '}']);
    match [',', ';', '\t'].into_iter().find(|&separator| line.contains(separator)) {
        Some(separator)
            if !is_listed && !line.split(separator).any(|cell| cell.trim().contains(' ')) =>
        {
            line.split(separator).map(|cell| cell.trim_matches(is_frame)).collect()
        }
        _ => line
            .split(|c| is_frame(c) || c == ',' || c == ';')
            .filter(|word| !word.is_empty())
            .collect(),
    }
}
