"""Loading files of over 1 MB in each format: neither side is charged for starting up."""

import itertools
import subprocess
from pathlib import Path

import pyagrum

from benches.bench import Bench, stopwatch
from benches.networks import Network
from benches.report import Comparison

LARGE = 1_000_000

# pyAgrum does not read DNE.
FORMATS = {"BIF": "bif", "XMLBIF": "bifxml", "NET": "net", "XDSL": "xdsl", "UAI": "uai"}


def run(bench: Bench) -> None:
    networks = [network for network in bench.networks if network.path.stat().st_size > LARGE]
    for title, extension in FORMATS.items():
        table = Comparison(f"Load {title}", "pyAgrum")
        for network in networks:
            path = convert(bench, network, extension)
            if path.stat().st_size > LARGE:
                table.add(network.name, load(bench, path), load_in_peer(bench, path))
        table.finish()
    table = Comparison("Load the `.bn` form", "pyAgrum, from BIF")
    for network in networks:
        table.add(network.name, load(bench, convert(bench, network, "bn")), load_in_peer(bench, network.path))
    table.finish()


def convert(bench: Bench, network: Network, extension: str) -> Path:
    path = network.path.with_suffix(f".{extension}")
    if extension == "uai":
        path.write_text(as_uai(network))
    elif path != network.path:
        subprocess.run([bench.bnl, "convert", network.path, path], stderr=subprocess.DEVNULL, check=True)
    return path


def as_uai(network: Network) -> str:
    places = {name: place for place, name in enumerate(network.variables)}
    variables = network.variables.values()
    scopes = [[places[member] for member in [*item.parents, name]] for name, item in network.variables.items()]
    lists = [
        [len(places), *(len(variable.states) for variable in variables), len(places)],
        *([len(scope), *scope] for scope in scopes),
        *([variable.table.size, *variable.table.flat] for variable in variables),
    ]
    return "BAYES\n" + "".join(" ".join(map(str, numbers)) + "\n" for numbers in lists)


def load(bench: Bench, path: Path) -> float:
    return bench.seconds([bench.bnl, "check", path], least_runs=3) - bench.seconds([bench.bnl, "--version"])


def load_in_peer(bench: Bench, path: Path) -> float | None:
    loads = (stopwatch(lambda: pyagrum.loadBN(str(path)).size()) for _ in itertools.count())
    return min((seconds for seconds, _ in bench.time_peer(loads, bench.patience)), default=None)
