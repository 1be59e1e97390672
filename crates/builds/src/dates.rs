//! Dating the files of a copy, for a build that goes by their times, as `make` does.
//!
//! git keeps no times, yet in the author's checkout they say what is out of date. So the copy's files
//! are dated in the order in which they were last changed: by their commits, and then by the edits
//! since. All are dated after anything that was built before, wherever that lies.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use tourlab_process::{Result, interrupt};

use crate::digest::digest;
use crate::snapshot::{Entry, Identity, Origin, Snapshot};

const AGE_OF_A_PRODUCT: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
/// The build waits until the last date has passed, so the dates must lie close together.
const LONGEST_STEP: Duration = Duration::from_millis(1);
const LONGEST_SPAN: Duration = Duration::from_millis(100);
/// The kernel dates new files by a clock that may be this far behind.
const LONGEST_TICK: Duration = Duration::from_millis(10);
const MOST_LINKS_IN_A_CHAIN: usize = 8;

/// When a file was last changed, from the earliest to the latest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Age<'a> {
    /// An earlier build may have left it, if git does not ignore it. Were it to pass for up to date,
    /// it would be timed in place of the new code.
    Product,
    Committed(&'a [i32]),
    Edited(SystemTime),
}

/// The place of each file in that order. Products have none.
pub(crate) struct Dates<'a> {
    ranks: BTreeMap<&'a Path, Option<u32>>,
}

impl<'a> Dates<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let entries = &snapshot.entries;
        let committed = entries.values().filter(|it| matches!(it.origin, Origin::Committed(_)));
        let last_checkout = committed.map(|entry| entry.modified).max();
        let mut ages = BTreeMap::new();
        for (path, entry) in entries {
            if let Identity::File { .. } = entry.identity {
                ages.insert(path.as_path(), age_of(entry, last_checkout));
            }
        }
        // A build sees the date of a link's target, which must therefore show that the link changed.
        for (path, link) in entries {
            let Some(target) = target_of(path, snapshot) else { continue };
            for (file, _) in snapshot.under(&target) {
                if let Some(age) = ages.get_mut(file.as_path()).filter(|age| **age != Age::Product)
                {
                    *age = age_of(link, last_checkout).max(*age);
                }
            }
        }

        let distinct: BTreeSet<_> = ages.values().filter(|&&age| age != Age::Product).collect();
        let rank_of: BTreeMap<_, _> = distinct.into_iter().zip(0..).collect();
        Self { ranks: ages.iter().map(|(&path, age)| (path, rank_of.get(age).copied())).collect() }
    }

    /// Equal only for the same order.
    pub fn fingerprint(&self) -> String {
        let ranks = format!("{:?}", Vec::from_iter(self.ranks.values()));
        digest(self.ranks.keys().map(|path| path.as_os_str().as_bytes()).chain([ranks.as_bytes()]))
    }

    /// Dates the copy in `folder`, and waits until whatever is written next is newer than all of it.
    pub fn apply(&self, folder: &Path) -> Result<()> {
        let steps = self.ranks.values().flatten().max().map_or(1, |last| last + 1);
        let (first, step) = (SystemTime::now(), LONGEST_STEP.min(LONGEST_SPAN / steps));
        for (path, rank) in &self.ranks {
            interrupt::check()?;
            let date = rank.map_or(first - AGE_OF_A_PRODUCT, |rank| first + step * rank);
            File::open(folder.join(path))?.set_modified(date)?;
        }
        let settled = first + step * steps + LONGEST_TICK;
        std::thread::sleep(settled.duration_since(SystemTime::now()).unwrap_or_default());
        Ok(())
    }
}

/// An untracked file is taken for new source if it is no program, and was written after git last
/// wrote a file. If it is a product after all, only the edits can be newer, and they keep their order.
fn age_of(entry: &Entry, last_checkout: Option<SystemTime>) -> Age<'_> {
    let is_executable = matches!(entry.identity, Identity::File { is_executable: true, .. });
    match &entry.origin {
        _ if entry.is_compiled() => Age::Product,
        Origin::Committed(age) => Age::Committed(age),
        Origin::Untracked if is_executable || Some(entry.modified) < last_checkout => Age::Product,
        Origin::Edited | Origin::Untracked => Age::Edited(entry.modified),
    }
}

/// The path in the revision that `link` leads to, if it is a link and stays within the revision.
fn target_of(link: &Path, snapshot: &Snapshot) -> Option<PathBuf> {
    let mut path = link.to_owned();
    for _ in 0..MOST_LINKS_IN_A_CHAIN {
        let Some(Identity::Link(target)) = snapshot.entries.get(&path).map(|it| &it.identity)
        else {
            return (path != link).then_some(path);
        };
        path.pop();
        for part in target.components() {
            match part {
                Component::Normal(name) => path.push(name),
                Component::ParentDir if path.pop() => {}
                Component::CurDir => {}
                _ => return None,
            }
        }
    }
    None
}
