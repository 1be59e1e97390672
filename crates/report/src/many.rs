//! Several runs in one report: hosts side by side, and the runs of one host as a history.
//!
//! Times from two machines are never divided. Each host is held against its own baseline solver,
//! and only on cases that are the same problem in every run.

use tourlab_records::{Comparison, Records, SummaryRow};

use crate::content::provenance::host_name;
use crate::content::verdict::side;
use crate::gather::{distinct, geometric_mean, grouped_by};
use crate::run::{Run, solved_time, time_ratio};

/// A run and the label of its folder.
pub(crate) struct Labelled<'a> {
    pub label: &'a str,
    pub run: Run<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// The figures are speeds over the run's baseline solver.
    Hosts,
    /// The figures are times.
    History,
    /// The figures are the gate's ratios to a base that all the runs were compared with.
    Paired,
}

/// A figure for each solver in each of some runs of one suite.
pub(crate) struct Grid<'a> {
    pub purpose: Purpose,
    pub title: String,
    pub runs: Vec<&'a Labelled<'a>>,
    pub solvers: Vec<SolverFigures<'a>>,
}

pub(crate) struct SolverFigures<'a> {
    pub name: &'a str,
    /// The cases that every one of its figures covers.
    pub cases: Vec<&'a str>,
    /// A geometric mean for each run.
    pub figures: Vec<Option<f64>>,
}

/// The runs, oldest first.
pub(crate) fn labelled(runs: &[(String, Records)]) -> Vec<Labelled<'_>> {
    let runs = runs.iter().map(|(label, records)| Labelled { label, run: Run::new(records) });
    let mut runs: Vec<_> = runs.collect();
    runs.sort_by_key(|entry| &entry.run.records.info.started);
    runs
}

pub(crate) fn grids<'a>(runs: &'a [Labelled<'a>]) -> Vec<Grid<'a>> {
    let mut grids = Vec::new();
    for (suite, runs) in grouped_by(runs, |entry| &entry.run.records.info.suite) {
        let problems =
            distinct(runs.iter().flat_map(|entry| entry.run.rows()).map(|row| &*row.problem));
        let hosts = grouped_by(runs, |entry| {
            let host = &entry.run.records.info.host;
            (&host.hostname, &host.architecture, &host.cpu, &host.emulator)
        });
        for &problem in &problems {
            let subject =
                if problems.len() > 1 { format!("{suite}, {problem}") } else { suite.clone() };
            if hosts.len() > 1 {
                let latest = hosts.iter().filter_map(|(_, runs)| runs.last().copied()).collect();
                grids.push(Grid::new(
                    Purpose::Hosts,
                    format!("Hosts side by side: {subject}"),
                    latest,
                    problem,
                ));
            }
            for (_, runs) in &hosts {
                grids.extend(histories(runs, &subject, problem));
            }
        }
    }
    grids
}

/// The runs of one host. A machine's speed drifts between runs by more than most edits change it, so
/// raw times are shown only for those runs that hold no ratio to a common base.
fn histories<'a>(runs: &[&'a Labelled<'a>], subject: &str, problem: &str) -> Vec<Grid<'a>> {
    let host = host_name(&runs[0].run.records.info.host);
    let (mut grids, mut unpaired) = (Vec::new(), Vec::new());
    for (base, runs) in grouped_by(runs.iter().copied(), |entry| base_of(entry.run.records)) {
        match (base, &runs[0].run.records.comparison) {
            (Some(_), Some(comparison)) if runs.len() > 1 => {
                let title =
                    format!("History of {host} against {}: {subject}", side(&comparison.old));
                grids.push(Grid::new(Purpose::Paired, title, runs, problem));
            }
            _ => unpaired.extend(runs),
        }
    }
    if unpaired.len() > 1 {
        unpaired.sort_by_key(|entry| &entry.run.records.info.started);
        let title = format!("History of {host}: {subject}");
        grids.push(Grid::new(Purpose::History, title, unpaired, problem));
    }
    grids
}

/// What tells the old side of a run's comparison from every other, if anything does.
fn base_of(records: &Records) -> Option<(&str, &str, &[String])> {
    let Comparison { old, new, .. } = records.comparison.as_ref()?;
    // Two solvers of one program have the same build, and the old one is then no base in time.
    let is_one_program = old.build == new.build && records.info.solvers.contains(&old.label);
    let commit = old.build.commit.as_deref().filter(|_| old.build.dirty == Some(false));
    let name = commit.or(old.build.id.as_deref()).filter(|_| !is_one_program)?;
    Some((name, &old.build.compiler, &old.build.flags))
}

impl<'a> Grid<'a> {
    fn new(purpose: Purpose, title: String, runs: Vec<&'a Labelled<'a>>, problem: &str) -> Self {
        let rows = runs.iter().flat_map(|entry| entry.run.rows());
        let solvers = grouped_by(rows.filter(|row| row.problem == problem), |row| &*row.solver);
        let solvers = solvers.into_iter().map(|(name, rows)| {
            let figure =
                |entry: &Labelled, case| purpose.figure(&entry.run, entry.run.row(case, name)?);
            let mut cases = distinct(rows.iter().map(|row| &*row.case));
            let has_any =
                |entry: &&Labelled| cases.iter().any(|case| figure(entry, case).is_some());
            let having: Vec<_> = runs.iter().copied().filter(has_any).collect();
            cases.retain(|case| {
                let posed = |entry: &Labelled<'a>| entry.run.info(case);
                let fits = |entry: &&Labelled<'a>| {
                    figure(entry, case).is_some() && posed(entry) == posed(having[0])
                };
                !having.is_empty() && having.iter().all(fits)
            });
            let mean = |entry| geometric_mean(cases.iter().filter_map(|case| figure(entry, case)));
            SolverFigures { name, figures: runs.iter().copied().map(mean).collect(), cases }
        });
        Self { purpose, title, solvers: solvers.collect(), runs }
    }
}

impl Purpose {
    fn figure(self, run: &Run, row: &SummaryRow) -> Option<f64> {
        match self {
            _ if run.records.info.host.emulator.is_some() => None,
            Self::Hosts => time_ratio(run.row(&row.case, run.solvers.first()?)?, row),
            Self::History => solved_time(row).filter(|&time| time > 0.0),
            Self::Paired => run.compared(&row.case, &row.solver)?.ratio.filter(|&it| it > 0.0),
        }
    }
}
