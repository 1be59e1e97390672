//! The flags that say which board is meant, and where a tour of it starts and ends.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::Args;
use tourlab_board::{Board, Drawing, Finish, Moves, Problem, Size, Square};
use tourlab_lab::{Error, Result};
use tourlab_problems::tour::input;

use crate::terminal::say;

#[derive(Args, Clone)]
#[command(next_help_heading = "Board")]
pub struct GroundArgs {
    /// Files by ranks, or one number for a square board [default: 8]
    #[arg(long, value_name = "WxH", allow_hyphen_values = true)]
    board: Option<Size>,
    /// A drawing with the top rank first: . free, # blocked, S the start
    #[arg(long, value_name = "FILE", conflicts_with = "board")]
    board_file: Option<PathBuf>,
    /// The mark of a free square in the drawing, if it is not a dot; the other mark is then blocked
    #[arg(long, value_name = "MARK", requires = "board_file")]
    free: Option<char>,
    /// A piece (camel), a leap (2,3), a union (knight+wazir) or a sequence (knight/king) [default: knight]
    #[arg(long, value_name = "RULE", allow_hyphen_values = true)]
    moves: Option<Moves>,
    /// An edge list, adjacency matrix, DIMACS, TSPLIB, Matrix Market, graph6 or sparse6 file, whose vertices take the place of squares
    #[arg(long, value_name = "FILE", conflicts_with_all = ["board", "board_file", "moves"])]
    graph: Option<PathBuf>,
    /// Squares to remove, as in e4,d5
    #[arg(long, value_name = "SQUARES")]
    block: Vec<String>,
}

impl GroundArgs {
    /// Fails if `output` is the file that the board comes from, under any name.
    pub fn refuse_to_replace(&self, output: Option<&Path>) -> Result<()> {
        let identity = |path: &Path| {
            path.metadata().ok().filter(Metadata::is_file).map(|it| (it.dev(), it.ino()))
        };
        let input = self.graph.as_deref().or(self.board_file.as_deref()).and_then(identity);
        match output.filter(|&output| input.is_some() && identity(output) == input) {
            Some(file) => {
                Err(Error::bad_input("it is the input, so the picture needs another name")
                    .within(file.display()))
            }
            None => Ok(()),
        }
    }

    /// The board, and the start that its drawing marks.
    pub fn drawing(&self) -> Result<Drawing> {
        let Drawing { mut board, start } = match (&self.graph, &self.board_file) {
            (Some(file), _) => {
                let (graph, how) = input::read_graph(file)?;
                say(format_args!("{}: {how}", file.display()));
                Drawing { board: Board::of_graph(graph), start: None }
            }
            (None, Some(file)) => input::read_drawing(file, self.free)?,
            (None, None) => {
                let size = self.board.map_or(Size::new(8, 8), Ok);
                let board = size.and_then(|size| Board::new(size, &[]));
                Drawing { board: board.map_err(Error::bad_input)?, start: None }
            }
        };
        if let Some([one, other]) = input::lookalike_vertices(&board) {
            say(format_args!("warning: {one:?} and {other:?} look alike, but are two vertices"));
        }
        if let Some(moves) = &self.moves {
            board = board.with_moves(moves.clone());
        }
        let blocked = self.block.iter().map(|names| board.rules().squares(names));
        let blocked = blocked.collect::<Result<Vec<_>, _>>().map_err(Error::bad_input)?.concat();
        Ok(Drawing { board: board.without(&blocked).map_err(Error::bad_input)?, start })
    }
}

// clap leaves the group of a struct empty if it flattens another, so this one lists its flags.
#[derive(Args)]
#[command(next_help_heading = "Board")]
#[group(args = ["board", "board_file", "free", "moves", "graph", "block", "start", "end", "closed"])]
pub struct BoardArgs {
    #[command(flatten)]
    pub ground: GroundArgs,
    /// The first square, as a1 or x,y from 0; solve also takes `all` [default: a1, or the first vertex]
    #[arg(long, value_name = "SQUARE", allow_hyphen_values = true)]
    start: Option<String>,
    /// The last square
    #[arg(long, value_name = "SQUARE", conflicts_with = "closed", allow_hyphen_values = true)]
    end: Option<String>,
    /// End one move from the start; in a sequence, the move whose turn is next
    #[arg(long)]
    closed: bool,
}

impl BoardArgs {
    pub fn wants_every_start(&self) -> bool {
        self.start.as_ref().is_some_and(|start| start.eq_ignore_ascii_case("all"))
    }

    /// The board, and the start that its drawing marks.
    pub fn drawing(&self) -> Result<Drawing> {
        self.ground.drawing()
    }

    /// Whether the flags say what is blocked.
    pub fn has_obstacles(&self) -> bool {
        !self.ground.block.is_empty() || self.ground.board_file.is_some()
    }

    /// Whether any flag says which board is meant.
    pub fn names_board(&self) -> bool {
        let GroundArgs { board, board_file, graph, .. } = &self.ground;
        board.is_some() || board_file.is_some() || graph.is_some()
    }

    /// The board, which has `size` unless the flags give it another.
    pub fn drawing_of(&self, size: Size) -> Result<Drawing> {
        GroundArgs { board: self.ground.board.or(Some(size)), ..self.ground.clone() }.drawing()
    }

    pub fn graph_file(&self) -> Option<&Path> {
        self.ground.graph.as_deref()
    }

    pub fn finish(&self, board: &Board) -> Result<Finish> {
        let end = square_of(board, self.end.as_deref())?;
        Finish::new(self.closed, end).map_err(Error::bad_input)
    }

    pub fn problem(&self) -> Result<Problem> {
        self.problem_on(self.drawing()?)
    }

    pub fn problem_on(&self, Drawing { board, start: drawn }: Drawing) -> Result<Problem> {
        let start = square_of(&board, self.start.as_deref())?;
        let (start, finish) =
            (start.or(drawn).unwrap_or(board.usual_start()), self.finish(&board)?);
        Problem::new(board, start, finish).map_err(Error::bad_input)
    }
}

fn square_of(board: &Board, name: Option<&str>) -> Result<Option<Square>> {
    name.map(|name| board.rules().square(name)).transpose().map_err(Error::bad_input)
}
