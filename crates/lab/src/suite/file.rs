//! Suites as TOML. `docs/formats.md` lists the keys.

use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;
use tourlab_search::{Budget, MAX_THREADS};

use super::solver_list::{NamedSolvers, SolverEntry};
use super::{Suite, problem_keys, table_of_cases};
use crate::input::{Keys, MAX_RUNS, Source, Words, within};
use crate::{Case, Error, Expect, Files, Problem, Result};

/// Keeps a solver that cannot finish from holding up a run for ever.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SuiteFile {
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
    expect: Option<Words>,
    max_nodes: Option<u64>,
    timeout: Option<Spanned<String>>,
    threads: Option<Spanned<usize>>,
    runs: Option<Spanned<u32>>,
    solvers: Option<Vec<Spanned<SolverEntry>>>,
    #[serde(default)]
    skip: Vec<Spanned<String>>,
}

/// A suite's file, with the problems' keys taken out of its cases.
pub(crate) struct Parsed<'a> {
    pub file: SuiteFile,
    /// Those of each case, in order.
    pub keys: Vec<Keys<'a>>,
    pub source: Source<'a>,
    pub files: Files<'a>,
}

pub(super) fn parse_suite(
    name: &str,
    text: &str,
    files: Files,
    problems: &[Box<dyn Problem>],
) -> Result<Suite> {
    let source = Source(text);
    let mut table = source.parse()?;
    let keys = problem_keys::take(table.get_mut(), source, problems)?;
    suite_of(name, Parsed { file: source.read(table)?, keys, source, files }, Vec::new(), problems)
}

/// The suite that a file describes. The `generated` cases come first, and take its budget.
pub(crate) fn suite_of(
    name: &str,
    Parsed { file, keys, source, files }: Parsed,
    generated: Vec<Case>,
    problems: &[Box<dyn Problem>],
) -> Result<Suite> {
    let source = &source;
    let timeout = source.timeout(file.timeout.as_ref())?.unwrap_or(DEFAULT_TIMEOUT);
    let budget = Budget { max_nodes: file.max_nodes, timeout: Some(timeout) };
    let threads = source.threads(file.threads.as_ref())?.unwrap_or(1);

    let listed =
        file.boards.as_deref().map(|boards| table_of_cases(boards, files, problems)).transpose()?;
    let crate::Table { cases: listed, notes } = listed.unwrap_or_default();
    let listed = generated.into_iter().chain(listed);
    let mut cases: Vec<_> = listed.map(|case| Case { budget, threads, ..case }).collect();
    let features = problems.iter().flat_map(|problem| problem.features()).collect();
    let mut named = NamedSolvers { features, ..NamedSolvers::default() };
    for (entry, keys) in file.cases.iter().zip(&keys) {
        let entry = entry.get_ref();
        let case = problem_keys::case_of(keys, files, problems)?;
        let case = entry.name_and_label(case).map_err(|error| keys.place(error))?;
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
        notes,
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

/// The case on every thread count up to 8, then on doublings, and on all cores.
fn sweep(case: &Case) -> impl Iterator<Item = Case> {
    let cores = tourlab_probe::cpu::allowed().len().clamp(1, MAX_THREADS);
    let counts = (1..=cores)
        .filter(move |&threads| threads <= 8 || threads.is_power_of_two() || threads == cores);
    counts.map(|threads| Case { id: format!("{}-t{threads}", case.id), threads, ..case.clone() })
}

impl CaseEntry {
    /// Gives `case` the id and the known answer that the file states, if it does.
    fn name_and_label(&self, mut case: Case) -> Result<Case> {
        if let Some(id) = &self.id {
            (case.id, case.family) = (id.clone(), id.clone());
        }
        if let Some(expect) = &self.expect {
            let stated = expect.text().parse().map_err(Error::BadInput)?;
            if matches!(stated, Expect::Count(_)) && !case.task.counts() {
                return Err(Error::bad_input("expect is a count, so the case needs count = true"));
            }
            case.expect = Some(stated);
        }
        Ok(case)
    }
}
