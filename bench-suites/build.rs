//! Builds this folder's suites and data sets into the library, so that a new suite is only a file.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = env::var("CARGO_MANIFEST_DIR")?;
    let mut names = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if (name.ends_with(".toml") || name.ends_with(".csv")) && name != "Cargo.toml" {
            names.push(name);
        }
    }
    names.sort();
    let mut table = String::new();
    for name in names {
        writeln!(table, "({name:?}, include_str!({:?})),", Path::new(&folder).join(&name))?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), format!("&[{table}]"))?;
    println!("cargo::rerun-if-changed=.");
    Ok(())
}
