//! The programs that each round of pairs runs, and what is allowed for where their code lies.

use std::hash::{BuildHasher, RandomState};

use tourlab_records as records;

use super::Contest;
use super::cell::Cell;
use crate::build::Linkable;
use crate::fresh_copy::FreshCopy;
use crate::sides::{Side, Sides};
use crate::{Error, Result, Worker, interrupt};

/// With one layout a side, a steady difference of this size may be only the luck of where the code
/// lies. No number of pairs can average that out, so every interval is widened by it.
const LUCK_OF_ONE_LAYOUT: f64 = 0.02;

/// The programs of one round. Where the system allows no copies, the originals serve.
pub(super) type Programs = Sides<Option<FreshCopy>>;

pub(super) struct Layouts<'a> {
    workers: Sides<&'a Worker>,
    method: Method<'a>,
}

enum Method<'a> {
    Shuffled(Sides<&'a Linkable>),
    /// Why they cannot be shuffled.
    Fixed(String),
    Shared,
    NothingTimed,
}

impl<'a> Layouts<'a> {
    pub fn choose(contest: &Contest<'a>, cells: &[Cell]) -> Self {
        let workers = contest.workers;
        if cells.iter().all(|cell| cell.plan.is_none()) {
            return Self { workers, method: Method::NothingTimed };
        }
        let solvers = || contest.pairings.iter().map(|pairing| &pairing.solvers);
        let is_same_code = |solvers: &Sides<crate::Contender>| match solvers.new.is_exec() {
            true => solvers.old.choice.spec == solvers.new.choice.spec,
            false => solvers.old.choice.name() == solvers.new.choice.name(),
        };
        let shuffled = match solvers().any(|solvers| solvers.either(|solver| solver.is_exec())) {
            true => Err("an exec: solver is run as it is".to_owned()),
            false => linkables(workers),
        };
        let method = match shuffled {
            Ok(linkables) => Method::Shuffled(linkables),
            Err(_) if workers.old.is_same_file_as(workers.new) && solvers().all(is_same_code) => {
                Method::Shared
            }
            Err(why) => Method::Fixed(why),
        };
        Self { workers, method }
    }

    pub fn kind(&self) -> records::Layouts {
        match self.method {
            Method::Shuffled(_) => records::Layouts::Shuffled,
            Method::Fixed(_) => records::Layouts::Fixed,
            Method::Shared => records::Layouts::Shared,
            Method::NothingTimed => records::Layouts::Unstated,
        }
    }

    /// Why each side has only one layout, if that is so.
    pub fn why_fixed(&self) -> Option<&str> {
        if let Method::Fixed(why) = &self.method { Some(why) } else { None }
    }

    /// The fraction by which every interval must be widened each way.
    pub fn allowance(&self) -> f64 {
        if self.why_fixed().is_some() { LUCK_OF_ONE_LAYOUT } else { 0.0 }
    }

    /// New pages are often those just freed, so `round` alternates which side gets them first.
    pub fn programs(&self, round: usize) -> Result<Programs> {
        let mut programs = Programs::default();
        for side in Side::order_of(round) {
            programs[side] = match &self.method {
                Method::Shuffled(linkables) => {
                    let linked = shuffled(linkables[side]);
                    // Ctrl-C reaches the linker too, and is then the real cause of its failure.
                    interrupt::check()?;
                    Some(linked.map_err(|why| Error::failure(format!("a worker is lost: {why}")))?)
                }
                _ => FreshCopy::of(&self.workers[side].program).ok(),
            };
        }
        Ok(programs)
    }
}

/// Each side's object file, once it has been seen to link into a program that starts.
fn linkables(workers: Sides<&Worker>) -> Result<Sides<&Linkable>, String> {
    let [old, new] = [(workers.old, "old"), (workers.new, "new")].map(|(worker, side)| {
        tried_linkable(worker).map_err(|why| match workers.old.program == workers.new.program {
            true => why,
            false => format!("on the {side} side, {why}"),
        })
    });
    let (old, new) = (old?, new?);
    if !old.has_linker_of(new) {
        return Err("the sides have different linkers, which shuffling would hide".to_owned());
    }
    Ok(Sides { old, new })
}

fn tried_linkable(worker: &Worker) -> Result<&Linkable, String> {
    let linkable = worker.linkable.as_ref().map_err(String::clone)?;
    match worker.start(Some(&shuffled(linkable)?), &[], &[]) {
        Ok(_) => Ok(linkable),
        Err(_) => Err("its object file does not link into the same worker".to_owned()),
    }
}

/// The seed is random, so that neither the two sides nor two runs of the gate share their luck.
fn shuffled(linkable: &Linkable) -> Result<FreshCopy, String> {
    // To LLD, 0 means a seed of its own choice and -1 the reverse order.
    let seed = 1 + (RandomState::new().hash_one(()) % i32::MAX as u64) as u32;
    FreshCopy::shuffled(linkable, seed)
}
