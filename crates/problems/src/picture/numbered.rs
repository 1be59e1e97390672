//! The board as text, each square showing the step that lands on it.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use tourlab_board::{Problem, Rules, Square};

use super::{FREE, OBSTACLE, marks};

/// Writes a path as the names of its squares, in lines that fit a terminal.
pub fn write_names(
    out: &mut dyn Write,
    rules: &Rules,
    path: impl IntoIterator<Item = Square>,
) -> io::Result<()> {
    const WIDTH: usize = 80;
    let mut line = String::new();
    for square in path {
        let name = rules.name(square).to_string();
        if !line.is_empty() && line.len() + name.len() > WIDTH {
            writeln!(out, "{}", std::mem::take(&mut line).trim_end())?;
        }
        line += &name;
        line.push(' ');
    }
    if line.is_empty() { Ok(()) } else { writeln!(out, "{}", line.trim_end()) }
}

/// Writes the top rank first, with `#` for a blocked square and `.` for one not visited.
///
/// With `colour` the start is red, the last square stands out in green, and the others are blue.
/// The layout depends on the board alone, so the frames of an animation line up. A graph has
/// no layout, so its path is written as names.
pub fn write_numbered(
    out: &mut dyn Write,
    problem: &Problem,
    path: &[u32],
    colour: bool,
) -> io::Result<()> {
    if problem.rules().graph().is_some() {
        let squares = path.iter().map(|&index| problem.size().square(index));
        return write_names(out, problem.rules(), squares);
    }
    let (marks, size) = (marks(problem, path)?, problem.size());
    let file = |x| Square::new(x, 0).file().to_string();
    let cell = problem.board().free_count().to_string().len().max(file(size.width() - 1).len());
    let margin = size.height().to_string().len();
    let mut out = BufWriter::new(out);
    for (y, rank) in marks.chunks(size.width() as usize).enumerate().rev() {
        write!(out, "{:>margin$} |", y + 1)?;
        for &mark in rank {
            let style = match mark {
                _ if !colour => Style::new(),
                FREE | OBSTACLE => Style::new().dimmed(),
                step if step as usize == path.len() => {
                    AnsiColor::Green.on_default().bold().invert()
                }
                1 => AnsiColor::Red.on_default().bold(),
                _ => AnsiColor::Blue.on_default(),
            };
            match mark {
                FREE => write!(out, " {style}{:>cell$}{style:#}", '.')?,
                OBSTACLE => write!(out, " {style}{:>cell$}{style:#}", '#')?,
                step => write!(out, " {style}{step:>cell$}{style:#}")?,
            }
        }
        writeln!(out)?;
    }
    write!(out, "{:margin$}  ", "")?;
    (0..size.width()).try_for_each(|x| write!(out, " {:>cell$}", file(x)))?;
    writeln!(out)?;
    out.flush()
}
