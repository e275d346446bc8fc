// RUN: atomicx-opt %s --split-input-file --verify-diagnostics

func.func @kind_of_another_type(%m: memref<f32>) {
  // expected-error @+1 {{has no kind 'xor' on 'f32'}}
  atomicx.scatter xor () in () into %m : memref<f32> {
  }
  return
}

// -----

func.func @ordered_kind(%m: memref<i32>) {
  // expected-error @+1 {{'xchg'}}
  atomicx.scatter xchg () in () into %m : memref<i32> {
  }
  return
}

// -----

func.func @bool_sum(%m: memref<i1>) {
  // expected-error @+1 {{has no kind 'add' on 'i1'}}
  atomicx.scatter add () in () into %m : memref<i1> {
  }
  return
}

// -----

func.func @odd_width(%m: memref<i7>) {
  // expected-error @+1 {{does not take 'i7'; the types are i1, i8,}}
  atomicx.scatter add () in () into %m : memref<i7> {
  }
  return
}

// -----

func.func @vectors(%m: memref<vector<4xf32>>) {
  // expected-error @+1 {{does not take 'vector<4xf32>'}}
  atomicx.scatter add () in () into %m : memref<vector<4xf32>> {
  }
  return
}

// -----

func.func @pointers(%m: tensor<!llvm.ptr>) {
  // expected-error @+1 {{does not take '!llvm.ptr'}}
  %r = atomicx.scatter add () in () into %m : tensor<!llvm.ptr> {
  }
  return
}

// -----

func.func @unranked(%m: memref<*xf32>) {
  // expected-error @+1 {{operand #0 must be}}
  atomicx.scatter add () in () into %m : memref<*xf32> {
  }
  return
}

// -----

func.func @tiled(%m: memref<8xf32, affine_map<(i) -> (i mod 4)>>) {
  // expected-error @+1 {{needs a strided layout}}
  atomicx.scatter add () in () into %m : memref<8xf32, affine_map<(i) -> (i mod 4)>> {
  }
  return
}

// -----

func.func @expanded(%m: memref<2x3xf32, strided<[1, 0]>>) {
  // expected-error @+1 {{needs distinct elements, but axis 1 of the destination has a stride of 0}}
  atomicx.scatter add () in () into %m : memref<2x3xf32, strided<[1, 0]>> {
  }
  return
}

// -----

func.func @misspelt(%m: memref<?xf32>, %n: index, %v: f32) {
  // expected-error @+1 {{has no attribute "dorp"; it takes only 'drop'}}
  atomicx.scatter add (%i) in (%n) into %m {dorp} : memref<?xf32> {
  }
  return
}

// -----

func.func @coordinates(%m: memref<?xf32>, %n: index, %v: f32) {
  // expected-error @+1 {{has 1 sizes, so it needs as many coordinates of type index, but has 2}}
  atomicx.scatter add (%i, %j) in (%n) into %m : memref<?xf32> {
  }
  return
}

// -----

func.func @indices(%m: memref<?xf32>, %n: index, %v: f32) {
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{needs 1 indices into 'memref<?xf32>', but has 2}}
    atomicx.contribute %v at [%i, %i] : f32
  }
  return
}

// -----

func.func @value(%m: memref<?xf32>, %n: index, %v: f32) {
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{has a value of type 'index', but the destination takes 'f32'}}
    atomicx.contribute %n at [%i] : index
  }
  return
}

// -----

func.func @narrow_value(%m: memref<f16>, %v: f64) {
  atomicx.scatter add () in () into %m : memref<f16> {
    // expected-error @+1 {{has a value of type 'f64', but the destination takes 'f16' or 'f32'}}
    atomicx.contribute %v at [] : f64
  }
  return
}

// -----

func.func @writes(%m: memref<?xf32>, %n: index, %v: f32, %other: memref<f32>) {
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{writes or allocates memory, but the region of atomicx.scatter only reads}}
    memref.store %v, %other[] : memref<f32>
  }
  return
}

// -----

func.func @allocates(%m: memref<?xf32>, %n: index, %v: f32) {
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{writes or allocates memory}}
    %0 = memref.alloca() : memref<f32>
  }
  return
}

// -----

func.func @reads_destination(%m: memref<?xf32>, %n: index, %v: f32) {
  %view = memref.cast %m : memref<?xf32> to memref<4xf32>
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{reads the destination of the atomicx.scatter around it; read a copy}}
    %0 = memref.load %view[%i] : memref<4xf32>
  }
  return
}

// -----

func.func @nested(%m: memref<?xf32>, %n: index, %v: f32) {
  atomicx.scatter add (%i) in (%n) into %m : memref<?xf32> {
    // expected-error @+1 {{stands in host code, but is inside}}
    atomicx.scatter add () in () into %m : memref<?xf32> {}
  }
  return
}

// -----

gpu.module @kernels {
  gpu.func @in_a_kernel(%m: memref<f32>) kernel {
    // expected-error @+1 {{stands in host code, but is inside a gpu.module}}
    atomicx.scatter add () in () into %m : memref<f32> {}
    gpu.return
  }
}

// -----

func.func @outside(%v: f32) {
  // expected-error @+1 {{must be in the region of an atomicx.scatter}}
  atomicx.contribute %v at [] : f32
  return
}

// -----

func.func @result_type(%t: tensor<2xf32>) {
  // expected-error @+1 {{type}}
  %0 = "atomicx.scatter"(%t) <{kind = #atomicx.kind<add>}> ({
    atomicx.end
  }) : (tensor<2xf32>) -> tensor<3xf32>
  return
}
