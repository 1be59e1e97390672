//! What a verdict does not cover, and what would settle the rows that are still open.

use tourlab_builds::CodeChange;
use tourlab_protocol::SolverCard;
use tourlab_records::{Comparison, Presence, Verdict};

use super::contest::Contest;
use super::globs;
use super::layouts::Layouts;
use super::matchup::{Matchup, by_solver};
use super::settings::Settings;
use super::wording::{self, distinct, list};
use crate::decide::checked::Run;
use crate::decide::memory;
use crate::decide::timing::SOLVES_TO_MEET_RARE_COSTS;
use crate::thresholds::ThresholdRule;
use crate::{Contender, Suite};

/// Fills in `not_run`, `untested` and `advice` of a comparison whose rows match `matchups`.
pub(super) fn add(
    contest: &Contest,
    suite: &Suite,
    settings: &Settings,
    matchups: &[Matchup],
    layouts: &Layouts,
    comparison: &mut Comparison,
) {
    let mut untested = Vec::new();
    let untimed =
        matchups.iter().filter(|matchup| matchup.stands_alone() && matchup.plan.is_none());
    if let untimed @ [_, ..] = &distinct(untimed.map(Matchup::name))[..] {
        untested.push(format!("No pairs were timed for {}.", list(untimed)));
    }
    comparison.not_run.extend(matchups.iter().filter(|it| is_uncompared(it)).map(Matchup::name));
    let unweighed = matchups.iter().filter(|matchup| {
        matchup.stands_alone()
            && !matchup.pairing.solvers.new.nature().has_iterations
            && !matchup.checked.has_fault()
            && memory::peaks(&matchup.checked).is_none()
    });
    if let unweighed @ [_, ..] = &distinct(unweighed.map(Matchup::name))[..] {
        untested.push(format!("Memory was not compared for {}.", list(unweighed)));
    }
    let timed = matchups.iter().filter(|matchup| matchup.plan.is_some());
    for matchup in timed.clone().filter(|matchup| matchup.first_solves.stand_out()) {
        let judged =
            if matchup.is_slower_at_first() { "first, which is slower" } else { "later ones" };
        untested.push(format!(
            "{} takes far longer for its first solve in a process than for the later ones, as if it \
             remembered answers. Its row is of the {judged}.",
            matchup.name()
        ));
    }
    if comparison.regressions.is_empty() {
        untested.extend(on_rare_costs(matchups));
    }
    for why in distinct(timed.clone().filter_map(wording::why_in_turn).map(String::from)) {
        let affected = timed.clone().filter(|matchup| wording::why_in_turn(matchup) == Some(&why));
        let names = list(&distinct(affected.map(Matchup::name)));
        untested
            .push(format!("The sides of {names} were timed in turn, which is less exact: {why}."));
    }
    untested.extend(distinct(timed.filter_map(|matchup| layouts.handicap(matchup.pairing)).map(|(why, allowance)| {
        format!(
            "Layouts were not shuffled: {why}. Its intervals are {}% wider each way, for the luck \
             of where the code lies.",
            allowance * 100.0
        )
    })));
    comparison.untested.splice(0..0, untested);
    add_coverage(contest, suite, settings, matchups, comparison);
    comparison.advice = advice(matchups, comparison);
}

/// Says where there were too few solves for an interval to cover a rare cost.
fn on_rare_costs(matchups: &[Matchup]) -> Vec<String> {
    let mut remarks = Vec::new();
    for matchup in matchups.iter().filter(|it| it.plan.is_some() && it.timing.awaits_delay()) {
        remarks.push(format!(
            "{} had a long delay in one of its runs for the table. It has no upper bound until \
             {SOLVES_TO_MEET_RARE_COSTS} timed solves show how often that happens.",
            matchup.name()
        ));
    }
    for solver in by_solver(matchups) {
        let solves: u64 = solver.iter().map(|(_, timing)| timing.solves).sum();
        if solves < SOLVES_TO_MEET_RARE_COSTS {
            let label = matchups[solver[0].0].pairing.label();
            remarks.push(format!(
                "Only {solves} solves of {label} were timed, so its intervals do not cover a rare cost that none of them met."
            ));
        }
    }
    remarks
}

/// Whether nothing at all is known of how the new side compares, which a pass must say in its headline.
fn is_uncompared(matchup: &Matchup) -> bool {
    let checked = &matchup.checked;
    let is_cut_short = checked.runs.iter().all(|runs| runs.both(Run::timed_out));
    matchup.stands_alone()
        && matchup.plan.is_none()
        && (is_cut_short || checked.faults.old.is_some())
}

/// Likewise for a comparison by instructions.
pub(super) fn add_for_instructions(
    contest: &Contest,
    suite: &Suite,
    settings: &Settings,
    matchups: &[Matchup],
    comparison: &mut Comparison,
) {
    let limits = "Time, heap, threads and all seeds but the first were not compared, and nor was \
                  any program that is not built for the target. Gate those without --target.";
    comparison.untested.push(limits.to_owned());
    add_coverage(contest, suite, settings, matchups, comparison);
}

/// The solvers and cases that were left out, and the thresholds that were moved.
fn add_coverage(
    contest: &Contest,
    suite: &Suite,
    settings: &Settings,
    matchups: &[Matchup],
    comparison: &mut Comparison,
) {
    let hello = contest.builds.new.worker.as_ref().map(|worker| &worker.hello);
    let (solvers, variants) = hello.map(|it| (&*it.solvers, &*it.variants)).unwrap_or_default();
    let not_run = changed_and_not_run(solvers, contest, matchups);
    let mut untested = Vec::new();
    let changed = match contest.code {
        Some(CodeChange::Unknown(_)) => "may have changed",
        _ => "changed",
    };
    if !not_run.is_empty() {
        untested.push(format!("No case ran {}, whose code {changed}.", not_run.join(", ")));
    }
    comparison.not_run.extend(not_run);
    // These share code with the solvers, and nobody optimises them, so they stay out of the verdict.
    if let variants @ [_, ..] = &changed_and_not_run(variants, contest, matchups)[..] {
        let names = variants.join(", ");
        untested.push(format!("No case ran the studies' own {names}, whose code {changed}."));
    }
    for (presence, lacks) in [(Presence::New, "the old side"), (Presence::Removed, "the new side")]
    {
        let alone = comparison.solvers.iter().filter(|solver| solver.presence == presence);
        let names: Vec<_> = alone.map(|solver| solver.solver.clone()).collect();
        if !names.is_empty() {
            untested.push(format!("Not compared, since {lacks} lacks it: {}.", list(&names)));
        }
    }
    let unmet = suite.unmet_needs.iter().map(|solver| solver.label.clone());
    if let unmet @ [_, ..] = &distinct(unmet)[..] {
        untested.push(format!("This processor cannot run {}.", list(unmet)));
    }
    if suite.cases_left_out > 0 {
        let (left_out, all) = (suite.cases_left_out, suite.cases_left_out + suite.cases.len());
        untested.push(format!("--case or --skip left out {left_out} of the {all} cases."));
    }
    for rule in &settings.rules {
        let is_used = |matchup: &Matchup| {
            !matchup.is_identical && rule.covers(&matchup.pairing.solvers.new.choice, matchup.case)
        };
        let unmatched =
            [globs::unknown_solver(rule, contest, suite), globs::unknown_case(rule, suite)];
        untested.extend(unmatched.into_iter().flatten().map(|mistake| mistake + "."));
        untested.extend(matchups.iter().any(is_used).then(|| describe_rule(rule)));
    }
    if let Some(CodeChange::Unknown(why)) = &contest.code {
        untested
            .push(format!("The machine code was not compared, so every solver was run: {why}."));
    }
    comparison.untested.splice(0..0, untested);
}

/// Those of `cards` that both workers have, that are not shown to be the same code, and that have no matchup.
fn changed_and_not_run(
    cards: &[SolverCard],
    contest: &Contest,
    matchups: &[Matchup],
) -> Vec<String> {
    let Some(code) = &contest.code else { return Vec::new() };
    let mut names = Vec::new();
    for card in cards {
        let (problem, name) = (&*card.problem, &*card.name);
        let is_run = matchups.iter().any(|matchup| {
            let run = matchup.pairing.solvers.new.choice.name();
            matchup.case.task.problem() == problem && run == name
        });
        let is_on_both_sides = contest
            .builds
            .old
            .worker
            .as_ref()
            .is_some_and(|it| it.hello.card(problem, name).is_some());
        if is_on_both_sides && !is_run && !code.spares(problem, name) {
            let is_ambiguous = cards.iter().filter(|other| other.name == name).count() > 1;
            names.push(if is_ambiguous { format!("{name} ({problem})") } else { name.to_owned() });
        }
    }
    names
}

fn describe_rule(rule: &ThresholdRule) -> String {
    let solver = rule.solver.as_deref().unwrap_or("every solver");
    let case = rule.case.as_deref().unwrap_or("every case");
    let mut limits = Vec::new();
    let counts = rule.counts.iter().map(|limit| (limit.event.words(), Some(limit.rise)));
    for (figure, threshold) in [("time", rule.time), ("heap", rule.heap)].into_iter().chain(counts)
    {
        // Rounded, since a hundred times a fraction may not be the number that was typed.
        limits.extend(threshold.map(|it| format!("{}% for {figure}", (it * 1e6).round() / 1e4)));
    }
    let reason = if rule.reason.is_empty() { String::new() } else { format!(" ({})", rule.reason) };
    let limits = limits.join(" and ");
    format!("tourlab.toml gives {solver} on {case} a threshold of {limits}{reason}.")
}

/// A sentence for each cause of an open row. A row that has already failed needs none.
fn advice(matchups: &[Matchup], comparison: &Comparison) -> Vec<String> {
    let mut advice = Vec::new();
    for (matchup, row) in matchups.iter().zip(&comparison.rows) {
        let checked = &matchup.checked;
        let solvers = &matchup.pairing.solvers;
        let lacks_metric = solvers.new.program.as_ref().is_some_and(|it| it.metrics().is_empty());
        if row.regressed && solvers.both(Contender::has_answers) && lacks_metric {
            advice.push(
                "If the search has changed, declare a metric that counts its steps. The inputs are then judged as a set.",
            );
        }
        let is_settled = row.verdict != Verdict::Inconclusive || row.regressed || matchup.is_in_set;
        if is_settled || checked.faults.new.is_some() {
            continue;
        }
        advice.push(if checked.faults.old.is_some() {
            "Where the old side fails, compare with a revision that works."
        } else if checked.doubt.is_some() {
            "Where a program claims far less time than passed, have it time all of its work."
        } else if matchup.has_failed_timing {
            "Where a side reports no time, have it read a finer clock."
        } else if matchup.plan.is_none() {
            "Where hardly a seed is solved by both sides, raise --timeout or --max-nodes, or --skip the case."
        } else if checked.search_differs && !checked.is_fixed {
            "Where the search changed, the seeds' luck widens the interval; a longer --max-time tries more of them."
        } else if checked.is_parallel() {
            "Where a parallel program is timed, all of their cores must be free of other work."
        } else {
            "Where noise leaves a time open, try a longer --max-time, fewer cases or a quieter machine."
        });
    }
    distinct(advice.into_iter().map(String::from))
}
