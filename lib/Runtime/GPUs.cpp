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

#include <map>
#include <mutex>

using namespace mlir;
using namespace mlir::atomicx;

namespace {
class Driver;

/// The names of the calls that the two have with the same parameters.
struct Names {
  const char *load, *getFunction, *allocate, *free, *upload, *download, *launch,
      *synchronize, *allocateAsync, *freeAsync, *copyAsync, *allocateShared;
  /// Makes a device current, and returns what undoes that.
  std::function<void()> (*enter)(Driver &, int device);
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
  llvm::Error getError() const {
    return problem.empty() ? llvm::Error::success()
                           : llvm::createStringError(problem);
  }

private:
  StringRef title;
  Describe describe;
  llvm::sys::DynamicLibrary library;
  std::string problem;
};

/// It stays loaded: a stream may still be running it, and unloading would wait
/// for the whole device.
struct Kernel : Launcher {
  Kernel(Driver driver, const Names &names, void *function)
      : library(std::move(driver)), names(names), function(function) {}

  llvm::Error run(Launch &launch) override;

  const Driver library;
  Names names;
  void *function;
};
} // namespace

llvm::Error Kernel::run(Launch &launch) {
  Driver driver = library;
  llvm::scope_exit leave(names.enter(driver, launch.device));
  std::vector<uint64_t> addresses(launch.buffers.size());
  llvm::scope_exit release([&] {
    for (uint64_t address : addresses)
      if (address)
        driver.call<int>(names.free, address);
  });
  for (auto [buffer, address] : llvm::zip_equal(launch.buffers, addresses)) {
    size_t size = buffer.bytes.size();
    driver(names.allocate, &address,
           size_t(llvm::alignTo(std::max<size_t>(size, 1), wordSize)));
    driver(names.upload, address, buffer.bytes.data(), size);
  }
  // The copies are not on the caller's stream.
  if (!addresses.empty())
    driver(names.synchronize);

  auto [gridX, gridY, gridZ] = launch.grid;
  auto [blockX, blockY, blockZ] = launch.block;
  void **noExtras = nullptr;
  driver(names.launch, function, gridX, gridY, gridZ, blockX, blockY, blockZ,
         unsigned(launch.dynamicWorkgroupMemory), launch.stream,
         launch.getParameterPointers(addresses).data(), noExtras);
  if (launch.waits || !addresses.empty())
    driver(names.synchronize);
  for (auto [buffer, address] : llvm::zip_equal(launch.buffers, addresses))
    driver(names.download, buffer.bytes.data(), address, buffer.bytes.size());
  return driver.getError();
}

static LoadResult loadKernel(Driver &driver, const Names &names,
                             llvm::Expected<std::string> image,
                             const Launch &launch) {
  if (!image)
    return image.takeError();
  llvm::scope_exit leave(names.enter(driver, launch.device));
  void *module = nullptr;
  void *function = nullptr;
  driver(names.load, &module, image->c_str());
  driver(names.getFunction, &function, module, launch.kernel.c_str());
  if (llvm::Error error = driver.getError())
    return error;
  return std::make_unique<Kernel>(driver, names, function);
}

/// The primary context is the one that the frameworks allocate in.
static std::function<void()> enterCuda(Driver &driver, int ordinal) {
  int device = 0;
  void *context = nullptr;
  driver("cuDeviceGet", &device, ordinal);
  driver("cuDevicePrimaryCtxRetain", &context, device);
  driver("cuCtxPushCurrent_v2", context);
  if (!driver.getProblem().empty())
    return [] {};
  return [&driver, device] {
    void *popped = nullptr;
    driver.call<int>("cuCtxPopCurrent_v2", &popped);
    driver.call<int>("cuDevicePrimaryCtxRelease_v2", device);
  };
}

static std::function<void()> enterHip(Driver &driver, int device) {
  int previous = 0;
  driver("hipGetDevice", &previous);
  driver("hipSetDevice", device);
  return [&driver, previous] { driver.call<int>("hipSetDevice", previous); };
}

static constexpr Names cudaNames = {
    "cuModuleLoadData", "cuModuleGetFunction",  "cuMemAlloc_v2",
    "cuMemFree_v2",     "cuMemcpyHtoD_v2",      "cuMemcpyDtoH_v2",
    "cuLaunchKernel",   "cuCtxSynchronize",     "cuMemAllocAsync",
    "cuMemFreeAsync",   "cuMemcpyDtoDAsync_v2", "cuMemHostAlloc",
    enterCuda};

static constexpr Names hipNames = {"hipModuleLoadData",
                                   "hipModuleGetFunction",
                                   "hipMalloc",
                                   "hipFree",
                                   "hipMemcpyHtoD",
                                   "hipMemcpyDtoH",
                                   "hipModuleLaunchKernel",
                                   "hipDeviceSynchronize",
                                   "hipMallocAsync",
                                   "hipFreeAsync",
                                   "hipMemcpyDtoDAsync",
                                   "hipHostMalloc",
                                   enterHip};

/// Sets `chip` to the device's name, such as sm_90.
static Driver openCuda(int ordinal, std::string &chip) {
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
  driver("cuDeviceGet", &device, ordinal);
  driver("cuDeviceGetAttribute", &major, majorAttribute, device);
  driver("cuDeviceGetAttribute", &minor, minorAttribute, device);
  // This reference keeps the context, and the kernels in it, alive.
  driver("cuDevicePrimaryCtxRetain", &context, device);
  chip = llvm::formatv("sm_{0}{1}", major, minor);
  return driver;
}

static Driver openHip() {
  Driver driver("the HIP runtime",
                {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6",
                 "/opt/rocm/lib/libamdhip64.so"},
                [](Driver &self, int status) {
                  const char *text =
                      self.call<const char *>("hipGetErrorString", status);
                  return text ? text : "unknown cause";
                });
  driver("hipInit", 0U);
  return driver;
}

/// The driver assembles PTX for the target or any later chip.
static bool runsPTX(StringRef chip, const Target &target) {
  return chip.compare_numeric(target.cpu) >= 0;
}

LoadResult atomicx::loadOnCuda(const CompiledModule &compiled,
                               const Launch &launch) {
  std::string chip;
  Driver driver = openCuda(launch.device, chip);
  if (!driver.getProblem().empty())
    return noDevice(driver.getProblem());
  if (!runsPTX(chip, compiled.getTarget()))
    return noDevice("the device is " + chip + ", which cannot run code for " +
                    compiled.getTarget().name);
  return loadKernel(driver, cudaNames, compiled.emitAssembly(), launch);
}

LoadResult atomicx::loadOnHip(const CompiledModule &compiled,
                              const Launch &launch) {
  Driver driver = openHip();
  if (!driver.getProblem().empty())
    return noDevice(driver.getProblem());
  return loadKernel(driver, hipNames, compiled.emitBinary(), launch);
}

namespace {
struct OpenGPU : GPU {
  OpenGPU(bool isCuda, int device)
      : isCuda(isCuda), device(device), names(isCuda ? cudaNames : hipNames),
        library(isCuda ? openCuda(device, chip) : openHip()) {}

  template <typename... Args>
  llvm::Error call(const char *name, Args... args) {
    Driver driver = library;
    llvm::scope_exit leave(names.enter(driver, device));
    driver(name, args...);
    return driver.getError();
  }

  llvm::Expected<const Target &> findTarget() override {
    std::string name = chip;
    if (!isCuda) {
      int major = 0;
      int minor = 0;
      if (llvm::Error error =
              call("hipDeviceComputeCapability", &major, &minor, device))
        return error;
      name = llvm::formatv("gfx{0}{1}", major, minor);
    }
    const Target *found = nullptr;
    for (const Target *target : Target::getAll())
      if (isCuda ? target->family.backend == Backend::NVPTX &&
                       runsPTX(name, *target)
                 : !found && target->cpu.drop_back() == name)
        found = target;
    if (!found)
      return llvm::createStringError("there is no target for the device, " +
                                     name);
    return *found;
  }

  llvm::Expected<void *> allocate(size_t bytes, void *stream) override {
    void *memory = nullptr;
    size_t padded = llvm::alignTo(std::max<size_t>(bytes, 1), wordSize);
    if (llvm::Error error = call(names.allocateAsync, &memory, padded, stream))
      return error;
    return memory;
  }

  llvm::Error free(void *memory, void *stream) override {
    return call(names.freeAsync, memory, stream);
  }

  llvm::Error copy(void *to, const void *from, size_t bytes,
                   void *stream) override {
    return call(names.copyAsync, to, from, bytes, stream);
  }

  llvm::Expected<void *> allocateShared(size_t bytes) override {
    constexpr unsigned portableAndMapped = 1 | 2;
    constexpr unsigned hipCoherent = 0x40000000;
    void *memory = nullptr;
    if (llvm::Error error =
            call(names.allocateShared, &memory, bytes,
                 portableAndMapped | (isCuda ? 0 : hipCoherent)))
      return error;
    return memory;
  }

  llvm::Error synchronize() override { return call(names.synchronize); }

  bool isCuda;
  int device;
  const Names &names;
  std::string chip;
  const Driver library;
};
} // namespace

llvm::Expected<GPU &> GPU::get(Array::Place place, int device) {
  static std::mutex mutex;
  // They are used at exit.
  static auto &opened = *new std::map<std::pair<Array::Place, int>, OpenGPU>;
  std::scoped_lock lock(mutex);
  auto entry =
      opened.try_emplace({place, device}, place == Array::Place::CUDA, device)
          .first;
  if (llvm::Error error = entry->second.library.getError()) {
    opened.erase(entry);
    return error;
  }
  return entry->second;
}
