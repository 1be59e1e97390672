//! Choosing which commits to compare, so that few need be built.
//!
//! The range is first cut into several steps, since a slowdown and a later speed-up can cancel, and
//! a comparison of the two ends would then show neither. Each step in which the gate finds a change
//! is halved until that change lies in one commit. A solver has no time while it fails, so the commit
//! that mends it is also compared with the last one at which it worked.

use tourlab_records::ComparisonRow;
use tourlab_records::history::{History, Span};

use crate::Result;

/// What the search needs of the commits, each of which it knows by its place in the range.
pub(super) trait Commits {
    /// Builds one. Returns why it does not build, if it does not.
    fn build(&mut self, place: usize) -> Result<Option<String>>;

    /// Puts two that build through the gate.
    fn compare(&mut self, from: usize, to: usize) -> Result<Span>;

    /// Hears that the history has grown.
    fn save(&mut self, history: &History) -> Result<()>;
}

pub(super) struct Search<'a> {
    pub history: &'a mut History,
    pub commits: &'a mut dyn Commits,
}

impl Search<'_> {
    /// Covers the range in steps of at most `longest` commits, or more where some do not build. The
    /// comparisons that the history already holds are not made again.
    pub fn run(&mut self, longest: usize) -> Result<()> {
        self.history
            .spans
            .iter_mut()
            .for_each(|span| (span.is_step, span.is_bridge) = (false, false));
        let last = self.history.commits.len() - 1;
        let Some(mut from) = self.first_that_builds(0..=last)? else { return Ok(()) };
        let steps = last.div_ceil(longest);
        for step in 1..=steps {
            if let Some(to) = self.first_that_builds((from + 1..=last * step / steps).rev())? {
                self.narrow(from, to)?;
                from = to;
            }
        }
        let steps: Vec<_> = self.history.steps().into_iter().cloned().collect();
        for (number, step) in steps.iter().enumerate() {
            if !step.comparison.faults.is_empty() && !step.changes.is_empty() {
                self.bridge(step, &steps[number + 1..])?;
            }
        }
        Ok(())
    }

    /// Compares the commit before the `failing` step with each `later` one that may have mended it,
    /// until every case that lost its time has one again.
    fn bridge(&mut self, failing: &Span, later: &[Span]) -> Result<()> {
        let mut untimed: Vec<_> = failing.rows.iter().filter(|row| row.ratio.is_none()).collect();
        for step in later.iter().filter(|step| !step.changes.is_empty()) {
            // Without a check, the output that is right again differs from the wrong one.
            let may_mend =
                !step.comparison.old_faults.is_empty() || !step.comparison.faults.is_empty();
            if untimed.is_empty() || !may_mend {
                continue;
            }
            let across = self.span(failing.from, step.to)?;
            let across = &mut self.history.spans[across];
            let before = untimed.len();
            untimed.retain(|lost| {
                let is_same =
                    |row: &&ComparisonRow| (&row.case, &row.solver) == (&lost.case, &lost.solver);
                across.rows.iter().find(is_same).is_none_or(|row| row.ratio.is_none())
            });
            across.is_bridge = untimed.len() < before;
        }
        self.commits.save(self.history)
    }

    /// Marks the steps between two commits, and returns whether any of them holds a change.
    fn narrow(&mut self, from: usize, to: usize) -> Result<bool> {
        let whole = self.span(from, to)?;
        let has_changed = !self.history.spans[whole].changes.is_empty();
        if has_changed {
            let mut between: Vec<_> = (from + 1..to).collect();
            between.sort_by_key(|place| place.abs_diff(from.midpoint(to)));
            if let Some(middle) = self.first_that_builds(between)? {
                let in_halves = [self.narrow(from, middle)?, self.narrow(middle, to)?];
                if in_halves.contains(&true) {
                    return Ok(true);
                }
                // Several small changes have added up, and the gate can show only their sum.
                let halves =
                    self.history.spans.iter_mut().filter(|it| from <= it.from && it.to <= to);
                halves.for_each(|half| half.is_step = false);
            }
        }
        self.history.spans[whole].is_step = true;
        self.commits.save(self.history)?;
        Ok(has_changed)
    }

    /// Where the history holds the comparison of two commits, once it has been made.
    fn span(&mut self, from: usize, to: usize) -> Result<usize> {
        if let Some(made) = self.history.spans.iter().position(|it| (it.from, it.to) == (from, to))
        {
            return Ok(made);
        }
        self.history.spans.push(self.commits.compare(from, to)?);
        self.commits.save(self.history)?;
        Ok(self.history.spans.len() - 1)
    }

    fn first_that_builds(
        &mut self,
        places: impl IntoIterator<Item = usize>,
    ) -> Result<Option<usize>> {
        for place in places {
            let commit = &mut self.history.commits[place];
            if !commit.built {
                commit.failure = self.commits.build(place)?;
                commit.built = true;
            }
            if commit.failure.is_none() {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use tourlab_records::history::HistoryCommit;

    use super::*;
    use crate::Error;

    /// Commits with known times, of which the gate can tell apart any that differ by 3 or more.
    struct MadeUp {
        /// Absent for one that does not build.
        times: Vec<Option<u32>>,
        comparisons_left: usize,
    }

    impl Commits for MadeUp {
        fn build(&mut self, place: usize) -> Result<Option<String>> {
            Ok(self.times[place].is_none().then(String::new))
        }

        fn compare(&mut self, from: usize, to: usize) -> Result<Span> {
            self.comparisons_left =
                self.comparisons_left.checked_sub(1).ok_or(Error::Interrupted)?;
            let has_changed = self.times[from].unwrap().abs_diff(self.times[to].unwrap()) >= 3;
            Ok(Span {
                from,
                to,
                changes: Vec::from_iter(has_changed.then(String::new)),
                ..Span::default()
            })
        }

        fn save(&mut self, _: &History) -> Result<()> {
            Ok(())
        }
    }

    fn history() -> History {
        History { commits: vec![HistoryCommit::default(); 65], ..History::default() }
    }

    /// The steps that hold a change.
    fn search(
        history: &mut History,
        comparisons_left: usize,
        time: impl Fn(usize) -> Option<u32>,
    ) -> Result<Vec<(usize, usize)>> {
        let mut commits = MadeUp { times: (0..65).map(time).collect(), comparisons_left };
        Search { history, commits: &mut commits }.run(8)?;
        let steps = history.steps();
        assert!(steps.windows(2).all(|pair| pair[0].to == pair[1].from));
        Ok(steps.iter().filter(|it| !it.changes.is_empty()).map(|it| (it.from, it.to)).collect())
    }

    #[test]
    fn a_slower_and_a_faster_commit_among_64_are_found_in_at_most_15_builds() {
        for slower in 1..=64 {
            for faster in (1..=64).filter(|&faster| faster != slower) {
                // Within one of the first steps, two changes are seen only if they do not cancel.
                let gain = if (slower - 1) / 8 == (faster - 1) / 8 { 5 } else { 10 };
                let time =
                    |at| Some(100 + 10 * u32::from(at >= slower) - gain * u32::from(at >= faster));
                let mut history = history();
                let found = search(&mut history, 99, time).unwrap();
                let (first, second) = (slower.min(faster), slower.max(faster));
                assert_eq!(found, [(first - 1, first), (second - 1, second)]);
                assert!(history.commits.iter().filter(|commit| commit.built).count() <= 15);
            }
        }
    }

    #[test]
    fn commits_that_do_not_build_are_passed_over_and_share_the_blame() {
        let time =
            |at| (![0, 8, 19, 20, 64].contains(&at)).then_some(if at < 20 { 100 } else { 200 });
        assert_eq!(search(&mut history(), 99, time).unwrap(), [(18, 21)]);
    }

    #[test]
    fn small_changes_that_add_up_are_reported_together() {
        let time = |at: usize| Some(100 + at.clamp(16, 20) as u32);
        assert_eq!(search(&mut history(), 99, time).unwrap(), [(16, 20)]);
    }

    #[test]
    fn a_search_that_was_stopped_makes_only_the_comparisons_that_are_left() {
        let time = |at| Some(if at < 37 { 100 } else { 200 });
        let mut history = history();
        assert!(search(&mut history, 7, time).is_err());
        assert_eq!(search(&mut history, 7, time).unwrap(), [(36, 37)]);
    }
}
