//! The files of one simulation, sorted by the process that wrote them.
//!
//! Each is named after a start of Callgrind and a process, which is the started one or a fork of it.
//! `START.PID.log` is the log, `START.PID.out.1` and so on hold the counts that were written out along
//! the way, and `START.PID.out` holds the rest.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::system_files::find_on_path;

/// The trigger of the part that a process writes as it ends.
const END: &str = "Program termination";
/// Linux reads no more of a script's first line than this.
const LONGEST_FIRST_LINE: u64 = 256;

/// One process, from its start or an `exec` to its end or the next `exec`.
#[derive(Debug, Default)]
pub(super) struct Process {
    /// The start of Callgrind that it belongs to: a process ID, and how often that had been started.
    pub start: (u32, u32),
    pub pid: u32,
    /// The file whose code it runs. That of a script is the interpreter. A worker has none.
    pub program: Option<PathBuf>,
    /// In the order in which they were written.
    pub parts: Vec<Part>,
}

/// The text of one file of counts.
#[derive(Debug)]
pub(super) struct Part(pub String);

impl Process {
    pub fn is_fork(&self) -> bool {
        self.pid != self.start.0
    }

    /// Drops the parts after the one that reaches `limit`, and says whether there were any.
    pub fn keep_first(&mut self, limit: u64) -> bool {
        let (all, mut so_far) = (self.parts.len(), 0);
        self.parts.retain(|part| {
            let is_wanted = so_far < limit;
            so_far += part.instructions().unwrap_or(0);
            is_wanted
        });
        self.parts.len() < all
    }

    /// Whether it went on as another program, which is among `all`.
    pub fn has_started_another(&self, all: &[Self]) -> bool {
        let starts_so_far = if self.is_fork() { 0 } else { self.start.1 + 1 };
        all.iter().any(|other| other.start == (self.pid, starts_so_far))
    }

    pub fn was_killed(&self, all: &[Self]) -> bool {
        !self.has_ended() && !self.has_started_another(all)
    }

    pub fn has_ended(&self) -> bool {
        self.parts.last().is_some_and(|part| part.trigger() == END)
    }
}

impl Part {
    pub fn header(&self, key: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix(key)).map(str::trim)
    }

    /// Its instructions, if all of it has been written. The totals are its last line.
    pub fn instructions(&self) -> Option<u64> {
        let last_line = self.0.strip_suffix('\n')?.lines().next_back()?;
        last_line.strip_prefix("totals:")?.split_whitespace().next()?.parse().ok()
    }

    /// What made Callgrind write it.
    pub fn trigger(&self) -> &str {
        self.header("desc: Trigger:").unwrap_or_default()
    }

    /// How many basic blocks the process and its ancestors had run as the part began, and as it ended.
    pub fn blocks(&self) -> Option<(&str, &str)> {
        self.header("desc: Timerange: Basic block")?.split_once(" - ")
    }
}

/// What the name of a file says.
pub(super) struct FileName {
    pub start: (u32, u32),
    pub pid: u32,
    /// The number of a part. The last one has the greatest possible, and a log has none.
    pub part: Option<u32>,
}

impl FileName {
    fn parse(name: &str) -> Option<Self> {
        let (start, pid, part) = match name.split('.').collect::<Vec<_>>()[..] {
            [start, pid, "log"] => (start, pid, None),
            [start, pid, "out"] => (start, pid, Some(u32::MAX)),
            [start, pid, "out", part] => (start, pid, Some(part.parse().ok()?)),
            _ => return None,
        };
        let (started, count) = start.split_once('-')?;
        Some(Self {
            start: (started.parse().ok()?, count.parse().ok()?),
            pid: pid.parse().ok()?,
            part,
        })
    }
}

/// The logs and the parts in `folder`, with the parts of each process in their order.
pub(super) fn files_in(folder: &Path) -> Vec<(FileName, PathBuf)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if let Some(name) = entry.file_name().to_str().and_then(FileName::parse) {
            files.push((name, entry.path()));
        }
    }
    files.sort_by_key(|(name, _)| name.part);
    files
}

pub(super) fn text_of(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}

/// Every process that left a file in `folder`, even if it wrote no counts.
pub(super) fn processes_in(folder: &Path) -> Vec<Process> {
    let mut processes = BTreeMap::new();
    for (FileName { start, pid, part }, path) in files_in(folder) {
        // A fork comes before the programs that it goes on to start.
        let process = processes.entry((pid, pid == start.0, start)).or_insert_with(|| Process {
            start,
            pid,
            program: program_of(start, folder),
            parts: Vec::new(),
        });
        // Callgrind makes the file of the last part at once, and an `exec` leaves it empty.
        let text = part.map(|_| text_of(&path)).filter(|text| !text.is_empty());
        process.parts.extend(text.map(Part));
    }
    processes.into_values().collect()
}

fn program_of((pid, count): (u32, u32), folder: &Path) -> Option<PathBuf> {
    let noted = fs::read(folder.join(format!("{pid}-{count}.program"))).ok()?;
    let mut fields = noted.splitn(2, |&byte| byte == 0).map(OsStr::from_bytes);
    let (working_folder, word) = (Path::new(fields.next()?), fields.next()?);
    let on_path = if word.as_bytes().contains(&b'/') { None } else { find_on_path(word) };
    let file = on_path.unwrap_or_else(|| working_folder.join(word));
    let file = interpreter_of(&file).unwrap_or(file);
    Some(file.canonicalize().unwrap_or(file))
}

/// The program that runs `file`, if that is a script.
fn interpreter_of(file: &Path) -> Option<PathBuf> {
    let mut head = Vec::new();
    File::open(file).ok()?.take(LONGEST_FIRST_LINE).read_to_end(&mut head).ok()?;
    match head.strip_prefix(b"#!") {
        Some(line) => Some(String::from_utf8_lossy(line).split_whitespace().next()?.into()),
        None if head.starts_with(b"\x7fELF") => None,
        None => Some("/bin/sh".into()),
    }
}
