"""Turns the operands that `scatter` cannot read by itself into DLPack arrays."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _arrays
from ._errors import ArgumentError, RangeError

_NUMPY_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_ORDERED_KINDS = {"min", "max", "mins", "maxs", "minu", "maxu"}


class _TypeCodes(dict[Any, int | None]):
    """The DLPack code of each dtype that needs no conversion."""

    def __missing__(self, dtype: Any) -> int | None:
        try:
            hidden = _arrays.hidden_code(dtype)
        except TypeError:
            return None
        return self.setdefault(dtype, _NUMPY_CODES.get(dtype.kind) if hidden is None else hidden)


TYPE_CODES = _TypeCodes()


def _is_foreign(operand: object) -> bool:
    """Whether it is an array of another library, which stays where it is."""
    return not isinstance(operand, np.ndarray) and hasattr(operand, "__dlpack__")


def _to_array(operand: Any) -> Any:
    """`operand` itself, or else a copy that DLPack can describe."""
    if _is_foreign(operand):
        return operand
    if isinstance(operand, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; fill it first")
    array = np.asarray(operand)
    is_plain = array.dtype.isnative and array.flags.aligned
    if is_plain and not any(stride % (array.itemsize or 1) for stride in array.strides):
        return array
    return array.astype(array.dtype.newbyteorder("="), order="C")


def _to_integers(operand: Any) -> Any:
    """An empty list has no dtype of its own, and a Python integer no limit."""
    array = _to_array(operand)
    if isinstance(operand, np.ndarray) or _is_foreign(operand):
        return array
    if array.dtype == object and all(isinstance(each, int) for each in array.flat):
        return np.asarray(np.clip(array, -(2**63), 2**63 - 1), np.int64)
    return array if array.size else array.astype(np.int64)


def _to_indices(index: Any, shape: tuple[int, ...], axis: int) -> list[Any]:
    """A boolean mask becomes an index for each of its axes."""
    indices: list[Any] = []
    for each in index if isinstance(index, tuple) else [index]:
        array = _to_integers(each)
        if "bool" not in str(getattr(array, "dtype", "")):
            indices.append(array)
            continue
        covered = shape[axis:][len(indices) :][: array.ndim]
        if tuple(array.shape) != covered or not covered:
            raise ValueError(f"a mask of shape {tuple(array.shape)} does not match axes {covered}")
        found = array.nonzero()
        # PyTorch gives one array, with a column for each axis.
        indices += found if isinstance(found, tuple) else found.T
    return indices


def _to_values(operand: Any, out: Any, kind: str, target: str | None) -> Any:
    array = _to_array(operand)
    if _is_foreign(array):
        return array
    name = str(getattr(out, "dtype", ""))
    is_exact = "int" in name or "bool" in name
    if array.size == 0 and not isinstance(operand, np.ndarray):
        return array.astype(bool)
    # NumPy holds Python's large integers as objects or, beside negative ones, as floats.
    if not isinstance(operand, np.ndarray | np.generic) and array.dtype.kind in "Of":
        numbers = np.asarray(operand, object)
        if all(isinstance(each, int) for each in numbers.flat):
            if not is_exact:
                return numbers.astype(np.float64)
            if kind in _ORDERED_KINDS:
                raise RangeError(f"a value does not fit in {name}")
            return np.asarray(numbers & (2**64 - 1), np.uint64)
    # A device may have no f64, and the array is copied to it anyway.
    narrower = {"float64": np.float32, "complex128": np.complex64}.get(array.dtype.name)
    if target not in (None, "cpu") and narrower and not name.endswith(("float64", "complex128")):
        with np.errstate(over="ignore"):
            return array if is_exact else array.astype(narrower)
    return array


def prepare(
    run: Callable[..., bool],
    out: Any,
    index: Any,
    values: Any,
    gather: Any,
    weights: Any,
    kind: str,
    axis: int,
    target: str | None,
    stream: object,
) -> None:
    """Calls `run` with the stream's handle and the exported operands."""
    if not hasattr(out, "__dlpack__"):
        raise ArgumentError(f"out must be an array, but is a {type(out).__name__}")
    if getattr(out, "requires_grad", False) and sys.modules["torch"].is_grad_enabled():
        raise ArgumentError("out requires a gradient, which this would not record; detach it")
    try:
        dest = _to_array(out)
        is_copy = isinstance(out, np.ndarray) and dest.flags.owndata and dest is not out
        if is_copy and not out.flags.writeable:
            raise ValueError("out is read-only")
        if is_copy and any(
            size > 1 and not step for size, step in zip(out.shape, out.strides, strict=True)
        ):
            raise ValueError("the elements of out overlap, as in a broadcast array")
        indices = _to_indices(index, tuple(getattr(out, "shape", ())), axis)
        inputs = [
            _to_values(values, out, kind, target),
            None if gather is None else _to_integers(gather),
            None if weights is None else _to_values(weights, out, kind, target),
        ]
        handle = _arrays.find_stream(stream, [dest, *indices, *inputs])

        def export(array: Any) -> _arrays.Exported | None:
            return None if array is None else _arrays.export(array, handle)

        exported = export(dest), tuple(map(export, indices)), *map(export, inputs)
    except RangeError:
        raise
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(str(error)) from error

    try:
        run(handle, *exported)
    finally:
        if is_copy:
            out[...] = dest
        # Autograd must know if a tensor that it has saved has changed.
        if hasattr(out, "requires_grad"):
            sys.modules["torch"].autograd.graph.increment_version(out)
