// RUN: atomicx-opt %s --split-input-file --verify-diagnostics

func.func @bool_sum(%m: memref<i1>, %v: i1) {
  // expected-error @+1 {{has no kind 'add' on 'i1'; use 'or' for a sum that saturates, or 'xor' for one that wraps}}
  atomicx.accumulate add %v, %m[] scope(device) : i1, memref<i1>
  return
}

// -----

func.func @kind_of_another_type(%m: memref<f32>, %v: f32) {
  // expected-error @+1 {{has no kind 'maxs' on 'f32'; its kinds are add, sub, mul, xchg, minimum, maximum, minnum, maxnum}}
  %0 = atomicx.rmw maxs %v, %m[] scope(device) order(relaxed) : f32, memref<f32>
  return
}

// -----

func.func @complex_order(%m: memref<complex<f32>>, %v: complex<f32>) {
  // expected-error @+1 {{has no kind 'maximum' on 'complex<f32>'; its kinds are add, sub, mul}}
  atomicx.accumulate maximum %v, %m[] scope(device) : complex<f32>, memref<complex<f32>>
  return
}

// -----

func.func @pointer_sum(%p: !llvm.ptr) {
  // expected-error @+1 {{has no kind 'add' on '!llvm.ptr'; its kinds are xchg}}
  %0 = atomicx.rmw add %p, %p scope(device) order(relaxed) : !llvm.ptr, !llvm.ptr
  return
}

// -----

func.func @no_total(%m: memref<i32>, %v: i32) {
  // expected-error @+1 {{cannot combine 'xchg' in any order; use atomicx.rmw}}
  atomicx.accumulate xchg %v, %m[] scope(device) : i32, memref<i32>
  return
}

// -----

func.func @unknown_kind(%m: memref<i32>, %v: i32) {
  // expected-error @+1 {{expected one of [add, sub, mul, xchg, mins,}}
  atomicx.accumulate max %v, %m[] scope(device) : i32, memref<i32>
  return
}

// -----

func.func @no_default_scope(%m: memref<i32>, %v: i32) {
  // expected-error @+1 {{expected 'scope'}}
  atomicx.accumulate add %v, %m[] : i32, memref<i32>
  return
}

// -----

func.func @odd_width(%m: memref<i24>) {
  // expected-error @+1 {{does not take 'i24'; the types are i1, i8,}}
  %0 = atomicx.load %m[] scope(device) order(relaxed) : i24, memref<i24>
  return
}

// -----

func.func @two_dimensional_vector(%m: memref<?x?xf32>, %i: index) {
  // expected-error @+1 {{does not take 'vector<2x2xf32>'}}
  %0 = atomicx.load %m[%i, %i] scope(device) order(relaxed) : vector<2x2xf32>, memref<?x?xf32>
  return
}

// -----

func.func @other_element(%m: memref<i32>) {
  // expected-error @+1 {{has a value of type 'f32', but the memref holds 'i32'}}
  %0 = atomicx.load %m[] scope(device) order(relaxed) : f32, memref<i32>
  return
}

// -----

func.func @too_few_indices(%m: memref<?x?xi32>, %i: index) {
  // expected-error @+1 {{needs 2 indices into 'memref<?x?xi32>', but has 1}}
  %0 = atomicx.load %m[%i] scope(device) order(relaxed) : i32, memref<?x?xi32>
  return
}

// -----

func.func @indexed_pointer(%p: !llvm.ptr, %i: index) {
  // expected-error @+1 {{needs 0 indices into '!llvm.ptr', but has 1}}
  %0 = atomicx.load %p[%i] scope(device) order(relaxed) : i32, !llvm.ptr
  return
}

// -----

func.func @vector_with_gaps(%m: memref<?xf32, strided<[2]>>, %i: index) {
  // expected-error @+1 {{needs a last dimension of stride 1 for a vector}}
  %0 = atomicx.load %m[%i] scope(device) order(relaxed) : vector<2xf32>, memref<?xf32, strided<[2]>>
  return
}

// -----

func.func @packed_bools(%m: memref<vector<8xi1>>) {
  // expected-error @+1 {{keeps each i1 in a byte}}
  %0 = atomicx.load %m[] scope(device) order(relaxed) : vector<8xi1>, memref<vector<8xi1>>
  return
}

// -----

func.func @private_memory(%m: memref<i32, #gpu.address_space<private>>) {
  // expected-error @+1 {{needs global or workgroup memory, but the memref is private}}
  %0 = atomicx.load %m[] scope(device) order(relaxed) : i32, memref<i32, #gpu.address_space<private>>
  return
}

// -----

func.func @alignment(%m: memref<i32>) {
  // expected-error @+1 {{whose value is a power of two}}
  %0 = atomicx.load %m[] scope(device) order(relaxed) {alignment = 12} : i32, memref<i32>
  return
}

// -----

// expected-note @+1 {{prior use here}}
func.func @mask_shape(%m: memref<?xf32>, %i: index, %v: vector<4xf32>, %k: vector<2xi1>) {
  // expected-error @+1 {{expects different type than prior uses: 'vector<4xi1>' vs 'vector<2xi1>'}}
  atomicx.accumulate add %v, %m[%i] mask(%k) scope(device) : vector<4xf32>, memref<?xf32>
  return
}

// -----

func.func @releasing_load(%m: memref<i32>) {
  // expected-error @+1 {{needs an order of relaxed, acquire or seq_cst, but has release}}
  %0 = atomicx.load %m[] scope(device) order(release) : i32, memref<i32>
  return
}

// -----

func.func @acquiring_store(%m: memref<i32>, %v: i32) {
  // expected-error @+1 {{needs an order of relaxed, release or seq_cst, but has acq_rel}}
  atomicx.store %v, %m[] scope(device) order(acq_rel) : i32, memref<i32>
  return
}

// -----

func.func @releasing_failure(%m: memref<i32>, %v: i32) {
  // expected-error @+1 {{needs a failure order of relaxed, acquire or seq_cst, but has release}}
  %0:2 = atomicx.cmpxchg %v, %v, %m[] scope(device) order(release, release) : i32, memref<i32>
  return
}

// -----

func.func @relaxed_fence() {
  // expected-error @+1 {{orders nothing when relaxed}}
  atomicx.fence scope(device) order(relaxed)
  return
}

// -----

func.func @effect_in_region(%m: memref<i32>) {
  %0 = atomicx.update %m[] scope(device) order(relaxed) : i32, memref<i32> {
  ^bb0(%current: i32):
    // expected-error @+1 {{has side effects, but the region of atomicx.update may run many times}}
    memref.store %current, %m[] : memref<i32>
    atomicx.yield %current : i32
  }
  return
}

// -----

func.func @region_argument(%m: memref<i32>, %v: i32) {
  // expected-error @+1 {{needs a region with one argument of type 'i32'}}
  %0 = atomicx.update %m[] scope(device) order(relaxed) : i32, memref<i32> {
    atomicx.yield %v : i32
  }
  return
}

// -----

func.func @region_result(%m: memref<i32>, %v: f32) {
  // expected-error @+1 {{updates 'i32', but its region yields 'f32'}}
  %0 = atomicx.update %m[] scope(device) order(relaxed) : i32, memref<i32> {
  ^bb0(%current: i32):
    atomicx.yield %v : f32
  }
  return
}
