// RUN: atomicx-opt %s --split-input-file --atomicx-pipeline --verify-diagnostics

gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
  gpu.func @k(%m: memref<complex<f64>>, %words: memref<?xi32>, %i: index, %v: complex<f64>) kernel {
    // expected-error @+1 {{sm_80 cannot do rmw add on complex<f64> in global memory: it has no 128-bit compare-and-swap; use sm_90 or later, or accumulate, which updates the parts separately}}
    %0 = atomicx.rmw add %v, %m[] scope(device) order(relaxed) : complex<f64>, memref<complex<f64>>
    // expected-error @+1 {{it has no 96-bit atomic load or store; use a value whose size is a power of two up to 128 bits}}
    %1 = atomicx.load %words[%i] scope(device) order(relaxed) : vector<3xi32>, memref<?xi32>
    %long = arith.constant dense<1> : vector<2048xi32>
    // expected-error @+1 {{a vector may have up to 1024 lanes}}
    atomicx.accumulate add %long, %words[%i] scope(device) : vector<2048xi32>, memref<?xi32>
    %mine = memref.alloca() : memref<i32>
    // expected-error @+1 {{sm_80 has atomics only in global and workgroup memory}}
    %2 = atomicx.load %mine[] scope(device) order(relaxed) : i32, memref<i32>
    gpu.return
  }
}

// -----

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @k(%m: memref<f64>, %v: f64) kernel {
    // expected-error @+1 {{atomicx has no expansion of math.erf on 'f64'; compute it in f32}}
    %erf = math.erf %v : f64
    memref.store %erf, %m[] : memref<f64>
    gpu.return
  }
}

// -----

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @k(%p: !llvm.ptr, %v: i32, %m: memref<i24>, %odd: i24) kernel {
    // expected-error @+1 {{unknown sync scope "galaxy"}}
    llvm.fence syncscope("galaxy") acquire
    // expected-error @+1 {{atomicx has no volatile atomics}}
    %0 = llvm.atomicrmw volatile add %p, %v monotonic : !llvm.ptr, i32
    // expected-error @+1 {{does not take 'i24'}}
    %1 = memref.atomic_rmw addi %odd, %m[] : (i24, memref<i24>) -> i24
    gpu.return
  }
}

// -----

// expected-error @+1 {{the gpu.module has no target}}
gpu.module @kernels {
}

// -----

// expected-error @+1 {{unknown target #nvvm.target; the targets are sm_75,}}
gpu.module @kernels [#nvvm.target<chip = "sm_50">] {
}

// -----

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  // expected-error @+1 {{workgroup memory cannot have an initial value}}
  memref.global "private" @zeros : memref<4xi32, 3> = dense<0>
  memref.global "private" constant @fixed : memref<i32> = dense<0>

  // expected-error @+1 {{a kernel's argument cannot be in workgroup memory}}
  gpu.func @argument(%m: memref<4xi32, 3>) kernel {
    gpu.return
  }

  // expected-error @+1 {{an attribution needs a static shape and no layout}}
  gpu.func @k(%v: i32, %x: f32, %m: memref<?xi32, strided<[2]>>, %masks: memref<vector<2xi1>>) workgroup(%w: memref<4xi32, strided<[2]>, 3>) kernel {
    // expected-error @+1 {{workgroup memory cannot be allocated by an op}}
    %0 = memref.alloca() : memref<4xi32, #gpu.address_space<workgroup>>
    %fixed = memref.get_global @fixed : memref<i32>
    // expected-error @+1 {{this atomic writes to a constant global}}
    atomicx.accumulate add %v, %fixed[] scope(device) : i32, memref<i32>
    // expected-error @+1 {{atomicx rounds only to nearest even}}
    %1 = arith.truncf %x toward_zero : f32 to f16
    // expected-error @+1 {{gpu.all_reduce must be uniform}}
    %2 = gpu.all_reduce add %v {} : (i32) -> i32
    %zero = arith.constant 0 : index
    %on = arith.constant dense<true> : vector<2xi1>
    %pair = arith.constant dense<1> : vector<2xi32>
    // expected-error @+1 {{a masked vector access needs a last stride of 1}}
    vector.maskedstore %m[%zero], %on, %pair : memref<?xi32, strided<[2]>>, vector<2xi1>, vector<2xi32>
    // expected-error @+1 {{a memref cannot have vectors of i1 as elements}}
    memref.store %on, %masks[] : memref<vector<2xi1>>
    // expected-error @+1 {{a kernel can copy only contiguous memrefs}}
    memref.copy %m, %m : memref<?xi32, strided<[2]>> to memref<?xi32, strided<[2]>>
    gpu.return
  }
}

// -----

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  // expected-error @+1 {{PTX cannot spell the name 'my.kernel'}}
  gpu.func @my.kernel(%m: memref<i32>, %v: i32) kernel {
    // expected-error @+1 {{atomicx cannot lower this gpu.subgroup_reduce for sm_90}}
    %sum = gpu.subgroup_reduce add %v : (i32) -> i32
    memref.store %sum, %m[] : memref<i32>
    gpu.return
  }
}

// -----

// expected-error @+1 {{unknown target #rocdl.target<chip = "gfx1100", features = "+wavefrontsize64">}}
gpu.module @kernels [#rocdl.target<chip = "gfx1100", features = "+wavefrontsize64">] {
}

// -----

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @k(%i: index) kernel {
    %nibbles = memref.alloca() : memref<4xi4>
    // expected-error @+1 {{a vector access needs elements of 8, 16, 32 or 64 bits}}
    %0 = vector.load %nibbles[%i] : memref<4xi4>, vector<4xi4>
    %rows = memref.alloca() : memref<2x3xi32>
    // expected-error @+1 {{vector.type_cast needs rows whose length is a power of two}}
    %1 = vector.type_cast %rows : memref<2x3xi32> to memref<vector<2x3xi32>>
    gpu.return
  }
}

// -----

// Consecutive offsets are not consecutive in memory.
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @k(%m: memref<?xi32, strided<[2]>>, %i: index, %pair: vector<2xi32>) kernel {
    %at = arith.constant dense<[0, 1]> : vector<2xi32>
    %on = arith.constant dense<true> : vector<2xi1>
    // expected-error @+1 {{atomicx cannot lower this vector.scatter}}
    vector.scatter %m[%i] [%at], %on, %pair : memref<?xi32, strided<[2]>>, vector<2xi32>, vector<2xi1>, vector<2xi32>
    gpu.return
  }
}
