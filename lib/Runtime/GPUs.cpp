//===- GPUs.cpp - Launch through CUDA's driver or HIP's runtime -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Device.h"
#include "atomicx/Target/Target.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

namespace {
/// The names of the calls that the two have with the same parameters.
struct Names {
  const char *load, *unload, *getFunction, *allocate, *free, *upload, *download,
      *launch, *synchronize;
};

/// Calls into a library by name. After the first failure it does nothing, so
/// that a sequence of calls needs one check.
class Driver {
public:
  using Describe = const char *(*)(Driver &, int status);

  Driver(StringRef title, ArrayRef<const char *> files, Describe describe)
      : title(title), describe(describe) {
    std::string firstProblem;
    for (const char *file : files) {
      library = llvm::sys::DynamicLibrary::getPermanentLibrary(
          file, firstProblem.empty() ? &firstProblem : nullptr);
      if (library.isValid())
        return;
    }
    problem = llvm::formatv("cannot load {0}: {1}", title, firstProblem);
  }

  /// The arguments must have exactly the types of the function's parameters.
  template <typename... Args>
  void operator()(const char *name, Args... args) {
    if (!problem.empty())
      return;
    if (!library.getAddressOfSymbol(name))
      problem = llvm::formatv("{0} has no {1}", title, name);
    else if (int status = call<int>(name, args...))
      problem = llvm::formatv("{0} failed in {1}: {2} (error {3})", title, name,
                              describe(*this, status), status);
  }

  /// Calls whether or not anything has failed.
  template <typename Result, typename... Args>
  Result call(const char *name, Args... args) {
    auto *function =
        reinterpret_cast<Result (*)(Args...)>(library.getAddressOfSymbol(name));
    return function ? function(args...) : Result();
  }

  const std::string &getProblem() const { return problem; }

private:
  StringRef title;
  Describe describe;
  llvm::sys::DynamicLibrary library;
  std::string problem;
};
} // namespace

static llvm::Error launchKernel(Driver &driver, const Names &names,
                                llvm::Expected<std::string> image,
                                Launch &launch) {
  if (!image)
    return image.takeError();
  void *module = nullptr;
  void *function = nullptr;
  std::vector<uint64_t> addresses(launch.buffers.size());
  llvm::scope_exit release([&] {
    for (uint64_t address : addresses)
      if (address)
        driver.call<int>(names.free, address);
    if (module)
      driver.call<int>(names.unload, module);
  });
  driver(names.load, &module, image->c_str());
  driver(names.getFunction, &function, module, launch.kernel.c_str());

  for (auto [buffer, address] : llvm::zip_equal(launch.buffers, addresses)) {
    size_t size = buffer.bytes.size();
    driver(names.allocate, &address,
           size_t(llvm::alignTo(std::max<size_t>(size, 1), wordSize)));
    driver(names.upload, address, buffer.bytes.data(), size);
  }

  auto [gridX, gridY, gridZ] = launch.grid;
  auto [blockX, blockY, blockZ] = launch.block;
  void *defaultStream = nullptr;
  void **noExtras = nullptr;
  driver(names.launch, function, gridX, gridY, gridZ, blockX, blockY, blockZ,
         unsigned(launch.dynamicWorkgroupMemory), defaultStream,
         launch.getParameterPointers(addresses).data(), noExtras);
  driver(names.synchronize);
  for (auto [buffer, address] : llvm::zip_equal(launch.buffers, addresses))
    driver(names.download, buffer.bytes.data(), address, buffer.bytes.size());
  if (driver.getProblem().empty())
    return llvm::Error::success();
  return llvm::createStringError(driver.getProblem());
}

llvm::Error atomicx::runOnCuda(const CompiledModule &compiled, Launch &launch) {
  Driver driver("the CUDA driver", {"libcuda.so.1"},
                [](Driver &self, int status) {
                  const char *text = nullptr;
                  self.call<int>("cuGetErrorString", status, &text);
                  return text ? text : "unknown cause";
                });
  constexpr int majorAttribute = 75;
  constexpr int minorAttribute = 76;
  int device = 0;
  int major = 0;
  int minor = 0;
  void *context = nullptr;
  driver("cuInit", 0U);
  driver("cuDeviceGet", &device, 0);
  driver("cuDeviceGetAttribute", &major, majorAttribute, device);
  driver("cuDeviceGetAttribute", &minor, minorAttribute, device);
  driver("cuDevicePrimaryCtxRetain", &context, device);
  if (!driver.getProblem().empty())
    return noDevice(driver.getProblem());
  llvm::scope_exit release(
      [&] { driver.call<int>("cuDevicePrimaryCtxRelease_v2", device); });

  // The driver assembles PTX for the target or any later chip.
  std::string chip = llvm::formatv("sm_{0}{1}", major, minor);
  if (StringRef(chip).compare_numeric(compiled.getTarget().cpu) < 0)
    return noDevice("the device is " + chip + ", which cannot run code for " +
                    compiled.getTarget().name);
  driver("cuCtxSetCurrent", context);
  return launchKernel(driver,
                      {"cuModuleLoadData", "cuModuleUnload",
                       "cuModuleGetFunction", "cuMemAlloc_v2", "cuMemFree_v2",
                       "cuMemcpyHtoD_v2", "cuMemcpyDtoH_v2", "cuLaunchKernel",
                       "cuCtxSynchronize"},
                      compiled.emitAssembly(), launch);
}

llvm::Error atomicx::runOnHip(const CompiledModule &compiled, Launch &launch) {
  Driver driver("the HIP runtime",
                {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6",
                 "/opt/rocm/lib/libamdhip64.so"},
                [](Driver &self, int status) {
                  const char *text =
                      self.call<const char *>("hipGetErrorString", status);
                  return text ? text : "unknown cause";
                });
  driver("hipInit", 0U);
  driver("hipSetDevice", 0);
  if (!driver.getProblem().empty())
    return noDevice(driver.getProblem());
  return launchKernel(driver,
                      {"hipModuleLoadData", "hipModuleUnload",
                       "hipModuleGetFunction", "hipMalloc", "hipFree",
                       "hipMemcpyHtoD", "hipMemcpyDtoH",
                       "hipModuleLaunchKernel", "hipDeviceSynchronize"},
                      compiled.emitBinary(), launch);
}
