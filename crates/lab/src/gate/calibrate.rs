//! What the gate can resolve on this machine, found by running it on changes of a known size.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tourlab_records::{Verdict, to_csv, write_whole};

use super::{Contest, Settings};
use crate::{Error, Progress, Result, Suite, Worker};

/// One whole comparison, in which one solver did `inflation_percent` more work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CalibrationTrial {
    /// The cases and solvers, so that only like trials are resumed and pooled.
    pub workload: String,
    /// The extra work; 0 for equal work.
    pub inflation_percent: f64,
    /// The solver that did it.
    pub solver: String,
    /// Whether the gate called that solver slower on any case.
    pub detected: bool,
    /// The regressions that the gate found in solvers that did equal work.
    pub false_alarms: String,
    /// How many of the comparison's rows were inconclusive.
    pub inconclusive: usize,
    /// How many rows it had.
    pub rows: usize,
    /// How long it took.
    pub seconds: f64,
}

/// What the trials at one inflation add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rates {
    /// How many there are.
    pub trials: usize,
    /// How many found the slowdown.
    pub detected: usize,
    /// How many raised a false alarm.
    pub false_alarms: usize,
    /// The share of rows that were inconclusive.
    pub inconclusive: f64,
    /// The mean time of one.
    pub mean_seconds: f64,
    /// The longest time of one.
    pub max_seconds: f64,
}

/// Trials on one suite, kept in a CSV file after each so that a later run resumes them.
pub struct Calibration<'a> {
    suite: &'a Suite,
    contest: Contest<'a>,
    settings: Settings,
    workload: String,
    file: PathBuf,
    trials: Vec<CalibrationTrial>,
}

impl<'a> Calibration<'a> {
    /// `worker` plays both sides. The trials already in `file` are kept.
    pub fn open(
        suite: &'a Suite,
        worker: &'a Worker,
        settings: Settings,
        file: &Path,
    ) -> Result<Self> {
        let contest = Contest::of_workers(suite, ("equal", worker), ("equal", worker))?;
        if contest.pairings.is_empty() {
            return Err(Error::bad_input(
                "calibration needs a built-in solver, since only those can be inflated",
            ));
        }
        let solvers: Vec<_> = contest.pairings.iter().map(|pairing| pairing.new.label()).collect();
        let cases = if let [only] = &*suite.cases {
            only.id.clone()
        } else {
            format!("{} cases", suite.cases.len())
        };
        let workload = format!(
            "suite {}, {cases}, {}, threshold {}%",
            suite.name,
            solvers.join(" "),
            settings.threshold * 100.0
        );
        let trials = if file.exists() { read_trials(file)? } else { Vec::new() };
        let settings = Settings { counters: false, profiles: false, ..settings };
        Ok(Self { suite, contest, settings, workload, file: file.to_owned(), trials })
    }

    /// What is being run, in words.
    pub fn workload(&self) -> &str {
        &self.workload
    }

    /// Runs trials until there are `wanted` at each inflation. The solvers are slowed in turn.
    pub fn run(
        &mut self,
        inflations_percent: &[f64],
        wanted: usize,
        progress: &dyn Progress,
    ) -> Result<()> {
        let missing = |percent: f64| wanted.saturating_sub(self.rates(percent).trials);
        progress
            .stage("calibrating", inflations_percent.iter().map(|&percent| missing(percent)).sum());
        for number in 0..wanted {
            for &percent in inflations_percent {
                if self.rates(percent).trials == number {
                    let trial = self.trial(percent, number % self.contest.pairings.len())?;
                    self.trials.push(trial);
                    self.save()?;
                    progress.step(&format!("{percent}% more work"));
                }
            }
        }
        Ok(())
    }

    /// The totals of the trials so far at one inflation.
    pub fn rates(&self, inflation_percent: f64) -> Rates {
        let is_like = |trial: &&CalibrationTrial| {
            trial.workload == self.workload && trial.inflation_percent == inflation_percent
        };
        let trials: Vec<_> = self.trials.iter().filter(is_like).collect();
        let sum = |part: fn(&CalibrationTrial) -> usize| {
            trials.iter().map(|trial| part(trial)).sum::<usize>()
        };
        let seconds = trials.iter().map(|trial| trial.seconds);
        Rates {
            trials: trials.len(),
            detected: sum(|trial| trial.detected.into()),
            false_alarms: sum(|trial| usize::from(!trial.false_alarms.is_empty())),
            inconclusive: sum(|trial| trial.inconclusive) as f64
                / sum(|trial| trial.rows).max(1) as f64,
            mean_seconds: seconds.clone().sum::<f64>() / trials.len().max(1) as f64,
            max_seconds: seconds.fold(0.0, f64::max),
        }
    }

    fn trial(&mut self, inflation_percent: f64, slowed: usize) -> Result<CalibrationTrial> {
        for (number, pairing) in self.contest.pairings.iter_mut().enumerate() {
            pairing.inflation = if number == slowed { inflation_percent / 100.0 } else { 0.0 };
        }
        let began = Instant::now();
        let (comparison, _) = self.contest.run(self.suite, &self.settings, &())?;
        if let Some(fault) = comparison.faults.first() {
            return Err(Error::failure(fault));
        }
        let solver =
            if inflation_percent > 0.0 { self.contest.pairings[slowed].new.label() } else { "" };
        let is_due = |regression: &&str| regression.starts_with(&format!("{solver} on "));
        let (due, false_alarms): (Vec<_>, Vec<_>) =
            comparison.regressions.iter().map(String::as_str).partition(is_due);
        Ok(CalibrationTrial {
            workload: self.workload.clone(),
            inflation_percent,
            solver: solver.to_owned(),
            detected: !due.is_empty(),
            false_alarms: false_alarms.join("; "),
            inconclusive: comparison
                .rows
                .iter()
                .filter(|row| row.verdict == Verdict::Inconclusive)
                .count(),
            rows: comparison.rows.len(),
            seconds: began.elapsed().as_secs_f64(),
        })
    }

    fn save(&self) -> Result<()> {
        let table = to_csv(&self.trials).map_err(Error::failure)?;
        write_whole(&self.file, |out| out.write_all(&table))
            .map_err(|cause| Error::failure(cause).within(self.file.display()))
    }
}

fn read_trials(file: &Path) -> Result<Vec<CalibrationTrial>> {
    let trials =
        csv::Reader::from_path(file).and_then(|reader| reader.into_deserialize().collect());
    trials.map_err(|cause| {
        Error::bad_input(format!("{}: it holds no calibration trials: {cause}", file.display()))
    })
}
