#!/usr/bin/env python3
"""Shows how the time, memory and page of `tourlab bench` grow with the number of boards.

Each set is the one before with nine times as many boards again, all 6x6 with up to a tenth
blocked. `report` draws each run again, to show the report's own share. The exit status is 1 if
ten times the boards take over twelve times the time or ten times the memory.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MOST_TIME_GROWTH = 12
MOST_MEMORY_GROWTH = 10


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(command: list[str | Path]) -> Cost:
    """Wall time, and the peak resident set of the command or its largest child."""
    with tempfile.TemporaryFile("w+") as log:
        began = time.monotonic()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            log.seek(0)
            sys.exit(log.read())
        return Cost(time.monotonic() - began, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tourlab", type=Path, help="a release build")
    parser.add_argument("folder", type=Path, help="where the boards and runs go")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="further flags for bench")
    arguments = parser.parse_args()
    tourlab, folder = arguments.tourlab.resolve(), arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    generate = [tourlab, "generate", "--board", "6", "--density", "0-10", "--count", "10000"]
    lines = subprocess.check_output(generate, text=True).splitlines(keepends=True)

    print("boards  bench s  bench MiB  report s  report MiB  page KiB")
    costs = []
    for count in [100, 1_000, 10_000]:
        boards, run = folder / f"{count}.csv", folder / str(count)
        boards.write_text("".join(lines[: count + 1]))
        bench = measure([tourlab, "bench", "--boards", boards, "--out", run, *arguments.flags])
        report = measure([tourlab, "report", run])
        page = (run / "index.html").stat().st_size / 1024
        print(
            f"{count:6} {bench.seconds:8.2f} {bench.megabytes:10.1f}"
            f" {report.seconds:9.2f} {report.megabytes:11.1f} {page:9.0f}",
            flush=True,
        )
        costs.append(bench)
    for small, large in itertools.pairwise(costs):
        if large.seconds > MOST_TIME_GROWTH * small.seconds:
            sys.exit("time grows faster than the number of boards")
        if large.megabytes > MOST_MEMORY_GROWTH * small.megabytes:
            sys.exit("memory grows faster than the number of boards")


if __name__ == "__main__":
    main()
