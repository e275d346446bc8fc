"""The SPIR-V targets: their extremes, and their validator."""

import tempfile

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
