//! What a picture of a path shows, whether it is drawn as a board, as tiles or as a graph.

use std::io::{self, Write};

use maud::html;
use tourlab_board::{Finish, Problem, Square};
use tourlab_report::text::shortened;
use tourlab_report::units::{count, plural};

use super::{BLOCKED, END, Mark, PROOF, START, UNVISITED, VISITED, marks};

pub(super) const LINE: f64 = 18.0;

/// How much a picture may hold.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    /// The most squares that get their step numbers.
    pub numbered: usize,
    /// The most squares that are drawn one by one.
    pub drawn: usize,
    /// The least width, which leaves room for the legend. With none there is no legend.
    pub legend: Option<f64>,
}

pub(crate) struct Scene<'a> {
    pub(super) problem: &'a Problem,
    pub(super) path: &'a [u32],
    pub(super) highlight: Vec<Square>,
    pub(super) marks: Vec<Mark>,
    /// Where a route leads. A tour has none.
    pub(super) goal: Option<Square>,
}

impl<'a> Scene<'a> {
    pub fn new(problem: &'a Problem, path: &'a [u32], highlight: &[Square]) -> io::Result<Self> {
        let on_board = highlight.iter().copied().filter(|&square| problem.size().contains(square));
        let marks = marks(problem, path)?;
        Ok(Self { problem, path, highlight: on_board.collect(), marks, goal: None })
    }

    pub(super) fn write_caption(
        &self,
        out: &mut impl Write,
        lines: Vec<String>,
        mut y: f64,
        detail: Detail,
    ) -> io::Result<()> {
        for line in lines {
            writeln!(out, "{}", html! { text x="-24" y=(y) { (line) } }.into_string())?;
            y += LINE;
        }
        detail.legend.map_or(Ok(()), |_| self.write_legend(out, y))
    }

    pub(super) fn is_whole(&self) -> bool {
        self.path.len() == self.problem.board().free_count()
    }

    pub(super) fn is_partial(&self) -> bool {
        !self.path.is_empty() && !self.is_whole() && self.goal.is_none()
    }

    /// The last square of a path that has moved at all, or where a route leads.
    pub(super) fn end(&self) -> Option<Square> {
        self.goal.or_else(|| Some(self.problem.size().square(*self.path.get(1..)?.last()?)))
    }

    /// The last square, if the problem asks for a closed tour and the path is one.
    pub(super) fn closes_from(&self) -> Option<Square> {
        let start = self.problem.start();
        let is_move = |end: &Square| {
            self.problem.rules().allows(self.path.len().saturating_sub(1), *end, start)
        };
        self.end()
            .filter(is_move)
            .filter(|_| self.is_whole() && self.problem.finish() == Finish::Closed)
    }

    pub fn caption(&self) -> String {
        let (size, rules) = (self.problem.size(), self.problem.rules());
        let name = |square| shortened(&rules.name(square).to_string(), 20);
        let (ground, squares) = match (rules.graph(), rules.moves()) {
            (Some(_), _) => ("A graph".to_owned(), "vertices"),
            (_, Some(moves)) => (format!("{size} by {moves}"), "squares"),
            _ => (size.to_string(), "squares"),
        };
        let visited = count(self.path.len() as f64);
        let free = count(self.problem.board().free_count() as f64);
        let what = match (self.path.len(), self.goal) {
            (0, Some(goal)) => format!("no route to {}", name(goal)),
            (steps, Some(goal)) => format!("{} to {}", plural(steps - 1, "move"), name(goal)),
            (0, _) => "no path".into(),
            _ if self.is_partial() => format!("a partial path, {visited} of {free} {squares}"),
            _ if self.closes_from().is_some() => format!("a closed tour of {free} {squares}"),
            (1, _) => format!("a path of {}", rules.counted(1)),
            _ => format!("a path through all {free} {squares}"),
        };
        format!("{ground} from {}: {what}", name(self.problem.start()))
    }

    fn write_legend(&self, out: &mut impl Write, y: f64) -> io::Result<()> {
        let keys = [
            (true, START, "start"),
            (self.end().is_some(), END, "end"),
            (self.path.len() > 2, VISITED, "visited"),
            (self.is_partial(), UNVISITED, "unvisited"),
            (!self.problem.board().blocked().is_empty(), BLOCKED, "blocked"),
            (!self.highlight.is_empty(), PROOF, "proof"),
        ];
        let mut x = -24;
        for (_, colour, name) in keys.into_iter().filter(|key| key.0) {
            write!(
                out,
                r#"<rect x="{x}" y="{}" width="10" height="10" fill="{colour}"/>"#,
                y - 9.0
            )?;
            write!(out, r#"<text x="{}" y="{y}">{name}</text>"#, x + 14)?;
            x += 26 + 6 * name.len() as i32;
        }
        Ok(())
    }
}
