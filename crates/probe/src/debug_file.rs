//! Finding a program's symbols and line tables, which may have been split off into another file.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::{Object, ReadCache};

/// The file that the `.gnu_debuglink` section of `program` names, looked for where GDB looks.
/// One that is left over from another build would give wrong lines, so its checksum must match.
pub(crate) fn linked_from(program: &Path) -> Option<PathBuf> {
    let data = ReadCache::new(File::open(program).ok()?);
    let (name, checksum) = object::File::parse(&data).ok()?.gnu_debuglink().ok()??;
    let program = program.canonicalize().ok()?;
    let beside = program.parent()?;
    let system = Path::new("/usr/lib/debug").join(beside.strip_prefix("/").ok()?);
    let candidates =
        [beside, &beside.join(".debug"), &system].map(|it| it.join(OsStr::from_bytes(name)));
    candidates
        .into_iter()
        .find(|file| fs::read(file).is_ok_and(|it| crc32fast::hash(&it) == checksum))
}

/// The line tables of `program`, wherever they are.
pub(crate) fn line_tables(program: &Path) -> Option<addr2line::Loader> {
    addr2line::Loader::new(linked_from(program).as_deref().unwrap_or(program)).ok()
}
