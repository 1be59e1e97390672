//! Which files of its tree a program opens, and so whether two revisions are the same program.
//!
//! A program may run or read any file of its revision, even a document, so no list of names can say
//! which files matter. The kernel can: inotify(7) reports each file that is opened or executed.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use object::elf::SHF_ALLOC;
use object::read::elf::{ElfFile64, SectionHeader};
use object::{Object, ObjectSection};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use crate::git::path_of;
use crate::tree::Tree;

/// A watch on all the folders of a tree.
pub struct Watch<'a> {
    tree: &'a Tree,
    watch: FolderWatch,
    outline: Vec<(PathBuf, Shape)>,
}

/// What a program used of its tree.
pub struct Opened<'a> {
    tree: &'a Tree,
    files: BTreeSet<PathBuf>,
    outline: Vec<(PathBuf, Shape)>,
}

/// What a program can learn of a file without opening it, as `test` does.
#[derive(PartialEq)]
enum Shape {
    Folder,
    Link(PathBuf),
    File { is_empty: bool, is_executable: bool },
}

impl<'a> Watch<'a> {
    /// Fails where the system has no inotify, or allows too few watches.
    pub fn start(tree: &'a Tree) -> io::Result<Self> {
        let mut outline = vec![(PathBuf::new(), Shape::Folder)];
        for (path, _) in tree.contents()? {
            let shape = shape_of(&tree.root.join(&path))?;
            outline.push((path, shape));
        }
        let folders = outline.iter().filter(|(_, shape)| *shape == Shape::Folder);
        let watch = FolderWatch::start(&tree.root, folders.map(|(folder, _)| folder.clone()))?;
        Ok(Self { tree, watch, outline })
    }

    /// The files that were opened since the start. Fails if the kernel lost track of any.
    pub fn finish(self) -> io::Result<Opened<'a>> {
        Ok(Opened { tree: self.tree, files: self.watch.finish()?, outline: self.outline })
    }
}

/// A watch on some folders under one root.
pub struct FolderWatch {
    inotify: OwnedFd,
    folders: HashMap<i32, PathBuf>,
}

impl FolderWatch {
    /// Watches those of `folders`, which are given from `root`, that exist.
    pub fn start(root: &Path, folders: impl Iterator<Item = PathBuf>) -> io::Result<Self> {
        let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        let mut watched = HashMap::new();
        for folder in folders.filter(|folder| root.join(folder).is_dir()) {
            watched.insert(
                inotify::add_watch(&inotify, root.join(&folder), WatchFlags::OPEN)?,
                folder,
            );
        }
        Ok(Self { inotify, folders: watched })
    }

    /// The files that were opened since the start. Fails if the kernel lost track of any.
    pub fn finish(self) -> io::Result<BTreeSet<PathBuf>> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
        let mut files = BTreeSet::new();
        loop {
            let event = match events.next() {
                Ok(event) => event,
                Err(Errno::AGAIN) => break,
                Err(cause) => return Err(cause.into()),
            };
            let Some(folder) = self.folders.get(&event.wd()) else {
                return Err(io::Error::other("the queue of events overflowed"));
            };
            if !event.events().contains(ReadFlags::ISDIR) {
                files.extend(event.file_name().map(|name| folder.join(path_of(name.to_bytes()))));
            }
        }
        Ok(files)
    }
}

impl Opened<'_> {
    /// Whether the program used no file of its tree at all.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Whether the two programs could not have told their trees apart. Whatever is in doubt differs.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.outline == other.outline
            && self.files == other.files
            && self.files.iter().all(|file| self.tree.has_alike(other.tree, file))
    }
}

impl Tree {
    /// Whether both trees have `file`, and a program could not tell the two apart.
    pub fn has_alike(&self, other: &Self, file: &Path) -> bool {
        match (fs::read(self.root.join(file)), fs::read(other.root.join(file))) {
            (Ok(own), Ok(theirs)) => own == theirs || are_loaded_alike(&own, &theirs),
            _ => false,
        }
    }

    /// Its folders, from its top, which is among them.
    pub fn folders(&self) -> io::Result<Vec<PathBuf>> {
        let folders = self.contents()?.into_iter().filter(|(_, kind)| kind.is_dir());
        Ok(folders.map(|(path, _)| path).chain([PathBuf::new()]).collect())
    }
}

fn shape_of(path: &Path) -> io::Result<Shape> {
    let found = path.symlink_metadata()?;
    Ok(if found.is_dir() {
        Shape::Folder
    } else if found.is_symlink() {
        Shape::Link(fs::read_link(path)?)
    } else {
        let is_executable = found.permissions().mode() & 0o100 != 0;
        Shape::File { is_empty: found.len() == 0, is_executable }
    })
}

/// Two builds of one program differ in their debug information, which names the folder of the build
/// and the lines of the source, and so in their build IDs. Neither is run.
fn are_loaded_alike(one: &[u8], other: &[u8]) -> bool {
    matches!((loaded_sections(one), loaded_sections(other)), (Some(one), Some(other)) if one == other)
}

/// The address, size and bytes of each section that a program loads.
fn loaded_sections(bytes: &[u8]) -> Option<Vec<(u64, u64, &[u8])>> {
    let file: ElfFile64 = ElfFile64::parse(bytes).ok()?;
    let mut loaded = Vec::new();
    for section in file.sections() {
        let is_loaded = section.elf_section_header().sh_flags(file.endian()).contains(SHF_ALLOC);
        if is_loaded && section.name().ok()? != ".note.gnu.build-id" {
            loaded.push((section.address(), section.size(), section.data().ok()?));
        }
    }
    // A packer appends its payload behind the last section, where only the program itself finds it.
    let header = file.elf_header();
    let table_bytes = u64::from(header.e_shnum.get(file.endian())) * 64;
    let end = usize::try_from(header.e_shoff.get(file.endian()).checked_add(table_bytes)?).ok()?;
    loaded.push((file.entry(), 0, bytes.get(end..)?));
    Some(loaded)
}
