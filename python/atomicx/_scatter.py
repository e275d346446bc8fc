"""Turns the operands that `scatter` cannot read by itself into DLPack arrays."""

import sys
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np

from . import _arrays
from ._errors import ArgumentError, BoundsError, Error, RangeError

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


def _is_plain(array: Any) -> bool:
    """Whether DLPack can describe the array, and the host can load its elements."""
    if _is_foreign(array):
        return not hasattr(array, "data_ptr") or array.data_ptr() % array.element_size() == 0
    whole_steps = not any(stride % (array.itemsize or 1) for stride in array.strides)
    return bool(array.dtype.isnative and array.flags.aligned and whole_steps)


def _to_array(operand: Any) -> Any:
    """`operand` itself if it is a plain array, and otherwise a copy that is."""
    if isinstance(operand, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; fill it first")
    array = operand if _is_foreign(operand) else np.asarray(operand)
    if _is_plain(array):
        return array
    return array.clone() if _is_foreign(array) else array.astype(array.dtype.newbyteorder("="))


def _find_integers(operand: Any, array: Any) -> Any:
    """The Python integers of a list, if NumPy has no integer dtype for them all; else None."""
    if hasattr(operand, "dtype") or _is_foreign(array) or array.dtype.kind not in "Of":
        return None
    numbers = np.asarray(operand, object)
    if not all(isinstance(each, Integral) for each in numbers.flat):
        return None
    return np.array([int(each) for each in numbers.flat], object).reshape(numbers.shape)


def _to_index(operand: Any, drops: bool) -> Any:
    if operand is None or operand is ... or isinstance(operand, slice):
        raise TypeError(f"an index must hold integers, but got {operand!r}; use axis= to skip axes")
    array = _to_array(operand)
    integers = _find_integers(operand, array)
    if integers is None:
        return array
    for each in integers.flat:
        if not drops and not -(2**63) <= each < 2**63:
            raise BoundsError(f"index {each} is out of bounds for any axis")
    return np.asarray(np.clip(integers, -(2**63), 2**63 - 1), np.int64)


def _to_indices(index: Any, shape: tuple[int, ...], drops: bool) -> list[Any]:
    """`shape` starts at the first indexed axis. A mask becomes an index for each of its axes."""
    indices: list[Any] = []
    for each in index if isinstance(index, tuple) else [index]:
        array = _to_index(each, drops)
        if "bool" not in str(getattr(array, "dtype", "")):
            indices.append(array)
            continue
        covered = shape[len(indices) :][: array.ndim]
        if tuple(array.shape) != covered or not covered:
            raise ValueError(f"a mask of shape {tuple(array.shape)} does not match axes {covered}")
        found = array.nonzero()
        # PyTorch gives one array, with a column for each axis.
        indices += found if isinstance(found, tuple) else found.T
    return indices


def _fit_integers(integers: Any, dtype: str, kind: str) -> Any:
    """Python's integers, as an array that means the same to a destination of `dtype`."""
    if "bool" in dtype:
        return np.asarray(integers != 0, bool)
    if "int" not in dtype:
        return integers.astype(np.float64)
    if kind not in _ORDERED_KINDS:
        return np.asarray(integers & (2**64 - 1), np.uint64)
    try:
        return integers.astype(np.uint64 if "uint" in dtype else np.int64)
    except OverflowError:
        raise RangeError(f"a value does not fit in {dtype}") from None


def _to_values(operand: Any, dtype: str, kind: str, target: str | None) -> Any:
    array = _to_array(operand)
    if _is_foreign(array):
        return array
    if (integers := _find_integers(operand, array)) is not None:
        array = _fit_integers(integers, dtype, kind)
    elif array.dtype == object and all(isinstance(each, Real) for each in array.flat):
        array = array.astype(np.float64)
    # A device may have no f64, and the array is copied to it anyway.
    narrower = {"float64": np.float32, "complex128": np.complex64}.get(array.dtype.name)
    keeps = dtype.endswith(("float64", "complex128", "bool")) or "int" in dtype
    if target in (None, "cpu") or keeps or not narrower:
        return array
    with np.errstate(over="ignore"):
        return array.astype(narrower)


def _check_copyable(out: Any) -> None:
    """A copy of `out` would hide these faults from the checks that come later."""
    if _is_foreign(out):
        steps = [stride * out.element_size() for stride in out.stride()]
    elif out.flags.writeable:
        steps = out.strides
    else:
        raise ValueError("out is read-only")
    span = out.itemsize
    for step, size in sorted(zip(map(abs, steps), out.shape, strict=True)):
        if size > 1 and step < span and 0 not in out.shape:
            raise ValueError("the elements of out overlap, as in a broadcast array")
        span += step * (size - 1)


def mark_changed(tensor: Any) -> None:
    """Autograd must know if a tensor that it has saved has changed."""
    sys.modules["torch"].autograd.graph.increment_version((tensor,))


def prepare(
    run: Callable[..., bool],
    out: Any,
    index: Any,
    values: Any,
    gather: Any,
    weights: Any,
    kind: str,
    axis: int,
    bounds: str,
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
        if is_copy := not _is_plain(out):
            _check_copyable(out)
        dtype = str(getattr(out, "dtype", ""))
        indices = _to_indices(index, tuple(getattr(out, "shape", ()))[axis:], bounds == "drop")
        inputs = [
            _to_values(values, dtype, kind, target),
            None if gather is None else _to_index(gather, drops=False),
            None if weights is None else _to_values(weights, dtype, kind, target),
        ]
        handle = _arrays.find_stream(stream, [dest, *indices, *inputs])

        def export(array: Any) -> _arrays.Exported | None:
            return None if array is None else _arrays.export(array, handle)

        exported = export(dest), tuple(map(export, indices)), *map(export, inputs)
    except Error:
        raise
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(str(error)) from error

    try:
        run(handle, *exported)
    finally:
        if is_copy:
            out[...] = dest
        if hasattr(out, "requires_grad"):
            mark_changed(out)
