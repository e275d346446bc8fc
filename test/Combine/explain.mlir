// RUN: atomicx-opt %s --atomicx-combine=explain --verify-diagnostics | FileCheck %s

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  // CHECK-LABEL: @hoisted
  // CHECK: scf.for
  // CHECK-NOT: atomicx.
  // CHECK: }
  // CHECK: atomicx.accumulate
  gpu.func @hoisted(%m: memref<?xf32>, %at: index, %n: index, %v: f32) kernel {
    scf.for %i = %at to %n step %at {
      // expected-remark @+1 {{totalled in a register and hoisted out of the loop; not kept in workgroup memory, since a thread has one update left; lanes with equal addresses combine}}
      atomicx.accumulate add %v, %m[%at] scope(device) : f32, memref<?xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: @small
  // CHECK-SAME: workgroup(%{{.*}} : memref<256xf32, #gpu.address_space<workgroup>>) kernel
  gpu.func @small(%m: memref<256xf16>, %ats: memref<?xindex>, %n: index, %v: f16) kernel {
    %t = gpu.global_id x
    scf.for %i = %t to %n step %n {
      %at = memref.load %ats[%i] : memref<?xindex>
      // expected-remark @+1 {{while the address repeats; kept in 1024 bytes of workgroup memory if a thread has several updates, as a copy;}}
      atomicx.accumulate add %v, %m[%at] scope(device) : f16, memref<256xf16>
    }
    gpu.return
  }

  gpu.func @rows(%m: memref<?x?xbf16>, %ats: memref<?xindex>, %n: index, %v: bf16) kernel {
    %block = gpu.block_id x
    %column = gpu.thread_id x
    scf.for %i = %block to %n step %n {
      %row = memref.load %ats[%i] : memref<?xindex>
      // expected-remark @+1 {{a table of 248 hot pieces of rows; adjacent lanes pack their values into words}}
      atomicx.accumulate add %v, %m[%row, %column] scope(device) : bf16, memref<?x?xbf16>
    }
    gpu.return
  }

  gpu.func @little_left(%m: memref<?xi32>, %ats: memref<?xindex>, %n: index, %v: i32)
      workgroup(%own: memref<12000xf32, 3>) kernel {
    scf.for %i = %n to %n step %n {
      %at = memref.load %ats[%i] : memref<?xindex>
      // expected-remark @+1 {{kept in 1072 bytes}}
      atomicx.accumulate add %v, %m[%at] scope(device) : i32, memref<?xi32>
    }
    gpu.return
  }

  gpu.func @dynamic_memory(%m: memref<?xi32>, %ats: memref<?xindex>, %n: index, %v: i32) kernel {
    %own = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    scf.for %i = %n to %n step %n {
      %at = memref.load %ats[%i] : memref<?xindex>
      // expected-remark @+1 {{since the kernel may use dynamic workgroup memory; --workgroup-budget says how much is free}}
      atomicx.accumulate add %v, %m[%at] scope(device) : i32, memref<?xi32>
    }
    gpu.return
  }

  gpu.func @observers(%m: memref<?xi32>, %ats: memref<?xindex>, %at: index, %v: i32) kernel {
    scf.for %i = %at to %at step %at {
      // expected-remark @+1 {{not totalled in a register, since the loop has a barrier; not kept in workgroup memory, since the outermost loop or branch around it has a barrier}}
      atomicx.accumulate add %v, %m[%at] scope(device) : i32, memref<?xi32>
      gpu.barrier
    }
    scf.for %i = %at to %at step %at {
      // expected-remark @+1 {{since the loop has a release}}
      atomicx.accumulate add %v, %m[%at] scope(device) : i32, memref<?xi32>
      atomicx.fence scope(device) order(release)
    }
    scf.for %i = %at to %at step %at {
      // expected-remark @+1 {{since the address changes in every iteration}}
      atomicx.accumulate add %v, %m[%i] scope(device) : i32, memref<?xi32>
    }
    // expected-remark @+1 {{not combined across the subgroup, since it may carry the ordering of a fence}}
    %old = atomicx.rmw add %v, %m[%at] scope(device) order(relaxed) : i32, memref<?xi32>
    gpu.return
  }

  // CHECK-LABEL: @neighbours
  // CHECK: atomicx.accumulate add {{.*}} : vector<2xf32>
  // CHECK: memref.store
  // CHECK: atomicx.accumulate add {{.*}} : f32
  gpu.func @neighbours(%m: memref<?xf32>, %at: index, %v: f32) kernel {
    %c1 = arith.constant 1 : index
    %next = arith.addi %at, %c1 : index
    %last = arith.addi %next, %c1 : index
    // expected-remark @+1 {{merged with its neighbours into a vector of 2}}
    atomicx.accumulate add %v, %m[%at] scope(thread) : f32, memref<?xf32>
    // expected-remark @+2 {{merged with its neighbours into a vector of 2}}
    // expected-remark @+1 {{on vector<2xf32> in global memory: not totalled in a register or in workgroup memory, since it is not in a sequential scf loop}}
    atomicx.accumulate add %v, %m[%next] scope(thread) : f32, memref<?xf32>
    memref.store %v, %m[%at] : memref<?xf32>
    // expected-remark @+1 {{since no other thread shares the address}}
    atomicx.accumulate add %v, %m[%last] scope(thread) : f32, memref<?xf32>
    gpu.return
  }
}
