#!/usr/bin/env python3
"""Looks for a Hamiltonian cycle in each of a folder of DIMACS graphs, renumbered at random.

    scripts/trials/hard_graphs.py TOURLAB FOLDER LOG [--every N] [--solver SPEC] [--jobs N]

It is meant for the FHCP Challenge Set. `tourlab solve` checks each cycle. A graph counts as solved
if the solver's own time is within the limit. A run that is stopped goes on from its log.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

GAVE_UP = 4


def renumbered(file: Path) -> str:
    lines = (line.split() for line in file.read_text().splitlines())
    edges = [(int(line[1]), int(line[2])) for line in lines if line[:1] == ["e"]]
    numbers = list(range(1, max(map(max, edges)) + 1))
    dice = random.Random(file.name)
    dice.shuffle(numbers)
    dice.shuffle(edges)
    rows = (f"e {numbers[one - 1]} {numbers[other - 1]}\n" for one, other in edges)
    return f"p edge {len(numbers)} {len(edges)}\n" + "".join(rows)


def solve(file: Path, args: argparse.Namespace) -> dict[str, Any]:
    # Another program's time leaves out its own overheads, so it gets longer on the clock.
    timeout = args.seconds * (3 if args.solver.startswith("exec:") else 1)
    with tempfile.NamedTemporaryFile("w", suffix=".col") as graph:
        graph.write(renumbered(file))
        graph.flush()
        command = [args.tourlab, "solve", "--closed", "--graph", graph.name, "--format", "json"]
        command += ["--solver", args.solver, "--threads", "1", "--timeout", f"{timeout}s"]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode not in (0, GAVE_UP):
        sys.exit(f"{file}: {ran.stderr}")
    reply = json.loads(ran.stdout)
    return {"graph": file.name, "status": reply["status"], "seconds": reply["time_ns"] / 1e9}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tourlab")
    parser.add_argument("folder", type=Path)
    parser.add_argument("log", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth graph")
    parser.add_argument("--solver", default="general")
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=1, help="graphs at once")
    args = parser.parse_args()

    files = sorted(args.folder.glob("*.col"), key=lambda file: (len(file.name), file.name))
    files = files[args.every - 1 :: args.every]
    with args.log.open("a+") as log, ThreadPoolExecutor(args.jobs) as pool:
        log.seek(0)
        results = {result["graph"]: result for result in map(json.loads, log)}
        left = [file for file in files if file.name not in results]
        for result in pool.map(lambda file: solve(file, args), left):
            results[result["graph"]] = result
            print(json.dumps(result), file=log, flush=True)
    rows = [results[file.name] for file in files]
    times = [row["seconds"] for row in rows if row["status"] == "tour"]
    times = [seconds for seconds in times if seconds <= args.seconds]
    without = sum(row["status"] == "no-tour" for row in rows)
    print(f"{len(times)} of {len(rows)} have a cycle within {args.seconds} s; {without} have none")
    if times:
        print(f"their median is {median(times):.3f} s; {sum(t <= 1 for t in times)} are within 1 s")


if __name__ == "__main__":
    main()
