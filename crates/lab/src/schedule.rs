//! Who runs when: solvers that take turns on a core, or that run on it together.
//!
//! A shared machine changes speed from one millisecond to the next, so even solves that follow each
//! other see different machines. Solvers that hand the core back and forth see the same one.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use fastrand::Rng;
use tourlab_protocol::Request;

use crate::driver::{Abilities, Turn};
use crate::fresh_copy::FreshCopy;
use crate::{Case, Contender, Error, Result, Session, Trial};

/// Where solvers and the time come from. Tests put a made-up machine here, and so try the whole gate
/// without a process or a clock.
pub(crate) trait Machine: Sync {
    /// A conversation with a fresh process of `solver`, or of a `copy` of its worker.
    fn open<'a>(
        &'a self,
        solver: &'a Contender,
        cores: &'a [usize],
        copy: Option<&'a FreshCopy>,
    ) -> Box<dyn Conversation + 'a>;

    /// The time since some fixed moment.
    fn now(&self) -> Duration;
}

/// What a schedule needs of a [`Session`].
pub(crate) trait Conversation: Send {
    fn abilities(&self, case: &Case) -> Result<Abilities>;

    /// Fixes the seed of an interpreter's hashes, which it would otherwise draw as it starts.
    fn set_hash_seed(&mut self, _seed: u32) {}

    /// Gets ready, so that a solve can begin at once.
    fn start(&mut self) {}

    /// Begins a request, or lets it go on from its last pause.
    fn take_turn(&mut self, case: &Case, request: &Request) -> Result<Turn>;

    /// Carries out a request from its beginning to its end.
    fn run(&mut self, case: &Case, request: &Request) -> Result<Trial> {
        loop {
            if let Turn::Done(trial) = self.take_turn(case, request)? {
                return Ok(*trial);
            }
        }
    }
}

/// Real processes, and the real clock.
pub(crate) struct ThisMachine;

impl Machine for ThisMachine {
    fn open<'a>(
        &'a self,
        solver: &'a Contender,
        cores: &'a [usize],
        copy: Option<&'a FreshCopy>,
    ) -> Box<dyn Conversation + 'a> {
        Box::new(Session::new(solver, cores).running(copy))
    }

    fn now(&self) -> Duration {
        static BEGAN: LazyLock<Instant> = LazyLock::new(Instant::now);
        BEGAN.elapsed()
    }
}

impl Conversation for Session<'_> {
    fn abilities(&self, case: &Case) -> Result<Abilities> {
        Session::abilities(self, case)
    }

    fn set_hash_seed(&mut self, seed: u32) {
        Session::set_hash_seed(self, seed);
    }

    fn start(&mut self) {
        Session::start(self);
    }

    fn take_turn(&mut self, case: &Case, request: &Request) -> Result<Turn> {
        Session::take_turn(self, case, request)
    }
}

/// A solver with the request that it is to carry out.
pub(crate) type Entrant<'a> = (&'a mut dyn Conversation, Request);

/// Gives each of `entrants` a turn, again and again until all are done. Their order is drawn afresh each
/// time, since going first may help or harm, and a fixed order could keep time with the kernel's tick.
pub(crate) fn take_turns(
    case: &Case,
    entrants: &mut [Entrant],
    rng: &mut Rng,
) -> Result<Vec<Trial>> {
    let mut trials = vec![Trial::default(); entrants.len()];
    let mut waiting: Vec<_> = (0..entrants.len()).collect();
    while !waiting.is_empty() {
        rng.shuffle(&mut waiting);
        for number in std::mem::take(&mut waiting) {
            let (solver, request) = &mut entrants[number];
            match solver.take_turn(case, request)? {
                Turn::Paused => waiting.push(number),
                Turn::Done(trial) => trials[number] = *trial,
            }
        }
    }
    Ok(trials)
}

/// Runs two solvers at once. On one core the kernel then swaps them every few milliseconds, and each
/// driver charges its solver only for its own time. One gets a head start, and a lot decides which.
pub(crate) fn run_together(
    case: &Case,
    entrants: &mut [Entrant; 2],
    rng: &mut Rng,
) -> Result<Vec<Trial>> {
    let is_reversed = rng.bool();
    let [one, other] = entrants;
    let (first, second) = if is_reversed { (other, one) } else { (one, other) };
    // A process is killed when the thread that started it ends, so both are started on this one.
    first.0.start();
    second.0.start();
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new();
        let thread = thread.spawn_scoped(scope, || second.0.run(case, &second.1))?;
        let first = first.0.run(case, &first.1);
        let second = thread.join().map_err(|_| Error::failure("a side's thread failed"))?;
        Ok(if is_reversed { vec![second?, first?] } else { vec![first?, second?] })
    })
}
