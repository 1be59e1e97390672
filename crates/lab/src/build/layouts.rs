//! The same worker, linked many times with its functions and constants in other orders.
//!
//! An edit to one solver moves the others about in memory, and that alone can change their times
//! by 1%, steadily, even when every function is aligned. Each pair of the gate therefore runs
//! another layout, which turns that luck into noise that the interval accounts for.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::builder::copy_whole;
use crate::Result;
use crate::process::output_of;

const LAYOUTS: usize = 32;

/// Where the layouts of `program` are kept.
pub(super) fn folder(program: &Path) -> PathBuf {
    program.with_added_extension("layouts")
}

/// The layout of `program` for pair `number`, or the program itself if it has no others.
pub(crate) fn choose(program: &Path, number: usize) -> PathBuf {
    let layout = folder(program).join((number % LAYOUTS).to_string());
    if layout.exists() { layout } else { program.to_owned() }
}

/// Repeats `link_command`, as rustc printed it, for each layout. Only LLD can shuffle, so with
/// another linker there are none.
pub(super) fn link(link_command: &str, program: &Path) -> Result<()> {
    fs::create_dir_all(folder(program))?;
    let script = format!("{} \"$@\"", link_command.trim());
    for number in 0..LAYOUTS {
        let shuffle = |sections| format!("-Wl,--shuffle-sections={sections}={}", number + 1);
        let mut link = Command::new("sh");
        link.args(["-c", &script, "sh", "-Wl,--strip-all"])
            .args([".text.*", ".rodata.*"].map(shuffle));
        link.arg("-o").arg(folder(program).join(number.to_string()));
        if !output_of(&mut link)?.status.success() {
            return Ok(fs::remove_dir_all(folder(program))?);
        }
    }
    Ok(())
}

/// Gives the program `to` the layouts of `from`, if that has any.
pub(super) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    for layout in fs::read_dir(folder(from)).into_iter().flatten() {
        let layout = layout?;
        fs::create_dir_all(folder(to))?;
        copy_whole(&layout.path(), &folder(to).join(layout.file_name()))?;
    }
    Ok(())
}

/// Deletes a program and its layouts.
pub(super) fn remove_with(program: &Path) -> io::Result<()> {
    fs::remove_file(program)?;
    if folder(program).exists() { fs::remove_dir_all(folder(program)) } else { Ok(()) }
}
