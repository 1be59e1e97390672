//! N-Queens solutions as a grid of boards.

use std::io::{self, BufWriter, Write};

use super::{BLOCKED, checkerboard, open_svg};

/// A crown on the unit square, so that no font with chess pieces is needed.
const CROWN: &str = "M.24 .7 .12 .28 .36 .48 .5 .16 .64 .48 .88 .28 .76 .7ZM.24 .75H.76V.85H.24Z";
const GAP: f64 = 24.0;

/// Draws each solution, numbered from 1. A solution gives the column of each row's queen, counted
/// from 0, and its first row is drawn at the top.
pub fn write_queens_svg(out: &mut dyn Write, solutions: &[Vec<u8>]) -> io::Result<()> {
    let is_off = |rows: &Vec<u8>| rows.iter().any(|&column| usize::from(column) >= rows.len());
    if let Some(place) = solutions.iter().position(is_off) {
        let cause = format!("solution {} has a queen off its board", place + 1);
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    let n = solutions.iter().map(Vec::len).max().unwrap_or(0).max(1) as f64;
    let cell = (if solutions.len() == 1 { 400.0 } else { 160.0 } / n).round().clamp(12.0, 48.0);
    let pitch = n * cell + GAP;
    let across = (solutions.len() as f64).sqrt().ceil().min((1200.0 / pitch).floor()).max(1.0);
    let down = (solutions.len() as f64 / across).ceil();

    let mut out = BufWriter::new(out);
    open_svg(&mut out, (across * pitch + GAP).max(120.0), (down * pitch + GAP).max(2.0 * GAP))?;
    writeln!(out, r#"<defs><path id="queen" fill="{BLOCKED}" d="{CROWN}"/></defs>"#)?;
    if solutions.is_empty() {
        writeln!(out, r#"<text x="{GAP}" y="28">No solutions</text>"#)?;
    }
    for (place, rows) in solutions.iter().enumerate() {
        let left = GAP + pitch * (place % across as usize) as f64;
        let top = GAP + pitch * (place / across as usize) as f64;
        write!(out, r#"<text x="{left}" y="{}">{}</text>"#, top - 5.0, place + 1)?;
        write!(out, r#"<g transform="translate({left} {top}) scale({cell})">"#)?;
        checkerboard(&mut out, rows.len() as u32, rows.len() as u32)?;
        for (row, column) in rows.iter().enumerate() {
            write!(out, r##"<use href="#queen" x="{column}" y="{row}"/>"##)?;
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")?;
    out.flush()
}
