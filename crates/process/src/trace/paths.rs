//! From the arguments of a stopped call to the paths that it is about to touch.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use libc::pid_t;

use super::calls::{self, Call, Place};
use super::footprint::{Access, Change, Stamp, names_in, resolve};
use super::kernel;

/// The C library asks these services for the names of users and hosts, or sends them its log.
const SYSTEM_SOCKETS: [&str; 4] = ["/var/run/nscd", "/run/nscd", "/run/systemd", "/dev/log"];

/// A path that a call is about to touch.
pub(super) struct Touch {
    /// The path as the job spelt it, made absolute.
    pub named: PathBuf,
    /// The same path without links.
    pub resolved: PathBuf,
    pub found: Stamp,
    pub accesses: Vec<Access>,
}

/// Works out the paths of a job's calls.
#[derive(Default)]
pub(super) struct Paths {
    /// Resolving takes a system call for each part of a path, and a job names few folders.
    resolved_folders: HashMap<PathBuf, PathBuf>,
}

impl Paths {
    /// What the call at which `thread` has stopped will touch. An error says why that cannot be known.
    pub fn of_pending_call(&mut self, thread: pid_t) -> io::Result<Vec<Touch>> {
        let pending = kernel::pending_call(thread)?;
        let arguments = &pending.arguments;
        // The job may have a filter of its own, which stops other calls.
        let Some((_, call)) = calls::all().find(|&(number, _)| number == pending.number) else {
            return Ok(Vec::new());
        };
        let replace = Access::Change(Change::Replace);
        let mut touches = Vec::new();
        let mut touch = |place, accesses_if: &dyn Fn(bool) -> Vec<Access>| {
            if let Some(mut touch) = self.locate(thread, arguments, place)? {
                touch.accesses = accesses_if(touch.found != Stamp::Missing);
                touches.push(touch);
            }
            io::Result::Ok(())
        };
        match call {
            Call::Plain(place, access) => touch(place, &|_| vec![access])?,
            Call::Open(place, flags) => {
                touch(place, &|exists| calls::accesses_of_open(arguments[flags] as i32, exists))?;
            }
            Call::OpenHow(place, how) => {
                let mut flags = [0; 8];
                kernel::read_memory(thread, arguments[how], &mut flags)?;
                let flags = u64::from_ne_bytes(flags) as i32;
                touch(place, &|exists| calls::accesses_of_open(flags, exists))?;
            }
            Call::Make(place) => {
                touch(place, &|exists| vec![if exists { Access::Remake } else { replace }])?;
            }
            Call::Rename(from, to) => {
                touch(from, &|_| vec![Access::Read, replace])?;
                touch(to, &|_| vec![replace])?;
            }
            Call::Link(from, to) => {
                touch(from, &|_| vec![Access::Read])?;
                touch(to, &|_| vec![replace])?;
            }
            Call::List => {
                let folder = folder_of(thread, arguments[0] as i32)?;
                touches.extend(self.touch(thread, folder, true, vec![Access::List]));
            }
            Call::Connect => check_connection(thread, arguments)?,
            Call::Obscure => return Err(io::Error::other("it changes what its paths mean")),
        }
        // A folder that holds anything cannot be removed or replaced, but only moved or exchanged.
        let is_exchange = pending.number == libc::SYS_renameat2
            && arguments[4] & u64::from(libc::RENAME_EXCHANGE) != 0;
        for touch in touches.iter_mut().filter(|it| it.accesses == [replace] && !is_exchange) {
            if touch.found == Stamp::Folder && !names_in(&touch.resolved).is_empty() {
                touch.accesses = vec![Access::Look];
            }
        }
        // These calls can put a link or another folder where a folder has been resolved.
        if matches!(call, Call::Make(_) | Call::Rename(..)) {
            self.resolved_folders.clear();
        }
        Ok(touches)
    }

    /// The program that `thread` has just begun to run. For a script, that is its interpreter.
    pub fn of_running_program(&mut self, thread: pid_t) -> Vec<Touch> {
        Vec::from_iter(self.touch(thread, "/proc/self/exe".into(), true, vec![Access::Run]))
    }

    fn locate(
        &mut self,
        thread: pid_t,
        arguments: &[u64; 6],
        place: Place,
    ) -> io::Result<Option<Touch>> {
        // Without a path, a call acts on a descriptor, whose file was seen as it was opened.
        if arguments[place.path] == 0 {
            return Ok(None);
        }
        let bytes = kernel::read_string(thread, arguments[place.path])?;
        if bytes.is_empty() {
            return Ok(None);
        }
        let mut named = PathBuf::from(OsStr::from_bytes(&bytes));
        if named.is_relative() {
            let descriptor = place.folder.map_or(libc::AT_FDCWD, |folder| arguments[folder] as i32);
            named = folder_of(thread, descriptor)?.join(named);
        }
        Ok(self.touch(thread, named.components().collect(), place.follows_link, Vec::new()))
    }

    /// Nothing for a path that shows the kernel's state, and is no file.
    fn touch(
        &mut self,
        thread: pid_t,
        mut named: PathBuf,
        follows_link: bool,
        accesses: Vec<Access>,
    ) -> Option<Touch> {
        if let Ok(within) = named.strip_prefix("/proc") {
            named = behind_process_link(thread, within, follows_link)?;
        }
        let mut resolved = match (named.parent(), named.file_name()) {
            (Some(folder), Some(name)) => self.resolve_folder(folder).join(name),
            _ => resolve(&named),
        };
        if is_of_kernel(&named) || is_of_kernel(&resolved) {
            return None;
        }
        let mut found = Stamp::of(&resolved);
        if follows_link && matches!(found, Stamp::Link(_)) {
            resolved = resolve(&resolved);
            found = Stamp::of(&resolved);
        }
        (!is_of_kernel(&resolved)).then_some(Touch { named, resolved, found, accesses })
    }

    fn resolve_folder(&mut self, folder: &Path) -> PathBuf {
        if let Some(known) = self.resolved_folders.get(folder) {
            return known.clone();
        }
        let resolved = resolve(folder);
        self.resolved_folders.insert(folder.to_owned(), resolved.clone());
        resolved
    }
}

fn is_of_kernel(path: &Path) -> bool {
    ["/proc", "/sys", "/dev"].iter().any(|top| path.starts_with(top))
        && !path.starts_with("/dev/shm")
}

fn folder_of(thread: pid_t, descriptor: i32) -> io::Result<PathBuf> {
    match descriptor {
        libc::AT_FDCWD => fs::read_link(format!("/proc/{thread}/cwd")),
        _ => fs::read_link(format!("/proc/{thread}/fd/{descriptor}")),
    }
}

/// The file that a path `within` `/proc` stands for, as `self/exe` stands for the running program.
fn behind_process_link(thread: pid_t, within: &Path, follows_link: bool) -> Option<PathBuf> {
    let mut parts = within.iter();
    let process = match parts.next()?.to_str()? {
        "self" | "thread-self" => thread.to_string(),
        other => other.to_owned(),
    };
    let link = parts.next()?.to_str().filter(|link| ["exe", "cwd", "root"].contains(link))?;
    if !follows_link && parts.as_path().as_os_str().is_empty() {
        return None;
    }
    let mut path = fs::read_link(format!("/proc/{process}/{link}")).ok()?;
    path.extend(parts);
    Some(path)
}

/// Fails if the other end of a connection may do work that the trace does not see.
fn check_connection(thread: pid_t, arguments: &[u64; 6]) -> io::Result<()> {
    let mut address = vec![0; (arguments[2] as usize).clamp(2, size_of::<libc::sockaddr_un>())];
    kernel::read_memory(thread, arguments[1], &mut address)?;
    if i32::from(u16::from_ne_bytes([address[0], address[1]])) != libc::AF_UNIX {
        return Err(io::Error::other("it uses the network"));
    }
    let name = address[2..].split(|&byte| byte == 0).next().unwrap_or_default();
    let socket = Path::new(OsStr::from_bytes(name));
    let is_absent = socket.is_absolute() && !socket.exists();
    if is_absent || SYSTEM_SOCKETS.iter().any(|known| socket.starts_with(known)) {
        return Ok(());
    }
    Err(io::Error::other("it talks to a server, which may have been running already"))
}
