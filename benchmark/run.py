"""A whole run on the GPU."""

import itertools
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.cubins import Store

from .contenders import Contender, Variant
from .contenders.cuda import Cub, Cuda
from .contenders.mlir import Mlir
from .contenders.pytorch import PyTorch
from .device import Device
from .limits import measure_limits
from .measurement import Trial
from .problems import Case
from .report import Report
from .results import OURS, PEERS, Row
from .workloads import Workload


class _Missing:
    """A contender that could not be loaded, and fails every case with the reason."""

    def __init__(self, error: Exception) -> None:
        self.reason = str(error)

    def variants(self, workload: Workload, size: int) -> list[Variant]:
        raise RuntimeError(self.reason)


def _load(name: str, device: Device, store: Store) -> Contender:
    try:
        match name:
            case "pytorch":
                return PyTorch()
            case "triton":
                from .contenders.triton import Triton

                return Triton(device.multiprocessors)
            case "jax":
                from .contenders.jax import Jax

                return Jax()
            case "cuda":
                return Cuda(device, store.target)
            case "cub":
                return Cub(store.target)
            case _:
                return Mlir(device, store, name)
    except Exception as error:
        return _Missing(error)


def _trials(device: Device, cases: list[Case]) -> Iterator[Trial]:
    # Inputs take seconds to make, so a batch is made in parallel. It is complete
    # before any timing starts, since busy threads would delay the launches.
    for _, group in itertools.groupby(cases, lambda case: (case.size, case.distribution)):
        batch = list(group)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            problems = list(pool.map(Case.problems, batch))
        for case in batch:
            yield Trial(device, case, *problems.pop(0))


def run(
    cases: list[Case], names: list[str], store: Store, json: Path | None, minutes: float
) -> bool:
    """Returns whether every case ran, with atomicx right on each."""
    deadline = time.monotonic() + 60 * minutes
    device = Device()
    contenders = {name: _load(name, device, store) for name in [OURS, *names]}
    cuda = contenders.get("cuda")
    limits = measure_limits(device, cuda) if isinstance(cuda, Cuda) else {}
    report = Report(device.name, limits, json)
    try:
        for trial in _trials(device, cases):
            if time.monotonic() > deadline:
                print(f"Out of time: {len(cases) - len(report.rows)} cases did not run.")
                return False
            case = trial.case
            entries = {name: trial.measure(contender) for name, contender in contenders.items()}
            report.add(Row(case.workload.name, case.distribution, case.size, entries))
    finally:
        report.finish()
    own = [entry for row in report.rows for name, entry in row.entries.items() if name not in PEERS]
    is_right = all(entry.status not in ("wrong", "failed") for entry in own)
    return is_right and all(row.entries[OURS].status == "ok" for row in report.rows)
