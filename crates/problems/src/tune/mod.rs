//! Tuning a solver's weights: trials on training boards, and then a verdict on others.

mod boards;
mod plan;
mod resume;
mod score;
mod solving;
mod space;
mod verdict;

use tourlab_records::RunInfo;
use tourlab_records::tuning::{HeldOutRow, Objective, TrialRow, Tuning, Weights};

pub use self::boards::Boards;
pub use self::plan::Plan;
use self::score::Solve;
use self::solving::{ReferenceSolve, Solving};
use crate::tour::problem_of;
use tourlab_lab::Cores;
use tourlab_lab::{
    Build, Case, Contender, Error, Progress, Result, SolverChoice, Suite, contender, describe_run,
};

/// A tuning run in progress. Its record is whole between any two calls, and after any error.
pub struct Tuner<'a> {
    worker: &'a Build,
    boards: Boards,
    cores: Cores,
    default: Weights,
    record: Tuning,
}

impl<'a> Tuner<'a> {
    /// A run with no trials yet.
    pub fn new(worker: &'a Build, plan: &Plan, boards: Boards) -> Result<Self> {
        plan.check()?;
        let solver = contender(&[worker], SolverChoice::new(&plan.solver), &boards.training)?;
        let mut suite = Suite::new("", boards.training[..1].to_vec())?;
        suite.runs = 0;
        let info = describe_run(&suite, worker, &[solver]);
        let mut info = RunInfo { incomplete: true, cases: Vec::new(), ..info };
        info.notes.extend(boards.notes.iter().cloned());
        let record = Tuning {
            info,
            settings: plan.settings(boards.largest()),
            boards: boards.split(),
            planned_trials: plan.trials,
            ..Tuning::default()
        };
        let (cores, default) = (Cores::quietest_first(), plan.default_weights()?);
        Ok(Self { worker, boards, cores, default, record })
    }

    /// Goes on from a saved run. Fails if that had other settings or boards.
    pub fn resume(&mut self, saved: Tuning) -> Result<()> {
        self.record = resume::resume(saved, &self.record)?;
        self.mark_if_complete();
        Ok(())
    }

    /// All that has been found so far.
    pub fn record(&self) -> &Tuning {
        &self.record
    }

    /// Runs one more trial.
    pub fn run_trial(&mut self) -> Result<()> {
        let Tuning { settings, trials, .. } = &self.record;
        let weights = match trials.is_empty() {
            true => self.default,
            false => space::propose(settings.sampler, settings.seed, trials)?,
        };
        let (solver, default) = (self.contender(weights), self.contender(self.default));
        let mut solving = Solving::new(&solver, settings, self.cores.take(1));
        let by_default = Solving::new(&default, settings, self.cores.take(1));
        let mut reference = ReferenceSolve::new(by_default, &self.boards.training[0]);
        let mut yardstick_ns = self.record.yardstick_ns;
        let solves = self.boards.training.iter().map(|case| {
            let solve = solving.scored(case)?;
            if settings.objective != Objective::Time {
                return Ok(solve);
            }
            let now_ns = reference.time_ns()?;
            Ok(Solve { steadying: *yardstick_ns.get_or_insert(now_ns) / now_ns, ..solve })
        });
        let trial = score::trial(settings, trials, weights, solves)?;
        drop((solving, reference));
        self.record.trials.push(trial);
        self.record.yardstick_ns = yardstick_ns;
        self.mark_if_complete();
        Ok(())
    }

    /// Sets the best trial against the default on the held-out boards, and returns their rows.
    pub fn compare(&mut self, progress: &dyn Progress) -> Result<Vec<HeldOutRow>> {
        let Tuning { settings, trials, held_out, .. } = &self.record;
        let winner = TrialRow::best(trials).ok_or_else(|| Error::failure("no trial has ended"))?;
        progress.stage("comparing on held-out boards", self.boards.held_out.len());
        let solvers = [&trials[0], winner].map(|trial| self.contender(trial.weights()));
        let mut sides = solvers.each_ref().map(|it| Solving::new(it, settings, self.cores.take(1)));
        // A coin says who goes first, so that going second can favour neither.
        let mut coin = fastrand::Rng::with_seed(settings.seed);
        let mut rows = Vec::new();
        for case in &self.boards.held_out {
            let (first, mut results) = (coin.usize(..2), [(0.0, false); 2]);
            for side in [first, 1 - first] {
                let solve = sides[side].scored(case)?;
                results[side] = (solve.cost(settings), sides[side].within_deadline(case, solve)?);
            }
            rows.extend(held_out_row(case, results));
            progress.step(&case.id);
        }
        drop(sides);
        let look = held_out.as_ref().map_or(1, |earlier| earlier.look.saturating_add(1));
        self.record.held_out = Some(verdict::of(settings.objective, winner.trial, look, &rows));
        self.mark_if_complete();
        Ok(rows)
    }

    fn mark_if_complete(&mut self) {
        self.record.info.incomplete = self.record.verdict().is_none();
    }

    fn contender(&self, weights: Weights) -> Contender<'a> {
        let choice = SolverChoice::new(self.record.settings.spec(weights));
        Contender::unchecked(self.worker, choice)
    }
}

fn held_out_row(case: &Case, [default, tuned]: [(f64, bool); 2]) -> Option<HeldOutRow> {
    let problem = problem_of(case)?;
    let blocked: Vec<_> = problem.board().blocked_squares().map(|at| at.to_string()).collect();
    Some(HeldOutRow {
        id: case.id.clone(),
        board: problem.size().to_string(),
        blocked: blocked.join(" "),
        start: problem.start().to_string(),
        closed: problem.finish() == tourlab_board::Finish::Closed,
        end: problem.finish().end().map(|end| end.to_string()),
        default_cost: default.0,
        tuned_cost: tuned.0,
        default_within_deadline: default.1,
        tuned_within_deadline: tuned.1,
    })
}
