"""Gets numbers and the arrays of other libraries ready for a launch."""

import functools
import numbers
import sys
from collections.abc import Callable, Sequence
from typing import Any

from ._errors import ArgumentError

# A number's text. Or else what DLPack takes, whether it is read-only, and the DLPack
# code of its type if that is hidden.
Exported = str | tuple[object, bool, int | None]
Exporter = Callable[[Any, int], Exported]

_ML_DTYPES = {"bfloat16": 4, "float8_e4m3fn": 10, "float8_e5m2": 12}
_OPAQUE = 3
_CUDA, _ROCM, _CUDA_MANAGED = 2, 10, 13


@functools.cache
def hidden_code(dtype: Any) -> int | None:
    if dtype.name in _ML_DTYPES:
        return _ML_DTYPES[dtype.name]
    if dtype.type.__module__ != "numpy" or dtype.names or dtype.kind not in "biufcV":
        raise TypeError(f"no kernel takes an array of {dtype}")
    if not dtype.isnative:
        raise TypeError("the array has the wrong byte order; convert it with astype")
    return _OPAQUE if dtype.kind == "V" else None


def _from_numpy(array: Any, _stream: int) -> Exported:
    code = hidden_code(array.dtype)
    view = array if code is None else array.view(f"u{array.itemsize}")
    return view, not array.flags.writeable, code


def _from_dlpack(array: Any, stream: int, is_read_only: bool = False) -> Exported:
    """The producer makes `stream` wait for whatever it has queued."""
    device, _ = array.__dlpack_device__()
    # DLPack calls CUDA's default stream 1.
    streams = {_CUDA: stream or 1, _CUDA_MANAGED: stream or 1, _ROCM: stream}
    if device == _ROCM and stream in (1, 2):
        raise ValueError("DLPack cannot name HIP's special streams")
    try:
        capsule = array.__dlpack__(stream=streams.get(device), max_version=(1, 0), copy=False)
    except TypeError:
        capsule = array.__dlpack__(stream=streams.get(device))
    return capsule, is_read_only, None


def _torch_stream(tensor: Any) -> int:
    return int(sys.modules["torch"].cuda.current_stream(tensor.device).cuda_stream)


def _from_torch(tensor: Any, stream: int) -> Exported:
    if tensor.is_conj() or tensor.is_neg():
        raise TypeError("the tensor is a lazy view; call resolve_conj and resolve_neg")
    if tensor.is_cuda and stream != _torch_stream(tensor):
        with sys.modules["torch"].cuda.device(tensor.device):
            return _from_dlpack(tensor.detach(), stream)
    return sys.modules["torch"].utils.dlpack.to_dlpack(tensor), False, None


def _libraries(type_: type) -> set[str]:
    return {base.__module__.partition(".")[0] for base in type_.__mro__}


@functools.cache
def _exporter(type_: type) -> Exporter:
    libraries = _libraries(type_)
    if issubclass(type_, numbers.Integral) or type_.__name__ in ("bool", "bool_"):
        return lambda number, _: str(int(number))
    if issubclass(type_, numbers.Real) or "ml_dtypes" in libraries:
        return lambda number, _: repr(float(number))
    if issubclass(type_, numbers.Complex):
        return lambda number, _: f"{float(number.real)!r},{float(number.imag)!r}"
    if not hasattr(type_, "__dlpack__"):
        raise TypeError(f"it needs a number or an array, but got a {type_.__name__}")
    if "numpy" in libraries:
        return _from_numpy
    if "torch" in libraries:
        return _from_torch
    # JAX's arrays are immutable, though its capsules do not say so.
    return functools.partial(_from_dlpack, is_read_only=bool(libraries & {"jax", "jaxlib"}))


def export(argument: object, stream: int) -> Exported:
    return _exporter(type(argument))(argument, stream)  # type: ignore[arg-type]


def check_count(what: str, count: object, bits: int) -> None:
    if not isinstance(count, int) or count >> bits:
        raise ArgumentError(f"{what} needs an integer from 0 to 2^{bits} - 1, but got {count!r}")


def find_stream(stream: Any, arguments: Sequence[Any]) -> int:
    """The handle of `stream` or, without one, of the first GPU array's current stream."""
    if stream is not None:
        handle = int(getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)))
        check_count("stream", handle, 64)
        return handle
    for argument in arguments:
        if getattr(argument, "is_cuda", False):
            return _torch_stream(argument)
        if type(argument).__module__.startswith("cupy"):
            return int(sys.modules["cupy"].cuda.get_current_stream(argument.device.id).ptr)
    return 0
