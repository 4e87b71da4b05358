"""What a student's script costs: starting up, and small questions in exact fractions."""

import math
import random
from typing import Any

import pyagrum

from benches import report
from benches.agrum import SETUPS
from benches.bench import Bench, insist, stopwatch

QUESTIONS = 10_000

NETWORK = """
var S, R, J, L, A
S, R -> J -> L
S -> A
cpt S { 0.1 }
cpt R { 0.2 }
cpt J | S, R { no, no: 0.1; no, yes: 0.6; yes, no: 0.7; yes, yes: 0.9 }
cpt L | J { no: 0.05; yes: 0.5 }
cpt A | S { no: 0.02; yes: 0.95 }
"""

# A variable, and whether some others were seen to be true.
Question = tuple[str, dict[str, str]]


def run(bench: Bench) -> None:
    report.heading("Small scripts", ["Work", "Time", "Beside", "Time", "Ratio"])
    example = bench.seconds([bench.bnl, "run", bench.root / "examples" / "commute.bn"])
    version = bench.seconds([bench.bnl, "--version"])
    add_row("`bnl run examples/commute.bn`", example, "`bnl --version`", version)

    questions = make_questions()
    lines = (f"query P(+{target} | {', '.join(map(' = '.join, seen.items()))})\n" for target, seen in questions)
    script = bench.write("small.bn", NETWORK + "".join(lines))
    peer, expected = min(ask_peer(bench, setup.engine, questions) for setup in SETUPS if setup.threads == 1)
    pairs = zip(bench.answers(script), expected, strict=True)
    insist(all(math.isclose(*pair, abs_tol=1e-6) for pair in pairs), "small questions")
    ours = bench.seconds([bench.bnl, "run", "--json", script])
    add_row(f"One of {QUESTIONS:,} questions, in fractions", ours / QUESTIONS, "pyAgrum, in doubles", peer / QUESTIONS)


def add_row(work: str, seconds: float, other: str, other_seconds: float) -> None:
    report.row(work, report.duration(seconds), other, report.duration(other_seconds), f"{seconds / other_seconds:.2f}")


def make_questions() -> list[Question]:
    dice = random.Random(1)
    picks = (dice.sample("SRJLA", dice.randint(2, 4)) for _ in range(QUESTIONS))
    return [(target, {name: dice.choice(["yes", "no"]) for name in seen}) for target, *seen in picks]


def ask_peer(bench: Bench, engine_name: str, questions: list[Question]) -> tuple[float, list[float]]:
    bif = bench.scratch / "small.bif"
    bench.seconds([bench.bnl, "convert", bench.write("network.bn", NETWORK), bif])
    network = pyagrum.loadBN(str(bif))
    engine = getattr(pyagrum, engine_name)(network)
    engine.setNumberOfThreads(1)

    def ask(target: str, seen: dict[str, str]) -> Any:  # noqa: ANN401
        engine.setEvidence(seen)
        engine.setTargets({target})
        engine.makeInference()
        return engine.posterior(target)

    timed = ((stopwatch(ask, *question)) for question in questions)
    seconds, chances = zip(*((seconds, table.tolist()[0]) for seconds, table in timed), strict=True)
    return sum(seconds), list(chances)
