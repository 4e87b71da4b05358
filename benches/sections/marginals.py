"""Every variable's posterior, case after case."""

from benches import agrum
from benches.bench import Bench, insist
from benches.report import Comparison


def run(bench: Bench) -> None:
    table = Comparison("All marginals, per case", "pyAgrum")
    for network in bench.networks:
        queries = (f"marginals(* | {network.spell(evidence)})" for evidence, _ in network.cases())
        peer = agrum.fastest(bench, network, every_variable=True)
        ours = bench.time_queries(network.path, queries, len(peer[1].answers) if peer else 0)
        beliefs = [{name: list(chances.values()) for name, chances in answer.items()} for answer in ours.answers]
        insist(peer is None or agrum.agree(beliefs, peer[1].answers), f"marginals of {network.name}")
        table.add(network.name, ours.seconds, peer[1].seconds if peer else None)
    table.finish()
