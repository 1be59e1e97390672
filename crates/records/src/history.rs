//! What `tourlab history` found in a range of commits.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::store::{HISTORY_FILE, read_json, refuse_newer};
use crate::{
    Basis, Comparison, ComparisonRow, FunctionRow, OutFile, RecordError, RunInfo, Verdict,
};

/// `history.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// The command, the suite and the machine.
    #[serde(flatten)]
    pub info: RunInfo,
    /// The range, as it was typed.
    pub range: String,
    /// A digest of the commits, cases, settings and host. Only a run with the same one is resumed.
    pub conditions: String,
    /// The commits along first parents, oldest first. The first is the parent of the range.
    pub commits: Vec<HistoryCommit>,
    /// Every comparison that was made, in the order in which they were.
    pub spans: Vec<Span>,
}

/// One commit of the range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HistoryCommit {
    /// Its full hash.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
    /// Whether it was built, or tried.
    pub built: bool,
    /// Why it does not build, if it was found not to.
    pub failure: Option<String>,
}

/// The gate's comparison of two commits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Span {
    /// The place of the older one in `commits`.
    pub from: usize,
    /// The place of the newer one.
    pub to: usize,
    /// What changed between them, each as a phrase. Empty if the gate found nothing.
    pub changes: Vec<String>,
    /// Whether it was split no further. Such spans follow each other without gap or overlap.
    pub is_step: bool,
    /// Whether it reaches over steps in which a solver failed and so had no time, from the last commit
    /// before the failure to the one that mended it.
    pub is_bridge: bool,
    /// The verdicts.
    pub comparison: Comparison,
    /// The comparison's rows.
    pub rows: Vec<ComparisonRow>,
    /// The comparison's functions.
    pub functions: Vec<FunctionRow>,
}

/// A row of `history.csv` or `spans.csv`: one solver on one case, between two commits.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[allow(missing_docs, reason = "documented on ComparisonRow")]
pub struct HistoryRow {
    /// The newer commit.
    pub commit: String,
    pub case: String,
    pub solver: String,
    pub ratio: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub verdict: Verdict,
    pub basis: Basis,
    pub heap_ratio: Option<f64>,
    pub old_success_rate: Option<f64>,
    pub new_success_rate: Option<f64>,
    pub regressed: bool,
    /// The older commit. In `history.csv` that is the first parent, unless that does not build or fails.
    pub base: String,
    /// How many commits the row covers.
    pub commits: usize,
    /// The subject of the newer commit.
    pub subject: String,
    pub note: String,
}

impl History {
    /// The spans that were split no further, oldest first.
    pub fn steps(&self) -> Vec<&Span> {
        let mut steps: Vec<_> = self.spans.iter().filter(|span| span.is_step).collect();
        steps.sort_by_key(|step| step.from);
        steps
    }

    /// The steps and the bridges, in the order of their last commits.
    pub fn steps_and_bridges(&self) -> Vec<&Span> {
        let mut spans: Vec<_> =
            self.spans.iter().filter(|span| span.is_step || span.is_bridge).collect();
        spans.sort_by_key(|span| (span.to, span.is_bridge));
        spans
    }

    /// Whether no commit within `span` is left to try, so that it tells of its last commit alone
    /// or of that together with some that do not build.
    pub fn is_narrowest(&self, span: &Span) -> bool {
        self.commits[span.from + 1..span.to].iter().all(|commit| commit.failure.is_some())
    }

    /// How many of the range's first commits, and of its last, lie outside all steps. Once the search
    /// has ended, that is for want of a commit that builds.
    pub fn uncovered_ends(&self) -> (usize, usize) {
        let steps = self.steps();
        let before = steps.first().map_or(0, |step| step.from);
        (before, steps.last().map_or(0, |step| self.commits.len() - 1 - step.to))
    }

    /// The files that store it. `history.csv` has the steps of one commit and the bridges, and
    /// `spans.csv` the longer steps.
    pub fn to_files(&self) -> Result<Vec<OutFile>, RecordError> {
        let (single, longer): (Vec<_>, Vec<_>) = self
            .steps_and_bridges()
            .into_iter()
            .partition(|it| it.is_bridge || self.is_narrowest(it));
        Ok(vec![
            OutFile::json(HISTORY_FILE, self)?,
            OutFile::csv("history.csv", &self.rows_of(&single))?,
            OutFile::csv("spans.csv", &self.rows_of(&longer))?,
        ])
    }

    /// Reads the history in `folder`.
    pub fn load(folder: &Path) -> Result<Self, RecordError> {
        refuse_newer(folder, HISTORY_FILE)?;
        let history: Self = read_json(folder, HISTORY_FILE)?;
        if history.spans.iter().any(|it| it.from >= it.to || it.to >= history.commits.len()) {
            let cause = "a span lies outside its commits";
            return Err(RecordError::bad_input(&folder.join(HISTORY_FILE), cause));
        }
        Ok(history)
    }

    fn rows_of(&self, spans: &[&Span]) -> Vec<HistoryRow> {
        let mut rows = Vec::new();
        for span in spans {
            let (base, commit) = (&self.commits[span.from], &self.commits[span.to]);
            rows.extend(span.rows.iter().map(|row| HistoryRow {
                commit: commit.id.clone(),
                case: row.case.clone(),
                solver: row.solver.clone(),
                ratio: row.ratio,
                low: row.low,
                high: row.high,
                verdict: row.verdict,
                basis: row.basis,
                heap_ratio: row.heap_ratio,
                old_success_rate: row.old_success_rate,
                new_success_rate: row.new_success_rate,
                regressed: row.regressed,
                base: base.id.clone(),
                commits: span.to - span.from,
                subject: commit.subject.clone(),
                note: row.note.clone(),
            }));
        }
        rows
    }
}
