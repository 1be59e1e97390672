//! The source files of one revision, as they were at one moment.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use tempfile::TempDir;
use tourlab_process::{Result, interrupt};

use crate::digest::{digest, digest_of_file, digest_of_stream};
use crate::own_repository::OwnRepository;

/// A file up to this size is held in memory, so that the user may go on editing it.
const LARGEST_HELD: u64 = 16 << 20;
/// How programs and object files begin, and how archives of them do.
const COMPILED_MARKS: [&[u8]; 2] = [b"\x7fELF", b"!<arch>\n"];

#[derive(Clone, PartialEq)]
pub(crate) enum Origin {
    /// As it is in the last commit. The numbers order files by the commit that last changed them: the
    /// first within the repository, and any further ones within its submodules.
    Committed(Vec<i32>),
    /// Tracked, and not as it is in the last commit.
    Edited,
    Untracked,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub identity: Identity,
    contents: Contents,
    pub origin: Origin,
    pub modified: SystemTime,
}

/// All that makes one file the same as another.
#[derive(Clone, PartialEq)]
pub(crate) enum Identity {
    File { digest: String, is_executable: bool },
    Link(PathBuf),
}

#[derive(Clone)]
enum Contents {
    Held(Arc<[u8]>),
    OnDisk(PathBuf),
}

#[derive(Clone, Default)]
pub(crate) struct Snapshot {
    pub entries: BTreeMap<PathBuf, Entry>,
    /// The repository of a copy, and one for each of its submodules.
    pub repositories: Vec<OwnRepository>,
    /// The submodules whose files are nowhere in the checkout, each with the commit that it should be at.
    pub missing_submodules: BTreeMap<PathBuf, String>,
    /// The submodules that are checked out at another commit than their parent's index names.
    pub moved_submodules: Vec<PathBuf>,
    /// The temporary folder that its large files lie in.
    folder: Option<Arc<TempDir>>,
}

impl Entry {
    /// `None` for what is missing, or neither file nor link.
    fn read(file: &Path, origin: Origin) -> io::Result<Option<Self>> {
        let Ok(found) = file.symlink_metadata() else { return Ok(None) };
        let mut contents = Contents::OnDisk(file.to_owned());
        let identity = if found.is_symlink() {
            Identity::Link(fs::read_link(file)?)
        } else if found.is_file() {
            let digest = if found.len() <= LARGEST_HELD {
                let bytes: Arc<[u8]> = fs::read(file)?.into();
                contents = Contents::Held(Arc::clone(&bytes));
                digest_of_stream(&*bytes)?
            } else {
                digest_of_file(file)?
            };
            Identity::File { digest, is_executable: found.permissions().mode() & 0o100 != 0 }
        } else {
            return Ok(None);
        };
        Ok(Some(Self { identity, contents, origin, modified: found.modified()? }))
    }

    fn is_at(&self, file: &Path) -> bool {
        matches!(Self::read(file, Origin::Untracked), Ok(Some(found)) if found.identity == self.identity)
    }

    fn write(&self, file: &Path) -> io::Result<()> {
        file.parent().map(fs::create_dir_all).transpose()?;
        let is_executable = match &self.identity {
            Identity::Link(target) => return std::os::unix::fs::symlink(target, file),
            Identity::File { is_executable, .. } => *is_executable,
        };
        match &self.contents {
            Contents::Held(bytes) => fs::write(file, bytes)?,
            Contents::OnDisk(original) => {
                fs::copy(original, file)?;
                if !self.is_at(file) {
                    let original = original.display();
                    return Err(io::Error::other(format!("{original} changed during the run")));
                }
            }
        }
        fs::set_permissions(
            file,
            fs::Permissions::from_mode(if is_executable { 0o755 } else { 0o644 }),
        )
    }

    /// Whether it is the work of a compiler, or is too large to be anyone's source.
    pub fn is_compiled(&self) -> bool {
        match (&self.identity, &self.contents) {
            (Identity::Link(_), _) => false,
            (_, Contents::Held(bytes)) => COMPILED_MARKS.iter().any(|mark| bytes.starts_with(mark)),
            (_, Contents::OnDisk(_)) => true,
        }
    }
}

impl Snapshot {
    /// Takes `file` as it is now for the file at `path`.
    pub fn add(&mut self, path: PathBuf, file: &Path, origin: Origin) -> io::Result<()> {
        let entry = Entry::read(file, origin)
            .map_err(|cause| io::Error::other(format!("{}: {cause}", path.display())))?;
        self.entries.extend(entry.map(|entry| (path, entry)));
        Ok(())
    }

    /// Holds on to a folder that files were read from, if it still needs any of them there.
    pub fn keep(&mut self, folder: TempDir) {
        let is_needed = |entry: &Entry| match (&entry.identity, &entry.contents) {
            (Identity::File { .. }, Contents::OnDisk(file)) => file.starts_with(&folder),
            _ => false,
        };
        self.folder = self.entries.values().any(is_needed).then(|| Arc::new(folder));
    }

    /// The file at `path`, or all the files under it.
    pub fn under<'s>(&'s self, path: &'s Path) -> impl Iterator<Item = (&'s PathBuf, &'s Entry)> {
        self.entries.range(path.to_owned()..).take_while(move |(own, _)| own.starts_with(path))
    }

    pub fn bytes(&self, path: &Path) -> Option<&[u8]> {
        match &self.entries.get(path)?.contents {
            Contents::Held(bytes) => Some(bytes),
            Contents::OnDisk(_) => None,
        }
    }

    pub fn text(&self, path: impl AsRef<Path>) -> Option<&str> {
        str::from_utf8(self.bytes(path.as_ref())?).ok()
    }

    /// Equal only for equal files. A document counts too, since a program may include one.
    pub fn fingerprint(&self) -> String {
        let mut parts: Vec<&[u8]> = Vec::new();
        for (path, entry) in &self.entries {
            let (kind, contents) = match &entry.identity {
                Identity::File { digest, is_executable: true } => ("program", digest.as_bytes()),
                Identity::File { digest, is_executable: false } => ("file", digest.as_bytes()),
                Identity::Link(target) => ("link", target.as_os_str().as_bytes()),
            };
            parts.extend([path.as_os_str().as_bytes(), kind.as_bytes(), contents]);
        }
        digest(parts)
    }

    /// Equal only for copies in which git gives the same answers.
    pub fn git_fingerprint(&self) -> String {
        digest(self.repositories.iter().flat_map(OwnRepository::facts))
    }

    /// Makes `folder` hold these files and no others. A file that is already right keeps its
    /// time, so Cargo rebuilds only what differs.
    pub fn lay_out(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        self.remove_strays(folder, Path::new(""))?;
        for (path, entry) in &self.entries {
            interrupt::check()?;
            if folder.join(path).symlink_metadata().is_err() {
                entry.write(&folder.join(path))?;
            }
        }
        Ok(())
    }

    /// Adds the repositories to a copy that has been laid out in `folder`.
    pub fn add_repositories(&self, folder: &Path) -> Result<()> {
        self.repositories.iter().try_for_each(|repository| repository.write(folder))
    }

    fn remove_strays(&self, folder: &Path, within: &Path) -> Result<()> {
        for found in fs::read_dir(folder.join(within))? {
            interrupt::check()?;
            let found = found?;
            let path = within.join(found.file_name());
            if found.file_type()?.is_dir() {
                self.remove_strays(folder, &path)?;
                // An empty crate folder would break the workspace. This fails on any other.
                let _ = fs::remove_dir(found.path());
            } else if !self.entries.get(&path).is_some_and(|wanted| wanted.is_at(&found.path())) {
                fs::remove_file(found.path())?;
            }
        }
        Ok(())
    }
}
