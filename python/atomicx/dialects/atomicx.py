"""Builders of the atomicx ops.

Each verifies its op, and raises `ir.MLIRError` if it is not valid. An op's location is `loc`, or
else the current one, or else, if that is unknown, the line that calls the builder.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from .. import ir
from .._mlir_libs._atomicx import create as _create
from ._atomicx_enum_gen import Kind, Order, Scope
from ._atomicx_ops_gen import (
    AccumulateOp,
    CmpXchgOp,
    ContributeOp,
    EndOp,
    FenceOp,
    LoadOp,
    RMWOp,
    ScatterOp,
    StoreOp,
    UpdateOp,
    YieldOp,
)
from ._ods_common import get_op_result_or_value as _to_value

__all__ = [
    "AccumulateOp",
    "CmpXchgOp",
    "ContributeOp",
    "EndOp",
    "FenceOp",
    "Kind",
    "LoadOp",
    "Order",
    "RMWOp",
    "ScatterOp",
    "Scope",
    "StoreOp",
    "UpdateOp",
    "YieldOp",
    "accumulate",
    "cmpxchg",
    "contribute",
    "fence",
    "load",
    "rmw",
    "scatter",
    "store",
    "update",
]

Operand: TypeAlias = ir.Value | ir.OpView | ir.Operation


def rmw(
    kind: Kind | str,
    value: Operand,
    base: Operand,
    indices: Sequence[Operand] = (),
    *,
    scope: Scope | str,
    order: Order | str,
    mask: Operand | None = None,
    alignment: int | None = None,
    device_local: bool = False,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.Value:
    """Replaces `base[indices]` by `kind` of it and `value`, and returns the old value."""
    return _create(
        "atomicx.rmw",
        None,
        (value, base),
        indices,
        mask,
        loc,
        ip,
        kind=kind,
        scope=scope,
        order=order,
        alignment=alignment,
        device_local=device_local,
    )


def accumulate(
    kind: Kind | str,
    value: Operand,
    base: Operand,
    indices: Sequence[Operand] = (),
    *,
    scope: Scope | str,
    mask: Operand | None = None,
    alignment: int | None = None,
    device_local: bool = False,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> AccumulateOp:
    """Folds `value` into `base[indices]`, and promises only the total."""
    return _create(
        "atomicx.accumulate",
        None,
        (value, base),
        indices,
        mask,
        loc,
        ip,
        kind=kind,
        scope=scope,
        alignment=alignment,
        device_local=device_local,
    )


def cmpxchg(
    expected: Operand,
    desired: Operand,
    base: Operand,
    indices: Sequence[Operand] = (),
    *,
    scope: Scope | str,
    order: Order | str | tuple[Order | str, Order | str],
    weak: bool = False,
    alignment: int | None = None,
    device_local: bool = False,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> tuple[ir.Value, ir.Value]:
    """Stores `desired` if memory has the bits of `expected`.

    Returns the old value, and whether it stored. `order` is that on success and that on failure.
    If it is a single one, a failure has the same without the release, as in C++.
    """
    if not isinstance(order, tuple | list):
        order = order, {"release": "relaxed", "acq_rel": "acquire"}.get(str(order), order)
    success, failure = order
    operands = (expected, desired, base)
    op = _create(
        "atomicx.cmpxchg",
        None,
        operands,
        indices,
        None,
        loc,
        ip,
        scope=scope,
        weak=weak,
        success_order=success,
        failure_order=failure,
        alignment=alignment,
        device_local=device_local,
    )
    return op.old, op.success


def _element_type(base: Operand) -> ir.Type:
    memref = getattr(getattr(base, "result", base), "type", None)
    if not isinstance(memref, ir.MemRefType):
        raise TypeError(f"pass type=, since the base is not a memref but {base!r}")
    return memref.element_type


def load(
    base: Operand,
    indices: Sequence[Operand] = (),
    *,
    scope: Scope | str,
    order: Order | str,
    type: ir.Type | None = None,
    alignment: int | None = None,
    device_local: bool = False,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.Value:
    """Reads `base[indices]`. `type` is for a pointer, or for a vector of a memref's elements."""
    type = type or _element_type(base)
    return _create(
        "atomicx.load",
        type,
        (base,),
        indices,
        None,
        loc,
        ip,
        scope=scope,
        order=order,
        alignment=alignment,
        device_local=device_local,
    )


def store(
    value: Operand,
    base: Operand,
    indices: Sequence[Operand] = (),
    *,
    scope: Scope | str,
    order: Order | str,
    alignment: int | None = None,
    device_local: bool = False,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> StoreOp:
    """Writes `value` to `base[indices]`."""
    return _create(
        "atomicx.store",
        None,
        (value, base),
        indices,
        None,
        loc,
        ip,
        scope=scope,
        order=order,
        alignment=alignment,
        device_local=device_local,
    )


def fence(
    *,
    scope: Scope | str,
    order: Order | str,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> FenceOp:
    """Orders this thread's accesses, as the threads in `scope` see them."""
    return _create("atomicx.fence", None, (), (), None, loc, ip, scope=scope, order=order)


def update(
    body: Callable[[ir.Value], Operand],
    base: Operand,
    indices: Sequence[Operand] = (),
    *,
    scope: Scope | str,
    order: Order | str,
    type: ir.Type | None = None,
    alignment: int | None = None,
    device_local: bool = False,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.Value:
    """Replaces `base[indices]` by `body` of it, and returns the old value.

    `body` is called once, to build ops without side effects. `type` is as in `load`. If this
    raises, the unfinished op stays, since the caller may hold values of its body.
    """
    type = type or _element_type(base)
    op = _create(
        "atomicx.update",
        type,
        (base,),
        indices,
        None,
        loc,
        ip,
        scope=scope,
        order=order,
        alignment=alignment,
        device_local=device_local,
    )
    with op.location:
        block = op.region.blocks.append(type)
        with ir.InsertionPoint(block):
            new = body(block.arguments[0])
            if not isinstance(new, Operand):
                raise TypeError(f"the body must return an ir.Value, but gave {new!r}")
            YieldOp(_to_value(new))
    op.verify()
    return op.result


def scatter(
    kind: Kind | str,
    sizes: Sequence[Operand],
    dest: Operand,
    body: Callable[..., object],
    *,
    drop: bool = False,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.Value | ScatterOp:
    """Folds what `body` contributes, at each point of a space of `sizes`, into `dest`.

    `body` is called once, with a coordinate for each size, to build ops that only read and
    `contribute`. For a tensor this returns the result, and otherwise the op.
    """
    type = _to_value(dest).type
    result = type if isinstance(type, ir.RankedTensorType) else None
    op = _create("atomicx.scatter", result, (*sizes, dest), (), None, loc, ip, kind=kind, drop=drop)
    with op.location:
        block = op.region.blocks.append(*[ir.IndexType.get()] * len(sizes))
        with ir.InsertionPoint(block):
            body(*block.arguments)
            EndOp()
    op.verify()
    return op if result is None else op.result


def contribute(
    value: Operand,
    indices: Sequence[Operand] = (),
    *,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ContributeOp:
    """Folds `value` into the element at `indices`. It is verified with the scatter around it."""
    return _create("atomicx.contribute", None, (value,), indices, None, loc, ip)
