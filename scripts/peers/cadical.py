"""Knight's tours by CaDiCaL: two moves to a square, and a cut for each short cycle as it turns up.

One incremental solver keeps what it has learnt from round to round. `time_ns` covers only the
calls that solve, and leaves out building clauses and tracing cycles in Python.
"""

import time
from itertools import combinations

from pysat.card import CardEnc, EncType
from pysat.solvers import Cadical195

# isort: split
from protocol import Problem, Reply, serve

MAX_CONFLICTS = 150_000
# The bindings cannot interrupt CaDiCaL, so under a timeout it runs in slices.
CONFLICTS_PER_SLICE = 2_000

# For each vertex, the variable of its edge to each neighbour.
Edges = list[dict[int, int]]


def exactly(count: int, variables: list[int]) -> list[list[int]]:
    """The direct encoding, which is small for eight variables and propagates fully."""
    at_least = combinations(variables, max(len(variables) - count + 1, 0))
    at_most = combinations([-variable for variable in variables], count + 1)
    return [list(clause) for clause in (*at_least, *at_most)]


def encode(problem: Problem, solver: Cadical195) -> Edges:
    """A path gets one more vertex after its end, so that only the start has a single edge."""
    beyond = len(problem.squares)
    is_cycle = problem.closed and beyond > 2
    pairs = [(at, to) for at, targets in enumerate(problem.neighbours) for to in targets if at < to]
    if not is_cycle:
        pairs += [(end, beyond) for end in problem.ends]
    edges: Edges = [{} for _ in range(beyond + 1)]
    for variable, (at, to) in enumerate(pairs, start=1):
        edges[at][to] = edges[to][at] = variable

    for at in range(beyond):
        count = 1 if at == problem.start and not is_cycle else 2
        for clause in exactly(count, list(edges[at].values())):
            solver.add_clause(clause)
    if ends := list(edges[beyond].values()):
        one_end = CardEnc.equals(ends, 1, top_id=len(pairs), encoding=EncType.seqcounter)
        solver.append_formula(one_end.clauses)
    elif not is_cycle:
        solver.add_clause([])
    return edges


def trace(problem: Problem, edges: Edges, model: list[int]) -> list[list[int]]:
    """The path or cycle from the start, then the other cycles."""
    seen: set[int] = set()
    pieces = []
    for first in (problem.start, *range(len(problem.squares))):
        piece = []
        at = None if first in seen else first
        while at is not None:
            seen.add(at)
            piece.append(at)
            taken = (to for to, variable in edges[at].items() if model[variable - 1] > 0)
            at = next((to for to in taken if to not in seen), None)
        if piece:
            pieces.append(piece)
    return pieces


def solve(problem: Problem) -> Reply:
    cap = MAX_CONFLICTS if problem.max_nodes is None else min(MAX_CONFLICTS, problem.max_nodes)
    timeout_s = problem.timeout_s
    deadline = float("inf") if timeout_s is None else time.monotonic() + timeout_s
    reply = Reply("gave-up", 0, 0)
    with Cadical195() as solver:
        edges = encode(problem, solver)
        while reply.nodes < cap and time.monotonic() < deadline:
            left = cap - reply.nodes
            solver.conf_budget(left if timeout_s is None else min(left, CONFLICTS_PER_SLICE))
            began = time.perf_counter_ns()
            satisfied = solver.solve_limited()
            reply.time_ns += time.perf_counter_ns() - began
            reply.nodes = solver.accum_stats()["conflicts"]
            if satisfied is None:
                continue
            if not satisfied:
                reply.status = "no-tour"
                break
            pieces = trace(problem, edges, solver.get_model())
            if len(pieces) == 1:
                reply.status, reply.path = "tour", pieces[0][: len(problem.squares)]
                break
            for inside in map(set, pieces):
                links = (link for at in inside for link in edges[at].items())
                solver.add_clause([variable for to, variable in links if to not in inside])
    return reply


if __name__ == "__main__":
    serve("CaDiCaL", solve)
