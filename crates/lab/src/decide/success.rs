//! Whether the new side solves less than the old.
//!
//! Only the runs that one side solves and the other does not say anything. If the sides are equally
//! good, each of those is a toss of a fair coin, which is McNemar's idea.

use tourlab_records::{Status, Stop, Trend};

use super::checked::{Checked, Run};
use crate::sides::Sides;
use crate::stats;

/// The runs that only one side solves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Successes {
    pub runs: usize,
    pub solved_by_both: usize,
    pub lost: usize,
    pub gained: usize,
    /// Those of the losses and gains in which no seed or clock had a part.
    pub surely_lost: usize,
    surely_gained: usize,
}

impl Successes {
    pub fn of<'a>(checks: impl IntoIterator<Item = &'a Checked>) -> Self {
        let mut sum = Self::default();
        for checked in checks {
            for runs in &checked.runs {
                let (old, new) = (runs.old.succeeded(), runs.new.succeeded());
                // A wrong answer fails the gate in its own right.
                let is_lost = old && !new && !runs.new.status.is_fault();
                sum.runs += 1;
                sum.solved_by_both += usize::from(old && new);
                sum.lost += usize::from(is_lost);
                sum.gained += usize::from(!old && new);
                sum.surely_lost += usize::from(is_lost && checked.is_fixed);
                sum.surely_gained += usize::from(!old && new && checked.is_fixed);
            }
        }
        sum
    }

    /// How success moved, with a chance of at most `alpha` of finding a move where there is none.
    /// That holds however often this is asked as runs are added.
    pub fn trend(&self, alpha: f64) -> Trend {
        let lost_by_chance = self.lost - self.surely_lost;
        let gained_by_chance = self.gained - self.surely_gained;
        let is_beyond_chance = stats::is_coin_biased(lost_by_chance, gained_by_chance, alpha);
        if self.surely_lost > 0 || is_beyond_chance && lost_by_chance > gained_by_chance {
            Trend::Worse
        } else if is_beyond_chance || self.surely_gained > 0 && lost_by_chance == 0 {
            Trend::Improved
        } else if self.solved_by_both == self.runs {
            Trend::AtBest
        } else {
            Trend::Level
        }
    }
}

/// A way for the new side to drop a case that the old side takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dropped {
    Refused,
    Abandoned,
}

/// How the new side has dropped a case altogether, if it has. No count of successes shows that on
/// a case which the old side does not finish either, as with the large boards of plain search.
///
/// Two different solvers may well give up in different ways, so only a refusal counts unless both
/// sides are the `same_solver`.
pub(crate) fn dropped(checked: &Checked, same_solver: bool) -> Option<Dropped> {
    let is_refused = |runs: &Sides<Run>| {
        let is_taken = runs.old.succeeded() || runs.old.status == Status::GaveUp;
        is_taken && runs.new.status == Status::Unsupported
    };
    let is_abandoned = |Sides { old, new }: &Sides<Run>| {
        let never_begins = new.nodes == Some(0) && old.nodes > Some(0);
        new.stopped == Some(Stop::Stuck) && (old.hit_budget() || never_begins)
    };
    if checked.runs.iter().any(is_refused) {
        Some(Dropped::Refused)
    } else if same_solver && !checked.runs.is_empty() && checked.runs.iter().all(is_abandoned) {
        Some(Dropped::Abandoned)
    } else {
        None
    }
}

/// The gate's test of success. It is made on each case, so that gains on one cannot hide losses on
/// another, and on each solver, so that a few losses on many cases add up.
pub(crate) struct SuccessTest {
    alpha_of_case: f64,
    alpha_of_solver: f64,
}

impl SuccessTest {
    /// Half of `alpha` is split over the `cases` in which luck has a part, and half over their `solvers`.
    pub fn new(cases: usize, solvers: usize, alpha: f64) -> Self {
        Self {
            alpha_of_case: alpha / 2.0 / cases.max(1) as f64,
            alpha_of_solver: alpha / 2.0 / solvers.max(1) as f64,
        }
    }

    /// Whether more seeds should settle a difference in success on this case. A case that has only
    /// lost, and on half of its runs or more, is close to a verdict and goes on past the time.
    pub fn wants_more_seeds(&self, checked: &Checked, time_is_up: bool) -> bool {
        let Successes { runs, lost, gained, .. } = Successes::of([checked]);
        let is_nearly_settled = gained == 0 && 2 * lost >= runs;
        lost + gained > 0
            && checked.can_go_on()
            && !checked.has_fault()
            && (!time_is_up || is_nearly_settled)
            && self.of_case(checked) == Trend::Level
    }

    pub fn of_case(&self, checked: &Checked) -> Trend {
        Successes::of([checked]).trend(self.alpha_of_case)
    }

    pub fn of_solver(&self, successes: &Successes) -> Trend {
        successes.trend(self.alpha_of_solver)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trend(checks: &[Checked]) -> Trend {
        Successes::of(checks).trend(0.002)
    }

    #[test]
    fn lost_successes_count_only_beyond_chance() {
        assert_eq!(
            trend(&[Checked::of_nodes([[64, 0], [64, 0], [0, 64], [64, 64]])]),
            Trend::Level
        );
        assert_eq!(trend(&[Checked::of_nodes([[64, 0]; 6])]), Trend::Level);
        assert_eq!(trend(&[Checked::of_nodes([[64, 0]; 13])]), Trend::Worse);
        assert_eq!(trend(&[Checked::of_nodes([[0, 64]; 13])]), Trend::Improved);
        assert_eq!(trend(&[Checked::of_nodes([[64, 64]; 3])]), Trend::AtBest);
    }

    #[test]
    fn a_case_that_the_old_side_cannot_finish_may_still_not_be_dropped() {
        let (spent, solved) = (Run::out_of_nodes(500), Run::solved_in(64));
        let stuck = |nodes| Run { stopped: Some(Stop::Stuck), ..Run::out_of_nodes(nodes) };
        let refused = Run { status: Status::Unsupported, ..Run::default() };
        let of = |old, new| dropped(&Checked::of([Sides { old, new }]), true);
        assert_eq!(of(spent, refused), Some(Dropped::Refused));
        assert!(of(spent, stuck(100)).is_some() && of(stuck(100), stuck(0)).is_some());
        assert_eq!([of(stuck(100), stuck(90)), of(spent, solved), of(refused, spent)], [None; 3]);
        assert_eq!(dropped(&Checked::of([Sides { old: spent, new: stuck(100) }]), false), None);
    }

    #[test]
    fn seeds_are_added_while_chance_could_explain_a_difference() {
        let test = SuccessTest::new(1, 1, 0.01);
        let goes_on = |nodes: &[[u64; 2]]| {
            let checked = Checked::of_nodes(nodes.iter().copied());
            [false, true].map(|time_is_up| test.wants_more_seeds(&checked, time_is_up))
        };
        assert_eq!(goes_on(&[[64, 64]; 3]), [false, false]);
        assert_eq!(goes_on(&[[64, 0], [64, 64], [64, 64]]), [true, false]);
        assert_eq!(goes_on(&[[64, 0]; 3]), [true, true]);
        assert_eq!(goes_on(&[[64, 0]; 12]), [false, false]);
    }

    #[test]
    fn a_solver_that_ignores_its_seed_fails_on_one_loss_whatever_it_gains() {
        let fixed = |nodes| Checked::of_nodes([nodes]).fixed();
        assert_eq!(trend(&[fixed([0, 64]), fixed([64, 0]), fixed([0, 64])]), Trend::Worse);
        assert_eq!(trend(&[fixed([0, 64]), fixed([64, 64])]), Trend::Improved);
    }
}
