"""Seeded inputs for `atomicx.scatter`, which have one result in any order, and NumPy's result."""

import ctypes
import os
import random
import zlib
from dataclasses import dataclass

import ml_dtypes
import numpy as np

import atomicx

from .raises import raises
from .sampling import sample

UFUNCS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "minnum": np.fmin,
    "maxnum": np.fmax,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
INTEGERS = [f"{sign}int{width}" for width in [8, 16, 32, 64] for sign in ["", "u"]]
NARROW = ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
FLOAT_KINDS = ("add", "sub", "mul", "min", "max", "minnum", "maxnum")
KINDS = {
    "bool": ["add", "mul", "min", "max", "and", "or", "xor"],
    **dict.fromkeys(INTEGERS, ("add", "sub", "mul", "min", "max", "and", "or", "xor")),
    **dict.fromkeys([*NARROW, "float32", "float64"], FLOAT_KINDS),
    **dict.fromkeys(["complex64", "complex128"], ("add", "sub", "mul")),
}
SCHEDULES = ["serial", "private", "slices", "owners"]
SKEWS = ["uniform", "zipf", "sorted", "runs", "hot", "ends"]
IS_FULL = bool(os.environ.get("ATOMICX_FULL_TESTS"))


def use_threads(count):
    os.environ["OMP_NUM_THREADS"] = str(count)
    ctypes.CDLL("libgomp.so.1").omp_set_num_threads(count)


def to_dtype(name):
    return np.dtype(getattr(ml_dtypes, name, name))


def bytes_of(array):
    return np.ascontiguousarray(array).view(np.uint8).reshape(*array.shape, array.itemsize)


def assert_same(found, expected, what=""):
    wrong = np.argwhere((bytes_of(found) != bytes_of(expected)).any(axis=-1))
    if len(wrong):
        at = tuple(wrong[0].tolist())
        raise AssertionError(
            f"{what}: {len(wrong)} of {found.shape} differ; {at} is {found[at]}, not {expected[at]}"
        )


@dataclass(frozen=True)
class Form:
    """What decides the code of a scatter. Sizes, steps and data do not."""

    dtype: str
    kind: str = "add"
    index: str = "int64"
    bounds: str = "raise"
    # Out has these axes: leading ones, one for each index, and trailing ones.
    leading: int = 0
    indices: int = 1
    trailing: int = 0
    index_rank: int = 1
    # "C", "F", or "steps" for gaps and negative strides.
    order: str = "C"
    # "array", "number", "broadcast" along the index, or "gather".
    values: str = "array"
    weights: bool = False

    @property
    def total(self):
        return to_dtype("float32" if self.dtype in NARROW else self.dtype)

    @property
    def is_float(self):
        return self.total.kind in "fc"


def draw_forms(seed):
    """A form for each dtype and kind."""
    pick = random.Random(seed).choice
    return [
        Form(
            dtype,
            kind,
            index=pick([*INTEGERS, "int32", "int64"]),
            bounds=pick(["raise", "raise", "strict", "drop"]),
            leading=pick([0, 0, 0, 1, 1, 2]),
            indices=pick([1, 1, 1, 2, 2, 3]),
            trailing=pick([0, 0, 0, 1, 1, 1, 2]),
            index_rank=pick([1, 1, 1, 2]),
            order=pick(["C", "C", "F", "steps"]),
            values=pick(["array", "array", "array", "number", "broadcast", "gather", "gather"]),
            weights=pick([False, False, True]),
        )
        for dtype, kinds in KINDS.items()
        for kind in kinds
    ]


def sample_forms(part, parts, traits=lambda _: ()):
    """Each part has other layouts. A full run has every dtype and kind."""
    return sample(draw_forms(part), part, parts, traits)


def draw_index(rng, size, count, skew):
    if skew == "zipf":
        return (rng.zipf(1.3, count) % size * 7919) % size
    if skew == "ends":
        return rng.integers(0, 2, count) * (size - 1)
    index = rng.integers(0, size, count)
    if skew == "sorted":
        index.sort()
    elif skew == "runs":
        index = index[np.cumsum(rng.random(count) < rng.choice([0.02, 0.3])) % max(count, 1)]
    elif skew == "hot":
        index[rng.random(count) < rng.choice([0.9, 1])] = rng.integers(size)
    return index


def sprinkle(rng, array, choices, most):
    count = rng.integers(0, most + 1) if array.size else 0
    array.flat[rng.integers(0, max(array.size, 1), count)] = rng.choice(choices, count)


def draw_values(rng, form, shape, is_factor=False):
    """`is_factor` is for values that an element may get any number of times."""
    dtype = to_dtype(form.dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < rng.choice([0.02, 0.5, 0.98]))
    if not form.is_float:
        first, *others = rng.integers(0, 2**64, (3, *shape), np.uint64).astype(dtype)
        if form.kind in ["and", "or"]:
            return np.asarray(UFUNCS["or" if form.kind == "and" else "and"].reduce(others))
        return np.asarray(first | dtype.type(form.kind == "mul"))

    if form.kind == "mul":
        values = np.asarray(rng.choice([1, -1, 1j, -1j] if dtype.kind == "c" else [1, -1.0], shape))
        sprinkle(rng, values, [2, 0.5, -2], 0 if is_factor else 12)
    elif rng.random() < 0.15:
        values = np.asarray(rng.choice([0.0, -0.0, -0.0, -0.0], shape))
    else:
        values = np.asarray(rng.integers(-7, 8, shape, np.int8) * np.float32(0.5))
        if dtype.kind == "c":
            values = np.asarray(values + 1j * rng.integers(-3, 4, shape))
    if dtype.kind != "c" and shape and rng.random() < 0.4:
        sprinkle(rng, values, [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0], 6)
    return values.astype(dtype)


def lay_out(rng, array, order):
    """A copy with the strides of `order`, and the memory that holds it."""
    if order != "steps":
        memory = np.array(array, order=order)
        return memory, memory
    steps = [*rng.choice([-1, 1, 2], array.ndim - 1), rng.choice([-2, -1, 2, 3])]
    shape = [size * abs(step) + 1 for size, step in zip(array.shape, steps, strict=True)]
    memory = np.ones(shape, array.dtype)
    view = memory[tuple(slice(None, None, step) for step in steps)]
    view = view[tuple(map(slice, array.shape))]
    view[...] = array
    return view, memory


class Trial:
    """One input of a form. `rows` is the size of an indexed axis."""

    def __init__(self, form, seed, count, rows, width=1, skew="uniform", batches=None):
        self.form = form
        self.name = f"Trial({form}, {seed}, {count}, {rows}, {width}, {skew!r}, {batches})"
        rng = self.rng = np.random.default_rng([zlib.crc32(repr(form).encode()), seed])
        leading = (batches or int(rng.integers(2, 8)), 2)[: form.leading]
        trailing = (2, width)[2 - form.trailing :]
        self.sizes = (*rng.integers(2, 5, form.indices - 1).tolist(), rows)
        self.old = draw_values(rng, form, (*leading, *self.sizes, *trailing))
        shape = (3, max(count // 3, 2)) if form.index_rank == 2 else (count,)
        self.index = [self._draw_index(size, shape, skew) for size in self.sizes]
        if form.index_rank == 2 and form.indices > 1:
            self.index[0] = self.index[0][:, :1]

        self.options = {"axis": form.leading - self.old.ndim * (seed % 2), "bounds": form.bounds}
        middle = {"array": shape, "broadcast": (1,) * len(shape), "gather": (23,)}.get(form.values)
        values_shape = (*leading, *middle, *trailing) if middle else ()
        self.values = self._vary(draw_values(rng, form, values_shape, form.values != "array"))
        updates = self.values.astype(form.total)
        if form.values == "gather":
            least = -23 if form.bounds == "raise" else 0
            gather = self.options["gather"] = self._vary(rng.integers(least, 23, shape, np.int32))
            updates = updates.take(gather, form.leading)
        if form.weights:
            weights = self.options["weights"] = self._vary(draw_values(rng, form, shape, True))
            with np.errstate(all="ignore"):
                updates = updates * weights.astype(form.total).reshape(shape + (1,) * form.trailing)
        self._solve(updates)

    def _vary(self, array):
        """Strides change the form only if they let axes merge."""
        order = self.form.order
        if array.ndim == 1:
            order = self.rng.choice(["C", "C", "steps"])
        return lay_out(self.rng, array, order)[0] if array.ndim else array

    def _draw_index(self, size, shape, skew):
        rng, limits = self.rng, np.iinfo(self.form.index)
        index = draw_index(rng, min(size, limits.max + 1), np.prod(shape), skew).reshape(shape)
        if self.form.bounds == "raise" and size <= -limits.min and rng.random() < 0.5:
            index = index - size * rng.integers(0, 2, shape)
        index = index.astype(self.form.index)
        if self.form.bounds == "drop" and (outside := self._list_outside(size)):
            sprinkle(rng, index, np.array(outside, index.dtype), index.size // 4 + 1)
        return self._vary(index)

    def _list_outside(self, size):
        limits = np.iinfo(self.form.index)
        below = -size - 1 if self.form.bounds == "raise" else -1
        wild = [size, below, limits.min, limits.max, 2**32, 2**32 + 1, -(2**32), 2**63]
        return [
            each for each in wild if limits.min <= each <= limits.max and not below < each < size
        ]

    def _solve(self, updates):
        form, old = self.form, self.old
        index, is_kept = np.broadcast_arrays(*self.index), True
        if form.bounds == "drop":
            for each, size in zip(index, self.sizes, strict=True):
                is_kept = is_kept & (each >= 0) & (each < size)
            index = [np.where(is_kept, each, 0) for each in index]
            is_kept = is_kept.reshape(is_kept.shape + (1,) * form.trailing)
        places = np.arange(old.size).reshape(old.shape)[(slice(None),) * form.leading + (*index,)]
        is_kept = np.broadcast_to(is_kept, places.shape)
        updates, places = np.broadcast_to(updates, places.shape)[is_kept], places[is_kept]

        totals = old.astype(form.total).reshape(-1)
        with np.errstate(all="ignore"):
            if form.is_float and form.kind in ["min", "max"]:
                # NumPy does not order the zeros, so tiny numbers stand in for them.
                for array in [totals, updates]:
                    np.copysign(2.0**-100, array, out=array, where=array == 0)
                UFUNCS[form.kind].at(totals, places, updates)
                np.copysign(0, totals, out=totals, where=abs(totals) == 2.0**-100)
            else:
                UFUNCS[form.kind].at(totals, places, updates)
            self.expected = totals.astype(old.dtype).reshape(old.shape)
        self.is_touched = np.zeros(old.shape, bool)
        self.is_touched.flat[places] = True
        # Among any bits are subnormals and signalling NaNs, which must stay as they are.
        if form.is_float:
            noise = np.frombuffer(self.rng.bytes(old.nbytes), old.dtype).reshape(old.shape)
            for array in [old, self.expected]:
                np.copyto(array, noise, where=~self.is_touched)

    def _settle(self, array):
        """Removes what is left open: which NaN, and the sign of some zeros."""
        if not self.form.is_float:
            return array
        array = np.array(array)
        results = array[self.is_touched].astype(self.form.total)
        is_complex = array.dtype.kind == "c"
        with np.errstate(all="ignore"):
            if self.form.kind.endswith("num") or (is_complex and self.form.kind == "mul"):
                results += 0
            array[self.is_touched] = np.where(np.isnan(results), np.nan, results)
        return array

    def _scatter(self, out, index, how):
        index = tuple(index) if len(index) > 1 else index[0]
        return atomicx.scatter(out, index, self.values, self.form.kind, **self.options, **how)

    def verify(self, out, what=""):
        assert_same(self._settle(out), self._settle(self.expected), f"{self.name} {what}")

    def check(self, **how):
        out, memory = lay_out(self.rng, self.old, self.form.order)
        before = memory.copy()
        assert self._scatter(out, self.index, how) is out
        settings = [os.environ.get(name) for name in ["ATOMICX_SCHEDULE", "OMP_NUM_THREADS"]]
        self.verify(out, (how, settings))
        out[...] = self.old
        assert_same(memory, before, f"the gaps of {self.name}")

    def check_bad_index(self, **how):
        outside = self._list_outside(self.sizes[-1])
        if self.form.bounds == "drop" or not outside:
            return
        out, _ = lay_out(self.rng, self.old, self.form.order)
        last, bad = self.index[-1], outside[self.rng.integers(len(outside))]
        at = np.unravel_index(self.rng.choice([0, last.size // 2, last.size - 1]), last.shape)
        good, last[at] = last[at], bad
        with raises(IndexError, f"index {bad} is out of bounds .* size {self.sizes[-1]} in the de"):
            self._scatter(out, self.index, how)
        last[at] = good
        if not how:
            assert_same(out, self.old, f"after an error, {self.name}")


def draw_trials(form, number, most_elements):
    """No size is 1, as the form would lose that axis."""
    for seed in range(number):
        pick = random.Random(f"{form} {seed}")
        width = pick.choice([pick.randint(2, 17), pick.randint(2, 70), pick.randint(2, 70)])
        if seed % 8 == 7:
            width = pick.choice([128, 257, 777, 1030])
        each = (width if form.trailing else 1) * 2 ** (form.trailing // 2) * 3**form.leading
        most = max(most_elements // each, 4)
        count = round(most ** pick.uniform(0.3, 1)) + 1
        rows = round((most * 4 / 3 ** (form.indices - 1)) ** pick.random()) + 2
        yield Trial(form, seed, count, rows, width, SKEWS[seed % len(SKEWS)])


def check_each(items, check):
    """Goes on after a failure, to show all the items that fail."""
    failures = []
    for item in items:
        try:
            check(item)
        except (AssertionError, atomicx.Error) as error:
            failures.append(f"{item}\n  {type(error).__name__}: {error}")
    assert not failures, "\n".join(failures)
