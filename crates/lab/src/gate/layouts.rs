//! The programs that each round of pairs runs, and what is allowed for where their code lies.

use std::hash::{BuildHasher, RandomState};

use tourlab_records as records;

use super::pairing::Pairing;
use crate::fresh_copy::FreshCopy;
use crate::sides::{Side, Sides};
use crate::{Build, Contender, Error, Result, Worker, interrupt};
use tourlab_builds::Linkable;

/// With one layout a side, a steady difference of this size may be only the luck of where the code
/// lies. No number of pairs can average that out, so every interval is widened by it.
const LUCK_OF_ONE_LAYOUT: f64 = 0.02;
/// A command is judged as it is shipped, layout and all. But two copies of one file lie in different
/// pages of memory, and have been seen to differ steadily by 0.4% for no other reason.
const LUCK_OF_PAGES: f64 = 0.005;

/// The programs of one round. Where the system allows no copies, the originals serve.
pub(super) type Programs = Sides<Option<FreshCopy>>;

/// How the workers of each round are made.
pub(super) enum Layouts<'a> {
    Shuffled(Sides<&'a Linkable>),
    /// Each has one layout, for this reason.
    Fixed(Sides<&'a Worker>, String),
    /// Both sides run the same code of the same file.
    Shared(Sides<&'a Worker>),
    /// No worker is timed against another.
    NoWorkers,
}

impl<'a> Layouts<'a> {
    /// For two `builds`, of which these pairings are `timed`.
    pub fn choose(builds: Sides<&'a Build>, timed: &[&Pairing]) -> Self {
        let has_workers =
            timed.iter().any(|pairing| pairing.solvers.both(|solver| solver.worker().is_some()));
        let workers = builds.map(|build| build.worker.as_ref()).transpose();
        let Some(workers) = workers.filter(|_| has_workers) else { return Self::NoWorkers };
        let is_same_code =
            |it: &Pairing| it.solvers.old.choice.name() == it.solvers.new.choice.name();
        match linkables(workers) {
            Ok(linkables) => Self::Shuffled(linkables),
            Err(_)
                if workers.old.is_same_file_as(workers.new)
                    && timed.iter().copied().all(is_same_code) =>
            {
                Self::Shared(workers)
            }
            Err(why) => Self::Fixed(workers, why),
        }
    }

    /// The word for the records, given the most that any interval was widened.
    pub fn kind(&self, allowance: f64) -> records::Layouts {
        match self {
            Self::Shuffled(_) => records::Layouts::Shuffled,
            _ if allowance > 0.0 => records::Layouts::Fixed,
            Self::Shared(_) => records::Layouts::Shared,
            _ => records::Layouts::Unstated,
        }
    }

    /// Why the sides of `pairing` have one layout each, if they do, and the fraction by which its
    /// intervals must then be widened each way.
    pub fn handicap(&self, pairing: &Pairing) -> Option<(&str, f64)> {
        let Sides { old, new } = &pairing.solvers;
        let programs = pairing.solvers.map(|solver| solver.program_files());
        if programs.old.is_some()
            && programs.old == programs.new
            && std::ptr::eq(old.build, new.build)
        {
            None
        } else if pairing.solvers.both(Contender::is_command) {
            Some(("a command is timed as it was linked", LUCK_OF_PAGES))
        } else if pairing.solvers.either(Contender::is_outside) {
            Some(("an exec: solver is run as it is", LUCK_OF_ONE_LAYOUT))
        } else if let Self::Fixed(_, why) = self {
            Some((why, LUCK_OF_ONE_LAYOUT))
        } else {
            None
        }
    }

    pub fn allowance_for(&self, pairing: &Pairing) -> f64 {
        self.handicap(pairing).map_or(0.0, |(_, allowance)| allowance)
    }

    /// New pages are often those just freed, so `round` alternates which side gets them first.
    pub fn programs(&self, round: usize) -> Result<Programs> {
        let mut programs = Programs::default();
        for side in Side::order_of(round) {
            programs[side] = match self {
                Self::Shuffled(linkables) => {
                    let linked = shuffled(linkables[side]);
                    // Ctrl-C reaches the linker too, and is then the real cause of its failure.
                    interrupt::check()?;
                    Some(linked.map_err(|why| Error::failure(format!("a worker is lost: {why}")))?)
                }
                Self::Fixed(workers, _) | Self::Shared(workers) => {
                    FreshCopy::of(&workers[side].program).ok()
                }
                Self::NoWorkers => None,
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
