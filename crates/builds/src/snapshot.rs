//! The source files of one revision, as they were at one moment.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// A file up to this size is held in memory, so that the user may go on editing it.
const LARGEST_HELD: u64 = 16 << 20;
/// See [`Snapshot::lay_out_afresh`].
const AGE_OF_A_PRODUCT: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
/// How programs and object files begin, and how archives of them do.
const PRODUCT_MARKS: [&[u8]; 2] = [b"\x7fELF", b"!<arch>\n"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Tracked,
    /// Tracked, and not as it is in the last commit.
    Edited,
    Untracked,
}

#[derive(Clone)]
struct Entry {
    identity: Identity,
    contents: Contents,
    origin: Origin,
    modified: SystemTime,
}

/// All that makes one file the same as another.
#[derive(Clone, PartialEq)]
enum Identity {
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
    entries: BTreeMap<PathBuf, Entry>,
    /// The submodules whose files are nowhere in the checkout.
    pub missing_submodules: Vec<PathBuf>,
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
            let mut hasher = Sha256::new();
            if found.len() <= LARGEST_HELD {
                let bytes = fs::read(file)?;
                hasher.update(&bytes);
                contents = Contents::Held(bytes.into());
            } else {
                io::copy(&mut File::open(file)?, &mut hasher)?;
            }
            let is_executable = found.permissions().mode() & 0o100 != 0;
            Identity::File { digest: hex(&hasher.finalize()), is_executable }
        } else {
            return Ok(None);
        };
        Ok(Some(Self { identity, contents, origin, modified: found.modified()? }))
    }

    fn is_at(&self, file: &Path) -> bool {
        matches!(Self::read(file, self.origin), Ok(Some(found)) if found.identity == self.identity)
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

    /// Whether an earlier build may have made it.
    fn may_be_product(&self) -> bool {
        let is_compiled = match &self.contents {
            Contents::Held(bytes) => PRODUCT_MARKS.iter().any(|mark| bytes.starts_with(mark)),
            Contents::OnDisk(_) => true,
        };
        is_compiled || self.origin == Origin::Untracked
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

    /// Notes that the file at `path` has an uncommitted edit.
    pub fn mark_edited(&mut self, path: &Path) {
        if let Some(entry) = self.entries.get_mut(path) {
            entry.origin = Origin::Edited;
        }
    }

    /// The files with uncommitted edits, from the earliest edit to the latest.
    pub fn edits_in_order(&self) -> Vec<&Path> {
        let mut edited: Vec<_> =
            self.entries.iter().filter(|it| it.1.origin == Origin::Edited).collect();
        edited.sort_by_key(|(_, entry)| entry.modified);
        edited.into_iter().map(|(path, _)| &**path).collect()
    }

    /// Holds on to the folder that its files were read from, if it still needs any of them there.
    pub fn keep(&mut self, folder: TempDir) {
        let is_needed = |entry: &Entry| {
            matches!(
                (&entry.identity, &entry.contents),
                (Identity::File { .. }, Contents::OnDisk(_))
            )
        };
        self.folder = self.entries.values().any(is_needed).then(|| Arc::new(folder));
    }

    pub fn borrow(&mut self, folder: &Path, other: &Self) {
        for (path, entry) in other.entries.iter().filter(|(path, _)| path.starts_with(folder)) {
            self.entries.insert(path.clone(), entry.clone());
        }
    }

    pub fn has(&self, path: &Path) -> bool {
        self.entries.keys().any(|own| own.starts_with(path))
    }

    pub fn tracks(&self, path: &Path) -> bool {
        self.entries.get(path).is_some_and(|entry| entry.origin != Origin::Untracked)
    }

    pub fn has_untracked(&self) -> bool {
        self.entries.values().any(|entry| entry.origin == Origin::Untracked)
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

    /// Its files that `other` lacks, or has with other contents.
    pub fn paths_unlike(&self, other: &Self) -> BTreeSet<&Path> {
        let mut unlike = BTreeSet::new();
        for (path, entry) in &self.entries {
            if other.entries.get(path).is_none_or(|theirs| theirs.identity != entry.identity) {
                unlike.insert(path.as_path());
            }
        }
        unlike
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

    /// Makes `folder` hold these files and no others. A file that is already right keeps its
    /// time, so Cargo rebuilds only what differs.
    pub fn lay_out(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        self.remove_strays(folder, Path::new(""))?;
        for (path, entry) in &self.entries {
            if folder.join(path).symlink_metadata().is_err() {
                entry.write(&folder.join(path))?;
            }
        }
        Ok(())
    }

    /// Writes these files to a new folder, for a build that goes by their times, as `make` does.
    ///
    /// A program from an earlier build may be among them, if git does not ignore it. With the same
    /// time as its sources it would pass for up to date, and be timed in place of the new code. So
    /// whatever may be a product is made far older than the rest. A generated file may be committed too,
    /// so each file with an uncommitted edit is made newer than the rest, as it is in the checkout.
    pub fn lay_out_afresh(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let edits = self.edits_in_order();
        let unedited = SystemTime::now() - Duration::from_secs(edits.len() as u64);
        for (path, entry) in &self.entries {
            entry.write(&folder.join(path))?;
            if let Identity::File { .. } = entry.identity {
                let rank = edits.iter().position(|edited| edited == path).map_or(0, |at| at + 1);
                let as_source = unedited + Duration::from_secs(rank as u64);
                let aged = entry.modified.min(unedited).checked_sub(AGE_OF_A_PRODUCT);
                let modified = aged.filter(|_| entry.may_be_product()).unwrap_or(as_source);
                File::open(folder.join(path))?.set_modified(modified)?;
            }
        }
        Ok(())
    }

    fn remove_strays(&self, folder: &Path, within: &Path) -> io::Result<()> {
        for found in fs::read_dir(folder.join(within))? {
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

/// A short name for a list of byte strings.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex(&hasher.finalize()[..12])
}

/// Two hexadecimal digits for each byte.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
