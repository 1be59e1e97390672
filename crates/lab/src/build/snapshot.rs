//! The source files of one revision, held in memory.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use sha2::{Digest, Sha256};

/// A larger file is a recording or a data dump that someone left lying about, and no source.
const LARGEST_SOURCE: u64 = 16 << 20;

#[derive(PartialEq)]
enum Entry {
    File(Vec<u8>),
    Link(PathBuf),
}

#[derive(Default)]
pub(super) struct Snapshot(BTreeMap<PathBuf, Entry>);

impl Entry {
    /// `None` for what is missing, too large, or neither file nor link.
    fn read(path: &Path) -> io::Result<Option<Self>> {
        Ok(match path.symlink_metadata() {
            Ok(found) if found.is_symlink() => Some(Self::Link(fs::read_link(path)?)),
            Ok(found) if found.is_file() && found.len() <= LARGEST_SOURCE => {
                Some(Self::File(fs::read(path)?))
            }
            _ => None,
        })
    }
}

impl Snapshot {
    pub fn of_files(root: &Path, paths: impl Iterator<Item = PathBuf>) -> io::Result<Self> {
        let mut snapshot = Self::default();
        for path in paths {
            snapshot.0.extend(Entry::read(&root.join(&path))?.map(|entry| (path, entry)));
        }
        Ok(snapshot)
    }

    pub fn of_archive(tar: &[u8]) -> io::Result<Self> {
        let mut snapshot = Self::default();
        for member in tar::Archive::new(tar).entries()? {
            let mut member = member?;
            let path = member.path()?.into_owned();
            if let Some(target) = member.link_name()? {
                snapshot.0.insert(path, Entry::Link(target.into_owned()));
            } else if member.header().entry_type().is_file() && member.size() <= LARGEST_SOURCE {
                let mut contents = Vec::new();
                io::copy(&mut member, &mut contents)?;
                snapshot.0.insert(path, Entry::File(contents));
            }
        }
        Ok(snapshot)
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        match self.0.get(Path::new(path))? {
            Entry::File(contents) => str::from_utf8(contents).ok(),
            Entry::Link(_) => None,
        }
    }

    /// Equal only for equal files. A document counts too, since a program may include one.
    pub fn fingerprint(&self) -> String {
        digest(self.0.iter().flat_map(|(path, entry)| {
            let contents = match entry {
                Entry::File(contents) => contents,
                Entry::Link(target) => target.as_os_str().as_bytes(),
            };
            [path.as_os_str().as_bytes(), contents]
        }))
    }

    /// Makes `folder` hold these files and no others. A file that is already right keeps its
    /// time, so Cargo rebuilds only what differs.
    pub fn lay_out(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        self.remove_strays(folder, Path::new(""))?;
        for (path, entry) in &self.0 {
            let path = folder.join(path);
            if path.symlink_metadata().is_err() {
                path.parent().map(fs::create_dir_all).transpose()?;
                match entry {
                    Entry::File(contents) => fs::write(path, contents)?,
                    Entry::Link(target) => std::os::unix::fs::symlink(target, path)?,
                }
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
            } else if self.0.get(&path).is_none_or(|wanted| {
                Entry::read(&found.path()).ok().flatten().as_ref() != Some(wanted)
            }) {
                fs::remove_file(found.path())?;
            }
        }
        Ok(())
    }
}

/// A short name for a list of byte strings.
pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}
