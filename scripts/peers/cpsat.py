"""Knight's tours by OR-Tools CP-SAT: one circuit constraint, on one thread.

An arc from each possible end back to the start closes the path. `time_ns` is the solver's own
wall time, which leaves out building the model in Python.
"""

from ortools.sat.python import cp_model

# isort: split
from protocol import Problem, Reply, serve

MAX_SECONDS = 10.0


def solve(problem: Problem) -> Reply:
    model = cp_model.CpModel()
    moves = [
        (at, to)
        for at, targets in enumerate(problem.neighbours)
        for to in targets
        if to != problem.start
    ]
    pairs = moves + [(end, problem.start) for end in problem.ends]
    arcs = [(at, to, model.new_bool_var("")) for at, to in pairs]
    # The circuit constraint knows only the squares that its arcs name.
    if len({at for at, _ in pairs}) < len(problem.squares):
        model.add_bool_or([])
    else:
        model.add_circuit(arcs)

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.random_seed = problem.seed % 2**31
    timeout_s = MAX_SECONDS if problem.timeout_s is None else problem.timeout_s
    solver.parameters.max_time_in_seconds = min(MAX_SECONDS, timeout_s)
    if problem.max_nodes is not None:
        solver.parameters.max_number_of_conflicts = min(problem.max_nodes, 2**62)
    status = solver.solve(model)

    reply = Reply("gave-up", solver.num_conflicts, round(solver.wall_time * 1e9))
    if status == cp_model.INFEASIBLE:
        reply.status = "no-tour"
    elif status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        following = {at: to for at, to, taken in arcs if solver.boolean_value(taken)}
        reply.status, reply.path = "tour", [problem.start]
        while len(reply.path) < len(problem.squares):
            reply.path.append(following[reply.path[-1]])
    elif status == cp_model.MODEL_INVALID:
        raise ValueError(f"CP-SAT refused the model: {model.validate()}")
    return reply


if __name__ == "__main__":
    serve("CP-SAT", solve)
