//! The rehearsal of a contender, and the commands that it consists of.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tourlab_builds::emulated;
use tourlab_builds::harmless::{is_in_store, is_installed_package};
use tourlab_process::trace::resolve;

use super::{benchmark, exec, worker};
use crate::benches::Benches;
use crate::built::Program;
use crate::command_line::{CommandLine, Files, with_seed};
use crate::input_task::file_of;
use crate::kind::Kind;
use crate::outsider::ALLOWED_FOR_START;
use crate::rehearsal::{Commands, Rehearsal, Subject};
use crate::{Case, Contender, Error, Result, harness};

/// tourlab's own solvers touch no file, and a bare `exec:` solver belongs to no project.
static NOT_NEEDED: LazyLock<Arc<Rehearsal>> = LazyLock::new(|| Arc::new(Rehearsal::of_no_files()));
/// A trace slows a run down, and a run that hangs must still be ended soon.
const ALLOWED_FOR_TRACING: Duration = Duration::from_secs(1);

/// A program may have asked for this much more memory than it touches.
const KIB_RESERVED_AND_UNUSED: u64 = 1 << 20;

/// The rehearsal of `solver` on `case`, which is made if it has not been yet.
pub(crate) fn rehearsal_of(solver: &Contender, case: &Case) -> Result<Arc<Rehearsal>> {
    if !solver.is_users_own() {
        return Ok(Arc::clone(&NOT_NEEDED));
    }
    let allowed = if solver.nature().is_timed_whole && !solver.is_foreign() {
        ALLOWED_FOR_TRACING
    } else {
        ALLOWED_FOR_START
    };
    let subject = Subject {
        name: &solver.choice.spec,
        input: file_of(case),
        commands: &|files| commands_of(solver, case, files),
        patience: case.budget.timeout.map_or(Duration::MAX, |it| it.saturating_add(allowed)),
        answers: solver.program.as_ref().map(Program::statuses_of_answers).unwrap_or_default(),
        tree: solver.build.tree.as_ref().filter(|_| solver.is_in_tree()),
        users: solver.build.users.as_ref(),
        shared: &solver.build.shared,
        tools: solver.benches().map(Benches::tools),
    };
    let command = solver.program.as_ref().filter(|it| it.kind == Kind::Command);
    let is_first = !solver.build.rehearsals.has_seen(&solver.choice.spec);
    let unseen = command.filter(|_| is_first);
    if let Some(command) = unseen {
        let named = solver.program_files().unwrap_or_default();
        refuse_benchmarks(command, named.iter().map(|file| command.folder.join(file)))?;
    }
    let rehearsal = solver.build.rehearsals.of(&subject, &case.id)?;
    if let Some(command) = unseen {
        refuse_benchmarks(command, programs_run_by(command, &rehearsal))?;
    }
    if is_first || solver.is_foreign() {
        refuse_other_architecture(solver, &rehearsal)?;
    }
    match rehearsal.kept_state.iter().find(|_| solver.worker().is_some()) {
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

/// Counts of one architecture's code must never be given out as another's.
fn refuse_other_architecture(solver: &Contender, rehearsal: &Rehearsal) -> Result<()> {
    let Some(program) = &solver.program else { return Ok(()) };
    let (name, wanted) = (solver.label(), solver.architecture());
    let files = &rehearsal.footprint.files;
    let started = files.iter().filter(|(path, used)| used.is_run && solver.build.holds(path));
    let named = solver.program_files().unwrap_or_default().into_iter().take(1);
    for file in
        named.map(|word| program.folder.join(word)).chain(started.map(|(path, _)| path.clone()))
    {
        if let Some(found) = emulated::architecture_of(&file).filter(|&found| found != wanted) {
            let cure = match solver.is_foreign() {
                true => "have the build under [target.aarch64] use a cross compiler",
                false => {
                    "build it for this machine, or under [target.aarch64] for --target aarch64"
                }
            };
            let file = file.file_name().unwrap_or_default().display();
            return Err(Error::BadInput(format!(
                "{name} runs {file}, which is for {found} and not {wanted}; {cure}"
            )));
        }
    }
    let has_run_own = files.iter().any(|(path, used)| used.is_read && emulated::is_moved(path));
    if solver.is_foreign() && !has_run_own && !files.is_empty() {
        return Err(Error::BadInput(format!(
            "{name} starts no {wanted} program of its build, so there is no such code to count"
        )));
    }
    Ok(())
}

/// A harness runs for a fixed time however fast its benchmarks are, so as a command it would always pass.
fn refuse_benchmarks(command: &Program, mut files: impl Iterator<Item = PathBuf>) -> Result<()> {
    let Some(harness) = files.find_map(|file| harness::of_file(&file)) else { return Ok(()) };
    let run = harness.usual_run().map(|_| format!("\nrun = {}", toml::Value::from(&*command.line)));
    Err(Error::BadInput(format!(
        "{} runs benchmarks of {1}, which take the same time however fast they are. Write this in \
         tourlab.toml in its place:\n\n[[benches]]\nharness = \"{1}\"{2}",
        command.name,
        harness.name(),
        run.unwrap_or_default()
    )))
}

/// The programs and scripts that a command came to, in its side's copy or in its own folder.
fn programs_run_by(command: &Program, rehearsal: &Rehearsal) -> impl Iterator<Item = PathBuf> {
    let files = &rehearsal.footprint.files;
    let has_pytest = files.keys().any(|path| path.ends_with("_pytest"));
    let folder = resolve(&command.folder);
    let is_test = move |path: &Path| {
        has_pytest
            && path.starts_with(&folder)
            && path.extension().is_some_and(|it| it == "py")
            && !is_installed_package(path)
    };
    let is_program = |path: &Path| !path.starts_with("/usr") && !is_in_store(path);
    let run =
        files.iter().filter(move |(path, used)| used.is_run && is_program(path) || is_test(path));
    run.map(|(path, _)| path.clone())
}

/// A traced run is not watched for its memory. These words keep one that passes its limit from filling the machine.
fn memory_guard(case: &Case) -> Vec<OsString> {
    let Some(bytes) = case.memory_bytes else { return Vec::new() };
    let kibibytes = (bytes / 1024).saturating_add(KIB_RESERVED_AND_UNUSED);
    let script = format!(r#"ulimit -d {kibibytes} 2>/dev/null; exec "$@""#);
    ["sh", "-c", &script, "sh"].map(OsString::from).into()
}

fn commands_of(solver: &Contender, case: &Case, files: Files) -> Result<Commands> {
    let line_of = |line| CommandLine::new(&with_seed(line, 0), files);
    let in_own_folder = |line| solver.in_own_folder(&line, &solver.variables());
    let mut commands =
        Vec::from_iter(solver.prepare().map(|line| (in_own_folder(line_of(line)), Vec::new())));
    let (command, stdin) = match (&solver.program, solver.worker()) {
        (Some(program @ Program { benches: Some(benches), .. }), _) => {
            let output = files.output.unwrap_or(&program.folder);
            std::fs::create_dir_all(output)?;
            (in_own_folder(benchmark::rehearsed(program, benches, case, output)), Ok(Vec::new()))
        }
        (Some(program), _) if program.kind == Kind::Exec => {
            let request = exec::line_for(case, &case.request(0), files.input);
            (in_own_folder(line_of(&program.line)), request)
        }
        (Some(program), _) => {
            let line = line_of(&program.line).under(&memory_guard(case));
            (in_own_folder(line), Ok(Vec::new()))
        }
        (None, Some(own)) => {
            let words = crate::worker::argv(&own.executable.file, &own.arguments);
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]);
            (command, worker::line_for(solver, case, &case.request(0)))
        }
        (None, None) => return Ok(commands),
    };
    // A request that cannot be written is reported when the solver is run for its answer.
    commands.push((command, stdin.unwrap_or_default()));
    Ok(commands)
}
