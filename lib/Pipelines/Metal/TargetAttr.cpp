//===- TargetAttr.cpp - Metal in gpu-module-to-binary ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Pipelines/Compiler.h"
#include "atomicx/Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::atomicx;

namespace {
struct Serializer : gpu::TargetAttrInterface::FallbackModel<Serializer> {
  std::optional<SmallVector<char, 0>>
  serializeToObject(Attribute, Operation *module,
                    const gpu::TargetOptions &options) const {
    FailureOr<CompiledModule> compiled = CompiledModule::translate(module);
    if (failed(compiled))
      return std::nullopt;
    llvm::Expected<std::string> bytes =
        options.getCompilationTarget() == gpu::CompilationTarget::Assembly
            ? compiled->emitAssembly()
            : compiled->emitBinary();
    if (bytes)
      return SmallVector<char, 0>(bytes->begin(), bytes->end());
    emitError(module->getLoc()) << toString(bytes.takeError());
    return std::nullopt;
  }

  Attribute createObject(Attribute attr, Operation *,
                         const SmallVector<char, 0> &bytes,
                         const gpu::TargetOptions &options) const {
    constexpr auto text = gpu::CompilationTarget::Assembly;
    Builder b(attr.getContext());
    return b.getAttr<gpu::ObjectAttr>(
        attr,
        options.getCompilationTarget() == text ? text
                                               : gpu::CompilationTarget::Binary,
        b.getStringAttr(StringRef(bytes.data(), bytes.size())), nullptr,
        nullptr);
  }
};
} // namespace

void atomicx::registerMetalTargetInterface(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, AtomicXDialect *) {
    MetalTargetAttr::attachInterface<Serializer>(*context);
  });
}
