//! A program copied into new pages of memory.
//!
//! Every process of one file runs from the same physical pages, and byte-identical files have been
//! seen to differ steadily by 0.4% for no other reason. Fresh processes alone do not average that
//! out, so each pair of the gate runs from copies of its own.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use object::{Object, ObjectSegment, ReadCache};
use rustix::fs::{Access, MemfdFlags, access, memfd_create};

/// The copy lasts as long as this does.
#[derive(Debug)]
pub(crate) struct FreshCopy(File);

impl FreshCopy {
    pub fn of(program: &Path) -> io::Result<Self> {
        // The debug information behind the last segment is most of the file, and is never loaded.
        let original = ReadCache::new(File::open(program)?);
        let headers = object::File::parse(&original).map_err(io::Error::other)?;
        let loaded = headers
            .segments()
            .map(|segment| segment.file_range())
            .map(|(start, length)| start + length);

        let mut copy = Self(memfd_create("tourlab-worker", MemfdFlags::CLOEXEC)?.into());
        io::copy(&mut File::open(program)?.take(loaded.max().unwrap_or(u64::MAX)), &mut copy.0)?;
        access(copy.path(), Access::EXEC_OK)?;
        Ok(copy)
    }

    /// The name by which this process's children can run it.
    pub fn path(&self) -> PathBuf {
        format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd()).into()
    }
}
