"""Every pair of 8-bit operands, and every 16-bit value against the edge values, for each kind."""

import numpy as np

from . import inputs, limits, oracle
from .case import Case, kernel, module
from .values import NOT_ACCUMULABLE, ValueType, bits

GRID, BLOCK = 4, 64


def _pairs(type_):
    every = np.arange(1 << 8 * type_.size).astype(f"u{type_.size}").view(type_.dtype)
    if type_.size == 1:
        return np.reshape(np.meshgrid(every, every), (2, -1, 1))
    pairs = np.reshape(np.meshgrid(every, inputs.edge_values(type_)), (2, -1, 1))
    return np.hstack([pairs, pairs[::-1]])


def _case(op, kind, type_, target):
    old, values = _pairs(type_)
    flushes = limits.flushes(target, type_) and kind != "xchg"
    if flushes:
        old, values = inputs.without_subnormals(old), inputs.without_subnormals(values)
    memref = f"memref<?x{type_}>"
    text = f"atomicx.{op} {kind} %value, %m[%i] scope(device)"
    if op == "rmw":
        text = f"%old = {text} order(relaxed)"
    body = f"""%count = memref.dim %m, %c0 : {memref}
    %step = arith.constant {GRID * BLOCK} : index
    scf.for %i = %t to %count step %step {{
      %value = memref.load %values[%i] : {memref}
      {text} : {type_}, {memref}
    }}"""

    def check(memory, _):
        actual, expected = type_.from_file(memory), oracle.apply(kind, type_, old, values)
        with np.errstate(all="ignore"):
            right = bits(actual) == bits(expected)
            if kind != "xchg":
                right |= (actual != actual) & (expected != expected)
            if kind in ("minnum", "maxnum"):
                right |= actual == expected
            if flushes:
                right |= (actual == 0) & (inputs.without_subnormals(expected, margin=1.01) == 0)
        at = np.flatnonzero(~right)[:4]
        assert right.all(), f"{old[at, 0]} and {values[at, 0]} give {actual[at, 0]}"

    source = module(kernel(f"%m: {memref}, %values: {memref}", body))
    arguments = [type_.to_file(old), type_.to_file(values)]
    return Case(f"every {op} {kind} {type_}", source, arguments, check, GRID, BLOCK)


def cases(scalars, target):
    for type_ in map(ValueType, scalars):
        for kind in type_.kinds:
            yield _case("rmw", kind, type_, target)
            if kind not in NOT_ACCUMULABLE:
                yield _case("accumulate", kind, type_, target)
