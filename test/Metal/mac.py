# RUN: %python %s %t
"""What can be checked of the Mac's runner without a Mac."""

import struct
import sys
from pathlib import Path

import numpy as np

from harness import mac, metal
from harness.cubins import Store
from harness.examples import cases
from harness.tools import call

numbers, data = mac.bindings([np.float32(1), np.ones((1, 3), np.int8)])
assert numbers.startswith(struct.pack("<f4x5q", 1, 0, 1, 3, 3, 1))
assert data.startswith(b"\1\1\1\0")

call(sys.executable, "-m", "harness", "examples", "--target=metal", "--compile-to", sys.argv[1])
store = Store(Path(sys.argv[1]), "metal")
for case in cases(1):
    assert mac.kernel_name(case.source) in metal.check(store.path(case.source, []).read_bytes())
