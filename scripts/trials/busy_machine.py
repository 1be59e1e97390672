#!/usr/bin/env python3
"""Tries the gate on changes of a known kind, while every core is kept irregularly busy.

Each trial is repeated, and its verdicts and exit statuses are counted. A second run in the same
FOLDER goes on where the first stopped. It needs cc and git, Cargo for the trials of a worker, and
hyperfine for those that are named after it.
"""

import argparse
import csv
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from edits import CHECKOUT, git

# Spins for up to 200 ms and sleeps for up to 100 ms, until its parent has gone.
NEIGHBOUR = """
import os, random, sys, time
while os.getppid() == int(sys.argv[1]):
    until = time.monotonic() + random.uniform(0, 0.2)
    while time.monotonic() < until:
        pass
    time.sleep(random.uniform(0, 0.1))
"""
SPIN = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
__attribute__((noinline, aligned(64))) static unsigned long spin(unsigned long x, long steps) {
    while (steps--) x = (x ^ x >> 7) * 6364136223846793005UL + 1;
    return x;
}
__attribute__((unused)) static long now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000L + t.tv_nsec;
}
volatile unsigned long sink;
"""
# STEPS of work, LATE more at its end, and in one run of 20 RARE more.
COMMAND = """
int main(void) {
    unsigned draw;
    if (getrandom(&draw, sizeof draw, 0) < 0) return 1;
    sink = spin(spin(draw, STEPS), LATE + (draw % 20 ? 0 : RARE));
    puts("done");
}
"""
WALK = """
static unsigned next[SLOTS];
int main(void) {
    unsigned long x = 1;
    for (unsigned i = 1; i < SLOTS; i++) {
        unsigned j = ((x = spin(x, 1)) >> 33) % i;
        next[i] = next[j], next[j] = i;
    }
    unsigned at = 0;
    for (long i = 0; i < STEPS; i++) at = next[at];
    sink = at;
    puts("done");
}
"""
EXEC = """
int main(int argc, char **argv) {
    for (char line[4096]; argc > 1 && fgets(line, sizeof line, stdin); fflush(stdout)) {
        long began = now();
        sink = spin(began, atol(argv[1]));
        printf("{\\"status\\":\\"solved\\",\\"output\\":\\"\\",\\"time_ns\\":%ld}\\n", now() - began);
    }
}
"""
# One seed in 20 costs 100 times more, and the argument only decides which seeds those are.
HEAVY_TAILS = """
int main(int argc, char **argv) {
    for (char line[4096]; argc > 1 && fgets(line, sizeof line, stdin); fflush(stdout)) {
        unsigned long seed = atol(strstr(line, "\\"seed\\":") + 7);
        unsigned long draw = spin(spin(seed, 9) ^ spin(atol(argv[1]), 5), 9) >> 20;
        long nodes = (100 + draw / 20 % 20) * (draw % 20 ? 1 : 100), began = now();
        sink = spin(draw, 40 * nodes);
        printf("{\\"status\\":\\"solved\\",\\"output\\":\\"\\",\\"nodes\\":%ld,\\"time_ns\\":%ld}\\n",
               nodes, now() - began);
    }
}
"""
PYTHON = "x = 1\nfor _ in range({}):\n    x = (x * 31 + 7) % 1000003\nprint('done')\n"
WORKER = """
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const CHANGE: u64 = 0;
static CALLS: AtomicU64 = AtomicU64::new(0);

#[inline(never)]
fn spin(steps: u64) {
    let step = |x: u64, _| (x ^ x >> 7).wrapping_mul(6364136223846793005).wrapping_add(1);
    black_box((0..black_box(steps)).fold(black_box(1), step));
}

fn rarely(period: u64, extra: u64) -> u64 {
    let is_due = CALLS.fetch_add(1, Relaxed) % period == period - 1;
    spin(20_000 * (1 + u64::from(is_due) * extra * CHANGE));
    0
}

fn main() -> std::io::Result<()> {
    tourlab_runner::Solvers::new(str::parse::<String>, u64::to_string)
        .plain("20", |_| rarely(20, 20))
        .plain("1000", |_| rarely(1000, 500))
        .metered("late", |_, meter| {
            let nodes = (0..40_000).take_while(|_| meter.tick());
            nodes.for_each(|node| spin(1000 + u64::from(node >= 30_000) * 400 * CHANGE));
            0
        })
        .serve()
}
"""

Outcome = dict[str, Any]


class Trials:
    """Builds each program once in `folder`, and gives the trials by name."""

    def __init__(self, tourlab: Path, folder: Path) -> None:
        self.tourlab, self.folder = tourlab, folder
        self.steps_per_second = 0

    def by_name(self) -> dict[str, Callable[[int], Outcome]]:
        return {
            "command-2%": lambda _: self.compare(self.command(0.5), self.command(0.51)),
            "command-equal": lambda _: self.compare(self.command(0.5), self.rebuilt()),
            "hyperfine-2%": lambda _: self.hyperfine(self.command(0.5), self.command(0.51)),
            "hyperfine-equal": lambda _: self.hyperfine(self.command(0.5), self.rebuilt()),
            "python-5%": lambda _: self.compare(self.python("a", 1), self.python("b", 1.052)),
            "python-equal": lambda _: self.compare(self.python("a", 1), self.python("c", 1)),
            "exec-2%": lambda _: self.two_solvers(EXEC, self.steps(0.01), self.steps(0.0102)),
            "cache-equal": lambda _: self.compare(self.walk(1), self.walk(1, BUILD=2)),
            "cache-10%": lambda _: self.compare(self.walk(1), self.walk(1.1)),
            "command-late": lambda _: self.compare(self.command(0.2), self.command(0.2, late=0.02)),
            "command-1-in-20": lambda _: self.compare(
                self.command(0.02), self.command(0.02, rare=0.4)
            ),
            "worker-late": lambda _: self.worker("late"),
            "worker-1-in-20": lambda _: self.worker("20"),
            "worker-1-in-1000": lambda _: self.worker("1000"),
            "heavy-tails": lambda number: self.two_solvers(
                HEAVY_TAILS, 2 * number, 2 * number + 1, "--max-time=1s"
            ),
            "two-names": lambda _: self.two_names(),
        }

    def compile(self, source: str, **constants: int) -> str:
        name = "-".join(["p", str(len(source)), *map(str, constants.values())])
        if not (self.folder / name).exists():
            flags = [f"-D{key}={value}L" for key, value in constants.items()]
            command = ["cc", "-O1", "-xc", "-", "-o", name, *flags]
            subprocess.run(command, input=(SPIN + source).encode(), cwd=self.folder, check=True)
        return f"./{name}"

    def steps(self, seconds: float) -> int:
        """How many steps of `spin` take this long on a core of their own."""
        if not self.steps_per_second:
            program = self.compile(COMMAND, STEPS=10**8, LATE=0, RARE=0)
            before = os.times().children_user
            subprocess.run([program], cwd=self.folder, capture_output=True, check=True)
            self.steps_per_second = int(round(10**8 / (os.times().children_user - before), -7))
        return round(seconds * self.steps_per_second)

    def command(self, seconds: float, late: float = 0, rare: float = 0) -> str:
        steps = [self.steps(part) for part in (seconds, late, rare)]
        return self.compile(COMMAND, STEPS=steps[0], LATE=steps[1], RARE=steps[2])

    def rebuilt(self) -> str:
        """The command of half a second in another build, whose code lies elsewhere."""
        source = "int padding(int x) { return x * x + rand(); }\n" + COMMAND
        return self.compile(source, STEPS=self.steps(0.5), LATE=0, RARE=0)

    def walk(self, work: float, **constants: int) -> str:
        """A random walk over seven tenths of the level 2 cache."""
        size = Path("/sys/devices/system/cpu/cpu0/cache/index2/size").read_text()
        slots = int(size.strip().removesuffix("K")) * 1024 * 7 // 10 // 4
        return self.compile(WALK, SLOTS=slots, STEPS=int(work * 4e7), **constants)

    def python(self, name: str, work: float) -> str:
        """The interpreter's start is the same for all, so 5% more in all needs a little more here."""
        (self.folder / f"{name}.py").write_text(PYTHON.format(int(work * 6e6)))
        return f"{sys.executable} -S {name}.py"

    def compare(self, old: str, new: str) -> Outcome:
        return self.gate(self.folder, "compare", f"run:{old}", f"run:{new}")

    def two_solvers(self, source: str, old: int, new: int, *flags: str) -> Outcome:
        """One `exec:` program with two arguments."""
        program = self.folder / self.compile(source)
        project = self.repository("exec")
        tables = [
            f"[[solver]]\nname = '{name}'\nexec = '{program} {argument}'\ninputs = []\n"
            for name, argument in [("old", old), ("new", new)]
        ]
        (project / "tourlab.toml").write_text("".join(tables))
        return self.gate(project, "compare", "old", "new", *flags)

    def worker(self, solver: str) -> Outcome:
        project = self.repository("worker")
        if not (project / "src").exists():
            (project / "src").mkdir()
            runner = f"tourlab-runner = {{ path = '{CHECKOUT / 'crates/runner'}' }}"
            manifest = (
                f"[package]\nname = 'w'\nedition = '2024'\n[workspace]\n[dependencies]\n{runner}\n"
            )
            (project / "Cargo.toml").write_text(manifest)
            shutil.copy(CHECKOUT / "Cargo.lock", project)
            (project / "tourlab.toml").write_text("[worker]\ninputs = ['tourlab.toml']\n")
            (project / "src/main.rs").write_text(WORKER)
            git(project, "add", "--all")
            author = ["-c", "user.name=trial", "-c", "user.email=trial@example.invalid"]
            git(project, *author, "commit", "--quiet", "--message=base")
            (project / "src/main.rs").write_text(WORKER.replace("u64 = 0;", "u64 = 1;"))
        return self.gate(project, "bench", "--against=HEAD", f"--solver={solver}")

    def two_names(self) -> Outcome:
        solvers = "[{ label = 'one', spec = 'hybrid' }, { label = 'other', spec = 'hybrid' }]"
        suite = f"solvers = {solvers}\nruns = 10\n[[case]]\nboard = '8x8'\n"
        (self.folder / "twins.toml").write_text(suite)
        status, out = self.run(self.folder, "bench", "--suite=twins.toml")
        one, other = (float(row["mean_time_ns"]) for row in rows_of(out / "summary.csv"))
        ratio = max(one, other) / min(one, other)
        return {
            "status": status,
            "verdict": "within 3%" if ratio <= 1.03 else "apart",
            "ratio": ratio,
        }

    def hyperfine(self, old: str, new: str) -> Outcome:
        """It gives no verdict, so Welch's test at 1% is applied to 12 runs of each."""
        command = ["hyperfine", "-N", "--runs=12", "--export-json=times.json", old, new]
        subprocess.run(command, cwd=self.folder, capture_output=True, check=True)
        results = json.loads((self.folder / "times.json").read_text())["results"]
        (old_mean, old_spread), (new_mean, new_spread) = (
            (result["mean"], result["stddev"]) for result in results
        )
        t = (new_mean - old_mean) / math.sqrt((old_spread**2 + new_spread**2) / 12)
        verdict = "slower" if t > 2.82 else "faster" if t < -2.82 else "neither"
        return {"status": 0, "verdict": verdict, "ratio": new_mean / old_mean, "pairs": 12}

    def repository(self, name: str) -> Path:
        project = self.folder / name
        if not project.exists():
            project.mkdir()
            git(project, "init", "--quiet")
        return project

    def gate(self, folder: Path, *arguments: str) -> Outcome:
        status, out = self.run(folder, *arguments)
        (row,) = rows_of(out / "comparison.csv")
        figures = {"ratio": float(row["ratio"] or "nan"), "pairs": int(row["pairs"])}
        return {
            "status": status,
            "verdict": row["verdict"],
            "schedule": row.get("schedule"),
            **figures,
        }

    def run(self, folder: Path, *arguments: str) -> tuple[int, Path]:
        out = self.folder / "run"
        shutil.rmtree(out, ignore_errors=True)
        command = [str(self.tourlab), *arguments, "--no-profile", f"--out={out}"]
        ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if ran.returncode not in (0, 3, 4):
            sys.exit(f"{command} exits {ran.returncode}:\n{ran.stderr}")
        return ran.returncode, out


def rows_of(file: Path) -> list[dict[str, str]]:
    with file.open(newline="") as table:
        return list(csv.DictReader(table))


@contextmanager
def busy_cores() -> Iterator[None]:
    neighbours = []
    try:
        for core in os.sched_getaffinity(0):
            neighbours.append(subprocess.Popen([sys.executable, "-c", NEIGHBOUR, str(os.getpid())]))
            os.sched_setaffinity(neighbours[-1].pid, {core})
        yield
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()


def describe(name: str, outcomes: list[Outcome]) -> str:
    def counts(key: str) -> str:
        counted = Counter(outcome[key] for outcome in outcomes if outcome.get(key) is not None)
        return ", ".join(f"{count} x {value}" for value, count in counted.most_common())

    def median(key: str) -> float:
        return float(statistics.median(outcome.get(key, 0) for outcome in outcomes))

    most_pairs = max(outcome.get("pairs", 0) for outcome in outcomes)
    return (
        f"{name}: {counts('verdict')}; exit {counts('status')}; median ratio {median('ratio'):.4f};"
        f" at most {most_pairs} pairs; median {median('seconds'):.1f} s; {counts('schedule')}"
    )


def main(trials: type[Trials], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tourlab", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", help="a glob of the trials to run")
    parser.add_argument("--tries", type=int, default=20)
    parser.add_argument("--quiet", action="store_true", help="start no busy neighbours")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)

    with nullcontext() if arguments.quiet else busy_cores():
        for name, trial in trials(arguments.tourlab.resolve(), folder).by_name().items():
            if not any(fnmatchcase(name, glob) for glob in arguments.only or ["*"]):
                continue
            log = folder / f"{name}.jsonl"
            outcomes = list(map(json.loads, log.read_text().splitlines())) if log.exists() else []
            while len(outcomes) < arguments.tries:
                began = time.monotonic()
                outcomes.append({**trial(len(outcomes)), "seconds": time.monotonic() - began})
                log.write_text("".join(json.dumps(outcome) + "\n" for outcome in outcomes))
            print(describe(name, outcomes), flush=True)


if __name__ == "__main__":
    main(Trials, __doc__)
