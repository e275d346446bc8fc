"""What a run measured, and the ratios that follow from it."""

import statistics
from dataclasses import dataclass, field
from typing import Literal

from .distributions import CONTENDED_DISTRIBUTIONS

OURS = "atomicx"
UNOPTIMIZED = "O0"
PEERS = ["pytorch", "triton", "jax", "cuda", "cub", "upstream"]


@dataclass
class Entry:
    """One contender on one case. Only an entry that is "ok" has a time."""

    status: Literal["ok", "absent", "too slow", "wrong", "failed"]
    seconds: float | None = None
    # Against float64, on the timed inputs.
    error: float | None = None
    variant: str = ""
    note: str = ""


@dataclass
class Row:
    workload: str
    distribution: str
    size: int
    entries: dict[str, Entry]
    fastest_peer: str | None = field(init=False)
    speedup: float | None = field(init=False)

    def __post_init__(self) -> None:
        times = {name: entry.seconds for name, entry in self.entries.items() if entry.seconds}
        peers = [name for name in times if name in PEERS]
        self.fastest_peer = min(peers, key=times.__getitem__, default=None)
        self.speedup = None
        if self.fastest_peer and OURS in times:
            self.speedup = times[self.fastest_peer] / times[OURS]


@dataclass
class Summary:
    """The speedups over the fastest peer, in the cases that have one."""

    size: int
    cases: str
    count: int
    without_ratio: int
    geometric_mean: float
    worst: float
    worst_case: str


def summarize(rows: list[Row]) -> list[Summary]:
    summaries = []
    for size in dict.fromkeys(row.size for row in rows):
        every = [row for row in rows if row.size == size]
        contended = [row for row in every if row.distribution in CONTENDED_DISTRIBUTIONS]
        for cases, group in [("all", every), (" and ".join(CONTENDED_DISTRIBUTIONS), contended)]:
            ratios = {f"{r.workload} {r.distribution}": r.speedup for r in group if r.speedup}
            if ratios:
                worst = min(ratios, key=ratios.__getitem__)
                counts = len(ratios), len(group) - len(ratios)
                mean = statistics.geometric_mean(ratios.values())
                summaries.append(Summary(size, cases, *counts, mean, ratios[worst], worst))
    return summaries
