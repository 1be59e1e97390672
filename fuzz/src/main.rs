//! Feeds libFuzzer's bytes to the parser that `PARSER` names. `scripts/fuzz` runs each in turn.
//!
//! None may panic, hang or run out of memory, and what one accepts must be safe to use.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use tempfile::NamedTempFile;
use tourlab_board::{Board, Finish, Moves, Problem, Size, Square, check_tour, parse_squares};
use tourlab_knight::{Answer, Goal};
use tourlab_lab::input::{parse_duration, read_text};
use tourlab_lab::study::Study;
use tourlab_lab::{Error, Result, Suite};
use tourlab_probe::callgrind::{CacheModel, Simulation};
use tourlab_problems::in_lab;
use tourlab_problems::tour::input::{self, Submitted};
use tourlab_records::{Shard, Tally};
use tourlab_search::{Budget, Run, Settings};

type Parser = fn(&Path) -> Result<()>;

static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());
static PARSER: LazyLock<Parser> = LazyLock::new(|| match &*std::env::var("PARSER").unwrap() {
    "answer" => answer,
    "board-set" => |file| input::read_board_set(file).map(drop),
    "callgrind" => callgrind,
    "drawing" => |file| input::read_drawing(file, None).map(drop),
    "graph" => graph,
    "study" => study,
    "suite" => |file| Suite::load(file.to_str().unwrap(), &in_lab()).map(drop),
    "tally" => |file| Ok(Tally::parse(file, &read_text(file)?).map(drop)?),
    "words" => words,
    other => panic!("no parser is named {other}"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::fs::write(FILE.path(), bytes).unwrap();
    let _ = PARSER(FILE.path());
});

/// This board has a tour, so no proof that it has none may hold.
fn answer(file: &Path) -> Result<()> {
    let board = Board::new("3x4".parse().unwrap(), &[]).unwrap();
    let problem = Problem::new(board, Square::A1, Finish::Anywhere).unwrap();
    static IS_SOLVABLE: std::sync::Once = std::sync::Once::new();
    IS_SOLVABLE.call_once(|| assert!(matches!(solve("exact", &problem), Answer::Tour(_))));
    match input::parse_answer(problem.rules(), &read_text(file)?)? {
        Submitted::Path(path) | Submitted::Moves(path) => drop(check_tour(&problem, path)),
        Submitted::Proof(proof) => assert!(proof.check(&problem).is_err(), "{proof:?}"),
        Submitted::Grid(grid) => {
            assert!(grid.path.iter().flatten().all(|&at| grid.size.contains(at)))
        }
        Submitted::Cycle(_) | Submitted::Pairs(_) | Submitted::Starts(_) => {}
    }
    Ok(())
}

fn callgrind(file: &Path) -> Result<()> {
    drop(Simulation::read(file, &"zen3".parse().unwrap()));
    Ok(())
}

/// The names of a tour, as they are printed, must read back as that tour.
fn graph(file: &Path) -> Result<()> {
    let (graph, _) = input::read_graph(file)?;
    if graph.order() > 100 {
        return Ok(());
    }
    let problem = Problem::new(Board::of_graph(graph), Square::A1, Finish::Anywhere)
        .map_err(Error::bad_input)?;
    if let Answer::Tour(path) = solve("general", &problem) {
        let path: Vec<_> = path.into_iter().map(|index| problem.size().square(index)).collect();
        assert_eq!(check_tour(&problem, path.iter().copied()), Ok(()));
        let names: Vec<_> = path.iter().map(|&square| problem.rules().name(square)).collect();
        let json = serde_json::to_string(&names).unwrap();
        assert_eq!(input::parse_answer(problem.rules(), &json).unwrap(), Submitted::Path(path));
    }
    Ok(())
}

fn study(file: &Path) -> Result<()> {
    // Generating boards rightly takes longer than a fuzzer waits.
    if read_text(file)?.contains("generate") {
        return Ok(());
    }
    Study::load(file.to_str().unwrap(), &in_lab()).map(drop)
}

/// All that a flag can hold. What prints itself must read back the same.
fn words(file: &Path) -> Result<()> {
    fn reads_back<T: std::str::FromStr + ToString + PartialEq>(text: &str) {
        if let Ok(value) = text.parse::<T>() {
            assert!(value.to_string().parse::<T>().is_ok_and(|again| again == value), "{text:?}");
        }
    }
    let text = read_text(file)?;
    reads_back::<Size>(&text);
    reads_back::<Square>(&text);
    reads_back::<Moves>(&text);
    reads_back::<Shard>(&text);
    drop((text.parse::<CacheModel>(), input::parse_density(&text), parse_duration(&text)));
    drop((tourlab_knight::solver(&text), tourlab_queens::solver(&text), parse_squares(&text)));
    Ok(())
}

fn solve(spec: &str, problem: &Problem) -> Answer {
    let run = Run::new(Settings::default().with_budget(Budget::nodes(20_000)));
    tourlab_knight::solver(spec).unwrap().1.solve(problem, Goal::Find, &run).answer
}
