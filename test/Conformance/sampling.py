# RUN: env -u ATOMICX_FULL_TESTS %python %s
"""Each part of the matrix has every type and every op and kind, and the parts leave no cell out."""

import os

from harness import matrix
from harness.sampling import sample

cells = list(matrix.core_cells())
parts = [sample(cells, part, 5, matrix.Cell.traits) for part in range(1, 6)]
assert {cell for part in parts for cell in part} == set(cells)
for part in parts:
    assert len(part) < len(cells) / 4
    assert {cell.type for cell in part} == {cell.type for cell in cells}
    assert {(cell.op, cell.kind) for cell in part} == {(cell.op, cell.kind) for cell in cells}

os.environ["ATOMICX_FULL_TESTS"] = "1"
assert sample(cells, 1, 5) == cells
