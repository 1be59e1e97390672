//! Listing solutions. Each line is read back and checked before it is printed.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;

use tourlab_lab::{Error, Result, SolverChoice, interrupt};
use tourlab_probe::clock;
use tourlab_problems::picture::write_queens_svg;
use tourlab_problems::queens::{ListingChecker, published};
use tourlab_protocol::AUTO;
use tourlab_queens::{ListOptions, Listed, list_lines};
use tourlab_report::units;
use tourlab_search::Run;

use super::Queens;
use super::total::why_stopped;
use crate::args::Format;
use crate::exit::Exit;
use crate::terminal::{emit, save, say};

/// The most boards in an SVG file.
pub const MOST_PICTURED: usize = 100;

pub fn run(args: &Queens) -> Result<Exit> {
    let style = match (args.format, args.draw) {
        (Format::Text, false) => Style::Lines,
        (Format::Text, true) => Style::Boards,
        (Format::Json, false) => Style::Json,
        (Format::Json, true) => return Err(Error::bad_input("--draw cannot be printed as JSON")),
    };
    if args.solver != AUTO {
        if SolverChoice::new(&args.solver).command().is_none() {
            tourlab_queens::solver(&args.solver).map_err(Error::bad_input)?;
        }
        say("note: --solver applies only to --count; a listing has a search of its own");
    }
    interrupt::exit_at_once()?;
    // It stays so if the reader goes away.
    let mut ending = Ok(Exit::Done);
    emit(|out| {
        let mut listing = Listing {
            args,
            style,
            out,
            written: Ok(()),
            checker: ListingChecker::new(args.n),
            picture: args.svg.as_deref().map(|path| (path, Vec::new())),
        };
        ending = listing.list();
        listing.written
    })?;
    ending
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Lines,
    Boards,
    Json,
}

struct Listing<'a> {
    args: &'a Queens,
    style: Style,
    out: &'a mut dyn Write,
    /// Nothing is printed after the first failure.
    written: io::Result<()>,
    checker: ListingChecker,
    /// The file to draw and its boards so far, until it is saved.
    picture: Option<(&'a Path, Vec<Vec<u8>>)>,
}

impl Listing<'_> {
    fn list(&mut self) -> Result<Exit> {
        let &Queens { n, unique, limit, .. } = self.args;
        if self.style == Style::Json {
            self.write(|out| write!(out, r#"{{"n":{n},"unique":{unique},"solutions":["#));
        }
        let (began_ns, run) = (clock::now_ns(), Run::new(self.args.settings()));
        let options = ListOptions::default().with_limit(limit).with_unique(unique);
        let mut taken = Ok(());
        let listed = list_lines(n, options, &run, |lines| {
            taken = self.take(lines);
            let is_wanted = taken.is_ok() && (self.written.is_ok() || self.picture.is_some());
            if is_wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let time_ns = clock::now_ns() - began_ns;
        taken?;
        if listed.complete {
            published::check(n, unique, listed.solutions.into())?;
        }
        self.save_picture()?;
        Ok(self.sum_up(listed, time_ns, &run))
    }

    fn take(&mut self, lines: &[u8]) -> Result<()> {
        for line in lines.chunks(self.checker.line_bytes) {
            let is_first = self.checker.latest.is_empty();
            self.checker.admit(line)?;
            if self.written.is_ok() {
                self.written = match self.style {
                    Style::Lines => self.out.write_all(line),
                    Style::Boards => write_board(self.out, line, &self.checker.latest),
                    Style::Json => write_array(self.out, line, is_first),
                };
            }
            if let Some((_, boards)) = &mut self.picture {
                boards.push(self.checker.latest.clone());
                if boards.len() == MOST_PICTURED {
                    self.save_picture()?;
                }
            }
        }
        // On a large board the next solution may be long in coming.
        self.write(|out| out.flush());
        Ok(())
    }

    fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.written.is_ok() {
            self.written = write(self.out);
        }
    }

    fn save_picture(&mut self) -> Result<()> {
        let Some((path, boards)) = self.picture.take() else { return Ok(()) };
        save(path, |out| write_queens_svg(out, &boards))
    }

    fn sum_up(&mut self, listed: Listed, time_ns: u64, run: &Run) -> Exit {
        let Listed { solutions, complete, nodes, .. } = listed;
        let (status, preface, exit) = if complete {
            ("count", String::new(), Exit::Done)
        } else if self.args.limit == Some(solutions) {
            ("limit", "the first ".to_owned(), Exit::Done)
        } else {
            ("gave-up", format!("gave-up: {} after ", why_stopped(run)), Exit::GaveUp)
        };
        if self.style == Style::Json {
            let count = if complete { format!(r#""count":{solutions},"#) } else { String::new() };
            let cost = format!(r#""nodes":{nodes},"time_ns":{time_ns}"#);
            self.write(|out| {
                writeln!(out, "\n],\"status\":\"{status}\",{count}\"listed\":{solutions},{cost}}}")
            });
        }
        self.write(|out| out.flush());
        if self.written.is_err() {
            return Exit::Done;
        }
        let kind = if self.args.unique { "unique " } else { "" };
        let (plural, time) =
            (if solutions == 1 { "" } else { "s" }, units::duration(time_ns as f64));
        say(format_args!("{preface}{solutions} {kind}solution{plural} in {time}"));
        if let Some(path) = self.args.svg.as_ref().filter(|_| solutions > MOST_PICTURED as u64) {
            say(format_args!("note: {} has only the first {MOST_PICTURED}", path.display()));
        }
        exit
    }
}

/// The line, and below it the board with the first row on top.
fn write_board(out: &mut dyn Write, line: &[u8], columns: &[u8]) -> io::Result<()> {
    out.write_all(line)?;
    for &column in columns {
        let (left, right) = (usize::from(column), columns.len() - 1 - usize::from(column));
        writeln!(out, "{}Q{}", ". ".repeat(left), " .".repeat(right))?;
    }
    writeln!(out)
}

fn write_array(out: &mut dyn Write, line: &[u8], is_first: bool) -> io::Result<()> {
    let punctuate = |&byte: &u8| match byte {
        b' ' => b',',
        b'\n' => b']',
        digit => digit,
    };
    out.write_all(if is_first { b"\n[" } else { b",\n[" })?;
    out.write_all(&line.iter().map(punctuate).collect::<Vec<_>>())
}
