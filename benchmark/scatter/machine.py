"""The conditions of a run: pages, cores and memory bandwidth."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ..distributions import Array
from .timing import seconds

_HUGE_PAGES = "glibc.malloc.hugetlb"


def restart_with_huge_pages() -> None:
    """NumPy asks for huge pages and the other peers do not, so make `malloc` ask for all.

    glibc reads its tunables only when a process starts.
    """
    tunables = os.environ.get("GLIBC_TUNABLES", "")
    if sys.platform == "linux" and _HUGE_PAGES not in tunables:
        os.environ["GLIBC_TUNABLES"] = f"{tunables}:{_HUGE_PAGES}=1".lstrip(":")
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def bandwidth() -> float:
    """Bytes a second on all cores: the better of reading, and of updating in place."""
    # Far more than the caches hold.
    words = max(1 << 26, cores() << 22) // cores()
    with ThreadPoolExecutor(cores()) as pool:
        parts = list(pool.map(lambda _: np.ones(words, np.int64), range(cores())))

        def rate(work: Callable[[Array], object]) -> float:
            best = min(seconds(lambda: list(pool.map(work, parts))) for _ in range(7))
            return sum(part.nbytes for part in parts) / best

        return max(rate(np.max), 2 * rate(lambda part: np.invert(part, out=part)))
