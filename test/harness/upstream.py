"""Kernels written with the atomics of upstream's memref and LLVM dialects."""

import numpy as np

from .case import Case, Pointer, kernel, module
from .oracle import assert_same

COUNT, BINS = 192, 7


def _signed(function):
    def on_signed(x, y):
        signed = -x.astype(np.int8) if x.dtype == bool else x.view(np.int32)
        other = -y.astype(np.int8) if y.dtype == bool else y.view(np.int32)
        return np.where(function(signed, other) == signed, x, y)

    return on_signed


def _add(x, y):
    return x ^ y if x.dtype == bool else x + y


INTEGER_KINDS = {
    "addi": _add,
    "muli": np.multiply,
    "mins": _signed(np.minimum),
    "maxs": _signed(np.maximum),
    "minu": np.minimum,
    "maxu": np.maximum,
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
    "assign": lambda _, y: y,
}
FLOAT_KINDS = {
    "addf": np.add,
    "mulf": np.multiply,
    "minimumf": np.minimum,
    "maximumf": np.maximum,
    "minnumf": np.fmin,
    "maxnumf": np.fmax,
}
LLVM_INTEGER_KINDS = {
    "xchg": INTEGER_KINDS["assign"],
    "add": np.add,
    "sub": np.subtract,
    "_and": np.bitwise_and,
    "nand": lambda x, y: ~(x & y),
    "_or": np.bitwise_or,
    "_xor": np.bitwise_xor,
    "max": INTEGER_KINDS["maxs"],
    "min": INTEGER_KINDS["mins"],
    "umax": np.maximum,
    "umin": np.minimum,
    "uinc_wrap": lambda x, y: np.where(x >= y, 0, x + 1),
    "udec_wrap": lambda x, y: np.where((x == 0) | (x > y), y, x - 1),
    "usub_cond": lambda x, y: np.where(x >= y, x - y, x),
    "usub_sat": lambda x, y: np.where(x >= y, x - y, 0),
}
LLVM_FLOAT_KINDS = {
    "fadd": np.add,
    "fsub": np.subtract,
    "fmax": np.fmax,
    "fmin": np.fmin,
    "fmaximum": np.maximum,
    "fminimum": np.minimum,
}


def _elementwise(name, element, operation, function, operands):
    """Thread t updates memory[t] with values[t], and keeps the old value there."""
    memory, values = operands
    memref = f"memref<?x{element}>"
    by_pointer = "%p" in operation
    body = f"""%v = memref.load %values[%t] : {memref}
    {"%at = arith.index_cast %t : index to i64" * by_pointer}
    {f"%p = llvm.getelementptr %m[%at] : (!llvm.ptr, i64) -> !llvm.ptr, {element}" * by_pointer}
    {operation}
    memref.store %old, %values[%t] : {memref}"""
    signature = f"%m: {'!llvm.ptr' if by_pointer else memref}, %values: {memref}"

    def check(result, olds):
        assert_same(result, function(memory, values))
        assert_same(olds, memory)

    arguments = [Pointer(memory) if by_pointer else memory, values]
    return Case(name, module(kernel(signature, body)), arguments, check, 2, COUNT // 2)


def _contended(rng, import_as):
    """A sum by a plain op and by a region, and a region that no kind matches."""
    body = """%i = memref.load %indices[%t] : memref<?xindex>
    %one = arith.constant 1.0 : f16
    %two = arith.constant 2.0 : f16
    %a = memref.atomic_rmw addf %one, %m[%i] : (f16, memref<?xf16>) -> f16
    %b = memref.generic_atomic_rmw %m[%i] : memref<?xf16> {
    ^bb0(%current: f16):
      %new = arith.addf %two, %current : f16
      memref.atomic_yield %new : f16
    }
    %c = memref.generic_atomic_rmw %other[%i] : memref<?xf16> {
    ^bb0(%current: f16):
      %more = arith.addf %current, %two : f16
      %new = arith.subf %more, %one : f16
      memref.atomic_yield %new : f16
    }"""
    signature = "%m: memref<?xf16>, %other: memref<?xf16>, %indices: memref<?xindex>"
    indices = rng.integers(0, BINS, COUNT)

    def check(sums, other, _):
        assert_same(sums, 3 * np.bincount(indices))
        assert_same(other, np.bincount(indices))

    zeros = np.zeros(BINS, np.float16)
    source = module(kernel(signature, body))
    flags = [f"--import-as={import_as}"]
    return Case(f"import as {import_as}", source, [zeros, zeros, indices], check, 3, 64, flags)


def cases(seed):
    rng = np.random.default_rng(seed)
    operands = {
        "i1": rng.random((2, COUNT)) < 0.5,
        "i32": rng.integers(-3, 4, (2, COUNT)).astype(np.uint32),
        "f32": rng.choice(np.float32([1.5, -2, 3, np.nan]), (2, COUNT)),
    }
    for element, kinds in [("i1", INTEGER_KINDS), ("i32", INTEGER_KINDS), ("f32", FLOAT_KINDS)]:
        for kind, function in kinds.items():
            op = f"%old = memref.atomic_rmw {kind} %v, %m[%t]"
            op += f" : ({element}, memref<?x{element}>) -> {element}"
            yield _elementwise(f"memref {kind} {element}", element, op, function, operands[element])

    for element, kinds in [("i32", LLVM_INTEGER_KINDS), ("f32", LLVM_FLOAT_KINDS)]:
        for kind, function in kinds.items():
            op = f"%old = llvm.atomicrmw {kind} %p, %v monotonic : !llvm.ptr, {element}"
            yield _elementwise(f"llvm {kind}", element, op, function, operands[element])

    op = """%one = arith.constant 1 : i32
    %pair = llvm.cmpxchg %p, %one, %v acq_rel acquire : !llvm.ptr, i32
    %old = llvm.extractvalue %pair[0] : !llvm.struct<(i32, i1)>"""
    yield _elementwise(
        "llvm cmpxchg", "i32", op, lambda x, y: np.where(x == 1, y, x), operands["i32"]
    )
    op = """%old = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i32
    llvm.fence seq_cst
    llvm.store %v, %p atomic release {alignment = 4} : i32, !llvm.ptr"""
    yield _elementwise("llvm load and store", "i32", op, lambda _, y: y, operands["i32"])

    for import_as in ["written", "relaxed", "accumulate"]:
        yield _contended(rng, import_as)
