// table[tokens[i], :] += gradients[i, :]. A block takes a token at a time.
gpu.module @kernels {
  gpu.func @embedding_backward(%table: memref<?x?xbf16>, %tokens: memref<?xi32>,
                               %gradients: memref<?x?xbf16>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %count = memref.dim %tokens, %c0 : memref<?xi32>
    %width = memref.dim %table, %c1 : memref<?x?xbf16>
    %block = gpu.block_id x
    %blocks = gpu.grid_dim x
    %thread = gpu.thread_id x
    %threads = gpu.block_dim x
    scf.for %column = %thread to %width step %threads {
      scf.for %i = %block to %count step %blocks {
        %token = memref.load %tokens[%i] : memref<?xi32>
        %row = arith.index_cast %token : i32 to index
        %gradient = memref.load %gradients[%i, %column] : memref<?x?xbf16>
        atomicx.accumulate add %gradient, %table[%row, %column] scope(device) : bf16, memref<?x?xbf16>
      }
    }
    gpu.return
  }
}
