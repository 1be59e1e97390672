//! A board too large to draw square by square, as tiles that each sum up a block of squares.

use std::collections::BTreeMap;
use std::io::{self, Write};

use tourlab_board::Square;

use super::scene::Scene;
use super::{BLOCKED, END, FREE, LIGHT_SQUARE, OBSTACLE, PROOF, START, UNVISITED};

const MOST_TILES: u32 = 200;
/// From early in the path to late.
const BLUES: [&str; 10] = [
    "#d6e6fa", "#bdd5f4", "#a3c3ed", "#88b0e5", "#6d9ddc", "#5289d2", "#3875c7", "#2461b2",
    "#194e95", "#103c77",
];

#[derive(Clone, Default)]
struct Tile {
    visited: u32,
    step_sum: u64,
    unvisited: u32,
    blocked: u32,
    in_proof: bool,
}

pub(super) struct Tiles<'a> {
    scene: &'a Scene<'a>,
    /// The files and ranks in one tile.
    span: (u32, u32),
    across: u32,
    down: u32,
}

impl<'a> Tiles<'a> {
    pub fn new(scene: &'a Scene<'a>) -> Self {
        let (width, height) = (scene.problem.size().width(), scene.problem.size().height());
        // Tiles are square, except on a strip that would then be too thin to see.
        let side = width.max(height).div_ceil(MOST_TILES);
        let span = (side.min(width.div_ceil(10)), side.min(height.div_ceil(10)));
        Self { scene, span, across: width.div_ceil(span.0), down: height.div_ceil(span.1) }
    }

    fn pixels(&self) -> u32 {
        4 * MOST_TILES / self.across.max(self.down)
    }

    pub fn extent(&self) -> (f64, f64) {
        ((self.across * self.pixels()).into(), (self.down * self.pixels()).into())
    }

    pub fn caption(&self) -> [String; 2] {
        let (files, ranks) = self.span;
        let deciding = if self.scene.goal.is_some() { "visited" } else { "unvisited or proof" };
        [
            format!(
                "Overview: a tile is {files}x{ranks} squares, darker blue if visited later on average."
            ),
            format!("One {deciding} square colours its tile; blocked ones must fill half."),
        ]
    }

    /// The tile of a square, counted from the top left.
    fn place(&self, square: Square) -> (u32, u32) {
        (square.x / self.span.0, self.down - 1 - square.y / self.span.1)
    }

    fn sum_up(&self) -> Vec<Tile> {
        let mut tiles = vec![Tile::default(); (self.across * self.down) as usize];
        let index = |(x, y): (u32, u32)| (y * self.across + x) as usize;
        for (square, &mark) in self.scene.problem.size().squares().zip(&self.scene.marks) {
            let tile = &mut tiles[index(self.place(square))];
            match mark {
                FREE => tile.unvisited += 1,
                OBSTACLE => tile.blocked += 1,
                step => {
                    tile.visited += 1;
                    tile.step_sum += u64::from(step - 1);
                }
            }
        }
        for &square in &self.scene.highlight {
            tiles[index(self.place(square))].in_proof = true;
        }
        tiles
    }

    fn colour(&self, tile: &Tile) -> &'static str {
        let is_on_route = self.scene.goal.is_some() && tile.visited > 0;
        if tile.in_proof {
            PROOF
        } else if tile.unvisited > 0 && self.scene.is_partial() {
            UNVISITED
        } else if tile.blocked >= tile.visited + tile.unvisited && !is_on_route {
            BLOCKED
        } else if tile.visited == 0 {
            LIGHT_SQUARE
        } else {
            let mean_step = (tile.step_sum / u64::from(tile.visited)) as usize;
            // A route is a thin line, which the palest blues would hide.
            let blues = &BLUES[if is_on_route { 5 } else { 0 }..];
            blues[mean_step * blues.len() / self.scene.path.len()]
        }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let colours: Vec<_> = self.sum_up().iter().map(|tile| self.colour(tile)).collect();
        let mut strokes: BTreeMap<&str, String> = BTreeMap::new();
        for (y, row) in colours.chunks(self.across as usize).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                *strokes.entry(run[0]).or_default() += &format!("M{x} {y}.5h{}", run.len());
                x += run.len();
            }
        }
        write!(out, r#"<g transform="scale({})">"#, self.pixels())?;
        for (colour, lines) in strokes {
            writeln!(out, r#"<path stroke="{colour}" shape-rendering="crispEdges" d="{lines}"/>"#)?;
        }
        for (square, colour) in [(self.scene.end(), END), (Some(self.scene.problem.start()), START)]
        {
            let Some((x, y)) = square.map(|square| self.place(square)) else { continue };
            let radius = if colour == END { 9.0 } else { 6.0 } / f64::from(self.pixels());
            writeln!(out, r#"<circle cx="{x}.5" cy="{y}.5" r="{radius:.2}" fill="{colour}"/>"#)?;
        }
        writeln!(out, "</g>")
    }
}
