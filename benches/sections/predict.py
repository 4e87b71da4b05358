"""Scoring a CSV of cases, in which each cell is missing at random: a whole bnl process, beside a pyAgrum loop."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyagrum

from benches import agrum
from benches.bench import Bench, insist, stopwatch
from benches.networks import Network
from benches.report import Comparison

ROWS = 100_000
MISSING = 0.3
TARGETS = {"alarm": "HYPOVOLEMIA", "hepar2": "Cirrhosis", "insurance": "Accident", "win95pts": "PrtOn"}


def run(bench: Bench) -> None:
    table = Comparison(f"Score one of {ROWS:,} rows, {MISSING:.0%} of whose cells are empty", "pyAgrum")
    for network in bench.networks:
        if target := TARGETS.get(network.name):
            cases, scored = write_cases(bench, network, target), bench.scratch / "scored.csv"
            command: list[str | Path] = [bench.bnl, "predict", network.path, cases, "--target", target]
            bench.seconds([*command, "-o", scored])
            runs = [bench.time_peer(score(network, setup, cases, target), bench.patience) for setup in agrum.SETUPS]
            with scored.open() as file:
                ours = (float(row[-1]) for row in csv.reader(file) if not row[-1].startswith("P("))
                pairs = zip(ours, (chance for _, chance in runs[0]), strict=False)
                insist(all(math.isclose(*pair, abs_tol=1e-5) for pair in pairs), f"predictions on {network.name}")
            theirs = min(sum(seconds for seconds, _ in rows) / len(rows) for rows in runs)
            table.add(network.name, bench.seconds(command, least_runs=2) / ROWS, theirs)
    table.finish()


def write_cases(bench: Bench, network: Network, target: str) -> Path:
    random = np.random.default_rng(1)
    samples = network.sample(ROWS, random)
    columns = {
        name: np.where(random.random(ROWS) < MISSING, "", np.array(variable.states)[samples[name]])
        for name, variable in network.variables.items()
        if name != target
    }
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return bench.write("cases.csv", "".join(",".join(row) + "\n" for row in rows))


def score(network: Network, setup: agrum.Setup, cases: Path, target: str) -> Iterator[tuple[float, float]]:
    """The chance of the target's last state. One engine serves every row, and reading the file is not timed."""
    engine = getattr(pyagrum, setup.engine)(agrum.load(network))
    engine.setNumberOfThreads(setup.threads)
    engine.setTargets({target})

    def infer(evidence: dict[str, str]) -> float:
        engine.setEvidence(evidence)
        engine.makeInference()
        return float(engine.posterior(target)[len(network.variables[target].states) - 1])

    with cases.open() as file:
        for row in csv.DictReader(file):
            yield stopwatch(infer, {name: state for name, state in row.items() if state})
