//! Taking a figure's metric from one run.

use std::time::Duration;

use tourlab_probe::sampler::Sampler;
use tourlab_protocol::Measure;
use tourlab_records::{CounterRow, Source, Status, Stop};
use tourlab_search::Budget;

use super::Figure;
use super::estimate::Span;
use super::metric::Metric;
use crate::instruments::{ProfilePlan, counters, profile_with_trial};
use crate::{Case, Contender, Error, Session, Trial};

/// A quicker solve is timed in a batch of about this long.
const BATCH_NS: u64 = 200_000;

/// Why a figure has no value.
pub(super) enum Obstacle {
    /// The host or the solver lacks something.
    Gap(String),
    /// A solver gave a wrong answer, or broke.
    Fault(String),
    /// The whole study must end.
    Lab(Error),
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        Self::Lab(error)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub span: Span,
    pub reading: Option<f64>,
}

/// One solver of a figure, in a process that lasts from run to run.
pub(super) struct Subject<'a> {
    figure: &'a Figure,
    pub solver: &'a Contender<'a>,
    session: Session<'a>,
}

impl<'a> Subject<'a> {
    pub fn new(figure: &'a Figure, solver: &'a Contender<'a>, cores: &'a [usize]) -> Self {
        Self { figure, solver, session: Session::new(solver, cores) }
    }

    /// One run, which is stopped after `longest` even if the case allows it more.
    pub fn sample(
        &mut self,
        case: &Case,
        seed: u64,
        longest: Duration,
    ) -> Result<Sample, Obstacle> {
        let plain = |share| Sample { span: Span::exactly(share), reading: None };
        let measure = match self.figure.metric {
            Metric::L1dMissRate => return self.miss_rate(case, seed).map(plain),
            Metric::TimeInFunction => return self.time_in_function(case, seed).map(plain),
            Metric::Time => Some(Measure::Audited { at_least_ns: BATCH_NS }),
            Metric::PeakMemory => Some(Measure::PeakMemory),
            _ => None,
        };
        let timeout = Some(case.budget.timeout.map_or(longest, |own| own.min(longest)));
        let budget = Budget { timeout, ..case.budget };
        let mut request = case.request_within(seed, budget);
        request.measure = measure;
        let trial = self.session.run(case, request)?.held_to(budget);
        self.vet(case, &trial)?;

        let is_cut_short = budget != case.budget && trial.stopped == Some(Stop::Time);
        let span = span_of(self.figure.metric, case, &trial, is_cut_short).ok_or_else(|| {
            Obstacle::Gap(format!(
                "{} reports no {}",
                self.solver.label(),
                self.figure.metric.name()
            ))
        })?;
        Ok(Sample { span, reading: trial.reply.and_then(|reply| reply.reading) })
    }

    fn vet(&self, case: &Case, trial: &Trial) -> Result<(), Obstacle> {
        let (solver, status) = (self.solver.label(), trial.status);
        let cause = || format!("{solver} on {} is {status}: {}", case.id, trial.detail);
        match status {
            Status::Unsupported => Err(Obstacle::Gap(cause())),
            _ if status.is_fault() => Err(Obstacle::Fault(cause())),
            _ => Ok(()),
        }
    }

    fn miss_rate(&self, case: &Case, seed: u64) -> Result<f64, Obstacle> {
        let models = self.figure.cache_model.as_slice();
        if models.is_empty() && !cfg!(target_arch = "aarch64") {
            let cause = "on x86-64 the PMU's L1D misses are no part of its L1D accesses, so they give no rate";
            return Err(Obstacle::Gap(format!("{cause}; give a cache_model")));
        }
        let plan = counters::Plan { seed, ..counters::Plan::bare(models) };
        let rows = counters::count(case, self.solver, &plan)?.rows;
        let source = if models.is_empty() { Source::Hardware } else { Source::Simulated };
        let count =
            |event: &str| rows.iter().find(|row| row.event == event && row.source == source)?.value;
        let is_gap = |row: &&CounterRow| {
            row.source == Source::Unavailable && row.model.is_empty() == models.is_empty()
        };
        match (count("l1d-misses"), count("l1d-accesses")) {
            (Some(misses), Some(accesses)) if accesses > 0.0 => Ok(misses / accesses),
            _ => Err(Obstacle::Gap(rows.iter().find(is_gap).map_or_else(
                || "the L1D events were not counted".to_owned(),
                |row| row.advice.clone(),
            ))),
        }
    }

    fn time_in_function(&self, case: &Case, seed: u64) -> Result<f64, Obstacle> {
        let plan = ProfilePlan { seed, ..ProfilePlan::brief() };
        let (profile, trial) = profile_with_trial(case, self.solver, &plan)?;
        trial.map(|trial| self.vet(case, &trial)).transpose()?;
        // pprof gives an inlined function's samples to its caller.
        if profile.folded.is_empty() || profile.sampler != Sampler::Perf.to_string() {
            return Err(Obstacle::Gap(format!(
                "it needs a profile by perf events: {}",
                profile.note
            )));
        }
        let Figure { function, within, .. } = self.figure;
        share_within(&profile.folded, function, within.as_deref()).ok_or_else(|| {
            let place = within.as_ref().map(|outer| format!(" within {outer}")).unwrap_or_default();
            Obstacle::Gap(format!(
                "no frame{place} is named {function}; is the build without debug information?"
            ))
        })
    }
}

/// `is_cut_short` says that the study's cap stopped the run, and not the case's own budget.
fn span_of(metric: Metric, case: &Case, trial: &Trial, is_cut_short: bool) -> Option<Span> {
    // A heuristic that got stuck has not finished either.
    let gave_up = trial.status == Status::GaveUp;
    let work = |value| if gave_up { Span::at_least(value) } else { Span::exactly(value) };
    let share = |least| Span { least, most: if is_cut_short { 1.0 } else { least } };
    let success = share(f64::from(trial.status.is_success()));
    Some(match metric {
        Metric::Time => work(trial.time_ns()?),
        Metric::Nodes => work(trial.nodes()? as f64),
        Metric::Failure => Span { least: 1.0 - success.most, most: 1.0 - success.least },
        Metric::Coverage => {
            share(trial.answer.length.unwrap_or(0) as f64 / case.task.size() as f64)
        }
        Metric::PeakMemory => {
            let audit = trial.reply.as_ref()?.audit?;
            let heap = audit.peak_heap_bytes? as f64;
            let with_stack = |stack| Span::exactly(heap + stack as f64);
            audit.peak_stack_bytes.map_or(Span::at_least(heap), with_stack)
        }
        _ => success,
    })
}

/// Of the folded samples in `outer`, or of all, the share with `function` on their stack, unless
/// none has.
fn share_within(folded: &str, function: &str, outer: Option<&str>) -> Option<f64> {
    let holds = |stack: &str, name: &str| {
        let mut paths = stack.split(';').filter_map(|frame| frame.strip_suffix(name));
        paths.any(|path| path.is_empty() || path.ends_with("::"))
    };
    let (mut within, mut all) = (0, 0);
    for (stack, count) in folded.lines().filter_map(|line| line.rsplit_once(' ')) {
        let count: u64 = count.parse().ok()?;
        if outer.is_none_or(|outer| holds(stack, outer)) {
            all += count;
            within += if holds(stack, function) { count } else { 0 };
        }
    }
    (within > 0).then(|| within as f64 / all as f64)
}

#[cfg(test)]
mod tests {
    use super::share_within;

    #[test]
    fn a_function_has_the_samples_of_all_that_it_calls() {
        let folded = "solve 10\nsolve;Walk::count 20\nsolve;Walk::count;get 10\nsolve;recount 60\n";
        assert_eq!(share_within(folded, "count", None), Some(0.3));
        assert_eq!(share_within(folded, "get", Some("count")), Some(1.0 / 3.0));
        assert_eq!(share_within(folded, "other", None), None);
    }
}
