// RUN: atomicx-opt %s --atomicx-lower=target=sm_90 | FileCheck %s
// RUN: atomicx-opt %s --atomicx-lower='target=vulkan block=64' | FileCheck %s --check-prefix=VULKAN
// RUN: atomicx-opt %s --atomicx-lower='target=sm_90 index-bitwidth=32' --convert-scf-to-cf \
// RUN:   --convert-gpu-to-nvvm='index-bitwidth=32 use-bare-ptr-memref-call-conv' --reconcile-unrealized-casts \
// RUN:   | FileCheck %s --check-prefix=NARROW --implicit-check-not=unrealized

module attributes {gpu.container_module} {
  // VULKAN: gpu.binary @ours
  gpu.module @ours {
    // CHECK-LABEL: gpu.func @k
    // CHECK: math.exp %arg1 : f32{{$}}
    // CHECK: red.relaxed.gpu.global.add.f32
    // CHECK: memref.atomic_rmw
    // NARROW: llvm.func @k(%arg0: !llvm.ptr, %arg1: f32, %arg2: i32)
    gpu.func @k(%m: memref<8xf32>, %x: f32, %i: index) kernel {
      %v = math.exp %x : f32
      atomicx.accumulate add %v, %m[%i] scope(device) : f32, memref<8xf32>
      %old = memref.atomic_rmw addf %x, %m[%i] : (f32, memref<8xf32>) -> f32
      gpu.return
    }
  }

  // VULKAN: gpu.module @theirs {
  // CHECK: gpu.module @theirs {
  gpu.module @theirs {
    gpu.func @other() kernel {
      gpu.return
    }
  }

  // CHECK-LABEL: func.func @host
  // CHECK-NEXT: atomicx.fence
  func.func @host(%m: memref<8xf32>, %x: f32, %i: index) {
    atomicx.fence scope(system) order(seq_cst)
    gpu.launch_func @ours::@k blocks in (%i, %i, %i) threads in (%i, %i, %i) args(%m : memref<8xf32>, %x : f32, %i : index)
    return
  }
}
