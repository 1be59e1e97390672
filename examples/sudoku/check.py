"""Exits 0 if standard input solves the puzzle in the file that is named."""

import sys
from pathlib import Path


def flaw(puzzle: str, answer: str) -> str | None:
    if len(answer) != len(puzzle):
        return f"it has {len(answer)} cells, and not {len(puzzle)}"
    if any(given not in (".", digit) for given, digit in zip(puzzle, answer, strict=True)):
        return "it changes a given digit"
    for number in range(9):
        corner = number // 3 * 27 + number % 3 * 3
        groups = {
            "row": answer[number * 9 : number * 9 + 9],
            "column": answer[number::9],
            "box": "".join(answer[corner + row * 9 :][:3] for row in range(3)),
        }
        for kind, digits in groups.items():
            if set(digits) != set("123456789"):
                return f"{kind} {number + 1} lacks a digit"
    return None


if __name__ == "__main__":
    sys.exit(flaw("".join(Path(sys.argv[1]).read_text().split()), sys.stdin.read().strip()))
