"""Builds a scatter-add op by op, compiles it for each family of GPUs, and simulates it."""

import numpy as np

import atomicx
from atomicx import ir
from atomicx.dialects import arith, gpu, memref, scf
from atomicx.dialects.atomicx import accumulate


def build_body(kernel: gpu.GPUFuncOp) -> None:
    out, indices, values = kernel.entry_block.arguments
    index, x = ir.IndexType.get(), gpu.Dimension.x
    count = memref.dim(indices, arith.constant(index, 0))
    stride = arith.muli(gpu.grid_dim(x), gpu.block_dim(x))
    for i in scf.for_(gpu.global_id(x), count, stride):
        place = arith.index_cast(index, memref.load(indices, [i]))
        accumulate("add", memref.load(values, [i]), out, [place], scope="device")
        scf.yield_([])
    gpu.return_([])


def build() -> ir.Module:
    with ir.Context(), ir.Location.unknown():
        floats, integers = ir.Type.parse("memref<?xf32>"), ir.Type.parse("memref<?xi32>")
        module = ir.Module.create()
        with ir.InsertionPoint(module.body):
            kernels = gpu.GPUModuleOp("kernels")
        with ir.InsertionPoint(kernels.bodyRegion.blocks.append()):
            signature = ir.FunctionType.get([floats, integers, floats], [])
            gpu.GPUFuncOp(signature, "scatter_add", kernel=True, body_builder=build_body)
        return module


def main() -> None:
    module = build()
    for target in ["sm_90", "gfx942", "vulkan", "metal"]:
        program = atomicx.compile(module, target, block=64)
        print(f"{target}: {len(program.binary)} bytes\n  {program.remarks[-1]}")

    rng = np.random.default_rng(0)
    indices = rng.integers(0, 10, 1000, np.int32)
    values = rng.integers(-8, 9, 1000).astype(np.float32)
    out, expected = np.zeros((2, 10), np.float32)
    atomicx.compile(module, "sm_90").launch(
        "scatter_add", 4, 64, out, indices, values, simulate=True
    )
    np.add.at(expected, indices, values)
    np.testing.assert_array_equal(out, expected)
    print("The simulator agrees with numpy.add.at.")


if __name__ == "__main__":
    main()
