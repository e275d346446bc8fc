// The single passes, followed by upstream's, on the module's own target.
// RUN: atomicx-opt %s --atomicx-legalize --convert-atomicx-to-nvvm --convert-scf-to-cf \
// RUN:   --convert-gpu-to-nvvm --reconcile-unrealized-casts --gpu-module-to-binary=format=isa | FileCheck %s
// RUN: atomicx-opt %s --atomicx-pipeline=target=sm_90 --gpu-module-to-binary=format=isa | FileCheck %s
// CHECK: .version 8.6
// CHECK-SAME: red.relaxed.gpu.global.add.noftz.bf16x2

// RUN: not atomicx-opt %s --convert-atomicx-to-nvvm 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: is not an instruction of sm_90; run atomicx-legalize first

gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  gpu.func @k(%m: memref<?xbf16>, %i: index, %v: bf16) kernel {
    atomicx.accumulate add %v, %m[%i] scope(device) : bf16, memref<?xbf16>
    gpu.return
  }
}
