//! Boards as pictures and as text. Everything here streams.
//!
//! ```
//! use tourlab_board::{Board, Finish, Problem, Square};
//!
//! let problem = Problem::new(Board::new("3x2".parse()?, &[])?, Square::A1, Finish::Anywhere)?;
//! let mut text = Vec::new();
//! tourlab_problems::picture::write_numbered(&mut text, &problem, &[0, 5], false)?;
//! assert_eq!(String::from_utf8(text)?, "2 | . . 2\n1 | 1 . .\n    a b c\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod graph;
mod numbered;
mod overview;
mod queens;
pub(crate) mod scene;
mod tour;

use std::io;

pub use numbered::{write_names, write_numbered};
pub use queens::write_queens_svg;
pub use tour::{write_route_svg, write_svg};
use tourlab_board::Problem;

const START: &str = "#d62728";
const END: &str = "#1a9641";
const VISITED: &str = "#1f66c1";
const UNVISITED: &str = "#f6c85f";
const BLOCKED: &str = "#2b2f36";
const PROOF: &str = "#b13fc4";
const LIGHT_SQUARE: &str = "#f7f8fa";
const DARK_SQUARE: &str = "#e1e5eb";

/// What stands on a square. A visited one holds its step number, from 1.
type Mark = u32;
const FREE: Mark = 0;
const OBSTACLE: Mark = u32::MAX;

/// The mark of each square, by index.
fn marks(problem: &Problem, path: &[u32]) -> io::Result<Vec<Mark>> {
    let mut marks = vec![FREE; problem.size().area()];
    for &index in problem.board().blocked() {
        marks[index as usize] = OBSTACLE;
    }
    for (&index, step) in path.iter().zip(1..) {
        let Some(mark @ &mut FREE) = marks.get_mut(index as usize) else {
            let cause = format!("step {step} of the path is off the board, blocked or a repeat");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        };
        *mark = step;
    }
    Ok(marks)
}

fn open_svg(out: &mut impl io::Write, width: f64, height: f64) -> io::Result<()> {
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>"##
    )
}

/// A board in units of one square, with a1 dark. Each rank is one dashed line.
fn checkerboard(out: &mut impl io::Write, width: u32, height: u32) -> io::Result<()> {
    write!(out, r#"<rect width="{width}" height="{height}" fill="{LIGHT_SQUARE}"/>"#)?;
    write!(out, r#"<path stroke="{DARK_SQUARE}" stroke-dasharray="1" d=""#)?;
    for row in 0..height {
        write!(out, "M{} {row}.5H{width}", (height - 1 - row) % 2)?;
    }
    writeln!(out, r#""/>"#)
}
