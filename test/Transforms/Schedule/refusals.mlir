// RUN: atomicx-opt %s --atomicx-schedule=target=cpu --split-input-file --verify-diagnostics
// RUN: atomicx-opt %s --atomicx-schedule=target=sm_90 --split-input-file --verify-diagnostics

func.func @external_call(%m: memref<?xf32>, %n: index, %v: f32) {
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{in a scatter, this func.call cannot be inlined, so what it touches is unknown}}
    func.call @unknown() : () -> ()
  }
  return
}
func.func private @unknown()

// -----

func.func @recursive_call(%m: memref<f32>) {
  atomicx.scatter add () in () into %m : memref<f32> {
    // expected-error @+1 {{in a scatter, this func.call cannot be inlined}}
    func.call @recursive_call(%m) : (memref<f32>) -> ()
  }
  return
}

// -----

func.func @thread_id(%m: memref<?xf32>, %n: index, %v: f32) {
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{in a scatter, this gpu.thread_id needs a kernel}}
    %0 = gpu.thread_id x
  }
  return
}

// -----

func.func @view(%m: memref<?xf32>, %n: index, %v: f32, %in: memref<?xf32>) {
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{in a scatter, this memref.subview makes a memref for each point}}
    %0 = memref.subview %in[%i] [1] [1] : memref<?xf32> to memref<1xf32, strided<[1], offset: ?>>
  }
  return
}

// -----

func.func @vector_load(%m: memref<?xf32>, %n: index, %v: f32, %in: memref<?xf32>) {
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{in a scatter, this vector.load has accesses that cannot be tested; use memref.load}}
    %0 = vector.load %in[%i] : memref<?xf32>, vector<2xf32>
  }
  return
}

// -----

func.func @odd_load(%m: memref<?xf32>, %n: index, %v: f32, %in: memref<i7>) {
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{needs a strided memref of numbers that atomicx has}}
    %0 = memref.load %in[] : memref<i7>
  }
  return
}

// -----

func.func private @store(%m: memref<f32>, %v: f32) {
  // expected-error @+1 {{writes or allocates memory, but the region of atomicx.scatter only reads}}
  memref.store %v, %m[] : memref<f32>
  return
}
func.func @helper_writes(%m: memref<f32>, %other: memref<f32>, %v: f32) {
  atomicx.scatter add () in () into %m : memref<f32> {
    func.call @store(%other, %v) : (memref<f32>, f32) -> ()
  }
  return
}

// -----

func.func @tensor(%t: tensor<f32>) -> tensor<f32> {
  // expected-error @+1 {{a scatter on a tensor must be bufferized first}}
  %r = atomicx.scatter add () in () into %t : tensor<f32> {}
  return %r : tensor<f32>
}
