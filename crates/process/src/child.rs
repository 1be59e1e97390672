//! A child that trades lines with the lab, and that can neither stall it nor outlive it.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};
use rustix::thread::CpuSet;

use crate::warden::Warden;
use crate::{Error, interrupt};

const MOST_STDERR_PER_REPLY: usize = 16 << 20;
/// How much of the end of a program's standard error is kept. A panic's message may have a long backtrace after it.
pub const STDERR_KEPT: usize = 64 << 10;
/// How soon an interruption, or the death of a child whose pipes live on, is noticed.
const WAKE_EVERY: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// Why a line did not come.
#[derive(Debug)]
pub enum Fault {
    /// The child was silent for this long.
    Hung(Duration),
    /// Any other misbehaviour, in words.
    Broke(String),
    /// No fault of the child: the lab itself cannot go on, or was interrupted.
    Lab(Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Broke(format!("lost its pipe: {error}"))
    }
}

/// A running child. It is killed when this is dropped.
pub struct Process {
    child: Child,
    /// Only a child that may start processes of its own needs one.
    warden: Option<Warden>,
    stdin: Option<ChildStdin>,
    stdout: ChildStdout,
    stderr: Option<ChildStderr>,
    unread: Vec<u8>,
    last_words: Vec<u8>,
}

impl Process {
    /// Starts `argv` in a process group of its own, on `cores` if any are given. It must start no
    /// processes, as a worker does not.
    pub fn spawn(argv: &[OsString], cores: &[usize]) -> io::Result<Self> {
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).process_group(0);
        Self::start(command, cores, None)
    }

    /// Starts someone else's program. The processes and daemons that it starts end with it.
    pub fn spawn_with_descendants(mut command: Command, cores: &[usize]) -> io::Result<Self> {
        let warden = Warden::start()?;
        warden.admit_with_daemons(&mut command);
        Self::start(command, cores, Some(warden))
    }

    fn start(mut command: Command, cores: &[usize], warden: Option<Warden>) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        confine(&mut command, cores);
        let mut child = command.spawn()?;
        let (stdin, stdout, stderr) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let stdout = stdout.ok_or(ErrorKind::BrokenPipe)?;
        stdin.as_ref().map(|stdin| rustix::io::ioctl_fionbio(stdin, true)).transpose()?;
        Ok(Self {
            child,
            warden,
            stdin,
            stdout,
            stderr,
            unread: Vec::new(),
            last_words: Vec::new(),
        })
    }

    /// Sends `request` and returns the next line that is not blank, of at most `longest` bytes.
    pub fn exchange(
        &mut self,
        mut request: &[u8],
        patience: Option<Duration>,
        longest: usize,
    ) -> Result<Vec<u8>, Fault> {
        let began = Instant::now();
        let (mut scanned, mut received, mut chatter) = (0, 0, 0);
        loop {
            while let Some(end) = self.unread[scanned..].iter().position(|&byte| byte == b'\n') {
                let rest = self.unread.split_off(scanned + end + 1);
                let line = std::mem::replace(&mut self.unread, rest);
                if !line.trim_ascii().is_empty() {
                    return Ok(line);
                }
                scanned = 0;
            }
            scanned = self.unread.len();
            if received > longest {
                return Err(Fault::Broke(format!(
                    "flooded its output: over {longest} bytes and no reply"
                )));
            }
            if chatter > MOST_STDERR_PER_REPLY {
                return Err(Fault::Broke("flooded its standard error".to_owned()));
            }
            interrupt::check().map_err(Fault::Lab)?;
            if let Some(patience) = patience.filter(|&patience| began.elapsed() > patience) {
                return Err(Fault::Hung(patience));
            }

            request = self.send(request)?;
            let (has_output, has_errors) = self.wait_for_pipes(!request.is_empty())?;
            if has_errors {
                chatter += self.read_stderr();
            }
            let read = if has_output { read_some(&mut self.stdout, &mut self.unread)? } else { 0 };
            received += read;
            if read == 0 && (has_output || !has_errors && self.has_exited()) {
                // A last line may lack its line end.
                if !self.unread.trim_ascii().is_empty() {
                    return Ok(std::mem::take(&mut self.unread));
                }
                return Err(Fault::Broke(self.cause_of_death()));
            }
        }
    }

    /// The file that the kernel is running it from, even if that has since been replaced.
    pub fn running_file(&self) -> std::path::PathBuf {
        format!("/proc/{}/exe", self.child.id()).into()
    }

    /// What it wrote after the last line that was asked for.
    pub fn unasked_output(&self) -> &[u8] {
        self.unread.trim_ascii()
    }

    /// Closes its input and waits for it to end, for a child that saves its results as it exits.
    pub fn finish(mut self, patience: Duration) {
        self.stdin = None;
        // The end of its output is the only reply to come.
        let _ = self.exchange(&[], Some(patience), usize::MAX);
    }

    /// Its process ID.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Writes what fits without blocking, and returns the rest.
    fn send<'a>(&mut self, request: &'a [u8]) -> io::Result<&'a [u8]> {
        let Some(stdin) = self.stdin.as_mut().filter(|_| !request.is_empty()) else {
            return Ok(&[]);
        };
        match stdin.write(request) {
            Ok(written) => Ok(&request[written..]),
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                Ok(request)
            }
            // It has stopped reading. Its output will tell why.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(&[]),
            Err(error) => Err(error),
        }
    }

    /// Whether its output, and its standard error, can now be read without blocking.
    fn wait_for_pipes(&self, writing: bool) -> io::Result<(bool, bool)> {
        let mut pipes = vec![PollFd::new(&self.stdout, PollFlags::IN)];
        pipes.extend(self.stderr.iter().map(|stderr| PollFd::new(stderr, PollFlags::IN)));
        pipes.extend(
            self.stdin.iter().filter(|_| writing).map(|stdin| PollFd::new(stdin, PollFlags::OUT)),
        );
        match poll(&mut pipes, Some(&WAKE_EVERY)) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let is_ready = |pipe: &PollFd| !pipe.revents().is_empty();
        Ok((is_ready(&pipes[0]), self.stderr.is_some() && is_ready(&pipes[1])))
    }

    fn read_stderr(&mut self) -> usize {
        let read =
            self.stderr.as_mut().and_then(|stderr| read_some(stderr, &mut self.last_words).ok());
        self.last_words.drain(..self.last_words.len().saturating_sub(STDERR_KEPT));
        if read.unwrap_or(0) == 0 {
            self.stderr = None;
        }
        read.unwrap_or(0)
    }

    fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn cause_of_death(&mut self) -> String {
        // Its pipes close a moment before its status can be had.
        let grace = Instant::now() + Duration::from_secs(1);
        while !self.has_exited() && Instant::now() < grace {
            std::thread::sleep(Duration::from_millis(1));
        }
        if self.wait_for_pipes(false).is_ok_and(|(_, has_errors)| has_errors) {
            self.read_stderr();
        }
        let ending = match self.child.try_wait().ok().flatten() {
            Some(status) if status.signal().is_some() => format!("crashed with {status}"),
            Some(status) => format!("ended without a reply, with {status}"),
            None => "closed its output without a reply".to_owned(),
        };
        match last_words(&self.last_words) {
            Some(words) => format!("{ending}: {words}"),
            None => ending,
        }
    }
}

/// The line of a failed program's standard error that most likely says why it failed.
pub fn last_words(stderr: &[u8]) -> Option<String> {
    let words = String::from_utf8_lossy(stderr);
    // Under RUST_BACKTRACE, a Rust program that returns an error lists its callers after the message.
    let words = words.split_once("\nStack backtrace:").map_or(&*words, |(message, _)| message);
    let mut lines = words.lines().map(str::trim).filter(|line| !line.is_empty());
    // A Rust panic's message follows its place. Other programs end with theirs.
    let panic_message = lines.clone().skip_while(|line| !line.contains("panicked at")).nth(1);
    panic_message.or(lines.next_back()).map(|line| excerpt(line.as_bytes()))
}

impl Drop for Process {
    fn drop(&mut self) {
        // Each of these fails only if its target has already gone.
        if self.warden.take().is_none() {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Pins the child before it runs, and has the kernel kill it if the lab itself is killed.
#[allow(unsafe_code, reason = "system calls between fork and exec")]
fn confine(command: &mut Command, cores: &[usize]) {
    let mut set = CpuSet::new();
    cores.iter().filter(|&&core| core < CpuSet::MAX_CPU).for_each(|&core| set.set(core));
    let prepare = move || {
        // Without either, the child still runs and its answers are still right.
        let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
        if set.count() > 0 {
            let _ = rustix::thread::sched_setaffinity(None, &set);
        }
        Ok(())
    };
    // SAFETY: the closure makes two plain system calls, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(prepare) };
}

fn read_some(pipe: &mut impl Read, into: &mut Vec<u8>) -> io::Result<usize> {
    let mut buffer = [0; 1 << 13];
    let read = pipe.read(&mut buffer)?;
    into.extend_from_slice(&buffer[..read]);
    Ok(read)
}

/// The beginning of a child's words, fit for one line of a table.
pub fn excerpt(words: &[u8]) -> String {
    const LONGEST: usize = 200;
    let words = words.trim_ascii();
    let text =
        String::from_utf8_lossy(&words[..words.len().min(LONGEST)]).replace(char::is_control, " ");
    if words.len() > LONGEST { text + "..." } else { text }
}
