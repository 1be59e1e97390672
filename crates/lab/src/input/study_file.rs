//! Studies as TOML. `docs/studies.md` lists the keys.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use tourlab_board::generate::Recipe;
use tourlab_knight::Goal;
use tourlab_worker::Task;

use super::suite_file::{SuiteFile, suite_of};
use super::toml_source::{Source, within};
use super::{MAX_CASES, MAX_RUNS, parse_density, parse_percent};
use crate::study::claim::Claimed;
use crate::study::metric::{Average, Contrast, Metric};
use crate::study::needs::Needs;
use crate::study::{Figure, Study, Variant};
use crate::{Case, Error, Expect, Result, SolverChoice, Suite, solvable_boards};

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
    generate: Option<Spanned<GenerateTable>>,
    #[serde(default, rename = "figure")]
    figures: Vec<Spanned<FigureTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GenerateTable {
    kind: Option<String>,
    board: Scalar,
    density: Option<Scalar>,
    tours: Option<String>,
    boards: usize,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    count: bool,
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
    claimed: Option<Spanned<Scalar>>,
    tolerance: Option<Spanned<Scalar>>,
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

/// `board = 8` and `claimed = 0.82` are as natural as their forms in quotes.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text or a number")]
enum Scalar {
    Text(String),
    Number(f64),
}

impl Scalar {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
        }
    }
}

/// `folder` is where the files that its suite names are looked for; a built-in study has none.
pub(crate) fn parse_study(name: &str, text: &str, folder: Option<&Path>) -> Result<Study> {
    let source = Source(text);
    let file: StudyFile = source.deserialize()?;
    let generated = file.generate.map(|table| {
        table.get_ref().cases().map_err(|error| source.place(table.span().start, error))
    });
    let suite =
        suite_of(name, file.suite, &source, folder, generated.transpose()?.unwrap_or_default())?;
    let figure = |table: &Spanned<FigureTable>| {
        let figure = table.get_ref().figure(&source, &suite, table.span().start)?;
        let flaw = table.get_ref().flaw(&figure);
        flaw.map_or(
            Ok(figure),
            |flaw| Err(source.place(table.span().start, Error::bad_input(flaw))),
        )
    };
    let figures: Vec<_> = file.figures.iter().map(figure).collect::<Result<_>>()?;
    if figures.iter().all(|figure| figure.claimed.is_none()) {
        return Err(Error::bad_input("a study needs a [[figure]] with a claimed value"));
    }
    let method = file.method.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Study { name: name.to_owned(), claim: file.claim, method, figures })
}

impl GenerateTable {
    /// Solvable boards, open unless the table says otherwise.
    fn cases(&self) -> Result<Vec<Case>> {
        let kind = self.kind.as_deref().unwrap_or("scatter");
        let mut recipe = Recipe::new(kind.parse()?, self.board.text().parse()?)
            .with_tours(self.tours.as_deref().unwrap_or("open").parse()?);
        if let Some(density) = &self.density {
            recipe = recipe.with_density(parse_density(&density.text()).map_err(Error::BadInput)?);
        }
        let wanted = within("boards", self.boards, MAX_CASES).map_err(Error::BadInput)?;
        let goal = if self.count { Goal::Count } else { Goal::Find };
        let case = |(number, problem)| Case {
            expect: Some(Expect::Tour),
            ..Case::new(format!("{kind}-{number}"), Task::Tour(problem, goal))
        };
        Ok((1..).zip(solvable_boards(recipe.boards(self.seed)?, wanted)?).map(case).collect())
    }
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
                |words: &Scalar| Claimed::parse(&words.text(), figure.unit(), self.metric.unit());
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
