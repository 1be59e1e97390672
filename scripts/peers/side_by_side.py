"""Solves each board of a set once by `exact` and once by each peer, and compares their own times.

A run that hits its cap counts with the time it had used, so the ratios are lower bounds. Rows are
added to the log as they finish, and a second run with the same log goes on where the first stopped.
"""

import argparse
import csv
import json
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

# isort: split
from protocol import Problem, parse_square

PEERS = ["cadical", "cpsat"]

Fields = dict[str, Any]


def request_for(row: dict[str, str]) -> Fields:
    width, _, height = row["board"].partition("x")
    return {
        "problem": "tour-end" if row.get("end") else "tour",
        "width": int(width),
        "height": int(height or width),
        "blocked": row.get("blocked", "").split(),
        "start": row.get("start") or "a1",
        "closed": row.get("closed") == "true",
        "solver": "exact",
    } | ({"end": row["end"]} if row.get("end") else {})


def is_tour(request: Fields, names: list[str]) -> bool:
    problem = Problem(request)
    numbers = {square: number for number, square in enumerate(problem.squares)}
    path = [numbers.get(parse_square(name), -1) for name in names]
    return (
        sorted(path) == list(range(len(problem.squares)))
        and path[0] == problem.start
        and path[-1] in problem.ends
        and all(to in problem.neighbours[at] for at, to in pairwise(path))
    )


def ask(solver: subprocess.Popen[str], request: Fields) -> Fields:
    assert solver.stdin and solver.stdout
    print(json.dumps(request), file=solver.stdin, flush=True)
    # The worker's first line is a greeting, which has no status.
    for line in solver.stdout:
        reply = json.loads(line)
        if reply.get("status") == "tour" and not is_tour(request, reply["path"]):
            sys.exit(f"{solver.args!r} gave a path that is no tour")
        if "time_ns" in reply:
            return {key: reply[key] for key in ("status", "time_ns")}
        if "status" in reply:
            break
    sys.exit(f"{solver.args!r} gave no answer")


def summarise(results: list[Fields], names: list[str]) -> None:
    baseline = geometric_mean(result["exact"]["time_ns"] / 1e6 for result in results)
    print("| solver | decided | geometric mean | median | slowest | over `exact` |")
    print("|---|---|---|---|---|---|")
    for name in names:
        times = [result[name]["time_ns"] / 1e6 for result in results]
        decided = sum(result[name]["status"] != "gave-up" for result in results)
        figures = (geometric_mean(times), median(times), max(times))
        cells = " | ".join(f"{figure:.3f} ms" for figure in figures)
        print(f"| {name} | {decided} of {len(times)} | {cells} | {figures[0] / baseline:.1f}x |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worker", help="the tourlab-worker program")
    parser.add_argument("boards", type=Path, help="a board set")
    parser.add_argument("log", type=Path, help="where the results go, a JSON object a line")
    parser.add_argument("--peer", action="append", choices=PEERS, help="default: all")
    parser.add_argument("--seconds", type=float, help="start no board after so long")
    args = parser.parse_args()
    commands = {"exact": [args.worker]} | {
        peer: [sys.executable, str(Path(__file__).with_name(f"{peer}.py"))]
        for peer in args.peer or PEERS
    }
    began = time.monotonic()
    with ExitStack() as stack:
        rows = list(csv.DictReader(stack.enter_context(args.boards.open())))
        log = stack.enter_context(args.log.open("a+"))
        log.seek(0)
        results = [json.loads(line) for line in log]
        for row, result in zip(rows, results, strict=False):
            if result["request"] != request_for(row) or not commands.keys() <= result.keys():
                sys.exit(f"{args.log} is the log of other boards or peers; name a new one")
        solvers = {
            name: stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            )
            for name, command in commands.items()
        }
        # A first solve loads code and libraries, which is not what is being compared.
        for solver in solvers.values():
            ask(solver, request_for({"board": "6"}))
        for row in rows[len(results) :]:
            if args.seconds is not None and time.monotonic() - began > args.seconds:
                break
            request = request_for(row)
            replies = {name: ask(solver, request) for name, solver in solvers.items()}
            verdicts = {reply["status"] for reply in replies.values()} | {row.get("expect")}
            if {"tour", "no-tour"} <= verdicts:
                sys.exit(f"the verdicts on board {len(results) + 1} disagree: {replies}")
            results.append(replies | {"request": request})
            print(json.dumps(results[-1]), file=log, flush=True)
    if results:
        summarise(results, list(commands))
    print(f"{len(results)} of {len(rows)} boards are done", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (OSError, KeyError, ValueError) as cause:
        sys.exit(f"side_by_side: {type(cause).__name__}: {cause}")
