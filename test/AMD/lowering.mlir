// RUN: atomicx-compile %s --target=gfx90a --emit=asm --explain 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=EXPLAIN < %t
// RUN: atomicx-compile %s --target=gfx942 --emit=asm | FileCheck %s --check-prefix=EXACT
// RUN: atomicx-compile %s --target=gfx1201+wave64 --emit=asm | FileCheck %s --check-prefix=WAVE
// RUN: atomicx-opt %s --atomicx-pipeline --gpu-module-to-binary=format=isa | FileCheck %s --check-prefix=OWN

// WAVE: .max_flat_workgroup_size: 1024
// WAVE: .wavefront_size: 64
// OWN: global_atomic_add_f32

gpu.module @kernels [#rocdl.target<chip = "gfx942">] {
  // On fine-grained memory the native add would do nothing.
  // CHECK-LABEL: {{^}}any_memory:
  // CHECK-NOT: global_atomic_add_f32
  // CHECK: global_atomic_cmpswap
  // EXPLAIN: a compare-and-swap loop, since no instruction fits; {device_local} would need no loop
  gpu.func @any_memory(%m: memref<f32>, %v: f32) kernel {
    atomicx.accumulate add %v, %m[] scope(device) : f32, memref<f32>
    gpu.return
  }

  // CHECK-LABEL: {{^}}own_memory:
  // CHECK-NOT: cmpswap
  // CHECK: global_atomic_add_f32
  gpu.func @own_memory(%m: memref<f32>, %v: f32) kernel {
    atomicx.accumulate add %v, %m[] scope(device) {device_local} : f32, memref<f32>
    gpu.return
  }

  // LLVM would count the lanes, and add one multiple of the value.
  // EXACT-LABEL: {{^}}uniform_address:
  // EXACT-NOT: {{mbcnt|bcnt1|v_mul_f32}}
  // EXACT: global_atomic_add_f32
  // EXACT-NOT: {{mbcnt|bcnt1}}
  // EXACT: global_atomic_or
  gpu.func @uniform_address(%m: memref<f32>, %word: memref<i32>, %v: f32) kernel {
    %zero = arith.constant 0 : i32
    %a = atomicx.rmw add %v, %m[] scope(device) order(relaxed) : f32, memref<f32>
    atomicx.fence scope(device) order(release)
    %b = atomicx.rmw or %zero, %word[] scope(device) order(relaxed) : i32, memref<i32>
    gpu.return
  }

  // CHECK-LABEL: {{^}}private_and_assert:
  // CHECK: s_trap
  gpu.func @private_and_assert(%m: memref<i32>, %i: index, %ok: i1) kernel {
    %own = memref.alloca() : memref<64xi32>
    %v = memref.load %m[] : memref<i32>
    memref.store %v, %own[%i] : memref<64xi32>
    cf.assert %ok, "not ok"
    gpu.return
  }
}
