"""The costs around the work: compiling, calling, and sharing the cores with PyTorch."""

import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial

import atomicx

from .case import Case, drawn
from .contenders import OURS, Call, Contender
from .report import figure, print_header, print_row
from .timing import seconds, settle

_FIRST_CALL = """import time, numpy as np
start = time.perf_counter()
import atomicx
imported = time.perf_counter()
atomicx.scatter(np.zeros(256, np.float32), np.arange(100), np.ones(100, np.float32))
print(imported - start, time.perf_counter() - imported)"""


def _first_call(_: dict[str, Contender]) -> None:
    output = subprocess.check_output([sys.executable, "-c", _FIRST_CALL])
    importing, calling = (figure(float(each) * 1e3) for each in output.split())
    print(f"\nIn a new process, the import takes {importing} ms and the first call {calling} ms.")


def _microseconds(call: Call) -> float:
    call()
    return statistics.median(timeit.repeat(call, number=100, repeat=15)) / 100 * 1e6


def _small_call(contenders: dict[str, Contender]) -> None:
    print_header("a warm call with 100 updates, µs", *contenders)
    source = drawn("uniform", 100, 256)
    for dtype in ["f32", "bf16"]:
        problem = Case("", source, dtype=dtype).problem()
        times = {
            name: [_microseconds(form.call) for form in contender(problem)]
            for name, contender in contenders.items()
        }
        cells = {name: figure(min(each)) if each else "-" for name, each in times.items()}
        print_row(f"{dtype}, atomicx on NumPy arrays", *cells.values())
        if "PyTorch" in contenders and problem.values is not None:
            from .contenders.pytorch import tensor

            tensors = map(tensor, [problem.out, problem.indices[0], problem.values])
            cells[OURS] = figure(_microseconds(partial(atomicx.scatter, *tensors)))
            print_row(f"{dtype}, atomicx on PyTorch tensors", *cells.values())


def _in_turn(*calls: Call) -> list[float]:
    """The median of each call, in ms, when they follow one another with no pause."""
    settle()
    rounds = [[seconds(call) for call in calls] for _ in range(100)]
    return [statistics.median(times) * 1e3 for times in zip(*rounds, strict=True)]


def _alternating(contenders: dict[str, Contender]) -> None:
    if "PyTorch" not in contenders:
        return
    import torch

    source = torch.rand(1 << 22)
    # Short, so that a wait for the other pool's spinning threads stands out.
    theirs = partial(torch.mul, source, source, out=torch.empty_like(source))
    columns = [f"{name} {how}" for how in ["apart", "alternating"] for name in [OURS, "mul"]]
    print_header("beside a parallel `torch.mul`, ms", *columns, "slowdown of the pair")
    for case in [
        Case("2^20 x 1, 4,096", drawn("uniform", 1 << 20, 4096)),
        Case("2^17 x 128, 50,000", drawn("zipf", 1 << 17, 50_000), 128),
    ]:
        (ours,) = contenders[OURS](case.problem())
        apart = _in_turn(ours.call) + _in_turn(theirs)
        together = _in_turn(ours.call, theirs)
        print_row(case.name, *map(figure, apart + together), f"{sum(together) / sum(apart):.2f}x")


OVERHEADS: dict[str, Callable[[dict[str, Contender]], None]] = {
    "first-call": _first_call,
    "small-call": _small_call,
    "alternating": _alternating,
}
