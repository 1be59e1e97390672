//! Which matchups get another pair, and when the gate has seen enough.

use std::time::Duration;

use tourlab_records::Verdict;

use super::findings::{Finding, Judge};
use super::timing::{SOLVES_TO_MEET_RARE_COSTS, Timing};

/// The regular time is the least, and this much more for each further matchup, up to the most.
const TIME_PER_MATCHUP: Duration = Duration::from_millis(400);
const LEAST_TIME: Duration = Duration::from_secs(8);
const MOST_TIME: Duration = Duration::from_secs(60);
/// One matchup may take this many equal shares of the regular time.
const MOST_SHARES_FOR_ONE: u32 = 4;
/// How much longer the gate goes on with what could still fail it, unless the user has set a time.
const OVERTIME: Duration = Duration::from_secs(30);
/// Slow pairs get more overtime: enough for the wanted number of each if the longest overtime allows that,
/// and always enough for the fewest.
const WANTED_PAIRS_OF_OVERTIME: u32 = 32;
const LONGEST_OVERTIME: Duration = Duration::from_secs(90);
const FEWEST_PAIRS_OF_OVERTIME: u32 = 6;
/// Even under a set time, a question is not left open for want of so little more.
const GRACE: Duration = Duration::from_secs(2);
/// With up to this many matchups, an undecided one goes on in overtime until it has so many pairs.
const FEW_MATCHUPS: usize = 2;
const PAIRS_FOR_A_VERDICT: usize = 48;
/// Each side's part of a pair is given no more than this share of its matchup's time.
const BATCHES_OF_A_MATCHUP: f64 = 24.0;

/// The rules for spending one comparison's time.
pub(crate) struct Sampling {
    /// In this time, every ratio without a verdict gets more pairs.
    regular: Duration,
    /// The most of that time that one ratio gets, so that a slow one does not starve the others.
    most_for_one: Duration,
    has_overtime: bool,
    /// Whether a ratio goes on after its verdict, to narrow its interval.
    refines: bool,
    /// When the regular time had passed and every ratio had had its first look.
    overtime_began: Option<Duration>,
}

/// The timings of one solver's cases, each with the number by which the caller knows it.
pub(crate) type Solver<'a> = Vec<(usize, &'a Timing)>;

impl Sampling {
    /// For so many timed `matchups`, within `max_time` if the user has set that.
    pub fn new(matchups: usize, max_time: Option<Duration>, refines: bool) -> Self {
        let more = TIME_PER_MATCHUP.saturating_mul(matchups.saturating_sub(1) as u32);
        let usual = LEAST_TIME.saturating_add(more).min(MOST_TIME);
        let regular = max_time.unwrap_or(usual);
        Self {
            regular,
            most_for_one: (regular / matchups.max(1) as u32).saturating_mul(MOST_SHARES_FOR_ONE),
            has_overtime: max_time.is_none(),
            refines,
            overtime_began: None,
        }
    }

    /// The longest that a batch of quick solves may last, if there are so many `matchups`.
    pub fn longest_batch_ns(&self, matchups: usize) -> f64 {
        self.regular.min(LEAST_TIME).as_nanos() as f64
            / matchups.max(1) as f64
            / BATCHES_OF_A_MATCHUP
    }

    /// The matchups that get a pair in the round that begins after `elapsed`. None do once it is over.
    pub fn next_round(
        &mut self,
        solvers: &[Solver],
        judge: &Judge,
        elapsed: Duration,
    ) -> Vec<usize> {
        let states: Vec<_> = solvers.iter().flat_map(|solver| states_of(solver, judge)).collect();
        // Once the gate has failed, more pairs cannot change that, and someone is waiting.
        let has_failed = self.has_overtime && states.iter().any(|state| state.fails);
        let wanting = |wants: &dyn Fn(&State) -> bool| -> Vec<usize> {
            states
                .iter()
                .filter(|state| state.timing.can_go_on() && wants(state))
                .map(|state| state.number)
                .collect()
        };
        if elapsed < self.regular && !has_failed {
            return wanting(&|state| {
                let has_time =
                    state.timing.spent < self.most_for_one || !state.timing.has_had_first_look();
                self.refines || state.may_hide_rare_cost || state.is_undecided && has_time
            });
        }
        // Every ratio gets its first look, unless the other cases of its solver have vouched for it.
        let unseen = wanting(&|state| {
            !state.timing.has_had_first_look() && (state.is_open || state.has_luck())
        });
        if !unseen.is_empty() || has_failed {
            return unseen;
        }

        let in_overtime = elapsed - *self.overtime_began.get_or_insert(elapsed);
        if !self.has_overtime {
            return wanting(&|state| {
                state.is_open && !self.refines && in_overtime + state.pair_time() < GRACE
            });
        }
        let goes_on = |state: &State| {
            let is_quick =
                state.pair_time() * SOLVES_TO_MEET_RARE_COSTS as u32 <= LEAST_TIME + OVERTIME;
            // A few long programs have had only a handful of pairs, and can afford enough for a verdict.
            let has_too_few_pairs = states.len() <= FEW_MATCHUPS
                && state.is_undecided
                && state.timing.pairs.len() < PAIRS_FOR_A_VERDICT;
            state.is_open
                || state.leans_slower
                || state.may_hide_rare_cost && is_quick
                || has_too_few_pairs
        };
        let round: Duration =
            states.iter().filter(|state| goes_on(state)).map(State::pair_time).sum();
        let overtime = (round * WANTED_PAIRS_OF_OVERTIME)
            .clamp(OVERTIME, LONGEST_OVERTIME)
            .max(round * FEWEST_PAIRS_OF_OVERTIME);
        // To stop at an open case that looks slower would end the gate with a question that more pairs can answer.
        let is_suspect = |state: &State| state.is_open && state.leans_slower;
        wanting(&|state| {
            goes_on(state) && in_overtime < overtime
                || is_suspect(state) && in_overtime < LONGEST_OVERTIME
        })
    }
}

/// Where one matchup stands.
struct State<'a> {
    number: usize,
    timing: &'a Timing,
    /// Whether it, or its solver's mean, is shown to be slower.
    fails: bool,
    is_undecided: bool,
    is_open: bool,
    /// Whether it, or its solver's mean, points to a slowdown that more pairs might prove.
    leans_slower: bool,
    /// Whether its solver has made too few solves for a pass to mean much.
    may_hide_rare_cost: bool,
}

impl State<'_> {
    fn has_luck(&self) -> bool {
        self.timing.terms.has_luck
    }

    fn pair_time(&self) -> Duration {
        self.timing.spent / self.timing.pairs.len().max(1) as u32
    }
}

/// A matchup may stop only on what it showed at its last look, but any doubt since keeps it going.
fn states_of<'a>(solver: &Solver<'a>, judge: &Judge) -> Vec<State<'a>> {
    let timings: Vec<_> = solver.iter().map(|&(_, timing)| timing).collect();
    let at_last_look: Vec<_> = timings.iter().map(|timing| timing.at_last_look()).collect();
    let (now, then) = (judge.findings(&timings), judge.findings(&Vec::from_iter(&at_last_look)));
    let has_few_solves =
        timings.iter().map(|timing| timing.solves).sum::<u64>() < SOLVES_TO_MEET_RARE_COSTS;
    let is_slower =
        |findings: [Finding; 2]| findings.iter().all(|it| it.verdict == Verdict::Slower);
    let mut states = Vec::new();
    for (place, &(number, timing)) in solver.iter().enumerate() {
        let own = [now.cases[place], then.cases[place]];
        let is_undecided = !timing.has_had_first_look()
            || own.iter().any(|it| it.verdict == Verdict::Inconclusive);
        let leans_slower = own.iter().any(|it| it.leans_slower || it.verdict == Verdict::Slower)
            && !is_slower(own);
        states.push(State {
            number,
            timing,
            fails: is_slower(own) || is_slower([now.mean, then.mean]),
            is_undecided,
            is_open: own.iter().any(|finding| finding.is_open),
            leans_slower: leans_slower || is_undecided && now.mean.leans_slower,
            may_hide_rare_cost: has_few_solves && !is_slower(own),
        });
    }
    states
}

#[cfg(test)]
mod tests {
    use super::super::timing::Terms;
    use super::*;
    use crate::sides::Sides;

    /// Samples a command whose pairs take `pair_ms` and have these ratios, and gives its pairs and finding.
    fn sample(
        pair_ms: u64,
        max_time: Option<u64>,
        mut ratio: impl FnMut(usize) -> f64,
    ) -> (usize, Finding) {
        let pair = Duration::from_millis(pair_ms);
        let mut timing =
            Timing::new(Terms { threshold: 0.005, ..Terms::default() }, pair.as_nanos() as f64);
        let mut sampling = Sampling::new(1, max_time.map(Duration::from_secs), false);
        let judge = Judge::new(&[1], 0.99, false);
        while !sampling.next_round(&[vec![(0, &timing)]], &judge, timing.spent).is_empty() {
            timing.pairs.push(Sides { old: 1.0, new: ratio(timing.pairs.len()) });
            (timing.solves, timing.spent) = (timing.solves + 1, timing.spent + pair);
        }
        (timing.pairs.len(), judge.findings(&[&timing]).cases[0])
    }

    fn swinging(centre: f64, spread: f64) -> impl Fn(usize) -> f64 {
        move |pair| centre + if pair % 2 == 0 { spread } else { -spread }
    }

    #[test]
    fn a_long_program_is_settled_in_six_pairs() {
        for (ratio, verdict) in [(1.02, Verdict::Slower), (1.0, Verdict::Unchanged)] {
            let (pairs, finding) = sample(20_000, None, swinging(ratio, 0.001));
            assert_eq!((pairs, finding.verdict), (6, verdict));
        }
    }

    #[test]
    fn a_quick_program_runs_often_enough_to_show_a_rare_cost() {
        for pair_ms in [50, 375] {
            let (pairs, _) = sample(pair_ms, None, |_| 1.0);
            let chance_of_a_miss = 0.95_f64.powi(pairs as i32);
            assert!(chance_of_a_miss < 0.01, "{pairs}");
        }
        let (_, finding) = sample(50, None, |pair| if pair % 20 == 19 { 21.0 } else { 1.0 });
        assert_eq!(finding.verdict, Verdict::Slower);
    }

    #[test]
    fn a_rare_cost_that_is_slow_to_prove_gets_the_longest_overtime() {
        let (pairs, finding) = sample(100, None, |pair| if pair % 32 == 31 { 21.0 } else { 1.0 });
        assert!(pairs > 380 && finding.verdict == Verdict::Slower, "{pairs}");
    }

    #[test]
    fn only_what_could_still_fail_gets_overtime() {
        let (pairs, bounded) = sample(50, None, swinging(1.0, 0.1));
        assert_eq!((pairs, bounded.verdict, bounded.is_open), (160, Verdict::Inconclusive, false));
        let (pairs, leaning) = sample(50, None, swinging(1.02, 0.1));
        assert!(pairs > 160 && leaning.verdict == Verdict::Slower, "{pairs}");
        let (pairs, wide) = sample(50, None, swinging(1.0, 0.5));
        assert!(pairs > 160 && !wide.is_open, "{pairs}");
    }

    #[test]
    fn running_out_of_time_leaves_the_case_open_and_never_passes_it() {
        for (pair_ms, max_time, expected_pairs) in
            [(1000, Some(0), 7), (1000, None, 40), (5000, None, 24), (60_000, None, 12)]
        {
            let (pairs, finding) = sample(pair_ms, max_time, swinging(1.0, 0.5));
            assert_eq!(
                (pairs, finding.verdict, finding.is_open),
                (expected_pairs, Verdict::Inconclusive, true)
            );
        }
    }
}
