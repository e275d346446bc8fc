// Ordinary functions, through our pipeline and through upstream's alone.
// RUN: atomicx-opt %s --atomicx-pipeline=target=cpu | mlir-runner --entry-point-result=i32 | FileCheck %s
// RUN: atomicx-opt %s --convert-to-llvm --reconcile-unrealized-casts | mlir-runner --entry-point-result=i32 | FileCheck %s
// RUN: atomicx-compile %s --target=cpu --emit=asm | FileCheck %s --check-prefix=X86
// RUN: atomicx-compile %s --target=aarch64 --emit=asm | FileCheck %s --check-prefix=EXCLUSIVE
// RUN: atomicx-compile %s --target=aarch64+lse --emit=asm | FileCheck %s --check-prefix=LSE

// LLVM makes a load of an update that changes nothing, or drops it.
// X86-LABEL: {{^}}always_writes:
// X86: lock {{.*}} (%rsi)
// X86: lock {{.*}} (%rsi)
// EXCLUSIVE-LABEL: {{^}}always_writes:
// EXCLUSIVE-COUNT-2: stxr
// LSE-LABEL: {{^}}always_writes:
// LSE: ldset
// LSE: ldsmax
func.func @always_writes(%m: memref<i32>) {
  %zero = arith.constant 0 : i32
  %least = arith.constant -2147483648 : i32
  atomicx.fence scope(system) order(release)
  %a = atomicx.rmw or %zero, %m[] scope(system) order(relaxed) : i32, memref<i32>
  %b = atomicx.rmw maxs %least, %m[] scope(system) order(relaxed) : i32, memref<i32>
  return
}

// (1 + 2 * 10) * 2 + 0.5 * 4
// CHECK: 44
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %ones = arith.constant dense<1.0> : vector<2xf32>
  %two = arith.constant 2.0 : f32
  %half = arith.constant 0.5 : f8E4M3FN
  %four = arith.constant 4.0 : f8E4M3FN
  %m = memref.alloca() {alignment = 8} : memref<2xf32>
  %tiny = memref.alloca() : memref<f8E4M3FN>
  atomicx.store %ones, %m[%c0] scope(system) order(release) : vector<2xf32>, memref<2xf32>
  scf.for %i = %c0 to %c10 step %c1 {
    atomicx.accumulate add %two, %m[%c1] scope(system) : f32, memref<2xf32>
  }
  %before = atomicx.update %m[%c1] scope(system) order(acq_rel) : f32, memref<2xf32> {
  ^bb0(%x: f32):
    %twice = arith.addf %x, %x : f32
    atomicx.yield %twice : f32
  }
  atomicx.store %half, %tiny[] scope(system) order(relaxed) : f8E4M3FN, memref<f8E4M3FN>
  atomicx.accumulate mul %four, %tiny[] scope(system) : f8E4M3FN, memref<f8E4M3FN>
  %product = atomicx.load %tiny[] scope(system) order(seq_cst) : f8E4M3FN, memref<f8E4M3FN>

  // 0x40 is 2.0 in this format.
  %bits = arith.bitcast %product : f8E4M3FN to i8
  %word = arith.extui %bits : i8 to i32
  %five = arith.constant 5 : i32
  %small = arith.shrui %word, %five : i32
  %total = memref.load %m[%c1] : memref<2xf32>
  %large = arith.fptosi %total : f32 to i32
  %sum = arith.addi %large, %small : i32
  return %sum : i32
}
