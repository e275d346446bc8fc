"""Finds a contender's fastest variant without ever starting a launch that takes minutes.

A launch cannot be interrupted, and a contended compare-and-swap loop takes time that
grows with the square of the input. So variants first run on growing prefixes of it.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

Candidate = TypeVar("Candidate")

SHORTEST_PREFIX = 1 << 10
_GROWTH = 4
# A launch of so many seconds fills the chip, so its rank will hold on a longer input.
_LONG = 2e-3
# After a prefix that takes so many seconds, the next could take 16 times as long.
_PATIENCE = 0.1


class TooSlowError(Exception):
    def __init__(self, size: int, seconds: float) -> None:
        super().__init__(f"{seconds * 1e3:.0f} ms for the first {size:,} elements")


def sample(timer: Callable[[], float], most: int, budget: float) -> list[float]:
    """At least two timings, and more while they fit in `budget` seconds."""
    times = [timer(), timer()]
    while len(times) < most and sum(times) < budget:
        times.append(timer())
    return times


def fastest(
    candidates: Iterable[Candidate],
    timer_for: Callable[[Candidate, int], Callable[[], float]],
    size: int,
) -> Candidate:
    """`timer_for` takes a candidate and the length of a prefix."""
    left = list(candidates)
    prefix = size
    while prefix // _GROWTH >= SHORTEST_PREFIX:
        prefix //= _GROWTH
    while prefix * _GROWTH <= size:
        times = {candidate: _probe(timer_for(candidate, prefix)) for candidate in left}
        best = min(times.values())
        if best > _PATIENCE:
            raise TooSlowError(prefix, best)
        left = [candidate for candidate in left if times[candidate] <= max(best, _LONG)]
        prefix *= _GROWTH
    if len(left) == 1:
        return left[0]
    return min(left, key=lambda candidate: min(sample(timer_for(candidate, size), 5, _LONG)))


def _probe(timer: Callable[[], float]) -> float:
    # A first launch may be long only because it compiles or loads code.
    first = timer()
    return first if first < _LONG else min(first, timer())
