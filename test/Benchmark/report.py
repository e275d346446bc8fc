# RUN: %python %s %t | FileCheck %s
"""Only peers that finished and were right count, and atomicx at -O0 is no peer."""

import json
import sys
from pathlib import Path

from benchmark.report import Report
from benchmark.results import Entry, Row

path = Path(sys.argv[1])
report = Report("a card", {}, path)


def add(distribution, cuda, jax):
    entries = {"atomicx": Entry("ok", 2e-6, 0), "O0": Entry("ok", 1e-6, 1e-7)}
    report.add(Row("sum", distribution, 1 << 26, entries | {"cuda": cuda, "jax": jax}))
    assert len(json.loads(path.read_text())["cases"]) == len(report.rows)


# CHECK: sum uniform 2^26 2.0 0 1.0 1e-07 3.0 0 1.0 0 0.50x jax
add("uniform", Entry("ok", 3e-6, 0), Entry("ok", 1e-6, 0))
# CHECK: sum zipf 2^26 {{.*}} wrong 18.00x cuda
add("zipf", Entry("ok", 36e-6, 0), Entry("wrong", note="off by one"))
# CHECK: sum single 2^26 {{.*}} too slow - -
add("single", Entry("too slow"), Entry("absent"))

# CHECK: jax on sum: off by one
# CHECK: all: 3.00x the fastest peer over 2 cases (1 more {{.*}} worst 0.50x, on sum uniform
# CHECK: zipf and single: 18.00x the fastest peer over 1 cases
report.finish()
