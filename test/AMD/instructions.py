# RUN: %python %s
"""Every cell compiles, and the table says native exactly where there is no loop."""

from harness import amd, matrix
from harness.case import module
from harness.sampling import sample
from harness.tools import ToolError, compile_source

core = list(matrix.core_cells())
for chip in [*amd.CHIPS, "gfx1201+wave64"]:
    [refused] = [cell for cell in core if cell.is_refused_on(chip)]
    try:
        compile_source(module(matrix.cell_kernel(refused, "global")), chip)
    except ToolError as error:
        assert f"{chip} cannot do cmpxchg on vector<4xf32>" in str(error), error
    else:
        raise AssertionError(f"{chip} compiles {refused}")

    cells = [cell for cell in core if cell != refused]
    assert sum(cell.op != "accumulate" for cell in cells) == 137
    if chip in ("gfx950", "gfx1201+wave64"):
        # These have the tables of gfx942 and gfx1201.
        cells = sample(cells, 1, 5, matrix.Cell.traits)
    for space, flags in [("global", []), ("global", ["--assume-device-local"]), ("workgroup", [])]:
        source = module(*(matrix.cell_kernel(c, space, f"k{i}") for i, c in enumerate(cells)))
        functions, remarks = amd.compile_and_disassemble(source, chip, "-O0", *flags)
        remarks = [text for text in remarks if not text.startswith("load")]
        loop_free = 0
        for index, (cell, remark) in enumerate(zip(cells, remarks, strict=True)):
            code, where = functions[f"k{index}"], (chip, space, flags, remark)
            if space == "global":
                assert not amd.cache_controls(code), where
            if cell.op == "cmpxchg":
                continue
            if "compare-and-swap loop" in remark:
                assert any(map(amd.is_cas, code)), where
            elif not any(words in remark for words in ["loop only", "exact path", "test load"]):
                assert not any(map(amd.is_cas, code)), where
            # The remark of a vector speaks of its widest block first.
            usual = remark.split("; ")[1 if "; for " in remark else 0]
            assert amd.can_avoid_cas(code) != ("compare-and-swap loop" in usual), where
            loop_free += cell.op == "accumulate" and amd.can_avoid_cas(code)
        print(chip, space, *flags, f"{loop_free} accumulate cells need no CAS")
        assert loop_free >= 55 or (chip, space) != ("gfx942", "global")

    # With combining, too.
    compile_source(
        module(*(matrix.cell_kernel(c, "large", f"k{i}") for i, c in enumerate(cells[::7]))), chip
    )
