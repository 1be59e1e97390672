//! A tour, a partial path, a route or a proof, drawn move by move.

use std::io::{self, BufWriter, Write};

use tourlab_board::{Board, Finish, Problem, Square};

use super::scene::{Detail, LINE, Scene};
use super::{BLOCKED, END, FREE, OBSTACLE, PROOF, START, UNVISITED, VISITED};
use super::{checkerboard, graph, open_svg, overview};

/// Room for the rank labels.
const LEFT: f64 = 36.0;
const TOP: f64 = 10.0;
const FULL: Detail = Detail { numbered: 1024, drawn: 160_000, legend: Some(400.0) };

/// Draws the start red, the end green and the other visited squares blue. Blocked squares are
/// black, those that a partial path missed are yellow, and `highlight` is purple.
///
/// A board of more than 160,000 squares or 1,000 on a side becomes an overview in tiles, which
/// says so, and stays under a megabyte. A graph is drawn as a ring, in the order of the path.
pub fn write_svg(
    out: &mut dyn Write,
    problem: &Problem,
    path: &[u32],
    highlight: &[Square],
) -> io::Result<()> {
    Scene::new(problem, path, highlight)?.write(&mut BufWriter::new(out), FULL)
}

/// Draws a route as [`write_svg`] does a tour, with its squares numbered by the moves that reach
/// them. An empty `path` shows the two `ends` alone.
pub fn write_route_svg(
    out: &mut dyn Write,
    board: &Board,
    ends: [Square; 2],
    path: &[Square],
) -> io::Result<()> {
    let invalid = |cause| io::Error::new(io::ErrorKind::InvalidInput, cause);
    let problem = Problem::new(board.clone(), ends[0], Finish::Anywhere).map_err(invalid)?;
    let mut squares = path.iter().chain(&ends);
    squares.try_for_each(|&square| board.require_free("square", square)).map_err(invalid)?;
    let path: Vec<_> = path.iter().map(|&square| board.size().index(square)).collect();
    let mut scene = Scene::new(&problem, &[], &[])?;
    (scene.path, scene.goal) = (&path, Some(ends[1]));
    for (&index, step) in path.iter().zip(1..) {
        scene.marks[index as usize] = step;
    }
    scene.write(&mut BufWriter::new(out), FULL)
}

impl Scene<'_> {
    pub fn write(&self, out: &mut impl Write, detail: Detail) -> io::Result<()> {
        if let Some(graph) = self.problem.rules().graph() {
            return graph::write(out, self, graph, detail);
        }
        let size = self.problem.size();
        let longer = f64::from(size.width().max(size.height()));
        let tiles =
            (size.area() > detail.drawn || longer > 1000.0).then(|| overview::Tiles::new(self));
        let numbered = size.area() <= detail.numbered;
        let cell = (900.0 / longer).floor().clamp(if numbered { 28.0 } else { 5.0 }, 44.0);
        let (width, height) = match &tiles {
            Some(tiles) => tiles.extent(),
            None => (f64::from(size.width()) * cell, f64::from(size.height()) * cell),
        };
        let mut caption = Vec::from_iter(detail.legend.map(|_| self.caption()));
        caption.extend(tiles.iter().flat_map(overview::Tiles::caption));
        let lines = caption.len() + usize::from(detail.legend.is_some());
        let least = if tiles.is_some() { 520.0 } else { detail.legend.unwrap_or(0.0) };
        let least =
            caption.iter().map(|line| 24.0 + 6.2 * line.len() as f64).fold(least, f64::max).round();
        open_svg(out, (LEFT + width + TOP).max(least), TOP + height + LINE * (lines as f64 + 1.5))?;
        write!(out, r#"<g transform="translate({LEFT} {TOP})">"#)?;
        match &tiles {
            Some(tiles) => tiles.write(out)?,
            None => {
                self.write_board(out, cell, numbered)?;
                self.write_labels(out, cell, numbered)?;
            }
        }
        self.write_caption(out, caption, height + 2.0 * LINE, detail)?;
        writeln!(out, "</g></svg>")?;
        out.flush()
    }

    /// Where a square is drawn, counted from the top left.
    fn place(&self, square: Square) -> (i64, i64) {
        (square.x.into(), (self.problem.size().height() - 1 - square.y).into())
    }

    fn write_board(&self, out: &mut impl Write, cell: f64, numbered: bool) -> io::Result<()> {
        let size = self.problem.size();
        write!(out, r#"<g transform="scale({cell})">"#)?;
        checkerboard(out, size.width(), size.height())?;
        write!(out, r#"<g transform="translate(.5 .5)" fill="none">"#)?;
        let marked = |mark| size.squares().zip(&self.marks).filter(move |pair| *pair.1 == mark);
        let missed = marked(FREE).filter(|_| self.is_partial()).map(|pair| pair.0);
        self.write_stamps(out, missed, UNVISITED, 0.9, "square")?;
        self.write_stamps(out, marked(OBSTACLE).map(|pair| pair.0), BLOCKED, 1.0, "square")?;
        self.write_stamps(out, self.highlight.iter().copied(), PROOF, 0.9, "square")?;

        let squares = self.path.iter().map(|&index| size.square(index));
        let line = if cell < 12.0 { 0.16 } else { 0.06 };
        write!(
            out,
            r#"<path stroke="{VISITED}" stroke-width="{line}" stroke-linejoin="round" opacity=".6" d=""#
        )?;
        let mut from = (0, 0);
        for (step, to) in squares.clone().map(|square| self.place(square)).enumerate() {
            write!(
                out,
                "{}{} {}",
                if step == 0 { 'M' } else { 'l' },
                to.0 - from.0,
                to.1 - from.1
            )?;
            from = to;
        }
        writeln!(out, r#""/>"#)?;
        if let Some(end) = self.closes_from() {
            let ((x, y), (to_x, to_y)) = (self.place(end), self.place(self.problem.start()));
            let style = format!(r#"stroke="{END}" stroke-width=".1" stroke-dasharray=".2 .12""#);
            writeln!(out, r#"<path class="closing" {style} d="M{x} {y}L{to_x} {to_y}"/>"#)?;
        }
        // The two ends differ in shape too, and stay large enough to find on a big board.
        let end_size = (14.0 / cell).max(0.78);
        let dot = if numbered { 0.68 } else { 0.36 };
        self.write_stamps(out, squares, VISITED, dot, "round")?;
        self.write_stamps(out, self.end().into_iter(), END, end_size * 0.92, "square")?;
        self.write_stamps(out, [self.problem.start()].into_iter(), START, end_size, "round")?;
        writeln!(out, "</g></g>")
    }

    /// A dot or a box on each square, as the caps of lines of no length: a few bytes each.
    fn write_stamps(
        &self,
        out: &mut impl Write,
        squares: impl Iterator<Item = Square>,
        colour: &str,
        size: f64,
        cap: &str,
    ) -> io::Result<()> {
        let mut places = squares.map(|square| self.place(square)).peekable();
        if places.peek().is_none() {
            return Ok(());
        }
        write!(
            out,
            r#"<path stroke="{colour}" stroke-width="{size:.2}" stroke-linecap="{cap}" d=""#
        )?;
        let mut from = (0, 0);
        for to in places {
            write!(out, "m{} {}h0", to.0 - from.0, to.1 - from.1)?;
            from = to;
        }
        writeln!(out, r#""/>"#)
    }

    fn write_labels(&self, out: &mut impl Write, cell: f64, numbered: bool) -> io::Result<()> {
        let size = self.problem.size();
        let centre = |place: i64| (place as f64 + 0.5) * cell;
        let every = (26.0 / cell).ceil() as usize;
        write!(out, r##"<g text-anchor="middle" fill="#555">"##)?;
        for x in (0..size.width()).step_by(every) {
            let (left, top) = (centre(x.into()), f64::from(size.height()) * cell + 15.0);
            write!(out, r#"<text x="{left}" y="{top}">{}</text>"#, Square::new(x, 0).file())?;
        }
        for y in (0..size.height()).step_by(every) {
            let top = centre(self.place(Square::new(0, y)).1) + 4.0;
            write!(out, r#"<text x="-16" y="{top}">{}</text>"#, y + 1)?;
        }
        let font = (cell * if self.path.len() < 100 { 0.36 } else { 0.31 }).round();
        write!(out, r##"</g><g text-anchor="middle" fill="#fff" font-size="{font}">"##)?;
        for (&index, mark) in self.path.iter().zip(1..).filter(|_| numbered) {
            // A square that a route comes back to shows its last number.
            if self.marks[index as usize] != mark {
                continue;
            }
            let step = mark - u32::from(self.goal.is_some());
            let (x, y) = self.place(size.square(index));
            let (left, top) = (centre(x), centre(y) + (font * 0.35).round());
            write!(out, r#"<text x="{left}" y="{top}">{step}</text>"#)?;
        }
        writeln!(out, "</g>")
    }
}
