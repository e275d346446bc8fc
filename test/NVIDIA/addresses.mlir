// RUN: atomicx-compile %s --target=sm_90 --emit=asm -O0 | FileCheck %s

gpu.module @kernels {
  // A bare pointer has no known neighbours, so nothing is packed.
  // CHECK-LABEL: .entry bare_pointer
  // CHECK-NOT: f16x2
  // CHECK: atom.relaxed.gpu.global.cas.b32
  // CHECK-NOT: f16x2
  gpu.func @bare_pointer(%p: !llvm.ptr, %v: f16) kernel {
    atomicx.accumulate add %v, %p scope(device) : f16, !llvm.ptr
    gpu.return
  }

  // CHECK-LABEL: .func generic
  // CHECK-COUNT-2: red.relaxed.gpu.add.f32
  func.func @generic(%p: !llvm.ptr, %v: vector<2xf32>) {
    atomicx.accumulate add %v, %p scope(device) {alignment = 8} : vector<2xf32>, !llvm.ptr
    return
  }

  // CHECK-LABEL: .func shared
  // CHECK: atom.relaxed.cta.shared.add.u32
  // CHECK: red.relaxed.cta.shared.add.u32
  func.func @shared(%p: !llvm.ptr<3>, %v: i64) {
    atomicx.accumulate add %v, %p scope(workgroup) : i64, !llvm.ptr<3>
    return
  }

  // CHECK-LABEL: .entry assumed_alignment
  // CHECK-NOT: red.
  // CHECK: red.relaxed.gpu.global.add.v4.f32
  // CHECK-NOT: red.
  gpu.func @assumed_alignment(%m: memref<?x8xf32>, %i: index, %v: vector<4xf32>) kernel {
    %c4 = arith.constant 4 : index
    %aligned = memref.assume_alignment %m, 16 : memref<?x8xf32>
    atomicx.accumulate add %v, %aligned[%i, %c4] scope(device) : vector<4xf32>, memref<?x8xf32>
    gpu.return
  }
}
