//! Telling the machine's interrupts from a solver's own delays.
//!
//! An interrupt adds some tens of microseconds to one turn of one side. The kernel charges that to the
//! solver, and in a batch of 5 ms it is most of the noise. But a solver's rare cost looks the same, and must
//! count. So a delay is put down to the machine only if all three of these hold:
//!
//! 1. It is as short as an interrupt is.
//! 2. It does not come again. Every try does the same work in fresh processes, so a real cost delays the
//!    same turn each time, and an interrupt does not.
//! 3. Over all the pairs, the two sides suffer alike from such delays. A cost that comes at random is on one
//!    side only.

use crate::harness::clock::Obstacle;
use crate::sides::{Side, Sides};
use crate::stats;

const LONGEST_INTERRUPT_NS: f64 = 500e3;
/// Undisturbed turns vary by this factor.
const JITTER: f64 = 1.03;
/// With fewer turns, nothing shows what an undisturbed one is like.
const FEWEST_TURNS: usize = 5;
const FEWEST_PAIRS: usize = 4;
/// The sides' delays are alike if they differ by less than this many standard errors. This is low on
/// purpose: to count an interrupt only costs more pairs, while to drop a real cost hides it.
const MOST_STANDARD_ERRORS: f64 = 2.0;

/// One job, as it was timed once.
#[derive(Clone, Default)]
pub(crate) struct TimedJob {
    /// The time of one solve.
    pub solve_ns: Sides<f64>,
    /// That of the first solve that its processes made, if a warm-up came just before this job.
    pub first_solve_ns: Option<Sides<f64>>,
    /// The turns of the whole batch, in order, if the sides tell them.
    pub turns_ns: Vec<Sides<f64>>,
    /// How many solves the new side made.
    pub solves: u64,
    /// The resident memory of each side's largest process, if it says.
    pub resident_bytes: Sides<u64>,
    /// Why a side should not have shared its core, if that has only now come to light.
    pub obstacle: Option<Obstacle>,
}

/// One timing of all the jobs of a pair.
pub(crate) type Try = Vec<TimedJob>;

/// The time of one solve of each job, added up.
pub(crate) fn time_of(timed: &[TimedJob]) -> Sides<f64> {
    Sides::from_fn(|side| timed.iter().map(|job| job.solve_ns[side]).sum())
}

/// The pairs of a matchup that times the same jobs in each.
#[derive(Default)]
pub(crate) struct RepeatedPairs {
    measured: Vec<Sides<f64>>,
    /// The part of each pair that meets the first two conditions.
    suspect: Vec<Sides<f64>>,
    /// The tries of the latest pair.
    latest: Vec<Try>,
}

impl RepeatedPairs {
    /// Adds a pair that is the mean of these `tries`.
    pub fn add(&mut self, tries: Vec<Try>) {
        self.measured.push(mean_over(&tries, |timed| time_of(timed)));
        let earlier = self.latest.last().map_or(&[][..], Vec::as_slice);
        self.suspect.push(mean_over(&tries, |timed| unrepeated_delays(timed, earlier)));
        // The first pair had no earlier one to be held against.
        if let ([first, _], Some(second)) = (&mut self.suspect[..], tries.first()) {
            *first = mean_over(&self.latest, |timed| unrepeated_delays(timed, second));
        }
        self.latest = tries;
    }

    /// Each side's time in each pair, without the delays that are shown to be the machine's.
    pub fn own_times(&self) -> Vec<Sides<f64>> {
        if !self.do_sides_suffer_alike() {
            return self.measured.clone();
        }
        let pairs = self.measured.iter().zip(&self.suspect);
        pairs.map(|(pair, suspect)| Sides::from_fn(|side| pair[side] - suspect[side])).collect()
    }

    fn do_sides_suffer_alike(&self) -> bool {
        let mut differences = Vec::new();
        for (pair, suspect) in self.measured.iter().zip(&self.suspect) {
            differences.push(suspect.new / pair.new - suspect.old / pair.old);
        }
        let spread = stats::standard_deviation(&differences).unwrap_or(0.0);
        let error_of_sum = spread * (differences.len() as f64).sqrt();
        differences.len() >= FEWEST_PAIRS
            && differences.iter().sum::<f64>().abs() <= MOST_STANDARD_ERRORS * error_of_sum
    }
}

fn mean_over(tries: &[Try], figure: impl Fn(&Try) -> Sides<f64>) -> Sides<f64> {
    let figures: Vec<_> = tries.iter().map(figure).collect();
    Sides::from_fn(|side| stats::mean(figures.iter().map(|it| it[side])).unwrap_or(0.0))
}

/// How much of the time of `timed` lies in short delays that the `other` try of the same jobs does not have.
fn unrepeated_delays(timed: &[TimedJob], other: &[TimedJob]) -> Sides<f64> {
    Sides::from_fn(|side| {
        let (now, then) = (lengthenings(timed, side), lengthenings(other, side));
        if now.len() < FEWEST_TURNS || now.len() != then.len() {
            return 0.0;
        }
        let mut lengthenings = now.into_iter().zip(then);
        let mut delays_ns = 0.0;
        for job in timed {
            let batch_ns: f64 = job.turns_ns.iter().map(|turn| turn[side]).sum();
            for (turn, (now, then)) in job.turns_ns.iter().zip(&mut lengthenings) {
                let delay_ns = turn[side] * (1.0 - then.max(1.0) * JITTER / now);
                if delay_ns > 0.0 && delay_ns <= LONGEST_INTERRUPT_NS {
                    delays_ns += job.solve_ns[side] * delay_ns / batch_ns;
                }
            }
        }
        delays_ns
    })
}

/// By what factor each turn of `side` is longer than its rival's turn would lead one to expect.
fn lengthenings(timed: &[TimedJob], side: Side) -> Vec<f64> {
    let turns = timed.iter().flat_map(|job| &job.turns_ns);
    let ratios = turns.map(|turn| turn[side].max(1.0) / turn[side.other()].max(1.0));
    let usual = stats::median(ratios.clone());
    ratios.map(|ratio| ratio / usual).collect()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const TURN_NS: f64 = 200e3;

    /// Times 48 pairs of 25 turns, of which interrupts hit one in ten. `cost` gives what the new side
    /// spends on top in a turn. Returns the ratio of the means, and the spread of one pair's ratio.
    fn measure(mut cost: impl FnMut(usize, &mut Rng) -> f64) -> (f64, f64) {
        let (mut rng, mut pairs) = (Rng::with_seed(1), RepeatedPairs::default());
        for _ in 0..48 {
            let mut turns_ns = Vec::new();
            for number in 0..25 {
                let mut turn =
                    Sides::from_fn(|_| TURN_NS + if rng.u8(..10) == 0 { 100e3 } else { 0.0 });
                turn.new += cost(number, &mut rng);
                turns_ns.push(turn);
            }
            let solve_ns = Sides::from_fn(|side| turns_ns.iter().map(|turn| turn[side]).sum());
            pairs.add(vec![vec![TimedJob { solve_ns, turns_ns, ..TimedJob::default() }]]);
        }
        let times = pairs.own_times();
        let ratios: Vec<_> = times.iter().map(|pair| pair.ratio()).collect();
        (stats::ratio_of_sums(&times), stats::standard_deviation(&ratios).unwrap())
    }

    #[test]
    fn interrupts_are_taken_out_and_a_steady_slowdown_stays() {
        let (ratio, spread) = measure(|_, _| 0.02 * TURN_NS);
        // With the interrupts left in, the spread is over 4%.
        assert!((ratio - 1.02).abs() < 0.005 && spread < 0.02, "{ratio} {spread}");
    }

    #[test]
    fn a_cost_that_delays_the_same_turn_each_time_counts() {
        let (ratio, _) = measure(|turn, _| if turn == 7 { 150e3 } else { 0.0 });
        assert!((ratio - 1.03).abs() < 0.007, "{ratio}");
    }

    #[test]
    fn a_cost_that_comes_at_random_counts_whether_it_is_short_or_long() {
        for (period, cost_ns) in [(10, 100e3), (100, 1e6)] {
            let (ratio, _) = measure(|_, rng| if rng.u8(..period) == 0 { cost_ns } else { 0.0 });
            assert!(ratio > 1.03, "{period} {ratio}");
        }
    }
}
