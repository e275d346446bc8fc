# RUN: %python %s
"""Each op has the fences and the order that Metal's version needs."""

import itertools
import re

from harness import metal
from harness.case import kernel, module
from harness.tools import compile_source

ORDERS = {"relaxed": 0, "acquire": 2, "release": 3, "acq_rel": 4, "seq_cst": 5}
SCOPES = {"thread": 1, "subgroup": 1, "workgroup": 1, "cluster": 2, "device": 2}
MEMORIES = {"%m": "memref<i32>", "%local": "memref<i32, #gpu.address_space<workgroup>>"}
OPS = {
    "add": ("%a = atomicx.rmw add %v, {}[] {})", []),
    "cmpxchg": ("%a:2 = atomicx.cmpxchg %v, %v, {}[] {}, relaxed)", []),
    "load": ("%a = atomicx.load {}[] {})", ["release", "acq_rel"]),
    "store": ("atomicx.store %v, {}[] {})", ["acquire", "acq_rel"]),
}


def expect(target, op, memory, scope, order):
    if (op, memory, scope, order) == ("load", "%m", 2, "relaxed"):
        order = "acquire"
    fence = ("fence", 5, scope)
    if target == "metal4.1" and (memory == "%m" or scope == 1):
        return [(op, ORDERS[order])] + [fence] * ((op, order) == ("store", "seq_cst"))
    before = fence if target != "metal4.1" or order == "seq_cst" else ("fence", 3, scope)
    after = fence if target != "metal4.1" or order == "seq_cst" else ("fence", 2, scope)
    releases, acquires = (order not in ("relaxed", other) for other in ["acquire", "release"])
    return [before] * releases + [(op, 0)] + [after] * acquires


def observe(text):
    for name, operands in re.findall(r"call .*@air\.atomic\.(?:\w{5,6}\.)?(\w+)\S*\((.*)\)", text):
        numbers = [int(number) for number in re.findall(r"i32 (\d)", operands)]
        yield (name, *numbers[1:]) if name == "fence" else (name, numbers[0])


for target in ["metal3.2", "metal4.0", "metal4.1"]:
    kernels, expected = [], []
    for op, memory, scope, order in itertools.product(OPS, MEMORIES, SCOPES, ORDERS):
        if order not in OPS[op][1]:
            body = OPS[op][0].format(memory, f"scope({scope}) order({order}")
            body += f" : i32, {MEMORIES[memory]}\nmemref.store %v, %plain[] : memref<i32>"
            signature = "%m: memref<i32>, %plain: memref<i32>, %v: i32"
            if op == "load":
                body = body.replace("store %v", "store %a")
            kernels.append(
                kernel(signature, body, f"k{len(kernels)}", f"%local: {MEMORIES['%local']}")
            )
            expected.append(expect(target, op, memory, SCOPES[scope], order))
    texts = metal.check(compile_source(module(*kernels), target, "-O0")[0])
    for source, steps, text in zip(kernels, expected, texts.values(), strict=True):
        assert list(observe(text)) == steps, (target, source, list(observe(text)))
        publishes = steps[0][1:] != (0,) or len(steps) > 1
        is_coherent = publishes and bool(re.search("device|cluster", source))
        assert ("store.device_coherent" in text) == is_coherent, (target, source)

narrow = "atomicx.store %v, %m[] scope(device) order(seq_cst) : i8, memref<i8>"
binary, _ = compile_source(module(kernel("%m: memref<i8>, %v: i8", narrow)), "metal4.1")
assert list(observe(metal.check(binary)["k"]))[-2:] == [("cmpxchg", 5), ("fence", 5, 2)]
