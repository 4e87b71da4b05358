"""Drawing cases to a file, and likelihood weighting."""

from collections.abc import Iterator
from itertools import islice

import pyagrum

from benches import agrum
from benches.bench import Bench, insist, stopwatch
from benches.networks import Case, Network
from benches.report import Comparison

# How many values, over all variables and samples, each side draws in one timing.
OUR_VALUES = 10_000_000
PEER_VALUES = 200_000


def run(bench: Bench) -> None:
    drawing(bench)
    weighting(bench)


def drawing(bench: Bench) -> None:
    """bnl's time is a whole process that loads the network and writes the file. pyAgrum's is the drawing alone."""
    table = Comparison("Drawing cases, per 1,000", "pyAgrum")
    for network in bench.networks:
        count, output = OUR_VALUES // len(network.variables), bench.scratch / "cases.csv"
        ours = bench.seconds([bench.bnl, "sample", network.path, "-n", str(count), "-o", output]) / count
        insist(output.read_bytes().count(b"\n") == count + 1, f"the number of cases drawn from {network.name}")
        table.add(network.name, 1000 * ours, per_thousand(bench, network, draw(network)))
    table.finish()


def weighting(bench: Bench) -> None:
    """All marginals given one leaf, so that the weights stay even enough for both sides to answer."""
    table = Comparison("Likelihood weighting, per 1,000 samples", "pyAgrum")
    for network in bench.networks:
        count = max(20_000, OUR_VALUES // len(network.variables))
        evidence = dict(islice(next(network.cases())[0].items(), 1))
        query = f"marginals(* | {network.spell(evidence)}) by weighting(samples = {count})"
        ours = bench.seconds([bench.bnl, "run", "--json", network.path, "-e", query]) / count
        table.add(network.name, 1000 * ours, per_thousand(bench, network, weigh(network, evidence)))
    table.finish()


def per_thousand(bench: Bench, network: Network, runs: Iterator[tuple[float, int]]) -> float | None:
    agrum.load(network)
    timings = bench.time_peer(runs, bench.patience)
    return min((1000 * seconds / count for seconds, count in timings), default=None)


def draw(network: Network) -> Iterator[tuple[float, int]]:
    count = max(100, PEER_VALUES // len(network.variables))
    generator = pyagrum.BNDatabaseGenerator(agrum.load(network))
    while True:
        yield stopwatch(generator.drawSamples, count)[0], count


def weigh(network: Network, evidence: Case) -> Iterator[tuple[float, int]]:
    while True:
        sampler = pyagrum.WeightedSampling(agrum.load(network))
        sampler.setEvidence(evidence)
        sampler.setMaxIter(max(100, PEER_VALUES // len(network.variables)))
        sampler.setEpsilon(0)
        sampler.setMinEpsilonRate(0)
        yield stopwatch(sampler.makeInference)[0], sampler.nbrIterations()
