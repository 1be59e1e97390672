//! Putting claims to the test.
//!
//! A study is a claim and some figures. `runs` or `paired` measures a figure, `estimate` gives it
//! an interval, and `claim` judges it. `docs/studies.md` gives the format and the rules.

mod claim;
mod estimate;
mod file;
mod metric;
mod needs;
mod paired;
mod runs;
mod sample;
mod workers;

use std::path::Path;
use std::time::{Duration, Instant};

use tourlab_probe::callgrind::CacheModel;
use tourlab_records::RunInfo;
use tourlab_records::studies::{FigureRow, Finding, Studies, StudyResult, Unit};
use tourlab_search::suggestion;

use self::claim::{Claimed, Measured};
use self::file::parse_study;
use self::metric::{Average, Contrast, Metric};
use self::needs::Needs;
use self::runs::Runner;
use self::sample::Obstacle;
use self::workers::Workers;
use crate::input::read_text;
use crate::stats::CONFIDENCE;
use crate::{
    Build, Contender, Error, Files, Problem, Progress, Result, SolverChoice, Suite, contender,
    describe_run,
};
use tourlab_builds::BuildSettings;

/// A claim, and the figures that would bear it out.
#[derive(Clone, Debug)]
pub struct Study {
    pub(crate) name: String,
    pub(crate) claim: String,
    pub(crate) method: String,
    pub(crate) figures: Vec<Figure>,
}

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub name: String,
    pub metric: Metric,
    pub average: Average,
    pub baseline: Option<Variant>,
    /// At least one. Of several, the best is measured.
    pub variants: Vec<Variant>,
    /// There is one exactly if there is a baseline.
    pub contrast: Option<Contrast>,
    /// As worded, and as read. A figure without one is context, and has no say in the verdict.
    pub claimed: Option<(String, Claimed)>,
    pub tolerance: f64,
    pub needs: Needs,
    pub function: String,
    pub within: Option<String>,
    pub cache_model: Option<CacheModel>,
    pub suite: Suite,
}

#[derive(Clone, Debug)]
pub(crate) struct Variant {
    pub choice: SolverChoice,
    pub build: Option<BuildSettings>,
}

/// A figure that could be measured.
struct Taken {
    measured: Measured,
    variant: String,
    samples: usize,
    /// Whether the samples are too few to decide anything.
    may_be_luck: bool,
    notes: Vec<String>,
}

/// The record of studies that begin now on `worker`, with none in it yet.
pub fn describe(studies: &[Study], worker: &Build) -> Studies {
    let figure = studies.iter().flat_map(|study| &study.figures).next();
    let blank = figure.map(|figure| {
        let mut suite = figure.suite.clone();
        (suite.name, suite.cases, suite.runs) = (String::new(), Vec::new(), 0);
        describe_run(&suite, worker, &[])
    });
    let info: RunInfo = blank.unwrap_or_default();
    Studies { info, confidence: CONFIDENCE, studies: Vec::new() }
}

impl Study {
    /// The names of the built-in studies.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        tourlab_suites::studies().map(|(name, _)| name)
    }

    /// A built-in study, or else the TOML file at that path.
    pub fn load(name_or_file: &str, problems: &[Box<dyn Problem>]) -> Result<Self> {
        let path = Path::new(name_or_file);
        let study = match tourlab_suites::studies().find(|&(name, _)| name == name_or_file) {
            Some((name, text)) => parse_study(name, text, Files::BuiltIn, problems),
            None if !path.exists() && path.extension().is_none() => {
                let hint = suggestion(name_or_file, Self::built_in());
                return Err(Error::bad_input(format!(
                    "no study or file is named {name_or_file:?}; {hint}"
                )));
            }
            None => {
                let name = path.file_stem().unwrap_or_default().to_string_lossy();
                parse_study(
                    &name,
                    &read_text(path)?,
                    Files::Under(path.parent().unwrap_or(path)),
                    problems,
                )
            }
        };
        study.map_err(|error| error.within(name_or_file))
    }

    /// Its name: the stem of its file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its claim, in words.
    pub fn claim(&self) -> &str {
        &self.claim
    }

    /// Fails if it names a solver or an option that `worker` lacks. That should not come to light
    /// only after minutes of measuring.
    pub fn check(&self, worker: &Build) -> Result<()> {
        for figure in &self.figures {
            let variants = figure.baseline.iter().chain(&figure.variants);
            for variant in variants.filter(|variant| variant.build.is_none()) {
                contender(&[worker], variant.choice.clone(), &figure.suite.cases)
                    .map_err(|error| error.within(&self.name))?;
            }
        }
        Ok(())
    }

    /// Builds what it needs, and then measures its figures within about `cap`.
    pub fn run(
        &self,
        worker: &Build,
        cap: Duration,
        progress: &dyn Progress,
    ) -> Result<StudyResult> {
        let gaps: Vec<_> = self.figures.iter().map(|figure| figure.needs.unmet()).collect();
        let mut variants = Vec::new();
        let mut figures_left = 0;
        for (figure, _) in self.figures.iter().zip(&gaps).filter(|(_, gap)| gap.is_none()) {
            variants.extend(figure.baseline.iter().chain(&figure.variants));
            figures_left += 1;
        }
        let workers = Workers::prepare(worker, &variants, progress)?;

        progress.stage(&self.name, 0);
        let mut result = StudyResult {
            name: self.name.clone(),
            claim: self.claim.clone(),
            method: self.method.clone(),
            ..StudyResult::default()
        };
        let began = Instant::now();
        for (figure, gap) in self.figures.iter().zip(gaps.iter().cloned()) {
            let taken = match gap {
                Some(gap) => Err(Obstacle::Gap(gap)),
                None => {
                    // The time that one figure does not use goes to those after it.
                    let share = cap.saturating_sub(began.elapsed()) / figures_left;
                    figures_left -= 1;
                    let runner = Runner { figure, progress, log: &mut result.samples };
                    figure.take(&workers, share.max(cap / 10), runner)
                }
            };
            let row = match taken {
                Ok(taken) => figure.row_of(taken),
                Err(Obstacle::Gap(note)) => FigureRow { note, ..figure.blank_row() },
                Err(Obstacle::Fault(note)) => {
                    result.faults.push(note.clone());
                    FigureRow { note, ..figure.blank_row() }
                }
                Err(Obstacle::Lab(error)) => return Err(error.within(&self.name)),
            };
            result.figures.push(FigureRow { study: self.name.clone(), ..row });
        }
        result.samples.iter_mut().for_each(|sample| sample.study.clone_from(&self.name));
        result.verdict =
            result.figures.iter().filter_map(|row| row.verdict).max().unwrap_or_default();
        result.seconds = began.elapsed().as_secs_f64();
        Ok(result)
    }
}

impl Figure {
    pub fn unit(&self) -> Unit {
        self.contrast.map_or(self.metric.unit(), |contrast| contrast.unit(self.metric))
    }

    fn take(
        &self,
        workers: &Workers,
        allowed: Duration,
        mut runner: Runner,
    ) -> Result<Taken, Obstacle> {
        let contender = |variant| workers.contender(variant, &self.suite.cases);
        let baseline = self.baseline.as_ref().map(contender).transpose()?;
        let variants: Vec<Contender> =
            self.variants.iter().map(contender).collect::<Result<_, _>>()?;
        match &baseline {
            Some(baseline) if self.metric == Metric::PairedTime => {
                paired::take(self, [baseline, &variants[0]], allowed, runner.progress)
            }
            _ => runner.take(baseline.as_ref(), &variants, allowed),
        }
    }

    fn blank_row(&self) -> FigureRow {
        let labels: Vec<_> = self.variants.iter().map(|variant| &*variant.choice.label).collect();
        FigureRow {
            figure: self.name.clone(),
            claimed: self.claimed.as_ref().map(|(words, _)| words.clone()).unwrap_or_default(),
            unit: self.unit(),
            verdict: self.claimed.as_ref().map(|_| Finding::Unmeasurable),
            metric: self.metric.name().to_owned(),
            baseline: self.baseline.iter().map(|baseline| &*baseline.choice.label).collect(),
            variant: labels.join(" or "),
            metric_unit: self.metric.unit(),
            simulated: self.cache_model.is_some(),
            ..FigureRow::default()
        }
    }

    fn row_of(&self, taken: Taken) -> FigureRow {
        let Taken { measured, variant, samples, may_be_luck, mut notes } = taken;
        let no_effect = match self.contrast {
            Some(contrast) => Some(contrast.of(1.0, 1.0)),
            None => (self.metric == Metric::Correlation).then_some(0.0),
        };
        let judge = |(_, claimed): &(_, Claimed)| match may_be_luck {
            true => Finding::Unmeasurable,
            false => claimed.judge(&measured, self.contrast, no_effect, self.tolerance),
        };
        let verdict = self.claimed.as_ref().map(judge);
        if verdict == Some(Finding::Unmeasurable) {
            notes.push(String::from(match may_be_luck {
                true => "a verdict needs ten samples; raise runs or --max-time",
                false => "the interval is too wide to decide the claim",
            }));
        }
        let finite = |end: f64| Some(end).filter(|end| end.is_finite());
        FigureRow {
            value: measured.value.and_then(finite),
            low: finite(measured.low),
            high: finite(measured.high),
            verdict,
            variant,
            baseline_value: measured.sides[0],
            variant_value: measured.sides[1],
            samples,
            note: notes.join("; "),
            ..self.blank_row()
        }
    }
}
