//===- DeviceCall.h - What a host function for a device calls ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_RUNTIME_DEVICECALL_H
#define ATOMICX_LIB_RUNTIME_DEVICECALL_H

#include "Host.h"
#include "StreamErrors.h"
#include "atomicx/Runtime/Program.h"

namespace mlir::atomicx {

/// One call of a host function whose scatters are kernels. It serves the
/// function's launches and allocations.
///
/// With arrays on a GPU, these go to a stream and nothing waits. Otherwise the
/// function works on the host's memory, which each launch copies to the device
/// and back.
class DeviceCall {
public:
  /// `gpu` is null if no array is on one.
  DeviceCall(Program &program, const LaunchOptions &how, void *stream, GPU *gpu,
             ArrayRef<Argument> arguments);
  ~DeviceCall();

  /// What the function must be linked against.
  static LoadedObject::Symbols getSymbols();

  llvm::Expected<Statistics> run(function_ref<llvm::Error()> function);

private:
  llvm::Error launchKernel(StringRef kernel, ArrayRef<void *>::iterator next);
  Array readArgument(Type type, ArrayRef<void *>::iterator &next) const;
  llvm::Expected<void *> allocate(size_t bytes);
  llvm::Error release(void *memory);
  /// Runs `step` for the current call, and ends that if it fails.
  template <typename Step>
  static void serve(Step step);

  Program &program;
  const LaunchOptions &how;
  void *stream;
  GPU *gpu;
  /// A GPU array, for its place and device.
  const Array *example = nullptr;
  /// All memory that the GPU reaches without a copy.
  SmallVector<MutableArrayRef<char>> onGPU;
  SmallVector<void *> scratch;

  AtomicxScatterError ownRecord = {};
  AtomicxScatterError *record = &ownRecord;
  bool hasWaited = false;
  Statistics statistics;
  std::optional<llvm::Error> failure;
};

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_RUNTIME_DEVICECALL_H
