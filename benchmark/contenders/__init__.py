"""The implementations that are timed: one module for each system."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from ..workloads import Workload

Launch = Callable[[], Any]


@dataclass(frozen=True)
class Variant:
    """One way to do a workload: an algorithm, with a launch shape."""

    name: str
    # Takes the outputs and then the inputs, as tensors. Only its result is timed.
    bind: Callable[..., Launch]
    # If not, the launch starts from nothing and returns its outputs.
    in_place: bool = True
    # Times a launch that events on the default stream cannot see.
    clock: Callable[[Launch], float] | None = None


class Contender(Protocol):
    def variants(self, workload: Workload, size: int) -> list[Variant]:
        """Empty if the system has no way to do the workload."""
        ...
