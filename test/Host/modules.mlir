// RUN: atomicx-compile %s --target=cpu --emit=llvm | FileCheck %s
// RUN: atomicx-opt %s --convert-to-llvm --verify-diagnostics | FileCheck %s --check-prefix=NESTED

// CHECK: define {{.*}} @on_the_stack(
// CHECK: alloca {{.*}} align 16
func.func @on_the_stack(%v: complex<f64>) -> complex<f64> {
  %m = memref.alloca() : memref<complex<f64>>
  // expected-error @+1 {{needs its buffer declared with {alignment = 16}}}
  atomicx.store %v, %m[] scope(system) order(release) : complex<f64>, memref<complex<f64>>
  func.call @escape(%m) : (memref<complex<f64>>) -> ()
  return %v : complex<f64>
}
func.func private @escape(memref<complex<f64>>)

// NESTED: affine.for
// NESTED: scf.while
// NESTED: llvm.cmpxchg
func.func @nested(%m: memref<f32>, %v: f32) {
  affine.for %i = 0 to 4 {
    atomicx.accumulate add %v, %m[] scope(system) : f32, memref<f32>
  }
  return
}

llvm.func internal @discarded() {
  llvm.return
}

// CHECK: define {{.*}} @k(
// CHECK: define {{.*}} @nested_entry(
// CHECK: define {{.*}} @k_entry(
gpu.module @kernels {
  gpu.func @k() kernel {
    gpu.return
  }
}
