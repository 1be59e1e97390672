//! A program in new pages of memory.
//!
//! Every process of one file runs from the same physical pages, and byte-identical files have been
//! seen to differ steadily by 0.4% for no other reason. Fresh processes alone do not average that
//! out, so each round of the gate runs from files of its own.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use object::{Object, ObjectSegment, ReadCache};
use rustix::fs::{Access, MemfdFlags, access, memfd_create};

use tourlab_builds::Linkable;

/// The copy lasts as long as this does.
#[derive(Debug)]
pub(crate) struct FreshCopy(File);

impl FreshCopy {
    /// The program as it is.
    pub fn of(program: &Path) -> io::Result<Self> {
        // The debug information behind the last segment is most of the file, and is never loaded.
        let original = ReadCache::new(File::open(program)?);
        let headers = object::File::parse(&original).map_err(io::Error::other)?;
        let loaded = headers
            .segments()
            .map(|segment| segment.file_range())
            .map(|(start, length)| start + length);

        let mut copy = Self::empty()?;
        io::copy(&mut File::open(program)?.take(loaded.max().unwrap_or(u64::MAX)), &mut copy.0)?;
        Ok(copy)
    }

    /// The program with its functions and constants in the order of `seed`.
    pub fn shuffled(linkable: &Linkable, seed: u32) -> Result<Self, String> {
        let in_words = |cause| format!("this system runs no program from memory: {cause}");
        let copy = Self::empty().map_err(in_words)?;
        linkable.link(seed, copy.0.try_clone().map_err(in_words)?)?;
        Ok(copy)
    }

    /// The name by which this process's children can run it.
    pub fn path(&self) -> PathBuf {
        format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd()).into()
    }

    fn empty() -> io::Result<Self> {
        let copy = Self(memfd_create("tourlab-worker", MemfdFlags::CLOEXEC)?.into());
        access(copy.path(), Access::EXEC_OK)?;
        Ok(copy)
    }
}
