// DEFINE: %{explain} = atomicx-compile %s --explain -o /dev/null
// RUN: atomicx-opt %s --atomicx-schedule="target=cpu explain" -o /dev/null 2>&1 | FileCheck %s
// RUN: %{explain} --target=cpu --schedule=serial 2>&1 | FileCheck %s --check-prefix=FORCED
// RUN: %{explain} --target=sm_90 --emit=asm 2>&1 | FileCheck %s --check-prefix=DEVICE

func.func @rows(%out: memref<?x?xf32>, %n: index, %v: f32) {
  // CHECK: explain.mlir:[[@LINE+4]]:3: remark: scatter add on 'f32': each update is a row, and the region runs for 16 points at once
  // CHECK-SAME: Chosen at run time: one thread {{.*}} private copies {{.*}} slices {{.*}} owners
  // FORCED: scatter add on 'f32': {{.*}} The schedule is forced
  // DEVICE: scatter add on 'f32': one kernel, {{.*}} accumulates into the destination
  atomicx.scatter add (%i, %j) in (%n, %n) into %out : memref<?x?xf32> {
    atomicx.contribute %v at [%i, %j] : f32
  }
  return
}

func.func @loop(%out: memref<?xbf16>, %n: index, %v: bf16) {
  // CHECK: remark: scatter sub on 'bf16': each update is a scalar, and the region runs point by point because of its scf.for
  // CHECK-NOT: slices
  // DEVICE: scatter sub on 'bf16': {{.*}} f32 totals in scratch
  // DEVICE: remark: accumulate add on {{.*}}f32
  atomicx.scatter sub (%i) in (%n) into %out : memref<?xbf16> {
    scf.for %j = %i to %n step %n {
      atomicx.contribute %v at [%j] : bf16
    }
  }
  return
}
