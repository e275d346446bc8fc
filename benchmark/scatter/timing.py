"""Clocks."""

import time

from .contenders import Call

# Idle OpenMP threads spin for some milliseconds before they sleep.
_SPIN_SECONDS = 0.02


def seconds(call: Call) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def settle() -> None:
    """Waits until the last contender's threads have left the cores."""
    time.sleep(_SPIN_SECONDS)
