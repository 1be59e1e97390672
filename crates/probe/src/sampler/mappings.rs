//! Where the code of other processes lies, and one address space in which their samples add up.
//!
//! Each run of a command is a new process, with its files at new addresses. So every address is
//! turned into a file and a place in it, and each file gets a range of its own in a made-up process.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use object::{Object, ObjectSegment, ReadCache};

use super::recording::Snapshot;
use super::runtime::Runtime;
use super::symbols::{FIRST_WITHOUT_FILE, Module, TRUNCATED};
use super::unwind::{Tables, Unwinder};

/// The room that each file gets in the common address space.
const ROOM: u64 = 1 << 40;
const SYSTEM_LIBRARIES: [&str; 4] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64"];

/// A part of a file that a process has mapped as code.
#[derive(Debug, PartialEq)]
pub(super) struct Mapping {
    pub start: u64,
    pub end: u64,
    pub offset: u64,
    pub path: PathBuf,
}

/// The files that any of the processes has loaded.
#[derive(Default)]
pub(super) struct Files {
    pub modules: Vec<Module>,
    /// A number for each process ID and address that is in no file, as with a just-in-time compiler.
    pub without_file: HashMap<(u32, u64), u64>,
    tables: Vec<Tables>,
    /// For a path and an offset: the file's number, and the address that it states for that offset.
    known: HashMap<(PathBuf, u64), Option<(usize, u64)>>,
}

/// One process.
pub(super) struct AddressSpace {
    pid: u32,
    /// The runtime that it has loaded, if any.
    pub runtime: Option<Runtime>,
    unwinder: Unwinder,
    /// The latest last, since it may have replaced an earlier one.
    loaded: Vec<Loaded>,
}

struct Loaded {
    mapping: Mapping,
    file: usize,
    /// What loading added to the addresses in the file.
    bias: u64,
}

impl Files {
    /// Whether an address of the common space lies in a file of the user's own.
    pub fn is_own_code(&self, address: u64) -> bool {
        let module = self.modules.iter().find(|module| module.code.contains(&address));
        module.is_some_and(|module| module.is_program && Runtime::of_file(&module.path).is_none())
    }

    fn locate(&mut self, mapping: &Mapping) -> Option<(usize, u64)> {
        let key = (mapping.path.clone(), mapping.offset);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let found = stated_address(mapping).map(|address| (self.number_of(&mapping.path), address));
        self.known.insert(key, found);
        found
    }

    fn number_of(&mut self, path: &Path) -> usize {
        if let Some(number) = self.modules.iter().position(|module| module.path == path) {
            return number;
        }
        let start = (self.modules.len() as u64 + 1) * ROOM;
        let is_library = path.to_string_lossy().contains(".so")
            && SYSTEM_LIBRARIES.iter().any(|folder| path.starts_with(folder));
        let module = Module::new(path.to_owned(), start, start..start + ROOM, !is_library);
        self.tables.push(Tables::of(&module));
        self.modules.push(module);
        self.modules.len() - 1
    }
}

impl AddressSpace {
    /// What the process has mapped so far, if it is still running.
    pub fn of(pid: u32, files: &mut Files) -> Self {
        let mut space =
            Self { pid, runtime: None, unwinder: Unwinder::new(&[]), loaded: Vec::new() };
        let maps = fs::read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default();
        for mapping in maps.lines().filter_map(Mapping::of_code) {
            space.add(mapping, files);
        }
        space
    }

    pub fn add(&mut self, mapping: Mapping, files: &mut Files) {
        let Some((file, stated)) = files.locate(&mapping) else { return };
        self.runtime = Runtime::of_file(&mapping.path).or(self.runtime);
        let bias = mapping.start.wrapping_sub(stated);
        self.unwinder.add(&files.tables[file], mapping.start..mapping.end, bias);
        self.loaded.push(Loaded { mapping, file, bias });
    }

    /// The stack of a sample, in the common address space.
    pub fn walk(&mut self, sample: &Snapshot, files: &mut Files) -> Option<Vec<u64>> {
        let is_python = self.runtime == Some(Runtime::Python);
        let is_trampoline = |address| is_python && holder_of(address, &self.loaded).is_none();
        let addresses = sample.walk(&mut self.unwinder, &is_trampoline)?;
        Some(addresses.into_iter().map(|address| self.in_common(address, files)).collect())
    }

    fn in_common(&self, address: u64, files: &mut Files) -> u64 {
        match holder_of(address, &self.loaded) {
            Some(loaded) => {
                (loaded.file as u64 + 1) * ROOM + address.wrapping_sub(loaded.bias) % ROOM
            }
            None if address == TRUNCATED => TRUNCATED,
            None => {
                let next = files.without_file.len() as u64;
                FIRST_WITHOUT_FILE + *files.without_file.entry((self.pid, address)).or_insert(next)
            }
        }
    }
}

fn holder_of(address: u64, loaded: &[Loaded]) -> Option<&Loaded> {
    loaded.iter().rfind(|it| (it.mapping.start..it.mapping.end).contains(&address))
}

impl Mapping {
    /// Reads a line of `/proc/PID/maps`. `None` unless it maps a file as code.
    fn of_code(line: &str) -> Option<Self> {
        let hex = |digits| u64::from_str_radix(digits, 16).ok();
        let mut fields = line.split(' ');
        let (start, end) = fields.next()?.split_once('-')?;
        fields.next().filter(|permissions| permissions.contains('x'))?;
        let (offset, path) = (hex(fields.next()?)?, line[line.find('/')?..].into());
        Some(Self { start: hex(start)?, end: hex(end)?, offset, path })
    }
}

/// The address that a file gives to the first byte of `mapping`.
fn stated_address(mapping: &Mapping) -> Option<u64> {
    let data = ReadCache::new(File::open(&mapping.path).ok()?);
    let file = object::File::parse(&data).ok()?;
    // Neighbouring segments can share a page of the file, so only code will do.
    let code = file.segments().find(|segment| {
        let (offset, bytes) = segment.file_range();
        segment.permissions().executable() && mapping.offset < offset + bytes
    })?;
    (code.address() + mapping.offset).checked_sub(code.file_range().0)
}

#[cfg(test)]
mod tests {
    use super::Mapping;

    #[test]
    fn only_files_mapped_as_code_are_modules() {
        let code = Mapping::of_code("5000-7000 r-xp 00001000 fe:01 42     /my solvers/a.out");
        let path = "/my solvers/a.out".into();
        assert_eq!(code, Some(Mapping { start: 0x5000, end: 0x7000, offset: 0x1000, path }));
        assert_eq!(Mapping::of_code("7000-8000 rw-p 00003000 fe:01 42     /a.out"), None);
        assert_eq!(Mapping::of_code("9000-a000 r-xp 00000000 00:00 0      [vdso]"), None);
    }
}
