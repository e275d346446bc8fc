// RUN: atomicx-opt %s --inline | FileCheck %s

func.func private @double(%m: memref<f32>) -> f32 {
  %old = atomicx.update %m[] scope(device) order(release) : f32, memref<f32> {
  ^bb0(%x: f32):
    %y = arith.addf %x, %x : f32
    atomicx.yield %y : f32
  }
  atomicx.fence scope(device) order(seq_cst)
  return %old : f32
}

// CHECK-LABEL: func @caller
// CHECK-NEXT: %[[OLD:.*]] = atomicx.update %arg0[] scope(device) order(release)
// CHECK: atomicx.fence
// CHECK-NEXT: return %[[OLD]]
func.func @caller(%m: memref<f32>) -> f32 {
  %old = call @double(%m) : (memref<f32>) -> f32
  return %old : f32
}
