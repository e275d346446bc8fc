"""What the SPIR-V and Metal targets lack, as their pages in docs/ state it."""

import re
from fnmatch import fnmatch

NO_WIDE_CAS = "no 64-bit compare-and-swap"
# What a kernel contains, the targets that refuse it, and words of their error.
LIMITS = [
    (r"llvm\.(atomicrmw|cmpxchg|load)", "vulkan* metal*", "it has no system scope"),
    (r"!llvm\.ptr", "vulkan* opencl* metal*", "!llvm.ptr"),
    (r"memref\.global.* = dense", "vulkan* opencl* metal*", "has globals only in workgroup memory"),
    (
        r"(arith\.select|scf\.condition).*: memref",
        "vulkan*",
        "a memref cannot be chosen at run time",
    ),
    (r"memory_space_cast[^}]*arith\.select.*: memref", "metal*", "chosen at run time"),
    (r"f64", "*-f64* metal*", "f64"),
    (
        r"(rmw|update).*: (i64|complex<f32>),|accumulate (mul|m..s).*\s*: i64,",
        "*-int64_atomics* metal*",
        NO_WIDE_CAS,
    ),
    (r"accumulate m..u .*\s*: i64,", "*-int64_atomics* metal metal?.?", NO_WIDE_CAS),
    (r"accumulate m..u .*(i64|index), #gpu", "metal*", NO_WIDE_CAS),
]


def expected_refusal(case, target):
    for pattern, targets, words in LIMITS:
        if any(fnmatch(target, each) for each in targets.split()) and re.search(
            pattern, case.source
        ):
            return words
    return None


def flushes(target, type_):
    """Whether arithmetic may treat the type's subnormals as zero."""
    return target.startswith(("vulkan", "metal")) and type_.scalar in ("bf16", "f32", "f64")
