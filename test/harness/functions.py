"""`update` regions with math, complex and f8 ops, against wider arithmetic."""

import math

import numpy as np

from . import inputs, limits
from .case import Case, kernel, module
from .matrix import Cell
from .oracle import apply, assert_same
from .values import ValueType, bits

BLOCK = 128
F16, BF16, F32, F64 = map(ValueType, ["f16", "bf16", "f32", "f64"])
F8 = [ValueType("f8E4M3FN"), ValueType("f8E5M2")]

# op: (reference, the most error in f32, and in f64), in units in the last place.
# docs/math.md states the same bounds.
FUNCTIONS = {
    "math.exp": (np.exp, 4, 1),
    "math.exp2": (np.exp2, 1, 1),
    "math.expm1": (np.expm1, 4, 3),
    "math.log": (np.log, 1, 1),
    "math.log2": (np.log2, 1, 1),
    "math.log10": (np.log10, 1, 1),
    "math.log1p": (np.log1p, 3, 3),
    "math.powf": (np.power, 1, 32),
    "math.sqrt": (np.sqrt, 0.5, 0.5),
    "math.rsqrt": (lambda x: 1 / np.sqrt(x), 2, 2),
    "math.cbrt": (np.cbrt, 1, 1),
    "math.sin": (np.sin, 1, 2),
    "math.cos": (np.cos, 1, 2),
    "math.tan": (np.tan, 1, 4),
    "math.asin": (np.arcsin, 4, 4),
    "math.acos": (np.arccos, 4, 4),
    "math.atan": (np.arctan, 1, 4),
    "math.atan2": (np.arctan2, 1, 4),
    "math.sinh": (np.sinh, 1, 4),
    "math.cosh": (np.cosh, 1, 4),
    "math.tanh": (np.tanh, 5, 4),
    "math.asinh": (np.arcsinh, 1, 4),
    "math.acosh": (np.arccosh, 1, 4),
    "math.atanh": (np.arctanh, 1, 4),
    "math.erf": (np.vectorize(math.erf), 4, None),
    "math.erfc": (np.vectorize(math.erfc), 4, None),
    "arith.remf": (np.fmod, 0, 0),
}
# The loosest bound of the Metal Shading Language, for pow.
METAL_LIBRARY = 16
# The bounds that are wider on a SPIR-V target without f64.
ANGULAR = ["sin", "cos", "tan", "atan", "atan2", "sinh", "cosh", "asinh", "acosh", "atanh"]
WITHOUT_F64 = {"math.powf": 128} | {f"math.{name}": 4 for name in ANGULAR}
BINARY = ["math.powf", "math.atan2", "arith.remf"]


def _update(name, type_, region, x, y, check, operand_type=None):
    """Replaces each x by the region's %new, which sees it as %x and its y as %y."""
    operand_type = operand_type or type_
    memref, operands = f"memref<?x{type_}>", f"memref<?x{operand_type}>"
    body = f"""%n = memref.dim %m, %c0 : {memref}
    %step = arith.constant {BLOCK} : index
    scf.for %i = %t to %n step %step {{
      %y = memref.load %ys[%i] : {operands}
      %old = atomicx.update %m[%i] scope(device) order(relaxed) : {type_}, {memref} {{
      ^bb0(%x: {type_}):
        {region}
        atomicx.yield %new : {type_}
      }}
    }}"""

    def check_result(result, _):
        with np.errstate(all="ignore"):
            check(result if type_.is_complex else result.view(type_.dtype))

    source = module(kernel(f"%m: {memref}, %ys: {operands}", body))
    arguments = [type_.to_file(x), operand_type.to_file(y)]
    return Case(f"{name} on {type_}", source, arguments, check_result, block=BLOCK)


def _exact(name, type_, region, x, y, expected, operand_type=None):
    def check(result):
        assert_same(result, expected.ravel())

    return _update(name, type_, region, x, y, check, operand_type)


def _samples(rng, type_, flushes=False, count=4000):
    """Pairs of edge values, small integers, ordinary values, and any bits."""
    edges = np.append(inputs.edge_values(type_), np.array([2, -2, 3, -3, 0.5], type_.dtype))
    pairs = np.reshape(np.meshgrid(edges, edges), (2, -1))
    scales = rng.choice([1e-4, 0.1, 1, 10, 100], (2, count))
    samples = np.hstack(
        [
            pairs,
            rng.integers(-12, 13, (2, count // 4)).astype(type_.dtype),
            (rng.normal(size=(2, count)) * scales).astype(type_.dtype),
            inputs.any_bits(rng, type_, count).reshape(2, -1),
        ]
    )
    return inputs.without_subnormals(samples) if flushes else samples


def _function(rng, op, type_, bound, target):
    flushes = limits.flushes(target, type_)
    x, y = _samples(rng, type_, flushes)
    operands = [x, y] if op in BINARY else [x]
    wide = np.longdouble if type_ == F64 else np.float64

    def check(result):
        exact = FUNCTIONS[op][0](*(operand.astype(wide) for operand in operands))
        rounded = exact.astype(type_.dtype)
        # Zeros, infinities and NaN must be exactly right.
        special = ~np.isfinite(rounded) | (exact == 0)
        same = (bits(result) == bits(rounded)) | (np.isnan(result) & np.isnan(rounded))
        place = np.spacing(np.minimum(abs(rounded), np.finfo(type_.dtype).max * 0.75))
        error = np.where(special, np.inf, abs(result.astype(wide) - exact) / place)
        error = np.where(same, 0, np.nan_to_num(error, nan=np.inf))
        if op in ("math.sin", "math.cos", "math.tan") and "-f64" not in target:
            bounded = abs(result) <= (np.inf if op == "math.tan" else 1)
            error[(abs(x) >= 2**45) & np.isfinite(x) & bounded] = 0
        if flushes or bound > 100 or (op in ("math.exp", "math.erf", "math.erfc") and type_ == F32):
            tiny = np.finfo(type_.dtype).tiny
            error[(abs(exact) < tiny) & (abs(result) < tiny)] = 0
        if bound > 100:
            info = np.finfo(type_.dtype)
            error[np.isclose(abs(exact), [[info.tiny], [info.max]], 1e-4, 0).any(axis=0)] = 0
        if flushes and op == "math.erfc":
            error[abs(exact) < 2**-100] = 0
        worst = np.argmax(error)
        assert error[worst] <= bound, (
            f"{np.sum(error > bound)} too far off; at {[o[worst] for o in operands]} "
            f"got {result[worst]} for {exact[worst]}: {error[worst]:.3g} ulp"
        )

    region = f"%new = {op} {'%x, %y' if op in BINARY else '%x'} : {type_}"
    return _update(op, type_, region, x, y, check)


def _integer_cases(rng):
    for type_ in map(ValueType, ["i8", "i32", "i64"]):
        signed = f"i{type_.size}"
        x = rng.integers(-127, 128, 1000).astype(signed)
        y = rng.choice([-7, -3, -2, -1, 1, 2, 3, 100], 1000).astype(signed)
        powers = [
            pow(a, b, 1 << 8 * type_.size) if b >= 0 or abs(a) == 1 else 0
            for a, b in zip(x.tolist(), y.tolist(), strict=True)
        ]
        for op, expected in [
            ("arith.floordivsi", x // y),
            ("arith.ceildivsi", -(-x // y)),
            ("arith.remsi", np.fmod(x, y)),
            ("math.ipowi", np.array(powers, type_.dtype)),
        ]:
            yield _exact(op, type_, f"%new = {op} %x, %y : {type_}", x, y, expected)


def _f8_cases(rng):
    for type_ in F8:
        every = np.arange(256, dtype=np.uint8).view(type_.dtype)
        x, y = np.reshape(np.meshgrid(every, every), (2, -1, 1))
        for kind in ["add", "mul"]:
            region = f"%new = arith.{kind}f %x, %y : {type_}"
            yield _exact(f"every {kind}", type_, region, x, y, apply(kind, type_, x, y))

        # Each tie, and the numbers on both sides of it.
        grid = np.unique(every[np.isfinite(every)].astype(np.float32))
        grid = np.hstack([2 * grid[0] - grid[1], grid, 2 * grid[-1] - grid[-2]])
        ties = (grid[1:] + grid[:-1]) / 2
        for wide in [F32, F64]:
            nudges = np.repeat([-np.inf, np.inf], len(ties))
            near = np.nextafter(np.tile(ties, 2).astype(wide.dtype), nudges.astype(wide.dtype))
            # ml_dtypes rounds through f32, so give it the f32 on the same side.
            near32 = np.nextafter(np.tile(ties, 2), nudges.astype(np.float32))
            others = _samples(rng, F32)[0]
            y = np.hstack([near, ties, others]).astype(wide.dtype)
            expected = np.hstack([near32, ties, others]).astype(type_.dtype)
            region = f"%new = arith.truncf %y : {wide} to {type_}"
            x = np.zeros(len(y), type_.dtype)
            yield _exact(f"rounding {wide}", type_, region, x, y, expected, wide)


def _as_complex(rows):
    return rows[:, 0].astype(np.longdouble) + 1j * rows[:, 1].astype(np.longdouble)


def _complex_division(rng, part, dtype, scale):
    type_ = ValueType(part, is_complex=True)
    x, y = (rng.normal(size=(2, 500, 2)) * scale).astype(type_.dtype)

    def check(result):
        exact = _as_complex(x) / _as_complex(y)
        error = abs(_as_complex(type_.from_file(result)) - exact) / abs(exact)
        assert error.max() <= 4 * np.finfo(dtype).eps, f"relative error {error.max()}"

    return _update("complex.div", type_, f"%new = complex.div %x, %y : {type_}", x, y, check)


def _complex_function(rng, name):
    type_ = ValueType("f16", is_complex=True)
    x = rng.normal(size=(500, 2)).astype(np.float16)

    def check(result):
        exact = getattr(np, name)(_as_complex(x))
        assert np.allclose(_as_complex(type_.from_file(result)), exact, rtol=1e-3, atol=1e-5)

    return _update(f"complex.{name}", type_, f"%new = complex.{name} %x : {type_}", x, x, check)


def _cases(rng, target):
    for op, (_, f32_bound, f64_bound) in FUNCTIONS.items():
        if "-f64" in target:
            yield _function(rng, op, F32, WITHOUT_F64.get(op, f32_bound), target)
            continue
        if target.startswith("metal"):
            # The simulator has the host's C library in place of Apple's.
            yield _function(rng, op, F32, f32_bound if f32_bound != 1 else METAL_LIBRARY, target)
            continue
        yield _function(rng, op, F32, f32_bound, target)
        if f64_bound is not None:
            yield _function(rng, op, F64, f64_bound, target)
    for op in ["math.powf", "math.log1p", "arith.remf"]:
        yield _function(rng, op, F16, min(FUNCTIONS[op][1], 1), target)

    flushes = limits.flushes(target, F32)
    flush = inputs.without_subnormals if flushes else np.asarray
    x, y = _samples(rng, F32, flushes)
    region = "%q = arith.divf %x, %y : f32\n%new = math.floor %q : f32"
    yield _exact("floor division", F32, region, x, y, np.floor(flush(x / y)))
    x, y = _samples(rng, BF16, flushes)
    expected = flush(np.fmod(x.astype(np.float32), y.astype(np.float32))).astype(BF16.dtype)
    yield _exact("arith.remf", BF16, "%new = arith.remf %x, %y : bf16", x, y, expected)

    yield from _integer_cases(rng)
    yield from _f8_cases(rng)
    for name in ["exp", "log", "sqrt", "tanh"]:
        yield _complex_function(rng, name)
    # The squares of these magnitudes overflow, as a naive division would.
    yield _complex_division(rng, "f16", np.float16, 1e3)
    yield _complex_division(rng, "f32", np.float32, 1e30)
    if not Cell("update", None, ValueType("f64", is_complex=True)).is_refused_on(target):
        yield _complex_division(rng, "f64", np.float64, 1e200)


def cases(target, seed):
    with np.errstate(all="ignore"):
        return list(_cases(np.random.default_rng(seed), target))
