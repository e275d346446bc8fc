// RUN: atomicx-opt %s --atomicx-pipeline='target=sm_90 explain' 2>&1 | FileCheck %s

!row = memref<128xf32, strided<[1], offset: ?>>

gpu.module @kernels {
  // A view that the loop makes is folded into the indices.
  // CHECK: remark: {{.*}}while the address repeats; kept in {{.*}} hot pieces of rows
  gpu.func @in_loop(%m: memref<?x128xf32>, %ats: memref<?xindex>, %n: index, %v: f32) kernel {
    %block = gpu.block_id x
    %column = gpu.thread_id x
    scf.for %i = %block to %n step %block {
      %at = memref.load %ats[%i] : memref<?xindex>
      %row = memref.subview %m[%at, 0] [1, 128] [1, 1] : memref<?x128xf32> to !row
      atomicx.accumulate add %v, %row[%column] scope(device) : f32, !row
    }
    gpu.return
  }

  // Tiling leaves constants as operands, and loops of one turn.
  // CHECK: remark: {{.*}}kept in 256 bytes {{.*}} as a copy;
  gpu.func @tiled(%m: memref<?xf32>, %ats: memref<?xindex>, %n: index, %v: f32) kernel {
    %t = gpu.global_id x
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    scf.for %once = %c1 to %c64 step %c64 {
      gpu.barrier
      %tile = memref.subview %m[%n] [%c64] [%c1] : memref<?xf32> to memref<?xf32, strided<[?], offset: ?>>
      scf.for %i = %t to %n step %t {
        %at = memref.load %ats[%i] : memref<?xindex>
        atomicx.accumulate add %v, %tile[%at] scope(device) : f32, memref<?xf32, strided<[?], offset: ?>>
      }
    }
    gpu.return
  }

  // An invariant view stays, since it may fit where its buffer does not.
  // CHECK: remark: {{.*}}kept in 512 bytes {{.*}} as a copy;
  gpu.func @invariant(%m: memref<?x128xf32>, %ats: memref<?xindex>, %n: index, %v: f32) kernel {
    %t = gpu.global_id x
    scf.for %i = %t to %n step %t {
      %at = memref.load %ats[%i] : memref<?xindex>
      %row = memref.subview %m[%n, 0] [1, 128] [1, 1] : memref<?x128xf32> to !row
      atomicx.accumulate add %v, %row[%at] scope(device) : f32, !row
    }
    gpu.return
  }
}
