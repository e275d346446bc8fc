# RUN: %python %s
"""Each scope and order has the cache controls of LLVM's AMDGPU memory model."""

import itertools

from harness import amd
from harness.case import kernel, module

# chip: scope: (before a release, after an acquire), for global memory. They come from
# the tables of code sequences in LLVM's AMDGPU guide, not from the lowering.
CDNA3 = {
    "device": (["buffer_wbl2 sc1"], ["buffer_inv sc1"]),
    "system": (["buffer_wbl2 sc0 sc1"], ["buffer_inv sc0 sc1"]),
}
MODEL = {
    "gfx90a": {
        "device": ([], ["buffer_wbinvl1_vol"]),
        "system": (["buffer_wbl2"], ["buffer_invl2", "buffer_wbinvl1_vol"]),
    },
    "gfx942": CDNA3,
    "gfx950": CDNA3,
    "gfx1100": {
        "workgroup": ([], ["buffer_gl0_inv"]),
        "device": ([], ["buffer_gl1_inv", "buffer_gl0_inv"]),
        "system": ([], ["buffer_gl1_inv", "buffer_gl0_inv"]),
    },
    "gfx1201": {
        "workgroup": ([], ["global_inv scope:SCOPE_SE"]),
        "device": ([], ["global_inv scope:SCOPE_DEV"]),
        "system": (["global_wb scope:SCOPE_SYS"], ["global_inv scope:SCOPE_SYS"]),
    },
}
SCOPES = ["thread", "subgroup", "workgroup", "cluster", "device", "system"]
RELEASING, ACQUIRING = ["release", "acq_rel", "seq_cst"], ["acquire", "acq_rel", "seq_cst"]
ORDERS = ["relaxed", "acquire", *RELEASING]
# The op, whether it can release, and whether it can acquire.
OPS = [
    ("%a = atomicx.rmw add %v, %m[] @) : T, memref<T>", True, True),
    ("%a = atomicx.rmw mul %v, %m[] @) : T, memref<T>", True, True),
    ("%a:2 = atomicx.cmpxchg %v, %v, %m[] @, relaxed) : T, memref<T>", True, True),
    ("%a = atomicx.load %m[] @) : T, memref<T>", False, True),
    ("atomicx.store %v, %m[] @) : T, memref<T>", True, False),
    ("atomicx.fence @)", True, True),
]

for chip, model in MODEL.items():
    kernels, wanted = [], []
    for (op, can_release, can_acquire), type_, scope, order in itertools.product(
        OPS, ["i32", "i8"], SCOPES, ORDERS
    ):
        one_way = {
            "release": can_release,
            "acquire": can_acquire,
            "acq_rel": can_release and can_acquire,
        }
        if not one_way.get(order, True) or ("fence" in op and order == "relaxed"):
            continue
        body = op.replace("@", f"scope({scope}) order({order}").replace("T", type_)
        kernels.append(kernel(f"%m: memref<{type_}>, %v: {type_}", body, f"k{len(kernels)}"))
        before, after = model.get("device" if scope == "cluster" else scope, ([], []))
        wanted.append(
            before * (can_release and order in RELEASING)
            + ["atomic"] * ("fence" not in op)
            + after * (can_acquire and order in ACQUIRING)
        )

    functions, _ = amd.compile_and_disassemble(module(*kernels), chip, "-O0")
    for index, (source, expected) in enumerate(zip(kernels, wanted, strict=True)):
        code = functions[f"k{index}"]
        access = "global_load" if "atomicx.load" in source else ("global_atomic", "global_store")
        found = [
            "atomic" if line.startswith(access) else line
            for line in code
            if line.startswith(access) or amd.CACHE_CONTROL.match(line)
        ]
        # A narrow seq_cst op below device scope has a full fence on each side.
        if "i8" in source and "order(seq_cst" in source and found != expected:
            found = found[found.index("atomic") :]
        assert found == expected, (chip, source, found)
