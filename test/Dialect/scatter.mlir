// RUN: atomicx-opt %s | atomicx-opt | FileCheck %s
// RUN: atomicx-opt %s --mlir-print-op-generic | atomicx-opt | FileCheck %s
// RUN: atomicx-opt %s --emit-bytecode | atomicx-opt | FileCheck %s
// RUN: atomicx-opt %s --canonicalize --cse --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: @rows
func.func @rows(%out: memref<?x?xbf16, strided<[?, ?], offset: ?>>, %n: index, %v: bf16, %wide: f32) {
  // CHECK-NEXT: atomicx.scatter maximum (%[[I:.*]], %[[J:.*]]) in (%arg1, %arg1) into %arg0 {drop} : memref<?x?xbf16, strided<[?, ?], offset: ?>> {
  // CHECK-NEXT:   atomicx.contribute %arg2 at [%[[I]], %[[J]]] : bf16
  // CHECK-NEXT:   atomicx.contribute %arg3 at [%[[J]], %[[I]]] : f32
  // CHECK-NEXT: }
  atomicx.scatter maximum (%i, %j) in (%n, %n) into %out {drop} : memref<?x?xbf16, strided<[?, ?], offset: ?>> {
    atomicx.contribute %v at [%i, %j] : bf16
    atomicx.contribute %wide at [%j, %i] : f32
  }
  return
}

// Equal contributions and equal scatters each count.
// CHECK-LABEL: @rank_zero
func.func @rank_zero(%out: memref<i32>, %v: i32) {
  // CHECK-NEXT: atomicx.scatter add () in () into %arg0 {my.note} : memref<i32> {
  // CHECK-NEXT:   atomicx.contribute %arg1 at [] : i32
  // CHECK-NEXT:   atomicx.contribute %arg1 at [] : i32
  atomicx.scatter add () in () into %out {my.note} : memref<i32> {
    atomicx.contribute %v at [] : i32
    atomicx.contribute %v at [] : i32
  }
  // CHECK-COUNT-2: atomicx.scatter xor
  atomicx.scatter xor () in () into %out : memref<i32> {
    atomicx.contribute %v at [] : i32
  }
  atomicx.scatter xor () in () into %out : memref<i32> {
    atomicx.contribute %v at [] : i32
  }
  return
}

// CHECK-LABEL: @tensor
func.func @tensor(%t: tensor<?xf32>, %n: index, %step: index, %v: f32) -> tensor<?xf32> {
  // CHECK-NEXT: %[[R:.*]] = atomicx.scatter add (%[[I:.*]]) in (%arg1) into %arg0 : tensor<?xf32> {
  // CHECK-NEXT:   scf.for
  // CHECK-NEXT:     atomicx.contribute %arg3 at [%[[I]]] : f32
  //      CHECK: return %[[R]]
  %r = atomicx.scatter add (%i) in (%n) into %t : tensor<?xf32> {
    scf.for %j = %i to %n step %step {
      atomicx.contribute %v at [%i] : f32
    }
  }
  return %r : tensor<?xf32>
}
