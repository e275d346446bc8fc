//===- OpenCL.cpp - Run SPIR-V on an OpenCL device ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Device.h"
#include "atomicx/Target/Target.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"

#include <dlfcn.h>

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

using namespace mlir;
using namespace mlir::atomicx;
using llvm::createStringError;

#define CL(name) reinterpret_cast<decltype(&(name))>(dlsym(loader, #name))

static void *loader;

template <typename Function, typename... Args>
static std::string getText(Function function, Args... args) {
  size_t size = 0;
  function(args..., 0, nullptr, &size);
  std::string text(size, 0);
  function(args..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

/// A driver has an LLVM of its own. If the loader opened it, it would bind to
/// the symbols of ours, and crash.
static void loadDrivers() {
  std::string folder = llvm::sys::Process::GetEnv("OCL_ICD_VENDORS")
                           .value_or("/etc/OpenCL/vendors");
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error), end;
       entry != end && !error; entry.increment(error))
    if (auto name = llvm::MemoryBuffer::getFile(entry->path()))
      dlopen((*name)->getBuffer().trim().str().c_str(),
             RTLD_NOW | RTLD_DEEPBIND);
}

/// `fallback` is for a device too old to be asked.
template <typename T>
static T getInfo(cl_device_id device, cl_device_info name, T fallback = 0) {
  CL(clGetDeviceInfo)(device, name, sizeof(T), &fallback, nullptr);
  return fallback;
}

static bool canRun(cl_device_id device) {
  constexpr cl_bitfield atomics =
      CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_SCOPE_DEVICE;
  return StringRef(getText(CL(clGetDeviceInfo), device, CL_DEVICE_IL_VERSION))
             .contains("SPIR-V_1.2") &&
         getInfo<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) == 64 &&
         (getInfo(device, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, atomics) &
          getInfo(device, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, atomics) &
          atomics) == atomics;
}

/// The first device that takes SPIR-V, a GPU if there is one.
static llvm::Expected<cl_device_id> findDevice() {
  static const std::string problem = []() -> std::string {
    // PoCL's default way to run a workgroup miscompiles barriers near branches.
    setenv("POCL_WORK_GROUP_METHOD", "cbs", /*overwrite=*/false);
    loadDrivers();
    loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    return loader && CL(clCreateProgramWithIL) ? "" : dlerror();
  }();
  if (!problem.empty())
    return createStringError("cannot load OpenCL 2.1 or later: " + problem);
  std::array<cl_platform_id, 16> platforms = {};
  CL(clGetPlatformIDs)(platforms.size(), platforms.data(), nullptr);
  for (cl_device_type type : {cl_device_type(CL_DEVICE_TYPE_GPU),
                              cl_device_type(CL_DEVICE_TYPE_ALL)}) {
    for (cl_platform_id platform : platforms) {
      cl_device_id device = nullptr;
      if (platform &&
          CL(clGetDeviceIDs)(platform, type, 1, &device, nullptr) ==
              CL_SUCCESS &&
          canRun(device))
        return device;
    }
  }
  return createStringError("there is no 64-bit OpenCL device with SPIR-V 1.2 "
                           "and ordered atomics at device scope");
}

llvm::Expected<unsigned> atomicx::getOpenCLFeatures() {
  llvm::Expected<cl_device_id> device = findDevice();
  if (!device)
    return device.takeError();
  std::string extensions =
      getText(CL(clGetDeviceInfo), *device, CL_DEVICE_EXTENSIONS);
  auto has = [&](StringRef name) {
    return StringRef(extensions).contains(name);
  };
  // From cl_ext_float_atomics.
  constexpr cl_device_info floatAtomics = 0x4231;
  constexpr cl_bitfield globalAndLocalAdd = 1 << 1 | 1 << 17;
  auto floats = getInfo<cl_bitfield>(*device, floatAtomics);
  auto type = getInfo<cl_device_type>(*device, CL_DEVICE_TYPE);
  return (type & CL_DEVICE_TYPE_CPU ? feature::cpu : 0) |
         (has("cl_khr_int64_base_atomics") &&
                  has("cl_khr_int64_extended_atomics")
              ? feature::int64Atomics
              : 0) |
         ((floats & globalAndLocalAdd) == globalAndLocalAdd ? feature::floatAdd
                                                            : 0) |
         (has("cl_khr_fp64") ? feature::f64 : 0);
}

namespace {
struct Kernel : Launcher {
  ~Kernel() override {
    CL(clReleaseKernel)(kernel);
    CL(clReleaseProgram)(program);
    CL(clReleaseCommandQueue)(queue);
    CL(clReleaseContext)(context);
  }

  llvm::Error load(cl_device_id device, StringRef spirv, const char *name);
  llvm::Error run(Launch &launch) override;

  llvm::Error fail(const Twine &step, const Twine &detail = "") const {
    return createStringError("OpenCL failed to " + step + " (error " +
                             Twine(status) + ")" + detail);
  }

  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_program program = nullptr;
  cl_kernel kernel = nullptr;
  /// A kernel holds the arguments of one launch.
  std::mutex mutex;
  cl_int status = CL_SUCCESS;
};
} // namespace

llvm::Error Kernel::load(cl_device_id device, StringRef spirv,
                         const char *name) {
  context = CL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &status);
  if (status != CL_SUCCESS)
    return fail("open the device");
  queue =
      CL(clCreateCommandQueueWithProperties)(context, device, nullptr, nullptr);
  program =
      CL(clCreateProgramWithIL)(context, spirv.data(), spirv.size(), &status);
  bool canRound =
      getInfo<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
      CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  if (status == CL_SUCCESS)
    status = CL(clBuildProgram)(
        program, 1, &device,
        canRound ? "-cl-fp32-correctly-rounded-divide-sqrt" : "", nullptr,
        nullptr);
  if (status == CL_SUCCESS)
    kernel = CL(clCreateKernel)(program, name, &status);
  if (status == CL_SUCCESS)
    return llvm::Error::success();
  return fail("compile the kernel",
              "\n" + getText(CL(clGetProgramBuildInfo), program, device,
                             CL_PROGRAM_BUILD_LOG));
}

LoadResult atomicx::loadOnOpenCL(StringRef spirv, const Launch &launch) {
  llvm::Expected<cl_device_id> device = findDevice();
  if (!device)
    return device.takeError();
  auto kernel = std::make_unique<Kernel>();
  if (llvm::Error error = kernel->load(*device, spirv, launch.kernel.c_str()))
    return error;
  return kernel;
}

llvm::Error Kernel::run(Launch &launch) {
  std::scoped_lock lock(mutex);
  SmallVector<cl_mem> buffers;
  llvm::scope_exit release(
      [&] { llvm::for_each(buffers, CL(clReleaseMemObject)); });
  for (const Buffer &buffer : launch.buffers) {
    std::string padded = buffer.bytes;
    padded.resize(llvm::alignTo(std::max<size_t>(padded.size(), 1), wordSize));
    buffers.push_back(CL(clCreateBuffer)(
        context, CL_MEM_COPY_HOST_PTR, padded.size(), padded.data(), &status));
    if (status != CL_SUCCESS)
      return fail("allocate " + buffer.name);
  }
  for (auto [index, slot] : llvm::enumerate(launch.getSlots())) {
    const void *value = slot.buffer
                            ? static_cast<const void *>(&buffers[*slot.buffer])
                            : slot.bytes.data();
    status = CL(clSetKernelArg)(kernel, index, sizeof(uint64_t), value);
    if (status != CL_SUCCESS)
      return fail("set the arguments");
  }

  std::array<size_t, 3> block, total;
  for (unsigned dim : llvm::seq(3U)) {
    block[dim] = launch.block[dim];
    total[dim] = block[dim] * launch.grid[dim];
  }
  status = CL(clEnqueueNDRangeKernel)(queue, kernel, 3, nullptr, total.data(),
                                      block.data(), 0, nullptr, nullptr);
  for (auto [buffer, memory] : llvm::zip_equal(launch.buffers, buffers))
    if (status == CL_SUCCESS && !buffer.bytes.empty())
      status = CL(clEnqueueReadBuffer)(queue, memory, CL_TRUE, 0,
                                       buffer.bytes.size(), buffer.bytes.data(),
                                       0, nullptr, nullptr);
  if (status == CL_SUCCESS)
    status = CL(clFinish)(queue);
  return status == CL_SUCCESS ? llvm::Error::success() : fail("run the kernel");
}
