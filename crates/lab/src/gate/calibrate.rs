//! What the gate can resolve on this machine, found by running it on changes of a known size.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tourlab_records::{FORMAT_VERSION, Host, Layouts, Verdict, Version, to_csv, write_whole};

use super::{Contest, Settings};
use crate::executable::build_id;
use crate::{Error, Progress, Result, Suite};
use tourlab_builds::digest;

/// One whole comparison, in which one solver did `inflation_percent` more work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CalibrationTrial {
    /// The cases and solvers, in words.
    pub workload: String,
    /// The extra work; 0 for equal work.
    pub inflation_percent: f64,
    /// The solver that did it.
    pub solver: String,
    /// Whether the gate found a regression in that solver.
    pub detected: bool,
    /// The solvers that did equal work, and in which the gate found a regression.
    pub false_alarms: String,
    /// How many of the comparison's rows were inconclusive.
    pub inconclusive: usize,
    /// How many rows it had.
    pub rows: usize,
    /// How long it took.
    pub seconds: f64,
    /// The version of the file.
    #[serde(default)]
    pub format_version: Version,
    /// A digest of both builds, the host, the suite and the settings. Only trials with the same one
    /// are resumed and pooled, so a trial without one is kept and never counted.
    #[serde(default)]
    pub conditions: String,
    /// How the luck of the layout was allowed for.
    #[serde(default)]
    pub layouts: Layouts,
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
    conditions: String,
    file: PathBuf,
    trials: Vec<CalibrationTrial>,
}

impl<'a> Calibration<'a> {
    /// The sides of `contest` must do equal work. The trials already in `file` are kept.
    pub fn open(
        suite: &'a Suite,
        contest: Contest<'a>,
        settings: Settings,
        host: &Host,
        file: &Path,
    ) -> Result<Self> {
        let mut contest = contest.without_shortcut();
        contest.pairings.retain(|pairing| pairing.solvers.new.nature().has_instruments);
        if contest.pairings.is_empty() {
            return Err(Error::bad_input(
                "calibration needs a built-in solver or one in a Rust worker, since only those can be inflated",
            ));
        }
        let solvers: Vec<_> = contest.pairings.iter().map(|pairing| pairing.label()).collect();
        let cases = if let [only] = &*suite.cases {
            only.id.clone()
        } else {
            format!("{} cases", suite.cases.len())
        };
        let workload = format!(
            "suite {}, {cases}, {}, threshold {}%",
            suite.name,
            solvers.join(" "),
            settings.thresholds.time * 100.0
        );
        let trials = if file.exists() { read_trials(file)? } else { Vec::new() };
        let settings = Settings { counters: false, profiles: false, ..settings };
        let conditions = conditions(suite, &contest, &settings, host)?;
        Ok(Self { suite, contest, settings, workload, conditions, file: file.to_owned(), trials })
    }

    /// What is being run, in words.
    pub fn workload(&self) -> &str {
        &self.workload
    }

    /// How many trials in the file were made under other conditions, and so do not count.
    pub fn other_trials(&self) -> usize {
        self.trials.iter().filter(|trial| trial.conditions != self.conditions).count()
    }

    /// How the luck of the layout was allowed for in the last trial that counts.
    pub fn layouts(&self) -> Layouts {
        let last = self.trials.iter().rfind(|trial| trial.conditions == self.conditions);
        last.map(|trial| trial.layouts).unwrap_or_default()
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
            trial.conditions == self.conditions && trial.inflation_percent == inflation_percent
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
        let comparison = self.contest.run(self.suite, &self.settings, &[], &())?.comparison;
        if let Some(fault) = comparison.faults.first() {
            return Err(Error::failure(fault));
        }
        let solver =
            if inflation_percent > 0.0 { self.contest.pairings[slowed].label() } else { "" };
        let regressed = comparison.solvers.iter().filter(|entry| entry.regressed);
        let (due, false_alarms): (Vec<_>, Vec<_>) =
            regressed.map(|entry| &*entry.solver).partition(|&name| name == solver);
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
            format_version: Version::default(),
            conditions: self.conditions.clone(),
            layouts: comparison.layouts,
        })
    }

    fn save(&self) -> Result<()> {
        let table = to_csv(&self.trials).map_err(Error::failure)?;
        write_whole(&self.file, |out| out.write_all(&table))
            .map_err(|cause| Error::failure(cause).within(self.file.display()))
    }
}

/// All that the gate's error rates depend on. The lab's own program is part of that.
fn conditions(
    suite: &Suite,
    contest: &Contest,
    settings: &Settings,
    host: &Host,
) -> Result<String> {
    let solvers: Vec<_> = contest.pairings.iter().map(|it| &it.solvers.new.choice).collect();
    let mut facts = vec![format!("{host:?} {settings:?} {solvers:?}").into_bytes()];
    for case in &suite.cases {
        facts.push(format!("{case:?} {}", suite.runs_of(case)).into_bytes());
    }
    let lab = std::env::current_exe()?;
    let workers = [contest.builds.old, contest.builds.new].map(|build| build.worker.as_ref());
    for program in workers.iter().flatten().map(|worker| &worker.executable.file).chain([&lab]) {
        facts.push(match build_id(program) {
            Some(id) => id.into_bytes(),
            None => std::fs::read(program)?,
        });
    }
    Ok(digest(facts.iter().map(Vec::as_slice)))
}

fn read_trials(file: &Path) -> Result<Vec<CalibrationTrial>> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(default)]
        format_version: Version,
    }

    if read_rows::<Versioned>(file)?.iter().any(|row| row.format_version.0 > FORMAT_VERSION) {
        let cause = Error::bad_input("a newer tourlab wrote it; upgrade tourlab");
        return Err(cause.within(file.display()));
    }
    read_rows(file)
}

fn read_rows<Row: serde::de::DeserializeOwned>(file: &Path) -> Result<Vec<Row>> {
    let rows = csv::Reader::from_path(file).and_then(|reader| reader.into_deserialize().collect());
    rows.map_err(|cause| {
        Error::bad_input(format!("{}: it holds no calibration trials: {cause}", file.display()))
    })
}
