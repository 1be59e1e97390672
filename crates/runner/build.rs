//! Notes the compiler and its flags, which a worker states when it starts.

use std::env;
use std::process::Command;

fn main() {
    let var = |name: &str| env::var(name).unwrap_or_default();
    let version = Command::new(var("RUSTC")).arg("--version").output();
    let compiler = version.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());

    let mut flags =
        vec![format!("target={}", var("TARGET")), format!("opt-level={}", var("OPT_LEVEL"))];
    let rustflags = var("CARGO_ENCODED_RUSTFLAGS").replace("-C\x1f", "-C");
    // A remapping names a folder of the building machine, and changes no code.
    let shapes_code = |flag: &&str| !flag.is_empty() && !flag.starts_with("--remap-path-prefix");
    flags.extend(rustflags.split('\x1f').filter(shapes_code).map(String::from));

    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=TOURLAB_COMPILER={}", compiler.unwrap_or_default().trim());
    println!("cargo::rustc-env=TOURLAB_FLAGS={}", flags.join("\t"));
}
