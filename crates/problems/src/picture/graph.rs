//! A graph on a ring, in the order of the path. A tour is then the rim, and other edges are chords.

use std::f64::consts::TAU;
use std::io::{self, Write};

use maud::html;
use tourlab_board::{Graph, Square};
use tourlab_report::text::shortened;

use super::scene::{Detail, LINE, Scene};
use super::{BLOCKED, END, FREE, OBSTACLE, START, UNVISITED, VISITED, open_svg};

const EDGE: &str = "#b4bcc8";
const MOST_NAMED: usize = 150;
const LONGEST_LABEL: usize = 18;
/// Past these, dots and chords would only fill the ring with ink.
const MOST_DOTS: usize = 1000;
const MOST_CHORDS: usize = 3000;

struct Ring<'a> {
    scene: &'a Scene<'a>,
    /// Each vertex's place on the ring, clockwise from the top.
    places: Vec<usize>,
    radius: f64,
}

pub(super) fn write(
    out: &mut impl Write,
    scene: &Scene,
    graph: &Graph,
    detail: Detail,
) -> io::Result<()> {
    let order = graph.order();
    let mut later = scene.path.len()..;
    let place = |&mark: &u32| match mark {
        FREE | OBSTACLE => later.next().unwrap_or_default(),
        step => step as usize - 1,
    };
    let radius = (2.4 * order as f64).clamp(130.0, 360.0).round();
    let ring = Ring { scene, places: scene.marks.iter().map(place).collect(), radius };
    let named = order <= MOST_NAMED.min(detail.numbered);
    let labels: Vec<_> = (0..order as u32).filter(|_| named).map(|at| ring.label(at)).collect();
    let longest = labels.iter().map(|label| label.chars().count()).max().unwrap_or_default();
    let has_chords = graph.edges().len() <= MOST_CHORDS;

    let mut caption = Vec::from_iter(detail.legend.map(|_| scene.caption()));
    caption.extend((!has_chords).then(|| "The other edges are too many to draw.".to_owned()));
    let centre = radius + 24.0 + 8.0 * longest as f64;
    let width = (2.0 * centre).max(detail.legend.map_or(0.0, |least| least + 120.0));
    let lines = caption.len() + usize::from(detail.legend.is_some());
    open_svg(out, width, 2.0 * centre + LINE * (lines as f64 + 0.5))?;
    write!(out, r#"<g transform="translate({} {centre})" fill="none">"#, width / 2.0)?;
    if has_chords {
        ring.write_lines(out, graph.edges().iter().copied(), EDGE, r#"stroke-width="1""#)?;
    }
    ring.write_path(out)?;
    for (vertex, label) in (0..).zip(&labels) {
        ring.write_label(out, vertex, label)?;
    }
    write!(out, r#"</g><g transform="translate(36 0)">"#)?;
    scene.write_caption(out, caption, 2.0 * centre + LINE / 2.0, detail)?;
    writeln!(out, "</g></svg>")?;
    out.flush()
}

impl Ring<'_> {
    fn label(&self, vertex: u32) -> String {
        shortened(&self.scene.problem.rules().name(Square::new(vertex, 0)).bare(), LONGEST_LABEL)
    }

    /// The share of a full turn, from the top.
    fn turn(&self, vertex: u32) -> f64 {
        self.places[vertex as usize] as f64 / self.places.len() as f64
    }

    fn point(&self, vertex: u32) -> String {
        let (sin, cos) = (TAU * self.turn(vertex)).sin_cos();
        format!("{:.1} {:.1}", self.radius * sin, -self.radius * cos)
    }

    fn write_lines(
        &self,
        out: &mut impl Write,
        lines: impl Iterator<Item = [u32; 2]>,
        colour: &str,
        style: &str,
    ) -> io::Result<()> {
        let data: String =
            lines.map(|[from, to]| format!("M{}L{}", self.point(from), self.point(to))).collect();
        if data.is_empty() {
            return Ok(());
        }
        writeln!(out, r#"<path stroke="{colour}" {style} d="{data}"/>"#)
    }

    fn write_path(&self, out: &mut impl Write) -> io::Result<()> {
        let (scene, order) = (self.scene, self.places.len());
        let (start, end) = (scene.problem.start().x, scene.end().map(|end| end.x));
        let stride = order.div_ceil(MOST_DOTS);
        let corners = || scene.path.iter().copied().step_by(stride).chain(end);
        let rim = corners().zip(corners().skip(1)).map(<[u32; 2]>::from);
        self.write_lines(out, rim, VISITED, r#"stroke-width="3""#)?;
        let closing = scene.closes_from().map(|end| [end.x, start]).into_iter();
        let dashed = r#"class="closing" stroke-width="3" stroke-dasharray="6 4""#;
        self.write_lines(out, closing, END, dashed)?;

        let size = (4.0 * self.radius / order as f64).clamp(3.0, 12.0);
        let mut dots = |vertices: Vec<u32>, colour, size: f64, cap| {
            let style = format!(r#"stroke-width="{size:.1}" stroke-linecap="{cap}""#);
            self.write_lines(out, vertices.into_iter().map(|at| [at, at]), colour, &style)
        };
        let marked = |mark| {
            let vertices = (0..order as u32).filter(|&at| scene.marks[at as usize] == mark);
            vertices.step_by(stride).collect()
        };
        dots(marked(FREE), if scene.is_partial() { UNVISITED } else { EDGE }, size, "round")?;
        dots(marked(OBSTACLE), BLOCKED, size, "square")?;
        dots(corners().collect(), VISITED, size, "round")?;
        dots(Vec::from_iter(end), END, 13.0, "square")?;
        dots(vec![start], START, 14.0, "round")
    }

    /// Names point outwards, and are turned over on the left so that none is upside down.
    fn write_label(&self, out: &mut impl Write, vertex: u32, label: &str) -> io::Result<()> {
        let degrees = 360.0 * self.turn(vertex) - 90.0;
        let (degrees, x, anchor) = match degrees {
            ..=90.0 => (degrees, self.radius + 12.0, "start"),
            _ => (degrees - 180.0, -self.radius - 12.0, "end"),
        };
        let text = html! {
            text transform={ "rotate(" (format!("{degrees:.1}")) ")" } x=(x) y="4"
                text-anchor=(anchor) fill="#333" { (label) }
        };
        writeln!(out, "{}", text.into_string())
    }
}
