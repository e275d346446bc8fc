// RUN: atomicx-opt %s --atomicx-bufferize | FileCheck %s

// CHECK-LABEL: @in_place(%arg0: memref<?xf32>, %arg1: memref<?xf32>
//  CHECK-NEXT:   atomicx.scatter add ({{.*}}) in (%arg2) into %arg0 {drop} : memref<?xf32>
//  CHECK-NEXT:     memref.load %arg1
//   CHECK-NOT:   alloc
//       CHECK:   return
func.func @in_place(%t: tensor<?xf32>, %in: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %r = atomicx.scatter add (%i) in (%n) into %t {drop} : tensor<?xf32> {
    %v = tensor.extract %in[%i] : tensor<?xf32>
    atomicx.contribute %v at [%i] : f32
  }
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @region_reads
//       CHECK:   %[[COPY:.*]] = memref.alloc
//       CHECK:   memref.store {{.*}}, %[[COPY]]
//       CHECK:   atomicx.scatter {{.*}} into %arg0
//  CHECK-NEXT:     memref.load %[[COPY]]
//       CHECK:   memref.dealloc %[[COPY]]
//  CHECK-NEXT:   return %arg0
func.func @region_reads(%t: tensor<?xf32>, %n: index, %at: index) -> tensor<?xf32> {
  %r = atomicx.scatter add (%i) in (%n) into %t : tensor<?xf32> {
    %v = tensor.extract %t[%i] : tensor<?xf32>
    atomicx.contribute %v at [%at] : f32
  }
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @read_later
//       CHECK:   %[[COPY:.*]] = memref.alloc
//       CHECK:   atomicx.scatter {{.*}} into %[[COPY]]
//       CHECK:   memref.load %arg0
//  CHECK-NEXT:   memref.load %[[COPY]]
//  CHECK-NEXT:   memref.dealloc %[[COPY]]
func.func @read_later(%t: tensor<f32>, %v: f32) -> (f32, f32) {
  %r = atomicx.scatter add () in () into %t : tensor<f32> {
    atomicx.contribute %v at [] : f32
  }
  %old = tensor.extract %t[] : tensor<f32>
  %new = tensor.extract %r[] : tensor<f32>
  return %old, %new : f32, f32
}
