//! A worker is reused, and its code is called identical, only on evidence.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::common::Ran;
use crate::{Project, SOURCE, STAND_IN};

const CRATE: &str = "repo/crates/worker";

#[track_caller]
fn assert_twice_as_slow(project: &Project) {
    project.bench("--against HEAD").exits(3);
    project.assert_ratio("edited", 2.0);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_link_that_leads_elsewhere_is_built_again() {
    let project = Project::new();
    project
        .put(&format!("{CRATE}/src/quick.rs"), "100")
        .put(&format!("{CRATE}/src/slow.rs"), "200");
    // Only a library is left to Cargo's own judgement. The worker itself is always compiled again.
    project.put(&format!("{CRATE}/src/lib.rs"), r#"pub const COST: u64 = include!("cost.rs");"#);
    project.set_cost("(tourlab_worker::COST, 0)");
    let link = project.path(&format!("{CRATE}/src/cost.rs"));
    symlink("quick.rs", &link).unwrap();
    project.commit();
    fs::remove_file(&link).unwrap();
    symlink("slow.rs", &link).unwrap();
    assert_twice_as_slow(&project);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_file_that_a_build_script_reads_without_saying_so_counts_inside_and_outside() {
    let project = Project::new();
    let outside = project.put("factor", "1").path("factor");
    let script = format!(
        r#"fn main() {{
            let number = |file| std::fs::read_to_string(file).unwrap().parse::<u64>().unwrap();
            println!("cargo::rerun-if-changed=build.rs");
            println!("cargo::rustc-env=COST={{}}", number("cost") * number({outside:?}));
        }}"#
    );
    project.put(&format!("{CRATE}/build.rs"), &script).put(&format!("{CRATE}/cost"), "100");
    project.set_cost(r#"(env!("COST").parse().unwrap(), 0)"#);
    project.commit();
    project.put(&format!("{CRATE}/cost"), "200");
    assert_twice_as_slow(&project);
    project.put("factor", "5");
    assert_twice_as_slow(&project);
    assert_eq!(project.row("results.csv", "edited")["time_ns"], "1000");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_worker_is_built_again_for_another_variable_or_another_answer_of_gits() {
    let project = Project::new();
    project.set_cost(r#"(if option_env!("CHECKS").is_some() { 900 } else { 100 }, 0)"#);
    project.commit();
    project.bench_with("--against HEAD", &[("CHECKS", "1")]).exits(0);
    project.set_cost("(200, 0)");
    assert_twice_as_slow(&project);

    let script = r#"fn main() {
        let count = std::process::Command::new("git").args(["rev-list", "--count", "HEAD"]).output();
        println!("cargo::rustc-env=COMMITS={}", String::from_utf8(count.unwrap().stdout).unwrap().trim());
    }"#;
    project.put(&format!("{CRATE}/build.rs"), script);
    project.set_cost(r#"(100 << env!("COMMITS").parse::<u64>().unwrap(), 0)"#);
    project.commit();
    project.commit();
    project.bench("--against HEAD~").exits(3);
    project.assert_ratio("edited", 2.0);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_crate_in_a_subfolder_is_built_with_its_own_configuration() {
    let project = Project::new();
    project.put(
        &format!("{CRATE}/.cargo/config.toml"),
        "[build]\nrustflags = ['--cfg', 'configured']\n",
    );
    project.bench("--against HEAD").exits(3);
    project.assert_ratio("steady", 1.4);
}

#[test]
#[ignore = "needs git, rustup and ptrace"]
fn a_toolchain_file_beside_the_crate_decides() {
    let project = Project::new();
    let toolchain = project.put("toolchain/lib/.keep", "").path("toolchain");
    project.put_script("toolchain/bin/cargo", "echo error: the chosen toolchain >&2; exit 1");
    project.put(
        &format!("{CRATE}/rust-toolchain.toml"),
        &format!("[toolchain]\npath = {toolchain:?}\n"),
    );
    let chosen_by_cargo = [("RUSTUP_TOOLCHAIN_SOURCE", "default")];
    project.bench_with("--against HEAD", &chosen_by_cargo).exits(1).says("the chosen toolchain");
}

#[test]
#[ignore = "needs git, binutils and ptrace"]
fn a_vendored_library_is_timed_as_each_side_has_it() {
    let project = Project::new();
    let vendor = |cost: u32| {
        project.compile_c(&format!("long cost(void) {{ return {cost}; }}"), "-c -fPIC -o cost.o");
        let mut archive = Command::new("ar");
        archive
            .args(["rcs", &format!("{CRATE}/libcost.a"), "cost.o"])
            .current_dir(project.path(""));
        Ran::from(archive.output().unwrap()).exits(0);
    };
    let script = r#"fn main() {
        println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
        println!("cargo::rustc-link-lib=cost");
    }"#;
    project.put(&format!("{CRATE}/build.rs"), script);
    project.set_cost(r#"{ unsafe extern "C" { safe fn cost() -> u64; } (cost(), 0) }"#);
    vendor(100);
    project.commit();
    vendor(200);
    assert_twice_as_slow(&project);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_section_that_the_linker_gathers_is_not_taken_for_unchanged() {
    let project = Project::new();
    let source = |cost: u32| {
        let read =
            r#"{ unsafe extern "C" { static __start_costs: u64; } (unsafe { __start_costs }, 0) }"#;
        let entry =
            format!("#[used]\n#[unsafe(link_section = \"costs\")]\nstatic ENTRY: u64 = {cost};\n");
        project.put(SOURCE, &(STAND_IN.replace(crate::COST, read) + &entry));
    };
    source(100);
    project.commit();
    source(200);
    assert_twice_as_slow(&project);
}
