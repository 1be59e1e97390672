//! A solver spec, bound to the program that runs it.

use tourlab_search::Budget;
use tourlab_worker::{AUTO, Family, SolverCard, Task};

use crate::{Case, Error, Result, Session, Suite, Worker};

/// A solver as a user names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SolverChoice {
    /// Its name in records.
    pub label: String,
    /// `NAME`, `NAME:key=value` or `exec:COMMAND`.
    pub spec: String,
}

impl SolverChoice {
    /// A solver that goes by its spec.
    pub fn new(spec: impl Into<String>) -> Self {
        let spec = spec.into();
        Self { label: spec.clone(), spec }
    }

    /// The command of an `exec:` solver.
    pub fn command(&self) -> Option<&str> {
        self.spec.strip_prefix("exec:")
    }
}

/// A solver, and the worker that holds it. An `exec:` solver makes no use of its worker.
#[derive(Clone, Debug)]
pub struct Contender<'a> {
    /// The solver.
    pub choice: SolverChoice,
    pub(crate) worker: &'a Worker,
}

impl<'a> Contender<'a> {
    /// Fails unless the solver exists for at least one of `cases`, with options that it takes.
    pub fn new(worker: &'a Worker, choice: SolverChoice, cases: &[Case]) -> Result<Self> {
        let contender = Self { choice, worker };
        if let Some(command) = contender.choice.command() {
            let is_empty = command.trim().is_empty();
            return if is_empty {
                Err(Error::bad_input("exec: needs a command after the colon"))
            } else {
                Ok(contender)
            };
        }
        // Only the worker knows its solvers' options, so ask it for a solve of no nodes.
        let Some(case) = cases.iter().find(|case| contender.serves(&case.task)).or(cases.first())
        else {
            return Ok(contender);
        };
        let trial = Session::new(&contender, &[])
            .run(case, case.request_within(0, Budget { max_nodes: Some(0), ..case.budget }))?;
        match trial.refused_spec() {
            Some(cause) => Err(Error::bad_input(cause)),
            None => Ok(contender),
        }
    }

    /// The suite's solvers, or if it names none, all that the worker has for its cases.
    pub fn roster(worker: &'a Worker, suite: &Suite) -> Result<Vec<Self>> {
        let mut roster: Vec<Self> = Vec::new();
        for choice in &suite.solvers {
            if roster.iter().any(|earlier| earlier.label() == choice.label) {
                return Err(Error::bad_input(format!(
                    "the solver {:?} is named twice",
                    choice.label
                )));
            }
            let place = suite.places.iter().find(|(spec, _)| *spec == choice.spec);
            let placed = |error: Error| match place {
                Some((_, place)) => error.within(place),
                None => error,
            };
            roster.push(Self::new(worker, choice.clone(), &suite.cases).map_err(placed)?);
        }
        if roster.is_empty() {
            let is_posed =
                |family: &Family| suite.cases.iter().any(|case| case.task.family() == *family);
            for card in Family::ALL
                .into_iter()
                .filter(is_posed)
                .flat_map(|family| worker.hello.cards(family))
            {
                if roster.iter().all(|earlier| earlier.label() != card.name) {
                    roster.push(Self { choice: SolverChoice::new(&card.name), worker });
                }
            }
        }
        Ok(roster)
    }

    /// Its name in records.
    pub fn label(&self) -> &str {
        &self.choice.label
    }

    /// Whether it is a solver for this kind of problem. It may still refuse the task itself.
    pub(crate) fn serves(&self, task: &Task) -> bool {
        self.is_exec() || self.choice.spec == AUTO || self.card(task).is_some()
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
        let name = self.choice.spec.split(':').next().unwrap_or_default().trim();
        self.worker.hello.card(task.family(), name)
    }
}
