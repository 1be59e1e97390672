//! `tourlab init`.

use std::fs::File;
use std::io::{ErrorKind, Write};

use tourlab_builds::Checkout;
use tourlab_lab::project::FILE;
use tourlab_lab::{Error, Result};

use crate::terminal::say;

const TEMPLATE: &str = include_str!("init.toml");

/// Writes the file at the top of the repository, or outside any in the current folder.
pub fn run() -> Result<()> {
    let searched = Checkout::folders_searched()?;
    let top = searched.iter().rfind(|folder| folder.join(".git").exists());
    let path = top.unwrap_or(&searched[0]).join(FILE);
    match File::create_new(&path).and_then(|mut file| file.write_all(TEMPLATE.as_bytes())) {
        Ok(()) => {}
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
            return Err(Error::bad_input("it exists, and is left as it is").within(path.display()));
        }
        Err(cause) => return Err(Error::failure(cause).within(path.display())),
    }
    say(format_args!("wrote {}; name your program in it, and run tourlab bench", path.display()));
    if top.is_none() {
        say("warning: this folder is not in a git checkout, which tourlab needs; run git init");
    }
    Ok(())
}
