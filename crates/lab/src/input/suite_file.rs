//! Suites as TOML. `docs/formats.md` lists the keys.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;
use tourlab_board::Graph;
use tourlab_knight::Goal;
use tourlab_search::{Budget, MAX_THREADS};
use tourlab_worker::Task;

use super::solver_list::{NamedSolvers, SolverEntry};
use super::toml_source::{Source, within};
use super::{MAX_RUNS, Wording, parse_board_set, read_board_set, read_graph};
use crate::{Case, Error, Expect, Result, Suite};

/// Keeps a solver that cannot finish from holding up a run for ever.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SuiteFile {
    #[serde(rename = "format_version")]
    _format_version: Option<u32>,
    #[serde(default)]
    description: String,
    #[serde(default)]
    solvers: Vec<Spanned<SolverEntry>>,
    runs: Option<Spanned<u32>>,
    max_nodes: Option<u64>,
    timeout: Option<Spanned<String>>,
    threads: Option<Spanned<usize>>,
    #[serde(default)]
    thread_sweep: bool,
    boards: Option<String>,
    probe: Option<Vec<String>>,
    #[serde(default)]
    featured: Vec<String>,
    repeat_for: Option<Spanned<String>>,
    #[serde(default)]
    cache_models: Vec<Spanned<String>>,
    #[serde(default, rename = "case")]
    cases: Vec<Spanned<CaseEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseEntry {
    id: Option<String>,
    board: Option<Words>,
    moves: Option<String>,
    graph: Option<String>,
    blocked: Option<Words>,
    start: Option<Words>,
    end: Option<Words>,
    #[serde(default)]
    closed: bool,
    #[serde(default)]
    count: bool,
    queens: Option<u32>,
    expect: Option<Words>,
    max_nodes: Option<u64>,
    timeout: Option<Spanned<String>>,
    threads: Option<Spanned<usize>>,
    runs: Option<Spanned<u32>>,
    solvers: Option<Vec<Spanned<SolverEntry>>>,
    #[serde(default)]
    skip: Vec<Spanned<String>>,
}

/// `board = 8` and `blocked = ["e4", "d5"]` are as natural as their forms in quotes.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text, a whole number or a list of squares")]
pub(super) enum Words {
    Text(String),
    Number(u64),
    List(Vec<Words>),
}

pub(super) fn text_of(words: Option<&Words>) -> String {
    match words {
        None => String::new(),
        Some(Words::Text(text)) => text.clone(),
        Some(Words::Number(number)) => number.to_string(),
        Some(Words::List(list)) => {
            list.iter().map(|item| text_of(Some(item))).collect::<Vec<_>>().join(", ")
        }
    }
}

/// `folder` is where the suite's `boards` and `graph` files are looked for; a built-in suite has none.
pub(crate) fn parse_suite(name: &str, text: &str, folder: Option<&Path>) -> Result<Suite> {
    let source = Source(text);
    suite_of(name, source.deserialize()?, &source, folder, Vec::new())
}

/// The suite that `file` describes. The `generated` cases come first, and take its budget.
pub(super) fn suite_of(
    name: &str,
    file: SuiteFile,
    source: &Source,
    folder: Option<&Path>,
    generated: Vec<Case>,
) -> Result<Suite> {
    let timeout = source.timeout(file.timeout.as_ref())?.unwrap_or(DEFAULT_TIMEOUT);
    let budget = Budget { max_nodes: file.max_nodes, timeout: Some(timeout) };
    let threads = source.threads(file.threads.as_ref())?.unwrap_or(1);

    let listed = file.boards.as_deref().map(|boards| board_set(boards, folder)).transpose()?;
    let listed = generated.into_iter().chain(listed.into_iter().flatten());
    let mut cases: Vec<_> = listed.map(|case| Case { budget, threads, ..case }).collect();
    let mut graphs = Graphs { folder, read: HashMap::new() };
    let mut named = NamedSolvers::default();
    for entry in &file.cases {
        let case = entry
            .get_ref()
            .case(&mut graphs)
            .map_err(|error| source.place(entry.span().start, error))?;
        let entry = entry.get_ref();
        let budget = Budget {
            max_nodes: entry.max_nodes.or(budget.max_nodes),
            timeout: source.timeout(entry.timeout.as_ref())?.or(budget.timeout),
        };
        cases.push(Case {
            budget,
            threads: source.threads(entry.threads.as_ref())?.unwrap_or(threads),
            runs: runs_of(entry.runs.as_ref(), source)?,
            lineup: named.lineup_of(entry.solvers.as_deref(), &entry.skip, source)?,
            ..case
        });
    }
    if file.thread_sweep {
        cases = cases.iter().flat_map(sweep).collect();
    }

    let mut suite = Suite::new(name, cases)?;
    suite.runs = runs_of(file.runs.as_ref(), source)?.unwrap_or(suite.runs);
    for model in &file.cache_models {
        suite
            .cache_models
            .push(source.at(model, |name| name.parse().map_err(|cause| format!("{cause}")))?);
    }
    suite.solvers = named.choices(&file.solvers, source)?;
    if suite.solvers.is_empty() && !file.solvers.is_empty() {
        return Err(Error::bad_input("each of its solvers needs a feature that this host lacks"));
    }
    Ok(Suite {
        description: file.description,
        probe: file.probe,
        featured: file.featured,
        repeat_for: source.timeout(file.repeat_for.as_ref())?,
        unmet_needs: named.unmet_needs,
        labels: named.labels,
        places: named.places,
        ..suite
    })
}

fn runs_of(runs: Option<&Spanned<u32>>, source: &Source) -> Result<Option<u32>> {
    runs.map(|runs| source.at(runs, |&runs| within("runs", runs, MAX_RUNS))).transpose()
}

fn board_set(name: &str, folder: Option<&Path>) -> Result<Vec<Case>> {
    match (folder, tourlab_suites::file(name)) {
        (None, Some(built_in)) => parse_board_set(built_in),
        _ => read_board_set(&folder.unwrap_or(Path::new("")).join(name)),
    }
}

/// A suite's graphs. Cases on one file share its graph.
struct Graphs<'a> {
    folder: Option<&'a Path>,
    read: HashMap<String, Arc<Graph>>,
}

impl Graphs<'_> {
    fn get(&mut self, name: &str) -> Result<Arc<Graph>> {
        if !self.read.contains_key(name) {
            let graph = match (self.folder, tourlab_suites::file(name)) {
                (None, Some(built_in)) => built_in.parse()?,
                _ => read_graph(&self.folder.unwrap_or(Path::new("")).join(name))?,
            };
            self.read.insert(name.to_owned(), Arc::new(graph));
        }
        Ok(self.read[name].clone())
    }
}

/// The case on every thread count up to 8, then on doublings, and on all cores.
fn sweep(case: &Case) -> impl Iterator<Item = Case> {
    let cores = tourlab_probe::cpu::allowed().len().clamp(1, MAX_THREADS);
    let counts = (1..=cores)
        .filter(move |&threads| threads <= 8 || threads.is_power_of_two() || threads == cores);
    counts.map(|threads| Case { id: format!("{}-t{threads}", case.id), threads, ..case.clone() })
}

impl CaseEntry {
    fn case(&self, graphs: &mut Graphs) -> Result<Case> {
        let fields = [&self.board, &self.blocked, &self.start, &self.end];
        let [board, blocked, start, end] = fields.map(|words| text_of(words.as_ref()));
        let (name, task) = match self.queens {
            Some(_)
                if self.closed
                    || self.moves.is_some()
                    || self.graph.is_some()
                    || fields.iter().any(|field| field.is_some()) =>
            {
                return Err(Error::bad_input(
                    "a case with queens takes no board, moves, graph, blocked, start, end or closed",
                ));
            }
            Some(n) => (
                format!("queens-{n}"),
                Task::Queens(tourlab_queens::Size::new(n).map_err(Error::bad_input)?),
            ),
            None if self.graph.is_some() && (self.board.is_some() || self.moves.is_some()) => {
                return Err(Error::bad_input("a case with a graph takes no board or moves"));
            }
            None if self.board.is_none() && self.graph.is_none() => {
                return Err(Error::bad_input("a case needs board, graph or queens"));
            }
            None => {
                let problem = Wording {
                    board: &board,
                    moves: self.moves.as_deref().unwrap_or_default(),
                    graph: self.graph.as_deref().map(|name| graphs.get(name)).transpose()?,
                    blocked: &blocked,
                    start: &start,
                    end: &end,
                    closed: self.closed,
                }
                .problem()?;
                (
                    Case::usual_id(&problem, self.graph.as_deref().map(Path::new)),
                    Task::Tour(problem, if self.count { Goal::Count } else { Goal::Find }),
                )
            }
        };
        let case = Case::new(self.id.clone().unwrap_or(name), task);
        let stated = self.expect.as_ref().map(|expect| text_of(Some(expect)).parse::<Expect>());
        let stated = stated.transpose().map_err(Error::BadInput)?;
        if matches!(stated, Some(Expect::Count(_))) && !case.task.counts() {
            return Err(Error::bad_input("expect is a count, so the case needs count = true"));
        }
        Ok(Case { expect: stated.or(case.expect), ..case })
    }
}
