//! Simulated counts from Valgrind's Callgrind, for hosts without a PMU and caches they do not have.
//!
//! The measured program brackets its work with [`start_collecting`] and [`stop_collecting`].
//! Another process runs it behind [`Simulator::command`] and then reads a [`Simulation`].

mod model;
mod output;
mod parts;
mod requests;

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

pub use model::{CacheModel, ModelError};
pub use output::{LineCosts, Simulation};
pub use parts::keeping_parts;
pub use requests::{discard_collected, start_collecting, stop_collecting};

use crate::{Gap, emulation};

/// Callgrind is told to write out its counts before each of these. Otherwise a forked child would
/// count again all that its parent had done, and an `exec` would lose it.
const STARTS_OF_PROCESSES: [&str; 4] = ["fork", "vfork", "posix_spawn*", "execve"];

/// A Callgrind that is installed.
#[derive(Clone, Debug)]
pub struct Simulator {
    words: Vec<OsString>,
}

/// What part of a program is simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// What it brackets.
    Bracketed,
    /// All of it and of its child processes, for a program that knows nothing of Callgrind.
    Whole,
}

impl Simulator {
    /// The one for this machine's own programs.
    pub fn native() -> Result<Self, Gap> {
        let cause = match Command::new("valgrind").arg("--version").output() {
            Ok(output) if output.status.success() => {
                return Ok(Self { words: vec!["valgrind".into()] });
            }
            Ok(output) => format!("`valgrind --version` failed ({})", output.status),
            Err(_) => "valgrind is not installed".to_owned(),
        };
        Err(Gap::new(cause, "run `sudo apt-get install valgrind` (or `sudo dnf install valgrind`)"))
    }

    /// The ARM64 build of Callgrind, under qemu-user. The tool is started directly, since Valgrind's
    /// launcher would ask the kernel to start it, and the kernel cannot run ARM64 programs.
    pub fn emulated() -> Result<Self, Gap> {
        let emulator = emulation::command()?;
        let root = emulation::tools_folder().join("valgrind-aarch64/usr");
        let tools = root.join("libexec/valgrind");
        let callgrind = tools.join("callgrind-arm64-linux");
        if !callgrind.exists() {
            return Err(emulation::lacking("the ARM64 build of valgrind"));
        }
        let mut words = vec![OsString::from("env")];
        words.push(format!("VALGRIND_LIB={}", tools.display()).into());
        words.push(format!("VALGRIND_LAUNCHER={}", root.join("bin/valgrind.bin").display()).into());
        words.extend(emulator);
        words.push(callgrind.into());
        Ok(Self { words })
    }

    /// The words to put before a program and its arguments, to simulate it on `model`. Each process
    /// writes its counts into `folder` as it exits, so let it end by itself.
    pub fn command(&self, model: &CacheModel, scope: Scope, folder: &Path) -> Vec<OsString> {
        let fixed = [
            "--tool=callgrind",
            // A user's ~/.valgrindrc or VALGRIND_OPTS must not change what is counted.
            "--command-line-only=yes",
            "--quiet",
            "--sigill-diagnostics=yes",
            "--vgdb=no",
            match scope {
                Scope::Bracketed => "--instr-atstart=no",
                Scope::Whole => "--trace-children=yes",
            },
            "--collect-atstart=yes",
            "--cache-sim=yes",
            "--branch-sim=yes",
            "--dump-instr=yes",
            "--compress-strings=no",
            "--compress-pos=no",
        ];
        let folder = folder.to_string_lossy().replace('%', "%%");
        let chosen = [
            format!("--D1={}", model.l1d.as_option()),
            format!("--I1={}", model.l1i.as_option()),
            format!("--LL={}", model.l2.as_option()),
            format!("--callgrind-out-file={folder}/%p.out"),
            format!("--log-file={folder}/%p.log"),
        ];
        let mut words = self.words.clone();
        words.extend(fixed.map(OsString::from));
        if scope == Scope::Whole {
            words.extend(STARTS_OF_PROCESSES.map(|name| format!("--dump-before={name}").into()));
        }
        words.extend(chosen.map(OsString::from));
        words
    }
}

/// A folder for the files of one simulation.
pub fn temporary_folder() -> Result<tempfile::TempDir, Gap> {
    tempfile::tempdir().map_err(|cause| {
        let cause = format!("Callgrind has no temporary folder: {cause}");
        Gap::new(cause, "set TMPDIR to a writable one")
    })
}

/// What Valgrind itself could not do, going by the logs that it left in `folder`. It kills a program
/// with SIGILL at an instruction that it does not know, which looks like a fault of the program.
pub fn own_failure(folder: &Path) -> Option<Gap> {
    let logs: String = files_in(folder, "log").concat();
    if logs.contains("Unrecognised instruction") {
        return Some(Gap::new(
            "valgrind cannot run one of the program's instructions, such as those of AVX-512 or SVE",
            "build without `-C target-cpu=native` or `-march=native`, or choose other vectors",
        ));
    }
    let has_crashed =
        logs.contains("Valgrind: debuginfo reader") || logs.contains("'impossible' happened");
    has_crashed.then(|| {
        Gap::new("valgrind gave up on the program", "before version 3.20 it may need `-gdwarf-4`")
    })
}

/// The text of each file in `folder` that is named `PID.KIND`, with numbers after it for an earlier part.
fn files_in(folder: &Path, kind: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let is_wanted =
        |entry: &fs::DirEntry| entry.file_name().to_string_lossy().split('.').nth(1) == Some(kind);
    let paths = entries.filter(is_wanted).map(|entry| entry.path());
    let contents = paths.filter_map(|path| fs::read(path).ok());
    contents.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
}
