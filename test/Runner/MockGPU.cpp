//===- MockGPU.cpp - A driver that knows one kernel -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// It checks how a launcher calls CUDA's driver or HIP's runtime, and runs
// examples/scatter-add.mlir by reading the parameters as the real kernel does.
// A scatter's kernels are only logged, but can be told to leave an error.
// MOCK_GPU_FAIL names a call that should fail.

#include "atomicx/Transforms/ScatterError.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

static constexpr int invalidValue = 1;
static std::map<uint64_t, std::vector<char>> allocations;
static void *currentContext = nullptr;
static std::set<std::string> kernels;
static std::vector<char> sharedMemory;
/// The calls that wait or use a stream, one on each line.
static std::string calls;
static std::optional<AtomicxScatterError> nextError;
/// What kernels that are still running will write.
static std::map<AtomicxScatterError *, AtomicxScatterError> pendingErrors;

static void note(const std::string &call, void *stream) {
  calls += call + " " + std::to_string(uintptr_t(stream)) + "\n";
}

static int status(std::string_view call, bool isValid) {
  const char *failing = std::getenv("MOCK_GPU_FAIL");
  return isValid && (!failing || call != failing) ? 0 : invalidValue;
}

static bool holds(uint64_t address, size_t size) {
  return allocations.count(address) && size <= allocations[address].size();
}

static uint64_t allocate(size_t size) {
  static uint64_t next = 0;
  allocations[++next << 40].resize(size);
  return next << 40;
}

template <typename T>
static T *getMemRef(void **parameters, size_t index) {
  auto word = [&](size_t field) {
    return *static_cast<uint64_t *>(parameters[5 * index + field]);
  };
  bool isValid = word(0) == word(1) && word(2) == 0 && word(4) == 1 &&
                 holds(word(1), word(3) * sizeof(T));
  return isValid ? reinterpret_cast<T *>(allocations[word(1)].data()) : nullptr;
}

/// A kernel that contributes has one parameter that points to shared memory.
static AtomicxScatterError *findErrorRecord(void **parameters) {
  for (;; ++parameters) {
    uintptr_t offset =
        *static_cast<uintptr_t *>(*parameters) - uintptr_t(sharedMemory.data());
    if (offset < sharedMemory.size())
      return reinterpret_cast<AtomicxScatterError *>(&sharedMemory[offset]);
  }
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void *lastStream = nullptr;
int loads = 0;

const char *mockTakeCalls() {
  static std::string taken;
  taken = std::exchange(calls, "");
  return taken.c_str();
}

void mockFailNextScatter(int64_t index, int64_t size) {
  nextError = {1, AtomicxBadContribution, 0, 0, index, size};
}

void mockFinishKernels() {
  for (auto [record, error] : std::exchange(pendingErrors, {}))
    if (!record->isClaimed)
      *record = error;
}

int cuInit(unsigned flags) { return status(__func__, flags == 0); }

int cuGetErrorString(int, const char **text) {
  *text = "invalid argument";
  return 0;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return status(__func__, ordinal == 0);
}

int cuDeviceGetAttribute(int *value, int attribute, int) {
  *value = attribute == 75 ? 9 : 0;
  return status(__func__, attribute == 75 || attribute == 76);
}

int cuDevicePrimaryCtxRetain(void **context, int) {
  *context = &allocations;
  return status(__func__, true);
}

int cuDevicePrimaryCtxRelease_v2(int) { return 0; }

int cuCtxPopCurrent_v2(void **context) {
  *context = std::exchange(currentContext, nullptr);
  return 0;
}

int cuCtxPushCurrent_v2(void *context) {
  currentContext = context;
  return status(__func__, context == &allocations);
}

int cuModuleLoadData(void **module, const char *image) {
  *module = &allocations;
  ++loads;
  bool isImage = std::strncmp(image, "\177ELF", 4) == 0 ||
                 std::strstr(image, ".entry scatter_");
  return status(__func__, currentContext && isImage);
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
  *function = const_cast<std::string *>(&*kernels.insert(name).first);
  return status(__func__,
                module && std::string_view(name).rfind("scatter_", 0) == 0);
}

int cuMemAlloc_v2(uint64_t *address, size_t size) {
  calls += "allocate\n";
  *address = allocate(size);
  return status(__func__, size > 0 && size % 4 == 0);
}

int cuMemFree_v2(uint64_t address) {
  calls += "free\n";
  return status(__func__, allocations.erase(address));
}

int cuMemAllocAsync(uint64_t *address, size_t size, void *stream) {
  note("allocate " + std::to_string(size), stream);
  *address = allocate(size);
  return status(__func__, currentContext && size > 0);
}

int cuMemFreeAsync(uint64_t address, void *stream) {
  note("free", stream);
  return status(__func__, allocations.erase(address));
}

int cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t size,
                         void *stream) {
  note("copy " + std::to_string(size), stream);
  return status(__func__, holds(to, size) && holds(from, size));
}

int cuMemHostAlloc(void **memory, size_t size, unsigned flags) {
  constexpr unsigned mapped = 2;
  bool isFirst = sharedMemory.empty();
  sharedMemory.resize(size, -1);
  *memory = sharedMemory.data();
  return status(__func__, isFirst && (flags & mapped));
}

int cuMemcpyHtoD_v2(uint64_t device, const void *host, size_t size) {
  calls += "upload\n";
  if (holds(device, size))
    std::memcpy(allocations[device].data(), host, size);
  return status(__func__, holds(device, size));
}

int cuMemcpyDtoH_v2(void *host, uint64_t device, size_t size) {
  calls += "download\n";
  if (holds(device, size))
    std::memcpy(host, allocations[device].data(), size);
  return status(__func__, holds(device, size));
}

int cuLaunchKernel(void *function, unsigned gridX, unsigned gridY,
                   unsigned gridZ, unsigned blockX, unsigned blockY,
                   unsigned blockZ, unsigned sharedBytes, void *stream,
                   void **parameters, void **extra) {
  if (!function || gridX == 0 || blockX == 0 ||
      gridY * gridZ * blockY * blockZ != 1 || sharedBytes || extra ||
      !currentContext)
    return invalidValue;
  const std::string &name = *static_cast<std::string *>(function);
  note(name, stream);
  if (name == "scatter_scatter" && nextError)
    pendingErrors.emplace(findErrorRecord(parameters),
                          *std::exchange(nextError, std::nullopt));
  if (name != "scatter_add")
    return status(__func__, true);

  auto *out = getMemRef<float>(parameters, 0);
  auto *indices = getMemRef<int32_t>(parameters, 1);
  auto *values = getMemRef<float>(parameters, 2);
  if (!out || !indices || !values)
    return invalidValue;
  lastStream = stream;
  uint64_t count = *static_cast<uint64_t *>(parameters[8]);
  for (uint64_t i = 0; i < count; ++i)
    out[indices[i]] += values[i];
  return status(__func__, true);
}

int cuCtxSynchronize() {
  calls += "synchronize\n";
  mockFinishKernels();
  return status(__func__, true);
}

// HIP has these with the same parameters.
#define ALIAS(hip, cuda) [[gnu::alias(#cuda)]] decltype(cuda) hip
ALIAS(hipInit, cuInit);
ALIAS(hipModuleLoadData, cuModuleLoadData);

ALIAS(hipModuleGetFunction, cuModuleGetFunction);
ALIAS(hipMalloc, cuMemAlloc_v2);
ALIAS(hipFree, cuMemFree_v2);
ALIAS(hipMemcpyHtoD, cuMemcpyHtoD_v2);
ALIAS(hipMemcpyDtoH, cuMemcpyDtoH_v2);
ALIAS(hipModuleLaunchKernel, cuLaunchKernel);
ALIAS(hipDeviceSynchronize, cuCtxSynchronize);
ALIAS(hipMallocAsync, cuMemAllocAsync);
ALIAS(hipFreeAsync, cuMemFreeAsync);
ALIAS(hipMemcpyDtoDAsync, cuMemcpyDtoDAsync_v2);
ALIAS(hipHostMalloc, cuMemHostAlloc);

int hipDeviceComputeCapability(int *major, int *minor, int) {
  *major = 9;
  *minor = 4;
  return 0;
}

int hipGetDevice(int *device) { return cuDeviceGet(device, 0); }
int hipSetDevice(int) { return cuCtxPushCurrent_v2(&allocations); }
// The harness leaves its context current.
ALIAS(cuCtxSetCurrent, cuCtxPushCurrent_v2);

const char *hipGetErrorString(int) { return "invalid argument"; }
}
// NOLINTEND(readability-identifier-naming)
