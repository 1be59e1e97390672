//! The names in the profiles of programs in other languages, and of Rust crates.

mod common;

use std::path::PathBuf;
use std::process::Command;

use common::{Ran, Scratch, workspace};

/// The usual `PATH`, after this folder of what `scripts/setup` installs.
fn path_with(tools: &str) -> std::ffi::OsString {
    let usual = std::env::var_os("PATH").unwrap();
    let first = workspace().join(".tools").join(tools).join("bin");
    std::env::join_paths([first].into_iter().chain(std::env::split_paths(&usual))).unwrap()
}

/// Profiles into `out`. A busy machine yields few samples, so time is added until there are enough.
fn profile(scratch: &Scratch, flags: &str, path: &std::ffi::OsStr) -> Ran {
    let mut ms = 300;
    loop {
        let mut command = scratch.command(&format!("profile {flags} --duration {ms}ms --out out"));
        let ran = Ran::from(command.env("PATH", path).output().unwrap());
        let is_short = format!("{}{}", ran.stdout, ran.stderr)
            .replace('\n', " ")
            .contains("samples were taken");
        if !is_short || ms > 10_000 {
            return ran.exits(0);
        }
        ms *= 3;
    }
}

fn folded(scratch: &Scratch) -> String {
    scratch.json("out/profiles.json")[0]["folded"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_has(scratch: &Scratch, frames: &str) {
    let folded = folded(scratch);
    assert!(folded.contains(frames), "no {frames} in\n{folded}");
}

fn build(scratch: &Scratch, line: &str) {
    let mut words = line.split(' ');
    let mut compiler = Command::new(words.next().unwrap());
    Ran::from(compiler.args(words).current_dir(scratch.path("")).output().unwrap()).exits(0);
}

const OVERLOADS: &str = r#"
#include <vector>
#define SPIN for (volatile long i = 0; i < 2000000; i = i + 1) {}
namespace left { struct Key {}; }
namespace right { struct Key {}; }
namespace sat {
struct Solver {
    [[gnu::noipa]] void add(int) { SPIN }
    [[gnu::noipa]] void add(const std::vector<int> &) { SPIN add(1); }
    [[gnu::noipa]] void find(left::Key) { SPIN }
    [[gnu::noipa]] void find(right::Key) { SPIN }
    template <bool Eager> [[gnu::noipa]] void step() { SPIN }
};
}
int main() {
    sat::Solver solver;
    solver.add(std::vector<int>(3)); solver.find(left::Key{}); solver.find(right::Key{});
    solver.step<true>(); solver.step<false>();
}"#;

#[test]
#[ignore = "needs perf events and g++"]
fn cpp_names_are_short_and_overloads_stay_apart() {
    let scratch = Scratch::new();
    scratch.write("p.cc", OVERLOADS);
    build(&scratch, "g++ -O1 -g p.cc -o p");
    let ran = profile(&scratch, "--solver run:./p", &path_with("venv"));
    ran.says("on these lines of sat::Solver::").says(", in p.cc").says("Running function");
    let running = &scratch.json("out/profiles.json")[0]["hot_functions"];
    assert!(running.to_string().contains("sat::Solver::"), "{running}");
    for frames in [
        "main;sat::Solver::add(vector<int> const&);sat::Solver::add(int) ",
        "main;sat::Solver::find(left::Key) ",
        "main;sat::Solver::find(right::Key) ",
        "main;sat::Solver::step<true>() ",
        "main;sat::Solver::step<false>() ",
    ] {
        assert_has(&scratch, frames);
    }
}

#[test]
#[ignore = "needs perf events and a C compiler"]
fn static_functions_of_one_name_stay_apart() {
    let scratch = Scratch::new();
    let step = "static void step(void) { for (volatile long i = 0; i < 2000000; i++) {} }\n";
    scratch.put("src/a.c", &format!("{step}void other(void) {{ step(); }}"));
    scratch
        .write("src/b.c", format!("{step}void other(void); int main(void) {{ step(); other(); }}"));
    build(&scratch, "cc -g src/a.c src/b.c -o p");
    profile(&scratch, "--solver run:./p", &path_with("venv"));
    assert_has(&scratch, "main;other;step (src/a.c) ");
    assert_has(&scratch, "main;step (src/b.c) ");
}

const WALK: &str = r#"
#include <vector>
namespace grid { [[gnu::noipa]] void walk(std::vector<int> &cells) {
    for (int lap = 0; lap < 200; lap++) for (unsigned at = 0; at < cells.size(); at += 16) cells[at]++;
} }
int main() { std::vector<int> cells(1 << 16); grid::walk(cells); }"#;

#[test]
#[ignore = "needs valgrind and g++"]
fn misses_by_line_name_their_cpp_function() {
    let scratch = Scratch::new();
    scratch.write("p.cc", WALK);
    build(&scratch, "g++ -O1 -g p.cc -o p");
    let ran = scratch.run("bench --solver run:./p --runs 1 --cache-model zen3 --out out");
    ran.exits(0).says("L1D misses: p.cc:4").says("%) in grid::walk(vector<int>&)");
    assert_eq!(scratch.rows("out/line_misses.csv")[0]["function"], "grid::walk(vector<int>&)");
}

/// The perf maps of the processes whose IDs a program noted in `pids`.
fn maps_left(scratch: &Scratch) -> Vec<PathBuf> {
    let pids = scratch.read("pids");
    let maps = pids.lines().map(|pid| PathBuf::from(format!("/tmp/perf-{pid}.map")));
    maps.filter(|map| map.exists()).collect()
}

#[test]
#[ignore = "needs perf events and node"]
fn node_names_its_functions_and_leaves_no_files() {
    let scratch = Scratch::new();
    scratch.write(
        "hot.js",
        r#"require("fs").appendFileSync("pids", process.pid + "\n");
        function spin(n) { let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) | 0; return s; }
        console.log(spin(3e7));"#,
    );
    profile(&scratch, "--solver 'run:node hot.js'", &path_with("venv")).says("NODE_OPTIONS=");
    assert_has(&scratch, "{anonymous} (hot.js:1);spin (hot.js)");
    assert_eq!(maps_left(&scratch), [] as [PathBuf; 0]);
    assert_eq!(scratch.list(""), ["hot.js", "out", "pids"]);
}

#[test]
#[ignore = "needs perf events, and a JDK from 17 on"]
fn the_jvm_names_its_methods() {
    let scratch = Scratch::new();
    scratch.write(
        "Hot.java",
        "class Hot {
            static long spin(int n) { long s = 0; for (int i = 0; i < n; i++) s = s * s + i; return s; }
            public static void main(String[] words) { System.out.println(spin(100000000)); }
        }",
    );
    build(&scratch, "javac Hot.java");
    profile(&scratch, "--solver 'run:java Hot'", &path_with("venv")).says("Hot.spin(int)");
}

const PYTHON: &str = "
def spin(laps):
    total = 0
    for lap in range(laps):
        total += lap * lap % 7
    return total
def search():
    return spin(1500000)
print(search())
";
const PYTHON_STACK: &str = "<module> (hot.py);search (hot.py);spin (hot.py)";

#[test]
#[ignore = "needs perf events and Python 3.12"]
fn python_3_12_names_its_functions_and_their_callers() {
    let scratch = Scratch::new();
    scratch.write("hot.py", PYTHON);
    profile(&scratch, "--solver 'run:python3.12 hot.py'", &path_with("python"));
    assert_has(&scratch, PYTHON_STACK);
    let running = &scratch.json("out/profiles.json")[0]["hot_functions"][0];
    assert_eq!(running["function"], "spin (hot.py)");
}

/// Writes a program for Python 3.11, and gives the flags that profile it.
fn old_python(scratch: &Scratch) -> String {
    scratch.put("my files/hot.py", PYTHON);
    let mut python = Command::new("python3.11");
    python.args(["-c", "import sys; print(sys.executable)"]).env("PATH", path_with("old-python"));
    let python = Ran::from(python.output().unwrap()).exits(0).stdout;
    format!("--solver \"run:{} '{{input}}'\" --input '*/hot.py'", python.trim())
}

#[test]
#[ignore = "needs perf events, py-spy and Python 3.11"]
fn an_older_python_is_sampled_by_py_spy_or_else_there_is_advice() {
    let scratch = Scratch::new();
    let flags = old_python(&scratch);
    profile(&scratch, &flags, &path_with("venv")).says("by py-spy").says("total += lap * lap");
    assert_has(&scratch, PYTHON_STACK);

    std::os::unix::fs::symlink("/bin/sh", scratch.path("sh")).unwrap();
    profile(&scratch, &flags, scratch.path("").as_os_str()).says("pip install py-spy");
}

#[test]
#[ignore = "needs perf events, py-spy and Python 3.11"]
fn py_spy_is_given_up_only_if_it_keeps_failing() {
    let scratch = Scratch::new();
    let flags = old_python(&scratch);
    std::os::unix::fs::symlink("/bin/sh", scratch.path("sh")).unwrap();
    let profile_with = |py_spy: &str| {
        scratch.put_script("py-spy", py_spy);
        profile(&scratch, &flags, scratch.path("").as_os_str())
    };
    let real = workspace().join(".tools/venv/bin/py-spy");
    let real = format!("'{}' \"$@\"", real.display());
    let failing = r"printf 'Error: no Python\n\nStack backtrace:\n  7: main\n' >&2; exit 1";

    let every_other_time = format!(
        "if [ -s \"$0.ran\" ]; then : >\"$0.ran\"; {failing}; fi; echo >\"$0.ran\"; {real}"
    );
    profile_with(&every_other_time).says("by py-spy");
    profile_with(&format!("{real}; {failing}")).says("by py-spy");
    profile_with(failing).says("py-spy failed").says("Error: no Python");
}

#[test]
#[ignore = "needs perf events"]
fn a_function_at_the_root_of_a_crate_has_the_name_of_the_crate_and_not_of_its_folder() {
    let scratch = Scratch::new();
    scratch.put("project/Cargo.toml", "[package]\nname = 'tiny-hex'\nedition = '2024'").put(
        "project/src/lib.rs",
        "#[inline(always)]
        pub fn decode(mut x: u64) -> u64 { for _ in 0..5_000_000 { x = x.wrapping_mul(x) ^ 7 } x }",
    );
    let main = r#"fn main() { println!("{}", tiny_hex::decode(std::env::args().count() as u64)) }"#;
    scratch.put("perf/main.rs", main);
    let rustc = "rustc -O -Cdebuginfo=line-tables-only --edition=2024";
    build(&scratch, &format!("{rustc} --crate-type=lib --crate-name=tiny_hex project/src/lib.rs"));
    build(&scratch, &format!("{rustc} --extern=tiny_hex -L. perf/main.rs"));
    profile(&scratch, "--solver run:./main", &path_with("venv")).says("lines of tiny_hex::decode");
    assert_has(&scratch, "main::main;tiny_hex::decode");
}
