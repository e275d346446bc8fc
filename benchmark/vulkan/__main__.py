"""Times kernels of examples/ on a Vulkan device, beside the same kernels in GLSL."""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np

from harness.examples import EXAMPLES
from harness.tools import call

from ..distributions import DEFAULT_DISTRIBUTIONS, DISTRIBUTIONS, Array

# The example, the number of bins, and what it does to one.
KERNELS = [
    ("scatter-add", 1 << 20, np.add),
    ("scatter-max", 1 << 20, np.maximum),
    ("histogram", 256, np.add),
]
ROUNDS = 9


def compile_both(example: str, target: str, folder: Path) -> list[tuple[Path, str]]:
    """Our module and GLSL's, each with the name of its kernel."""
    ours, plain, kernel = folder / "ours.spv", folder / "plain.spv", example.replace("-", "_")
    source = EXAMPLES / f"{example}.mlir"
    call("atomicx-compile", source, f"--target={target}", "--block=256", "-o", ours)
    macros = [f"-D{kernel}"] + ["-DFLOAT_ADD"] * ("+float_add" in target)
    source = Path(__file__).with_name("plain.comp")
    call("glslang", "--target-env", "vulkan1.2", *macros, source, "-o", plain)
    return [(ours, kernel), (plain, "main")]


def dispatch(module: Path, kernel: str, grid: int, arrays: list[Array], expected: Array) -> float:
    """Returns the seconds of one run, whose result is checked."""
    numbers = np.array([[0, len(array), 1] for array in arrays], np.int64)
    paths = [module.with_name(f"binding{index}") for index in range(len(arrays) + 1)]
    for array, path in zip([numbers, *arrays], paths, strict=True):
        array.tofile(path)
    seconds, _ = call("vulkan-dispatch", module, kernel, grid, *paths)
    np.testing.assert_array_equal(np.fromfile(paths[1], expected.dtype), expected)
    return float(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmark.vulkan", description=__doc__)
    parser.add_argument("--size", type=int, default=1 << 22, help="the number of updates")
    parser.add_argument("--grid", type=int, default=64, help="blocks of 256 threads")
    parser.add_argument("--target", help="by default, all that the device has")
    args = parser.parse_args()
    own, device = call("vulkan-dispatch")[0].decode().strip().split(" ", 1)
    target = args.target or own
    print(f"{device}, as {target}\n")
    print("| kernel | indices | atomicx, ms | GLSL, ms | speed-up |\n|---|---|---|---|---|")

    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for example, bins, combine in KERNELS:
            modules = compile_both(example, target, Path(folder))
            for distribution in DEFAULT_DISTRIBUTIONS:
                indices = DISTRIBUTIONS[distribution](rng, args.size, bins)
                # Small integers keep every partial sum exact.
                values = rng.integers(-8, 9, args.size).astype(np.float32)
                counts = example == "histogram"
                arrays = [np.zeros(bins, np.int32 if counts else np.float32), indices, values]
                expected = arrays[0].copy()
                combine.at(expected, indices, 1 if counts else values)
                times = [
                    [dispatch(*module, args.grid, arrays, expected) for module in modules]
                    for _ in range(ROUNDS)
                ]
                ours, plain = (1e3 * statistics.median(each) for each in zip(*times, strict=True))
                figures = f"{ours:.1f} | {plain:.1f} | {plain / ours:.2f}"
                print(f"| {example} | {distribution} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
