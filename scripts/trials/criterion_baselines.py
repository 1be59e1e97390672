#!/usr/bin/env python3
"""Measures criterion's own baseline comparison, on equal work and on work that is 2% slower.

Each trial soon follows its baseline, with criterion's default settings. Trials are added to LOG as
they finish, and a second run goes on where the first stopped.
"""

import argparse
import json
import os
import subprocess
import time
from collections import Counter
from pathlib import Path

BENCH = "solver/tour/bitmask"
VERDICTS = {"has regressed": "slower", "has improved": "faster"}


def build() -> str:
    command = "cargo bench --package tourlab-micro --bench times --no-run --message-format=json"
    messages = subprocess.run(command.split(), check=True, stdout=subprocess.PIPE).stdout
    artifacts = map(json.loads, messages.splitlines())
    return str(
        next(a for a in artifacts if a.get("target", {}).get("name") == "times")["executable"]
    )


def run(program: str, home: Path, percent: int, *flags: str) -> str:
    settings = {"TOURLAB_MICRO_INFLATE": str(percent), "CRITERION_HOME": str(home)}
    command = [program, "--bench", "--exact", BENCH, *flags]
    ran = subprocess.run(command, env=os.environ | settings, check=True, capture_output=True)
    return ran.stdout.decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--trials", type=int, default=20, help="of each kind")
    parser.add_argument("--program", help="the built bench, if it is not to be built now")
    arguments = parser.parse_args()
    log, program = arguments.log, arguments.program or build()
    home = log.with_suffix(".criterion")
    log.touch()

    # One baseline serves an equal trial and a slowed one, which take turns to go first.
    for number in range(len(log.read_text().splitlines()) // 2, arguments.trials):
        run(program, home, 0, "--save-baseline", "old")
        lines = []
        for percent in (0, 2) if number % 2 == 0 else (2, 0):
            began = time.monotonic()
            output = run(program, home, percent, "--baseline", "old")
            verdict = next((word for text, word in VERDICTS.items() if text in output), "no change")
            lines.append(f"{percent},{verdict},{time.monotonic() - began:.1f}\n")
        with log.open("a") as out:
            out.writelines(lines)

    trials = Counter(line.rpartition(",")[0] for line in log.read_text().splitlines())
    for percent in (0, 2):
        counts = (
            f"{word} {trials[f'{percent},{word}']}" for word in ("slower", "faster", "no change")
        )
        print(f"{percent}% more work:", ", ".join(counts))


if __name__ == "__main__":
    main()
