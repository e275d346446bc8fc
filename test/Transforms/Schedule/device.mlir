// RUN: atomicx-opt %s --atomicx-schedule=target=sm_90 | FileCheck %s --implicit-check-not=atomicx.scatter
// RUN: atomicx-compile %s --target=gfx942 --emit=host | FileCheck %s --check-prefix=HOST

// CHECK: module attributes {gpu.container_module}

// CHECK-LABEL: func.func @direct
//   CHECK-NOT:   gpu.alloc
//       CHECK:   %[[RECORD:.*]] = call @atomicxErrorRecord() : () -> memref<8xi32>
//       CHECK:   scf.if
//       CHECK:     gpu.launch_func @direct_scatter::@direct_scatter {{.*}}%arg0 : memref<?xi32>{{.*}}%[[RECORD]]
func.func @direct(%out: memref<?xi32>, %n: index, %v: i32) {
  atomicx.scatter maxs (%i) in (%n) into %out : memref<?xi32> {
    atomicx.contribute %v at [%i] : i32
  }
  return
}

// CHECK-LABEL: func.func @narrow
//       CHECK:   %[[TOTALS:.*]] = gpu.alloc ({{.*}}) : memref<?xf32>
//       CHECK:   gpu.launch_func @narrow_fill::@narrow_fill {{.*}}%[[TOTALS]]
//       CHECK:   gpu.launch_func @narrow_scatter::@narrow_scatter {{.*}}%[[TOTALS]]
//       CHECK:   gpu.launch_func @narrow_round::@narrow_round {{.*}}%arg0 : memref<?xf16>
//       CHECK:   gpu.dealloc %[[TOTALS]]
func.func @narrow(%out: memref<?xf16>, %n: index, %v: f16) {
  atomicx.scatter add (%i) in (%n) into %out : memref<?xf16> {
    atomicx.contribute %v at [%i] : f16
  }
  return
}

// The code of an error is published last, where the host can see it.
// CHECK-LABEL: gpu.module @direct_scatter [#nvvm.target<{{.*}}chip = "sm_90"
//       CHECK:   atomicx.accumulate maxs {{.*}} scope(device) : i32
//       CHECK:   atomicx.cmpxchg
//       CHECK:   atomicx.store {{.*}} scope(system) order(release)
//   CHECK-NOT:   memref.store
// CHECK-LABEL: gpu.module @narrow_fill
//       CHECK:   arith.constant -0.0{{.*}} : f32
// CHECK-LABEL: gpu.module @narrow_scatter
//       CHECK:   atomicx.accumulate add {{.*}} scope(device) : f32
// CHECK-LABEL: gpu.module @narrow_round
//       CHECK:   arith.addf {{.*}} : f32

//  HOST-LABEL: func.func @direct
//        HOST:   gpu.launch_func @{{.*}}::@direct_scatter
//  HOST-LABEL: func.func @narrow
//        HOST:   gpu.alloc
// HOST-COUNT-3:  gpu.launch_func
//        HOST:   gpu.dealloc
