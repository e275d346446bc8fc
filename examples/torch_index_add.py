"""`index_add_` on rows of bf16, as a PyTorch custom op for the CPU and for GPUs."""

import functools

import torch

import atomicx

KERNEL = """gpu.module @kernels {
  gpu.func @index_add(%table: memref<?x?xbf16>, %indices: memref<?xindex>,
                      %rows: memref<?x?xbf16>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = memref.dim %indices, %c0 : memref<?xindex>
    %width = memref.dim %table, %c1 : memref<?x?xbf16>
    %block = gpu.block_id x
    %blocks = gpu.grid_dim x
    %thread = gpu.thread_id x
    %threads = gpu.block_dim x
    scf.for %i = %block to %count step %blocks {
      %row = memref.load %indices[%i] : memref<?xindex>
      scf.for %j = %thread to %width step %threads {
        %value = memref.load %rows[%i, %j] : memref<?x?xbf16>
        atomicx.accumulate add %value, %table[%row, %j] scope(device) : bf16, memref<?x?xbf16>
      }
    }
    gpu.return
  }
}"""


@functools.cache
def _compile(device: torch.device) -> atomicx.Program:
    target = "cpu"
    if device.type == "cuda":
        chip = torch.cuda.get_device_properties(device)
        is_amd = torch.version.hip is not None
        target = chip.gcnArchName.split(":")[0] if is_amd else f"sm_{chip.major}{chip.minor}"
    return atomicx.compile(KERNEL, target)


@torch.library.custom_op("atomicx::index_add_", mutates_args=["table"])
def index_add_(table: torch.Tensor, indices: torch.Tensor, rows: torch.Tensor) -> None:
    """Adds `rows[i]` to `table[indices[i]]`."""
    if rows.shape != (len(indices), *table.shape[1:]):
        raise ValueError(f"rows has shape {tuple(rows.shape)}, which does not fit the others")
    # A CPU runs a block's threads one after another, so there one is enough.
    grid, block = (1024, 128) if table.is_cuda else (torch.get_num_threads(), 1)
    arguments = table, indices.long().contiguous(), rows.contiguous()
    _compile(table.device).launch("index_add", grid, block, *arguments)


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    table = torch.zeros(50, 128, dtype=torch.bfloat16, device=device)
    indices = torch.randint(50, (1000,), device=device)
    rows = torch.randint(-2, 3, (1000, 128), device=device).bfloat16()
    expected = table.clone().index_add_(0, indices, rows)
    torch.ops.atomicx.index_add_(table, indices, rows)
    torch.testing.assert_close(table, expected, rtol=0, atol=0)
    print(f"It agrees with Tensor.index_add_ on the {device}.")


if __name__ == "__main__":
    main()
