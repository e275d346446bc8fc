// RUN: atomicx-opt %s | atomicx-opt | FileCheck %s
// RUN: atomicx-opt %s --mlir-print-op-generic | atomicx-opt | FileCheck %s
// RUN: atomicx-opt %s --emit-bytecode | atomicx-opt | FileCheck %s

// This file as format version 1 wrote it. Neither may change.
// RUN: atomicx-opt %S/Inputs/syntax-v1.mlirbc | FileCheck %s

// CHECK-LABEL: @ops
func.func @ops(%m: memref<?xf16>, %rows: memref<?x?xf32>, %words: memref<?xi32>, %p: !llvm.ptr<1>,
               %i: index, %v: f16, %v4: vector<4xf32>, %k: vector<4xi1>, %x: i32, %on: i1) {
  // CHECK-NEXT: = atomicx.rmw add %arg5, %arg0[%arg4] scope(device) order(relaxed) : f16, memref<?xf16>
  %0 = atomicx.rmw add %v, %m[%i] scope(device) order(relaxed) : f16, memref<?xf16>
  // CHECK-NEXT: = atomicx.rmw inc_wrap %arg8, %arg3 mask(%arg9) scope(cluster) order(seq_cst) {device_local} : i32, !llvm.ptr<1>
  %1 = atomicx.rmw inc_wrap %x, %p mask(%on) scope(cluster) order(seq_cst) {device_local} : i32, !llvm.ptr<1>
  // CHECK-NEXT: atomicx.accumulate maxnum %arg5, %arg0[%arg4] scope(subgroup) : f16, memref<?xf16>
  atomicx.accumulate maxnum %v, %m[%i] scope(subgroup) : f16, memref<?xf16>
  // CHECK-NEXT: atomicx.accumulate add %arg6, %arg1[%arg4, %arg4] mask(%arg7) scope(device) {alignment = 16 : i64} : vector<4xf32>, memref<?x?xf32>
  atomicx.accumulate add %v4, %rows[%i, %i] mask(%k) scope(device) {alignment = 16} : vector<4xf32>, memref<?x?xf32>
  // CHECK-NEXT: = atomicx.cmpxchg %arg8, %1, %arg2[%arg4] scope(device) order(acq_rel, acquire) : i32, memref<?xi32>
  %2:2 = atomicx.cmpxchg %x, %1, %words[%i] scope(device) order(acq_rel, acquire) : i32, memref<?xi32>
  // CHECK-NEXT: = atomicx.cmpxchg weak %arg5, %0, %arg0[%arg4] scope(thread) order(relaxed, relaxed) : f16, memref<?xf16>
  %3:2 = atomicx.cmpxchg weak %v, %0, %m[%i] scope(thread) order(relaxed, relaxed) : f16, memref<?xf16>
  // CHECK-NEXT: = atomicx.load %arg2[%arg4] scope(system) order(acquire) : i32, memref<?xi32>
  %4 = atomicx.load %words[%i] scope(system) order(acquire) : i32, memref<?xi32>
  // CHECK-NEXT: atomicx.store %arg8, %arg3 scope(workgroup) order(release) : i32, !llvm.ptr<1>
  atomicx.store %x, %p scope(workgroup) order(release) : i32, !llvm.ptr<1>
  // CHECK-NEXT: atomicx.fence scope(device) order(seq_cst)
  atomicx.fence scope(device) order(seq_cst)
  // CHECK-NEXT: = atomicx.update %arg0[%arg4] scope(device) order(relaxed) : f16, memref<?xf16> {
  // CHECK-NEXT: ^bb0(%[[CURRENT:.*]]: f16):
  // CHECK-NEXT: %[[NEW:.*]] = math.log1p %[[CURRENT]] : f16
  // CHECK-NEXT: atomicx.yield %[[NEW]] : f16
  %5 = atomicx.update %m[%i] scope(device) order(relaxed) : f16, memref<?xf16> {
  ^bb0(%current: f16):
    %new = math.log1p %current : f16
    atomicx.yield %new : f16
  }
  return
}

// CHECK-LABEL: @addresses
func.func @addresses(%scalar: memref<complex<f32>>, %i: index,
                     %view: memref<?x4xindex, strided<[?, 3], offset: ?>, #gpu.address_space<workgroup>>,
                     %vectors: memref<4xvector<2xf8E5M2>>) {
  // CHECK-NEXT: atomicx.load %arg0[] scope(device) order(relaxed) : complex<f32>, memref<complex<f32>>
  %0 = atomicx.load %scalar[] scope(device) order(relaxed) : complex<f32>, memref<complex<f32>>
  // CHECK-NEXT: atomicx.load %arg2[%arg1, %arg1] scope(device) order(relaxed) : index
  %1 = atomicx.load %view[%i, %i] scope(device) order(relaxed) : index, memref<?x4xindex, strided<[?, 3], offset: ?>, #gpu.address_space<workgroup>>
  // CHECK-NEXT: atomicx.load %arg3[%arg1] scope(device) order(relaxed) : vector<2xf8E5M2>
  %2 = atomicx.load %vectors[%i] scope(device) order(relaxed) : vector<2xf8E5M2>, memref<4xvector<2xf8E5M2>>
  return
}
