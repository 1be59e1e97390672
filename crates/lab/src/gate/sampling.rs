//! Timing rounds of pairs until the verdicts stand.

use std::time::{Duration, Instant};

use tourlab_records::{Basis, Verdict};

use super::cell::{Cell, Pairing};
use super::layouts::{Layouts, Programs};
use super::mean::{self, Mean, Timed};
use super::pair::{OrFault, Pair};
use super::plan::Plan;
use super::sequential::{Design, Evidence, Terms};
use crate::sides::Sides;
use crate::{Progress, Result, stats};

const TIME_PER_CELL: Duration = Duration::from_secs(2);
const LEAST_TIME: Duration = Duration::from_secs(8);
const MOST_TIME: Duration = Duration::from_secs(20);
/// How much longer the gate goes on with the ratios that lean to `slower`, unless the user has set
/// a time. To stop there would let a regression pass for want of a few more pairs.
const OVERTIME: Duration = Duration::from_secs(30);
/// How far whole solves may stray from short samples before those are distrusted.
const MOST_DISAGREEMENT: f64 = 1.15;
const CONFIRMATIONS: usize = 4;
/// The most pairs of processes that a cell is timed in on one pair of layouts.
const MOST_TRIES: usize = 5;

/// Which of the open ratios still get pairs.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// All of them.
    Regular,
    /// Those that lean to `slower`.
    Overtime,
    /// Those that have not had a first look.
    Closing,
}

pub(super) struct Sampler<'a> {
    /// Each pairing, and its mean over its cases.
    pub means: Vec<(&'a Pairing<'a>, Mean)>,
    design: &'a Design,
    layouts: &'a Layouts<'a>,
    progress: &'a dyn Progress,
    rounds: usize,
}

impl<'a> Sampler<'a> {
    pub fn new(
        pairings: &'a [Pairing<'a>],
        design: &'a Design,
        layouts: &'a Layouts<'a>,
        progress: &'a dyn Progress,
    ) -> Self {
        let means = pairings.iter().map(|pairing| (pairing, Mean::default())).collect();
        Self { means, design, layouts, progress, rounds: 0 }
    }

    /// Times pairs until every ratio has a verdict, or has had its first look and the time is up.
    pub fn sample(&mut self, cells: &mut [Cell], max_time: Option<Duration>) -> Result<()> {
        let timed = cells.iter().filter(|cell| cell.plan.is_some()).count();
        if timed == 0 {
            return Ok(());
        }
        self.progress.stage("timing pairs", 0);
        let usual = (TIME_PER_CELL * timed as u32).clamp(LEAST_TIME, MOST_TIME);
        let began = Instant::now();
        while self.round(cells, Phase::Regular)? {
            // Once the gate has failed, more pairs cannot change that, and someone is waiting.
            let has_failed = max_time.is_none() && self.has_found_slowdown(cells);
            let is_over = has_failed || began.elapsed() >= max_time.unwrap_or(usual);
            if is_over && self.have_all_looked(cells) {
                break;
            }
        }

        let began = Instant::now();
        while max_time.is_none()
            && began.elapsed() < OVERTIME
            && !self.has_found_slowdown(cells)
            && self.round(cells, Phase::Overtime)?
        {}
        while self.round(cells, Phase::Closing)? {}

        for cell in cells.iter_mut() {
            if are_samples_misleading(cell)? {
                let whole = Plan::whole_solves(&cell.checked);
                self.start_over(cell, Some(whole));
            }
        }
        while self.round(cells, Phase::Closing)? {}
        Ok(())
    }

    fn have_all_looked(&self, cells: &[Cell]) -> bool {
        cells.iter().all(|cell| cell.plan.is_none() || cell.evidence.estimate.is_some())
    }

    fn has_found_slowdown(&self, cells: &[Cell]) -> bool {
        cells.iter().any(|cell| is_slower(cell, self.design))
    }

    /// Gives each cell that needs one a pair, so that a noisy spell spoils little of any one.
    /// Returns whether there was any such cell.
    fn round(&mut self, cells: &mut [Cell], phase: Phase) -> Result<bool> {
        let wanted = self.cells_that_need_a_pair(cells, phase);
        if wanted.is_empty() {
            return Ok(false);
        }
        let began = Instant::now();
        let programs = self.layouts.programs(self.rounds)?;
        let share_of_linking = began.elapsed() / wanted.len() as u32;
        self.rounds += 1;
        for number in wanted {
            self.time_pair(&mut cells[number], &programs, share_of_linking)?;
            self.progress.step(&cells[number].name());
        }
        Ok(true)
    }

    /// A cell needs a pair for its own ratio, or because its solver's mean is waiting for it.
    fn cells_that_need_a_pair(&mut self, cells: &mut [Cell], phase: Phase) -> Vec<usize> {
        let design = self.design;
        let mut wanted = Vec::new();
        for (pairing, mean) in &mut self.means {
            let cases = timed_cases(pairing, cells, design);
            mean.catch_up(&cases, design);
            // Once a case is slower the solver has failed, and its mean is not worth more pairs.
            let has_failed =
                cells.iter().any(|cell| cell.is_of(pairing) && is_slower(cell, design));
            let phase_of_mean = if has_failed { Phase::Closing } else { phase };
            let terms = mean::terms_of(&cases);
            let mean_goes_on = goes_on(&mut mean.evidence, design, terms, phase_of_mean);

            for (number, cell) in cells.iter_mut().enumerate() {
                if cell.is_of(pairing) && cell.plan.is_some() {
                    let is_awaited = mean_goes_on && cell.evidence.pairs() == mean.evidence.pairs();
                    let terms = cell.terms(design);
                    if goes_on(&mut cell.evidence, design, terms, phase) || is_awaited {
                        wanted.push(number);
                    }
                }
            }
        }
        wanted
    }

    /// A side that fails ends the cell's timing.
    fn time_pair(&mut self, cell: &mut Cell, programs: &Programs, worth: Duration) -> Result<()> {
        let Some(plan) = &cell.plan else { return Ok(()) };
        match median_of_tries(cell, plan, programs, worth)? {
            Ok(times) if times.ratio().ln().is_finite() => {
                cell.evidence.add(times.ratio().ln(), self.design, cell.terms(self.design));
                cell.old_times_ns.push(times.old);
                return Ok(());
            }
            Ok(_) => {}
            Err((side, trial)) => cell.checked.note_fault(side, &trial),
        }
        cell.has_failed_timing = true;
        self.start_over(cell, None);
        Ok(())
    }

    /// Throws a cell's pairs away, and with them its solver's mean, of which they were a part.
    fn start_over(&mut self, cell: &mut Cell, plan: Option<Plan>) {
        (cell.plan, cell.evidence, cell.old_times_ns) = (plan, Evidence::default(), Vec::new());
        for (_, mean) in self.means.iter_mut().filter(|(pairing, _)| cell.is_of(pairing)) {
            *mean = Mean::default();
        }
    }
}

/// Times a cell's next pair, again and again in fresh processes while the time is `worth` it.
///
/// A round of few cells would otherwise be nearly all linking. Most of the noise comes from the
/// machine and from where a process was loaded, so several tries on the same layouts remove much of
/// it. They share the luck of those layouts, and therefore count as one pair.
fn median_of_tries(
    cell: &Cell,
    plan: &Plan,
    programs: &Programs,
    worth: Duration,
) -> Result<OrFault<Sides<f64>>> {
    let (began, number) = (Instant::now(), cell.evidence.pairs());
    // Each sample serves two pairs running, once with each side first.
    let pieces = &plan.samples[number / 2 % plan.samples.len()];
    let mut tries = Vec::new();
    loop {
        match Pair::new(cell, programs, number + tries.len()).time(pieces)? {
            Ok(times) => tries.push(times),
            Err(fault) => return Ok(Err(fault)),
        }
        let with_one_more = began.elapsed().mul_f64(1.0 + 1.0 / tries.len() as f64);
        if tries.len() == MOST_TRIES || with_one_more > worth {
            break;
        }
    }
    let old = stats::median(tries.iter().map(|times| times.old));
    let log_ratio = stats::median(tries.iter().map(|times| times.ratio().ln()));
    Ok(Ok(Sides { old, new: old * log_ratio.exp() }))
}

/// Whether a ratio gets another pair. One that is open and gets none has its last look.
fn goes_on(evidence: &mut Evidence, design: &Design, terms: Terms, phase: Phase) -> bool {
    if evidence.is_settled {
        return false;
    }
    if phase == Phase::Regular || !evidence.can_stop(design) {
        return true;
    }
    if phase == Phase::Overtime && evidence.leans_slower(design, terms) {
        return true;
    }
    evidence.stop(design, terms);
    false
}

fn is_slower(cell: &Cell, design: &Design) -> bool {
    let verdict = cell.evidence.estimate.map(|it| cell.terms(design).verdict(it));
    verdict == Some(Verdict::Slower)
}

/// The cells of a pairing that are timed.
pub(super) fn timed_cases<'c>(
    pairing: &Pairing,
    cells: &'c [Cell],
    design: &Design,
) -> Vec<Timed<'c>> {
    let timed = cells.iter().filter(|cell| cell.is_of(pairing) && cell.plan.is_some());
    timed.map(|cell| (&cell.evidence, cell.terms(design))).collect()
}

/// A short sample sees only how a search begins. It misleads if whole solves keep telling another
/// story: first those of the check, and then several pairs that are timed to make sure.
fn are_samples_misleading(cell: &Cell) -> Result<bool> {
    let is_short = cell.plan.as_ref().is_some_and(|plan| plan.basis == Basis::Sample);
    let (Some(sampled), Some((_, checked))) =
        (cell.evidence.estimate.filter(|_| is_short), cell.checked.solved().next())
    else {
        return Ok(false);
    };
    let direction = stray(checked.map(|run| run.time_ns).ratio(), sampled.ratio);
    if direction.is_eq() {
        return Ok(false);
    }
    let whole = Plan::whole_solves(&cell.checked);
    for number in 0..CONFIRMATIONS {
        let timed = Pair::new(cell, &Programs::default(), number).time(&whole.samples[0])?;
        if timed.is_ok_and(|times| stray(times.ratio(), sampled.ratio) != direction) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether the ratio of whole solves lies well below that of the samples, near it, or well above.
fn stray(whole: f64, sampled: f64) -> std::cmp::Ordering {
    if whole > sampled * MOST_DISAGREEMENT {
        std::cmp::Ordering::Greater
    } else if whole < sampled / MOST_DISAGREEMENT {
        std::cmp::Ordering::Less
    } else {
        std::cmp::Ordering::Equal
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_ratio_that_leans_to_slower_gets_overtime() {
        let (design, terms) = (
            Design::new(1, 0.99),
            Terms { threshold: 0.005, seed_luck: 1.0, layout_allowance: 0.0 },
        );
        let goes_on_at = |centre: f64, phase| {
            let mut evidence = Evidence::default();
            while !evidence.can_stop(&design) {
                let noise = if evidence.pairs() % 2 == 0 { 0.2 } else { -0.2 };
                evidence.add(centre + noise, &design, terms);
            }
            goes_on(&mut evidence, &design, terms, phase)
        };
        assert!(goes_on_at(0.0, Phase::Regular) && goes_on_at(0.1, Phase::Overtime));
        assert!(!goes_on_at(0.0, Phase::Overtime) && !goes_on_at(-0.1, Phase::Overtime));
        assert!(!goes_on_at(0.1, Phase::Closing));

        // Three pairs in four are 0.8% slower, which is within the band and short of proof.
        let mut slight = Evidence::default();
        for pair in 0..24 {
            slight.add(if pair % 4 == 0 { -0.02 } else { 0.008 }, &design, terms);
        }
        assert!(goes_on(&mut slight, &design, terms, Phase::Overtime));
    }
}
