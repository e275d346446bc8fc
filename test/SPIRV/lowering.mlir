// RUN: atomicx-opt %s --split-input-file --atomicx-pipeline --verify-diagnostics | FileCheck %s

// The module's own environment chooses the features.
// CHECK-LABEL: spirv.module Logical Vulkan
// CHECK-DAG:   bind(0, 0) {{.*}}!spirv.rtarray<i64, stride=8>
// CHECK-DAG:   bind(0, 1) {{.*}}!spirv.rtarray<i64, stride=8>
// CHECK:       spirv.AtomicSMax <Device> <None> {{.*}} !spirv.ptr<i64, StorageBuffer>
// CHECK:       "LocalSize", 8, 4, 1
gpu.module @vulkan [#spirv.target_env<
    #spirv.vce<v1.5, [Shader, Int64Atomics, VulkanMemoryModel, VulkanMemoryModelDeviceScope],
               [SPV_KHR_vulkan_memory_model]>, #spirv.resource_limits<>>] {
  gpu.func @k(%m: memref<i64>, %v: i64) kernel attributes {known_block_size = array<i32: 8, 4, 1>} {
    %old = atomicx.rmw maxs %v, %m[] scope(device) order(relaxed) : i64, memref<i64>
    gpu.return
  }
}

// -----

// A device function may be given either memory.
// CHECK-LABEL: spirv.module Physical64 OpenCL
// CHECK-SAME:  GenericPointer
// CHECK:       spirv.func @bump(%{{.*}}: !spirv.ptr<i8, Generic>
// CHECK:       spirv.AtomicIAdd <Device> <None> {{.*}} !spirv.ptr<i32, Generic>
gpu.module @opencl [#spirv.target_env<#spirv.vce<v1.2, [Kernel, Addresses, Int64], []>, #spirv.resource_limits<>>] {
  func.func @bump(%m: memref<i32>, %v: i32) {
    atomicx.accumulate add %v, %m[] scope(device) : i32, memref<i32>
    return
  }
}

// -----

gpu.module @no_block [#spirv.target_env<
    #spirv.vce<v1.5, [Shader, Int64, VulkanMemoryModel, VulkanMemoryModelDeviceScope],
               [SPV_KHR_vulkan_memory_model]>, #spirv.resource_limits<>>] {
  // expected-error @below {{Vulkan needs the size of a block; state known_block_size, or pass --block}}
  gpu.func @k() kernel {
    gpu.return
  }
}
