//===- Cuda.cpp - Launch through the CUDA driver --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Runtime/Launch.h"
#include "atomicx/Target/Target.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

namespace {
/// Calls into the driver by name. After the first failure it does nothing, so
/// that a sequence of calls needs one check.
class Driver {
public:
  explicit Driver(llvm::sys::DynamicLibrary library) : library(library) {}

  /// The arguments must have exactly the types of the driver's parameters.
  template <typename... Args>
  void operator()(const char *name, Args... args) {
    if (problem.empty())
      check(name, call(name, args...));
  }

  template <typename... Args>
  int call(const char *name, Args... args) {
    constexpr int notFound = 500;
    auto *function =
        reinterpret_cast<int (*)(Args...)>(library.getAddressOfSymbol(name));
    return function ? function(args...) : notFound;
  }

  llvm::Error getError() const {
    return problem.empty() ? llvm::Error::success()
                           : llvm::createStringError(problem);
  }

private:
  void check(const char *name, int status) {
    if (status == 0)
      return;
    const char *text = nullptr;
    call("cuGetErrorString", status, &text);
    problem = llvm::formatv("the CUDA driver failed in {0}: {1} (error {2})",
                            name, text ? text : "unknown cause", status);
  }

  llvm::sys::DynamicLibrary library;
  std::string problem;
};
} // namespace

static llvm::Error noDevice(const Twine &cause) {
  return llvm::createStringError(cause + "; pass --simulate to run on the CPU");
}

static llvm::Error launchKernel(Driver &driver, const std::string &ptx,
                                Launch &launch) {
  void *module = nullptr;
  void *function = nullptr;
  driver("cuModuleLoadData", &module, ptx.c_str());
  driver("cuModuleGetFunction", &function, module, launch.kernel.c_str());

  std::vector<uint64_t> addresses(launch.buffers.size());
  for (auto [buffer, address] : llvm::zip_equal(launch.buffers, addresses)) {
    size_t size = buffer.bytes.size();
    driver("cuMemAlloc_v2", &address,
           size_t(llvm::alignTo(std::max<size_t>(size, 1), wordSize)));
    driver("cuMemcpyHtoD_v2", address, buffer.bytes.data(), size);
  }

  auto [gridX, gridY, gridZ] = launch.grid;
  auto [blockX, blockY, blockZ] = launch.block;
  void *defaultStream = nullptr;
  void **noExtras = nullptr;
  driver("cuLaunchKernel", function, gridX, gridY, gridZ, blockX, blockY,
         blockZ, unsigned(launch.dynamicWorkgroupMemory), defaultStream,
         launch.getParameterPointers(addresses).data(), noExtras);
  driver("cuCtxSynchronize");
  for (auto [buffer, address] : llvm::zip_equal(launch.buffers, addresses))
    driver("cuMemcpyDtoH_v2", buffer.bytes.data(), address,
           buffer.bytes.size());
  return driver.getError();
}

llvm::Error atomicx::runOnDevice(const CompiledModule &compiled,
                                 Launch &launch) {
  std::string problem;
  auto library =
      llvm::sys::DynamicLibrary::getPermanentLibrary("libcuda.so.1", &problem);
  if (!library.isValid())
    return noDevice("cannot load the CUDA driver: " + problem);

  constexpr int majorAttribute = 75;
  constexpr int minorAttribute = 76;
  Driver driver(library);
  int device = 0;
  int major = 0;
  int minor = 0;
  driver("cuInit", 0U);
  driver("cuDeviceGet", &device, 0);
  driver("cuDeviceGetAttribute", &major, majorAttribute, device);
  driver("cuDeviceGetAttribute", &minor, minorAttribute, device);
  if (llvm::Error error = driver.getError())
    return noDevice(toString(std::move(error)));
  // The driver assembles PTX for the target or any later chip.
  unsigned generation = major * 10 + minor;
  if (generation < compiled.getTarget().generation)
    return noDevice("the device is sm_" + Twine(generation) +
                    ", which cannot run code for " + compiled.getTarget().name);

  llvm::Expected<std::string> ptx = compiled.emitAssembly();
  if (!ptx)
    return ptx.takeError();
  void *context = nullptr;
  driver("cuDevicePrimaryCtxRetain", &context, device);
  // Releasing the context frees the module and the memory.
  llvm::scope_exit release(
      [&] { driver.call("cuDevicePrimaryCtxRelease_v2", device); });
  driver("cuCtxSetCurrent", context);
  return launchKernel(driver, *ptx, launch);
}
