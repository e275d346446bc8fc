//===- DeviceCall.cpp - What a host function for a device calls -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceCall.h"
#include "Arguments.h"
#include "Numbers.h"
#include "atomicx/Dialect/AtomicX.h"
#include "atomicx/Runtime/HostLaunch.h"
#include "atomicx/Runtime/HostScatter.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::atomicx;

static thread_local DeviceCall *current = nullptr;

DeviceCall::DeviceCall(Program &program, const LaunchOptions &how, void *stream,
                       GPU *gpu, ArrayRef<Argument> arguments)
    : program(program), how(how), stream(stream), gpu(gpu) {
  for (const Argument &argument : arguments)
    if (const auto *array = std::get_if<Array>(&argument);
        array && array->isOnGPU()) {
      example = array;
      onGPU.push_back(array->getExtent());
    }
}

DeviceCall::~DeviceCall() {
  while (!scratch.empty())
    consumeError(release(scratch.back()));
}

llvm::Expected<Statistics>
DeviceCall::run(function_ref<llvm::Error()> function) {
  if (gpu) {
    llvm::Expected<AtomicxScatterError &> shared = getErrorRecord(*gpu, stream);
    if (!shared)
      return shared.takeError();
    record = &*shared;
    onGPU.emplace_back(reinterpret_cast<char *>(record), sizeof(*record));
    if (llvm::Error earlier = takeError(*record))
      return earlier;
  }

  llvm::SaveAndRestore<DeviceCall *> enter(current, this);
  llvm::Error error = function();
  if (failure) {
    consumeError(std::move(error));
    return std::move(*failure);
  }
  if (error)
    return error;
  if (llvm::Error skipped =
          hasWaited ? takeError(*record) : llvm::Error::success())
    return skipped;
  return statistics;
}

/// Undoes upstream's lowering of an argument to LLVM's.
Array DeviceCall::readArgument(Type type,
                               ArrayRef<void *>::iterator &next) const {
  auto memref = dyn_cast<MemRefType>(type);
  Type element = memref ? memref.getElementType() : type;
  Array array = {static_cast<char *>(*next++),
                 getDType(getElementTypeOrSelf(element))};
  int64_t lanes = getLaneCount(element);
  if (memref) {
    auto readWord = [&] { return *static_cast<int64_t *>(*next++); };
    array.data = *static_cast<char **>(*next++);
    array.data += readWord() * getByteSize(element);
    for (auto *fields : {&array.shape, &array.strides})
      for (int64_t axis = 0; axis < memref.getRank(); ++axis)
        fields->push_back(readWord() * (fields == &array.strides ? lanes : 1));
    if (gpu && (array.isEmpty() ||
                llvm::any_of(onGPU, [&](MutableArrayRef<char> extent) {
                  return array.data >= extent.begin() &&
                         array.data < extent.end();
                }))) {
      array.place = example->place;
      array.device = example->device;
    }
  }
  if (isa<VectorType>(element)) {
    array.shape.push_back(lanes);
    array.strides.push_back(1);
  }
  return array;
}

llvm::Error DeviceCall::launchKernel(StringRef kernel,
                                     ArrayRef<void *>::iterator next) {
  auto readSize = [&] {
    return uint32_t(
        std::min<uint64_t>(*static_cast<uint64_t *>(*next++), UINT32_MAX));
  };
  Launch launch;
  launch.kernel = kernel;
  for (Dim3 *size : {&launch.grid, &launch.block})
    for (uint32_t &each : *size)
      each = readSize();
  launch.dynamicWorkgroupMemory = readSize();
  launch.stream = stream;

  SmallVector<Argument, 8> arguments;
  for (const Formal &formal : program.getSignature(kernel).formals) {
    Type element = isa<MemRefType>(formal.type)
                       ? getElementTypeOrSelf(formal.type)
                       : formal.type;
    if (!isValueType(element) || isa<LLVM::LLVMPointerType>(element))
      return makeError("cannot pass {0} from host code to a kernel",
                       formal.type);
    Array array = readArgument(formal.type, next);
    hasWaited |= isa<MemRefType>(formal.type) && !array.isOnGPU();
    arguments.emplace_back(std::move(array));
  }

  llvm::Expected<Statistics> counts =
      program.launch(std::move(launch), arguments, how);
  if (!counts)
    return counts.takeError();
  statistics.globalAtomics += counts->globalAtomics;
  statistics.workgroupAtomics += counts->workgroupAtomics;
  statistics.casRetries += counts->casRetries;
  statistics.hottestAddress =
      std::max(statistics.hottestAddress, counts->hottestAddress);
  return llvm::Error::success();
}

llvm::Expected<void *> DeviceCall::allocate(size_t bytes) {
  llvm::Expected<void *> memory =
      gpu ? gpu->allocate(bytes, stream) : std::calloc(bytes + 1, 1);
  if (!memory)
    return memory;
  if (!*memory)
    return makeError("there is no memory for {0} bytes of scratch", bytes);
  scratch.push_back(*memory);
  onGPU.emplace_back(static_cast<char *>(*memory), bytes);
  return memory;
}

llvm::Error DeviceCall::release(void *memory) {
  if (!llvm::is_contained(scratch, memory))
    return makeError("gpu.dealloc got memory that gpu.alloc has not given");
  llvm::erase(scratch, memory);
  if (gpu)
    return gpu->free(memory, stream);
  std::free(memory);
  return llvm::Error::success();
}

template <typename Step>
void DeviceCall::serve(Step step) {
  if (llvm::Error error = step(*current))
    current->failure = std::move(error);
  // This jumps out, so nothing with a destructor may be left on the stack.
  if (current->failure)
    atomicxFail("");
}

LoadedObject::Symbols DeviceCall::getSymbols() {
  auto launch = +[](const char *kernel, void **parameters) {
    serve([&](DeviceCall &call) {
      return call.launchKernel(kernel, parameters);
    });
  };
  auto acquire = +[](AtomicxBytes *result, int64_t bytes) {
    *result = {nullptr, nullptr, 0, bytes, 1};
    serve([&](DeviceCall &call) {
      return call.allocate(bytes).moveInto(result->aligned);
    });
  };
  auto release = +[](void *memory) {
    serve([&](DeviceCall &call) { return call.release(memory); });
  };
  // A memref of i32 has the same fields as one of bytes.
  auto getRecord = +[](AtomicxBytes *result) {
    *result = {current->record, current->record, 0,
               sizeof(AtomicxScatterError) / sizeof(int32_t), 1};
  };
  static const std::pair<StringRef, void *> symbols[] = {
      {"atomicxLaunchKernel", reinterpret_cast<void *>(launch)},
      {"_mlir_ciface_atomicxAcquireScratch", reinterpret_cast<void *>(acquire)},
      {"atomicxReleaseScratch", reinterpret_cast<void *>(release)},
      {"_mlir_ciface_atomicxErrorRecord", reinterpret_cast<void *>(getRecord)}};
  return symbols;
}
