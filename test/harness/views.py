"""Random chains of views, against NumPy's."""

import math

import numpy as np

from .case import Case, kernel, module
from .oracle import assert_same

SIZE = 720
BLOCK = 32


def _type(rank):
    return f"memref<{'?x' * rank}i32, strided<[{', '.join('?' * rank)}], offset: ?>>"


class _Chain:
    """The text of the views so far, and the same view of the elements' numbers."""

    def __init__(self, rng):
        self.rng = rng
        self.view = np.arange(SIZE)
        self.lines = []
        self.name = self.emit(f"memref.cast %m : memref<?xi32> to {_type(1)}")

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def number(self, value):
        """A constant, or the same number where the compiler cannot see it."""
        constant = self.emit(f"arith.constant {value} : index")
        if self.rng.random() < 0.5:
            return constant
        return self.emit(f"arith.addi {constant}, %zero : index")

    def numbers(self, values):
        return f"[{', '.join(map(self.number, values))}]"

    def apply(self, op, operands, joiner, view):
        types = f"{_type(self.view.ndim)} {joiner} {_type(view.ndim)}"
        self.name = self.emit(f"memref.{op} {self.name} {operands} : {types}")
        self.view = view

    def groups(self, rank, dim):
        """Each of `rank` dimensions by itself, but `dim` with the next."""
        return [[d, d + 1] if d == dim else [d] for d in range(rank) if d != dim + 1]

    def expand(self):
        shape = list(self.view.shape)
        dim = int(self.rng.integers(len(shape)))
        inner = self.rng.choice([n for n in range(1, 13) if shape[dim] % n == 0])
        shape[dim : dim + 1] = shape[dim] // inner, inner
        operands = f"{self.groups(len(shape), dim)} output_shape {self.numbers(shape)}"
        self.apply("expand_shape", operands, "into", self.view.reshape(shape))

    def collapse(self):
        shape, strides = list(self.view.shape), self.view.strides
        for dim in range(len(shape) - 1):
            if 1 in shape[dim : dim + 2] or strides[dim] == strides[dim + 1] * shape[dim + 1]:
                groups = self.groups(len(shape), dim)
                shape[dim : dim + 2] = [math.prod(shape[dim : dim + 2])]
                return self.apply("collapse_shape", groups, "into", self.view.reshape(shape))
        return None

    def transpose(self):
        order = self.rng.permutation(self.view.ndim)
        dims = [", ".join(f"d{dim}" for dim in each) for each in (sorted(order), order)]
        self.apply("transpose", "({}) -> ({})".format(*dims), "to", self.view.transpose(order))

    def subview(self):
        starts = self.rng.integers(np.array(self.view.shape) // 4 + 1)
        steps = self.rng.choice([1, 1, 2], self.view.ndim)
        keys = [
            slice(start, start + 1 if self.rng.random() < 0.15 else None, step)
            for start, step in zip(starts, steps, strict=True)
        ]
        sizes = list(map(self.number, self.view[tuple(keys)].shape))
        if len(keys) > 1 and self.rng.random() < 0.5:
            dropped = self.rng.integers(len(keys))
            keys[dropped], sizes[dropped] = starts[dropped], "1"
        operands = f"{self.numbers(starts)} [{', '.join(sizes)}] {self.numbers(steps)}"
        self.apply("subview", operands, "to", self.view[tuple(keys)])


def _case(rng, name):
    chain = _Chain(rng)
    chain.lines.append("%one = arith.constant 1 : i32")
    # A loop's views are folded into the indices, and others are not.
    in_loop = rng.random() < 0.5
    chain.expand()
    for step in rng.choice([chain.expand, chain.collapse, chain.transpose, chain.subview], 6):
        step()

    # Thread t takes element t of the view, in row-major order.
    rest, indices = "%t", []
    for dim in reversed(range(chain.view.ndim)):
        size = f"memref.dim {chain.name}, {chain.number(dim)} : {_type(chain.view.ndim)}"
        size = chain.emit(size)
        indices.insert(0, chain.emit(f"arith.remui {rest}, {size} : index"))
        rest = chain.emit(f"arith.divui {rest}, {size} : index")
    chain.lines.append(
        f"atomicx.accumulate add %one, {chain.name}[{', '.join(indices)}] scope(device)"
        f" : i32, {_type(chain.view.ndim)}"
    )
    body = "\n".join(chain.lines)
    if in_loop:
        body = f"""%c1 = arith.constant 1 : index
        scf.for %i = %c0 to %turns step %c1 {{ {body.replace("%zero", "%i")} }}"""
    expected = np.bincount(np.resize(chain.view, BLOCK), minlength=SIZE).astype(np.int32)
    source = module(kernel("%m: memref<?xi32>, %zero: index, %turns: index", body))
    arguments = [np.zeros(SIZE, np.int32), 0, 1]
    return Case(name, source, arguments, lambda m, *_: assert_same(m, expected), block=BLOCK)


def cases(seed, count=12):
    rng = np.random.default_rng(seed)
    return [_case(rng, f"a chain of views: {number}") for number in range(count)]
