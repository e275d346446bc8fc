# RUN: %python %s
"""Each op has the instructions of the standard mappings of C++ to x86-64 and AArch64."""

import itertools
import re

from harness.tools import compile_source

SCOPES = ["thread", "subgroup", "workgroup", "cluster", "device", "system"]
ORDERS = ["relaxed", "acquire", "release", "acq_rel", "seq_cst"]
TYPES = ": i32, !llvm.ptr"
OPS = {
    "add": (f"%r = atomicx.rmw add %v, %p @) {TYPES}", []),
    "cas": (f"%r, %ok = atomicx.cmpxchg %w, %v, %p @, relaxed) {TYPES}", []),
    "load": (f"%r = atomicx.load %p @) {TYPES}", ["release", "acq_rel"]),
    "store": (f"atomicx.store %v, %p @) {TYPES}", ["acquire", "acq_rel"]),
    "fence": ("atomicx.fence @)", ["relaxed"]),
}


def x86(op, order):
    if op == "fence":
        return ["lock orl"] * (order == "seq_cst")
    store = "xchgl" if order == "seq_cst" else "movl"
    return [{"add": "lock xaddl", "cas": "lock cmpxchgl", "load": "movl", "store": store}[op]]


def arm(op, order, has_lse):
    a, r = "a" * (order not in ("relaxed", "release")), "l" * (order not in ("relaxed", "acquire"))
    if op == "fence":
        return ["dmb ishld" if order == "acquire" else "dmb ish"]
    if op in ("load", "store"):
        return [f"ld{a}r" if op == "load" else f"st{r}r"]
    if has_lse:
        return [f"{'ldadd' if op == 'add' else 'cas'}{a}{r}"]
    return [f"ld{a}xr", f"st{r}xr"]


cases = [
    (op, scope, order)
    for op, scope, order in itertools.product(OPS, SCOPES, ORDERS)
    if order not in OPS[op][1]
]
source = "".join(
    f"""func.func @f{n}(%p: !llvm.ptr, %v: i32, %w: i32) -> i32 {{
      {OPS[op][0].replace("@", f"scope({scope}) order({order}")}
      return {"%v" if op in ("store", "fence") else "%r"} : i32
    }}\n"""
    for n, (op, scope, order) in enumerate(cases)
)
for target in ["cpu", "aarch64", "aarch64+lse"]:
    text = compile_source(source, target, "--emit=asm")[0].decode()
    text = re.sub(r"[ \t]+", " ", text)
    for (op, scope, order), body in zip(cases, re.split(r"\nf\d+:", text)[1:], strict=True):
        found = re.findall(r"^ (dmb \w+|(?:lock )?\w+(?= .*[(\[]))", body, re.M)
        wanted = arm(op, order, "lse" in target) if "w0" in text else x86(op, order)
        assert found == wanted, (target, op, scope, order, found)
