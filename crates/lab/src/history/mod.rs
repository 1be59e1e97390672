//! Finding the commits of a range that changed a solver's speed, heap or success.

mod search;

use std::collections::HashMap;

use tourlab_builds::{BuildSettings, Commit, digest, fingerprint_of_environment};
use tourlab_records::history::{History, HistoryCommit, Span};
use tourlab_records::{Comparison, RunInfo};

use self::search::{Commits, Search};
use crate::gate::{Contest, Settings};
use crate::input_task::file_of;
use crate::project::{Project, ProjectBuilder};
use crate::{Build, Error, Progress, Result, StepsOnly, Suite, describe_run, roster};

/// With this many first steps, 64 commits that hold two changes need at most 15 builds.
const USUAL_STEPS: usize = 8;

/// What a range is searched with.
pub struct Inquiry<'a> {
    /// The range, as it was typed.
    pub range: &'a str,
    /// Its commits, oldest first, after the parent of the oldest.
    pub commits: &'a [Commit],
    /// The project that they are of.
    pub project: &'a Project,
    /// The cases and solvers.
    pub suite: &'a Suite,
    /// How the gate decides.
    pub settings: &'a Settings,
    /// The most commits that are judged by their ends alone. Without it, an eighth of the range.
    pub longest_step: Option<usize>,
    /// Whether solvers that are the same code on both sides are settled without timing.
    pub takes_shortcut: bool,
}

impl Inquiry<'_> {
    /// A history in which nothing has been compared yet.
    pub fn begin(&self) -> Result<History> {
        let mut info = describe_run(self.suite, &Build::default(), &[]);
        info.build.commit = self.commits.last().map(|commit| commit.id.clone());
        info.incomplete = true;
        let commits = self.commits.iter().map(|commit| HistoryCommit {
            id: commit.id.clone(),
            subject: commit.label.clone(),
            ..HistoryCommit::default()
        });
        let (range, conditions) = (self.range.to_owned(), self.conditions(&info)?);
        Ok(History { info, range, conditions, commits: commits.collect(), spans: Vec::new() })
    }

    /// Makes the comparisons that `history` lacks, and has it saved after each.
    pub fn run(
        &self,
        history: &mut History,
        builder: &ProjectBuilder,
        save: &mut dyn FnMut(&History) -> Result<()>,
        progress: &dyn Progress,
    ) -> Result<()> {
        // What did not build last time may have lacked only a tool, so it is tried again.
        for commit in history.commits.iter_mut().filter(|commit| commit.failure.is_some()) {
            (commit.built, commit.failure) = (false, None);
        }
        history.info.incomplete = true;
        let longest = self.longest_step.unwrap_or((self.commits.len() - 1).div_ceil(USUAL_STEPS));
        let mut commits = Gated { inquiry: self, builder, builds: HashMap::new(), save, progress };
        Search { history, commits: &mut commits }.run(longest)?;
        history.info.incomplete = false;
        Ok(())
    }

    /// All that a comparison's result depends on.
    fn conditions(&self, info: &RunInfo) -> Result<String> {
        let Self { commits, suite, settings, takes_shortcut, .. } = self;
        let facts = format!("{commits:?} {suite:?} {settings:?} {takes_shortcut} {:?}", info.host);
        let mut facts = vec![facts, self.project.conditions(), fingerprint_of_environment()];
        facts.extend(self.project.files_of_checks());
        for file in suite.cases.iter().filter_map(file_of) {
            facts.push(digest([&*std::fs::read(file)?]));
        }
        Ok(digest(facts.iter().map(String::as_bytes)))
    }
}

/// Real commits, built and put through the gate.
struct Gated<'a> {
    inquiry: &'a Inquiry<'a>,
    builder: &'a ProjectBuilder<'a>,
    /// Holding a build keeps it in the cache.
    builds: HashMap<usize, Build>,
    save: &'a mut dyn FnMut(&History) -> Result<()>,
    progress: &'a dyn Progress,
}

impl Gated<'_> {
    fn label(&self, place: usize) -> String {
        self.inquiry.commits[place].id.chars().take(7).collect()
    }

    fn need(&mut self, place: usize) -> Result<()> {
        if !self.builds.contains_key(&place) {
            let commit = Commit { label: self.label(place), ..self.inquiry.commits[place].clone() };
            let found = self.builder.commit(&commit, &BuildSettings::default(), self.progress)?;
            self.builds.insert(place, found.required()?);
        }
        Ok(())
    }
}

impl Commits for Gated<'_> {
    fn build(&mut self, place: usize) -> Result<Option<String>> {
        match self.need(place) {
            Ok(()) => Ok(None),
            Err(Error::Interrupted) => Err(Error::Interrupted),
            Err(why) => Ok(Some(why.to_string())),
        }
    }

    fn compare(&mut self, from: usize, to: usize) -> Result<Span> {
        // The search never goes back, so older builds are done with.
        self.builds.retain(|&place, _| place >= from);
        self.need(from).and_then(|()| self.need(to))?;
        let (old, new) = (&self.builds[&from], &self.builds[&to]);
        let (old_label, new_label) = (self.label(from), self.label(to));
        self.progress.stage(&format!("comparing {old_label}..{new_label}"), 0);

        let suite = self.inquiry.suite.clone().for_solvers_of(new);
        let roster = suite.as_ref().map(|suite| roster(&[new], suite)).transpose()?;
        let Some((suite, roster)) = suite.as_ref().zip(roster) else {
            return Ok(Span { from, to, ..Span::default() });
        };
        let mut contest = Contest::of_builds(suite, &roster, (&old_label, old), (&new_label, new))?;
        if !self.inquiry.takes_shortcut {
            contest = contest.without_shortcut();
        }
        // Only a single commit's change is worth explaining.
        let mut settings = self.inquiry.settings.clone();
        settings.counters &= to == from + 1;
        settings.profiles &= to == from + 1;
        let mut comparison =
            contest.run(suite, &settings, &[], &StepsOnly(self.progress))?.comparison;

        let (rows, functions) =
            (std::mem::take(&mut comparison.rows), std::mem::take(&mut comparison.functions));
        Ok(Span {
            from,
            to,
            changes: changes_in(&comparison),
            is_step: false,
            is_bridge: false,
            comparison,
            rows,
            functions,
        })
    }

    fn save(&mut self, history: &History) -> Result<()> {
        (self.save)(history)
    }
}

/// A solver that fails on both sides has not changed.
fn changes_in(comparison: &Comparison) -> Vec<String> {
    let is_new = |fault: &&String| !comparison.old_faults.contains(fault);
    let faults = comparison.faults.iter().filter(is_new);
    faults.chain(&comparison.regressions).chain(&comparison.improvements).cloned().collect()
}
