//! Where the gate's conversations with solvers come from. Tests put made-up solvers here, and so
//! try all of the gate's reasoning without a process or a clock.

use tourlab_protocol::Request;

use crate::fresh_copy::FreshCopy;
use crate::session::Turn;
use crate::{Case, Contender, Result, Session, Trial};

/// What the gate needs of a [`Session`].
pub(super) trait Conversation {
    /// Puts `request` to the solver, and judges its reply.
    fn run(&mut self, case: &Case, request: Request) -> Result<Trial>;

    /// Begins a paced request, or lets it go on from its last pause.
    fn take_turn(&mut self, case: &Case, request: &Request) -> Result<Turn>;
}

pub(super) trait Sessions: Sync {
    /// A conversation with a fresh process of `solver`, or of a `copy` of its worker.
    fn open<'a>(
        &'a self,
        solver: &'a Contender,
        cores: &'a [usize],
        copy: Option<&'a FreshCopy>,
    ) -> Box<dyn Conversation + 'a>;
}

/// Real processes.
pub(super) struct Processes;

impl Sessions for Processes {
    fn open<'a>(
        &'a self,
        solver: &'a Contender,
        cores: &'a [usize],
        copy: Option<&'a FreshCopy>,
    ) -> Box<dyn Conversation + 'a> {
        Box::new(Session::new(solver, cores).running(copy))
    }
}

impl Conversation for Session<'_> {
    fn run(&mut self, case: &Case, request: Request) -> Result<Trial> {
        Session::run(self, case, request)
    }

    fn take_turn(&mut self, case: &Case, request: &Request) -> Result<Turn> {
        Session::take_turn(self, case, request)
    }
}
