//! `tourlab route`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use tourlab_board::{Board, Drawing, Square, check_route};
use tourlab_knight::shortest_route;
use tourlab_lab::{Error, Result, interrupt};
use tourlab_probe::clock;
use tourlab_problems::picture;
use tourlab_report::units;

use crate::answering::NamedPath;
use crate::args::Format;
use crate::board_args::GroundArgs;
use crate::exit::Exit;
use crate::out_of_memory;
use crate::terminal::{emit, print_json, save};

/// Find the shortest path between two squares
#[derive(Args)]
#[command(after_help = "Examples:
  tourlab route --from a1 --to h8 --block c2
  tourlab route --board 20 --moves knight/king --from a1 --to t9 --svg route.svg
  tourlab route --graph roads.csv --from Oslo --to Rome

A sequence begins with its first move, and a square may recur on another of its turns.
If there is no route, that is an answer, and the exit status is 0.")]
pub struct Route {
    /// The first square, as a1 or x,y from 0, or a vertex [default: a drawing's S]
    #[arg(long, value_name = "SQUARE", allow_hyphen_values = true)]
    #[arg(required_unless_present = "board_file")]
    from: Option<String>,
    /// The last square or vertex
    #[arg(long, value_name = "SQUARE", allow_hyphen_values = true)]
    to: String,
    /// Draw the route in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// How to print the answer
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    ground: GroundArgs,
}

/// What `--format json` prints.
#[derive(Serialize)]
struct Found {
    status: &'static str,
    path: NamedPath,
    moves: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    nodes: u64,
    time_ns: u64,
}

impl Route {
    pub fn run(&self) -> Result<Exit> {
        out_of_memory::gives_up_as(self.format);
        interrupt::exit_at_once()?;
        self.ground.refuse_to_replace(self.svg.as_deref())?;
        let Drawing { board, start } = self.ground.drawing()?;
        let square = |name: &str| board.rules().square(name);
        let (from, to) = (
            self.from.as_deref().map(square).transpose().map_err(Error::bad_input)?,
            square(&self.to).map_err(Error::bad_input)?,
        );
        let from =
            from.or(start).ok_or_else(|| Error::bad_input("the drawing has no S; give --from"))?;
        board.require_free("start", from).map_err(Error::bad_input)?;
        board.require_free("end", to).map_err(Error::bad_input)?;

        let found = find(&board, from, to)?;
        match self.format {
            Format::Json => print_json(&found)?,
            Format::Text => print_text(&board, &found)?,
        }
        if let Some(file) = &self.svg {
            save(file, |out| picture::write_route_svg(out, &board, [from, to], &found.path))?;
        }
        Ok(Exit::Done)
    }
}

fn find(board: &Board, from: Square, to: Square) -> Result<Found> {
    let began_ns = clock::now_ns();
    let route = shortest_route(board, from, to);
    let time_ns = clock::now_ns() - began_ns;
    if let Some(path) = &route.path {
        check_route(board, from, to, path.iter().copied())
            .map_err(|flaw| Error::failure(format!("the route that was found is wrong: {flaw}")))?;
    }
    let [from, to] = [from, to].map(|square| board.rules().name(square));
    Ok(Found {
        status: if route.path.is_some() { "route" } else { "no-route" },
        moves: route.path.as_ref().map(|path| path.len() - 1),
        reason: route.path.is_none().then(|| format!("no moves lead from {from} to {to}")),
        path: NamedPath::new(board.rules(), route.path.unwrap_or_default()),
        nodes: route.nodes,
        time_ns,
    })
}

fn print_text(board: &Board, found: &Found) -> Result<()> {
    let Found { status, path, nodes, .. } = found;
    let verdict = match found.moves {
        Some(moves) => {
            let [from, to] = [path[0], path[moves]].map(|square| board.rules().name(square));
            format!(
                "{moves} move{} from {from} to {to}, checked",
                if moves == 1 { "" } else { "s" }
            )
        }
        None => found.reason.clone().unwrap_or_default(),
    };
    emit(|out| {
        picture::write_names(out, board.rules(), path.iter().copied())?;
        let time = units::duration(found.time_ns as f64);
        writeln!(out, "{status}: {verdict} ({nodes} nodes, {time})")
    })
}
