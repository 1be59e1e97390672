//! Where right answers come from, when a checker alone cannot tell.

use std::time::Duration;

use tourlab_board::Problem;
use tourlab_knight::Goal;
use tourlab_records::Status;
use tourlab_search::Budget;
use tourlab_worker::Task;

use crate::{
    Case, Contender, Error, Expect, Progress, Result, Session, SolverChoice, Suite, Trial, Worker,
    judge,
};

/// What labels boards without an `expect`: the best complete solver for their rules.
const ORACLE: &str = tourlab_worker::AUTO;
const ORACLE_TIMEOUT: Duration = Duration::from_secs(10);

/// The published count for an N-Queens task. It is used for checking and for nothing else.
pub(crate) fn published(task: &Task) -> Option<Expect> {
    let Task::Queens(size) = task else { return None };
    published_queens(*size, false).map(Expect::Count)
}

/// The published number of all solutions, or of the `unique` ones, if the lab has it.
pub fn published_queens(size: tourlab_queens::Size, unique: bool) -> Option<u128> {
    let prefix = format!("{size},");
    let mut rows = tourlab_suites::file("queens.csv")?.lines();
    let row = rows.find_map(|row| row.strip_prefix(&prefix))?;
    row.split(',').nth(unique.into())?.parse().ok()
}

/// Fills in whether a tour exists, for each board of the suite that does not say.
pub fn ask_oracle(suite: &mut Suite, worker: &Worker, progress: &dyn Progress) -> Result<()> {
    let oracle = Contender::unchecked(worker, SolverChoice::new(ORACLE));
    let is_open = |case: &&mut Case| {
        case.expect.is_none() && !case.task.counts() && oracle.serves(&case.task)
    };
    let open: Vec<_> = suite.cases.iter_mut().filter(is_open).collect();
    if !open.is_empty() {
        progress.stage("finding which boards have a tour", open.len());
    }
    let mut session = Session::new(&oracle, &[]);
    for case in open {
        case.expect =
            match session.run(case, case.request_within(0, Budget::time(ORACLE_TIMEOUT)))?.status {
                Status::Tour => Some(Expect::Tour),
                Status::NoTour => Some(Expect::NoTour),
                _ => None,
            };
        progress.step(&case.id);
    }
    Ok(())
}

/// The first `wanted` of `boards` for which the oracle finds a tour that passes the checker.
pub fn solvable_boards(
    boards: impl Iterator<Item = Problem>,
    wanted: usize,
) -> Result<Vec<Problem>> {
    const MOST_FAILURES_RUNNING: usize = 2000;
    // A limit on nodes, and none on time, keeps the set the same on every machine.
    const NODES_PER_SQUARE: u64 = 100_000;
    let (mut solvable, mut failures) = (Vec::new(), 0);
    for problem in boards {
        let mut case = Case::new("", Task::Tour(problem.clone(), Goal::Find));
        case.budget = Budget::nodes(NODES_PER_SQUARE * case.task.size() as u64);
        let mut request = case.request(0);
        request.solver = Some(ORACLE.to_owned());
        if judge(&case, case.budget, tourlab_worker::answer(&request), u64::MAX).status
            == Status::Tour
        {
            solvable.push(problem);
            failures = 0;
        } else {
            failures += 1;
        }
        if solvable.len() == wanted || failures == MOST_FAILURES_RUNNING {
            break;
        }
    }
    if solvable.len() < wanted {
        return Err(Error::bad_input(format!(
            "{failures} such boards running had no tour; try fewer obstacles or another size"
        )));
    }
    Ok(solvable)
}

/// Holds the trials of one case against each other, and returns what they show its answer to be.
/// A checked tour refutes every `no-tour`, and counts must agree.
pub(crate) fn cross_check(case: &Case, trials: &mut [(&str, &mut Trial)]) -> Option<Expect> {
    let finder =
        trials.iter().find(|(_, trial)| trial.status == Status::Tour).map(|&(solver, _)| solver);
    if let Some(finder) = finder {
        for (_, trial) in trials.iter_mut().filter(|(_, trial)| trial.status == Status::NoTour) {
            let flaw = format!("it claims no-tour, but {finder} found a tour");
            **trial = Trial::without_answer(Status::Wrong, flaw);
        }
    }
    cross_check_counts(trials);
    let has_proof = |trial: &Trial| {
        trial.status == Status::NoTour
            && trial.reply.as_ref().is_some_and(|reply| reply.proof.is_some())
    };
    match case.expect {
        known if finder.is_some() => {
            known.filter(|known| known.has_solution()).or(Some(Expect::Tour))
        }
        _ if trials.iter().any(|(_, trial)| has_proof(trial)) => Some(Expect::NoTour),
        known => known,
    }
}

/// Counts that differ, where no known answer has settled it. The built-in solvers are tested against
/// published counts, so if they agree they outrank an `exec:` program. Otherwise nothing says who
/// is right, and nobody is called wrong.
fn cross_check_counts(trials: &mut [(&str, &mut Trial)]) {
    let has_built_in = trials.iter().any(|(_, trial)| trial.count().is_some() && !trial.is_exec());
    let mut vouched = Vec::new();
    for (solver, trial) in trials.iter().filter(|(_, trial)| !(has_built_in && trial.is_exec())) {
        vouched.extend(trial.count().map(|count| (*solver, count)));
    }
    let Some(&(solver, count)) = vouched.first() else { return };
    let dissent = vouched.iter().find(|&&(_, other)| other != count);
    for (_, trial) in trials.iter_mut() {
        let Some(own) = trial.count() else { continue };
        if let Some((other, theirs)) = dissent {
            let both =
                format!("they disagree: {solver} counts {count}, and {other} counts {theirs}");
            **trial = Trial::without_answer(Status::Disputed, both);
        } else if own != count {
            let flaw = format!("it counts {own}, but {solver} counts {count}");
            **trial = Trial::without_answer(Status::Wrong, flaw);
        }
    }
}
