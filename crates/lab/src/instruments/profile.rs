//! Sampling one solver on one case.

use tourlab_probe::sampler::{self, Settings};
use tourlab_records::{HotInstruction, HotLine, Profile, file_stem};
use tourlab_search::Budget;
use tourlab_worker::Measure;

use super::source::{display_path, excerpt};
use crate::{Case, Contender, Result, Session, Worker};

const LINES_KEPT: usize = 12;
const INSTRUCTIONS_SHOWN: usize = 10;

/// How to take a profile.
#[derive(Clone, Debug)]
pub struct ProfilePlan {
    /// The sampler, its event and how long it runs.
    pub settings: Settings,
    /// The seed of every solve.
    pub seed: u64,
    /// Whether to disassemble the hottest instructions.
    pub with_instructions: bool,
}

/// Repeats the case under a sampler. If there is nothing to draw, the profile's note says why.
pub fn profile(case: &Case, solver: &Contender, plan: &ProfilePlan) -> Result<Profile> {
    let blank = Profile {
        name: format!("{}.{}", file_stem(solver.label()), file_stem(&case.id)),
        case: case.id.clone(),
        solver: solver.label().to_owned(),
        ..Profile::default()
    };
    if solver.is_exec() {
        let note = "an exec: solver runs outside the worker, where no sampler reaches; run it under perf record";
        return Ok(Profile { note: note.to_owned(), ..blank });
    }
    // A solve that would outlast the sampling is cut short, and its beginning is what is seen.
    let timeout = case.budget.timeout.into_iter().chain([plan.settings.duration]).min();
    let request = case.request_within(plan.seed, Budget { timeout, ..case.budget });
    let measure = Measure::Profile { settings: plan.settings.clone() };
    let trial = Session::new(solver, &[]).measure(case, request, measure)?;
    let solves = trial.reply.as_ref().and_then(|reply| reply.batch).map_or(0, |batch| batch.solves);
    Ok(match trial.reply.and_then(|reply| reply.profile) {
        Some(Ok(sampled)) => describe(&sampled, solver.worker, plan, Profile { solves, ..blank }),
        Some(Err(note)) => Profile { note, ..blank },
        None => Profile { note: format!("{}: {}", trial.status, trial.detail), ..blank },
    })
}

fn describe(
    sampled: &sampler::Profile,
    worker: &Worker,
    plan: &ProfilePlan,
    blank: Profile,
) -> Profile {
    let mut notes: Vec<_> = sampled
        .fallback
        .iter()
        .chain(&sampled.blind_spot)
        .chain(&sampled.missing_lines)
        .map(ToString::to_string)
        .collect();
    if sampled.lost_samples > 0 {
        notes.push(format!("the kernel dropped {} samples", sampled.lost_samples));
    }
    let listings =
        match plan.with_instructions.then(|| sampler::disassemble(sampled, INSTRUCTIONS_SHOWN)) {
            Some(Ok(listings)) => listings,
            Some(Err(gap)) => {
                notes.push(gap.to_string());
                Vec::new()
            }
            None => Vec::new(),
        };
    let instruction = |row: sampler::AsmRow| HotInstruction {
        address: row.address,
        text: row.text,
        location: row
            .source
            .map(|(file, line)| format!("{}:{line}", display_path(&file, worker)))
            .unwrap_or_default(),
        samples: row.samples,
    };
    let mut hot_instructions: Vec<_> =
        listings.into_iter().flat_map(|listing| listing.rows).map(instruction).collect();
    hot_instructions.sort_by_key(|instruction| instruction.address);

    let hot_line = |hot: &sampler::HotLine| {
        let (excerpt_from, excerpt) = excerpt(&hot.file, hot.line, worker).unwrap_or_default();
        let (file, function) = (display_path(&hot.file, worker), hot.function.clone());
        HotLine { file, line: hot.line, function, samples: hot.samples, excerpt_from, excerpt }
    };
    Profile {
        sampler: sampled.sampler.to_string(),
        event: sampled.event.to_string(),
        samples: sampled.samples,
        folded: sampled.folded(),
        note: notes.join(". "),
        hot_lines: sampled.hot_lines.iter().take(LINES_KEPT).map(hot_line).collect(),
        hot_instructions,
        ..blank
    }
}
