//! `tourlab generate`.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;
use tourlab_board::generate::{Family, Recipe, Tours};
use tourlab_board::{Finish, Moves, Problem, Size};
use tourlab_lab::input::MAX_CASES;
use tourlab_lab::{Error, Result, interrupt};
use tourlab_problems::tour::input::parse_density;
use tourlab_problems::tour::solvable_boards;

use crate::args::one_to;
use crate::exit::Exit;
use crate::progress::{Gauge, roughly};
use crate::terminal::{emit, save};

/// Write a seeded set of boards as CSV
#[derive(Args)]
#[command(after_help = "Examples:
  tourlab generate scatter --board 14 --density 2-8 --count 1000 --solvable --out boards.csv
  tourlab generate mazes --board 40x30 --seed 7")]
pub struct Generate {
    /// scatter, rooms, mazes, strips or shapes
    #[arg(default_value = "scatter")]
    kind: Family,
    /// The size of each board [default: 14; for strips, 30x4]
    #[arg(long, value_name = "WxH")]
    board: Option<Size>,
    /// How many boards
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = one_to::<usize>(MAX_CASES as u64))]
    count: usize,
    /// The same seed gives the same boards, in every release
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The percentage of scattered obstacles, or a range such as 2-8 [default: the kind's own]
    #[arg(long, value_name = "PERCENT", value_parser = parse_density)]
    density: Option<RangeInclusive<f64>>,
    /// open, closed, mixed or fixed-end
    #[arg(long, value_name = "KIND", default_value = "mixed")]
    tours: Tours,
    /// Pose the same boards for another piece or sequence, as in camel or knight/king
    #[arg(long, value_name = "RULE")]
    moves: Option<Moves>,
    /// Keep only boards that have a tour
    #[arg(long)]
    solvable: bool,
    /// Also allow boards that fail the colour count
    #[arg(long)]
    unbalanced: bool,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Generate {
    pub fn run(&self) -> Result<Exit> {
        interrupt::exit_at_once()?;
        let usual = if self.kind == Family::Strips {
            Size::new(30, 4).map_err(Error::bad_input)?
        } else {
            Size::new(14, 14).map_err(Error::bad_input)?
        };
        let mut recipe = Recipe::new(self.kind, self.board.unwrap_or(usual))
            .with_tours(self.tours)
            .with_balance(!self.unbalanced);
        if let Some(density) = &self.density {
            recipe = recipe.with_density(density.clone());
        }
        let moves = self.moves.clone().unwrap_or_default();
        let boards = recipe
            .boards(self.seed)
            .map_err(Error::bad_input)?
            .map(|problem| problem.with_moves(moves.clone()));
        let boards: Box<dyn Iterator<Item = Problem> + '_> = if self.solvable {
            let (mut gauge, mut tried) = (Gauge::new(), 0);
            let boards = boards.inspect(|_| {
                gauge.show(0, 1, |elapsed| {
                    format!("{tried} boards tried after {}", roughly(elapsed.as_secs_f64()))
                });
                tried += 1;
            });
            Box::new(solvable_boards(boards, self.count)?.into_iter())
        } else {
            Box::new(boards.take(self.count))
        };
        let write = |out: &mut dyn Write| self.write(out, boards);
        match &self.out {
            Some(file) => save(file, write)?,
            None => emit(write)?,
        }
        Ok(Exit::Done)
    }

    /// Only the moves can hold a comma, and nothing a quote.
    fn write(
        &self,
        out: &mut dyn Write,
        boards: impl Iterator<Item = Problem>,
    ) -> std::io::Result<()> {
        let has_ends = self.tours == Tours::FixedEnd;
        writeln!(
            out,
            "id,board,blocked,start,closed,expect{}{}",
            if has_ends { ",end" } else { "" },
            if self.moves.is_some() { ",moves" } else { "" }
        )?;
        let moves = self.moves.as_ref().map(|moves| format!(",\"{moves}\"")).unwrap_or_default();
        let (digits, expect) =
            (self.count.to_string().len(), if self.solvable { "tour" } else { "" });
        for (number, problem) in (1..).zip(boards) {
            let blocked: Vec<_> =
                problem.board().blocked_squares().map(|square| square.to_string()).collect();
            let (size, start, closed) =
                (problem.size(), problem.start(), problem.finish() == Finish::Closed);
            let end = problem.finish().end().map(|end| format!(",{end}")).unwrap_or_default();
            writeln!(
                out,
                "{}-{number:0digits$},{size},{},{start},{closed},{expect}{end}{moves}",
                self.kind,
                blocked.join(" ")
            )?;
        }
        Ok(())
    }
}
