//! A worker is built as the user's own `cargo build` would build it.

use std::fs;
use std::path::Path;

use crate::Project;

const CONFIGURED: &str = "[build]\nrustflags = ['--cfg', 'configured']\n";

#[test]
#[ignore = "needs git"]
fn configuration_that_git_does_not_hold_applies_to_both_sides() {
    let project = Project::new();
    project.put("repo/.gitignore", ".cargo\n");
    project.commit();
    let time = || {
        project.bench("--against HEAD").exits(0);
        project.row("results.csv", "steady")["time_ns"].clone()
    };
    project.put("repo/.cargo/config.toml", CONFIGURED);
    assert_eq!(time(), "700");
    fs::remove_dir_all(project.path("repo/.cargo")).unwrap();
    assert_eq!(time(), "500");

    // A folder above the checkout, and not above the cache.
    project.put("work/.cargo/config.toml", CONFIGURED);
    fs::rename(project.path("repo"), project.path("work/repo")).unwrap();
    fs::rename(project.path("suite.toml"), project.path("work/suite.toml")).unwrap();
    let mut bench = project.tourlab("bench --no-profile --against HEAD");
    assert!(bench.current_dir(project.path("work/repo")).output().unwrap().status.success());
    assert_eq!(project.rows("work/run/results.csv")[0]["time_ns"], "700");
}

#[test]
#[ignore = "needs git"]
fn configuration_that_belongs_to_one_side_is_compared() {
    let project = Project::new();
    project.put("repo/.cargo/config.toml", CONFIGURED);
    project.bench("--against HEAD").exits(3);
    project.assert_ratio("steady", 1.4);
    let inside = project.path("repo/target/cache");
    let ran = project.bench_with("--against HEAD", &[("TOURLAB_CACHE", inside.to_str().unwrap())]);
    ran.exits(2).says("the cache lies inside the checkout");
}

#[test]
#[ignore = "needs git"]
fn the_users_wrapper_is_given_rustc_itself_and_sees_every_flag() {
    let project = Project::new();
    // Like sccache, it refuses a compiler that it does not know.
    project.put_script("cache.sh", r#"echo "$@" >>"$0.log"; [ "${1##*/}" = rustc ] && exec "$@""#);
    let wrapper = project.path("cache.sh");
    project.bench_with("--against HEAD", &[("RUSTC_WRAPPER", wrapper.to_str().unwrap())]).exits(0);
    assert!(project.read("cache.sh.log").contains("-align-all-functions"));

    fs::remove_file(project.path("cache.sh.log")).unwrap();
    project.put("repo/.cargo/config.toml", "[build]\nrustc-wrapper = '../cache.sh'\n");
    project.put("repo/.gitignore", ".cargo\n");
    project.bench("--against HEAD").exits(0);
    assert!(project.read("cache.sh.log").contains("-align-all-functions"));
}

#[test]
#[ignore = "needs git"]
fn another_target_or_linker_is_another_build() {
    let project = Project::new();
    let id = |variables: &[(&str, &str)]| {
        project.bench_with("--against HEAD", variables).exits(0);
        project.json("run/run.json")["build_id"].as_str().unwrap().to_owned()
    };
    let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let linker = format!("CARGO_TARGET_{}_LINKER", host.to_uppercase().replace('-', "_"));
    let usual = id(&[]);
    assert_eq!(id(&[]), usual);
    assert_ne!(id(&[("CARGO_BUILD_TARGET", &host)]), usual);
    assert_ne!(id(&[(&linker, "gcc")]), usual);
}

#[test]
#[ignore = "needs git and mold"]
fn layouts_are_shuffled_whatever_the_linker_unless_that_would_hide_the_change() {
    let project = Project::new();
    project.set_cost("(200, 64_000)");
    for linker in ["mold", "bfd"] {
        let flags = format!("-Clink-arg=-fuse-ld={linker}");
        project.bench_with("--against HEAD", &[("RUSTFLAGS", &flags)]).exits(3);
        assert_eq!(project.comparison()["layouts"], "shuffled");
    }
    project.bench("--new-build -Clink-arg=-fuse-ld=mold").exits(0).says("different linkers");
    assert_eq!(project.comparison()["layouts"], "fixed");
}

#[test]
#[ignore = "needs git"]
fn the_build_folder_does_not_grow_with_each_edit() {
    fn bytes_under(path: &Path) -> u64 {
        let Ok(entries) = fs::read_dir(path) else { return path.metadata().unwrap().len() };
        entries.map(|entry| bytes_under(&entry.unwrap().path())).sum()
    }

    let project = Project::new();
    let mut sizes = Vec::new();
    for time in 1..=3 {
        project.set_cost(&format!("({time}, 0)"));
        project.bench("--save-baseline any").exits(0);
        sizes.push(bytes_under(&project.path("store/cache/build")));
    }
    assert!(sizes[2] < sizes[0] + 50_000, "{sizes:?}");
}
