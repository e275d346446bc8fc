"""Inputs that have broken other implementations of atomics, with the right values."""

import numpy as np

from . import limits
from .case import Case, Pointer, kernel, module
from .oracle import assert_same
from .values import ValueType

NAN, INF = np.nan, np.inf
I1, I8, I32, I64, F16, BF16, F32, F64 = map(
    ValueType, ["i1", "i8", "i32", "i64", "f16", "bf16", "f32", "f64"]
)
RELAXED = "scope(device) order(relaxed)"


def _race(name, kind, type_, memory, values, expected, at=0, mask=None, view=None):
    """Thread t applies values[t] at at[t], once as rmw and once as accumulate."""
    element = ValueType(type_.scalar, is_complex=type_.is_complex)
    values = element.to_file(np.array(values, type_.dtype))
    threads = len(values) // type_.width
    memref = base = f"memref<?x{element}>"
    body = "%at = memref.load %places[%t] : memref<?xindex>\n"
    for lane in range(type_.width):
        body += f"""%j{lane} = affine.apply affine_map<(t) -> (t * {type_.width} + {lane})>(%t)
        %v{lane} = memref.load %values[%j{lane}] : {memref}\n"""
    value, place = "%v0", "%m[%at]"
    if type_.lanes:
        lanes = ", ".join(f"%v{lane}" for lane in range(type_.lanes))
        value, body = "%v", body + f"%v = vector.from_elements {lanes} : {type_}\n"
    if view:
        offset, size, stride = view
        base = f"memref<{size}x{element}, strided<[{stride}], offset: {offset}>>"
        body += f"%view = memref.subview %m[{offset}][{size}][{stride}] : {memref} to {base}\n"
        place = "%view[%at]"
    if mask:
        body += f"%k = arith.constant dense<{mask}> : vector<{len(mask)}xi1>\n"
        place += " mask(%k)"

    def check(result, *_):
        assert_same(result.view(type_.dtype), np.array(expected, type_.dtype).ravel())

    signature = f"%m: {memref}, %values: {memref}, %places: memref<?xindex>"
    places = np.broadcast_to(np.int64(at), threads).copy()
    arguments = [element.to_file(np.array(memory, type_.dtype)), values, places]
    block = min(threads, 256)
    for op, order in [("%old = atomicx.rmw", "order(relaxed)"), ("atomicx.accumulate", "")]:
        if type_.size > 8 and type_.is_complex and order:
            continue
        line = f"{op} {kind} {value}, {place} scope(device) {order} : {type_}, {base}"
        source = module(kernel(signature, body + line))
        yield Case(f"{name}: {line}", source, arguments, check, threads // block, block)


def _program(name, arrays, body, check, grid=1, block=1, functions="", workgroup=""):
    """`arrays` maps each argument's declaration to its value."""
    source = module(kernel(", ".join(arrays), body, workgroup=workgroup), functions)
    return Case(name, source, list(arrays.values()), check, grid, block)


def _equals(*expected):
    def check(*arrays):
        for array, values in zip(arrays, expected, strict=True):
            assert_same(array, values)

    return check


def _float_order():
    for type_ in [F16, BF16, F32, F64]:
        yield from _race("negative start", "maximum", type_, [-1], range(256), [255])
        yield from _race("signed zero", "maximum", type_, [-0.0], [0.0], [0.0])
        yield from _race("signed zero", "minimum", type_, [0.0], [-0.0], [-0.0])
        # A number and a NaN of each sign, in memory and as the operand.
        memory, values = [1, -1, 1, -1, NAN, NAN, -NAN, -NAN], [NAN, NAN, -NAN, -NAN, 3, -3, 3, -3]
        for kind in ["minimum", "maximum"]:
            yield from _race("NaN wins", kind, type_, memory, values, NAN, range(8))
        for kind in ["minnum", "maxnum"]:
            numbers = [*memory[:4], *values[4:]]
            yield from _race("NaN loses", kind, type_, memory, values, numbers, range(8))
    yield from _race("many operands", "maximum", F32, [-1], range(512), [511])


def _neighbours():
    for type_ in [F16, BF16]:
        yield from _race("neighbour's zero", "add", type_, [0.0, -0.0], [1], [1, -0.0])
        yield from _race("last element", "add", type_, [0] * 9, [1], [0] * 8 + [1], at=8)
        yield from _race("only element", "add", type_, [0], [1] * 64, [64])
        yield from _race(
            "odd view", "add", type_, [-0.0] * 4, [1], [-0.0, -0.0, 1, -0.0], 1, view=(1, 2, 1)
        )
        yield from _race(
            "strided view", "add", type_, [0] * 5, [1, 2], [0, 1, 0, 2, 0], [0, 1], view=(1, 2, 2)
        )
        yield from _race(
            "lanes apart", "add", type_, [0] * 7, [1, 2], [1, 0, 0, 0, 0, 2, 0], [0, 5]
        )
        vector, mask = ValueType(type_.scalar, 4), [1, 0, 1, 0]
        yield from _race("mask in a pack", "add", vector, [0] * 4, [1] * 4, mask, mask=mask)
    yield from _race("last element", "mins", I8, [5] * 5, [255], [5] * 4 + [255], at=4)

    vector = ValueType("f32", 4)
    yield from _race(
        "masked-off subnormal", "add", vector, [0, 1e-40, 0, 0], [1] * 4, [1, 1e-40, 1, 0],
        mask=[1, 0, 1, 0],
    )  # fmt: skip
    yield from _race(
        "masked-off lanes outside", "add", vector, [0, 0], [1, 2, 3, 4], [2, 3], at=-1,
        mask=[0, 1, 1, 0],
    )  # fmt: skip
    bools = [1, 0, 1, 1, 0, 0, 0, 1]
    yield from _race("bool vector", "or", ValueType("i1", 8), [0] * 8, bools, bools)


def _arithmetic():
    yield from _race("signedness", "minu", I64, [2**63], [100], [100])
    yield from _race("loop compares bits", "mul", F32, [1], [NAN, 2], [NAN])
    yield from _race("f8 overflow", "add", ValueType("f8E4M3FN"), [448], [448], [NAN])
    yield from _race("f8 overflow", "add", ValueType("f8E5M2"), [57344], [57344], [INF])
    yield from _race("carry", "add", I64, [2**32 - 1], [1], [2**32])
    yield from _race("zero total's sign", "sub", F32, [-0.0], [0.0, -0.0], [0.0])
    wide = ValueType("f64", is_complex=True)
    yield from _race("wide complex", "add", wide, [[0, 0]], [[1, 2]] * 1024, [1024, 2048])
    for type_ in [F32, BF16]:
        yield from _race("one address", "add", type_, [0, 0], [1] * 256, [256, 0])


def _subnormals():
    """Exact adds around the size at which the native instruction stops being exact."""
    sizes = [0, 2.0**-149, 2.0**-127, 2.0**-126 - 2.0**-149, 2.0**-126, 2.0**-125]
    sizes += [2.0**-103, 2.0**-102, 2.0**-101 - 2.0**-125, 2.0**-101, 2.0**-100, 1]
    signed = np.float32([sign * size for size in sizes for sign in (1.0, -1.0)])
    memory, values = np.reshape(np.meshgrid(signed, signed), (2, -1))
    for lanes, type_ in [(1, "f32"), (4, "vector<4xf32>")]:
        load = "vector.load" if lanes > 1 else "memref.load"
        suffix = f"memref<?xf32>{f', {type_}' * (lanes > 1)}"
        yield _program(
            f"subnormals in {type_}",
            {"%m: memref<?xf32>": memory, "%values: memref<?xf32>": values},
            f"""%i = affine.apply affine_map<(t) -> (t * {lanes})>(%t)
            %v = {load} %values[%i] : {suffix}
            %old = atomicx.rmw add %v, %m[%i] {RELAXED} : {type_}, memref<?xf32>
            {load.replace("load", "store")} %old, %values[%i] : {suffix}""",
            _equals(memory + values, memory),
            block=len(memory) // lanes,
        )


def _returned_values():
    floats = {"%m: memref<2xf32>": np.float32([1, 3]), "%out: memref<2xf32>": np.zeros(2, "f4")}
    yield _program(
        "returned values",
        floats,
        f"""%c1 = arith.constant 1 : index
        %two = arith.constant 2.0 : f32
        %a = atomicx.rmw maximum %two, %m[%c0] {RELAXED} : f32, memref<2xf32>
        %b = atomicx.update %m[%c1] {RELAXED} : f32, memref<2xf32> {{
        ^bb0(%x: f32):
          %square = arith.mulf %x, %x : f32
          atomicx.yield %square : f32
        }}
        memref.store %a, %out[%c0] : memref<2xf32>
        memref.store %b, %out[%c1] : memref<2xf32>""",
        _equals([2, 9], [1, 3]),
    )
    for name, type_, memory, expected, desired, after, ok in [
        ("failing cmpxchg", "i32", np.uint32([5]), 4, 9, [5], False),
        ("cmpxchg of a byte", "i8", np.uint8([0xAA, 0xBB, 0xCC, 0xDD]), 0xAA, 0xFF,
         [0xFF, 0xBB, 0xCC, 0xDD], True),
        ("cmpxchg of NaN", "f32", np.float32([NAN]), NAN, 1, [1], True),
        ("cmpxchg of the other zero", "f16", np.float16([-0.0]), 0, 1, [-0.0], False),
    ]:  # fmt: skip
        scalar = memory.dtype.type
        yield _program(
            name,
            {
                f"%m: memref<?x{type_}>": memory,
                f"%expected: {type_}": scalar(expected),
                f"%desired: {type_}": scalar(desired),
                f"%olds: memref<{type_}>": np.zeros((), scalar),
                "%oks: memref<i1>": np.array(not ok),
            },
            f"""%old, %ok = atomicx.cmpxchg %expected, %desired, %m[%c0] scope(device)
                order(relaxed, relaxed) : {type_}, memref<?x{type_}>
            memref.store %old, %olds[] : memref<{type_}>
            memref.store %ok, %oks[] : memref<i1>""",
            _equals(after, memory[0], ok),
        )

    def check_tickets(counter, tickets):
        assert_same(counter, 512)
        assert_same(np.sort(tickets), np.arange(512))

    yield _program(
        "shared tickets",
        {"%m: memref<i32>": np.zeros((), "i4"), "%out: memref<?xi32>": np.zeros(512, "i4")},
        f"""%one = arith.constant 1 : i32
        %old = atomicx.rmw add %one, %m[] {RELAXED} : i32, memref<i32>
        memref.store %old, %out[%t] : memref<?xi32>""",
        check_tickets,
        grid=2,
        block=256,
    )


def _control_flow():
    total = {"%m: memref<f32>": np.zeros((), "f4")}
    add_one = """%one = arith.constant 1.0 : f32
    atomicx.accumulate add %one, %m[] scope(device) : f32, memref<f32>"""
    yield _program(
        "own later store",
        total,
        f"""{add_one}
        %five = arith.constant 5.0 : f32
        memref.store %five, %m[] : memref<f32>""",
        _equals(5),
    )
    yield _program(
        "only odd lanes",
        total,
        f"""%odd = arith.index_cast %t : index to i1
        scf.if %odd {{ {add_one} }}""",
        _equals(100),
        grid=2,
        block=100,
    )
    yield _program(
        "loops of different lengths",
        total,
        f"""%c7 = arith.constant 7 : index
        scf.for %i = %c0 to %t step %c7 {{ {add_one} }}""",
        _equals(sum(len(range(0, t, 7)) for t in range(70))),
        block=70,
    )
    yield _program(
        "last block finishes",
        {
            "%partials: memref<96xi32>": np.zeros(96, "i4"),
            "%done: memref<i32>": np.zeros((), "i4"),
            "%sum: memref<i32>": np.zeros((), "i4"),
        },
        f"""%one = arith.constant 1 : i32
        %last = arith.constant 95 : i32
        %mine = arith.index_cast %t : index to i32
        memref.store %mine, %partials[%t] : memref<96xi32>
        atomicx.fence scope(device) order(release)
        %before = atomicx.rmw add %one, %done[] {RELAXED} : i32, memref<i32>
        %finishes = arith.cmpi eq, %before, %last : i32
        scf.if %finishes {{
          atomicx.fence scope(device) order(acquire)
          %all = vector.load %partials[%c0] : memref<96xi32>, vector<96xi32>
          %total = vector.reduction <add>, %all : vector<96xi32> into i32
          memref.store %total, %sum[] : memref<i32>
        }}""",
        _equals(np.arange(96), 96, 96 * 95 // 2),
        grid=3,
        block=32,
    )
    yield _program(
        "a release publishes an accumulate",
        {
            **total,
            "%done: memref<i32>": np.zeros((), "i4"),
            "%short: memref<?xi1>": np.ones(128, bool),
        },
        f"""{add_one}
        %step = arith.constant 1 : i32
        %before = atomicx.rmw add %step, %done[] scope(device) order(acq_rel) : i32, memref<i32>
        %seen = atomicx.load %m[] {RELAXED} : f32, memref<f32>
        %others = arith.sitofp %before : i32 to f32
        %lacks = arith.cmpf ole, %seen, %others : f32
        memref.store %lacks, %short[%t] : memref<?xi1>""",
        _equals(128, 128, False),
        grid=2,
        block=64,
    )


def _address_forms():
    for pointer in ["!llvm.ptr", "!llvm.ptr<1>"]:
        yield _program(
            f"f16 through {pointer}",
            {f"%p: {pointer}": Pointer(np.float16([0, -0.0]))},
            f"""%one = arith.constant 1.0 : f16
            atomicx.accumulate add %one, %p scope(device) : f16, {pointer}""",
            _equals([64, -0.0]),
            block=64,
        )
    yield _program(
        "pointers as values",
        {"%slot: !llvm.ptr": Pointer(np.zeros(1, "u8")), "%p: !llvm.ptr": Pointer(np.int32([0]))},
        f"""%null = atomicx.rmw xchg %p, %slot {RELAXED} : !llvm.ptr, !llvm.ptr
        %q, %ok = atomicx.cmpxchg %p, %null, %slot scope(device) order(relaxed, relaxed)
            : !llvm.ptr, !llvm.ptr
        %seven = arith.constant 7 : i32
        atomicx.store %seven, %q {RELAXED} : i32, !llvm.ptr""",
        _equals([0], [7]),
    )
    local = "memref<3xf16, #gpu.address_space<workgroup>>"
    yield _program(
        "a generic address into either memory",
        {"%m: memref<3xf16>": np.zeros(3, "f2")},
        f"""%c2 = arith.constant 2 : index
        %zero = arith.constant 0.0 : f16
        %first = arith.cmpi eq, %t, %c0 : index
        scf.if %first {{ memref.store %zero, %local[%c2] : {local} }}
        gpu.barrier
        %cast = memref.memory_space_cast %local : {local} to memref<3xf16>
        %odd = arith.index_cast %t : index to i1
        %either = arith.select %odd, %cast, %m : memref<3xf16>
        func.call @bump(%either, %c2) : (memref<3xf16>, index) -> ()
        gpu.barrier
        scf.if %first {{
          %sum = memref.load %local[%c2] : {local}
          memref.store %sum, %m[%c0] : memref<3xf16>
        }}""",
        _equals([20, 0, 21]),
        block=41,
        workgroup=f"%local: {local}",
        functions="""
        func.func private @bump(%m: memref<3xf16>, %i: index) {
          %one = arith.constant 1.0 : f16
          atomicx.accumulate add %one, %m[%i] scope(workgroup) : f16, memref<3xf16>
          return
        }""",
    )
    table = "memref<5xi8, 3>"
    yield _program(
        "globals of the module",
        {"%out: memref<2xi8>": np.zeros(2, "i1")},
        f"""%c1 = arith.constant 1 : index
        %c4 = arith.constant 4 : index
        %three = arith.constant 3 : i8
        %near = memref.get_global @near : {table}
        %far = memref.get_global @far : memref<5xi8>
        atomicx.store %three, %near[%c4] {RELAXED} : i8, {table}
        %a = atomicx.rmw mul %three, %near[%c4] {RELAXED} : i8, {table}
        %b = atomicx.load %near[%c4] {RELAXED} : i8, {table}
        atomicx.accumulate add %b, %far[%c4] scope(device) : i8, memref<5xi8>
        %c = memref.load %far[%c4] : memref<5xi8>
        memref.store %a, %out[%c0] : memref<2xi8>
        memref.store %c, %out[%c1] : memref<2xi8>""",
        _equals([3, 14]),
        functions=f"""
        memref.global "private" @near : {table} = uninitialized
        memref.global "private" @far : memref<5xi8> = dense<[1, 2, 3, 4, 5]>""",
    )


def cases(target):
    for group in [
        _float_order,
        _neighbours,
        _arithmetic,
        _returned_values,
        _control_flow,
        _address_forms,
    ]:
        yield from group()
    if not limits.flushes(target, F32):
        yield from _subnormals()
