//! A stand-in for the folder of an input, for a program that writes to its input or beside it.
//!
//! The input is a real copy. Its neighbours are links to the user's, so an input can still name others.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tourlab_builds::contents;
use tourlab_process::trace::{names_in, resolve};

/// Copies of inputs, each at its own absolute path under `top`.
#[derive(Debug)]
pub(crate) struct InputCopies {
    pub top: PathBuf,
}

impl InputCopies {
    /// Copies the user's `file`, and returns the copy. Its neighbours get links, and so do those of the
    /// folders above it, as far as the top of the `checkout` if it lies in that.
    pub fn copy(&self, file: &Path, checkout: Option<&Path>) -> io::Result<PathBuf> {
        let folder = resolve(file.parent().unwrap_or(file));
        let highest = checkout.filter(|top| folder.starts_with(top)).unwrap_or(&folder);
        let mut folders: Vec<_> =
            folder.ancestors().take_while(|it| it.starts_with(highest)).collect();
        folders.reverse();
        for folder in folders {
            self.stand_in_for(folder)?;
        }
        let copy = self.place_of(&folder).join(file.file_name().unwrap_or_default());
        contents::remove(&copy)?;
        contents::copy(&resolve(file), &copy)?;
        Ok(copy)
    }

    fn stand_in_for(&self, folder: &Path) -> io::Result<()> {
        let stand_in = self.place_of(folder);
        if stand_in.is_symlink() {
            fs::remove_file(&stand_in)?;
        }
        if stand_in.exists() {
            return Ok(());
        }
        fs::create_dir_all(&stand_in)?;
        for name in names_in(folder).into_iter().filter(|name| name != ".git") {
            symlink(folder.join(&name), stand_in.join(&name))?;
        }
        Ok(())
    }

    fn place_of(&self, path: &Path) -> PathBuf {
        self.top.join(path.strip_prefix("/").unwrap_or(path))
    }
}
