//! A solver spec, bound to the program that runs it.

use tourlab_search::{Budget, suggestion};
use tourlab_worker::{AUTO, Family, SolverCard, Task};

use crate::{Case, Error, Result, Session, SolverChoice, Suite, Worker};

/// A solver, and the worker that holds it. An `exec:` solver makes no use of its worker.
#[derive(Clone, Debug)]
pub struct Contender<'a> {
    /// The solver.
    pub choice: SolverChoice,
    pub(crate) worker: &'a Worker,
    /// Whether it runs the cases that list no solvers of their own.
    is_of_suite: bool,
}

impl<'a> Contender<'a> {
    /// Fails unless the solver exists for at least one of `cases`, with options that it takes.
    pub fn new(worker: &'a Worker, choice: SolverChoice, cases: &[Case]) -> Result<Self> {
        Self::unchecked(worker, choice).checked_on(cases)
    }

    pub(crate) fn unchecked(worker: &'a Worker, choice: SolverChoice) -> Self {
        Self { choice, worker, is_of_suite: true }
    }

    /// The same solver in another worker. Fails as [`Contender::new`] does.
    pub(crate) fn in_worker(&self, worker: &'a Worker, cases: &[Case]) -> Result<Self> {
        Self { worker, ..self.clone() }.checked_on(cases)
    }

    fn checked_on(self, cases: &[Case]) -> Result<Self> {
        if let Some(command) = self.choice.command() {
            if command.trim().is_empty() {
                return Err(Error::bad_input("exec: needs a command after the colon"));
            }
            return Ok(self);
        }
        // Only the worker knows its solvers' options, so ask it for a solve of no nodes.
        let own = cases.iter().find(|case| self.runs(case));
        let served = || cases.iter().find(|case| self.serves(&case.task));
        let Some(case) = own.or_else(served).or(cases.first()) else { return Ok(self) };
        let trial = Session::new(&self, &[])
            .run(case, case.request_within(0, Budget { max_nodes: Some(0), ..case.budget }))?;
        match trial.refused_spec() {
            Some(cause) => Err(Error::bad_input(cause)),
            None => Ok(self),
        }
    }

    /// The suite's solvers, or if it names none, all that the worker has for its cases. Those that
    /// only some cases list come after them.
    pub fn roster(worker: &'a Worker, suite: &Suite) -> Result<Vec<Self>> {
        check_skipped_names(worker, suite)?;
        let mut roster = match suite.solvers.is_empty() {
            true => Self::registered(worker, suite),
            false => Vec::new(),
        };
        let listed = suite.cases.iter().filter_map(|case| case.lineup.only.as_ref()).flatten();
        for (number, choice) in suite.solvers.iter().chain(listed).enumerate() {
            let is_of_suite = number < suite.solvers.len();
            match roster.iter().find(|earlier| earlier.label() == choice.label) {
                Some(earlier) if earlier.choice == *choice && !is_of_suite => continue,
                Some(_) => {
                    let label = &choice.label;
                    return Err(Error::bad_input(format!("the solver {label:?} is named twice")));
                }
                None => {}
            }
            let solver = Self { choice: choice.clone(), worker, is_of_suite };
            let checked = solver.checked_on(&suite.cases);
            roster.push(checked.map_err(|error| suite.place(&choice.spec, error))?);
        }
        Ok(roster)
    }

    /// The worker's solvers that run any of the suite's cases, in the order of their registries.
    pub(crate) fn registered(worker: &'a Worker, suite: &Suite) -> Vec<Self> {
        let mut solvers: Vec<Self> = Vec::new();
        for family in Family::ALL {
            for card in worker.hello.cards(family.name()) {
                let solver = Self::unchecked(worker, SolverChoice::new(&card.name));
                let mut cases = suite.cases.iter().filter(|case| case.task.family() == family);
                let is_new = solvers.iter().all(|earlier| earlier.label() != card.name);
                if is_new && cases.any(|case| solver.runs(case)) {
                    solvers.push(solver);
                }
            }
        }
        solvers
    }

    /// Its name in records.
    pub fn label(&self) -> &str {
        &self.choice.label
    }

    /// Whether `case` is meant for it. It may still refuse the task itself.
    pub fn runs(&self, case: &Case) -> bool {
        self.serves(&case.task) && case.lineup.admits(&self.choice, self.is_of_suite)
    }

    /// Whether it is a solver for this kind of problem.
    pub(crate) fn serves(&self, task: &Task) -> bool {
        self.is_exec() || self.choice.spec == AUTO || self.card(task).is_some()
    }

    /// Whether it has said beforehand that it cannot take `task`.
    pub fn refuses(&self, task: &Task) -> bool {
        self.card(task).is_some_and(|card| task.refusal_by(card).is_some())
    }

    pub(crate) fn is_exec(&self) -> bool {
        self.choice.command().is_some()
    }

    /// Whether it may use more than one thread on `case`, which makes its nodes a matter of chance.
    pub(crate) fn is_threaded_on(&self, case: &Case) -> bool {
        case.threads > 1 && self.card(&case.task).is_none_or(|card| card.threaded)
    }

    /// Whether it is known to do the same on `case` whatever the seed, and every time.
    pub(crate) fn is_fixed_on(&self, case: &Case) -> bool {
        !self.is_threaded_on(case) && self.card(&case.task).is_some_and(|card| !card.seeded)
    }

    fn card(&self, task: &Task) -> Option<&SolverCard> {
        self.worker.hello.card(task.family().name(), self.choice.name())
    }
}

/// A misspelt name would leave in a solver that the case is hopeless for.
fn check_skipped_names(worker: &Worker, suite: &Suite) -> Result<()> {
    for name in suite.cases.iter().flat_map(|case| &case.lineup.skip) {
        if !worker.has_solver(name) && !suite.labels.contains(name) {
            let hint = suggestion(name, worker.hello.solvers.iter().map(|card| &*card.name));
            let cause = format!("there is no solver {name:?} to skip; {hint}");
            return Err(suite.place(name, Error::BadInput(cause)));
        }
    }
    Ok(())
}
