//! Ending a child's own children, even if the lab is killed outright.
//!
//! The kernel can tie only a direct child to the lab's life. So a shell leads the child's process
//! group, and waits on a pipe that closes when the lab ends, however it ends.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Pid, Signal, kill_process, kill_process_group, setpgid};

use crate::{Error, Result, interrupt};

/// Descendants inherit this variable, so they can be found even after they leave the group.
const MARK: &str = "TOURLAB_CHILD";
/// Its argument is the setting that marks a descendant.
const WATCH: &str = r#"
trap '' HUP INT TERM
read -r _
for found in $(grep -lzx "$1" /proc/[0-9]*/environ); do
    found=${found#/proc/}
    kill -KILL "${found%/*}"
done
kill -KILL 0"#;

/// A process group that is killed when this is dropped, or when the lab dies.
pub(super) struct Warden {
    shell: Child,
    mark: String,
}

impl Warden {
    pub fn start() -> io::Result<Self> {
        let mark = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WATCH, "tourlab-warden", &format!("{MARK}={mark}")]).process_group(0);
        let shell =
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        // Under qemu, `spawn` may return before the shell has made its group, which nothing could
        // then join. This call fails only if the shell is already past that point.
        let leader = Some(Pid::from_child(&shell));
        let _ = setpgid(leader, leader);
        Ok(Self { shell, mark })
    }

    /// Has `command` start in the group. A daemon that leaves it, like a compiler's cache, lives on.
    pub fn admit(&self, command: &mut Command) {
        command.process_group(self.shell.id() as i32);
    }

    /// Has `command` start in the group, and its daemons end with the group too.
    pub fn admit_with_daemons(&self, command: &mut Command) {
        self.admit(command.env(MARK, &self.mark));
    }

    /// The processes that were admitted with their daemons, and all their descendants.
    pub fn marked_processes(&self) -> impl Iterator<Item = Pid> {
        let wanted = format!("{MARK}={}", self.mark);
        let marked = move |entry: fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let environment = fs::read(entry.path().join("environ")).ok()?;
            let mut settings = environment.split(|&byte| byte == 0);
            settings.any(|setting| setting == wanted.as_bytes()).then_some(pid)
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(marked)
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        // Each of these fails only if its target has already gone.
        let _ = kill_process_group(Pid::from_child(&self.shell), Signal::KILL);
        for straggler in self.marked_processes() {
            let _ = kill_process(straggler, Signal::KILL);
        }
        let _ = self.shell.wait();
    }
}

/// Like [`Command::output`], for a long job such as a build: it ends at once on an interruption,
/// and does not outlive the lab.
pub(crate) fn output_of(command: &mut Command) -> Result<Output> {
    let program = command.get_program().to_owned();
    let cannot_run =
        |cause| Error::failure(format!("{} cannot be run: {cause}", program.display()));
    // Unlike a pipe, a file need not be drained while the job runs.
    let log = || io::Result::Ok(File::from(memfd_create("tourlab-log", MemfdFlags::CLOEXEC)?));
    let (stdout, stderr, warden) = (log()?, log()?, Warden::start().map_err(cannot_run)?);
    warden.admit(
        command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?),
    );
    let mut child = command.spawn().map_err(cannot_run)?;
    while child.try_wait()?.is_none() && interrupt::check().is_ok() {
        std::thread::sleep(Duration::from_millis(2));
    }
    drop(warden);
    let status = child.wait()?;
    interrupt::check()?;
    let read = |mut log: File| {
        let mut bytes = Vec::new();
        log.rewind().and_then(|()| log.read_to_end(&mut bytes)).map(|_| bytes)
    };
    Ok(Output { status, stdout: read(stdout)?, stderr: read(stderr)? })
}

#[cfg(test)]
mod tests {
    use rustix::process::getpgid;

    use super::*;

    #[test]
    fn the_group_can_be_joined_as_soon_as_the_warden_has_started() {
        for _ in 0..50 {
            let warden = Warden::start().unwrap();
            let leader = Pid::from_child(&warden.shell);
            assert_eq!(getpgid(Some(leader)), Ok(leader));
        }
    }
}
