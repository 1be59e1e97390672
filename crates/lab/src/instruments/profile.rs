//! Sampling one solver on one case.

use std::ops::ControlFlow;

use tourlab_probe::sampler::{self, Event, Settings};
use tourlab_protocol::{Measure, Request};
use tourlab_records::{HotInstruction, HotLine, Profile, Stop, file_stem};
use tourlab_search::Budget;

use super::source::{display_path, excerpt};
use crate::input_task::is_input;
use crate::{Case, Contender, Cores, Result, Session, Trial, launcher};

const LINES_KEPT: usize = 12;
const INSTRUCTIONS_SHOWN: usize = 10;
const TIME_FOR_NS: u64 = 50_000_000;
/// A profile that shows less of a command's time says so.
const FAIR_COVERAGE: f64 = 0.8;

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
    Ok(profile_with_trial(case, solver, plan)?.0)
}

/// [`profile`], and how the last solve ended. A solver that fails gets no profile.
pub fn profile_with_trial(
    case: &Case,
    solver: &Contender,
    plan: &ProfilePlan,
) -> Result<(Profile, Option<Trial>)> {
    let request = request_for(case, solver, plan)?;
    let timeout = request.budget().timeout;
    let sample = if solver.is_outside() { sample_program } else { sample_worker };
    let Sampled { outcome, solves, coverage, last } =
        sample(solver, case, request, &plan.settings)?;

    let blank = Profile { solves, coverage, ..blank(case, solver) };
    let profile = match (outcome, &last) {
        (_, Some(trial @ Trial { reply: None, .. })) => {
            Profile { note: format!("{}: {}", trial.status, trial.detail), ..blank }
        }
        (Err(note), _) => Profile { note, ..blank },
        (Ok(sampled), _) => {
            let timed_out = last.as_ref().is_some_and(|trial| trial.stopped == Some(Stop::Time));
            let note = timeout.filter(|_| timed_out).map(|timeout| {
                format!("the solve was stopped after {timeout:?}, so this shows its beginning")
            });
            describe(&sampled, solver, plan, note.into_iter().collect(), blank)
        }
    };
    Ok((profile, last))
}

/// Gives `profile` the time of one solve and of its set-up, which no instrument may be on for.
pub fn time_beside(
    case: &Case,
    solver: &Contender,
    plan: &ProfilePlan,
    profile: &mut Profile,
) -> Result<()> {
    let (cores, request) = (Cores::quietest_first(), request_for(case, solver, plan)?);
    let measure = Measure::Audited { at_least_ns: TIME_FOR_NS };
    let trial = Session::new(solver, cores.take(case.threads)).measure(case, request, measure)?;
    profile.time_ns = trial.time_ns();
    let setup_ns = trial.reply.and_then(|reply| reply.setup_ns);
    profile.setup_ns = setup_ns.filter(|&ns| ns > 0).map(|ns| ns as f64);
    Ok(())
}

/// A solve that would outlast the sampling is cut short, and its beginning is what is seen. A
/// command cannot be asked to stop, and nor can a function without a meter.
fn request_for(case: &Case, solver: &Contender, plan: &ProfilePlan) -> Result<Request> {
    let can_stop = !is_input(case) || !solver.is_outside() && has_meter(case, solver)?;
    let timeout =
        case.budget.timeout.into_iter().chain(can_stop.then_some(plan.settings.duration)).min();
    Ok(case.request_within(plan.seed, Budget { timeout, ..case.budget }))
}

pub(super) fn blank(case: &Case, solver: &Contender) -> Profile {
    Profile {
        name: format!("{}-on-{}", file_stem(solver.label()), file_stem(&case.id)),
        case: case.id.clone(),
        solver: solver.label().to_owned(),
        ..Profile::default()
    }
}

fn has_meter(case: &Case, solver: &Contender) -> Result<bool> {
    let request = case.request_within(0, Budget { max_nodes: Some(0), ..case.budget });
    Ok(Session::new(solver, &[]).run(case, request)?.nodes().is_some())
}

struct Sampled {
    outcome: Result<sampler::Profile, String>,
    solves: u64,
    /// See [`Profile::coverage`].
    coverage: Option<f64>,
    /// Absent if the sampler failed before anything was solved.
    last: Option<Trial>,
}

/// A worker samples itself.
fn sample_worker(
    solver: &Contender,
    case: &Case,
    request: Request,
    settings: &Settings,
) -> Result<Sampled> {
    let mut trial = Session::new(solver, &[]).measure(
        case,
        request,
        Measure::Profile { settings: settings.clone() },
    )?;
    let solves = trial.reply.as_ref().and_then(|reply| reply.batch).map_or(0, |batch| batch.solves);
    let outcome = trial.reply.as_mut().and_then(|reply| reply.profile.take());
    let outcome = outcome.unwrap_or_else(|| Err("the worker sent no profile".to_owned()));
    Ok(Sampled { outcome, solves, coverage: None, last: Some(trial) })
}

/// Any other program is sampled from outside, while it is asked or run again and again.
fn sample_program(
    solver: &Contender,
    case: &Case,
    request: Request,
    settings: &Settings,
) -> Result<Sampled> {
    let (mut times_ns, mut last) = (Vec::new(), None);
    let cores = Cores::quietest_first();
    let mut session = Session::new(solver, cores.take(case.threads)).checking_later();
    // This is measured on first use, which must not be while sampling.
    let start_ns = if solver.is_command() { solver.start_cost_ns() as f64 } else { 0.0 };
    let mut sampling = settings.clone();
    sampling.left_out.push(launcher::FRAME.to_owned());
    let outcome = sampler::profile_child(&sampling, &mut || match last
        .insert(session.run(case, request.clone()))
    {
        Ok(trial @ Trial { reply: Some(_), .. }) => {
            times_ns.push(start_ns + trial.time_ns().unwrap_or(0.0));
            ControlFlow::Continue(())
        }
        _ => ControlFlow::Break(()),
    });

    // The first solve only starts the program, and is not sampled.
    let sampled_ns = times_ns.get(1..).unwrap_or_default();
    let coverage =
        outcome.as_ref().ok().filter(|_| solver.is_command() && settings.event == Event::TaskClock);
    let coverage = coverage.map(|profile| {
        let running_ns = profile.samples as f64 * sampler::sample_period_ns(settings);
        // The slower runs may have waited for a core, which is no time of the command's own.
        let quickest_ns = sampled_ns.iter().copied().fold(f64::INFINITY, f64::min);
        (running_ns / (quickest_ns * sampled_ns.len() as f64)).min(1.0)
    });
    let last = last.transpose()?.map(|trial| Session::check(solver, case, trial)).transpose()?;
    let outcome = outcome.map_err(|cause| cause.to_string());
    Ok(Sampled { outcome, solves: sampled_ns.len() as u64, coverage, last })
}

pub(super) fn describe(
    sampled: &sampler::Profile,
    solver: &Contender,
    plan: &ProfilePlan,
    mut notes: Vec<String>,
    blank: Profile,
) -> Profile {
    let gaps = [&sampled.fallback, &sampled.blind_spot, &sampled.missing_lines];
    notes.extend(gaps.into_iter().flatten().map(ToString::to_string));
    if let Some(coverage) = blank.coverage.filter(|&coverage| coverage < FAIR_COVERAGE) {
        let percent = coverage * 100.0;
        notes.push(format!(
            "the samples cover {percent:.0}% of its time; the rest is in the kernel, or waiting"
        ));
    }
    if sampled.lost_samples > 0 {
        notes.push(format!("the kernel dropped {} samples", sampled.lost_samples));
    }
    let objdump = if solver.is_foreign() { "aarch64-linux-gnu-objdump" } else { "objdump" };
    let listings = match plan
        .with_instructions
        .then(|| sampler::disassemble(sampled, INSTRUCTIONS_SHOWN, objdump))
    {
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
            .map(|(file, line)| format!("{}:{line}", display_path(&file, solver)))
            .unwrap_or_default(),
        samples: row.samples,
    };
    let mut hot_instructions: Vec<_> =
        listings.into_iter().flat_map(|listing| listing.rows).map(instruction).collect();
    hot_instructions.sort_by_key(|instruction| instruction.address);

    let hot_line = |hot: &sampler::HotLine| {
        let (excerpt_from, excerpt) = excerpt(&hot.file, hot.line, solver).unwrap_or_default();
        let (file, function) = (display_path(&hot.file, solver), hot.function.clone());
        HotLine { file, line: hot.line, function, samples: hot.samples, excerpt_from, excerpt }
    };
    Profile {
        sampler: sampled.sampler.to_string(),
        event: sampled.event.to_string(),
        samples: sampled.samples,
        folded: sampled.folded(),
        library_functions: Vec::from_iter(sampled.library_functions.iter().cloned()),
        note: notes.join(". "),
        hot_lines: sampled.hot_lines.iter().take(LINES_KEPT).map(hot_line).collect(),
        hot_instructions,
        ..blank
    }
}
