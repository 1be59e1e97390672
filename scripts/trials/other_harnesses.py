#!/usr/bin/env python3
"""Sets the gate beside tango-bench and hyperfine, on equal work and on a known share more.

  rust     A function of a few tenths of a millisecond, and one that does 1% more, against tango-bench.
  command  A program of about 10 ms, and one that does 2% more, against hyperfine.

Each harness compares the old build with a second build of the same source, and with the slowed one.
The harnesses take turns trial by trial. A second run in the same FOLDER goes on where the first
stopped. It needs Cargo, cc, git and hyperfine, and Cargo fetches tango-bench.
"""

import argparse
import csv
import json
import math
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from edits import CHECKOUT, OPEN_STATUS, REGRESSION_STATUS, busy_core, git

ROUNDS = 100
COMMAND_SECONDS = 0.01
UNITS_TIMED = 6
KINDS = ("equal", "slowed")

# Says `slower`, `faster` or `neither`, given the kind of trial.
Harness = Callable[[str], str]

RUST_WORK = """
fn count(all: u32, columns: u32, left: u32, right: u32) -> u64 {
    let (mut open, mut found) = (all & !(columns | left | right), u64::from(columns == all));
    while open != 0 {
        let bit = open & open.wrapping_neg();
        open ^= bit;
        found += count(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
    }
    found
}

pub fn work() -> u64 {
    let rounds = 0..std::hint::black_box(ROUNDS);
    rounds.fold(0, |most, _| most.max(count(std::hint::black_box(0x7f), 0, 0, 0)))
}
"""
RUST_FOR_GATE = """
#[global_allocator]
static ALLOCATOR: tourlab_runner::Allocator = tourlab_runner::Allocator;

fn main() -> std::io::Result<()> {
    tourlab_runner::Solvers::new(str::parse::<String>, u64::to_string)
        .plain("queens", |_| work())
        .serve()
}
"""
RUST_FOR_TANGO = """
use tango_bench::{benchmark_fn, tango_benchmarks, tango_main};

tango_benchmarks!([benchmark_fn("queens", |bencher| bencher.iter(work))]);
tango_main!();
"""
C_WORK = r"""
#include <stdio.h>

static long count(unsigned all, unsigned columns, unsigned left, unsigned right) {
    long found = columns == all;
    for (unsigned open = all & ~(columns | left | right); open; open &= open - 1) {
        unsigned bit = open & -open;
        found += count(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
    }
    return found;
}

int main(void) {
    volatile unsigned all = 0x1ff;
    volatile long rounds = ROUNDS, found = 0;
    for (long round = 0; round < rounds; round++)
        found = count(all, 0, 0, 0);
    printf("%ld\n", found);
}
"""


def run(*command: str | Path, folder: Path, allowed: tuple[int, ...] = (0,)) -> str:
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if ran.returncode not in allowed:
        sys.exit(f"{command[0]} exits {ran.returncode}:\n{ran.stderr}")
    return ran.stdout


def write_crate(folder: Path, dependency: str, main: str, rounds: int) -> None:
    (folder / "src").mkdir(parents=True, exist_ok=True)
    package = '[package]\nname = "work"\nedition = "2021"\n[workspace]\n'
    (folder / "Cargo.toml").write_text(f"{package}[dependencies]\n{dependency}\n")
    (folder / "src/main.rs").write_text(RUST_WORK.replace("ROUNDS", str(rounds)) + main)


def gate(tourlab: Path, folder: Path, *arguments: str) -> str:
    out = folder.parent / "run"
    flags = ["--no-profile", "--out", str(out)]
    run(tourlab, *arguments, *flags, folder=folder, allowed=(0, REGRESSION_STATUS, OPEN_STATUS))
    verdict: str = json.loads((out / "comparison.json").read_text())["solvers"][0]["verdict"]
    return verdict if verdict in ("slower", "faster") else "neither"


def rust_harnesses(tourlab: Path, folder: Path) -> dict[str, Harness]:
    project, tango = folder / "project", folder / "tango"
    runner = f'tourlab-runner = {{ path = "{CHECKOUT / "crates/runner"}" }}'
    write_crate(project, runner, RUST_FOR_GATE, ROUNDS)
    if not (project / ".git").exists():
        (project / "tourlab.toml").write_text("[worker]\n")
        shutil.copy(CHECKOUT / "Cargo.lock", project)
        git(project, "init", "--quiet")
        git(project, "add", "--all")
        git(project, "-c", "user.name=trial", "-c", "user.email=", "commit", "-qm", "Old side")

    def by_gate(kind: str) -> str:
        # The comment makes it a build of its own, and --no-shortcut has that timed all the same.
        write_crate(project, runner, f"{RUST_FOR_GATE}// new\n", ROUNDS + (kind == "slowed"))
        return gate(tourlab, project, "bench", "--against", "HEAD", "--no-shortcut")

    for name, rounds in [("old", ROUNDS), ("equal", ROUNDS), ("slowed", ROUNDS + 1)]:
        write_crate(tango, 'tango-bench = "=0.9.0"', f"{RUST_FOR_TANGO}// {name}\n", rounds)
        run("cargo", "build", "--release", "--target-dir", "target", folder=tango)
        shutil.copy(tango / "target/release/work", tango / name)

    def by_tango(kind: str, seconds: str) -> str:
        # Its own threshold of 1% would hide the slowdown, so it gets the gate's.
        flags = ["--time", seconds, "--noise-threshold", "0.5"]
        line = run(f"./{kind}", "compare", *flags, "./old", folder=tango, allowed=(0, 1))
        found = re.search(r"([-+])[\d.]+%(\*?)", line)
        if not found:
            sys.exit(f"tango-bench printed no result: {line}")
        return {"+": "slower", "-": "faster"}[found[1]] if found[2] else "neither"

    # No trial is to pay for a build.
    for kind in KINDS:
        by_gate(kind)
    return {
        "the gate": by_gate,
        "tango-bench --time 1": lambda kind: by_tango(kind, "1"),
        "tango-bench --time 4": lambda kind: by_tango(kind, "4"),
    }


def compile_command(folder: Path, name: str, rounds: int) -> None:
    run("cc", "-O2", f"-DROUNDS={rounds}", "-o", name, "work.c", folder=folder)


def seconds_of(folder: Path, command: str) -> float:
    run("hyperfine", "--shell=none", "--export-json=times.json", command, folder=folder)
    median: float = json.loads((folder / "times.json").read_text())["results"][0]["median"]
    return median


def command_harnesses(tourlab: Path, folder: Path) -> dict[str, Harness]:
    programs = folder / "programs"
    programs.mkdir(exist_ok=True)
    (programs / "work.c").write_text(C_WORK)
    if not (programs / "slowed").exists():
        # The work comes in units of 50 rounds, so that 2% more is a whole number of them.
        compile_command(programs, "old", 50 * UNITS_TIMED)
        units = max(1, round(COMMAND_SECONDS * UNITS_TIMED / seconds_of(programs, "./old")))
        for name, rounds in [("old", 50), ("equal", 50), ("slowed", 51)]:
            compile_command(programs, name, rounds * units)
    print(f"The command takes {1000 * seconds_of(programs, './old'):.1f} ms.")

    def by_hyperfine(kind: str) -> str:
        """hyperfine gives no verdict, so this applies Welch's test at the gate's level of 1%."""
        flags = ["--shell=none", "--warmup=3", "--export-json=times.json"]
        run("hyperfine", *flags, "./old", f"./{kind}", folder=programs)
        old, new = json.loads((programs / "times.json").read_text())["results"]
        error = math.sqrt(sum(side["stddev"] ** 2 / len(side["times"]) for side in (old, new)))
        distance = (new["mean"] - old["mean"]) / error
        if abs(distance) < statistics.NormalDist().inv_cdf(0.995):
            return "neither"
        return "slower" if distance > 0 else "faster"

    return {
        "the gate": lambda kind: gate(tourlab, programs, "compare", "run:./old", f"run:./{kind}"),
        "hyperfine": by_hyperfine,
    }


def run_trials(harnesses: dict[str, Harness], trials: int, log: Path) -> None:
    rows = list(csv.reader(log.read_text().splitlines())) if log.exists() else []
    for trial in range(trials):
        for kind in KINDS:
            for name, harness in harnesses.items():
                if sum(row[:2] == [name, kind] for row in rows) > trial:
                    continue
                began = time.monotonic()
                rows.append([name, kind, harness(kind), f"{time.monotonic() - began:.1f}"])
                with log.open("a", newline="") as file:
                    csv.writer(file).writerow(rows[-1])
    for name in harnesses:
        for kind in KINDS:
            own = [row for row in rows if row[:2] == [name, kind]]
            verdicts = [row[2] for row in own]
            seconds = sorted(float(row[3]) for row in own)
            print(
                f"{name:22}{kind:8}{verdicts.count('slower')} slower and "
                f"{verdicts.count('faster')} faster of {len(own)}; "
                f"median {statistics.median(seconds):.1f} s, longest {seconds[-1]:.1f} s"
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tourlab", type=Path, help="a release build of the program")
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="where the builds and logs go")
    parser.add_argument("workload", choices=("rust", "command"))
    parser.add_argument("--trials", type=int, default=20, help="of each kind [default: 20]")
    parser.add_argument("--busy", action="store_true", help="keep one core busy meanwhile")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    prepare = rust_harnesses if arguments.workload == "rust" else command_harnesses
    harnesses = prepare(arguments.tourlab.resolve(), folder)
    with busy_core() if arguments.busy else nullcontext():
        run_trials(harnesses, arguments.trials, folder / f"{arguments.workload}.csv")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
