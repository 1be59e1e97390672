//! The rehearsal of a contender, and the commands that it consists of.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tourlab_protocol::input::Input;
use tourlab_protocol::{Fields, Request};

use crate::built::Kind;
use crate::command_line::{CommandLine, Files};
use crate::input_task::file_of;
use crate::outsider::ALLOWED_FOR_START;
use crate::rehearsal::{Commands, Rehearsal, Subject};
use crate::{Case, Contender, Error, Result, worker};

/// tourlab's own solvers touch no file, and a bare `exec:` solver belongs to no project.
static NOT_NEEDED: LazyLock<Arc<Rehearsal>> = LazyLock::new(Arc::default);
/// A trace slows a run down, and a run that hangs must still be ended soon.
const ALLOWED_FOR_TRACING: Duration = Duration::from_secs(1);

/// The rehearsal of `solver` on `case`, which is made if it has not been yet.
pub(crate) fn rehearsal_of(solver: &Contender, case: &Case) -> Result<Arc<Rehearsal>> {
    if !solver.is_users_own() {
        return Ok(Arc::clone(&NOT_NEEDED));
    }
    let allowed = if solver.is_command() { ALLOWED_FOR_TRACING } else { ALLOWED_FOR_START };
    let subject = Subject {
        name: &solver.choice.spec,
        input: file_of(case),
        commands: &|files| commands_of(solver, case, files),
        patience: case.budget.timeout.map_or(Duration::MAX, |it| it.saturating_add(allowed)),
        tree: solver.build.tree.as_ref().filter(|_| solver.is_in_tree()),
        users: solver.build.users.as_ref(),
        shared: &solver.build.shared,
    };
    let rehearsal = solver.build.rehearsals.of(&subject, &case.id)?;
    match rehearsal.kept_state.iter().find(|_| !solver.is_outside()) {
        // A worker calls its solver many times over, with no chance to tidy up in between.
        Some(state) => Err(Error::BadInput(format!(
            "{} keeps {} from one call to the next, so only its first call would do the work; have it \
             keep nothing on disk, or gate it as a [[command]]",
            solver.label(),
            state.display()
        ))),
        None => Ok(rehearsal),
    }
}

/// The line that asks `solver` for a solve. It is given `input` in place of the case's own file.
pub(super) fn request_line(
    solver: &Contender,
    case: &Case,
    request: &Request,
    input: Option<&Path>,
) -> serde_json::Result<Vec<u8>> {
    // Only a worker is told which solver to run, and how to measure it.
    let mut request = request.clone();
    match solver.is_outside() {
        true => request.measure = None,
        false => request.solver = Some(solver.choice.spec.clone()),
    }
    let instance = match input {
        Some(input) => Fields::of(&Input { input: Some(input.to_owned()) })?,
        None => case.task.instance()?,
    };
    request.to_line(&instance)
}

/// `line` as `solver` runs it, in its own folder.
pub(super) fn in_own_folder(solver: &Contender, line: &CommandLine) -> Command {
    let mut command = line.command();
    solver.variables().apply(&mut command);
    if let Some(program) = &solver.program {
        command.current_dir(&program.folder);
    }
    command
}

fn commands_of(solver: &Contender, case: &Case, files: Files) -> Result<Commands> {
    let request =
        || request_line(solver, case, &case.request(0), files.input).map_err(Error::failure);
    let mut commands = Vec::new();
    if let Some(prepare) = solver.prepare() {
        commands.push((in_own_folder(solver, &CommandLine::new(prepare, files)), Vec::new()));
    }
    if let Some(program) = &solver.program {
        let stdin = if program.kind == Kind::Exec { request()? } else { Vec::new() };
        commands.push((in_own_folder(solver, &CommandLine::new(&program.line, files)), stdin));
    } else if let Some(worker) = solver.worker() {
        let words = worker::argv(&worker.program, &worker.arguments);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        commands.push((command, request()?));
    }
    Ok(commands)
}
