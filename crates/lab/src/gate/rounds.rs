//! Timing rounds of pairs for as long as the sampling asks for them.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tourlab_records::Schedule;
use tourlab_search::on_threads;

use super::layouts::{Layouts, Programs};
use super::matchup::{Matchup, by_solver};
use super::pair::{OrFault, Pair};
use super::seeds::MOST_SEEDS;
use crate::decide::findings::Judge;
use crate::decide::interrupts::{Try, time_of};
use crate::decide::plan::{self, Job, Seeds};
use crate::decide::sampling::Sampling;
use crate::schedule::Machine;
use crate::sides::Sides;
use crate::{Progress, Result};

/// The most times that a matchup is timed on one pair of layouts.
const MOST_TRIES: u32 = 5;
/// How many timings of each side alone must show that its rival slows it.
const TIMINGS_ALONE: u32 = 2;

/// Gives each matchup that needs one a pair in each round, so that a noisy spell spoils little of any one.
/// Those that can bear company are timed in so many `lanes` at once, each of which has a core to itself.
pub(super) fn run(
    matchups: &mut [Matchup],
    (mut sampling, judge): (Sampling, &Judge),
    layouts: &Layouts,
    (machine, lanes): (&dyn Machine, usize),
    progress: &dyn Progress,
) -> Result<()> {
    if matchups.iter().any(|matchup| matchup.plan.is_some()) {
        progress.stage("timing pairs", 0);
    }
    let began = machine.now();
    for number in 0.. {
        let wanted = sampling.next_round(&by_solver(matchups), judge, machine.now() - began);
        if wanted.is_empty() {
            break;
        }
        let linking_began = machine.now();
        let pairings: Vec<_> = wanted.iter().map(|&number| matchups[number].pairing).collect();
        let programs = layouts.programs(number, &pairings, lanes)?;
        let share_of_linking = (machine.now() - linking_began) / wanted.len() as u32;
        let round = Round { layouts, programs, share_of_linking, machine, progress };

        let timed = matchups.iter_mut().enumerate().filter(|(number, _)| wanted.contains(number));
        let (sociable, solitary) =
            timed.map(|(_, matchup)| matchup).partition(|it| it.bears_company());
        round.time_all(sociable, lanes)?;
        round.time_all(solitary, 1)?;
    }
    for matchup in matchups.iter_mut().filter(|matchup| matchup.is_slower_at_first()) {
        matchup.timing.pairs = matchup.first_solves.times_ns.clone();
        matchup.seeds_timed = matchup.timing.pairs.len();
    }
    Ok(())
}

struct Round<'a> {
    layouts: &'a Layouts<'a>,
    programs: Vec<Programs>,
    /// What it cost to make the programs, for each matchup.
    share_of_linking: Duration,
    machine: &'a dyn Machine,
    progress: &'a dyn Progress,
}

impl Round<'_> {
    /// The longest pairs go first, so that the lanes end at about the same time.
    fn time_all(&self, mut matchups: Vec<&mut Matchup>, lanes: usize) -> Result<()> {
        matchups.sort_by_key(|matchup| matchup.time_of_a_try());
        let lanes = lanes.min(matchups.len()).max(1);
        let waiting = Mutex::new(matchups);
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let ended = on_threads(lanes, |lane| {
            while let Some(matchup) = next() {
                matchup.lane = lane;
                self.time(matchup)?;
            }
            Ok(())
        });
        ended.into_iter().collect()
    }

    fn time(&self, matchup: &mut Matchup) -> Result<()> {
        let (began, originals) = (self.machine.now(), Programs::default());
        let source = self.layouts.source_of(matchup.pairing);
        let programs = source.map_or(&originals, |number| &self.programs[number]);
        // A round of few matchups would be nearly all linking. Further tries on the same layouts
        // average out the machine's noise, but share the layouts' luck, and so add up to one pair.
        let tries = matchup.time_of_a_try().map_or(1, |usual| {
            (self.share_of_linking.div_duration_f64(usual) as u32).clamp(1, MOST_TRIES)
        });
        add_pair(matchup, programs, tries)?;
        matchup.timing.spent += self.machine.now() - began;
        self.progress.step(&matchup.name());
        Ok(())
    }
}

/// A side that fails ends the matchup's timing.
fn add_pair(matchup: &mut Matchup, programs: &Programs, count: u32) -> Result<()> {
    let (jobs, unsolved) = next_jobs(matchup)?;
    let mut tries = Vec::new();
    for _ in 0..count {
        match time_undisturbed(matchup, &jobs, programs)? {
            Ok(timed) if jobs.is_empty() || time_of(&timed).ratio().is_normal() => {
                tries.push(timed);
                continue;
            }
            Ok(_) => {}
            Err((side, trial)) => matchup.checked.note_fault(side, &trial),
        }
        (matchup.plan, matchup.has_failed_timing) = (None, true);
        return Ok(());
    }
    if let Some(job) =
        tries.iter().flatten().next().filter(|_| matchup.pairing.solvers.new.is_users_own())
        && let Some(first_ns) = job.first_solve_ns
    {
        matchup.first_solves.add(first_ns, job.solve_ns);
    }
    // Each run of a command is a new process, whose peak may be one that no checked run has reached.
    if matchup.pairing.solvers.both(|solver| solver.nature().is_timed_whole) {
        for job in tries.iter().flatten() {
            let peaks = matchup.checked.timed_peaks;
            matchup.checked.timed_peaks =
                Sides::from_fn(|side| peaks[side].max(job.resident_bytes[side]));
        }
    }
    matchup.timing.solves += tries.iter().flatten().map(|job| job.solves).sum::<u64>();
    if matchup.plan.as_ref().is_some_and(|plan| matches!(plan.seeds, Seeds::Same(_))) {
        matchup.repeated.add(tries);
        matchup.timing.pairs = matchup.repeated.own_times();
    } else {
        let solved = time_of(&tries.concat());
        matchup.timing.pairs.push(Sides::from_fn(|side| {
            solved[side] / f64::from(count) + unsolved.iter().map(|cost| cost[side]).sum::<f64>()
        }));
    }
    matchup.seeds_timed += jobs.len() + unsolved.len();
    Ok(())
}

/// The jobs of the next pair, and the costs of its seeds that only one side solves.
fn next_jobs(matchup: &mut Matchup) -> Result<(Vec<Job>, Vec<Sides<f64>>)> {
    let (mut jobs, mut unsolved) = (Vec::new(), Vec::new());
    match matchup.plan.as_ref().map(|plan| (plan, &plan.seeds)) {
        None => {}
        Some((plan, Seeds::Same(seeds))) => {
            jobs.extend(seeds.iter().map(|&seed| plan.job(&matchup.checked, seed)));
            if matchup.checked.abilities.both(|can| can.sizes_own_batch) {
                let batches = plan::batches_after(&matchup.timing.pairs);
                jobs.iter_mut().for_each(|job| job.solves = Sides { old: batches, new: batches });
            }
        }
        Some((_, &Seeds::New(count))) => {
            let first = matchup.timing.pairs.len() * count;
            if matchup.checked.runs.len() < first + count {
                // Each check starts two processes, so quick seeds are checked many at a time.
                let at_once =
                    matchup.checked.seeds_within(plan::SHORTEST_BATCH_NS * 4.0).clamp(count, 32);
                matchup.check(first + at_once)?;
            }
            let (Some(plan), checked) = (&matchup.plan, &matchup.checked) else {
                return Ok((jobs, unsolved));
            };
            for (seed, runs) in (0..).zip(&checked.runs).skip(first).take(count) {
                match runs.both(|run| run.succeeded()) {
                    true => jobs.push(plan.job(checked, seed)),
                    false => unsolved.extend(plan::cost_of_unsolved(runs)),
                }
            }
            matchup.timing.is_exhausted = first + 2 * count > MOST_SEEDS || !checked.can_go_on();
        }
    }
    Ok((jobs, unsolved))
}

/// Times `jobs` by the matchup's schedule. Two programs whose data only just fits a cache push each other
/// out of it, which can distort their ratio. So the first pair is held against the times of each side
/// alone, and if it proves far slower every time, the matchup takes long turns from then on.
fn time_undisturbed(
    matchup: &mut Matchup,
    jobs: &[Job],
    programs: &Programs,
) -> Result<OrFault<Try>> {
    let Some(schedule) = matchup.plan.as_ref().map(|plan| plan.schedule) else {
        return Ok(Ok(Try::new()));
    };
    matchup.tries += 1;
    let time = |schedule| Pair::new(matchup, schedule, programs, matchup.tries as usize).time(jobs);
    let first = time(schedule)?;
    // A benchmark's own timer shows only once it has had to wait for its rival.
    let obstacle = first.iter().flatten().find_map(|job| job.obstacle);
    if matchup.tries == 1 && obstacle.is_some() && schedule != Schedule::AllCores {
        let alone = time(Schedule::AllCores)?;
        matchup.checked.obstacle = obstacle;
        matchup.reschedule(Schedule::AllCores);
        return Ok(alone);
    }
    let checked_alone =
        Sides::from_fn(|side| jobs.iter().map(|job| job.alone_ns[side]).sum::<f64>());
    let is_close = matches!(schedule, Schedule::ShortTurns | Schedule::SharedCore);
    let is_slowed = |timed: &OrFault<Try>, alone| {
        timed.as_ref().is_ok_and(|it| plan::is_slowed_by_rival(time_of(it), alone))
    };
    if matchup.tries > 1 || !is_close || !is_slowed(&first, checked_alone) {
        return Ok(first);
    }
    // The machine's own speed can change between any two timings, so the two ways take turns.
    let mut alone = Try::new();
    for _ in 0..TIMINGS_ALONE {
        alone = match time(Schedule::LongTurns)? {
            Ok(timed) => timed,
            fault => return Ok(fault),
        };
        if !is_slowed(&first, time_of(&alone)) || !is_slowed(&time(schedule)?, time_of(&alone)) {
            return Ok(first);
        }
    }
    matchup.reschedule(Schedule::LongTurns);
    Ok(Ok(alone))
}
