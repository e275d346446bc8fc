"""Counts the words of Debian's licences with atomicx.scatter, on the host and for an H100."""

import re
import statistics
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np

import atomicx

LICENCES = Path("/usr/share/common-licenses")
COPIES = 256


def report(name: str, call: Callable[[], object]) -> None:
    seconds = statistics.median(timeit.repeat(call, number=1, repeat=15))
    print(f"  {name:<16}{seconds * 1e3:6.1f} ms")


def main() -> None:
    paths = [path for path in sorted(LICENCES.glob("*")) if not path.is_symlink()]
    if not paths:
        sys.exit(f"error: there is no text in {LICENCES}")
    text = " ".join(path.read_text(encoding="utf-8") for path in paths)
    words, ids = np.unique(re.findall("[a-z]+", text.lower()), return_inverse=True)

    counts = np.zeros(len(words), np.int64)
    atomicx.scatter(counts, ids, 1)

    expected = np.zeros_like(counts)
    np.add.at(expected, ids, 1)
    np.testing.assert_array_equal(counts, expected)
    commonest = ", ".join(f"{words[i]} {counts[i]:,}" for i in np.argsort(-counts)[:5])
    print(f"atomicx.scatter(counts, ids, 1) on the {len(ids):,} words in {LICENCES}")
    print(f"  equals numpy.add.at: {commonest}, ...")

    # One copy takes microseconds, which would mostly time the calls themselves.
    many = np.tile(ids, COPIES)
    totals = atomicx.scatter(np.zeros_like(counts), many, 1)
    np.testing.assert_array_equal(totals, COPIES * expected)
    print(f"\nOn {COPIES} copies of the text, {len(many):,} words:")
    report("atomicx.scatter", lambda: atomicx.scatter(totals, many, 1))
    report("numpy.add.at", lambda: np.add.at(totals, many, 1))
    report("numpy.bincount", lambda: np.bincount(many, minlength=len(words)))

    simulated = np.zeros_like(counts)
    atomicx.scatter(simulated, ids, 1, target="sm_90", simulate=True)
    np.testing.assert_array_equal(simulated, expected)
    print('\natomicx.scatter(counts, ids, 1, target="sm_90", simulate=True)')
    print("  compiled for an H100 and run in the simulator, also equals numpy.add.at")


if __name__ == "__main__":
    main()
