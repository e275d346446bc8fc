"""PyTorch's own operators: every one that does the workload."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from ..workloads import Workload
from . import Launch, Variant

_REDUCTIONS = {"max": "amax", "mul": "prod"}


def _scatter(reduction: str | None, out: Tensor, indices: Tensor, values: Tensor) -> Launch:
    wide = indices.long().view(-1, *[1] * (values.ndim - 1)).expand_as(values)
    if reduction:
        return partial(out.scatter_reduce_, 0, wide, values, reduction)
    return partial(out.scatter_add_, 0, wide, values)


def _index(reduction: str | None, out: Tensor, indices: Tensor, values: Tensor) -> Launch:
    if reduction:
        return partial(out.index_reduce_, 0, indices, values, reduction)
    return partial(out.index_add_, 0, indices, values)


def _index_put(out: Tensor, indices: Tensor, values: Tensor) -> Launch:
    return partial(out.index_put_, (indices,), values, accumulate=True)


def _count(counts: Tensor, samples: Tensor) -> Launch:
    return _index(None, counts, samples, samples.new_ones(1).expand_as(samples))


def _bincount(out: Tensor, samples: Tensor, weights: Tensor | None = None) -> list[Tensor]:
    return [torch.bincount(samples, weights, minlength=len(out))]


def _histc(counts: Tensor, samples: Tensor) -> list[Tensor]:
    return [torch.histc(samples, len(counts), 0, len(counts))]


def _embedding_dense_backward(table: Tensor, tokens: Tensor, gradients: Tensor) -> list[Tensor]:
    return [torch.ops.aten.embedding_dense_backward(gradients, tokens, len(table), -1, False)]


def _upsample_bilinear2d_backward(small: Tensor, large: Tensor) -> list[Tensor]:
    sizes = large.shape[1:], (1, len(large), *small.shape[1:])
    return [torch.ops.aten.upsample_bilinear2d_backward(large[None], *sizes, False)]


def _masked_select(_out: Tensor, _length: Tensor, values: Tensor) -> list[Tensor | int]:
    kept = values.masked_select(values > 0)
    return [kept, len(kept)]


def _returning(function: Callable[..., object]) -> Variant:
    return Variant(function.__name__[1:], partial(partial, function), in_place=False)


class PyTorch:
    def variants(self, workload: Workload, size: int) -> list[Variant]:
        match workload.operation:
            case "histogram":
                return [Variant("index_add_", _count), _returning(_bincount), _returning(_histc)]
            case "upsample":
                return [_returning(_upsample_bilinear2d_backward)]
            case "compact":
                return [_returning(_masked_select)]

        reduction = _REDUCTIONS.get(workload.operation)
        suffix = "reduce_" if reduction else "add_"
        variants = [
            Variant(f"index_{suffix}", partial(_index, reduction)),
            Variant(f"scatter_{suffix}", partial(_scatter, reduction)),
        ]
        if not reduction:
            variants.append(Variant("index_put_", _index_put))
        if workload.operation == "embedding":
            variants.append(_returning(_embedding_dense_backward))
        if workload.from_zero:
            variants.append(_returning(_bincount))
        return variants
