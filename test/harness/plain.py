"""The ordinary code around atomics: arithmetic, control flow and reductions."""

from dataclasses import replace

import numpy as np

from . import inputs
from .case import Case, kernel, module
from .oracle import assert_same
from .values import ValueType

COUNT = 25


def map_case(name, element, body, x, y, expected, functions=""):
    """Thread t turns %x and %y, which are x[t] and y[t], into %r."""
    memref = f"memref<?x{element}>"
    body = f"""%c1 = arith.constant 1 : index
    %x = memref.load %xs[%t] : {memref}
    %y = memref.load %ys[%t] : {memref}
    {body}
    memref.store %r, %xs[%t] : {memref}""".replace("TYPE", element)
    source = module(kernel(f"%xs: {memref}, %ys: {memref}", body), functions)

    def check(result, _):
        assert_same(result, np.array(expected, result.dtype))

    return Case(f"{name} on {element}", source, [x, y], check, block=COUNT)


def _extended_arithmetic():
    for type_ in map(ValueType, ["i8", "i32", "i64"]):
        edges, width = inputs.edge_values(type_) * type_.dtype.type(3), 8 * type_.size
        x, y = np.reshape(np.meshgrid(edges, ~edges), (2, -1))
        for op, dtype in [("mului", type_.dtype), ("mulsi", f"i{type_.size}")]:
            pairs = zip(x.view(dtype).tolist(), y.view(dtype).tolist(), strict=True)
            high = [(a * b >> width) % 2**width for a, b in pairs]
            body = f"%low, %r = arith.{op}_extended %x, %y : TYPE"
            yield map_case(op, str(type_), body, x, y, high)
        body = """%sum, %carry = arith.addui_extended %x, %y : TYPE, i1
        %one = arith.constant 1 : TYPE
        %none = arith.constant 0 : TYPE
        %r = arith.select %carry, %one, %none : TYPE"""
        yield map_case("carry", str(type_), body, x, y, x + y < x)
    yield map_case("carry", "index", body, x, y, x + y < x)


def _floats():
    x, y = np.reshape(np.meshgrid(*[np.float32([1, np.nan, np.inf, 0, -2])] * 2), (2, -1))
    unordered = np.isnan(x) | np.isnan(y)
    for predicate, expected in [
        ("uno", unordered),
        ("ord", ~unordered),
        ("true", x.size * [1]),
        ("false", x.size * [0]),
    ]:
        body = f"%is = arith.cmpf {predicate}, %x, %y : f32\n%r = arith.uitofp %is : i1 to f32"
        yield map_case(predicate, "f32", body, x, y, expected)
    x = np.arange(COUNT, dtype=np.int32) + 2**24
    body = "%f = arith.sitofp %x : i32 to f32\n%r = arith.fptosi %f : f32 to i32"
    yield map_case("rounding to f32 and back", "i32", body, x, x, x.astype(np.float32))


def _control_flow():
    t = np.arange(COUNT, dtype=np.int32)
    x, y = t + 10, t % 3
    for form in ["", "unsigned"]:
        body = f"""%r = scf.for {form} %i = %c0 to %t step %c1 iter_args(%sum = %x) -> i32 {{
          %next = arith.addi %sum, %y : i32
          scf.yield %next : i32
        }}"""
        yield map_case(f"{form} loop of no turns", "i32", body, x, y, x + t * y)

    smaller = """
    func.func private @smaller(%a: i32, %b: i32) -> i32 {
      %less = arith.cmpi slt, %a, %b : i32
      cf.cond_br %less, ^first, ^second
    ^first: return %a : i32
    ^second: return %b : i32
    }"""
    body = "%r = func.call @smaller(%x, %y) : (i32, i32) -> i32"
    yield map_case("a call", "i32", body, t, 20 - t, np.minimum(t, 20 - t), smaller)

    other = kernel("%m: memref<?xindex>", "memref.store %t, %m[%t] : memref<?xindex>", "other")
    yield map_case("two kernels", "i32", "%r = arith.addi %x, %y : i32", x, y, x + y, other)

    types = "memref<?xi32>, memref<?xi32>, index"
    body = f"""%end:3 = scf.while (%a = %ys, %b = %xs, %i = %c0) : ({types}) -> ({types}) {{
      %more = arith.cmpi slt, %i, %t : index
      scf.condition(%more) %a, %b, %i : {types}
    }} do {{
    ^bb0(%a: memref<?xi32>, %b: memref<?xi32>, %i: index):
      %next = arith.addi %i, %c1 : index
      scf.yield %b, %a, %next : {types}
    }}
    %r = memref.load %end#0[%t] : memref<?xi32>"""
    yield map_case("swapping memrefs", "i32", body, x, y, np.where(t % 2, x, y))


def _reduced():
    x, y = np.arange(COUNT, dtype=np.int32), np.full(COUNT, 9, np.int32)
    body = """%low = arith.cmpi slt, %x, %y : i32
    scf.if %low { memref.store %x, %ys[%t] : memref<?xi32> }
    gpu.barrier
    scf.if %low { memref.store %y, %ys[%t] : memref<?xi32> }
    %r = memref.load %ys[%t] : memref<?xi32>"""
    yield map_case("a barrier between two like branches", "i32", body, x, y, y)

    body = """%bytes = memref.alloca() : memref<4xi8>
    %word = memref.view %bytes[%c0][] : memref<4xi8> to memref<i32>
    memref.store %x, %word[] : memref<i32>
    %low = arith.cmpi slt, %x, %y : i32
    %byte = arith.trunci %y : i32 to i8
    scf.if %low { memref.store %byte, %bytes[%c1] : memref<4xi8> }
    %r = memref.load %word[] : memref<i32>"""
    yield map_case("a byte of a private word", "i32", body, x, y, x + (x < 9) * 0x900)

    body = """%step = arith.constant 2 : i8
    %r = scf.for %i = %x to %y step %step iter_args(%sum = %y) -> i8 : i8 {
      %next = arith.addi %sum, %i : i8
      scf.yield %next : i8
    }"""
    starts = x.astype(np.int8) - 12
    sums = [9 + sum(range(start, 9, 2)) for start in starts.tolist()]
    yield map_case("a narrow counter", "i8", body, starts, y.astype(np.int8), sums)


def _reductions():
    by_region = """uniform {
    ^bb0(%a: TYPE, %b: TYPE):
      %ab = arith.addi %a, %b : TYPE
      gpu.yield %ab : TYPE
    }"""
    for element, dtype, kind, how, apply in [
        ("i32", np.int32, "add", "uniform {}", np.sum),
        ("i32", np.int32, "", by_region, np.sum),
        ("i8", np.int8, "maxsi", "uniform {}", np.max),
        ("f32", np.float32, "minimumf", "uniform {}", np.min),
    ]:
        # Each turn reduces other values, so none may see another's total.
        body = f"""%c3 = arith.constant 3 : index
        %r, %rest = scf.for %i = %c0 to %c3 step %c1 iter_args(%u = %x, %v = %y) -> (TYPE, TYPE) {{
          %total = gpu.all_reduce {kind} %u {how} : (TYPE) -> TYPE
          scf.yield %v, %total : TYPE, TYPE
        }}"""
        for block in [1, 5, 160]:
            x, y = np.random.default_rng(block).integers(-99, 99, (2, block)).astype(dtype)
            name = f"all_reduce {kind or 'by a region'} over {block}"
            yield replace(map_case(name, element, body, x, y, [apply(y)] * block), block=block)


def cases():
    groups = [_extended_arithmetic, _floats, _control_flow, _reduced, _reductions]
    for group in groups:
        yield from group()
