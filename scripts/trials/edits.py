#!/usr/bin/env python3
"""Tries the gate on edits whose right verdict is known.

Each edit is made in a clone of this checkout's HEAD, under FOLDER, and plain `just bench` judges it.

  regressions  The gate must exit 3 and name a solver that the edit made worse.
  harmless     The gate must exit 0, and call every solver that the edit cannot reach `unchanged`.

The edits are in regressions.toml and harmless.toml, beside this script. A second run in the same
FOLDER goes on where the first stopped, on the same commit. Use a new FOLDER to try a newer one.
The exit status is 1 if the gate misjudged any edit.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
TRIALS = ("regressions", "harmless")
REGRESSION_STATUS = 3
OPEN_STATUS = 4

# Spins until its parent has gone, so that not even a killed trial leaves it running.
SPINNER = """
import os, sys
while os.getppid() == int(sys.argv[1]):
    for _ in range(1_000_000):
        pass
"""


class StaleEdit(Exception):
    """An edit no longer fits the source."""


@dataclass(frozen=True)
class Replacement:
    file: str
    old: str
    new: str


@dataclass(frozen=True)
class Edit:
    name: str
    problem: str
    solvers: list[str]
    replacements: list[Replacement]

    def reaches(self, spec: str, problem: str | None) -> bool:
        """Whether the edit can affect a solver. Both problems have a `naive` and a `bitmask`."""
        is_in_problem = problem is None or self.problem in (problem, "both")
        return is_in_problem and spec.partition(":")[0] in self.solvers

    def texts(self, root: Path) -> dict[Path, str]:
        """The new text of each file that it changes under `root`. Writes nothing."""
        texts: dict[Path, str] = {}
        for change in self.replacements:
            path = root / change.file
            if not path.is_file():
                raise StaleEdit(f"{self.name}: there is no {change.file}")
            text = texts[path] if path in texts else path.read_text()
            if (found := text.count(change.old)) != 1:
                raise StaleEdit(
                    f"{self.name}: {change.file} should hold {change.old!r} once, not {found} times"
                )
            texts[path] = text.replace(change.old, change.new)
        return texts


@dataclass(frozen=True)
class Result:
    """What the gate made of one edit."""

    status: int
    seconds: float
    named: list[str]
    wrongly_named: list[str]
    worst: str
    # Why the gate's verdict is not the right one. Empty if it is.
    miss: str


def read_edits(trial: str, only: str) -> list[Edit]:
    edits = []
    for entry in tomllib.loads((HERE / f"{trial}.toml").read_text())["edit"]:
        replacements = [
            Replacement(part.get("file", entry["file"]), part["old"], part["new"])
            for part in [entry, *entry.get("also", [])]
        ]
        edits.append(Edit(entry["name"], entry["problem"], entry["solvers"], replacements))
    return [edit for edit in edits if fnmatchcase(edit.name, only)]


def all_apply(edits: list[Edit], root: Path) -> bool:
    """Whether every edit fits the source under `root`. Prints those that do not."""
    fits = True
    for edit in edits:
        try:
            edit.texts(root)
        except StaleEdit as stale:
            print(stale, file=sys.stderr)
            fits = False
    return fits


def git(folder: Path, *arguments: str | Path) -> None:
    subprocess.run(["git", "-C", folder, *arguments], check=True)


def make_clone(folder: Path) -> Path:
    """A clone whose only branch is `main`, at the checkout's HEAD, which is so the merge base."""
    clone, unfinished = folder / "clone", folder / "clone.unfinished"
    if not clone.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        git(unfinished, "init", "--quiet", "--initial-branch=main")
        git(unfinished, "pull", "--quiet", CHECKOUT, "HEAD")
        unfinished.rename(clone)
    return clone


@contextmanager
def busy_core() -> Iterator[None]:
    """Keeps the last core busy."""
    spinner = subprocess.Popen([sys.executable, "-c", SPINNER, str(os.getpid())])
    try:
        os.sched_setaffinity(spinner.pid, {max(os.sched_getaffinity(0))})
        yield
    finally:
        spinner.kill()
        spinner.wait()


def bench(clone: Path, out: Path) -> tuple[int, float]:
    """Runs the gate, with its output in a log beside `out`. Returns its status and its seconds."""
    shutil.rmtree(out, ignore_errors=True)
    out.parent.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    with out.with_suffix(".log").open("w") as log:
        command = ["just", "bench", "--out", str(out)]
        ran = subprocess.run(
            command, cwd=clone, stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=False
        )
    return ran.returncode, time.monotonic() - start


def judge(trial: str, edit: Edit, out: Path, status: int, seconds: float) -> Result:
    try:
        comparison = json.loads((out / "comparison.json").read_text())
        cases = json.loads((out / "run.json").read_text())["cases"]
        with (out / "comparison.csv").open(newline="") as table:
            rows = list(csv.DictReader(table))
    except FileNotFoundError:
        return Result(status, seconds, [], [], "", f"no comparison; see {out.with_suffix('.log')}")

    problems = {case["id"]: case["problem"] for case in cases}
    regressed: list[dict[str, Any]] = [
        entry for entry in comparison["solvers"] if entry.get("regressed")
    ]
    named = [entry["solver"] for entry in regressed]
    wrongly_named = [
        entry["solver"]
        for entry in regressed
        if trial == "harmless" or not edit.reaches(entry["solver"], entry.get("problem"))
    ]
    unsettled = [
        f"{row['solver']} on {row['case']} is {row['verdict']}"
        for row in rows
        if row["verdict"] != "unchanged" and not edit.reaches(row["solver"], problems[row["case"]])
    ]

    miss = ""
    if status != (wanted := REGRESSION_STATUS if trial == "regressions" else 0):
        miss = f"the exit status should be {wanted}"
    elif trial == "regressions" and named == wrongly_named:
        miss = f"it should name {' or '.join(edit.solvers)}"
    elif trial == "harmless" and not rows:
        miss = "nothing was compared"
    elif trial == "harmless" and unsettled:
        miss = f"{len(unsettled)} rows out of its reach are not unchanged: {unsettled[0]}"
    return Result(status, seconds, named, wrongly_named, worst_row(rows), miss)


def worst_row(rows: list[dict[str, str]]) -> str:
    timed = [row for row in rows if row["ratio"]]
    if not timed:
        return ""
    worst = max(timed, key=lambda row: float(row["ratio"]))
    return f"{float(worst['ratio']):.3f} for {worst['solver']} on {worst['case']}"


def try_edit(trial: str, edit: Edit, clone: Path, out: Path) -> Result:
    try:
        for path, text in edit.texts(clone).items():
            path.write_text(text)
        status, seconds = bench(clone, out)
    finally:
        git(clone, "checkout", "--quiet", ".")
    return judge(trial, edit, out, status, seconds)


def line_of(edit: Edit, result: Result) -> str:
    parts = [f"exit {result.status}", f"{result.seconds:.0f} s"]
    parts.append(f"named {', '.join(result.named) or 'none'}")
    if result.wrongly_named:
        parts.append(f"WRONGLY {', '.join(result.wrongly_named)}")
    if result.worst:
        parts.append(f"worst {result.worst}")
    if result.miss:
        parts.append(result.miss)
    return f"{'MISS' if result.miss else 'ok':4} {edit.name:34} {'; '.join(parts)}"


def run_trial(trial: str, edits: list[Edit], folder: Path) -> bool:
    """Whether the gate judged every edit rightly."""
    clone = make_clone(folder)
    git(clone, "checkout", "--quiet", ".")
    if not all_apply(edits, clone):
        return False

    results = []
    for edit in edits:
        out = folder / trial / edit.name
        saved = out.with_suffix(".json")
        if saved.exists():
            result = Result(**json.loads(saved.read_text()))
        else:
            result = try_edit(trial, edit, clone, out)
            # An edit on which the gate broke down is tried again next time.
            if result.status in (0, REGRESSION_STATUS, OPEN_STATUS):
                unfinished = out.with_suffix(".unfinished")
                unfinished.write_text(json.dumps(asdict(result)))
                unfinished.rename(saved)
        print(line_of(edit, result), flush=True)
        results.append(result)

    right = sum(not result.miss for result in results)
    blamed = sum(bool(result.wrongly_named) for result in results)
    seconds = sorted(result.seconds for result in results)
    print(
        f"{right} of {len(results)} {'caught' if trial == 'regressions' else 'passed'}; "
        f"{blamed} named a solver wrongly; "
        f"{sum(seconds):.0f} s in all, median {seconds[len(seconds) // 2]:.0f} s"
    )
    return right == len(results)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "folder", metavar="FOLDER", type=Path, nargs="?", help="where the clone and the runs go"
    )
    parser.add_argument("trial", choices=TRIALS, nargs="?", help="which edits to try")
    parser.add_argument("--only", metavar="GLOB", default="*", help="the names of the edits to try")
    parser.add_argument("--busy", action="store_true", help="keep one core busy meanwhile")
    parser.add_argument(
        "--check", action="store_true", help="only check that the edits fit the working tree"
    )
    arguments = parser.parse_args()
    if not arguments.trial and not arguments.check:
        parser.error("give a FOLDER and a trial, or --check")

    trials = [arguments.trial] if arguments.trial else TRIALS
    edits = [edit for trial in trials for edit in read_edits(trial, arguments.only)]
    if not edits:
        parser.error(f"no edit has a name like {arguments.only}")
    if arguments.check:
        if not all_apply(edits, CHECKOUT):
            return 1
        print(f"all {len(edits)} edits apply")
        return 0
    with busy_core() if arguments.busy else nullcontext():
        return 0 if run_trial(arguments.trial, edits, arguments.folder.resolve()) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
