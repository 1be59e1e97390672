#!/usr/bin/env python3
"""An exec: solver in Python: the textbook depth-first search, node for node as `naive`.

tourlab solve --board 5 --solver 'exec:python3 scripts/examples/textbook.py'
"""

import json
import math
import sys
import time
from typing import Any

Square = tuple[int, int]

# In ascending order of the target's index.
MOVES = [(dx, dy) for dy in range(-2, 3) for dx in range(-2, 3) if abs(dx * dy) == 2]
NODES_BETWEEN_CLOCK_READS = 512


def parse_square(name: str) -> Square:
    letters = name.rstrip("0123456789")
    file = 0
    for letter in letters:
        file = file * 26 + ord(letter) - ord("a") + 1
    return file - 1, int(name[len(letters) :]) - 1


def name_square(square: Square) -> str:
    file, letters = square[0] + 1, ""
    while file:
        file, letter = divmod(file - 1, 26)
        letters = chr(ord("a") + letter) + letters
    return f"{letters}{square[1] + 1}"


class OutOfBudget(Exception):
    pass


class Search:
    def __init__(self, request: dict[str, Any], began_ns: int) -> None:
        self.width, self.height = request["width"], request["height"]
        self.closed = request["closed"]
        self.visited = [[False] * self.width for _ in range(self.height)]
        for x, y in map(parse_square, request["blocked"]):
            self.visited[y][x] = True
        self.squares = sum(row.count(False) for row in self.visited)
        max_nodes, timeout_ms = request["max_nodes"], request["timeout_ms"]
        self.max_nodes = math.inf if max_nodes is None else max_nodes
        self.deadline_ns = math.inf if timeout_ms is None else began_ns + timeout_ms * 10**6
        self.nodes = 0
        self.path: list[Square] = []
        self.longest: list[Square] = []

    def visit(self, x: int, y: int) -> bool:
        """Whether a tour goes on from here. If so, it is left in `path`."""
        if self.nodes >= self.max_nodes or (
            self.nodes % NODES_BETWEEN_CLOCK_READS == 0 and time.monotonic_ns() > self.deadline_ns
        ):
            raise OutOfBudget
        self.nodes += 1
        self.visited[y][x] = True
        self.path.append((x, y))
        if len(self.path) > len(self.longest):
            self.longest = self.path.copy()
        if len(self.path) == self.squares:
            start_x, start_y = self.path[0]
            if not self.closed or abs((x - start_x) * (y - start_y)) == 2:
                return True
        for dx, dy in MOVES:
            to_x, to_y = x + dx, y + dy
            on_board = 0 <= to_x < self.width and 0 <= to_y < self.height
            if on_board and not self.visited[to_y][to_x] and self.visit(to_x, to_y):
                return True
        self.path.pop()
        self.visited[y][x] = False
        return False


def answer(request: dict[str, Any]) -> dict[str, Any]:
    if request["problem"] != "tour":
        return {"status": "unsupported"}
    began_ns = time.monotonic_ns()
    search = Search(request, began_ns)
    sys.setrecursionlimit(search.squares + 100)
    reply: dict[str, Any]
    try:
        if search.visit(*parse_square(request["start"])):
            reply, path = {"status": "tour"}, search.path
        else:
            reply, path = {"status": "no-tour", "reason": "exhaustive search"}, []
    except OutOfBudget:
        reply, path = {"status": "gave-up"}, search.longest
    time_ns = time.monotonic_ns() - began_ns
    return reply | {"path": list(map(name_square, path)), "nodes": search.nodes, "time_ns": time_ns}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
