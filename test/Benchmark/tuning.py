# RUN: %python %s
"""The search for the fastest variant, on a model of launch times."""

from benchmark.tuning import TooSlowError, fastest

SIZE = 1 << 26
MODELS = {
    "quadratic": lambda size: size * size * 5e-10,
    "quick to start": lambda size: 1e-6 + size * 8e-12,
    "quick to finish": lambda size: 1e-4 + size * 4e-12,
}
launches = []


def timer_for(name, size):
    # The first launch at each size also compiles.
    delays = [1.0]

    def seconds():
        launches.append(MODELS[name](size))
        return launches[-1] + (delays.pop() if delays else 0)

    return seconds


assert fastest(MODELS, timer_for, SIZE) == "quick to finish"
assert fastest(MODELS, timer_for, 5000) == "quick to start"
try:
    fastest(["quadratic"], timer_for, SIZE)
    raise AssertionError("a launch of weeks was accepted")
except TooSlowError as error:
    assert str(error) == "134 ms for the first 16,384 elements"
assert sum(launches) < 1
