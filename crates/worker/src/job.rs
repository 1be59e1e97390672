//! A task joined to its solver, ready to be solved again and again.

use tourlab_board::Problem;
use tourlab_knight::{Answer, Goal, Reason};
use tourlab_search::{Entry, Limit, Observer, Run, Settings, SolverInfo, SpecError};

use crate::{AUTO, Claim, Family, Reply, Request, Task, greeting};

/// Checks that `spec` names a solver of `family` in this program, with options that it takes.
pub fn check_spec(family: Family, spec: &str) -> Result<(), SpecError> {
    match family {
        _ if spec == AUTO => Ok(()),
        Family::Tour => tour_solver(spec).map(drop),
        Family::Queens => tourlab_queens::solver(spec).map(drop),
    }
}

fn tour_solver(
    spec: &str,
) -> Result<(&'static SolverInfo, Box<dyn tourlab_knight::Solver>), SpecError> {
    if spec.trim_start().starts_with(tourlab_variants::PREFIX) {
        Entry::resolve(tourlab_variants::VARIANTS, spec)
    } else {
        tourlab_knight::solver(spec)
    }
}

fn best_solver(task: &Task) -> &'static str {
    match task {
        _ if !task.is_standard() => "general",
        Task::Tour(_, Goal::Find) => "exact",
        Task::Tour(_, Goal::Count) => "atomic",
        Task::Queens(size) => tourlab_queens::fastest_counter(*size),
    }
}

enum Work {
    Tour(Box<dyn tourlab_knight::Solver>, Problem, Goal),
    Queens(Box<dyn tourlab_queens::Solver>, tourlab_queens::Size),
}

pub(crate) struct Job {
    info: &'static SolverInfo,
    work: Work,
    pub settings: Settings,
    /// Whether every solve must give the same result, short of a timeout.
    pub repeatable: bool,
}

#[derive(PartialEq)]
enum Found {
    Tour(Answer),
    Queens(Option<u128>),
}

/// The result of one solve, as the solver left it.
#[derive(PartialEq)]
pub(crate) struct Solved {
    found: Found,
    pub nodes: u64,
    reading: Option<f64>,
    pub limit: Option<Limit>,
}

impl Job {
    pub fn new(request: &Request) -> Result<Self, Box<Reply>> {
        let fail = |status, cause: String| Box::new(Reply::refusal(status, cause));
        let task = Task::of(request).map_err(|cause| fail(Claim::Error, cause.to_string()))?;
        let spec =
            request.solver.as_deref().filter(|&spec| spec != AUTO).unwrap_or(best_solver(&task));
        let resolved = match &task {
            Task::Tour(problem, goal) => tour_solver(spec)
                .map(|(info, solver)| (info, Work::Tour(solver, problem.clone(), *goal))),
            Task::Queens(size) => tourlab_queens::solver(spec).map(|(info, solver)| {
                (solver.stand_in(*size).unwrap_or(info), Work::Queens(solver, *size))
            }),
        };
        let (info, work) = resolved.map_err(|cause| fail(Claim::Error, cause.to_string()))?;
        if let Some(cause) = task.refusal_by(&greeting::card(task.family(), info)) {
            return Err(fail(Claim::Unsupported, cause));
        }
        let repeatable = !info.threaded || request.threads() == 1;
        Ok(Self { info, work, settings: request.settings(), repeatable })
    }

    pub fn solve(&self, observer: &dyn Observer) -> Solved {
        self.solve_with(self.settings, observer)
    }

    /// Profiles are cut at this frame, so it must stay one.
    #[inline(never)]
    pub fn solve_with(&self, settings: Settings, observer: &dyn Observer) -> Solved {
        let run = Run::observed(settings, observer);
        let (found, nodes, reading) = match &self.work {
            Work::Tour(solver, problem, goal) => {
                let outcome = solver.solve(problem, *goal, &run);
                (Found::Tour(outcome.answer), outcome.nodes, outcome.reading)
            }
            Work::Queens(solver, size) => {
                let outcome = solver.count(*size, &run);
                (Found::Queens(outcome.count), outcome.nodes, None)
            }
        };
        Solved { found, nodes, reading, limit: run.limit_hit() }
    }

    /// A reply with the answer and its nodes, and no time yet.
    pub fn reply(&self, solved: Solved) -> Reply {
        let reply = match (solved.found, &self.work) {
            (Found::Tour(answer), Work::Tour(_, problem, _)) => {
                tour_reply(answer, problem, solved.nodes)
            }
            (Found::Queens(count @ Some(_)), _) => Reply { count, ..Reply::new(Claim::Count) },
            _ => Reply::new(Claim::GaveUp),
        };
        let limit =
            solved.limit.filter(|_| reply.status == Claim::GaveUp).map(|limit| match limit {
                Limit::Nodes => "nodes".to_owned(),
                Limit::Time => "time".to_owned(),
            });
        Reply {
            nodes: Some(solved.nodes),
            node_unit: Some(self.info.node_unit.to_owned()),
            solver: Some(self.info.name.to_owned()),
            limit,
            reading: solved.reading,
            ..reply
        }
    }
}

fn tour_reply(answer: Answer, problem: &Problem, nodes: u64) -> Reply {
    let with_path = |status, path: Vec<u32>| Reply {
        path: Some(path.into_iter().map(|index| problem.size().square(index)).collect()),
        ..Reply::new(status)
    };
    match answer {
        Answer::Tour(path) => with_path(Claim::Tour, path),
        Answer::GaveUp(path) => with_path(Claim::GaveUp, path),
        Answer::Count(count) => Reply { count: Some(count.into()), ..Reply::new(Claim::Count) },
        Answer::NoTour(Reason::Proved(proof)) => {
            let reply = Reply::refusal(Claim::NoTour, proof.explain(problem));
            Reply { proof: Some(proof), ..reply }
        }
        Answer::NoTour(Reason::Argued(words)) => Reply::refusal(Claim::NoTour, words),
        Answer::NoTour(_) => {
            Reply::refusal(Claim::NoTour, format!("exhaustive search of {nodes} nodes"))
        }
    }
}
