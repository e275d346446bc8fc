"""PyTorch's operators, on tensors that share NumPy's memory."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ...distributions import Array
from ..problem import DTYPES, Problem
from . import Call, Form, in_place

warnings.filterwarnings("ignore", r"index_reduce\(\) is in beta")

_REDUCTIONS = {"mul": "prod", "min": "amin", "max": "amax"}


def tensor(array: Array) -> Tensor:
    if array.dtype == DTYPES["bf16"]:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def _direct(problem: Problem, out: Tensor, index: Tensor, values: Tensor) -> dict[str, Call]:
    axis = problem.axis
    shape = [-1 if each == axis else 1 for each in range(values.ndim)]
    expanded = index.long().view(shape).expand_as(values)
    if reduction := _REDUCTIONS.get(problem.kind):
        return {
            "scatter_reduce_": partial(out.scatter_reduce_, axis, expanded, values, reduction),
            "index_reduce_": partial(out.index_reduce_, axis, index, values, reduction),
        }
    calls: dict[str, Call] = {
        "scatter_add_": partial(out.scatter_add_, axis, expanded, values),
        "index_add_": partial(out.index_add_, axis, index, values),
    }
    if not axis:
        calls["index_put_"] = partial(out.index_put_, (index,), values, accumulate=True)
    return calls


def _scalar_sums(problem: Problem, out: Tensor, index: Tensor, values: Tensor) -> dict[str, Call]:
    def bincount() -> None:
        weights = None if problem.values is None else values
        out.add_(torch.bincount(index, weights, len(out)).to(out.dtype))

    def segment_reduce() -> None:
        offsets = torch.searchsorted(index, torch.arange(len(out) + 1, dtype=index.dtype))
        out.add_(torch.segment_reduce(values, "sum", offsets=offsets, unsafe=True))

    def widened() -> None:
        out.copy_(out.float().scatter_add_(0, index, values.float()))

    calls: dict[str, Call] = {"bincount": bincount}
    if problem.is_narrow:
        calls["scatter_add_ in f32"] = widened
    if problem.is_sorted and not problem.is_integer:
        calls["segment_reduce"] = segment_reduce
    return calls


def _row_sums(problem: Problem, out: Tensor, index: Tensor, values: Tensor) -> dict[str, Call]:
    steps = torch.arange(len(index))
    gather = steps if problem.gather is None else tensor(problem.gather)
    weights = None if problem.weights is None else tensor(problem.weights)
    entries = values.new_ones(len(index)) if weights is None else weights

    def embedding_bag() -> None:
        sources, scales = gather, weights
        if not problem.is_sorted:
            # Sorting 32-bit keys is faster, even with their conversion.
            sources = order = index.int().argsort(stable=True)
            if weights is not None:
                sources, scales = gather.index_select(0, order), weights.index_select(0, order)
        lengths = torch.bincount(index, minlength=len(out))
        offsets = lengths.cumsum(0) - lengths
        bag = torch.nn.functional.embedding_bag
        out.add_(bag(sources, values, offsets, mode="sum", per_sample_weights=scales))

    def sparse_addmm() -> None:
        coordinates, shape = torch.stack([index, gather]), (len(out), len(values))
        matrix = torch.sparse_coo_tensor(coordinates, entries, shape, check_invariants=False)
        torch.addmm(out, matrix, values, out=out)

    def embedding_backward() -> None:
        out.add_(torch.ops.aten.embedding_dense_backward(values, index, len(out), -1, False))

    calls: dict[str, Call] = {"embedding_bag": embedding_bag, "sparse addmm": sparse_addmm}
    if weights is None:
        calls["embedding_dense_backward"] = embedding_backward
    return calls


def _after(prepare: Callable[[], dict[str, Call]]) -> dict[str, Call]:
    """The same calls, with the computing of their operands timed too."""

    def call(name: str) -> None:
        prepare()[name]()

    return {name: partial(call, name) for name in prepare()}


def forms(problem: Problem) -> list[Form]:
    if problem.kind != "add" and problem.kind not in _REDUCTIONS:
        return []
    out = tensor(problem.out)
    dtype = np.int64 if problem.indices[0].itemsize == 8 else np.int32
    index, *others = (tensor(each.astype(dtype, copy=False)) for each in problem.indices)
    ones = out.new_ones(1).expand(len(index))
    values = ones if problem.values is None else tensor(problem.values)

    def on_scalars(out: Tensor, index: Tensor) -> dict[str, Call]:
        return _direct(problem, out, index, values) | _scalar_sums(problem, out, index, values)

    if others:
        calls = _after(lambda: on_scalars(out.view(-1), others[0].add(index, alpha=out.shape[1])))
        calls["index_put_"] = partial(out.index_put_, (index, *others), values, accumulate=True)
    elif problem.gather is not None and problem.weights is not None:
        gather, scales = tensor(problem.gather), tensor(problem.weights)[:, None]
        calls = _row_sums(problem, out, index, values) | _after(
            lambda: _direct(problem, out, index, values.index_select(0, gather).mul_(scales))
        )
    elif problem.kind == "add" and problem.width == 1:
        calls = on_scalars(out, index)
    else:
        calls = _direct(problem, out, index, values)
        if problem.kind == "add" and not problem.axis and not problem.is_integer:
            calls |= _row_sums(problem, out, index, values)
    return in_place(problem, calls)
