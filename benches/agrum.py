"""pyAgrum, in whichever of its exact engines and thread counts is fastest for the work at hand."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import pyagrum

from benches.bench import Bench, Timed, stopwatch
from benches.networks import Case, Network

# Some variables' distributions.
Beliefs = dict[str, list[float]]

# The set-ups after the first get at most this many seconds for a case.
RIVAL_SECONDS = 10


@dataclass(frozen=True)
class Setup:
    engine: str
    threads: int


SETUPS = [
    Setup(engine, threads)
    for engine in ["LazyPropagation", "ShaferShenoyInference"]
    for threads in sorted({1, os.cpu_count() or 1}, reverse=True)
]


@cache
def load(network: Network) -> Any:  # noqa: ANN401
    return pyagrum.loadBN(str(network.path))


@cache
def fastest(bench: Bench, network: Network, every_variable: bool) -> tuple[Setup, Timed[Beliefs]] | None:
    """Set-ups are compared on the cases that both finished, since some cases are far harder than others."""
    load(network)
    best: tuple[Setup, list[tuple[float, Beliefs]]] | None = None
    for setup in SETUPS:
        limit = bench.patience if setup == SETUPS[0] else min(bench.patience, RIVAL_SECONDS)
        if best is not None:
            limit = min(limit, 0.5 + sum(seconds for seconds, _ in best[1]))
        cases = bench.time_peer(answer_cases(network, setup, every_variable), limit)
        if cases and (best is None or sum(new[0] - old[0] for new, old in zip(cases, best[1], strict=False)) < 0):
            best = setup, cases
    if best is None:
        return None
    setup, cases = best
    return setup, Timed(sum(seconds for seconds, _ in cases) / len(cases), [beliefs for _, beliefs in cases])


def answer_cases(network: Network, setup: Setup, every_variable: bool) -> Iterator[tuple[float, Beliefs]]:
    """One engine serves every case. Turning its tables into lists is not timed."""
    engine = getattr(pyagrum, setup.engine)(load(network))
    engine.setNumberOfThreads(setup.threads)

    def infer(evidence: Case, targets: list[str]) -> list[Any]:
        engine.setEvidence(evidence)
        if not every_variable:
            engine.setTargets(set(targets))
        engine.makeInference()
        return [engine.posterior(target) for target in targets]

    for count, (evidence, target) in enumerate(network.cases()):
        targets = [name for name in network.variables if name not in evidence] if every_variable else [target]
        seconds, tables = stopwatch(infer, evidence, targets)
        yield seconds, {name: table.tolist() for name, table in zip(targets, tables, strict=True) if count < 8}


def agree(ours: list[Beliefs], theirs: list[Beliefs]) -> bool:
    """To 1e-5, since pyAgrum reads tables in single precision, and does not scale their rows to 1."""
    return all(
        first.keys() == second.keys()
        and all(
            math.isclose(*pair, abs_tol=1e-5) for name in first for pair in zip(first[name], second[name], strict=True)
        )
        for first, second in zip(ours, theirs, strict=False)
    )
