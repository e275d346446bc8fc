"""The SPIR-V targets: what they lack, as docs/spirv.md states it, and their validator."""

import re
import tempfile
from fnmatch import fnmatch

from .tools import call, compile_source

FULL_VULKAN = "vulkan+int64_atomics+float_add+f64-cpu"
LEAST_VULKAN = "vulkan-int64_atomics-float_add-f64-narrow_storage-subgroups-cpu"
# How many of the 138 compile.
EXACT_CELLS = {
    FULL_VULKAN: 137,
    LEAST_VULKAN: 109,
    "opencl+int64_atomics+float_add+f64": 137,
    "opencl-int64_atomics-float_add-f64": 109,
}

# What a kernel contains, the targets that refuse it, and words of their error.
LIMITS = [
    (r"llvm\.(atomicrmw|cmpxchg|load)", "vulkan*", "it has no system scope"),
    (r"!llvm\.ptr", "vulkan* opencl*", "!llvm.ptr"),
    (r"memref\.global.* = dense", "vulkan* opencl*", "has globals only in workgroup memory"),
    (
        r"(arith\.select|scf\.condition).*: memref",
        "vulkan*",
        "a memref cannot be chosen at run time",
    ),
    (r"f64", "*-f64*", "f64"),
    (
        r"(rmw|update).*: (i64|complex<f32>),|accumulate m.*\s*: i64,",
        "*-int64_atomics*",
        "no 64-bit compare-and-swap",
    ),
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
    return target.startswith("vulkan") and type_.scalar in ("bf16", "f32", "f64")


def compile_valid(source, target, *flags):
    """Returns the disassembly of a module that spirv-val accepts."""
    binary, _ = compile_source(source, target, "--block=64", *flags)
    with tempfile.NamedTemporaryFile() as file:
        file.write(binary)
        file.flush()
        environment = "vulkan1.2" if target.startswith("vulkan") else "opencl2.2"
        # The validator's OpenCL knows none of the extensions that these stand for.
        if target.startswith("opencl+"):
            environment = "spv1.2"
        call("spirv-val", "--target-env", environment, file.name)
        return call("spirv-dis", file.name)[0].decode()
