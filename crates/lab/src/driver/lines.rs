//! Trading request and reply lines with a worker or an `exec:` solver.

use std::path::Path;
use std::time::Duration;

use tourlab_probe::family::{Accounts, Family};
use tourlab_process::{Fault, Process, excerpt};
use tourlab_protocol::input::{Input, Output};
use tourlab_protocol::{Claim, Fields, Reply, Request};

use crate::cores::Pinned;
use crate::{Answer, Case, Flaw, Trial, judge};

/// The line of `request` for `case`. It names `input` in place of the case's own file, if one is given.
pub(super) fn request_line(
    case: &Case,
    request: &Request,
    input: Option<&Path>,
) -> Result<Vec<u8>, Fault> {
    let instance = match input {
        Some(input) => Fields::of(&Input { input: Some(input.to_owned()) }),
        None => case.task.instance(),
    };
    let line = instance.and_then(|instance| request.to_line(&instance));
    line.map_err(|cause| Fault::Broke(cause.to_string()))
}

/// One line to send, and how to wait for the answer.
pub(super) struct Exchange<'a> {
    pub line: &'a [u8],
    pub patience: Option<Duration>,
    pub longest_reply: usize,
    /// The solver's core, if its accounts are wanted.
    pub core: Option<usize>,
    /// Whether the solver may have threads or child processes, whose accounts are then added up.
    pub has_family: bool,
}

impl Exchange<'_> {
    /// The reply, and what the kernel added to the solver's accounts meanwhile.
    ///
    /// The accounts of a running process are up to a tick behind. So this thread moves to the solver's
    /// core, on which they cannot both be running.
    pub fn with(&self, process: &mut Process) -> Result<(Vec<u8>, Accounts), Fault> {
        let _pinned = self.core.map(Pinned::to);
        let id = process.id();
        let accounts = || match self.core {
            Some(_) if self.has_family => Family::of(&[id]).accounts(),
            Some(_) => Accounts::of(id),
            None => None,
        };
        let before = accounts();
        let reply = process.exchange(self.line, self.patience, self.longest_reply)?;
        let added = before.zip(accounts()).map(|(before, after)| after.since(before));
        Ok((reply, added.unwrap_or_default()))
    }
}

/// Judges a reply `line` that came `elapsed_ns` after its request.
pub(super) fn judge_line(
    case: &Case,
    request: &Request,
    line: Vec<u8>,
    elapsed_ns: u64,
) -> Result<Trial, Fault> {
    let junk = |cause: String| Fault::Broke(format!("printed junk ({cause}): {}", excerpt(&line)));
    let reply = Reply::from_line(&line).map_err(|cause| junk(cause.to_string()))?;
    let mut checked = match case.task.check(reply.status, &line) {
        Ok(answer) => Ok(answer),
        Err(Flaw::Wrong(flaw)) => Err(flaw),
        Err(Flaw::Unreadable(cause)) => return Err(junk(cause)),
    };
    let mut output = None;
    if let (Claim::Solved, Ok(answer)) = (reply.status, &mut checked) {
        let read: Output =
            serde_json::from_slice(&line).map_err(|cause| junk(cause.to_string()))?;
        answer.digest = Answer::digest_of(output.insert(read.output.into_bytes()));
    }
    let trial = judge(case, request.budget(), reply, checked, elapsed_ns);
    Ok(Trial { text: output.unwrap_or(line), ..trial })
}

/// Fails if `process` wrote more than the one reply that it was asked for.
pub(super) fn refuse_more_replies(process: &Process) -> Result<(), Fault> {
    match excerpt(process.unasked_output()) {
        unasked if unasked.is_empty() => Ok(()),
        unasked => {
            Err(Fault::Broke(format!("flooded its output with more than one reply: {unasked}")))
        }
    }
}
