//! The list of the files that tourlab wrote in a folder, with a checksum of what it wrote.
//!
//! A line is a name, a tab and the checksum. A name alone vouches for whatever the file holds.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::{fmt, fs, io};

use super::OutFile;

pub(super) const MANIFEST: &str = ".tourlab-files";

#[derive(Clone, Debug, Default)]
pub(super) struct Manifest(BTreeMap<String, String>);

impl Manifest {
    /// The manifest in `folder`, if there is one.
    pub fn read(folder: &Path) -> io::Result<Option<Self>> {
        let bytes = match fs::read(folder.join(MANIFEST)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read?,
        };
        let text = String::from_utf8_lossy(&bytes);
        let entries = text.lines().map(|line| line.split_once('\t').unwrap_or((line, "")));
        let entries = entries.filter(|(name, _)| stays_inside(name));
        Ok(Some(Self(entries.map(|(name, sum)| (name.into(), sum.trim().into())).collect())))
    }

    pub fn add(&mut self, file: &OutFile) {
        self.0.insert(file.path.clone(), checksum(&file.contents));
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn lists(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Whether the file of this name in `folder` is still as tourlab wrote it.
    pub fn vouches_for(&self, folder: &Path, name: &str) -> bool {
        let path = folder.join(name);
        let is_unchanged = |sum: &String| {
            sum.is_empty() || fs::read(&path).is_ok_and(|contents| checksum(&contents) == *sum)
        };
        path.symlink_metadata().is_ok_and(|found| found.is_file())
            && self.0.get(name).is_some_and(is_unchanged)
    }
}

impl fmt::Display for Manifest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(name, sum)| writeln!(out, "{name}\t{sum}"))
    }
}

/// Whether `name` is a path down from a folder, and fits on a line of the manifest.
pub(super) fn stays_inside(name: &str) -> bool {
    !name.is_empty()
        && !name.contains(char::is_control)
        && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

fn checksum(contents: &[u8]) -> String {
    format!("{}:{:08x}", contents.len(), crc32fast::hash(contents))
}
