// REQUIRES: llvm-14
// RUN: atomicx-opt %s --emit-bytecode -o %t.mlirbc
// RUN: atomicx-compile %t.mlirbc --target=sm_90 --emit=asm --line-info | FileCheck %s
// RUN: atomicx-compile %s --target=gfx942 -o %t
// RUN: atomicx-compile %s --target=metal -o %t
// RUN: atomicx-compile %s --target=vulkan --block=1 -o %t
// RUN: atomicx-compile %s --target=cpu -o %t

func.func private @bump(%m: memref<i32>, %v: i32) {
  // CHECK: .entry main_kernel(
  // CHECK: .loc {{[0-9]+}} [[#@LINE+2]] 3
  // CHECK: red.relaxed.gpu.global.add.u32
  atomicx.accumulate add %v, %m[] scope(device) : i32, memref<i32>
  return
}

func.func @caller(%m: memref<i32>, %v: i32, %n: index) {
  func.call @main(%m, %v, %n) : (memref<i32>, i32, index) -> ()
  return
}

// CHECK: .entry main_kernel_0(
// CHECK: red.relaxed.gpu.global.add.u32
func.func @main(%m: memref<i32>, %v: i32, %n: index) {
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    func.call @bump(%m, %v) : (memref<i32>, i32) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    func.call @bump(%m, %v) : (memref<i32>, i32) -> ()
    gpu.terminator
  }
  return
}
