// RUN: atomicx-opt %s --convert-atomicx-to-llvm | FileCheck %s
// RUN: atomicx-opt %s --convert-to-llvm | FileCheck %s

// CHECK-LABEL: @host
// CHECK-SAME: "+cx16"
// CHECK: llvm.atomicrmw add {{.*}} seq_cst : !llvm.ptr, i8
// CHECK: llvm.cmpxchg weak {{.*}} acq_rel acquire : !llvm.ptr, i128
// CHECK: llvm.fence release
// CHECK: llvm.cmpxchg weak {{.*}} monotonic monotonic : !llvm.ptr, i8
// CHECK-NOT: atomicx.
module attributes {llvm.target_triple = "x86_64-unknown-linux-gnu"} {
  func.func @host(%bytes: memref<i8>, %wide: memref<complex<f64>>, %tiny: memref<f8E5M2>,
                  %b: i8, %c: complex<f64>, %t: f8E5M2) {
    %0 = atomicx.rmw add %b, %bytes[] scope(thread) order(seq_cst) : i8, memref<i8>
    %1:2 = atomicx.cmpxchg weak %c, %c, %wide[] scope(system) order(acq_rel, acquire) : complex<f64>, memref<complex<f64>>
    atomicx.fence scope(workgroup) order(release)
    atomicx.accumulate mul %t, %tiny[] scope(system) : f8E5M2, memref<f8E5M2>
    return
  }

  // Host patterns would lose the scope and the order.
  // CHECK-LABEL: gpu.module @kernels
  // CHECK: atomicx.rmw add {{.*}} scope(workgroup) order(acquire)
  // CHECK: atomicx.fence scope(device)
  gpu.module @kernels {
    gpu.func @k(%m: memref<i32>, %v: i32) kernel {
      %0 = atomicx.rmw add %v, %m[] scope(workgroup) order(acquire) : i32, memref<i32>
      atomicx.fence scope(device) order(release)
      gpu.return
    }
  }
}
