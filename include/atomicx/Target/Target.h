//===- Target.h - What each chip does natively ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_TARGET_TARGET_H
#define ATOMICX_TARGET_TARGET_H

#include "atomicx/Dialect/AtomicX.h"

#include "llvm/Support/Error.h"

namespace mlir::gpu {
class GPUModuleOp;
} // namespace mlir::gpu

namespace mlir::atomicx {

/// The element types that instructions exist for.
enum class Element : uint8_t { I32, I64, I128, F16, BF16, F32, F64 };

/// How a chip runs an instruction in one memory space.
enum class Support : uint8_t {
  None,
  /// The vendor's assembler takes it, and makes a compare-and-swap loop of it.
  Loop,
  Native,
};

/// A set of kinds, one bit each.
template <typename... Kinds>
constexpr uint32_t kindSet(Kinds... kinds) {
  return ((1U << llvm::to_underlying(kinds)) | ...);
}

/// A row of a family's table: some read-modify-write instructions.
struct Instruction {
  uint32_t kinds;
  Element element;
  int64_t lanes;
  Support global;
  Support workgroup;
  /// The first generation that has it.
  unsigned since;
  /// Whether subnormals become zero in global memory.
  bool flushes = false;

  bool isLoopIn(Space space) const {
    return (space == Space::Workgroup ? workgroup : global) == Support::Loop;
  }
  bool flushesIn(Space space) const {
    return flushes && space != Space::Workgroup;
  }
};

/// A chip, and its row in the table of its family.
struct Target {
  StringLiteral name;
  unsigned generation;
  /// The LLVM target features to compile with.
  StringLiteral features;
  /// The widest compare-and-swap, in bytes.
  int64_t maxCasSize;
  bool hasClusters;

  struct Family {
    ArrayRef<Instruction> instructions;
    unsigned subgroupSize;
    /// The widest atomic load or store, in bytes.
    int64_t maxLoadStoreSize;
    Scope narrowestScope;
    /// The bytes of workgroup memory that a kernel gets without asking for
    /// more.
    int64_t workgroupMemory;
    /// How much of it partial totals may take, and leave room for enough
    /// workgroups to run at once.
    int64_t tableBudget;
    /// The largest sizes; the first of `maxBlock` also limits its product.
    std::array<uint32_t, 3> maxGrid, maxBlock;
  };
  const Family &family;

  static ArrayRef<Target> getAll();
  /// The target called `name`, or an error that lists the targets.
  static llvm::Expected<const Target &> lookup(StringRef name);
  /// The target that a `gpu.module` attribute names, or null.
  static const Target *fromAttr(Attribute attr);
  /// The target called `name` or, if that is empty, the one that `module` is
  /// marked with. Reports an error and returns null if there is none.
  static const Target *resolve(gpu::GPUModuleOp module, StringRef name = {});

  /// The attribute that marks a `gpu.module` as compiled for this target.
  Attribute getAttr(MLIRContext *context) const;

  /// The instruction for `kind` on `type` in `space`, or null.
  const Instruction *findInstruction(Kind kind, Type type, Space space) const;
  /// Whether there is such an instruction, and it is no loop in disguise.
  bool isNative(Kind kind, Type type, Space space) const;
  /// The narrowest scope of this chip that covers `scope`.
  Scope coverScope(Scope scope) const;
  /// The oldest chip of this family that satisfies `predicate`, or null.
  const Target *findOldest(function_ref<bool(const Target &)> predicate) const;
};

/// Whether the host can launch `function`.
bool isKernel(Operation *function);

/// The smallest unit, in bytes, that every target accesses atomically.
constexpr int64_t wordSize = 4;

} // namespace mlir::atomicx

#endif // ATOMICX_TARGET_TARGET_H
