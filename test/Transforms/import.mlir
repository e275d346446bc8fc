// RUN: atomicx-opt %s --atomicx-import --verify-diagnostics | FileCheck %s --check-prefix=WRITTEN
// RUN: atomicx-opt %s --atomicx-import=as=relaxed | FileCheck %s --check-prefix=RELAXED
// RUN: atomicx-opt %s --atomicx-import=as=accumulate | FileCheck %s --check-prefix=TOTAL
// RUN: atomicx-opt %s --atomicx-import=assume-device-local | FileCheck %s --check-prefix=LOCAL

// LOCAL-COUNT-5: {device_local}

// WRITTEN-COUNT-4: atomicx.rmw {{.*}} scope(system) order(acq_rel)
// WRITTEN-NEXT: atomicx.rmw add {{.*}} scope(workgroup) order(seq_cst)

// RELAXED-COUNT-4: atomicx.rmw {{.*}} scope(device) order(relaxed)
// RELAXED-NEXT: atomicx.rmw add {{.*}} scope(workgroup) order(seq_cst)

// TOTAL: atomicx.accumulate add {{.*}} scope(device)
// TOTAL-NEXT: atomicx.rmw add {{.*}} scope(device) order(relaxed)
// TOTAL-NEXT: atomicx.rmw xchg {{.*}} scope(device) order(relaxed)
// TOTAL-NEXT: atomicx.accumulate mul {{.*}} scope(device)
// TOTAL-NEXT: atomicx.rmw add {{.*}} scope(workgroup) order(seq_cst)
func.func @import(%m: memref<f32>, %p: !llvm.ptr, %v: f32) -> f32 {
  // expected-remark @+1 {{pass --import-as=relaxed, or --import-as=accumulate}}
  %unused = memref.atomic_rmw addf %v, %m[] : (f32, memref<f32>) -> f32
  %used = memref.atomic_rmw addf %v, %m[] : (f32, memref<f32>) -> f32
  %assigned = memref.atomic_rmw assign %v, %m[] : (f32, memref<f32>) -> f32
  %generic = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%current: f32):
    %new = arith.mulf %current, %v : f32
    memref.atomic_yield %new : f32
  }
  %stated = llvm.atomicrmw fadd %p, %v syncscope("block") seq_cst : !llvm.ptr, f32
  return %used : f32
}
