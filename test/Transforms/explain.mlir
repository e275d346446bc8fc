// RUN: atomicx-opt %s --atomicx-legalize=explain --verify-diagnostics -o /dev/null

gpu.module @ampere [#nvvm.target<chip = "sm_90a">, #nvvm.target<chip = "sm_80">] {
  gpu.func @k(%m: memref<?xbf16>, %words: memref<?xi32>, %i: index, %v: bf16) kernel {
    // expected-remark @+1 {{accumulate add on bf16 in global memory: a compare-and-swap loop, since no instruction fits; sm_90 would need no loop}}
    atomicx.accumulate add %v, %m[%i] scope(device) : bf16, memref<?xbf16>
    // expected-remark @+1 {{load on i32 in global memory: one native instruction; at device scope, the narrowest that covers the one asked for}}
    %0 = atomicx.load %words[%i] scope(cluster) order(relaxed) : i32, memref<?xi32>
    gpu.return
  }
}

gpu.module @hopper [#nvvm.target<chip = "sm_90">] {
  gpu.func @k(%m: memref<?xf32>, %p: !llvm.ptr, %i: index, %v: f32, %half: f16, %pair: vector<2xf32>)
      workgroup(%local: memref<8xf32, #gpu.address_space<workgroup>>) kernel {
    // expected-remark @+1 {{a compare-and-swap loop, since no instruction fits; accumulate would need no loop}}
    %0 = atomicx.rmw maximum %v, %m[%i] scope(device) order(relaxed) : f32, memref<?xf32>
    // expected-remark @+1 {{a memref with a unit-stride last dimension would need no loop}}
    atomicx.accumulate add %half, %p scope(device) : f16, !llvm.ptr
    // expected-remark @+1 {{one instruction, which the back end makes a compare-and-swap loop; global memory would need no loop}}
    atomicx.accumulate add %v, %local[%i] scope(workgroup) : f32, memref<8xf32, #gpu.address_space<workgroup>>
    // expected-remark @+1 {{for vector<2xf32>, one native instruction; for f32, one native instruction}}
    atomicx.accumulate add %pair, %m[%i] scope(device) : vector<2xf32>, memref<?xf32>
    // expected-remark @+1 {{fence: native, at workgroup scope}}
    atomicx.fence scope(subgroup) order(acquire)
    gpu.return
  }
}
