"""One variable's posterior, case after case."""

from benches import agrum
from benches.bench import Bench, insist
from benches.report import Comparison


def run(bench: Bench) -> None:
    table = Comparison("One variable's posterior, per case", "pyAgrum")
    for network in bench.networks:
        queries = (f"P({target} | {network.spell(evidence)})" for evidence, target in network.cases())
        peer = agrum.fastest(bench, network, every_variable=False)
        ours = bench.time_queries(network.path, queries, len(peer[1].answers) if peer else 0)
        beliefs = [{answer["variables"][0]: [row["value"] for row in answer["rows"]]} for answer in ours.answers]
        insist(peer is None or agrum.agree(beliefs, peer[1].answers), f"a posterior of {network.name}")
        table.add(network.name, ours.seconds, peer[1].seconds if peer else None)
    table.finish()
