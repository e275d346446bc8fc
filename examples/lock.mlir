// Each block takes a lock, and adds its row of partials to the totals with plain
// loads and stores. Acquire and release make those visible to the next block.
gpu.module @kernels {
  gpu.func @locked_sum(%totals: memref<?xf32>, %lock: memref<i32>,
                       %partials: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %free = arith.constant 0 : i32
    %held = arith.constant 1 : i32
    %width = memref.dim %totals, %c0 : memref<?xf32>
    %block = gpu.block_id x
    %thread = gpu.thread_id x
    %threads = gpu.block_dim x
    %leads = arith.cmpi eq, %thread, %c0 : index

    scf.if %leads {
      scf.while : () -> () {
        %seen, %taken = atomicx.cmpxchg %free, %held, %lock[] scope(device) order(acquire, relaxed) : i32, memref<i32>
        %busy = arith.cmpi ne, %seen, %free : i32
        scf.condition(%busy)
      } do {
        scf.yield
      }
    }
    gpu.barrier

    scf.for %i = %thread to %width step %threads {
      %total = memref.load %totals[%i] : memref<?xf32>
      %partial = memref.load %partials[%block, %i] : memref<?x?xf32>
      %sum = arith.addf %total, %partial : f32
      memref.store %sum, %totals[%i] : memref<?xf32>
    }

    // Every thread must be done before the lock is released.
    gpu.barrier
    scf.if %leads {
      atomicx.store %free, %lock[] scope(device) order(release) : i32, memref<i32>
    }
    gpu.return
  }
}
