//! The order of the gate's steps, from two builds to a comparison.

use std::collections::HashMap;

use tourlab_records::{Comparison, Profile, Records, ResultRow, Status};

use super::contest::Contest;
use super::layouts::Layouts;
use super::matchup::{Matchup, by_solver};
use super::same_program::{self, Sameness};
use super::separation::{Run, Separation};
use super::settings::Settings;
use super::{
    benchmarks, counts, explain, globs, instructions, remarks, revisions, rollup, rounds, rows,
    seeds, sets, wording,
};
use crate::cores::Cores;
use crate::decide::findings::Judge;
use crate::decide::plan::Plan;
use crate::decide::sampling::Sampling;
use crate::decide::timing::{Terms, Timing, band_of, has_long_delay};
use crate::input_task::file_of;
use crate::stats::CONFIDENCE;
use crate::{Contender, Progress, Result, Suite};

/// What a run of the gate gives.
pub(crate) struct Findings {
    pub comparison: Comparison,
    profiles: Vec<Profile>,
    /// The case and solver of each output that passed alone and proved wrong beside the old side's, and why.
    refuted: Vec<(String, String, String)>,
}

impl Contest<'_> {
    /// Fails unless each side runs its own program. The gate does this first, and a caller may do it
    /// before it spends any time on measuring.
    pub fn refuse_shared_files(&self, suite: &Suite) -> Result<()> {
        let separation = Separation::of(self.builds, suite);
        separation.check_builds()?;
        for case in &suite.cases {
            for pairing in self.pairings.iter().filter(|it| it.meets_on(case)) {
                let runs = pairing
                    .solvers
                    .map(|solver| Run { name: solver.label(), input: file_of(case) });
                separation.check_runs(runs, pairing.rehearsals(case)?.map(|it| &**it))?;
            }
        }
        Ok(())
    }

    /// Runs the gate, and adds its comparison and its profiles to `records`.
    pub fn run_into(
        &self,
        suite: &Suite,
        settings: &Settings,
        records: &mut Records,
        progress: &dyn Progress,
    ) -> Result<()> {
        globs::refuse_mistyped_limits(self, suite, settings)?;
        if self.pairings.iter().any(|pairing| pairing.solvers.new.is_foreign()) {
            return instructions::run_into(self, suite, settings, records, progress);
        }
        let Findings { comparison, profiles, refuted } =
            self.run(suite, settings, &records.results, progress)?;
        for (case, solver, flaw) in refuted {
            let is_own = |row: &&mut ResultRow| (&row.case, &row.solver) == (&case, &solver);
            for row in records.results.iter_mut().filter(is_own) {
                *row = row.without_figures(Status::Wrong, &flaw);
            }
        }
        records.comparison = Some(comparison);
        records.profiles.extend(profiles);
        Ok(())
    }

    /// Any `earlier` runs of the new side are no part of a ratio, but a delay in them is followed up.
    pub(crate) fn run(
        &self,
        suite: &Suite,
        settings: &Settings,
        earlier: &[ResultRow],
        progress: &dyn Progress,
    ) -> Result<Findings> {
        self.refuse_shared_files(suite)?;
        let cores = Cores::quietest_first();
        let mut matchups = self.matchups(suite, settings, &cores);
        let mut comparison = self.opening.clone();
        self.check(&mut matchups, suite, &mut comparison.untested, progress)?;
        benchmarks::find_edited_sources(self.builds, &mut matchups);
        sets::find_changed_commands(&mut matchups);
        let sets = sets::judge(&mut matchups, settings.max_time, self.machine, progress)?;
        let success_test = seeds::success_test(&matchups);
        if !settings.refines {
            seeds::add_for_success(
                &mut matchups,
                &success_test,
                settings.max_time,
                self.machine,
                progress,
            )?;
            matchups.iter_mut().filter(|it| !it.is_in_set).try_for_each(seeds::add_for_memory)?;
        }

        let (sampling, layouts) = Self::plan(&mut matchups, settings, earlier);
        let cases_by_solver: Vec<_> = by_solver(&matchups).iter().map(Vec::len).collect();
        let judge = Judge::new(&cases_by_solver, CONFIDENCE, layouts.are_shuffled());
        rounds::run(
            &mut matchups,
            (sampling, &judge),
            &layouts,
            (self.machine, cores.lanes()),
            progress,
        )?;

        let mut findings = vec![None; matchups.len()];
        for solver in by_solver(&matchups) {
            let (numbers, timings): (Vec<_>, Vec<_>) = solver.into_iter().unzip();
            for (number, finding) in numbers.into_iter().zip(judge.findings(&timings).cases) {
                findings[number] = Some(finding);
            }
        }
        let layout_allowance =
            matchups.iter().map(|it| it.timing.terms.layout_allowance).fold(0.0, f64::max);
        comparison = Comparison {
            identical: self.is_all_identical(&matchups),
            threshold: settings.thresholds.time,
            heap_threshold: Some(settings.thresholds.heap),
            band: band_of(settings.thresholds.time) + layout_allowance,
            confidence: CONFIDENCE,
            layouts: layouts.kind(layout_allowance),
            layout_allowance,
            rows: matchups
                .iter()
                .zip(findings)
                .map(|(it, found)| rows::of(it, found, settings))
                .collect(),
            ..comparison
        };
        if comparison.identical {
            comparison.untested.extend(revisions::remark_on_unread(self.builds));
        }
        explain::add_causes(&matchups, &mut comparison.rows, settings.counters, progress)?;
        let mut profiles = Vec::new();
        if settings.profiles {
            profiles = explain::profile_changes(&matchups, &mut comparison, progress)?;
        }
        rollup::judge(&self.pairings, &matchups, (&judge, &success_test), &sets, &mut comparison);
        counts::hold_to_limits(&matchups, settings, &mut comparison, progress)?;
        remarks::add(self, suite, settings, &matchups, &layouts, &mut comparison);

        let mut refuted = Vec::new();
        for matchup in &matchups {
            let (case, solver) = (matchup.case.id.clone(), matchup.pairing.label().to_owned());
            refuted.extend(matchup.checked.other_output.clone().map(|flaw| (case, solver, flaw)));
        }
        Ok(Findings { comparison, profiles, refuted })
    }

    /// Runs the suite's seeds, and drops the matchups that both sides refuse or that compare nothing.
    fn check(
        &self,
        matchups: &mut Vec<Matchup>,
        suite: &Suite,
        untested: &mut Vec<String>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let needs_check = |matchup: &Matchup| {
            !matchup.is_identical || matchup.pairing.solvers.either(Contender::is_users_own)
        };
        let to_check = matchups.iter().filter(|matchup| needs_check(matchup)).count();
        if to_check > 0 {
            progress.stage("checking both sides", to_check);
        }
        for mut matchup in std::mem::take(matchups) {
            if !needs_check(&matchup) {
                matchups.push(matchup);
                continue;
            }
            let rehearsals = matchup.pairing.rehearsals(matchup.case)?;
            let gap = rehearsals.old.gap.as_ref().or(rehearsals.new.gap.as_ref());
            let remark = gap.map(|gap| wording::not_seen_whole(matchup.pairing.label(), gap));
            let on_data = revisions::remark_on_data(self.builds, matchup.case, &rehearsals.new);
            let on_missed = revisions::remark_on_missed(self.builds.new, &rehearsals.new);
            for remark in [remark, on_data, on_missed] {
                untested.extend(remark.filter(|remark| !untested.contains(remark)));
            }
            let sameness = Sameness::of(&matchup, rehearsals.map(|it| &**it));
            matchup.is_identical = false;
            matchup.check(suite.runs_of(matchup.case) as usize)?;
            // Temporary files with names of their own do no harm, but one of a fixed name would be shared.
            if !rehearsals.old.temporary_files.is_disjoint(&rehearsals.new.temporary_files) {
                matchup.checked.abilities.new.can_overlap = false;
            }
            progress.step(&matchup.name());
            match sameness {
                Sameness::Elsewhere if !matchup.checked.has_fault() => untested.push(format!(
                    "{} was not compared: it opens no file of its revision, so both sides ran the \
                     same program. Start it by a path within the project, such as ./NAME.",
                    matchup.name()
                )),
                _ if matchup.checked.is_unsupported() => {}
                Sameness::Same
                    if self.takes_shortcut && same_program::is_borne_out(&mut matchup)? =>
                {
                    matchups.push(matchup.into_identical())
                }
                _ => matchups.push(matchup),
            }
        }
        Ok(())
    }

    /// Decides what the pairs of each matchup will time, and how the time will be spent.
    fn plan<'m>(
        matchups: &mut [Matchup<'m>],
        settings: &Settings,
        earlier: &[ResultRow],
    ) -> (Sampling, Layouts<'m>) {
        let changed = matchups.iter().filter(|matchup| matchup.stands_alone()).count();
        let sampling = Sampling::new(changed, settings.max_time, settings.refines);
        let changed_searches = seeds::changed_searches(matchups);
        for matchup in matchups.iter_mut().filter(|matchup| matchup.stands_alone()) {
            let search_changed = changed_searches.contains(&matchup.solver_id());
            matchup.plan =
                Plan::new(&matchup.checked, search_changed, sampling.longest_batch_ns(changed));
        }

        let timed: Vec<_> =
            matchups.iter().filter(|it| it.plan.is_some()).map(|it| it.pairing).collect();
        let layouts = Layouts::choose(&timed);
        let mut earlier_ns: HashMap<(&str, &str), Vec<f64>> = HashMap::new();
        for row in earlier.iter().filter(|row| row.status.is_success()) {
            let times_ns = earlier_ns.entry((&row.case, &row.solver)).or_default();
            times_ns.extend(row.time_ns.map(|time_ns| time_ns as f64));
        }
        for matchup in matchups {
            let Some(plan) = &matchup.plan else { continue };
            let terms = Terms {
                threshold: matchup.thresholds.time,
                layout_allowance: layouts.allowance_for(matchup.pairing),
                has_luck: matchup.checked.has_luck(),
            };
            matchup.timing = Timing::new(terms, plan.pair_ns(&matchup.checked));
            let times_ns = earlier_ns.get(&(&*matchup.case.id, matchup.pairing.label()));
            matchup.timing.was_delayed =
                matchup.checked.is_fixed && times_ns.is_some_and(|it| has_long_delay(it));
        }
        (sampling, layouts)
    }
}
