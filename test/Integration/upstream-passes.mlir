// RUN: atomicx-opt %s --atomicx-fold-views | FileCheck %s --check-prefix=FOLD
// RUN: atomicx-opt %s --generate-runtime-verification | FileCheck %s --check-prefix=BOUNDS

// FOLD-LABEL: @views
// BOUNDS-LABEL: @views
func.func @views(%m: memref<8x8xf32>, %h: memref<8xf16>, %v: f32, %pair: vector<2xf32>, %half: f16, %i: index) {
  // FOLD: %[[AT:.*]] = affine.apply {{.*}}[%arg5]
  // FOLD: atomicx.accumulate add %arg3, %arg0[%c2, %[[AT]]]
  // BOUNDS: cf.assert {{.*}}out-of-bounds access
  // BOUNDS-NEXT: atomicx.accumulate add %arg3
  %row = memref.subview %m[2, 1] [1, 4] [1, 1] : memref<8x8xf32> to memref<4xf32, strided<[1], offset: 17>>
  atomicx.accumulate add %pair, %row[%i] scope(device) : vector<2xf32>, memref<4xf32, strided<[1], offset: 17>>

  // FOLD: %[[BOTH:.*]]:2 = affine.delinearize_index %arg5 into (8, 8)
  // FOLD: atomicx.store %arg2, %arg0[%[[BOTH]]#0, %[[BOTH]]#1]
  // FOLD: atomicx.accumulate add %arg3, %collapse_shape[%arg5]
  %flat = memref.collapse_shape %m [[0, 1]] : memref<8x8xf32> into memref<64xf32>
  atomicx.store %v, %flat[%i] scope(device) order(release) : f32, memref<64xf32>
  atomicx.accumulate add %pair, %flat[%i] scope(device) : vector<2xf32>, memref<64xf32>

  // FOLD: %[[ONE:.*]] = affine.linearize_index [%arg5, %arg5] by (4, 2)
  // FOLD: atomicx.accumulate add %arg4, %arg1[%[[ONE]]]
  // FOLD: atomicx.accumulate add %arg4, %subview[%arg5]
  %square = memref.expand_shape %h [[0, 1]] output_shape [4, 2] : memref<8xf16> into memref<4x2xf16>
  atomicx.accumulate add %half, %square[%i, %i] scope(device) : f16, memref<4x2xf16>
  %part = memref.subview %h[0] [3] [1] : memref<8xf16> to memref<3xf16, strided<[1]>>
  atomicx.accumulate add %half, %part[%i] scope(device) : f16, memref<3xf16, strided<[1]>>
  return
}
