//! Listing, copying and removing all that a folder holds.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Each file, link and folder under `top`, in order, so that a folder comes before its contents.
pub fn contents(top: &Path) -> io::Result<Vec<(PathBuf, fs::FileType)>> {
    let (mut contents, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(top.join(&folder))? {
            let entry = entry?;
            let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
            if kind.is_dir() {
                folders.push(path.clone());
            }
            contents.push((path, kind));
        }
    }
    contents.sort_by(|(one, _), (other, _)| one.cmp(other));
    Ok(contents)
}

/// Copies a file, a link or a whole folder. Files keep their dates, which programs may go by.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let found = from.symlink_metadata()?;
    if found.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))?;
        }
    } else if found.is_symlink() {
        std::os::unix::fs::symlink(fs::read_link(from)?, to)?;
    } else if found.is_file() {
        fs::copy(from, to)?;
        File::open(to)?.set_modified(found.modified()?)?;
    }
    Ok(())
}

/// Puts a `copy` back at `path`, in place of whatever is there now.
pub fn put_back(copy: &Path, path: &Path) -> io::Result<()> {
    remove(path)?;
    path.parent().map(fs::create_dir_all).transpose()?;
    self::copy(copy, path)
}

/// Removes a file, a link or a whole folder, if there is one.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
