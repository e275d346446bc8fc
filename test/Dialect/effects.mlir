// RUN: atomicx-opt %s --cse --canonicalize --loop-invariant-code-motion | FileCheck %s
// RUN: atomicx-opt %s --affine-scalrep | FileCheck %s --check-prefix=FORWARD

// CHECK-LABEL: @loads_stay
// CHECK: scf.for
// CHECK-COUNT-2: atomicx.load
func.func @loads_stay(%flag: memref<i32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %a = atomicx.load %flag[] scope(device) order(relaxed) : i32, memref<i32>
    %b = atomicx.load %flag[] scope(device) order(relaxed) : i32, memref<i32>
  }
  return
}

// A store is forwarded past a relaxed op on another buffer, and past no ordered op.
// FORWARD-LABEL: @forwarding
// FORWARD: order(relaxed)
// FORWARD-NOT: affine.load
// FORWARD: atomicx.rmw {{.*}} order(acquire)
// FORWARD-NEXT: affine.load
// FORWARD: atomicx.fence
// FORWARD-NEXT: affine.load
func.func @forwarding(%v: i32) -> (i32, i32, i32) {
  %data = memref.alloc() : memref<i32>
  %flag = memref.alloc() : memref<i32>
  affine.store %v, %data[] : memref<i32>
  %0 = atomicx.rmw add %v, %flag[] scope(device) order(relaxed) : i32, memref<i32>
  %a = affine.load %data[] : memref<i32>
  %1 = atomicx.rmw add %v, %flag[] scope(device) order(acquire) : i32, memref<i32>
  %b = affine.load %data[] : memref<i32>
  atomicx.fence scope(device) order(acquire)
  %c = affine.load %data[] : memref<i32>
  return %a, %b, %c : i32, i32, i32
}
