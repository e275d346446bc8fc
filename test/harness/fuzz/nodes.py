"""The parts of a random kernel. Each has its text, and runs for one thread as a list of events."""

import itertools
import operator
from dataclasses import dataclass

from ..values import ValueType

TABLE, SLOTS = 251, 509
_numbers = itertools.count()


def fresh():
    return f"%v{next(_numbers)}"


@dataclass
class Index:
    """A name, a number, or an operator on other indices. `table` looks one up."""

    head: str | int
    operands: tuple = ()

    def _apply(self, head, other):
        return Index(head, (self, other if isinstance(other, Index) else Index(int(other))))

    def __add__(self, other):
        return self._apply("addi", other)

    def __mul__(self, other):
        return self._apply("muli", other)

    def __mod__(self, other):
        return self._apply("remui", other)

    def __floordiv__(self, other):
        return self._apply("divui", other)

    def hashed(self):
        return Index("table", (self % TABLE,))

    def emit(self, lines):
        if isinstance(self.head, str) and not self.operands:
            return self.head
        names, name = [each.emit(lines) for each in self.operands], fresh()
        if self.head == "table":
            lines.append(f"{name}.0 = memref.load %table[{names[0]}] : memref<?xi32>")
            lines.append(f"{name} = arith.index_cast {name}.0 : i32 to index")
        elif names:
            lines.append(f"{name} = arith.{self.head} {', '.join(names)} : index")
        else:
            lines.append(f"{name} = arith.constant {self.head} : index")
        return name

    def is_zero(self, lines):
        value, name = self.emit(lines), fresh()
        lines.append(f"{name} = arith.cmpi eq, {value}, %c0 : index")
        return name

    def __call__(self, names):
        if not self.operands:
            return names.get(self.head, self.head)
        values = [each(names) for each in self.operands]
        return names["table"][values[0]] if self.head == "table" else OPERATORS[self.head](*values)


OPERATORS = {
    "addi": operator.add,
    "muli": operator.mul,
    "remui": operator.mod,
    "divui": operator.floordiv,
}


@dataclass(eq=False)
class Buffer:
    """`size` elements, which the kernel sees through a view with `offset` and `stride`."""

    name: str
    type: ValueType
    discipline: str
    kind: str
    is_exact: bool
    size: int
    offset: int
    stride: int
    is_local: bool

    @property
    def whole(self):
        return self.offset + self.size * self.stride + 1

    def memref(self, is_view=True):
        space = ", #gpu.address_space<workgroup>" * self.is_local
        if is_view and (self.offset, self.stride) != (0, 1):
            layout = f"strided<[{self.stride}], offset: {self.offset}>"
            return f"memref<{self.size}x{self.type}, {layout}{space}>"
        return f"memref<{self.whole if self.is_local else '?'}x{self.type}{space}>"

    def emit_view(self, lines):
        if self.memref() == self.memref(is_view=False):
            return f"%{self.name}"
        lines.append(
            f"%{self.name}.view = memref.subview %{self.name}[{self.offset}][{self.size}]"
            f"[{self.stride}] : {self.memref(is_view=False)} to {self.memref()}"
        )
        return f"%{self.name}.view"


@dataclass
class Event:
    """What one lane of an op does. `slot` says which of the buffer's operands it has."""

    buffer: Buffer
    op: str
    kind: str
    place: int
    slot: int
    thread: int
    is_seen: bool


def _emit_seen(lines, value, type_):
    """Mixes `value` into this thread's hash."""
    name = fresh()
    cast = "fptosi" if type_.is_float else {1: "extui", 2: "extui", 4: "bitcast", 8: "trunci"}
    cast = cast if type_.is_float else cast[type_.size]
    lines.append(f"""{name}.new = arith.{cast} {value} : {type_} to i32
    {name}.old = memref.load %seen[%t] : memref<?xi32>
    {name}.more = arith.muli {name}.old, %c31 : i32
    {name} = arith.addi {name}.more, {name}.new : i32
    memref.store {name}, %seen[%t] : memref<?xi32>""")


@dataclass
class Access:
    buffer: Buffer
    op: str
    kind: str
    place: Index
    slot: Index
    scope: str = "workgroup"
    order: str = "relaxed"
    lanes: int = 0
    # Where this is zero for a lane, the lane is off.
    mask: Index | None = None
    is_seen: bool = False

    def _lane_is_off(self, lane):
        """Zero for a lane that is on. One past the end of the buffer is off too."""
        beyond = (self.place + lane) // self.buffer.size
        return (self.mask + lane).hashed() % 3 // 2 + beyond

    def emit(self, lines, views):
        scalar, name = self.buffer.type, fresh()
        type_ = f"vector<{self.lanes}x{scalar}>" if self.lanes else scalar

        def gather(names, element):
            if not self.lanes:
                return names[0]
            lines.append(
                f"{(vector := fresh())} = vector.from_elements {', '.join(names)} "
                f": vector<{self.lanes}x{element}>"
            )
            return vector

        values = [fresh() for _ in range(self.lanes or 1)]
        for lane, value in enumerate(values):
            slot = ((self.slot + lane) % SLOTS).emit(lines)
            lines.append(
                f"{value} = memref.load %{self.buffer.name}.in[{slot}] : memref<?x{scalar}>"
            )
        value = gather(values, scalar)
        place = f"{views[self.buffer]}[{self.place.emit(lines)}]"
        if self.mask:
            on = [self._lane_is_off(lane).is_zero(lines) for lane in range(len(values))]
            place += f" mask({gather(on, 'i1')})"
        memref = self.buffer.memref()
        where, types = f"{place} scope({self.scope})", f": {type_}, {memref}"
        ordered = f"{where} order({self.order}) {types}"
        add = (
            "arith.addf" if scalar.is_float else "arith.xori" if scalar.size == 1 else "arith.addi"
        )
        texts = {
            "accumulate": f"atomicx.accumulate {self.kind} {value}, {where} {types}",
            "rmw": f"{name} = atomicx.rmw {self.kind} {value}, {ordered}",
            "load": f"{name} = atomicx.load {ordered}",
            "store": f"atomicx.store {value}, {ordered}",
            "read": f"{name} = memref.load {place} : {memref}",
            "write": f"memref.store {value}, {place} : {memref}",
            "cmpxchg": f"""{name}.now = memref.load {place} : {memref}
                {name}, {name}.ok = atomicx.cmpxchg {name}.now, {value}, {where}
                order({self.order}, relaxed) {types}""",
            "update": f"""{name} = atomicx.update {ordered} {{
                ^bb0({name}.now: {type_}):
                {name}.new = {add} {value}, {name}.now : {type_}
                atomicx.yield {name}.new : {type_} }}""",
        }
        lines.append(texts[self.op])
        for lane in range(len(values) * self.is_seen):
            old = f"{name}.{lane}" if self.lanes else name
            if self.lanes:
                lines.append(f"{old} = vector.extract {name}[{lane}] : {scalar} from {type_}")
            _emit_seen(lines, old, scalar)

    def run(self, names):
        buffer = self.buffer
        for lane in range(self.lanes or 1):
            op = "off" if self.mask and self._lane_is_off(lane)(names) else self.op
            place = buffer.offset + (self.place(names) + lane) * buffer.stride
            place += buffer.is_local * names["%block"] * buffer.whole
            slot = (self.slot(names) + lane) % SLOTS
            yield Event(buffer, op, self.kind, place, slot, names["%t"], self.is_seen)


@dataclass
class Text:
    """A barrier, a fence or an exit, which the interpreter takes by its text."""

    text: str

    def emit(self, lines, _views):
        lines.append(self.text)

    def run(self, _names):
        yield self.text


def emit_all(nodes, lines, views):
    for node in nodes:
        node.emit(lines, views)


def run_all(nodes, names):
    for node in nodes:
        yield from node.run(names)


@dataclass
class Loop:
    counter: str
    start: Index
    end: Index
    step: Index
    body: list
    is_while: bool = False

    def emit(self, lines, views):
        start, end, step = (each.emit(lines) for each in [self.start, self.end, self.step])
        i = self.counter
        if self.is_while:
            lines.append(f"""{i}.end = scf.while ({i}.now = {start}) : (index) -> index {{
              {i}.more = arith.cmpi slt, {i}.now, {end} : index
              scf.condition({i}.more) {i}.now : index
            }} do {{ ^bb0({i}: index):""")
        else:
            lines.append(f"scf.for {i} = {start} to {end} step {step} {{")
        emit_all(self.body, lines, views)
        if self.is_while:
            lines.append(f"{i}.next = arith.addi {i}, {step} : index\nscf.yield {i}.next : index")
        lines.append("}")

    def run(self, names):
        for value in range(self.start(names), self.end(names), self.step(names)):
            yield from run_all(self.body, names | {self.counter: value})


@dataclass
class Branch:
    """Takes its first side where `test` is zero."""

    test: Index
    sides: tuple

    def emit(self, lines, views):
        lines.append(f"scf.if {self.test.is_zero(lines)} {{")
        emit_all(self.sides[0], lines, views)
        lines.append("} else {")
        emit_all(self.sides[1], lines, views)
        lines.append("}")

    def run(self, names):
        yield from run_all(self.sides[bool(self.test(names))], names)


@dataclass
class Exit:
    """Ends the threads for which `test` is zero."""

    test: Index

    def emit(self, lines, _views):
        label = fresh().replace("%", "^")
        lines.append(f"cf.cond_br {self.test.is_zero(lines)}, {label}.out, {label}")
        lines.append(f"{label}.out: gpu.return\n{label}:")

    def run(self, names):
        if not self.test(names):
            yield "exit"
