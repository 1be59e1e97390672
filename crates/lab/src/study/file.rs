//! Studies as TOML. `docs/studies.md` lists the keys.

use serde::Deserialize;
use toml::Spanned;
use toml::de::DeValue;

use super::claim::Claimed;
use super::metric::{Average, Contrast, Metric};
use super::needs::Needs;
use super::{Figure, Study, Variant};
use crate::input::{Keys, MAX_RUNS, Source, Words, parse_percent, within};
use crate::suite::file::{Parsed, SuiteFile, suite_of};
use crate::suite::problem_keys;
use crate::{Case, Error, Files, Problem, Result, SolverChoice, Suite};

const DEFAULT_TOLERANCE: f64 = 0.1;
/// The gate needs some seconds for each case.
const MOST_PAIRED_CASES: usize = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StudyFile {
    #[serde(rename = "format_version")]
    _format_version: Option<u32>,
    claim: String,
    #[serde(default)]
    method: String,
    #[serde(default)]
    suite: SuiteFile,
    generate: Option<Spanned<toml::Table>>,
    #[serde(default, rename = "figure")]
    figures: Vec<Spanned<FigureTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FigureTable {
    name: String,
    metric: Metric,
    #[serde(default)]
    average: Average,
    baseline: Option<VariantEntry>,
    variant: Option<VariantEntry>,
    #[serde(default)]
    best_of: Vec<VariantEntry>,
    show: Option<Contrast>,
    claimed: Option<Spanned<Words>>,
    tolerance: Option<Spanned<Words>>,
    #[serde(default)]
    needs: Needs,
    function: Option<String>,
    within: Option<String>,
    cache_model: Option<Spanned<String>>,
    #[serde(default)]
    cases: Vec<String>,
    runs: Option<Spanned<u32>>,
    threads: Option<Spanned<usize>>,
    max_nodes: Option<u64>,
    timeout: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "a variant is a spec in quotes, or a table with a spec, and a label or build")]
enum VariantEntry {
    Spec(String),
    Table { spec: String, label: Option<String>, build: Option<String> },
}

pub(super) fn parse_study(
    name: &str,
    text: &str,
    files: Files,
    problems: &[Box<dyn Problem>],
) -> Result<Study> {
    let source = Source(text);
    let mut table = source.parse()?;
    let keys = match table.get_mut().get_mut("suite").map(Spanned::get_mut) {
        Some(DeValue::Table(suite)) => problem_keys::take(suite, source, problems)?,
        _ => Vec::new(),
    };
    let file: StudyFile = source.read(table.clone())?;
    let recipe = table.get_ref().get("generate").and_then(|it| it.get_ref().as_table());
    let generated = match recipe.zip(file.generate) {
        Some((recipe, place)) => {
            generate(&Keys { table: Spanned::new(place.span(), recipe.clone()), source }, problems)?
        }
        None => Vec::new(),
    };
    let suite =
        suite_of(name, Parsed { file: file.suite, keys, source, files }, generated, problems)?;

    let mut figures = Vec::new();
    for table in &file.figures {
        let offset = table.span().start;
        let figure = table.get_ref().figure(&source, &suite, offset)?;
        if let Some(flaw) = table.get_ref().flaw(&figure) {
            return Err(source.place(offset, Error::bad_input(flaw)));
        }
        figures.push(figure);
    }
    if figures.iter().all(|figure| figure.claimed.is_none()) {
        return Err(Error::bad_input("a study needs a [[figure]] with a claimed value"));
    }
    let method = file.method.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Study { name: name.to_owned(), claim: file.claim, method, figures })
}

fn generate(recipe: &Keys, problems: &[Box<dyn Problem>]) -> Result<Vec<Case>> {
    let cases = problems.iter().find_map(|problem| problem.generate(recipe));
    cases.unwrap_or_else(|| Err(recipe.place(Error::bad_input("no problem can generate cases"))))
}

impl FigureTable {
    /// `offset` is where the table begins in the file.
    fn figure(&self, source: &Source, suite: &Suite, offset: usize) -> Result<Figure> {
        let here = |error| source.place(offset, error);
        let variant = |entry: &VariantEntry| entry.variant().map_err(here);
        let usual_contrast =
            if self.metric.is_yes_or_no() { Contrast::Gain } else { Contrast::Ratio };
        let tolerance = self
            .tolerance
            .as_ref()
            .map(|percent| source.at(percent, |percent| parse_percent(&percent.text())));
        let cache_model = self
            .cache_model
            .as_ref()
            .map(|model| source.at(model, |name| name.parse().map_err(|cause| format!("{cause}"))));
        let mut figure = Figure {
            name: self.name.clone(),
            metric: self.metric,
            average: self.average,
            baseline: self.baseline.as_ref().map(variant).transpose()?,
            variants: self
                .variant
                .iter()
                .chain(&self.best_of)
                .map(variant)
                .collect::<Result<_>>()?,
            contrast: self.baseline.as_ref().map(|_| self.show.unwrap_or(usual_contrast)),
            claimed: None,
            tolerance: tolerance.transpose()?.map_or(DEFAULT_TOLERANCE, |percent| percent / 100.0),
            needs: self.needs.clone(),
            function: self.function.clone().unwrap_or_default(),
            within: self.within.clone(),
            cache_model: cache_model.transpose()?,
            suite: self.amend(suite.clone(), source)?,
        };
        figure.suite.narrow(&self.cases, &[]).map_err(here)?;
        if let Some(claimed) = &self.claimed {
            let read =
                |words: &Words| Claimed::parse(&words.text(), figure.unit(), self.metric.unit());
            figure.claimed = Some((claimed.get_ref().text(), source.at(claimed, read)?));
        }
        Ok(figure)
    }

    /// The study's suite with this figure's own runs, threads and budget.
    fn amend(&self, mut suite: Suite, source: &Source) -> Result<Suite> {
        if let Some(runs) = &self.runs {
            suite.set_runs(source.at(runs, |&runs| within("runs", runs, MAX_RUNS))?);
        }
        let threads = source.threads(self.threads.as_ref())?;
        let timeout = source.timeout(self.timeout.as_ref())?;
        for case in &mut suite.cases {
            case.threads = threads.unwrap_or(case.threads);
            case.budget.timeout = timeout.or(case.budget.timeout);
            case.budget.max_nodes = self.max_nodes.or(case.budget.max_nodes);
        }
        Ok(suite)
    }

    /// The first way in which its keys do not fit together.
    fn flaw(&self, figure: &Figure) -> Option<&'static str> {
        let (has_baseline, has_rivals) = (self.baseline.is_some(), !self.best_of.is_empty());
        let is = |metric| self.metric == metric;
        let is_change = matches!(figure.claimed, Some((_, Claimed::Change(..))));
        let flaws = [
            (self.variant.is_some() == has_rivals, "a figure needs either variant or best_of"),
            (!has_baseline && self.show.is_some(), "show needs a baseline to compare with"),
            (!has_baseline && is_change, "a claimed change needs a baseline to begin from"),
            (
                is(Metric::TimeInFunction) != self.function.is_some(),
                "function and the metric time-in-function need each other",
            ),
            (self.within.is_some() && self.function.is_none(), "within needs a function"),
            (
                !is(Metric::L1dMissRate) && self.cache_model.is_some(),
                "cache_model needs the metric l1d-miss-rate",
            ),
            (
                is(Metric::Correlation) && (has_baseline || has_rivals),
                "a correlation is of one variant alone",
            ),
            (
                is(Metric::PairedTime) && (!has_baseline || has_rivals),
                "paired-time needs a baseline and one variant",
            ),
            (
                is(Metric::PairedTime) && (is_change || self.show == Some(Contrast::Gain)),
                "paired-time gives ratios only; for times, use the metric time",
            ),
            (
                is(Metric::PairedTime) && figure.suite.cases.len() > MOST_PAIRED_CASES,
                "paired-time takes at most 8 cases; for more, use the metric time",
            ),
        ];
        flaws.into_iter().find_map(|(applies, flaw)| applies.then_some(flaw))
    }
}

impl VariantEntry {
    fn variant(&self) -> Result<Variant> {
        let (spec, label, build) = match self {
            Self::Spec(spec) => (spec, &None, &None),
            Self::Table { spec, label, build } => (spec, label, build),
        };
        let built_as = build.as_ref().map(|build| format!("{spec} with {build}"));
        let label = label.clone().or(built_as).unwrap_or_else(|| spec.clone());
        let build = build.as_deref().map(str::parse).transpose().map_err(Error::bad_input)?;
        Ok(Variant { choice: SolverChoice { label, spec: spec.clone() }, build })
    }
}
