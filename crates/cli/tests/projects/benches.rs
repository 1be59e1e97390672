//! A project's own benchmarks, under each of the real harnesses.

use std::fs;

use crate::Repository;
use crate::common::{Ran, Row, workspace};

const MANIFEST: &str = "[package]\nname = 'sums'\nedition = '2024'\n[workspace]\n[features]\nmore = []\n\
                        [[bench]]\nname = 'times'\nharness = false\nrequired-features = ['more']\n[dev-dependencies]\n";
const LIBRARY: &str = "use std::hint::black_box;
#[inline(never)]
pub fn spin(steps: u64) -> u64 {
    (0..black_box(steps)).fold(1, |x: u64, _| black_box((x ^ x >> 7).wrapping_mul(6364136223846793005)))
}
pub fn first() -> u64 { spin(1000) }
pub fn second() -> u64 { spin(2000) }
pub fn set_up() -> u64 { spin(3000) }
pub fn nap() {
    let lock = std::sync::Mutex::new(());
    drop(std::sync::Condvar::new().wait_timeout(lock.lock().unwrap(), std::time::Duration::from_millis(2)));
}";
const CRITERION: &str = r#"use criterion::*;
fn all(c: &mut Criterion) {
    std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).unwrap();
    c.bench_function("first (1k)", |b| b.iter(sums::first));
    let mut group = c.benchmark_group("group");
    group.measurement_time(std::time::Duration::from_secs(10));
    group.bench_function("second", |b| b.iter_batched(sums::set_up, |_| sums::second(), BatchSize::SmallInput));
    group.finish();
    c.bench_function("nap", |b| b.iter(sums::nap));
}
criterion_group!(benches, all);
criterion_main!(benches);"#;
const DIVAN: &str = "fn main() { divan::main() }
#[divan::bench] fn first() -> u64 { sums::first() }
#[divan::bench(args = [1, 2])] fn second(bencher: divan::Bencher, _: u64) {
    bencher.with_inputs(sums::set_up).bench_values(|_| sums::second());
}";
const GOOGLE: &str = r#"#include <benchmark/benchmark.h>
#include "work.h"
static void BM_First(benchmark::State& state) { for (auto _ : state) benchmark::DoNotOptimize(first()); }
static void BM_Sized(benchmark::State& state) {
    if (BROKEN) state.SkipWithError("no data");
    for (auto _ : state) benchmark::DoNotOptimize(spin(state.range(0)));
}
BENCHMARK(BM_First);
BENCHMARK(BM_Sized)->Arg(2000)->Unit(benchmark::kMillisecond);
BENCHMARK_MAIN();"#;
const HEADER: &str = r#"#define BROKEN 0
__attribute__((noinline, aligned(64))) static unsigned long spin(long steps) {
    unsigned long x = 1;
    asm volatile("" : "+r"(x), "+r"(steps));
    while (steps--) x = (x ^ x >> 7) * 6364136223846793005UL;
    return x;
}
static unsigned long first() { return spin(1000); }"#;
const CMAKE: &str = "cmake_minimum_required(VERSION 3.16)\nproject(sums CXX)\noption(SUMS_BENCHMARKS \"\" OFF)\n\
                     if(SUMS_BENCHMARKS)\nadd_executable(times times.cpp)\ntarget_link_libraries(times benchmark)\nendif()\n";
const PYTHON: &str =
    "import time\ndef first():\n    return sum(range(1000))\ndef nap():\n    time.sleep(0.002)\n";
const PYTEST: &str = "import work\ndef test_first(benchmark):\n    assert benchmark(work.first)\n\
                      def test_nap(benchmark):\n    benchmark(work.nap)\ndef test_plain():\n    pass\n";

fn cargo_project(dependency: &str, benches: &str) -> Repository {
    let repo = Repository::new("");
    fs::remove_file(repo.path("repo/tourlab.toml")).unwrap();
    repo.put("repo/Cargo.toml", &format!("{MANIFEST}{dependency}\n"));
    repo.put("repo/src/lib.rs", LIBRARY)
        .put("repo/src/main.rs", "fn main() {}")
        .put("repo/benches/times.rs", benches)
        .put("repo/.gitignore", "/reports");
    repo.commit("first");
    repo
}

/// The file is the one that `init` writes for these `files`.
fn initialised(files: &[(&str, &str)]) -> Repository {
    let repo = Repository::new("");
    fs::remove_file(repo.path("repo/tourlab.toml")).unwrap();
    for (name, contents) in files {
        repo.put(&format!("repo/{name}"), contents);
    }
    run(&repo, "init").exits(0).says("run tourlab bench --against HEAD");
    repo.commit("first");
    repo
}

/// The tools that `scripts/setup` installs come first on the path.
fn run(repo: &Repository, line: &str) -> Ran {
    let path = format!(
        "{}:{}",
        workspace().join(".tools/venv/bin").display(),
        std::env::var("PATH").unwrap()
    );
    repo.tourlab(line).env("PATH", path).output().unwrap().into()
}

fn gate(repo: &Repository, flags: &str) -> Ran {
    run(
        repo,
        &format!(
            "bench --against HEAD --runs 1 --max-time 0s --threshold 20% --out ../run {flags}"
        ),
    )
}

fn row(repo: &Repository, file: &str, case: &str) -> Row {
    let rows = repo.rows(&format!("run/{file}"));
    rows.into_iter()
        .find(|row| row["case"] == case)
        .unwrap_or_else(|| panic!("{file} has no {case}"))
}

#[track_caller]
fn assert_only_slower(repo: &Repository, cases: &[&str]) {
    let rows = repo.rows("run/comparison.csv");
    let slower: Vec<_> =
        rows.iter().filter(|row| row["verdict"] == "slower").map(|row| &*row["case"]).collect();
    assert_eq!(slower, cases, "{rows:?}");
}

/// The benchmark's work has gone from 1,000 steps to 2,000, of five to ten instructions each.
#[track_caller]
fn assert_explained(repo: &Repository, case: &str, harness: &str) {
    let ratio: f64 = row(repo, "comparison.csv", case)["instructions_ratio"].parse().unwrap();
    let instructions =
        repo.rows("run/counters.csv").into_iter().find(|it| it["event"] == "instructions");
    let instructions: f64 = instructions.unwrap()["value"].parse().unwrap();
    assert!(
        (1.95..2.05).contains(&ratio) && (10e3..20e3).contains(&instructions),
        "{ratio} {instructions}"
    );
    for profile in repo.json("run/profiles.json").as_array().unwrap() {
        let stacks = profile["folded"].as_str().unwrap();
        assert!(stacks.contains("spin") && !stacks.contains(harness), "{profile}");
    }
}

#[test]
#[ignore = "fetches and builds criterion, and needs valgrind and perf events"]
fn criterion_is_gated_with_no_file() {
    let repo =
        cargo_project("criterion = { version = '0.8', default-features = false }", CRITERION);
    repo.edit("src/lib.rs", "spin(1000)", "spin(2000)");
    repo.edit("src/lib.rs", "spin(3000)", "spin(9000)");
    repo.edit("src/lib.rs", "from_millis(2)", "from_millis(4)");
    gate(&repo, "--no-profile").exits(3).says("times on nap were timed in turn");
    assert_only_slower(&repo, &["first (1k)", "nap"]);
    assert_eq!(repo.json("run/comparison.json")["layouts"], "shuffled");
    assert_eq!(row(&repo, "comparison.csv", "first (1k)")["schedule"], "shared-core");
    let nap_ns: f64 = row(&repo, "comparison.csv", "nap")["new_time_ns"].parse().unwrap();
    assert!((4e6..100e6).contains(&nap_ns), "{nap_ns}");
    assert!(repo.json("run/bencher.json")["times/nap"]["latency"]["value"].as_f64() > Some(4e6));

    gate(&repo, "--case 'first*'").exits(3).says("mostly in sums::spin");
    assert_explained(&repo, "first (1k)", "criterion");

    repo.edit("benches/times.rs", "\"nap\"", "\"doze\"");
    let ran = gate(&repo, "--no-profile --skip 'group/*'").exits(3);
    ran.says("nap was removed and doze was added").says("own code changed, in benches/times.rs");

    repo.edit("src/lib.rs", "{ spin(2000) }", "{ panic!(\"no sum\") }");
    gate(&repo, "--no-profile --case 'first*'").exits(1).says("no sum");
}

#[test]
#[ignore = "fetches and builds criterion"]
fn an_old_criterion_is_gated_against_a_baseline_and_through_history() {
    let repo =
        cargo_project("criterion = { version = '0.3', default-features = false }", CRITERION);
    let flags = "--no-profile --runs 1 --max-time 0s --threshold 20% --case 'first*'";
    run(&repo, &format!("bench --save-baseline before {flags}")).exits(0);
    repo.edit("src/lib.rs", "spin(1000)", "spin(2000)");
    run(&repo, &format!("bench --baseline before {flags}")).exits(3).says("first (1k) is slower");
    repo.commit("slowed");
    run(&repo, &format!("history HEAD~1..HEAD {flags}")).exits(3).says("slowed");
}

#[test]
#[ignore = "fetches and builds divan, and needs valgrind and perf events"]
fn divan_is_gated_with_no_file() {
    let repo = cargo_project("divan = '0.1'", DIVAN);
    run(&repo, "bench --list").exits(0).says("times::second::2");
    repo.edit("src/lib.rs", "spin(1000)", "spin(2000)");
    repo.edit("src/lib.rs", "spin(3000)", "spin(9000)");
    gate(&repo, "--no-profile").exits(3);
    assert_only_slower(&repo, &["times::first"]);
    gate(&repo, "--case '*first'").exits(3);
    assert_explained(&repo, "times::first", "divan");
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "fetches and builds divan, and needs valgrind and what scripts/setup-arm64 installs"]
fn cargos_benches_are_gated_by_their_arm64_instructions_with_no_file() {
    let repo = cargo_project("divan = '0.1'", DIVAN);
    repo.edit("src/lib.rs", "spin(1000)", "spin(2000)");
    run(&repo, "bench --against HEAD --target aarch64 --skip '*::2' --out ../run").exits(3);
    assert_only_slower(&repo, &["times::first"]);
    let ratio: f64 =
        row(&repo, "comparison.csv", "times::first")["instructions_ratio"].parse().unwrap();
    assert!((1.95..2.05).contains(&ratio), "{ratio}");
}

#[test]
#[ignore = "needs CMake, g++, Google Benchmark, valgrind and perf events"]
fn google_benchmark_is_gated_by_the_file_that_init_writes() {
    let repo = initialised(&[("CMakeLists.txt", CMAKE), ("times.cpp", GOOGLE), ("work.h", HEADER)]);
    repo.edit("work.h", "spin(1000)", "spin(2000)");
    gate(&repo, "").exits(3);
    assert_only_slower(&repo, &["BM_First"]);
    assert_explained(&repo, "BM_First", "benchmark::internal");
    let times = ["BM_First", "BM_Sized/2000"]
        .map(|it| row(&repo, "comparison.csv", it)["new_time_ns"].parse::<f64>());
    let [in_ns, in_ms] = times.map(Result::unwrap);
    assert!((0.3..3.0).contains(&(in_ns / in_ms)), "{in_ns} {in_ms}");

    repo.edit("work.h", "BROKEN 0", "BROKEN 1");
    gate(&repo, "--no-profile --case 'BM_Sized*'").exits(1).says("no data");

    repo.edit(
        "tourlab.toml",
        "[[benches]]\nharness = \"google-benchmark\"",
        "[[command]]\nname = 'all'",
    );
    gate(&repo, "").exits(2).says("harness = \"google-benchmark\"\nrun = \"./build/times\"");
}

#[test]
#[ignore = "needs pytest-benchmark"]
fn pytest_benchmark_is_gated_by_the_file_that_init_writes() {
    let repo = initialised(&[("src/work.py", PYTHON), ("benchmarks/test_work.py", PYTEST)]);
    repo.edit("src/work.py", "0.002", "0.004");
    gate(&repo, "--no-profile").exits(3).says("it sleeps");
    assert_only_slower(&repo, &["benchmarks/test_work.py::test_nap"]);
    let first = row(&repo, "comparison.csv", "benchmarks/test_work.py::test_first");
    assert_eq!(first["schedule"], "shared-core");

    repo.edit("src/work.py", "sum(range(1000))", "0");
    gate(&repo, "--no-profile --case '*first'").exits(1).says("assert 0");

    repo.edit(
        "tourlab.toml",
        "[[benches]]\nharness = \"pytest-benchmark\"",
        "[[command]]\nname = 'all'",
    );
    repo.edit("tourlab.toml", "pytest benchmarks", "pytest benchmarks -k plain");
    gate(&repo, "").exits(2).says("harness = \"pytest-benchmark\"");
}
