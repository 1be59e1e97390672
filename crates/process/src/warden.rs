//! Ending a child's own children, even if the lab is killed outright.
//!
//! The kernel can tie only a direct child to the lab's life. So a shell leads the child's process
//! group, and waits on a pipe that closes when the lab ends, however it ends.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::process::{Pid, Signal, kill_process, kill_process_group, setpgid};

/// Descendants inherit this variable, so they can be found even after they leave the group.
const MARK: &str = "TOURLAB_CHILD";
/// Its argument is the setting that marks a descendant. It looks twice, for the reason that
/// [`environment_of`] gives.
const WATCH: &str = r#"
trap '' HUP INT TERM
read -r _
for pause in 0.2 0; do
    for found in $(grep -lzx "$1" /proc/[0-9]*/environ); do
        found=${found#/proc/}
        kill -KILL "${found%/*}"
    done
    sleep $pause
done
kill -KILL 0"#;

/// How long a busy machine may keep a process in the middle of `exec`.
const LONGEST_EXEC: Duration = Duration::from_millis(250);
const USUAL_ENVIRONMENT_BYTES: usize = 64 << 10;

/// A process group that is killed when this is dropped, or when the lab dies.
pub(crate) struct Warden {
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
    pub fn marked_processes(&self) -> Vec<Pid> {
        let wanted = format!("{MARK}={}", self.mark);
        let mut marked = Vec::new();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            let number = entry.file_name().to_string_lossy().parse().ok();
            let Some(pid) = number.and_then(Pid::from_raw) else { continue };
            let environment = environment_of(&entry.path(), self.shell.id()).unwrap_or_default();
            if environment.split(|&byte| byte == 0).any(|setting| setting == wanted.as_bytes()) {
                marked.push(pid);
            }
        }
        marked
    }
}

/// The environment of a process that may have been started after the warden's `shell`.
///
/// In the middle of `exec` a process has no environment: the old one is gone, and the kernel has
/// not yet copied the new one. A daemon that was just started is often there, so it is waited for.
fn environment_of(process: &Path, shell: u32) -> io::Result<Vec<u8>> {
    let began = Instant::now();
    loop {
        let environment = read_at_once(&process.join("environ"))?;
        if !environment.is_empty() || began.elapsed() > LONGEST_EXEC {
            return Ok(environment);
        }
        // If it is at rest now, it may have finished its `exec` since that look, so it gets one more.
        let own = Standing::of(process)?;
        let warden = Standing::of(&Path::new("/proc").join(shell.to_string()))?;
        if !own.is_busy || own.started_at < warden.started_at {
            return read_at_once(&process.join("environ"));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// An `exec` between two reads would end the file early, and `fs::read` begins with a short one.
fn read_at_once(environ: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(USUAL_ENVIRONMENT_BYTES);
    let mut file = File::open(environ)?;
    if rustix::io::read(&file, spare_capacity(&mut bytes))? >= USUAL_ENVIRONMENT_BYTES {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Two fields of `/proc/PID/stat`, which proc_pid_stat(5) numbers 3 and 22.
struct Standing {
    /// Whether it is running or waiting for the disk, as it is throughout `exec`.
    is_busy: bool,
    started_at: u64,
}

impl Standing {
    fn of(process: &Path) -> io::Result<Self> {
        let stat = fs::read(process.join("stat"))?;
        let stat = String::from_utf8_lossy(&stat);
        // The second field is the program's name in brackets, which may hold anything.
        let mut fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        let is_busy = matches!(fields.next(), Some("R" | "D"));
        let started_at = fields.nth(18).and_then(|ticks| ticks.parse().ok()).unwrap_or(0);
        Ok(Self { is_busy, started_at })
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        // Each of these fails only if its target has already gone.
        let _ = kill_process_group(Pid::from_child(&self.shell), Signal::KILL);
        // A straggler may start another before it is killed, so this looks until it finds no new one.
        let mut killed = Vec::new();
        loop {
            let mut stragglers = self.marked_processes();
            stragglers.retain(|straggler| !killed.contains(straggler));
            if stragglers.is_empty() {
                break;
            }
            for straggler in stragglers {
                let _ = kill_process(straggler, Signal::KILL);
                killed.push(straggler);
            }
        }
        let _ = self.shell.wait();
    }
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

    #[test]
    fn a_daemon_is_found_even_in_the_middle_of_exec() {
        let warden = Warden::start().unwrap();
        let again = r#"exec /bin/sh -c "$0" "$0""#;
        let mut command = Command::new("/bin/sh");
        warden.admit_with_daemons(command.args(["-c", again, again]));
        let mut daemon = command.spawn().unwrap();
        let found = (0..200).filter(|_| !warden.marked_processes().is_empty()).count();
        drop(warden);
        daemon.wait().unwrap();
        assert_eq!(found, 200);
    }
}
