//===- Host.cpp - Code and buffers in this process ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"

#include "Device.h"
#include "atomicx/Runtime/HostLaunch.h"
#include "atomicx/Target/Target.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::atomicx;
namespace orc = llvm::orc;

std::optional<uint64_t> atomicx::getPrivateSize(const llvm::Value *object) {
  const auto *alloca = dyn_cast<llvm::AllocaInst>(object);
  if (!alloca || !alloca->isStaticAlloca())
    return std::nullopt;
  return alloca->getAllocationSize(alloca->getDataLayout());
}

HostBuffers::HostBuffers(Launch &launch) : launch(launch) {
  for (const Buffer &buffer : launch.buffers) {
    Allocation &memory = allocations.emplace_back(buffer.bytes.size());
    // After the end comes a pattern that most stray updates change.
    std::fill_n(llvm::copy(buffer.bytes, memory.data()), wordSize, 0x5a);
    addresses.push_back(memory.address());
  }
  parameters = launch.getParameterPointers(addresses);
}

HostBuffers::~HostBuffers() {
  for (auto [buffer, memory] : llvm::zip_equal(launch.buffers, allocations))
    std::copy_n(memory.data(), buffer.bytes.size(), buffer.bytes.data());
}

llvm::Expected<LoadedObject> LoadedObject::load(StringRef object,
                                                Symbols symbols) {
  initializeBackends();
  auto jit = orc::LLJITBuilder().create();
  if (!jit)
    return jit.takeError();
  LoadedObject loaded;
  loaded.jit = std::move(*jit);

  orc::SymbolMap launcher;
  auto provide = [&](StringRef name, auto *function) {
    launcher[loaded.jit->mangleAndIntern(name)] =
        orc::ExecutorSymbolDef::fromPtr(function);
  };
  provide("atomicxCoordinate", atomicxCoordinate);
  provide("atomicxBarrier", atomicxBarrier);
  provide("atomicxWorkgroupMemory", atomicxWorkgroupMemory);
  provide("atomicxFail", atomicxFail);
  provide("abort", +[] { atomicxFail("an assertion of the kernel failed"); });
  for (auto [name, address] : symbols)
    provide(name, address);
  // Python keeps the symbols of these from the rest of the process.
  for (const char *library : {"libgcc_s.so.1", "libm.so.6"})
    if (auto generator =
            expectedToOptional(orc::DynamicLibrarySearchGenerator::Load(
                library, /*GlobalPrefix=*/0)))
      loaded.jit->getMainJITDylib().addGenerator(std::move(*generator));
  if (llvm::Error error =
          loaded.jit->getMainJITDylib().define(orc::absoluteSymbols(launcher)))
    return error;
  if (llvm::Error error = loaded.jit->addObjectFile(
          llvm::MemoryBuffer::getMemBufferCopy(object)))
    return error;
  return loaded;
}

llvm::Expected<uint64_t> LoadedObject::lookup(StringRef name) const {
  // The lookup itself only says that linking failed.
  std::string cause;
  jit->getExecutionSession().setErrorReporter(
      [&](llvm::Error error) { cause = toString(std::move(error)); });
  llvm::Expected<orc::ExecutorAddr> address = jit->lookup(name);
  jit->getExecutionSession().setErrorReporter(llvm::consumeError);
  if (address)
    return address->getValue();
  std::string failure = toString(address.takeError());
  return llvm::createStringError(
      "cannot link the kernel: " +
      StringRef(cause.empty() ? failure : cause).trim());
}

namespace {
struct Kernel : Launcher {
  Kernel(LoadedObject object, Entry entry, bool areIndependent)
      : object(std::move(object)), entry(entry),
        areIndependent(areIndependent) {}

  llvm::Error run(Launch &launch) override {
    catchKernelFaults();
    HostBuffers buffers(launch);
    AtomicxHostOptions options = {areIndependent, nullptr};
    int status =
        atomicxLaunchWith(entry, buffers.getParameters(), launch.grid.data(),
                          launch.block.data(), &options);
    if (options.failure)
      return llvm::createStringError(Twine(options.failure));
    if (status != 0)
      return llvm::createStringError("cannot start the threads: " +
                                     std::generic_category().message(status));
    return llvm::Error::success();
  }

  LoadedObject object;
  Entry entry;
  bool areIndependent;
};
} // namespace

llvm::Expected<LoadedObject> LoadedObject::load(const CompiledModule &compiled,
                                                Symbols symbols) {
  const Target &target = compiled.getTarget();
  if (llvm::Triple(target.triple).getArch() !=
      llvm::Triple(llvm::sys::getProcessTriple()).getArch())
    return noDevice("this machine cannot run code for " + target.name);
  uint64_t privateBytes = 0;
  for (const llvm::Function &function : cantFail(compiled.getLLVMModule()))
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      privateBytes += getPrivateSize(&instruction).value_or(0);
  if (privateBytes > maxPrivateBytes)
    return llvm::createStringError(
        "a thread may have up to " + Twine(maxPrivateBytes) +
        " bytes of private buffers, but this needs " + Twine(privateBytes));
  llvm::Expected<std::string> object = compiled.emitBinary();
  if (!object)
    return object.takeError();
  return load(*object, symbols);
}

LoadResult atomicx::loadOnHost(const CompiledModule &compiled,
                               const Launch &launch, bool areIndependent) {
  llvm::Expected<LoadedObject> loaded = LoadedObject::load(compiled);
  if (!loaded)
    return loaded.takeError();
  llvm::Expected<uint64_t> entry = loaded->lookup(launch.kernel + "_entry");
  if (!entry)
    return entry.takeError();

  return std::make_unique<Kernel>(*loaded, llvm::bit_cast<Entry>(*entry),
                                  areIndependent);
}
