// Appends the positive values to out, in any order, and counts them.
gpu.module @kernels {
  gpu.func @compact(%out: memref<?xf32>, %length: memref<i32>,
                    %values: memref<?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %zero = arith.constant 0.0 : f32
    %count = memref.dim %values, %c0 : memref<?xf32>
    %first = gpu.global_id x
    %blocks = gpu.grid_dim x
    %threads = gpu.block_dim x
    %stride = arith.muli %blocks, %threads : index
    scf.for %i = %first to %count step %stride {
      %value = memref.load %values[%i] : memref<?xf32>
      %keep = arith.cmpf ogt, %value, %zero : f32
      scf.if %keep {
        // The old value matters, so this is an rmw and not an accumulate.
        %ticket = atomicx.rmw add %one, %length[] scope(device) order(relaxed) : i32, memref<i32>
        %slot = arith.index_cast %ticket : i32 to index
        memref.store %value, %out[%slot] : memref<?xf32>
      }
    }
    gpu.return
  }
}
