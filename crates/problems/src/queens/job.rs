//! N-Queens in the worker.

use serde::{Deserialize, Serialize};
use tourlab_protocol::{AUTO, Claim, Fields, Reply, SolverCard};
use tourlab_queens::{SOLVERS, Size, Solver, fastest_counter, solver, vector_sets};
use tourlab_runner::problem::{Answered, Asked, Job, Measured, Outcome, Problem};
use tourlab_search::{Run, SolverInfo, SpecError};

use super::NAME;
use crate::memory;

/// The instance in a request.
#[derive(Serialize, Deserialize)]
#[serde(tag = "problem", rename = "queens")]
pub(super) struct Question {
    pub n: u32,
}

/// The N-Queens solvers, as a worker serves them.
pub struct Jobs;

impl Problem for Jobs {
    fn solvers(&self) -> Vec<SolverCard> {
        SOLVERS.iter().map(|entry| card(&entry.info)).collect()
    }

    fn takes(&self, problem: &str) -> bool {
        problem == NAME
    }

    fn answer(&self, asked: &Asked, line: &[u8]) -> Result<Answered, Box<Reply>> {
        let Question { n } = serde_json::from_slice(line).map_err(Asked::unreadable)?;
        let size = Size::new(n).map_err(|cause| Reply::refusal(Claim::Error, cause))?;
        let named = asked.request.solver.as_deref().filter(|&spec| spec != AUTO);
        let (info, solver) = resolve(named.unwrap_or(fastest_counter(size)))
            .map_err(|cause| Reply::refusal(Claim::Error, cause))?;
        let info = solver.stand_in(size).unwrap_or(info);
        if let Some(cause) = refusal(size, &card(info)) {
            return Err(Box::new(Reply::refusal(Claim::Unsupported, cause)));
        }
        let Measured { answer, mut reply } = asked.measure(&Count { info, solver, size })?;
        let is_left_to_it =
            named.is_none_or(|it| !it.contains("vectors=") || it.contains("vectors=auto"));
        if is_left_to_it && info.options.iter().any(|option| option.key == "vectors") {
            reply.vectors = vector_sets().pop().map(str::to_owned);
        }
        if answer.is_some() {
            (reply.status, reply.count) = (Claim::Count, answer);
        }
        Ok(Answered { reply, answer: Ok(Fields::default()) })
    }
}

fn resolve(spec: &str) -> Result<(&'static SolverInfo, Box<dyn Solver>), SpecError> {
    let (info, usual) = solver(spec)?;
    memory::fitted(spec, info).map_or(Ok((info, usual)), |fitted| solver(&fitted))
}

/// Every solver of N-Queens counts, and none breaks ties.
fn card(info: &SolverInfo) -> SolverCard {
    SolverCard { counts: true, seeded: false, ..SolverCard::new(NAME, info) }
}

/// Why the solver of this card cannot count a board of `size`, if it cannot.
pub(super) fn refusal(size: Size, card: &SolverCard) -> Option<String> {
    let (name, limit) = (&card.name, card.max_size);
    (size.get() as usize > limit).then(|| format!("{name} takes n up to {limit}"))
}

struct Count {
    info: &'static SolverInfo,
    solver: Box<dyn Solver>,
    size: Size,
}

impl Job for Count {
    type Answer = Option<u128>;

    fn info(&self) -> &SolverInfo {
        self.info
    }

    #[inline(never)]
    fn solve(&self, run: &Run) -> Outcome<Option<u128>> {
        let outcome = self.solver.count(self.size, run);
        Outcome { answer: outcome.count, nodes: Some(outcome.nodes), reading: None }
    }
}
