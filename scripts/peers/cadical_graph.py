"""Hamiltonian cycles of graphs by CaDiCaL, as an `exec:` solver.

The model is that of Soh and others (2014), with the merging of cycles that their later work adds:
a variable for each arc, one arc into and one out of each vertex, and no cycle of two. The cycles
of each model are merged where they have parallel edges. Each that is left must then have an arc in
and an arc out, and one incremental solver goes on with what it has learnt.

    cadical_graph.py [SECONDS]

`time_ns` covers only the calls that solve, and leaves out all that Python does. It gives up when
those have taken SECONDS, or at the request's timeout.
"""

import json
import sys
import time
from itertools import combinations
from typing import Any

from pysat.card import CardEnc, EncType
from pysat.solvers import Cadical195

# The bindings cannot interrupt CaDiCaL, so it runs in slices.
CONFLICTS_PER_SLICE = 5_000
# Up to this degree, a clause for each pair of arcs is smaller than a counter.
MOST_PAIRWISE = 8

# For each vertex, the variable of its arc to each neighbour.
Arcs = list[dict[int, int]]


def encode(order: int, edges: list[list[int]], solver: Cadical195) -> Arcs:
    arcs: Arcs = [{} for _ in range(order)]
    for number, (one, other) in enumerate(edges):
        arcs[one][other], arcs[other][one] = 2 * number + 1, 2 * number + 2
        solver.add_clause([-arcs[one][other], -arcs[other][one]])
    variables = 2 * len(edges)
    for vertex, ways_out in enumerate(arcs):
        for ways in (list(ways_out.values()), [arcs[other][vertex] for other in ways_out]):
            solver.add_clause(ways)
            if len(ways) <= MOST_PAIRWISE:
                solver.append_formula([[-one, -other] for one, other in combinations(ways, 2)])
            else:
                counter = CardEnc.atmost(ways, 1, top_id=variables, encoding=EncType.seqcounter)
                solver.append_formula(counter.clauses)
                variables = counter.nv
    return arcs


def trace(arcs: Arcs, model: list[int]) -> list[list[int]]:
    following = {at: to for at, ways in enumerate(arcs) for to in ways if model[ways[to] - 1] > 0}
    cycles = []
    while following:
        at, cycle = next(iter(following)), []
        while at in following:
            cycle.append(at)
            at = following.pop(at)
        cycles.append(cycle)
    return cycles


def merge(arcs: Arcs, cycles: list[list[int]]) -> list[list[int]]:
    """Joins two cycles wherever an edge of one lies beside an edge of the other."""
    places = {at: (cycle, place) for cycle in cycles for place, at in enumerate(cycle)}

    def join_to_another(cycle: list[int]) -> bool:
        for place, at in enumerate(cycle):
            for neighbour in arcs[at]:
                other, there = places[neighbour]
                for way in (1, -1) if other is not cycle else ():
                    if other[(there - way) % len(other)] in arcs[cycle[place - 1]]:
                        # From `at` round to the vertex before it, then across, and round `other`
                        # to `neighbour`.
                        mine = cycle[place:] + cycle[:place]
                        theirs = other[there + 1 :] + other[: there + 1]
                        if way == 1:
                            theirs = (other[there:] + other[:there])[::-1]
                        other[:] = mine + theirs
                        places.update({at: (other, place) for place, at in enumerate(other)})
                        return True
        return False

    return [cycle for cycle in sorted(cycles, key=len) if not join_to_another(cycle)]


def solve(request: dict[str, Any], most_seconds: float) -> dict[str, Any]:
    names, start = request["graph"]["vertices"], request["start"]
    deadline = time.monotonic() + (request.get("timeout_ms") or float("inf")) / 1000
    reply: dict[str, Any] = {"status": "gave-up", "path": [start], "time_ns": 0}
    with Cadical195() as solver:
        arcs = encode(len(names), request["graph"]["edges"], solver)
        while reply["time_ns"] < most_seconds * 1e9 and time.monotonic() < deadline:
            solver.conf_budget(CONFLICTS_PER_SLICE)
            began = time.perf_counter_ns()
            satisfied = solver.solve_limited()
            reply["time_ns"] += time.perf_counter_ns() - began
            if satisfied is None:
                continue
            if not satisfied:
                return {"status": "no-tour", "time_ns": reply["time_ns"]}
            cycles = trace(arcs, solver.get_model())
            merged = merge(arcs, [cycle.copy() for cycle in cycles])
            if len(merged) == 1:
                path = [names[at] for at in merged[0]]
                first = path.index(start)
                return reply | {"status": "tour", "path": path[first:] + path[:first]}
            for inside in {frozenset(cycle) for cycle in cycles + merged}:
                cut = [(at, to) for at in inside for to in arcs[at] if to not in inside]
                solver.add_clause([arcs[at][to] for at, to in cut])
                solver.add_clause([arcs[to][at] for at, to in cut])
    return reply


def main() -> None:
    most_seconds = float(sys.argv[1]) if len(sys.argv) > 1 else float("inf")
    for line in filter(str.strip, sys.stdin):
        request = json.loads(line)
        is_cycle = request["problem"] == "graph-tour" and request["closed"]
        is_plain = is_cycle and not request["blocked"] and len(request["graph"]["vertices"]) > 2
        reply = solve(request, most_seconds) if is_plain else {"status": "unsupported"}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
