"""Chooses the buffers and the statements of a random kernel."""

import random

import numpy as np

from .. import inputs
from ..case import Case, kernel, module
from ..values import NOT_ACCUMULABLE, ValueType
from . import interpreter
from .nodes import TABLE, Access, Branch, Buffer, Exit, Index, Loop, Text, emit_all, fresh

PROGRAMS = 20
NARROW_TYPES = ["i1", "i8", "i16", "i32", "f8E4M3FN", "f8E5M2", "f16", "bf16", "f32"]
# The elements that a thread has to itself, and those that a block has.
OWN, SEGMENT = 5, 37
T, THREAD, BLOCK = Index("%t"), Index("%thread"), Index("%block")
BARRIER = Text("gpu.barrier")


class Generator:
    def __init__(self, seed, target):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.grid, self.block = self.pick([1, 2, 3]), self.pick([1, 7, 32, 45, 70])
        is_narrow = target.startswith("metal") or "-f64" in target
        self.types = NARROW_TYPES + ["i64", "f64"] * (not is_narrow)
        self.has_seq_cst = not target.startswith("vulkan")
        self.buffers = [self.buffer(f"b{n}") for n in range(self.pick([1, 2, 3, 4]))]

    def chance(self, share):
        return self.random.random() < share

    def buffer(self, name):
        type_ = ValueType(self.pick(self.types))
        discipline = self.pick(["own", "total", "total", "block"])
        kinds = [kind for kind in type_.kinds if kind not in NOT_ACCUMULABLE]
        is_local = discipline == "block" and self.chance(0.5)
        size = {
            "own": OWN * self.grid * self.block,
            "total": self.pick([9, 200, 9001]),
            "block": SEGMENT * (1 if is_local else self.grid),
        }[discipline]
        offset, stride = self.pick([(0, 1), (0, 1), (1, 1), (3, 2)])
        kind = self.pick(kinds[:1] * 4 + kinds)
        return Buffer(
            name, type_, discipline, kind, self.chance(0.3), size, offset, stride, is_local
        )

    def index(self, counters, is_uniform=False):
        leaves = [BLOCK, Index(self.pick([0, 1, 4]))] + [T, THREAD, T // 8] * (not is_uniform)
        leaves += [Index(name) for name, uniform in counters if uniform or not is_uniform] * 2
        index = self.pick(leaves)
        if self.chance(0.5):
            index = index * self.pick([1, 2, 3, 64]) + self.pick(leaves)
        return index.hashed() if self.chance(0.3) else index

    def order(self, *orders):
        return self.pick(["relaxed"] * 12 + list(orders) + ["seq_cst"] * self.has_seq_cst)

    def accesses(self, counters):
        buffer = self.pick(self.buffers)
        op, kind = "rmw" if buffer.is_exact else "accumulate", buffer.kind
        base, span = Index(0), buffer.size
        scope = "device" if buffer.discipline == "total" else self.pick(["workgroup", "device"])
        if buffer.discipline == "block":
            base, span = BLOCK * (0 if buffer.is_local else SEGMENT), SEGMENT
        elif buffer.discipline == "own":
            base, span, scope = T * OWN, OWN, self.pick(["thread", scope])
            others = ["rmw", "rmw", "load", "store", "read", "write", "cmpxchg", "update"]
            op = self.pick(["accumulate"] * 6 + others)
            if op == "rmw" or self.chance(0.2):
                kinds = buffer.type.kinds
                kind = self.pick([k for k in kinds if op == "rmw" or k not in NOT_ACCUMULABLE])
        one_way = {"load": ["acquire"], "store": ["release"]}
        order = self.order(*one_way.get(op, ["acquire", "release", "acq_rel"]))
        is_seen = buffer.discipline == "own" and op not in ("accumulate", "store", "write")

        updates = op in ("rmw", "accumulate")
        count = self.pick([1, 1, 1, 2, 3, 4]) if updates else 1
        lanes = count if count > 1 and buffer.stride == 1 and self.chance(0.5) else 0
        mask = self.index(counters) if updates and self.chance(0.25) else None
        may_overhang = mask and buffer.discipline == "total"
        place = base + self.index(counters) % (span if may_overhang else span - count + 1)
        slot = self.index(counters)
        return [
            Access(buffer, op, kind, place + n, slot + n, scope, order, lanes, mask, is_seen)
            for n in self.random.sample(range(count), count)
            if n == 0 or not lanes
        ]

    def look(self, buffer):
        base = BLOCK * (0 if buffer.is_local else SEGMENT)
        read = Access(buffer, "read", "", base + THREAD % SEGMENT, Index(0), is_seen=True)
        return [BARRIER, read, BARRIER]

    def loop(self, counters, is_uniform):
        counter, step = fresh(), Index(1)
        start, end = Index(0), Index(self.pick([0, 1, 2, 4, 6]))
        shape = self.pick(["fixed", "data", "grid", "row"] if not counters else ["fixed", "data"])
        stays_uniform = shape == "fixed" or (shape == "data" and self.chance(0.5))
        if shape == "data":
            end = self.index(counters, stays_uniform).hashed() % 6
        elif shape == "grid":
            start, end, step = T, Index(self.grid * self.block * 5 + 3), Index("%all")
        elif shape == "row":
            start, end, step = THREAD, Index(self.pick([7, 75])), Index("%threads")
        body = self.statements([*counters, (counter, stays_uniform)], is_uniform and stays_uniform)
        return Loop(counter, start, end, step, body, self.chance(0.2))

    def statements(self, counters, is_uniform, depth=0):
        nodes = []
        for _ in range(self.pick([1, 1, 2, 3])):
            what = self.pick(["access"] * 5 + ["loop"] * 4 + ["branch"] * 2 + ["fence", "barrier"])
            if what == "loop" and len(counters) < 2:
                nodes.append(self.loop(counters, is_uniform))
            elif what == "branch" and depth < 1:
                stays = self.chance(0.3)
                sides = [self.statements(counters, is_uniform and stays, 1) for _ in range(2)]
                nodes.append(Branch(self.index(counters, stays) % self.pick([2, 3]), tuple(sides)))
            elif what == "fence":
                order = self.pick(["acquire", "release", "acq_rel"])
                scope = self.pick(["workgroup", "device"])
                nodes.append(Text(f"atomicx.fence scope({scope}) order({order})"))
            elif what == "barrier" and is_uniform:
                shared = [buffer for buffer in self.buffers if buffer.discipline == "block"]
                nodes += self.look(self.pick(shared)) if shared else [BARRIER]
            else:
                nodes += self.accesses(counters)
        return nodes

    def program(self):
        local = [buffer for buffer in self.buffers if buffer.is_local]
        nodes = []
        for buffer in local:
            i = Index(fresh())
            fill = Access(buffer, "write", "", i, i)
            nodes += [Loop(i.head, THREAD, Index(SEGMENT), Index("%threads"), [fill]), BARRIER]
        nodes += self.statements([], is_uniform=True) + self.statements([], is_uniform=True)
        for buffer in local:
            nodes += self.look(buffer)
        if self.chance(0.3):
            nodes += [Exit(self.index([]) % 3), *self.statements([], is_uniform=False)]
        return nodes


def _source(buffers, nodes):
    lines = [
        """%c31 = arith.constant 31 : i32
        %thread = gpu.thread_id x
        %threads = gpu.block_dim x
        %block = gpu.block_id x
        %blocks = gpu.grid_dim x
        %all = arith.muli %blocks, %threads : index"""
    ]
    emit_all(nodes, lines, {buffer: buffer.emit_view(lines) for buffer in buffers})
    declared = {True: [], False: ["%seen: memref<?xi32>"]}
    for buffer in buffers:
        declared[buffer.is_local].append(f"%{buffer.name}: {buffer.memref(is_view=False)}")
    given = [f"%{buffer.name}.in: memref<?x{buffer.type}>" for buffer in buffers]
    signature = ", ".join([*declared[False], *given, "%table: memref<?xi32>"])
    return module(kernel(signature, "\n".join(lines), workgroup=", ".join(declared[True])))


def _case(seed, target):
    generator, rng = Generator(seed, target), np.random.default_rng(seed)
    nodes, buffers = generator.program(), generator.buffers
    grid, block = generator.grid, generator.block
    table = (rng.zipf(1.3, TABLE) % 10007).astype(np.int32)
    events = interpreter.trace(nodes, table.tolist(), grid, block)
    operands = {buffer: interpreter.choose_operands(rng, buffer, events) for buffer in buffers}
    memories = {}
    for buffer in buffers:
        size, type_ = buffer.whole * (grid if buffer.is_local else 1), buffer.type
        ones = np.ones((size, 1), type_.dtype)
        memories[buffer] = ones if type_.is_float else inputs.any_bits(rng, type_, size)
    outputs = [buffer for buffer in buffers if not buffer.is_local]
    arguments = [
        np.zeros(grid * block, np.uint32),
        *(buffer.type.to_file(memories[buffer]).copy() for buffer in outputs),
        *(buffer.type.to_file(operands[buffer]) for buffer in buffers),
        table,
    ]

    def check(seen, *results):
        expected = {buffer: memory.copy() for buffer, memory in memories.items()}
        hashes = interpreter.apply(events, expected, operands, grid * block)
        for buffer, result in zip(outputs, results, strict=False):
            wrong = np.flatnonzero(buffer.type.from_file(result) != expected[buffer])
            assert not len(wrong), f"{buffer} is wrong at {wrong[:8]}"
        assert (seen == hashes).all(), f"threads {np.flatnonzero(seen != hashes)[:8]} saw wrong"

    return Case(f"random kernel {seed}", _source(buffers, nodes), arguments, check, grid, block)


def cases(target, seed):
    return (_case(seed * PROGRAMS + number, target) for number in range(PROGRAMS))
