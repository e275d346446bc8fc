// counts[samples[i]] += 1, as in numpy.bincount.
gpu.module @kernels {
  gpu.func @histogram(%counts: memref<?xi32>, %samples: memref<?xi32>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %count = memref.dim %samples, %c0 : memref<?xi32>
    %first = gpu.global_id x
    %blocks = gpu.grid_dim x
    %threads = gpu.block_dim x
    %stride = arith.muli %blocks, %threads : index
    scf.for %i = %first to %count step %stride {
      %sample = memref.load %samples[%i] : memref<?xi32>
      %bin = arith.index_cast %sample : i32 to index
      atomicx.accumulate add %one, %counts[%bin] scope(device) : i32, memref<?xi32>
    }
    gpu.return
  }
}
