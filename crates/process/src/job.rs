//! Running a program to its end, as for a build or a check, and collecting what it prints.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus, Output};
use std::time::{Duration, Instant};

use rustix::fs::{MemfdFlags, memfd_create};

use crate::warden::Warden;
use crate::{Error, Result, interrupt};

/// The most that a program may print. It is kept in memory, which a flood would fill.
pub const LONGEST_OUTPUT: usize = 256 << 20;

/// A program to run. It ends at once on an interruption, and does not outlive the lab.
pub struct Job<'a> {
    /// The program, with its arguments, variables and folder.
    pub command: Command,
    /// Its standard input.
    pub input: &'a [u8],
    /// It fails if it takes longer than this.
    pub patience: Duration,
    /// Whether a traced job lasts until the processes that it left in the background have ended.
    pub waits_for_background: bool,
}

impl Job<'_> {
    /// A job without input, which may take any time.
    pub fn new(command: Command) -> Self {
        Self { command, input: &[], patience: Duration::MAX, waits_for_background: false }
    }

    /// Runs it, like [`Command::output`].
    pub fn output(mut self) -> Result<Output> {
        let streams = Streams::new(self.input)?;
        let warden = Warden::start().map_err(|cause| self.cannot_run(cause))?;
        streams.attach(&mut self.command)?;
        warden.admit(&mut self.command);
        let mut child = self.command.spawn().map_err(|cause| self.cannot_run(cause))?;
        let watched =
            self.watch(&streams, Duration::from_millis(2), || Ok(child.try_wait()?.is_some()));
        drop(warden);
        let status = child.wait()?;
        watched?;
        Ok(streams.into_output(status)?)
    }

    /// Returns once the job `has_ended`, which is asked after each `pause`. An error says why the job
    /// must be ended first.
    pub(crate) fn watch(
        &self,
        streams: &Streams,
        pause: Duration,
        mut has_ended: impl FnMut() -> io::Result<bool>,
    ) -> Result<()> {
        let began = Instant::now();
        while !has_ended()? {
            interrupt::check()?;
            if began.elapsed() > self.patience {
                return Err(Error::failure(format!("it did not end within {:?}", self.patience)));
            }
            if streams.are_flooded() {
                let limit = LONGEST_OUTPUT >> 20;
                return Err(Error::failure(format!(
                    "it printed more than the limit of {limit} MiB"
                )));
            }
            // A short job is seen to end at once, and a long one is not disturbed.
            std::thread::sleep((began.elapsed() / 50).clamp(pause, Duration::from_millis(10)));
        }
        interrupt::check()
    }

    pub(crate) fn cannot_run(&self, cause: io::Error) -> Error {
        Error::failure(format!("{} cannot be run: {cause}", self.command.get_program().display()))
    }
}

/// A job's standard streams. Unlike a pipe, a file in memory need not be drained while the job runs.
pub(crate) struct Streams {
    stdin: File,
    stdout: File,
    stderr: File,
}

impl Streams {
    pub fn new(input: &[u8]) -> io::Result<Self> {
        let file = || memfd_create("tourlab-log", MemfdFlags::CLOEXEC).map(File::from);
        let mut stdin = file()?;
        stdin.write_all(input)?;
        stdin.rewind()?;
        Ok(Self { stdin, stdout: file()?, stderr: file()? })
    }

    pub fn attach(&self, command: &mut Command) -> io::Result<()> {
        command.stdin(self.stdin.try_clone()?);
        command.stdout(self.stdout.try_clone()?).stderr(self.stderr.try_clone()?);
        Ok(())
    }

    pub fn into_output(self, status: ExitStatus) -> io::Result<Output> {
        Ok(Output { status, stdout: contents(self.stdout)?, stderr: contents(self.stderr)? })
    }

    fn are_flooded(&self) -> bool {
        let is_too_long =
            |file: &File| file.metadata().is_ok_and(|it| it.len() > LONGEST_OUTPUT as u64);
        is_too_long(&self.stdout) || is_too_long(&self.stderr)
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
