//! Looking inside solvers: counters, simulated caches and profiles. None of it is timed.

pub(crate) mod counters;
mod profile;
mod source;

use tourlab_probe::sampler::Settings;
use tourlab_records::Records;
use tourlab_search::map_on_threads;

pub use profile::{ProfilePlan, profile};

use crate::{Case, Contender, Progress, Result, Suite};

/// Some hundreds of samples, which is enough to see where a hot loop spends its time.
const PROFILE_MILLISECONDS: u64 = 400;

/// Adds counters and a profile for each solver on the suite's probed cases.
pub fn gather(
    suite: &Suite,
    roster: &[Contender],
    records: &mut Records,
    progress: &dyn Progress,
) -> Result<()> {
    // A solver that failed or refused a case would only do so again.
    let answered = |case: &Case, solver: &Contender| {
        records.memory.iter().any(|row| row.case == case.id && row.solver == solver.label())
    };
    let cells: Vec<_> = (suite.probed_cases().into_iter())
        .flat_map(|case| roster.iter().map(move |solver| (case, solver)))
        .filter(|(case, solver)| answered(case, solver))
        .collect();
    if cells.is_empty() {
        return Ok(());
    }

    progress.stage("counting events", cells.len());
    let counted = in_parallel(&cells, |&(case, solver)| {
        let counted =
            counters::count(case, solver, &counters::Plan::for_report(&suite.cache_models))?;
        progress.step(&format!("{} on {}", solver.label(), case.id));
        Ok(counted)
    })?;
    for counted in counted {
        records.counters.extend(counted.rows);
        records.line_misses.extend(counted.lines);
    }

    progress.stage("profiling", cells.len());
    for (case, solver) in cells {
        records.profiles.push(profile(case, solver, &ProfilePlan::brief())?);
        progress.step(&format!("{} on {}", solver.label(), case.id));
    }
    Ok(())
}

impl ProfilePlan {
    /// A short profile with the best sampler, as a report has for each solver.
    pub(crate) fn brief() -> Self {
        let mut settings = Settings::default();
        settings.duration = std::time::Duration::from_millis(PROFILE_MILLISECONDS);
        Self { settings, seed: 0, with_instructions: false }
    }
}

/// `work` on each job, in their order. A simulation does not mind company, so those share the
/// cores. Real counters would see a neighbour's cache traffic, so with a PMU the jobs take turns.
pub(crate) fn in_parallel<J: Sync, T: Send>(
    jobs: &[J],
    work: impl Fn(&J) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let threads = if counters::has_pmu() { 1 } else { tourlab_probe::cpu::allowed().len() };
    map_on_threads(threads, jobs, work).into_iter().collect()
}
