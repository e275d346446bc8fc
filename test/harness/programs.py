"""Random kernels that give the combining passes every shape that they look for.

Each has a loop nest that accumulates into a matrix. Some also have what must stop
an optimisation: a barrier, a release, a read or a store of the total, an early exit.
"""

from dataclasses import dataclass

import numpy as np

from . import inputs, limits, oracle
from .case import Case, kernel, module
from .values import ValueType

PROGRAMS = 60
KINDS = {
    "i1": ["xor", "or"],
    "i8": ["add", "mins", "xor"],
    "i16": ["sub", "maxu"],
    "i32": ["add", "mul"],
    "i64": ["add", "maxs"],
    "f8E4M3FN": ["maximum"],
    "f16": ["add", "sub", "minnum"],
    "bf16": ["add", "maximum"],
    "f32": ["add", "sub", "minimum"],
    "f64": ["add"],
}
# How a thread covers a row: its loop over %j, and the columns of one iteration.
WALKS = {
    "scatter": ("%c0 to %c1 step %c1", 1),
    "coalesced": ("%thread to %width step %threads", 1),
    "unrolled": ("%c0 to %width step %c4", 4),
    "short loop": ("%c0 to %c4 step %c1", 1),
}


@dataclass
class Program:
    type: ValueType
    kind: str
    walk: str
    static: bool
    padded: bool
    barrier: bool
    early_exit: bool
    while_loop: bool
    rows: int
    width: int
    grid: int
    block: int

    def source(self, count):
        element = self.type.element
        shape = f"{self.rows}x{self.width}" if self.static else "?x?"
        whole = memref = f"memref<{shape}x{element}>"
        view, base = "", "%m"
        if self.padded:
            whole, base = f"memref<?x?x{element}>", "%view"
            memref = f"memref<{self.rows}x{self.width}x{element}, strided<[?, 1], offset: ?>>"
            view = f"""%view = memref.subview %m[1, 1][{self.rows}, {self.width}][1, 1]
                : {whole} to {memref}"""

        loop, columns = WALKS[self.walk]
        updates = "".join(
            f"""%j{n} = affine.apply affine_map<(j) -> (j + {n})>(%j)
            %v{n} = memref.load %values[%i, %j{n}] : memref<?x?x{element}>
            atomicx.accumulate {self.kind} %v{n}, {base}[%row, %j{n}] scope(device)
                : {element}, {memref}\n"""
            for n in [2, 0, 3, 1]
            if n < columns
        )
        step = f"""%row = memref.load %rows[%i] : memref<?xindex>
        %acts = arith.cmpi sge, %row, %c0 : index
        scf.if %acts {{ scf.for %j = {loop} {{ {updates} }} }}
        {"gpu.barrier" * self.barrier}"""

        first, stride = ("%block", "%blocks") if self.walk == "coalesced" else ("%t", "%all")
        nest = f"scf.for %i = {first} to %count step {stride} {{ {step} }}"
        if self.while_loop:
            nest = f"""%end = scf.while (%next = {first}) : (index) -> index {{
              %more = arith.cmpi slt, %next, %count : index
              scf.condition(%more) %next : index
            }} do {{
            ^bb0(%i: index):
              {step}
              %after = arith.addi %i, {stride} : index
              scf.yield %after : index
            }}"""
        if self.early_exit:
            nest = f"""%idle = arith.cmpi eq, %thread, %c1 : index
            cf.cond_br %idle, ^exit, ^work
            ^exit: gpu.return
            ^work: {nest}"""
        body = f"""%c1 = arith.constant 1 : index
        %c4 = arith.constant 4 : index
        %count = arith.constant {count} : index
        %width = arith.constant {self.width} : index
        %thread = gpu.thread_id x
        %threads = gpu.block_dim x
        %block = gpu.block_id x
        %blocks = gpu.grid_dim x
        %all = arith.muli %blocks, %threads : index
        {view}
        {nest}"""
        signature = f"%m: {whole}, %rows: memref<?xindex>, %values: memref<?x?x{element}>"
        return module(kernel(signature, body))


def _choose_rows(rng, program, count):
    distribution = rng.choice(["uniform", "zipf", "sorted", "single"])
    rows = {
        "zipf": (rng.zipf(1.2, count) - 1) % program.rows,
        "single": np.full(count, program.rows - 1),
    }.get(distribution, rng.integers(0, program.rows, count))
    rows = np.sort(rows) if distribution == "sorted" else rows
    return np.where(rng.random(count) < rng.choice([0, 0.3]), -1, rows)


def _random_case(rng, number, target):
    scalar, walk = rng.choice(list(KINDS)), rng.choice(list(WALKS))
    type_ = ValueType(str(scalar))
    static, padded, barrier, early_exit, while_loop = rng.random(5) < [0.3, 0.3, 0.1, 0.1, 0.2]
    width = {"scatter": 1, "coalesced": rng.choice([7, 64, 75]), "unrolled": 8}.get(walk, 4)
    program = Program(
        type_, str(rng.choice(KINDS[scalar])), str(walk), bool(static), bool(padded),
        bool(barrier and not early_exit), bool(early_exit), bool(while_loop),
        int(rng.choice([1, 9, 300, 5000])), int(width), int(rng.integers(1, 4)),
        int(rng.choice([1, 19, 32, 70])),
    )  # fmt: skip
    workers = program.grid * (1 if walk == "coalesced" else program.block)
    count = workers * int(rng.choice([1, 5, 30 if walk == "coalesced" else 12]))
    rows = _choose_rows(rng, program, count)

    items, columns = np.indices((count, width))
    acts = rows[items] >= 0
    if program.early_exit:
        acts &= (columns if walk == "coalesced" else items) % program.block != 1
    margin = int(program.padded)
    shape = (program.rows + 2 * margin, width + 3 * margin)
    places = np.ravel_multi_index((rows[items].clip(0) + margin, columns + margin), shape).ravel()
    size = shape[0] * shape[1]
    operands = inputs.exact_operands(rng, type_, program.kind, np.append(np.arange(size), places))
    if limits.flushes(target, type_):
        operands = inputs.without_subnormals(operands)
    initial, values = operands[:size], operands[size:]

    def check(memory, *_):
        expected = oracle.total(
            program.kind, type_, initial, places[acts.ravel()], values[acts.ravel()]
        )
        oracle.assert_totals(program.kind, type_, type_.from_file(memory), expected)

    arguments = [
        type_.to_file(initial).reshape(shape),
        rows,
        type_.to_file(values).reshape(count, width),
    ]
    flags = [f"--workgroup-budget={rng.choice([200, 3000, 32768])}"]
    name = f"program {number}: {program}"
    return Case(name, program.source(count), arguments, check, program.grid, program.block, flags)


def _observed(name, inside, after, check):
    """Each thread adds 1 to its own element eight times, and then looks."""
    body = f"""%c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %one = arith.constant 1 : i32
    %own = memref.load %places[%t] : memref<?xindex>
    scf.for %i = %c0 to %c8 step %c1 {{
      %at = memref.load %places[%t] : memref<?xindex>
      atomicx.accumulate add %one, %m[%at] scope(device) : i32, memref<?xi32>
      {inside}
    }}
    {after}"""
    signature = "%m: memref<?xi32>, %places: memref<?xindex>, %seen: memref<?xi32>, %n: memref<i32>"
    arguments = [
        np.zeros(96, np.int32),
        np.arange(96),
        np.zeros(96, np.int32),
        np.zeros((), np.int32),
    ]
    return Case(name, module(kernel(signature, body)), arguments, check, 2, 48)


def _observers(target):
    def look(place):
        return f"""%x = atomicx.load %m[{place}] scope(device) order(relaxed) : i32, memref<?xi32>
        memref.store %x, %seen[%t] : memref<?xi32>"""

    def sees(expected):
        return lambda _m, _places, seen, _n: oracle.assert_same(seen, expected)

    yield _observed("own read in the loop", look("%at"), "", sees(8))
    yield _observed("own read after the loop", "", look("%own"), sees(8))
    yield _observed(
        "own read through a view",
        """%view = memref.subview %m[%at][1][1]
            : memref<?xi32> to memref<i32, strided<[], offset: ?>>
        %x = memref.load %view[] : memref<i32, strided<[], offset: ?>>
        memref.store %x, %seen[%t] : memref<?xi32>""",
        "",
        sees(8),
    )
    yield _observed(
        "another kind in the loop",
        """%two = arith.constant 2 : i32
        atomicx.accumulate mul %two, %m[%at] scope(device) : i32, memref<?xi32>""",
        look("%own"),
        sees(510),
    )
    neighbour = "%other = arith.xori %t, %c1 : index\n" + look("%other")
    yield _observed("a barrier after the loop", "", "gpu.barrier\n" + neighbour, sees(8))

    def last_sees_all(_m, _places, seen, _n):
        assert seen.max() == 96 * 8

    yield _observed(
        "a release after the loop",
        "",
        """%last = arith.constant 95 : i32
        %ticket = atomicx.rmw add %one, %n[] scope(device) order(acq_rel) : i32, memref<i32>
        %finishes = arith.cmpi eq, %ticket, %last : i32
        scf.if %finishes {
          %all = vector.load %m[%c0] : memref<?xi32>, vector<96xi32>
          %sum = vector.reduction <add>, %all : vector<96xi32> into i32
          memref.store %sum, %seen[%t] : memref<?xi32>
        }""",
        last_sees_all,
    )
    # There, a thread that waits for another of its block may wait for ever.
    if target.startswith(("vulkan", "opencl", "metal")):
        return
    # A barrier after the loop would keep the first thread from ever signalling.
    yield _observed(
        "a thread waits in the loop",
        """%waits = arith.cmpi eq, %t, %c1 : index
        scf.if %waits {
          scf.while : () -> () {
            %flag = atomicx.load %n[] scope(device) order(relaxed) : i32, memref<i32>
            %unset = arith.cmpi ne, %flag, %one : i32
            scf.condition(%unset)
          } do { scf.yield }
        }""",
        f"""%signals = arith.cmpi eq, %t, %c0 : index
        scf.if %signals {{
          atomicx.store %one, %n[] scope(device) order(relaxed) : i32, memref<i32>
        }}
        {look("%own")}""",
        sees(8),
    )


def _masked_beyond_the_row():
    """Odd lanes are switched off, at indices that give the even lanes' address."""
    view = "memref<4x6xf32, strided<[8, 1]>>"
    body = f"""%c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %ones = arith.constant dense<1.0> : vector<2xf32>
    %view = memref.subview %m[0, 0][4, 6][1, 1] : memref<4x8xf32> to {view}
    scf.for %i = %c0 to %c8 step %c1 {{
      %row = memref.load %rows[%t] : memref<?xindex>
      %on = arith.index_cast %row : index to i1
      %column = arith.select %on, %c0, %c8 : index
      %mask = vector.broadcast %on : i1 to vector<2xi1>
      atomicx.accumulate add %ones, %view[%row, %column] mask(%mask) scope(device)
          : vector<2xf32>, {view}
    }}"""
    expected = np.zeros((4, 8), np.float32)
    source = module(kernel("%m: memref<4x8xf32>, %rows: memref<?xindex>", body))
    arguments = [expected.copy(), 1 - np.arange(64) % 2]
    expected[1, :2] = 32 * 8

    def check(memory, _):
        oracle.assert_same(memory, expected)

    return Case("masked beyond the row", source, arguments, check, block=64)


def cases(target, seed):
    yield from _observers(target)
    yield _masked_beyond_the_row()
    for number in range(PROGRAMS):
        yield _random_case(np.random.default_rng([seed, number]), number, target)
