#!/usr/bin/env python3
"""Writes a suite of closed tours on a folder of DIMACS graphs, each renumbered at random.

    scripts/trials/hard_graphs.py FOLDER SUITE_FOLDER [--every N]
    tourlab bench --suite SUITE_FOLDER/hard-graphs.toml --jobs 2

It is meant for the FHCP Challenge Set, in which every graph has a cycle. The renumbering keeps a
solver from gaining by the order in which a graph was built.
"""

import argparse
import json
import random
from pathlib import Path

HEAD = """description = "Hamiltonian cycles of hard graphs, renumbered at random"
solvers = ["general"]
runs = 1
timeout = "10s"
probe = []
"""
# Without `expect`, the lab would first spend as long again on finding out whether there is a cycle.
CASE = """
[[case]]
id = {id}
graph = {graph}
closed = true
expect = "tour"
"""


def renumbered(file: Path) -> str:
    lines = (line.split() for line in file.read_text().splitlines())
    edges = [(int(line[1]), int(line[2])) for line in lines if line[:1] == ["e"]]
    numbers = list(range(1, max(map(max, edges)) + 1))
    dice = random.Random(file.name)
    dice.shuffle(numbers)
    dice.shuffle(edges)
    rows = (f"e {numbers[one - 1]} {numbers[other - 1]}\n" for one, other in edges)
    return f"p edge {len(numbers)} {len(edges)}\n" + "".join(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("suite_folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth graph")
    args = parser.parse_args()
    if args.suite_folder.resolve() == args.folder.resolve():
        parser.error("the renumbered graphs need a folder of their own")

    files = sorted(args.folder.glob("*.col"), key=lambda file: (len(file.name), file.name))
    args.suite_folder.mkdir(parents=True, exist_ok=True)
    suite = HEAD
    for file in files[args.every - 1 :: args.every]:
        (args.suite_folder / file.name).write_text(renumbered(file))
        suite += CASE.format(id=json.dumps(file.stem), graph=json.dumps(file.name))
    (args.suite_folder / "hard-graphs.toml").write_text(suite)


if __name__ == "__main__":
    main()
