"""The conformance matrix: each op and kind on each type, under contention."""

import itertools
import re
import zlib
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import numpy as np

from . import inputs, limits, oracle
from .case import Case, kernel, module
from .values import CORE_TYPES, NOT_ACCUMULABLE, OTHER_TYPES, ValueType, bits

# The last subgroup of each block is partial.
BLOCKS, THREADS = 5, 80
COUNT = BLOCKS * THREADS
SPACES = ["global", "workgroup"]
# Global memory again, with a few threads in a loop. It is small enough for a
# copy in workgroup memory, or else so large that it needs a table.
LOOPS = ["small", "large"]
LOOP_BLOCKS, LOOP_THREADS = 2, 40
REFUSALS = Path(__file__).with_name("refusals.txt")


@dataclass(frozen=True)
class Cell:
    op: str
    kind: str | None
    type: ValueType
    masked: bool = False

    def __str__(self):
        return " ".join(filter(None, [self.op, self.kind, str(self.type)]))

    @property
    def lanes_are_separate(self):
        return self.op in ("rmw", "accumulate")

    @property
    def segment(self):
        """The elements of one block's memory. Odd, so that it ends inside a word."""
        return 9 * self.type.width + 20 + self.type.width % 2 - 1

    def traits(self):
        """What a sample of the cells must cover."""
        return (self.op, self.kind), self.type

    def is_refused_on(self, target):
        for line in REFUSALS.read_text().splitlines():
            if line and not line.startswith("#"):
                cells, targets, _ = line.split(" | ")
                is_listed = any(fnmatch(target, each) for each in targets.split())
                if is_listed and re.fullmatch(cells, str(self)):
                    return True
        return False


def _update_cells(type_, masked=False):
    for kind in type_.kinds:
        yield Cell("rmw", kind, type_, masked)
        if kind not in NOT_ACCUMULABLE:
            yield Cell("accumulate", kind, type_, masked)


def core_cells():
    """The 138 exact cells, and the 102 of them that are also an accumulate."""
    for type_ in CORE_TYPES:
        yield from _update_cells(type_)
        yield Cell("cmpxchg", None, type_)


def other_cells():
    """The other types and ops, and masks."""
    for type_ in OTHER_TYPES:
        yield from _update_cells(type_, masked=type_.width > 3)
    for type_ in CORE_TYPES + OTHER_TYPES:
        first_kinds = list(_update_cells(type_, type_ in CORE_TYPES))[:2]
        if type_ in CORE_TYPES or type_.width > 3:
            yield from first_kinds
        if type_.size in (1, 2, 4, 8, 16):
            yield Cell("store", None, type_)
            yield Cell("update", None, type_)
            if type_ in OTHER_TYPES:
                yield Cell("cmpxchg", None, type_)


def accumulate_cells():
    return (cell for cell in [*core_cells(), *other_cells()] if cell.op == "accumulate")


def _move(verb, name, buffer, element, lanes):
    """Loads or stores this thread's value, one element at a time."""
    memref = f"memref<?x{element}>"
    if not lanes:
        if verb == "load":
            return f"%{name} = memref.load {buffer}[%t] : {memref}\n"
        return f"memref.store %{name}, {buffer}[%t] : {memref}\n"
    vector = f"vector<{lanes}x{element}>"
    names = [f"%{name}.{lane}" for lane in range(lanes)]
    text = ""
    for lane, part in enumerate(names):
        text += f"{part}.at = affine.apply affine_map<(t) -> (t * {lanes} + {lane})>(%t)\n"
        if verb == "load":
            text += f"{part} = memref.load {buffer}[{part}.at] : {memref}\n"
        else:
            text += f"{part} = vector.extract %{name}[{lane}] : {element} from {vector}\n"
            text += f"memref.store {part}, {buffer}[{part}.at] : {memref}\n"
    if verb == "load":
        text += f"%{name} = vector.from_elements {', '.join(names)} : {vector}\n"
    return text


def _update_kind(type_):
    """The kind that the region of `update` applies twice, and its op."""
    if type_.is_complex:
        return "add", "complex.add"
    if type_.is_float:
        return "add", "arith.addf"
    return ("or", "arith.ori") if type_.scalar == "i1" else ("mul", "arith.muli")


def _operation(cell, memory, memref, scope):
    type_ = cell.type

    def move(verb, name, buffer):
        return _move(verb, name, buffer, type_.element, type_.lanes)

    text = move("load", "value", "%values")
    place = f"{memory}[%at]"
    if cell.masked:
        text += _move("load", "mask", "%flags", "i1", type_.lanes)
        place += " mask(%mask)"
    place += f" scope({scope})"
    types = f": {type_}, {memref}"
    relaxed = f"{place} order(relaxed) {types}"
    if cell.op == "accumulate":
        return text + f"atomicx.accumulate {cell.kind} %value, {place} {types}"
    if cell.op == "store":
        return text + f"atomicx.store %value, {relaxed}"
    if cell.op == "rmw":
        text += f"%old = atomicx.rmw {cell.kind} %value, {relaxed}\n"
    elif cell.op == "update":
        _, op = _update_kind(type_)
        text += f"""%old = atomicx.update {relaxed} {{
        ^bb0(%current: {type_}):
          %once = {op} %current, %value : {type_}
          %twice = {op} %once, %value : {type_}
          atomicx.yield %twice : {type_}
        }}\n"""
    else:
        text += f"""%seen = atomicx.load {relaxed}
        %old, %ok = atomicx.cmpxchg %seen, %value, {place} order(relaxed, relaxed) {types}
        memref.store %ok, %flags[%t] : memref<?xi1>\n"""
        text += move("store", "seen", "%seens")
    return text + move("store", "old", "%olds")


def cell_kernel(cell, space, name="k"):
    """Thread t works on memory[places[t]], or on nothing if that is negative."""
    memref = f"memref<?x{cell.type.element}>"
    arrays = ", ".join(f"%{n}: {memref}" for n in ["memory", "values", "olds", "seens"])
    signature = f"{arrays}, %places: memref<?xindex>, %flags: memref<?xi1>"

    def guarded(base, operation):
        return f"""%place = memref.load %places[%t] : memref<?xindex>
        %acts = arith.cmpi sge, %place, %c0 : index
        scf.if %acts {{
          %at = arith.subi %place, {base} : index
          {operation}
        }}"""

    if space != "workgroup":
        body = guarded("%c0", _operation(cell, "%memory", memref, "device"))
        if space in LOOPS:
            body = f"""%count = arith.constant {COUNT} : index
            %step = arith.constant {LOOP_BLOCKS * LOOP_THREADS} : index
            scf.for %each = %t to %count step %step {{ {re.sub("%t(?![a-z])", "%each", body)} }}"""
        return kernel(signature, body, name)

    local = f"memref<{cell.segment}x{cell.type.element}, #gpu.address_space<workgroup>>"

    def copy(source, destination):
        return f"""gpu.barrier
        scf.for %i = %thread to %size step %threads {{
          %j = arith.addi %base, %i : index
          %element = memref.load {source}
          memref.store %element, {destination}
        }}
        gpu.barrier"""

    inner, outer = f"%local[%i] : {local}", f"%memory[%j] : {memref}"
    body = f"""%size = arith.constant {cell.segment} : index
    %thread = gpu.thread_id x
    %threads = gpu.block_dim x
    %block = gpu.block_id x
    %base = arith.muli %block, %size : index
    {copy(outer, inner)}
    {guarded("%base", _operation(cell, "%local", local, "workgroup"))}
    {copy(inner, outer)}"""
    return kernel(signature, body, name, workgroup=f"%local: {local}")


def _choose_places(rng, cell, space, size):
    """A few places, the first and the last among them, with gaps between."""
    width = cell.type.width
    starts = np.arange(0, size - width + 1, 1 if cell.lanes_are_separate else width)
    chosen = np.concatenate(
        [starts[[0, -1]], rng.choice(starts, 40 if space == "large" else 12 // width + 3)]
    )
    places = rng.choice(chosen, COUNT)
    if space in LOOPS:
        for before, trip in itertools.pairwise(places.reshape(-1, LOOP_BLOCKS * LOOP_THREADS)):
            np.copyto(trip, before, where=rng.random(len(trip)) < 0.4)
    if space == "workgroup":
        places += np.arange(COUNT) // THREADS * cell.segment
    return np.where(rng.random(COUNT) < 0.1, -1, places)


class _Race:
    """The inputs of one cell, and the checks of what came of them."""

    def __init__(self, cell, space, seed, target):
        rng = np.random.default_rng([seed, zlib.crc32(f"{cell} {space}".encode())])
        self.cell, self.type = cell, cell.type
        width = self.type.width
        self.kind = cell.kind or "xchg"
        if cell.op == "update":
            self.kind, _ = _update_kind(self.type)
        size = cell.segment * (41 if space == "large" else 1)
        self.places = _choose_places(rng, cell, space, size)
        self.mask = rng.random(COUNT * width) < (0.8 if cell.masked else 1)
        # For each lane of each thread, its element, and whether it acts.
        self.targets = (self.places[:, None] + np.arange(width)).ravel()
        self.acts = np.repeat(self.places >= 0, width) & self.mask

        size *= BLOCKS if space == "workgroup" else 1
        make = inputs.exact_operands if cell.op == "accumulate" else inputs.operands
        rows = make(rng, self.type, self.kind, np.append(np.arange(size), self.targets))
        if limits.flushes(target, self.type) and self.kind != "xchg":
            rows = inputs.without_subnormals(rows, margin=2)
        self.initial, self.values = rows[:size], rows[size:]
        if not self.type.is_float and self.kind in ("and", "or"):
            self.initial = inputs.any_bits(rng, self.type, size)

    def arguments(self):
        outputs = inputs.any_bits(np.random.default_rng(0), self.type, len(self.values))
        arrays = [self.initial, self.values, outputs, outputs]
        return [*map(self.type.to_file, arrays), self.places, self.mask]

    def check(self, memory, _values, olds, seens, _places, flags):
        memory, olds, seens = map(self.type.from_file, [memory, olds, seens])
        untouched = np.setdiff1d(np.arange(len(memory)), self.targets[self.acts])
        changed = bits(memory[untouched]) != bits(self.initial[untouched])
        assert not changed.any(), f"changed a neighbour: {untouched[changed.any(axis=1)]}"
        if self.cell.op == "accumulate":
            places, values = self.targets[self.acts], self.values[self.acts]
            expected = oracle.total(self.kind, self.type, self.initial, places, values)
            oracle.assert_totals(self.kind, self.type, memory, expected)
        else:
            self._check_order(memory, olds, seens, flags)

    def _check_order(self, memory, olds, seens, flags):
        cell = self.cell
        masked_off = np.repeat(self.places >= 0, self.type.width) & ~self.mask
        assert not bits(olds[masked_off]).any(), "a masked-off lane did not return zero"
        news = oracle.apply(self.kind, self.type, olds, self.values)
        if cell.op == "update":
            news = oracle.apply(self.kind, self.type, news, self.values)

        # What is atomic is a lane, or else a whole value.
        unit = 1 if cell.lanes_are_separate else self.type.width
        first, last, olds, news, seens = (
            oracle.keys(self.kind, self.type, rows)
            for rows in [self.initial, memory, olds, news, seens]
        )
        for at in np.unique(self.targets[::unit][self.acts[::unit]]):
            lanes = np.flatnonzero((self.targets == at) & self.acts)
            start, end = tuple(first[at : at + unit]), tuple(last[at : at + unit])
            old, new, seen = (
                [tuple(rows[lane : lane + unit]) for lane in lanes] for rows in [olds, news, seens]
            )
            if cell.op == "store":
                assert end in new, f"element {at} holds a value that no thread stored"
                continue
            steps = list(zip(old, new, strict=True))
            if cell.op == "cmpxchg":
                won = flags[lanes // unit].tolist()
                assert won == [a == b for a, b in zip(old, seen, strict=True)], "wrong flag"
                steps = [step for step, ok in zip(steps, won, strict=True) if ok]
                history = {start, *(stored for _, stored in steps)}
                assert {*old, *seen} <= history, "read a value that was never there"
            assert oracle.is_serial(start, steps, end), f"no serial order at element {at}"


def cases(cells, target, spaces, seed):
    for cell in cells:
        if cell.is_refused_on(target):
            continue
        for space in spaces:
            race = _Race(cell, space, seed, target)
            name = f"{cell}{' masked' * cell.masked} in {space} memory"
            source = module(cell_kernel(cell, space))
            launch = (LOOP_BLOCKS, LOOP_THREADS) if space in LOOPS else (BLOCKS, THREADS)
            yield Case(name, source, race.arguments(), race.check, *launch, traits=cell.traits())
