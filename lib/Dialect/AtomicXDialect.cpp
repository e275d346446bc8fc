//===- AtomicXDialect.cpp - Registration and bytecode ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Dialect/AtomicX.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/CompilationInterfaces.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::atomicx;

#include "atomicx/Dialect/AtomicXDialect.cpp.inc"
#include "atomicx/Dialect/AtomicXEnums.cpp.inc"
#include "atomicx/Dialect/AtomicXInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "atomicx/Dialect/AtomicXAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "atomicx/Dialect/AtomicXTypes.cpp.inc"

namespace {

struct AtomicXInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Region *dest, Region *, bool, IRMapping &) const final {
    return isa<ScatterOp>(dest->getParentOp());
  }
};

/// Stamps bytecode with a format version, so that a later release can migrate
/// it and an earlier one does not misread it.
struct AtomicXBytecode : BytecodeDialectInterface {
  explicit AtomicXBytecode(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  static constexpr uint64_t formatVersion = 1;

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(formatVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > formatVersion) {
      reader.emitError() << "the bytecode has atomicx format version "
                         << version << ", but this release reads up to "
                         << formatVersion;
      return nullptr;
    }
    return std::make_unique<DialectVersion>();
  }
};

} // namespace

void AtomicXDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "atomicx/Dialect/AtomicXAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "atomicx/Dialect/AtomicXTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "atomicx/Dialect/AtomicXOps.cpp.inc"
      ,
#define GET_OP_LIST
#include "atomicx/Dialect/AtomicXInternalOps.cpp.inc"
      >();
  addInterfaces<AtomicXBytecode, AtomicXInliner>();
  declarePromisedInterface<gpu::TargetAttrInterface, MetalTargetAttr>();
}
