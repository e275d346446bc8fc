// RUN: atomicx-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @masks
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant dense<0.0
// CHECK-NEXT: atomicx.accumulate add %arg2, %arg0[%arg1] scope(device)
// CHECK-NEXT: return %[[ZERO]]
func.func @masks(%m: memref<?xf32>, %i: index, %v: vector<2xf32>) -> vector<2xf32> {
  %on = arith.constant dense<true> : vector<2xi1>
  %off = arith.constant dense<false> : vector<2xi1>
  atomicx.accumulate add %v, %m[%i] mask(%on) scope(device) : vector<2xf32>, memref<?xf32>
  atomicx.accumulate add %v, %m[%i] mask(%off) scope(device) : vector<2xf32>, memref<?xf32>
  %old = atomicx.rmw add %v, %m[%i] mask(%off) scope(device) order(relaxed) : vector<2xf32>, memref<?xf32>
  return %old : vector<2xf32>
}

// Adding +0.0 changes a -0.0, and an exact op always writes.
// CHECK-LABEL: @identities
// CHECK-DAG: %[[PLUS:.*]] = arith.constant 0.0
// CHECK-DAG: %[[MINUS:.*]] = arith.constant -0.0
// CHECK-NEXT: atomicx.accumulate add %[[PLUS]]
// CHECK-NEXT: atomicx.rmw add %[[MINUS]]
// CHECK-NEXT: return
func.func @identities(%m: memref<f32>) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  atomicx.accumulate add %minus, %m[] scope(device) : f32, memref<f32>
  atomicx.accumulate add %plus, %m[] scope(device) : f32, memref<f32>
  %old = atomicx.rmw add %minus, %m[] scope(device) order(relaxed) : f32, memref<f32>
  return
}

// CHECK-LABEL: @cast
// CHECK-NEXT: atomicx.store %arg2, %arg0[%arg1] scope(device) order(relaxed) : i32, memref<4xi32>
func.func @cast(%m: memref<4xi32>, %i: index, %v: i32) {
  %any = memref.cast %m : memref<4xi32> to memref<?xi32>
  atomicx.store %v, %any[%i] scope(device) order(relaxed) : i32, memref<?xi32>
  return
}

// CHECK-LABEL: @updates
// CHECK-NEXT: atomicx.rmw maxs %arg1, %arg0[] scope(system) order(release) {device_local}
// CHECK-NEXT: atomicx.rmw xchg %arg1
// CHECK-NEXT: atomicx.update
func.func @updates(%m: memref<i32>, %v: i32) {
  %0 = atomicx.update %m[] scope(system) order(release) {device_local} : i32, memref<i32> {
  ^bb0(%current: i32):
    %new = arith.maxsi %v, %current : i32
    atomicx.yield %new : i32
  }
  %1 = atomicx.update %m[] scope(device) order(relaxed) : i32, memref<i32> {
  ^bb0(%current: i32):
    atomicx.yield %v : i32
  }
  %2 = atomicx.update %m[] scope(device) order(relaxed) : i32, memref<i32> {
  ^bb0(%current: i32):
    %new = arith.subi %v, %current : i32
    atomicx.yield %new : i32
  }
  return
}

// CHECK-LABEL: @fences
// CHECK-NEXT: atomicx.fence scope(device) order(acq_rel)
// CHECK-NEXT: atomicx.fence scope(system) order(acquire)
// CHECK-NEXT: return
func.func @fences() {
  atomicx.fence scope(workgroup) order(release)
  atomicx.fence scope(device) order(acq_rel)
  atomicx.fence scope(system) order(acquire)
  return
}
