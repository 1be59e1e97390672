"""What the peers share: tourlab's line protocol for `exec:` solvers, and the knight's graph."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Square = tuple[int, int]

MOVES = [(dx, dy) for dy in range(-2, 3) for dx in range(-2, 3) if abs(dx * dy) == 2]


def parse_square(name: str) -> Square:
    parts = re.fullmatch(r"([a-z]+)([0-9]+)", name)
    if parts is None:
        raise ValueError(f"{name!r} is not a square such as e4")
    file = 0
    for letter in parts[1]:
        file = file * 26 + ord(letter) - ord("a") + 1
    return file - 1, int(parts[2]) - 1


def square_name(square: Square) -> str:
    file, letters = square[0] + 1, ""
    while file:
        file, letter = divmod(file - 1, 26)
        letters = chr(ord("a") + letter) + letters
    return f"{letters}{square[1] + 1}"


class Problem:
    """A request as a graph whose vertices are the free squares, numbered from 0."""

    def __init__(self, request: dict[str, Any]) -> None:
        blocked = {parse_square(name) for name in request.get("blocked", [])}
        board = ((x, y) for y in range(request["height"]) for x in range(request["width"]))
        self.squares = [square for square in board if square not in blocked]
        numbers = {square: number for number, square in enumerate(self.squares)}
        self.neighbours = [
            [numbers[to] for dx, dy in MOVES if (to := (x + dx, y + dy)) in numbers]
            for x, y in self.squares
        ]

        def number(name: str) -> int:
            if parse_square(name) not in numbers:
                raise ValueError(f"{name} is not a free square")
            return numbers[parse_square(name)]

        self.start = number(request.get("start", "a1"))
        self.closed = bool(request.get("closed"))
        self.seed: int = request.get("seed", 0)
        self.max_nodes: int | None = request.get("max_nodes")
        timeout_ms = request.get("timeout_ms")
        self.timeout_s: float | None = None if timeout_ms is None else timeout_ms / 1000

        # The squares where the tour may end. Its length settles their colour.
        end_colour = (sum(self.squares[self.start]) + len(self.squares) - 1) % 2
        ends = [at for at, square in enumerate(self.squares) if sum(square) % 2 == end_colour]
        if request["problem"] == "tour-end":
            end = number(request["end"])
            ends = [at for at in ends if at == end]
        elif self.closed:
            ends = [at for at in ends if at in self.neighbours[self.start]]
        self.ends = [at for at in ends if at != self.start or len(self.squares) == 1]


@dataclass
class Reply:
    status: str
    nodes: int
    time_ns: int
    path: list[int] = field(default_factory=list)


def answer(line: str, name: str, solve: Callable[[Problem], Reply]) -> dict[str, Any]:
    request = json.loads(line)
    if request["problem"] not in ("tour", "tour-end") or request.get("count"):
        return {"status": "unsupported"}
    problem = Problem(request)
    reply = solve(problem)
    fields: dict[str, Any] = {
        "status": reply.status,
        "nodes": reply.nodes,
        "node_unit": "conflict",
        "time_ns": reply.time_ns,
    }
    if reply.status == "no-tour":
        return fields | {"reason": f"{name} found the model unsatisfiable"}
    path = reply.path or [problem.start]
    return fields | {"path": [square_name(problem.squares[at]) for at in path]}


def serve(name: str, solve: Callable[[Problem], Reply]) -> None:
    """Answers one request a line until standard input closes."""
    for line in filter(str.strip, sys.stdin):
        try:
            reply = answer(line, name, solve)
        except KeyError as missing:
            sys.exit(f"{name}: the request has no field {missing}")
        except (TypeError, ValueError) as cause:
            sys.exit(f"{name}: bad request: {cause}")
        print(json.dumps(reply), flush=True)
