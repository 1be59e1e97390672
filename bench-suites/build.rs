//! Builds this folder's suites, studies and data sets into the library, so that a new one is only
//! a file.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

const KINDS: [&str; 4] = [".toml", ".csv", ".col", ".hcp"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("files.rs"), table_of(".")?)?;
    fs::write(out.join("studies.rs"), table_of("studies")?)?;
    println!("cargo::rerun-if-changed=.");
    Ok(())
}

/// The source of a slice that pairs the name of each file in `folder` with its text.
fn table_of(folder: &str) -> Result<String, Box<dyn std::error::Error>> {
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
        // The table may outlive a move of the package, so it holds no absolute path.
        let path =
            format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), {:?})", format!("/{folder}/{name}"));
        writeln!(table, "({name:?}, include_str!({path})),")?;
    }
    Ok(format!("&[{table}]"))
}
