//! What is said of several runs together.

use super::{counters, provenance, results};
use crate::block::{Block, Cell, Table, Tone, figure, group, solver, words};
use crate::gather::grouped_by;
use crate::many::{Grid, Labelled, Purpose};
use crate::text::some_of;
use crate::units::{duration, plural, ratio, three_digits};

/// Which runs are incomplete or emulated.
pub(crate) fn warnings(runs: &[Labelled]) -> Vec<Block> {
    let of_run = |entry: &Labelled| {
        let texts = provenance::cautions(&entry.run.records.info);
        Vec::from_iter(
            texts.map(|text| Block::Banner(Tone::Warning, format!("{}: {text}", entry.label))),
        )
    };
    runs.iter().flat_map(of_run).collect()
}

/// Where and when each run was made.
pub(crate) fn roster(runs: &[Labelled]) -> Vec<Block> {
    let table = Table::new(runs.iter().map(|entry| {
        let info = &entry.run.records.info;
        vec![
            words("Run", Cell::new(entry.label)),
            words("Suite", Cell::new(&info.suite)),
            words("Host", Cell::new(&info.host.hostname)),
            words("Machine", Cell::new(provenance::machine(&info.host))),
            words("Commit", Cell::new(provenance::commit(&info.build))),
            words("Started", Cell::new(&info.started)),
        ]
    }));
    table.block().into_iter().collect()
}

/// A row for each run, a column for each solver, and what the figures cover.
pub(crate) fn grid(grid: &Grid) -> Vec<Block> {
    let table = Table::new(grid.runs.iter().enumerate().map(|(place, entry)| {
        let info = &entry.run.records.info;
        let mut entries = vec![words("Run", Cell::new(entry.label))];
        entries.push(words("Commit", Cell::new(provenance::commit(&info.build))));
        if grid.purpose == Purpose::Hosts {
            let baseline = entry.run.solvers.first().copied().unwrap_or_default();
            entries.push(words("Baseline", Cell::new(baseline)));
        }
        entries.extend(grid.solvers.iter().map(|solver| {
            let value = solver.figures[place];
            figure(
                solver.name,
                match grid.purpose {
                    _ if info.host.emulator.is_some() => Cell::new("emulated").toned(Tone::Quiet),
                    Purpose::Hosts => {
                        Cell::figure(value, |speed| format!("{}×", three_digits(speed)))
                    }
                    Purpose::History => Cell::figure(value, duration),
                    Purpose::Paired => Cell::figure(value, ratio),
                },
            )
        }));
        entries
    }));
    let meaning = match grid.purpose {
        Purpose::Hosts => {
            "Speed over the same host's baseline solver, in each host's latest run. Times of \
             different hosts are not compared."
        }
        Purpose::History => {
            "Mean times. These runs were not timed in turn, so a difference may be noise; \
             `tourlab bench --against` gives a verdict."
        }
        Purpose::Paired => {
            "Time over that of the common base, which each run timed in turn with its own code. \
             Each run's report has the intervals."
        }
    };
    let coverage =
        grouped_by(&grid.solvers, |solver| &solver.cases).into_iter().map(|(cases, solvers)| {
            let names = Vec::from_iter(solvers.iter().map(|solver| solver.name)).join(", ");
            match cases.len() {
                0 => format!("no case for {names}"),
                number => format!("{} for {names} ({})", plural(number, "case"), some_of(cases, 3)),
            }
        });
    let coverage = format!(
        "Each is a geometric mean over the cases finished in all of its column's runs, so read down the \
         columns: {}.",
        Vec::from_iter(coverage).join("; ")
    );
    let mut blocks = vec![Block::Heading(grid.title.clone()), Block::Table(table)];
    blocks.extend([Block::Note(meaning.into()), Block::Note(coverage)]);
    blocks.extend(success(grid));
    blocks
}

/// Says which solvers did not always succeed, since the means leave those cases out.
fn success(grid: &Grid) -> Option<Block> {
    let rows = grid.runs.iter().flat_map(|entry| {
        let by_solver = grouped_by(entry.run.rows(), |row| &*row.solver);
        by_solver.into_iter().map(|(name, rows)| {
            let solved = rows.iter().filter(|row| row.success_rate >= 1.0).count();
            let solved = Cell::new(format!("{solved}/{}", rows.len()));
            vec![group("Run", entry.label), solver(name), figure("Cases solved", solved)]
        })
    });
    Table::new(rows).folded("Cases solved")
}

/// The faults of each run, under its label.
pub(crate) fn faults(runs: &[Labelled]) -> Vec<Block> {
    let of_run = |entry: &Labelled| {
        let mut blocks = results::faults(entry.run.records);
        if let Some(Block::Banner(_, text)) = blocks.first_mut() {
            *text = format!("{}: {text}", entry.label);
        }
        blocks
    };
    runs.iter().flat_map(of_run).collect()
}

/// The results, counters and machine of each run by itself, folded away.
pub(crate) fn each_run(runs: &[Labelled]) -> Vec<Block> {
    let note = "Counters stay with their own run: `cache-misses` counts a different cache level on \
                Intel, AMD and Arm, so it cannot rank hosts.";
    let folds = runs.iter().map(|Labelled { label, run }| {
        let mut blocks = results::overview(run);
        blocks.extend(counters::section(run));
        blocks.extend(provenance::details(&run.records.info));
        Block::Fold((*label).into(), blocks)
    });
    folds.chain([Block::Note(note.into())]).collect()
}

/// All but the plots and the runs by themselves, for the terminal and for Markdown.
pub(crate) fn overview(runs: &[Labelled], grids: &[Grid]) -> Vec<Block> {
    let mut blocks = [warnings(runs), faults(runs), roster(runs)].concat();
    blocks.extend(grids.iter().flat_map(grid));
    blocks.extend(nothing_shared(grids));
    blocks
}

pub(crate) fn nothing_shared(grids: &[Grid]) -> Option<Block> {
    let text = "No two of these runs have results of one suite, so none are set side by side.";
    grids.is_empty().then(|| Block::Text(text.into()))
}

pub(crate) fn title(runs: &[Labelled]) -> String {
    format!("tourlab: {}", plural(runs.len(), "run"))
}
