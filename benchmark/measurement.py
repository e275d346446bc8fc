"""Tunes, checks and times each contender on one case."""

import statistics
from collections.abc import Callable

from .contenders import Contender, Variant
from .device import Device
from .problems import Case, Problem
from .results import Entry
from .tuning import SHORTEST_PREFIX, TooSlowError, fastest, sample


class _Resident:
    """A problem in the GPU's memory."""

    def __init__(self, device: Device, case: Case, problem: Problem) -> None:
        self.device, self.case, self.problem = device, case, problem
        self.starts = [device.upload(array) for array in problem.outputs]
        self.outputs = [start.clone() for start in self.starts]
        self.inputs = [device.upload(array) for array in problem.inputs]

    def _reset(self) -> None:
        for output, start in zip(self.outputs, self.starts, strict=True):
            output.copy_(start)

    def timer(self, variant: Variant, prefix: int) -> Callable[[], float]:
        rows = max(1, len(self.inputs[0]) * prefix // self.case.size)
        launch = variant.bind(*self.outputs, *(tensor[:rows] for tensor in self.inputs))
        must_clear = self.case.workload.from_zero and variant.in_place

        def operation() -> object:
            if must_clear:
                self.outputs[-1].zero_()
            return launch()

        def seconds() -> float:
            if variant.clock:
                return variant.clock(launch)
            self._reset()
            return self.device.seconds(operation)

        return seconds

    def error(self, variant: Variant) -> float:
        self._reset()
        returned = variant.bind(*self.outputs, *self.inputs)()
        outputs = self.outputs if variant.in_place else returned
        return self.problem.error([self.device.download(output) for output in outputs])


class Trial:
    def __init__(self, device: Device, case: Case, exact: Problem, timed: Problem) -> None:
        self.device, self.case = device, case
        self.timed = _Resident(device, case, timed)
        self.exact = self.timed if exact is timed else _Resident(device, case, exact)
        # JAX reads the inputs on a stream of its own.
        device.synchronize()

    def measure(self, contender: Contender) -> Entry:
        try:
            return self._measure(contender)
        except TooSlowError as error:
            return Entry("too slow", note=str(error))
        except Exception as error:
            return Entry("failed", note=self._describe(error))

    def _measure(self, contender: Contender) -> Entry:
        variants = contender.variants(self.case.workload, self.case.size)
        if not variants:
            return Entry("absent")
        refusals = {variant: text for variant in variants if (text := self._refusal(variant))}
        note = next((f"{variant.name}: {text}" for variant, text in refusals.items()), "")
        if len(refusals) == len(variants):
            return Entry("failed", note=note)

        usable = [variant for variant in variants if variant not in refusals]
        best = fastest(usable, self.timed.timer, self.case.size)
        if (error := self.exact.error(best)) != 0:
            return Entry("wrong", variant=best.name, note=f"error {error:.1e} on exact inputs")
        if self.timed is not self.exact:
            error = self.timed.error(best)
        times = sample(self.timed.timer(best, self.case.size), 25, 0.05)
        return Entry("ok", statistics.median(times), error, best.name, note)

    def _refusal(self, variant: Variant) -> str:
        """Why a variant does not launch, which should not cost a contender its others."""
        try:
            self.timed.timer(variant, SHORTEST_PREFIX)()
        except Exception as error:
            return self._describe(error)
        return ""

    def _describe(self, error: Exception) -> str:
        # A fault inside a kernel spoils the context for everyone: this then raises.
        self.device.synchronize()
        return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
