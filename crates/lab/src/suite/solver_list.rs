//! The solvers that a suite's file names, for the whole suite or for one case.

use serde::Deserialize;
use toml::Spanned;
use tourlab_search::suggestion;

use crate::input::Source;
use crate::lineup::Lineup;
use crate::{Error, Result, SolverChoice};

/// What a solver's `needs` may name.
const FEATURES: [&str; 3] = ["avx2", "avx512", "neon"];

#[derive(Deserialize)]
#[serde(untagged, expecting = "a solver is a spec in quotes, or a table of spec, label and needs")]
pub(super) enum SolverEntry {
    Spec(String),
    Table(SolverTable),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SolverTable {
    spec: String,
    label: Option<String>,
    needs: Option<String>,
}

/// What a suite keeps of the solvers that its file names. The fields but the first are those of [`Suite`](crate::Suite).
#[derive(Default)]
pub(super) struct NamedSolvers {
    /// The processor features that this host has.
    pub features: Vec<&'static str>,
    pub unmet_needs: Vec<SolverChoice>,
    pub labels: Vec<String>,
    pub places: Vec<(String, String)>,
}

impl NamedSolvers {
    /// From a case's keys `solvers` and `skip`.
    pub fn lineup_of(
        &mut self,
        solvers: Option<&[Spanned<SolverEntry>]>,
        skipped: &[Spanned<String>],
        source: &Source,
    ) -> Result<Lineup> {
        let mut skip = Vec::new();
        for name in skipped {
            self.note_place(name.get_ref(), name.span().start, source);
            skip.push(name.get_ref().clone());
        }
        let only = solvers.map(|entries| self.choices(entries, source));
        Ok(Lineup { only: only.transpose()?, skip, ..Lineup::default() })
    }

    /// The `entries` that this host can run.
    pub fn choices(
        &mut self,
        entries: &[Spanned<SolverEntry>],
        source: &Source,
    ) -> Result<Vec<SolverChoice>> {
        let mut choices = Vec::new();
        for entry in entries {
            let (spec, label, needs) = match entry.get_ref() {
                SolverEntry::Spec(spec) => (spec, None, None),
                SolverEntry::Table(it) => (&it.spec, it.label.as_ref(), it.needs.as_deref()),
            };
            let choice = SolverChoice { label: label.unwrap_or(spec).clone(), spec: spec.clone() };
            self.note_place(spec, entry.span().start, source);
            self.labels.push(choice.label.clone());
            match needs {
                Some(feature) if !FEATURES.contains(&feature) => {
                    let cause = format!("needs is {feature:?}; {}", suggestion(feature, FEATURES));
                    return Err(source.place(entry.span().start, Error::BadInput(cause)));
                }
                Some(feature) if !self.features.contains(&feature) => {
                    self.unmet_needs.push(choice);
                }
                _ => choices.push(choice),
            }
        }
        Ok(choices)
    }

    /// Only the first place is kept, since finding a line reads the file from its top.
    fn note_place(&mut self, spec: &str, offset: usize, source: &Source) {
        if self.places.iter().all(|(noted, _)| noted != spec) {
            self.places.push((spec.to_owned(), source.line(offset)));
        }
    }
}
