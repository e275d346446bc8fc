"""What each kind computes, and which outcomes of a race are possible."""

from collections import Counter, defaultdict

import numpy as np

from .values import bits


def _apply_float(kind, old, value):
    if old.shape[-1] == 2 and kind == "mul":
        (a, b), (c, d) = old.T, value.T
        return np.stack([a * c - b * d, b * c + a * d], axis=-1)
    if kind in ("minimum", "maximum"):
        tie = np.signbit(old) == (kind == "minimum")
        chosen = getattr(np, kind)(old, value)
        return np.where(old == value, np.where(tie, old, value), chosen)
    if kind in ("minnum", "maxnum"):
        chosen = (np.minimum if kind == "minnum" else np.maximum)(old, value)
        return np.where(np.isnan(old), value, np.where(np.isnan(value), old, chosen))
    return {"add": np.add, "sub": np.subtract, "mul": np.multiply}[kind](old, value)


def _apply_integer(kind, old, value):
    if kind in ("mins", "maxs"):
        signed = f"i{old.dtype.itemsize}"
        choose = np.minimum if kind == "mins" else np.maximum
        return choose(old.view(signed), value.view(signed)).view(old.dtype)
    if kind == "inc_wrap":
        return np.where(old >= value, 0, old + 1)
    if kind == "dec_wrap":
        return np.where((old == 0) | (old > value), value, old - 1)
    return {
        "add": np.add,
        "sub": np.subtract,
        "mul": np.multiply,
        "minu": np.minimum,
        "maxu": np.maximum,
        "and": np.bitwise_and,
        "or": np.bitwise_or,
        "xor": np.bitwise_xor,
    }[kind](old, value)


def apply(kind, type_, old, value):
    """What `kind` leaves in memory, for each row of `old` and `value`."""
    if kind == "xchg":
        return value
    if not type_.is_float:
        return _apply_integer(kind, old, value)
    wide = np.promote_types(np.float32, f"f{max(type_.dtype.itemsize, 2)}")
    with np.errstate(all="ignore"):
        result = _apply_float(kind, old.astype(wide), value.astype(wide))
        return result.astype(type_.dtype)


def keys(kind, type_, rows, either_zero=False):
    """The bits of each row, but equal wherever the contract allows either."""
    rows = rows.copy()
    if type_.is_float and kind != "xchg":
        with np.errstate(all="ignore"):
            rows[np.isnan(rows)] = np.nan
            if either_zero or kind in ("minnum", "maxnum"):
                rows[rows == 0] = 0
    return [tuple(row) for row in bits(rows).tolist()]


def total(kind, type_, initial, places, values):
    """Memory after applying each of `values` at its place, one after another."""
    memory = initial.copy()
    while len(places):
        distinct, first = np.unique(places, return_index=True)
        memory[distinct] = apply(kind, type_, memory[distinct], values[first])
        places, values = np.delete(places, first), np.delete(values, first, axis=0)
    return memory


def assert_totals(kind, type_, actual, expected):
    # The sign of a zero part of a product depends on the association.
    either_zero = type_.is_complex and kind == "mul"
    differs = np.flatnonzero((bits(actual) != bits(expected)).any(axis=1))
    got, wanted = (keys(kind, type_, rows[differs], either_zero) for rows in [actual, expected])
    for at, one, other in zip(differs, got, wanted, strict=True):
        assert one == other, f"element {at} is {actual[at]}, not {expected[at]}"


def is_serial(first, steps, last):
    """Whether some order of the (old, new) `steps` leads from first to last.

    That is an Eulerian path, which exists if the degrees balance and every step
    is connected to the start.
    """
    olds = Counter([last, *(old for old, _ in steps)])
    if olds != Counter([first, *(new for _, new in steps)]):
        return False
    successors = defaultdict(set)
    for old, new in steps:
        successors[old].add(new)
    frontier = [first]
    while frontier:
        frontier.extend(successors.pop(frontier.pop(), ()))
    return not successors


def assert_same(actual, expected):
    """Compares floats by their bits, except that any NaN matches any other."""
    expected = np.broadcast_to(np.asarray(expected, actual.dtype), actual.shape)
    if actual.dtype.kind == "c":
        assert_same(actual.real, expected.real)
        assert_same(actual.imag, expected.imag)
        return
    with np.errstate(all="ignore"):
        both_nan = (actual != actual) & (expected != expected)
    wrong = (bits(actual) != bits(expected)) & ~both_nan
    assert not wrong.any(), (
        f"at {np.argwhere(wrong)[:4].tolist()}: "
        f"got {actual[wrong][:4]}, expected {expected[wrong][:4]}"
    )
