//! A worker program, and what is known of it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tourlab_records::BuildInfo;
use tourlab_worker::{Hello, PROTOCOL};

use crate::fresh_copy::FreshCopy;
use crate::process::{Fault, Process};
use crate::{Error, Result};

/// Words to put before a worker's command, such as an emulator's.
const RUNNER: &str = "TOURLAB_WORKER_RUNNER";
const LONGEST_HELLO: usize = 1 << 20;
/// Enough for a start under Callgrind on a busy machine.
const TIME_TO_START: Duration = Duration::from_secs(60);

/// A worker program that has been seen to start and greet.
#[derive(Clone, Debug)]
pub struct Worker {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<String>,
    pub(crate) hello: Hello,
    /// How it was built.
    pub build: BuildInfo,
    /// Where its source is, for showing hot lines.
    pub(crate) source_root: Option<PathBuf>,
}

impl Worker {
    /// Greets the worker that `program` with `arguments` starts. What it says of its compiler and
    /// flags is added to `build`.
    pub fn greet(
        program: &Path,
        arguments: &[&str],
        mut build: BuildInfo,
        source_root: Option<PathBuf>,
    ) -> Result<Self> {
        let arguments: Vec<_> = arguments.iter().map(|&argument| argument.to_owned()).collect();
        let cannot_start =
            |cause| Error::failure(format!("the worker {} {cause}", program.display()));
        let hello = match start(&argv(program, &arguments), &[]) {
            Ok((_, hello)) => hello,
            Err(Fault::Interrupted) => return Err(Error::Interrupted),
            Err(Fault::Hung(_)) => return Err(cannot_start("never greeted".to_owned())),
            Err(Fault::Broke(cause)) => return Err(cannot_start(cause)),
        };
        build.compiler.clone_from(&hello.compiler);
        let unstated: Vec<_> =
            build.flags.into_iter().filter(|flag| !hello.flags.contains(flag)).collect();
        build.flags = [hello.flags.clone(), unstated].concat();
        Ok(Self { program: program.to_owned(), arguments, hello, build, source_root })
    }

    /// Whether the two are the same program, byte for byte.
    pub fn is_identical_to(&self, other: &Self) -> Result<bool> {
        Ok(std::fs::read(&self.program)? == std::fs::read(&other.program)?)
    }

    /// A fresh process of this worker, or of a `copy` of it, under `wrapper` and past its greeting.
    pub(crate) fn start(
        &self,
        copy: Option<&FreshCopy>,
        wrapper: &[OsString],
        cores: &[usize],
    ) -> Result<Process, Fault> {
        let program = copy.map_or_else(|| self.program.clone(), FreshCopy::path);
        start(&[wrapper, &argv(&program, &self.arguments)].concat(), cores)
            .map(|(process, _)| process)
    }
}

/// The command that workers run under, if any.
pub(crate) fn emulator() -> Option<String> {
    std::env::var(RUNNER).ok().filter(|runner| !runner.trim().is_empty())
}

fn argv(program: &Path, arguments: &[String]) -> Vec<OsString> {
    let runner = emulator().unwrap_or_default();
    let runner = runner.split_whitespace().map(OsString::from);
    runner.chain([program.into()]).chain(arguments.iter().map(OsString::from)).collect()
}

fn start(argv: &[OsString], cores: &[usize]) -> Result<(Process, Hello), Fault> {
    let mut process = Process::spawn(argv, cores, false)
        .map_err(|cause| Fault::Broke(format!("could not start: {cause}")))?;
    let line = process.exchange(&[], Some(TIME_TO_START), LONGEST_HELLO)?;
    let hello: Hello = serde_json::from_slice(&line)
        .map_err(|cause| Fault::Broke(format!("did not greet as a tourlab worker: {cause}")))?;
    if hello.protocol > PROTOCOL {
        let theirs = hello.protocol;
        return Err(Fault::Broke(format!(
            "speaks protocol {theirs}, and this tourlab only {PROTOCOL}; upgrade tourlab"
        )));
    }
    Ok((process, hello))
}
