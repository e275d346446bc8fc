"""Prints the Markdown table of the cases, a row as each finishes."""

import statistics

from .contenders import OURS
from .measurement import Entry, Outcome
from .problem import Problem


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def _count(count: int) -> str:
    return (
        f"2^{count.bit_length() - 1}" if count > 1024 and count.bit_count() == 1 else f"{count:,}"
    )


def _milliseconds(entry: Entry | None) -> str:
    return figure(entry.seconds * 1e3) + ("†" if entry.error else "") if entry else "-"


class Report:
    def __init__(self, contenders: list[str], bandwidth: float) -> None:
        self.contenders, self.bandwidth = contenders, bandwidth
        self.ratios: dict[str, float] = {}
        self.notes: list[str] = []
        comparison = ["best peer", "ratio"] if contenders != [OURS] else []
        print_header("case, ms", "updates x width, into rows", "limit", *contenders, *comparison)

    def add(self, name: str, problem: Problem, outcome: Outcome) -> None:
        cells = [
            name,
            f"{_count(problem.updates)} x {problem.width}, {_count(problem.rows)}",
            figure(problem.compulsory_bytes() / self.bandwidth * 1e3),
            *(_milliseconds(outcome.entries.get(each)) for each in self.contenders),
        ]
        if (peer := outcome.best_peer) and (ours := outcome.entries.get(OURS)):
            self.ratios[name] = peer.seconds / ours.seconds
            cells += [f"{peer.contender} {peer.form.name}", f"{self.ratios[name]:.2f}x"]
        elif self.contenders != [OURS]:
            cells += ["-", "-"]
        print_row(*cells)

        self.notes += [f"{name}: {failure}" for failure in outcome.failures]
        if errors := [f"{e.contender} {e.error:.1e}" for e in outcome.entries.values() if e.error]:
            self.notes.append(f"† {name}: off by {', '.join(errors)} of the largest total")

    def finish(self) -> None:
        if self.ratios:
            mean = statistics.geometric_mean(self.ratios.values())
            worst = min(self.ratios, key=self.ratios.__getitem__)
            print(
                f"\nOver {len(self.ratios)} cases, the geometric mean is {mean:.2f}x the best peer,"
                f" and the minimum is {self.ratios[worst]:.2f}x, on {worst}."
            )
        print(
            f"\nThe limit is the compulsory bytes at {self.bandwidth / 1e9:.0f} GB/s, as measured"
            " on all cores. A case that fits in cache can beat it."
        )
        if self.notes:
            print("", *(f"- {note}" for note in self.notes), sep="\n")
