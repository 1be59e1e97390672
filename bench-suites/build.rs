//! Builds this folder's suites, studies and data sets into the library, so that a new one is only
//! a file.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

const KINDS: [&str; 4] = [".toml", ".csv", ".col", ".hcp"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (package, out) = (env::var("CARGO_MANIFEST_DIR")?, env::var("OUT_DIR")?);
    let (package, out) = (Path::new(&package), Path::new(&out));
    fs::write(out.join("files.rs"), table_of(package)?)?;
    fs::write(out.join("studies.rs"), table_of(&package.join("studies"))?)?;
    println!("cargo::rerun-if-changed=.");
    Ok(())
}

/// The source of a slice that pairs the name of each file in `folder` with its text.
fn table_of(folder: &Path) -> Result<String, Box<dyn std::error::Error>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if KINDS.iter().any(|kind| name.ends_with(kind)) && name != "Cargo.toml" {
            names.push(name);
        }
    }
    names.sort();
    let mut table = String::new();
    for name in names {
        writeln!(table, "({name:?}, include_str!({:?})),", folder.join(&name))?;
    }
    Ok(format!("&[{table}]"))
}
