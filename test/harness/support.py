"""Prints the support table, from what the compiler says of each cell of the matrix."""

import re
from collections import defaultdict

from . import matrix
from .case import module
from .tools import compile_source

TARGETS = ["sm_75", "sm_90", "gfx90a", "gfx942", "gfx1100", "gfx1201", "vulkan", "metal", "cpu"]
HEAD = """# Support table

Each entry is for `rmw`, then `accumulate`, in global memory at device scope, with default options.
**N** is native instructions, **L** a compare-and-swap loop, and **no** an error. For a vector it is
that of its widest aligned block. `--explain` says this of any one op, and what would avoid a loop.

The chips from sm_80 to sm_89 are as sm_75, the later ones as sm_90, and gfx950 as gfx942.
[AMD](amd.md#which-memory) gains by `device_local`, and [Vulkan](spirv.md#features) by its features.
"""


def _letter(remark):
    usual = remark.split("; ")[1 if "; for " in remark else 0]
    return "L" if "compare-and-swap loop" in usual else "N"


def _column(cells, target):
    # The plain profile has none of these features.
    listed_as = target + "-int64_atomics-f64" * (target == "vulkan")
    taken = [cell for cell in cells if not cell.is_refused_on(listed_as)]
    source = module(*(matrix.cell_kernel(c, "global", f"k{n}") for n, c in enumerate(taken)))
    _, text = compile_source(source, target, "-O0", "--explain", "--block=64", "--emit=asm")
    remarks = re.findall(r"remark: (?!load)(.*)", text)
    return dict(zip(taken, map(_letter, remarks), strict=True))


def main():
    cells = list(matrix.core_cells())
    columns = [_column(cells, target) for target in TARGETS]
    entries = defaultdict(lambda: [[] for _ in TARGETS])
    for cell in cells:
        for entry, column in zip(entries[cell.type, cell.kind or cell.op], columns, strict=True):
            entry.append(column.get(cell, "no"))
    rows = defaultdict(list)
    for (type_, kind), row in entries.items():
        rows[type_, " | ".join(map(" ".join, row))].append(kind)

    print(HEAD)
    print(f"| type | kinds | {' | '.join(TARGETS)} |\n|{'---|' * (len(TARGETS) + 2)}")
    for (type_, row), kinds in rows.items():
        print(f"| `{type_}` | {' '.join(kinds)} | {row} |")


if __name__ == "__main__":
    main()
