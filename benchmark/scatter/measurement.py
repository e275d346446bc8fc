"""Checks and times every contender's forms on one problem."""

import math
import statistics
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..distributions import Array
from ..tuning import sample
from .contenders import OURS, Contender, Form
from .problem import Problem
from .timing import seconds, settle

_ROUNDS = 5
# A form within this factor of its contender's best may yet prove the faster.
_CLOSE = 1.25
# A form so many times slower than the best peer needs no precise time.
_FAR_BEHIND = 3
# With more elements than this, forms first run on a sixteenth of the updates.
_LARGE = 1 << 22


@dataclass
class Entry:
    """One form that gave an acceptable result."""

    contender: str
    form: Form
    times: list[float]
    # Relative to the largest total. Only a peer's 16-bit floats may have one.
    error: float

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


@dataclass
class Outcome:
    # Each contender's fastest form.
    entries: dict[str, Entry] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    @property
    def best_peer(self) -> Entry | None:
        peers = [entry for name, entry in self.entries.items() if name != OURS]
        return min(peers, key=lambda entry: entry.seconds, default=None)


def _error(result: Array, expected: Array) -> float:
    wrong = result != expected
    if not wrong.any():
        return 0
    difference = result[wrong].astype(np.float64) - expected[wrong].astype(np.float64)
    return float(np.abs(difference).max() / max(1, np.abs(expected.astype(np.float32)).max()))


def _takes_longer(form: Form, limit: float) -> bool:
    # Twice, as a first call may load code or touch new pages.
    return all(seconds(form.call) > limit for _ in range(2))


class _Trial:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.expected = problem, problem.expected()
        self.outcome = Outcome()

    def time(self, form: Form) -> float:
        # A second maximum would change nothing, which is faster. A second sum is the same work.
        if self.problem.kind != "add":
            form.reset()
        return seconds(form.call)

    def screen(self, name: str, contender: Contender) -> list[Entry]:
        """The forms that may be the contender's fastest."""
        problem = self.problem
        forms = contender(problem)
        short: dict[str, Form] = {}
        if len(forms) > 1 and problem.updates * problem.width > _LARGE:
            short = {form.name: form for form in contender(problem.part(0, problem.updates // 16))}

        entries: list[Entry] = []
        best = math.inf
        settle()
        for form in forms:
            try:
                if entries and form.name in short and _takes_longer(short[form.name], best):
                    continue
                entry = self._first_look(name, form, best)
            except Exception as error:
                self.outcome.failures.append(
                    f"{name}'s {form.name} failed: {type(error).__name__}: {error}"
                )
                continue
            entries.append(entry)
            best = min(best, *entry.times)
        return [entry for entry in entries if min(entry.times) <= _CLOSE * best]

    def _first_look(self, name: str, form: Form, best: float) -> Entry:
        form.reset()
        first = seconds(form.call)
        error = _error(form.result(), self.expected)
        if error and (name == OURS or not self.problem.is_narrow):
            raise ArithmeticError(f"the result is off by {error:.1e} of the largest total")
        # A short first call may be slow only because it loads code.
        if first > max(0.05, _FAR_BEHIND * best):
            return Entry(name, form, [first], error)
        return Entry(name, form, sample(partial(self.time, form), 9, 0.02), error)


def measure(problem: Problem, contenders: dict[str, Contender]) -> Outcome:
    trial = _Trial(problem)
    entries = [entry for name, each in contenders.items() for entry in trial.screen(name, each)]
    bar = min((min(e.times) for e in entries if e.contender != OURS), default=math.inf)
    finalists = [e for e in entries if e.contender == OURS or min(e.times) < _FAR_BEHIND * bar]
    for entry in finalists:
        entry.times = []
    # Taking turns spreads the machine's changes of speed over everyone.
    for _ in range(_ROUNDS):
        for entry in finalists:
            settle()
            trial.time(entry.form)
            entry.times += sample(partial(trial.time, entry.form), 200, 0.025)
    for entry in sorted(entries, key=lambda entry: entry.seconds):
        trial.outcome.entries.setdefault(entry.contender, entry)
    return trial.outcome
