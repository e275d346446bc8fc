// RUN: atomicx-opt %s --split-input-file --verify-diagnostics --atomicx-pipeline --gpu-module-to-binary | FileCheck %s
// RUN: not env ATOMICX_LLVM_AS=%{llvm-tools}/llvm-as atomicx-compile %root/examples/histogram.mlir --target=metal -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NEWER
// NEWER: ATOMICX_LLVM_AS must name the llvm-as of LLVM 14

// CHECK: gpu.binary @wide [#gpu.object<#atomicx.metal_target<"metal+u64_min_max">, bin = "MTLB
gpu.module @wide [#atomicx.metal_target<"metal+u64_min_max">] {
  gpu.func @k(%m: memref<i64>, %v: i64) kernel {
    atomicx.accumulate maxu %v, %m[] scope(device) : i64, memref<i64>
    gpu.return
  }
}

// -----

gpu.module @old_value [#atomicx.metal_target<"metal+u64_min_max">] {
  gpu.func @k(%m: memref<i64>, %v: i64) kernel {
    // expected-error @+1 {{use accumulate, which needs no old value}}
    %old = atomicx.rmw maxu %v, %m[] scope(device) order(relaxed) : i64, memref<i64>
    gpu.return
  }
}

// -----

gpu.module @m1 [#atomicx.metal_target<"metal">] {
  gpu.func @k(%m: memref<i64>, %v: i64) kernel {
    // expected-error @+1 {{use metal3.2+u64_min_max, or}}
    atomicx.accumulate maxu %v, %m[] scope(device) : i64, memref<i64>
    // expected-error @+1 {{it has no system scope; use device}}
    atomicx.fence scope(system) order(seq_cst)
    gpu.return
  }
}

// -----

gpu.module @name [#atomicx.metal_target<"metal">] {
  // expected-error @+1 {{Metal cannot spell the name 'air.wg.barrier'}}
  gpu.func @air.wg.barrier() kernel {
    gpu.return
  }
}

// -----

gpu.module @trap [#atomicx.metal_target<"metal">] {
  gpu.func @k(%holds: i1) kernel {
    // expected-error @+1 {{atomicx cannot lower this cf.assert for metal3.2}}
    cf.assert %holds, "no"
    gpu.return
  }
}

// -----

// expected-error @+1 {{unknown target #atomicx.metal_target<"sm_90">}}
gpu.module @other [#atomicx.metal_target<"sm_90">] {
}
