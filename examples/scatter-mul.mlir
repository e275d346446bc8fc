// out[indices[i]] *= values[i], as in PyTorch's scatter_reduce_ with "prod".
gpu.module @kernels {
  gpu.func @scatter_mul(%out: memref<?xf32>, %indices: memref<?xi32>,
                        %values: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %count = memref.dim %indices, %c0 : memref<?xi32>
    %first = gpu.global_id x
    %blocks = gpu.grid_dim x
    %threads = gpu.block_dim x
    %stride = arith.muli %blocks, %threads : index
    scf.for %i = %first to %count step %stride {
      %index = memref.load %indices[%i] : memref<?xi32>
      %bin = arith.index_cast %index : i32 to index
      %value = memref.load %values[%i] : memref<?xf32>
      atomicx.accumulate mul %value, %out[%bin] scope(device) : f32, memref<?xf32>
    }
    gpu.return
  }
}
