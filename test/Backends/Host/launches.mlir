// RUN: atomicx-opt %s --convert-launches-to-calls --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=gpu.module --implicit-check-not=gpu.launch_func
// RUN: atomicx-opt %s --convert-launches-to-calls --convert-funcs-to-llvm --convert-calls-to-runtime \
// RUN:   --split-input-file --verify-diagnostics | FileCheck %s --check-prefix=RUNTIME

// CHECK-LABEL: func.func @host
//       CHECK:   %[[BYTES:.*]] = call @atomicxAcquireScratch
//       CHECK:   %[[VIEW:.*]] = memref.view %[[BYTES]]{{.*}} to memref<?x3xf32>
//       CHECK:   call @atomicx.launch.fill({{.*}}, %[[VIEW]]) {atomicx.kernel = "fill"}
//       CHECK:   %[[ADDRESS:.*]] = memref.extract_aligned_pointer_as_index %[[VIEW]]
//       CHECK:   call @atomicxReleaseScratch(%[[ADDRESS]])

// RUNTIME-DAG: llvm.mlir.global internal constant @atomicx.kernel{{.*}}("fill\00")
// RUNTIME-DAG: llvm.call @atomicxLaunchKernel({{.*}}) : (!llvm.ptr, !llvm.ptr) -> ()
module attributes {gpu.container_module} {
  func.func @host(%n: index) {
    %scratch = gpu.alloc (%n) : memref<?x3xf32>
    gpu.launch_func @kernels::@fill blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%scratch : memref<?x3xf32>)
    gpu.dealloc %scratch : memref<?x3xf32>
    return
  }
  gpu.module @kernels {
    gpu.func @fill(%m: memref<?x3xf32>) kernel {
      gpu.return
    }
  }
}

// -----

module attributes {gpu.container_module} {
  func.func @asynchronous(%n: index) {
    // expected-error @+1 {{launches in order, on one stream and without clusters}}
    %token = gpu.launch_func async @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
  gpu.module @kernels {
    gpu.func @k() kernel {
      gpu.return
    }
  }
}
