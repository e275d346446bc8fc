//===- StreamErrors.cpp - Errors that kernels leave for the host ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StreamErrors.h"
#include "atomicx/Runtime/HostScatter.h"
#include "atomicx/Runtime/Program.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::atomicx;

namespace {
struct Records {
  DenseMap<void *, AtomicxScatterError *> byStream;
  /// A driver cannot allocate while a graph is captured, so there are spares.
  MutableArrayRef<AtomicxScatterError> spare;
};

struct Registry {
  std::mutex mutex;
  std::map<GPU *, Records> byGPU;
  pid_t owner = getpid();
};
} // namespace

/// It is used at exit.
static Registry &getRegistry() {
  static auto *registry = new Registry;
  return *registry;
}

std::errc atomicx::getErrorCondition(int32_t code) {
  if (code == AtomicxBadContribution || code == AtomicxBadLoad)
    return std::errc::result_out_of_range;
  return code == AtomicxFailedAssertion ? std::errc::operation_canceled
                                        : std::errc::argument_out_of_domain;
}

llvm::Error atomicx::takeError(AtomicxScatterError &record) {
  if (__atomic_load_n(&record.code, __ATOMIC_ACQUIRE) == AtomicxNoError)
    return llvm::Error::success();
  llvm::Error error = llvm::createStringError(
      getErrorCondition(record.code), "%s", atomicxDescribeError(&record));
  record.code = AtomicxNoError;
  __atomic_store_n(&record.isClaimed, 0, __ATOMIC_RELEASE);
  return error;
}

llvm::Error atomicx::synchronize() {
  Registry &registry = getRegistry();
  std::unique_lock lock(registry.mutex);
  for (GPU *gpu : llvm::to_vector(llvm::make_first_range(registry.byGPU))) {
    lock.unlock();
    if (llvm::Error error = gpu->synchronize())
      return error;
    lock.lock();
  }
  for (auto &[gpu, records] : registry.byGPU)
    for (auto [stream, record] : records.byStream)
      if (llvm::Error error = takeError(*record))
        return error;
  return llvm::Error::success();
}

static void printUnraised() {
  // A forked child has no use of the driver, and the errors are not its own.
  if (getRegistry().owner != getpid())
    return;
  for (auto &[gpu, records] : getRegistry().byGPU) {
    consumeError(gpu->synchronize());
    for (auto [stream, record] : records.byStream)
      if (llvm::Error error = takeError(*record))
        fprintf(stderr, "atomicx: a scatter on a GPU skipped updates: %s\n",
                toString(std::move(error)).c_str());
  }
}

llvm::Expected<AtomicxScatterError &> atomicx::getErrorRecord(GPU &gpu,
                                                              void *stream) {
  Registry &registry = getRegistry();
  std::scoped_lock lock(registry.mutex);
  // Registered after the driver's own handlers, this runs before them.
  if (registry.byGPU.empty())
    std::atexit(printUnraised);
  Records &records = registry.byGPU[&gpu];
  if (AtomicxScatterError *known = records.byStream.lookup(stream))
    return *known;

  if (records.spare.empty()) {
    constexpr size_t count = 1024;
    llvm::Expected<void *> memory =
        gpu.allocateShared(count * sizeof(AtomicxScatterError));
    if (!memory)
      return memory.takeError();
    records.spare = {static_cast<AtomicxScatterError *>(*memory), count};
  }
  AtomicxScatterError &record = records.spare.consume_front();
  records.byStream[stream] = &(record = {});
  return record;
}
