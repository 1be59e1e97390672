//! The system calls that name a file, and what each does to it.
//!
//! Their arguments are those of section 2 of the Linux manual. ARM64 has only the calls that take a
//! folder's descriptor, and x86-64 has the older forms too.

use libc::c_long;

use super::footprint::{Access, Change};

/// What a traced call is, and which of its arguments say what it acts on.
#[derive(Clone, Copy)]
pub(super) enum Call {
    /// It does one thing to one path.
    Plain(Place, Access),
    /// It opens a path, with the flags in this argument.
    Open(Place, usize),
    /// It opens a path, with the flags at the start of the structure that this argument points to.
    OpenHow(Place, usize),
    /// It makes a folder, a link or a device, and fails if the path is taken.
    Make(Place),
    /// It moves the first path to the second.
    Rename(Place, Place),
    /// It gives the file at the first path the second as another name.
    Link(Place, Place),
    /// It lists the folder whose descriptor is its first argument.
    List,
    /// It connects a socket, through which another process may read files for it.
    Connect,
    /// It changes what paths mean, or opens a file without one.
    Obscure,
}

/// Where a call's arguments hold a path.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The argument with the folder that a relative path starts from, unless that is the current one.
    pub folder: Option<usize>,
    pub path: usize,
    /// Whether a link at the end of the path is followed. A call that may or may not is taken to.
    pub follows_link: bool,
}

const fn at(folder: usize, path: usize) -> Place {
    Place { folder: Some(folder), path, follows_link: true }
}

const fn here(path: usize) -> Place {
    Place { folder: None, path, follows_link: true }
}

/// The same place, for a call that acts on a link itself.
const fn name(place: Place) -> Place {
    Place { follows_link: false, ..place }
}

const EDIT: Access = Access::Change(Change::Edit);
const REPLACE: Access = Access::Change(Change::Replace);
/// The libc crate does not name this call on every architecture. Its number is the same on all.
const FCHMODAT2: c_long = 452;

const ON_EVERY_ARCHITECTURE: &[(c_long, Call)] = &[
    (libc::SYS_openat, Call::Open(at(0, 1), 2)),
    (libc::SYS_openat2, Call::OpenHow(at(0, 1), 2)),
    (libc::SYS_newfstatat, Call::Plain(at(0, 1), Access::Look)),
    (libc::SYS_statx, Call::Plain(at(0, 1), Access::Look)),
    (libc::SYS_faccessat, Call::Plain(at(0, 1), Access::Look)),
    (libc::SYS_faccessat2, Call::Plain(at(0, 1), Access::Look)),
    (libc::SYS_readlinkat, Call::Plain(name(at(0, 1)), Access::Look)),
    (libc::SYS_chdir, Call::Plain(here(0), Access::Look)),
    (libc::SYS_getxattr, Call::Plain(here(0), Access::Look)),
    (libc::SYS_execve, Call::Plain(here(0), Access::Run)),
    (libc::SYS_execveat, Call::Plain(at(0, 1), Access::Run)),
    (libc::SYS_getdents64, Call::List),
    (libc::SYS_mkdirat, Call::Make(name(at(0, 1)))),
    (libc::SYS_mknodat, Call::Make(name(at(0, 1)))),
    (libc::SYS_symlinkat, Call::Make(name(at(1, 2)))),
    (libc::SYS_unlinkat, Call::Plain(name(at(0, 1)), REPLACE)),
    (libc::SYS_renameat, Call::Rename(name(at(0, 1)), name(at(2, 3)))),
    (libc::SYS_renameat2, Call::Rename(name(at(0, 1)), name(at(2, 3)))),
    (libc::SYS_linkat, Call::Link(at(0, 1), name(at(2, 3)))),
    (libc::SYS_truncate, Call::Plain(here(0), EDIT)),
    (libc::SYS_fchmodat, Call::Plain(at(0, 1), EDIT)),
    (FCHMODAT2, Call::Plain(at(0, 1), EDIT)),
    (libc::SYS_utimensat, Call::Plain(name(at(0, 1)), EDIT)),
    (libc::SYS_connect, Call::Connect),
    (libc::SYS_chroot, Call::Obscure),
    (libc::SYS_mount, Call::Obscure),
    (libc::SYS_move_mount, Call::Obscure),
    (libc::SYS_pivot_root, Call::Obscure),
    (libc::SYS_setns, Call::Obscure),
    (libc::SYS_open_by_handle_at, Call::Obscure),
];

#[cfg(target_arch = "x86_64")]
const OLDER: &[(c_long, Call)] = &[
    (libc::SYS_open, Call::Open(here(0), 1)),
    (libc::SYS_creat, Call::Plain(here(0), REPLACE)),
    (libc::SYS_stat, Call::Plain(here(0), Access::Look)),
    (libc::SYS_lstat, Call::Plain(name(here(0)), Access::Look)),
    (libc::SYS_access, Call::Plain(here(0), Access::Look)),
    (libc::SYS_readlink, Call::Plain(name(here(0)), Access::Look)),
    (libc::SYS_getdents, Call::List),
    (libc::SYS_mkdir, Call::Make(name(here(0)))),
    (libc::SYS_mknod, Call::Make(name(here(0)))),
    (libc::SYS_symlink, Call::Make(name(here(1)))),
    (libc::SYS_unlink, Call::Plain(name(here(0)), REPLACE)),
    (libc::SYS_rmdir, Call::Plain(name(here(0)), REPLACE)),
    (libc::SYS_rename, Call::Rename(name(here(0)), name(here(1)))),
    (libc::SYS_link, Call::Link(here(0), name(here(1)))),
    (libc::SYS_chmod, Call::Plain(here(0), EDIT)),
    (libc::SYS_utime, Call::Plain(here(0), EDIT)),
    (libc::SYS_utimes, Call::Plain(here(0), EDIT)),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[(c_long, Call)] = &[];

/// Each traced call with its number.
pub(super) fn all() -> impl Iterator<Item = (c_long, Call)> {
    ON_EVERY_ARCHITECTURE.iter().chain(OLDER).copied()
}

/// What opening a path with these `flags` does to it, given whether it `exists`.
pub(super) fn accesses_of_open(flags: i32, exists: bool) -> Vec<Access> {
    let has = |flag: i32| flags & flag == flag;
    let mode = flags & libc::O_ACCMODE;
    // O_TMPFILE includes O_DIRECTORY, and makes a file that has no name.
    if has(libc::O_PATH) || has(libc::O_DIRECTORY) || exists && has(libc::O_CREAT | libc::O_EXCL) {
        return vec![Access::Look];
    }
    let mut accesses = Vec::new();
    if mode != libc::O_WRONLY && !has(libc::O_TRUNC) {
        accesses.push(if mode == libc::O_RDONLY { Access::Read } else { Access::MayRead });
    }
    if !exists && !has(libc::O_CREAT) {
        accesses.push(Access::Look);
    } else if has(libc::O_TRUNC) {
        accesses.push(REPLACE);
    } else if mode != libc::O_RDONLY && has(libc::O_APPEND) {
        accesses.push(Access::Change(Change::Append));
    } else if !exists {
        accesses.push(REPLACE);
    } else if mode != libc::O_RDONLY {
        accesses.push(EDIT);
    }
    accesses
}
