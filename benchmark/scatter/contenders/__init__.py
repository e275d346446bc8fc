"""One module for each library. Its `forms` gives every way it has to solve a problem.

Changes of type and layout are not timed. Work on the indices, such as a sort or the building
of a sparse matrix, is; so is adding a new array to the destination. The likeliest winner
comes first, so that the others can be dropped early.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from ...distributions import Array
from ..problem import Problem

OURS = "atomicx"
PEERS = ["PyTorch", "NumPy", "JAX", "SciPy"]

Call = Callable[[], object]


@dataclass(frozen=True)
class Form:
    name: str
    call: Call
    reset: Call
    result: Callable[[], Array]


Contender = Callable[[Problem], list[Form]]


def in_place(problem: Problem, calls: dict[str, Call]) -> list[Form]:
    """The forms of calls that update `problem.out`."""
    return [Form(name, call, problem.reset, lambda: problem.out) for name, call in calls.items()]


def load(name: str) -> Contender:
    forms: Contender = import_module(f".{name.lower()}", __name__).forms
    return forms
