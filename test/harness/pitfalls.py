"""Ordinary ops that upstream's folds and lowerings get wrong."""

import numpy as np

from .plain import COUNT, map_case


def _control_flow():
    t = np.arange(COUNT, dtype=np.int32)
    body = """%r, %copy = scf.while (%i = %x) : (i32) -> (i32, i32) {
      %more = arith.cmpi slt, %i, %y : i32
      %next = scf.if %more -> i32 {
        %again = memref.load %ys[%t] : memref<?xi32>
        %sum = arith.addi %i, %again : i32
        scf.yield %sum : i32
      } else { scf.yield %i : i32 }
      scf.condition(%more) %next, %next : i32, i32
    } do {
    ^bb0(%a: i32, %b: i32):
      %both = arith.addi %a, %b : i32
      scf.yield %both : i32
    }"""
    yield map_case("a loop's value passed twice", "i32", body, t, t + 1, 4 * t + 2)

    body = """%key = arith.index_cast %x : i64 to index
    %r = scf.index_switch %key -> i64
    case 1 { scf.yield %y : i64 }
    default { scf.yield %x : i64 }"""
    keys = (t.astype(np.int64) % 3 << 32) + 1
    yield map_case("a wide switch", "i64", body, keys, keys + 6, np.where(keys == 1, 7, keys))

    for op, apply in [("remui", np.mod), ("remsi", np.mod), ("floordivsi", np.floor_divide)]:
        body = f"""%zero = arith.constant 0 : i32
        %one = arith.constant 1 : i32
        %r = scf.for %i = %zero to %y step %one iter_args(%sum = %x) -> i32 : i32 {{
          %part = arith.{op} %x, %y : i32
          %next = arith.addi %sum, %part : i32
          scf.yield %next : i32
        }}"""
        expected = t + t % 3 * apply(t, np.maximum(t % 3, 1))
        yield map_case(f"{op} by zero in a loop of no turns", "i32", body, t, t % 3, expected)

    for type_, start, end, step in [("i8", -100, 100, 10), ("i32", -2 * 10**9, 2 * 10**9, 10**8)]:
        body = f"""%start = arith.constant {start} : {type_}
        %end = arith.constant {end} : {type_}
        %step = arith.constant {step} : {type_}
        %r = scf.for %i = %start to %end step %step iter_args(%sum = %x) -> i32 : {type_} {{
          %next = arith.addi %sum, %y : i32
          scf.yield %next : i32
        }}"""
        turns = len(range(start, end, step))
        yield map_case(f"a loop across most of {type_}", "i32", body, t, t, t + turns * t)


def _integers():
    t = np.arange(COUNT, dtype=np.int64) * 50
    for cast, dtype in [("index_cast", np.int8), ("index_castui", np.uint8)]:
        body = f"""%byte = arith.{cast} %x : index to i8
        %r = arith.{cast} %byte : i8 to index"""
        yield map_case(f"{cast} through a byte", "index", body, t, t, t.astype(dtype))

    for dtype in [np.int32, np.int64]:
        x, y = np.full(COUNT, np.iinfo(dtype).min, dtype), np.arange(COUNT, dtype=dtype) + 1
        body = "%r = arith.remsi %x, %y : TYPE"
        yield map_case("the least integer's rest", f"i{8 * x.itemsize}", body, x, y, np.fmod(x, y))

    body = """%pair = vector.from_elements %x, %y : vector<2xi64>
    %square = vector.broadcast %pair : vector<2xi64> to vector<2x2xi64>
    %ys2 = vector.broadcast %y : i64 to vector<2x2xi64>
    %all = arith.divsi %square, %ys2 : vector<2x2xi64>
    %r = vector.extract %all[1, 0] : i64 from vector<2x2xi64>"""
    yield map_case("dividing a matrix", "i64", body, t, t % 7 + 1, t // (t % 7 + 1))


def _floats():
    x = np.arange(COUNT, dtype=np.float32) - 12
    body = """%low = arith.negf %y : f32
    %r = math.clampf %x to [%low, %y] : f32"""
    yield map_case("clampf", "f32", body, x, np.full_like(x, 5), np.clip(x, -5, 5))

    body = """%all = vector.broadcast %x : f32 to vector<4xf32>
    %r = vector.reduction <add>, %all : vector<4xf32> into f32"""
    yield map_case("a sum of zeros", "f32", body, -x, x, -x * 4)

    body = """%odd = arith.constant 16777217 : i32
    %r = math.fpowi %x, %odd : f32, i32"""
    yield map_case("a large odd power", "f32", body, np.sign(x), x, np.sign(x))

    # Just above a tie, by a bit that f32 would lose.
    ties = (0x4040 + 0x80 * np.arange(COUNT, dtype=np.int32)) << 16
    for cast, sign in [("sitofp", -1), ("uitofp", 1)]:
        body = f"""%narrow = arith.{cast} %x : i32 to bf16
        %wide = arith.extf %narrow : bf16 to f32
        %r = arith.fptosi %wide : f32 to i32"""
        expected = sign * (ties + 0x400000)
        yield map_case(f"{cast} to bf16", "i32", body, sign * (ties + 1), ties, expected)


def _folds():
    t = np.arange(COUNT, dtype=np.int32)
    body = """%pair = vector.from_elements %x, %y : vector<2x1xi32>
    %cube = vector.broadcast %pair : vector<2x1xi32> to vector<2x2x1xi32>
    %square = vector.shape_cast %cube : vector<2x2x1xi32> to vector<2x2xi32>
    %swapped = vector.shuffle %square, %square [3, 0] : vector<2x2xi32>, vector<2x2xi32>
    %r = vector.extract %swapped[1, 1] : i32 from vector<2x2xi32>"""
    yield map_case("reshaping a broadcast", "i32", body, t, -t, -t)

    body = """%part = vector.broadcast %y : i32 to vector<2x1xi32>
    %rest = vector.broadcast %x : i32 to vector<2x2xi32>
    %whole = vector.insert_strided_slice %part, %rest {offsets = [0, 1], strides = [1, 1]}
      : vector<2x1xi32> into vector<2x2xi32>
    %row = vector.extract_strided_slice %whole {offsets = [0], sizes = [1], strides = [1]}
      : vector<2x2xi32> to vector<1x2xi32>
    %r = vector.extract %row[0, 0] : i32 from vector<1x2xi32>"""
    yield map_case("a row of a patched matrix", "i32", body, t, -t, t)

    cube, flat = (
        f"memref<{shape}xi32, strided<{strides}, offset: ?>>"
        for shape, strides in [("?x?x?x?", "[?, ?, ?, ?]"), ("1x?", "[?, ?]")]
    )
    body = f"""%n = memref.dim %ys, %c0 : memref<?xi32>
    %cube = memref.reinterpret_cast %ys to offset: [%c0], sizes: [%c1, %n, %c1, %c1],
      strides: [%n, %c1, %n, %n] : memref<?xi32> to {cube}
    %flat = memref.subview %cube[0, 0, 0, 0] [1, %n, 1, 1] [1, 1, 1, 1] : {cube} to {flat}
    %r = memref.load %flat[%c0, %t] : {flat}"""
    yield map_case("dropping some dimensions of size 1", "i32", body, t, -t, -t)

    rows = "memref<?xi32, strided<[?], offset: ?>>"
    body = f"""%n = memref.dim %ys, %c0 : memref<?xi32>
    %square = memref.reinterpret_cast %ys to offset: [0], sizes: [1, %n, 1], strides: [%n, 1, %n]
      : memref<?xi32> to memref<1x?x1xi32, strided<[?, 1, ?]>>
    %part = memref.subview %square[0, %t, 0] [1, %c1, 1] [%c1, %c1, %c1]
      : memref<1x?x1xi32, strided<[?, 1, ?]>> to {rows}
    %r = memref.load %part[%c0] : {rows}"""
    yield map_case("a size that is a constant 1", "i32", body, t, -t, -t)

    body = """%n = memref.dim %ys, %c0 : memref<?xi32>
    %on = vector.create_mask %c1, %c1 : vector<1x1xi1>
    %column = memref.expand_shape %ys [[0, 1]] output_shape [%n, 1]
      : memref<?xi32> into memref<?x1xi32>
    %one = vector.mask %on {
      vector.transfer_read %column[%c1, %c0], %x {in_bounds = [true, true]}
        : memref<?x1xi32>, vector<1x1xi32>
    } : vector<1x1xi1> -> vector<1x1xi32>
    %start = vector.broadcast %x : i32 to vector<1x1xi32>
    %sum = vector.multi_reduction <add>, %one, %start [] : vector<1x1xi32> to vector<1x1xi32>
    %r = vector.extract %sum[0, 0] : i32 from vector<1x1xi32>"""
    yield map_case("a full mask, and a sum over no dimension", "i32", body, t, t + 7, t + 8)

    x = t.astype(np.float32) - 12
    body = """%a = complex.create %x, %x : complex<f32>
    %b = complex.create %y, %y : complex<f32>
    %less = complex.sub %a, %b : complex<f32>
    %back = complex.add %less, %b : complex<f32>
    %r = complex.re %back : complex<f32>"""
    yield map_case("a complex sum that rounds", "f32", body, x, x + 1e10, abs(0 * x))

    body = """%zero = arith.constant 0.0 : f32
    %r = math.atan2 %zero, %zero : f32"""
    yield map_case("the angle of the origin", "f32", body, x, x, abs(0 * x))


def _for_llvm():
    t = np.arange(COUNT, dtype=np.int64)
    body = """%less = index.sub %x, %y
    %below = index.cmp ult(%less, %c0)
    %r = arith.select %below, %x, %y : index"""
    yield map_case("comparing a difference", "index", body, t, t + 2, t + 2)

    x = np.float32([np.inf, -np.inf, -3, 0, 3] * (COUNT // 5))
    for kind in ["minimumf", "maximumf"]:
        body = f"""%pair = vector.from_elements %x, %y : vector<2xf32>
        %on = vector.create_mask %c1 : vector<2xi1>
        %r = vector.mask %on {{
          vector.reduction <{kind}>, %pair : vector<2xf32> into f32
        }} : vector<2xi1> -> f32"""
        yield map_case(f"a masked {kind}", "f32", body, x, -x, x)

    body = """%one = vector.broadcast %x : i64 to vector<1x1xi64>
    %start = vector.broadcast %y : i64 to vector<1xi64>
    %on = vector.create_mask %c1, %t : vector<1x1xi1>
    %sums = vector.mask %on {
      vector.multi_reduction <add>, %one, %start [1] : vector<1x1xi64> to vector<1xi64>
    } : vector<1x1xi1> -> vector<1xi64>
    %r = vector.extract %sums[0] : i64 from vector<1xi64>"""
    yield map_case("a masked sum of one lane", "i64", body, t + 5, t, t + (t > 0) * (t + 5))

    pick = """
    func.func private @pick(%x: i32, %at: index, %from: index) -> i32 {
      %first = memref.alloca() : memref<1024xi32>
      %second = memref.alloca() : memref<1024xi32>
      %which = arith.trunci %x : i32 to i1
      %own = arith.select %which, %first, %second : memref<1024xi32>
      memref.store %x, %own[%at] : memref<1024xi32>
      %r = memref.load %own[%from] : memref<1024xi32>
      return %r : i32
    }"""
    body = """%turns = arith.constant 3000 : index
    %from = arith.index_cast %y : i32 to index
    %r = scf.for %i = %c0 to %turns step %c1 iter_args(%sum = %x) -> i32 {
      %same = func.call @pick(%y, %t, %from) : (i32, index, index) -> i32
      %next = arith.addi %sum, %same : i32
      scf.yield %next : i32
    }"""
    words = t.astype(np.int32)
    yield map_case("private buffers in each call", "i32", body, words, words, 3001 * t, pick)

    body = """%cube = memref.reinterpret_cast %ys to offset: [0], sizes: [2, 2, 2],
      strides: [4, 2, 1] : memref<?xi64> to memref<2x2x2xi64>
    %on = arith.constant dense<[[true, true], [false, false]]> : vector<2x2xi1>
    %all = vector.transfer_read %cube[%c0, %c1, %c0], %x, %on
      {permutation_map = affine_map<(a, b, c) -> (c, a)>} : memref<2x2x2xi64>, vector<2x2xi64>
    %r = vector.extract %all[1, 0] : i64 from vector<2x2xi64>"""
    yield map_case("a masked transfer that skips a dimension", "i64", body, -t, t, [3] * COUNT)

    for width in [1, 4]:
        body = f"""%base = arith.trunci %x : i64 to i{width}
        %exponent = arith.trunci %y : i64 to i{width}
        %power = math.ipowi %base, %exponent : i{width}
        %r = arith.extsi %power : i{width} to i64"""
        expected = [-1 if width == 1 else 0] * COUNT
        yield map_case(f"ipowi of i{width}", "i64", body, t * 0 - 7, t * 0 - 7, expected)


def cases(target):
    for group in [_control_flow, _integers, _floats, _folds]:
        yield from group()
    if not target.startswith(("vulkan", "opencl", "metal")):
        yield from _for_llvm()
