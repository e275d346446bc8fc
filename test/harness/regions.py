"""Scatters whose regions compute, branch and loop, with their inputs and results.

Each function takes `out`, `k` and `v`, and has the sizes `n` of `k` and `m` of `out`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

K, V = "memref<?xi64>", "memref<?xf32>"
LOAD = f"""%key = memref.load %k[%i] : {K}
    %at = arith.index_cast %key : i64 to index
    %x = memref.load %v[%i] : {V}"""


@dataclass(frozen=True)
class Region:
    name: str
    body: str
    # From k, v and m to the places and values of the contributions.
    updates: Callable
    drop: bool = False
    element: str = "f32"
    helpers: str = ""

    def __str__(self):
        return self.name

    @property
    def source(self):
        out = f"memref<?x{self.element}>"
        return f"""
func.func @{self.name}(%out: {out}, %k: {K}, %v: {V}) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %k, %c0 : {K}
  %m = memref.dim %out, %c0 : {out}
  atomicx.scatter add (%i) in (%n) into %out {"{drop}" * self.drop} : {out} {{
    {LOAD}
    {self.body}
  }}
  return
}}
{self.helpers}"""

    def solve(self, old, k, v):
        places, values = self.updates(k, v, len(old))
        is_kept = (places >= 0) & (places < len(old))
        assert self.drop or is_kept.all()
        totals = old.astype(np.float32)
        np.add.at(totals, places[is_kept], np.float32(values)[is_kept])
        return totals.astype(old.dtype)


def _prefixes(k, v, _):
    steps = np.arange(3)
    is_run = steps < (k % 4)[:, None]
    return (k[:, None] - steps)[is_run], np.broadcast_to(v[:, None], is_run.shape)[is_run]


def _halvings(k, v, _):
    places = k[:, None] >> np.arange(20)
    return places[places > 0], np.broadcast_to(v[:, None], places.shape)[places > 0]


_FOR = """%last = arith.andi %at, %c3 : index
    scf.for %j = %c0 to %last step %c1 {
      %to = arith.subi %at, %j : index
      atomicx.contribute %x at [%to] : f32
    }"""

REGIONS = [
    Region("never", "", lambda k, v, m: (k[:0], v[:0])),
    Region(
        "branches",
        """%positive = arith.cmpf ogt, %x, %zero : f32
    scf.if %positive {
      atomicx.contribute %x at [%at] : f32
    } else {
      %square = arith.mulf %x, %x : f32
      atomicx.contribute %square at [%c0] : f32
    }""",
        lambda k, v, m: (np.where(v > 0, k, 0), np.where(v > 0, v, v * v)),
    ),
    Region(
        "guarded_load",
        f"""%inside = arith.cmpi ult, %at, %n : index
    %y = scf.if %inside -> f32 {{
      %gathered = memref.load %v[%at] : {V}
      scf.yield %gathered : f32
    }} else {{
      scf.yield %x : f32
    }}
    atomicx.contribute %y at [%at] : f32""",
        lambda k, v, m: (k, np.where(k < len(v), v.take(k, mode="clip"), v)),
    ),
    Region(
        "deposits",
        """%left = arith.subi %at, %c1 : index
    %right = arith.addi %at, %c1 : index
    %minus = arith.negf %x : f32
    atomicx.contribute %minus at [%left] : f32
    atomicx.contribute %x at [%at] : f32
    atomicx.contribute %x at [%right] : f32""",
        lambda k, v, m: (np.r_[k - 1, k, k + 1], np.r_[-v, v, v]),
        drop=True,
    ),
    Region("for_loop", _FOR, _prefixes),
    Region("narrow_for_loop", _FOR, _prefixes, element="f16"),
    Region(
        "while_loop",
        """scf.while (%node = %at) : (index) -> index {
      %more = arith.cmpi ne, %node, %c0 : index
      scf.condition(%more) %node : index
    } do {
    ^bb0(%node: index):
      atomicx.contribute %x at [%node] : f32
      %parent = arith.shrui %node, %c1 : index
      scf.yield %parent : index
    }""",
        _halvings,
    ),
    Region(
        "loop_result",
        f"""%sum = scf.for %j = %c0 to %c3 step %c1 iter_args(%partial = %zero) -> f32 {{
      %ahead = arith.addi %i, %j : index
      %from = arith.remui %ahead, %n : index
      %y = memref.load %v[%from] : {V}
      %next = arith.addf %partial, %y : f32
      scf.yield %next : f32
    }}
    atomicx.contribute %sum at [%at] : f32""",
        lambda k, v, m: (k, v + np.roll(v, -1) + np.roll(v, -2)),
    ),
    Region(
        "bins",
        """%scale = arith.constant 0.75 : f32
    %one = arith.constant 1.0 : f32
    %scaled = arith.mulf %x, %scale : f32
    %floor = math.floor %scaled : f32
    %number = arith.fptosi %floor : f32 to i32
    %bin = arith.index_cast %number : i32 to index
    atomicx.contribute %one at [%bin] : f32""",
        lambda k, v, m: (np.floor(v * 0.75).astype(int), np.ones_like(v)),
        drop=True,
    ),
    Region(
        "calls",
        f"""%y = func.call @twice(%v, %i) : ({V}, index) -> f32
    atomicx.contribute %y at [%at] : f32""",
        lambda k, v, m: (k, v * 2),
        helpers=f"""
func.func private @twice(%v: {V}, %i: index) -> f32 {{
  %x = func.call @read(%v, %i) : ({V}, index) -> f32
  %y = arith.addf %x, %x : f32
  return %y : f32
}}
func.func private @read(%v: {V}, %i: index) -> f32 {{
  %x = memref.load %v[%i] : {V}
  return %x : f32
}}""",
    ),
    Region(
        "guarded_division",
        """%nonzero = arith.cmpi ne, %at, %c0 : index
    scf.if %nonzero {
      %last = arith.subi %m, %c1 : index
      %to = arith.divsi %last, %at : index
      atomicx.contribute %x at [%to] : f32
    }""",
        lambda k, v, m: ((m - 1) // k[k != 0], v[k != 0]),
    ),
]


@dataclass(frozen=True)
class Fault:
    """A region that fails where `k` holds `key`, and nowhere that it holds 1 or 2."""

    region: Region
    key: int
    is_bad_index: bool
    words: str

    def __str__(self):
        return self.region.name


_PLAIN = "atomicx.contribute %x at [%c1] : f32"


def _fault(name, body, *rest, drop=False):
    return Fault(Region(name, body, lambda k, v, m: (np.ones_like(k), v), drop), *rest)


FAULTS = [
    _fault(
        "bad_load",
        f"%y = memref.load %v[%at] : {V}\n%z = arith.mulf %y, %zero : f32\n"
        "%sum = arith.addf %x, %z : f32\natomicx.contribute %sum at [%c1] : f32",
        -1,
        True,
        r"line \d+: index -1 is out of bounds for an axis of size \d+ in an input",
        drop=True,
    ),
    _fault(
        "bad_in_loop",
        f"""{_PLAIN}
    scf.for %j = %c3 to %at step %c1 {{
      atomicx.contribute %x at [%j] : f32
    }}""",
        6,
        True,
        "index 5 is out of bounds for an axis of size 5 in the destination",
    ),
    _fault(
        "bad_division",
        """%big = arith.divui %c3, %at : index
    %to = arith.minui %big, %c1 : index
    atomicx.contribute %x at [%to] : f32""",
        0,
        False,
        "a division in a scatter is by zero",
    ),
    _fault(
        "bad_assertion",
        f'%small = arith.cmpi ult, %at, %c3 : index\ncf.assert %small, "too large"\n{_PLAIN}',
        3,
        False,
        r"line \d+: an assertion in a scatter failed",
    ),
]
