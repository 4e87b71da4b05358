"""Markdown tables, printed a row at a time."""

from collections.abc import Callable
from statistics import geometric_mean


def heading(title: str, columns: list[str]) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row("---", *["---:"] * (len(columns) - 1))


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def duration(seconds: float) -> str:
    scale, unit = next(
        (scale, unit) for scale, unit in [(1, "s"), (1e3, "ms"), (1e6, "µs")] if seconds * scale >= 1 or unit == "µs"
    )
    return f"{figure(seconds * scale)} {unit}"


def megabytes(size: float) -> str:
    return f"{figure(size / 1e6)} MB"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


class Comparison:
    """A table of bnl's figure beside a peer's for each network, which ends with the mean ratio and the worst."""

    def __init__(self, title: str, peer: str, show: Callable[[float], str] = duration) -> None:
        heading(title, ["Network", "bnl", peer, "Ratio"])
        self.show = show
        self.ratios: dict[str, float] = {}

    def add(self, name: str, ours: float, theirs: float | None) -> None:
        """A network that the peer could not finish is shown, and left out of the mean."""
        if theirs is None:
            row(name, self.show(ours), "no answer", "")
        else:
            self.ratios[name] = theirs / ours
            row(name, self.show(ours), self.show(theirs), f"{figure(theirs / ours)}x")

    def finish(self) -> None:
        if self.ratios:
            worst = min(self.ratios, key=self.ratios.__getitem__)
            row("**Geometric mean**", "", "", f"**{figure(geometric_mean(self.ratios.values()))}x**")
            row(f"**Worst** ({worst})", "", "", f"**{figure(self.ratios[worst])}x**")
