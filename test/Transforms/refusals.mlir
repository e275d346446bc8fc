// RUN: atomicx-opt %s --split-input-file --atomicx-pipeline --verify-diagnostics

gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
  gpu.func @k(%m: memref<complex<f64>>, %words: memref<?xi32>, %i: index, %v: complex<f64>) kernel {
    // expected-error @+1 {{sm_80 cannot do rmw add on complex<f64> in global memory: it has no 128-bit compare-and-swap; use sm_90 or later, or accumulate, which adds the parts separately}}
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

// expected-error @+1 {{unknown target 'sm_50'; the targets are sm_75,}}
gpu.module @kernels [#nvvm.target<chip = "sm_50">] {
}
