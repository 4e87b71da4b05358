"""The likeliest case of all the variables, beside toulbar2."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytoulbar2

from benches.bench import Bench, insist, stopwatch
from benches.networks import Case, Network
from benches.report import Comparison

# toulbar2 searches, and a search that is not soon over may not end at all.
MOST_SECONDS = 10


def run(bench: Bench) -> None:
    table = Comparison("`most_likely(* | e)`, per case", "toulbar2")
    for network in bench.networks:
        queries = (f"most_likely(* | {network.spell(evidence)})" for evidence, _ in network.cases())
        model = bench.write("model.uai", as_uai(network))
        theirs = bench.time_peer(answer_cases(network, model), min(bench.patience, MOST_SECONDS))
        ours = bench.time_queries(network.path, queries, len(theirs))
        for (evidence, _), answer, (_, expected) in zip(network.cases(), ours.answers, theirs, strict=False):
            found = evidence | {name: network.variables[name].states.index(state) for name, state in answer.items()}
            difference = log_chance(network, found) - log_chance(network, expected)
            insist(abs(difference) < 1e-3, f"the likeliest case of {network.name}")
        table.add(network.name, ours.seconds, sum(seconds for seconds, _ in theirs) / len(theirs) if theirs else None)
    table.finish()


def answer_cases(network: Network, model: Path) -> Iterator[tuple[float, Case]]:
    """Solving uses a model up, so each case reads it again, which is not timed."""
    places = {name: place for place, name in enumerate(network.variables)}

    def solve(problem: Any, evidence: Case) -> list[int]:  # noqa: ANN401
        problem.MultipleAssign([places[name] for name in evidence], list(evidence.values()))
        return list(problem.Solve()[0])

    for evidence, _ in network.cases():
        problem = pytoulbar2.CFN(resolution=7)
        problem.Read(str(model))
        seconds, states = stopwatch(solve, problem, evidence)
        yield seconds, dict(zip(network.variables, states, strict=True))


def log_chance(network: Network, case: Case) -> float:
    cells = (
        item.table[tuple(case[axis] for axis in [*item.parents, name])] for name, item in network.variables.items()
    )
    return sum(map(math.log, cells))


def as_uai(network: Network) -> str:
    places = {name: place for place, name in enumerate(network.variables)}
    variables = network.variables.values()
    lines: list[list[object]] = [["BAYES"], [len(places)], [len(item.states) for item in variables], [len(places)]]
    for place, item in enumerate(variables):
        lines.append([len(item.parents) + 1, *(places[parent] for parent in item.parents), place])
    lines += [[item.table.size, *item.table.ravel().tolist()] for item in variables]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)
