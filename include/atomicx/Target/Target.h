//===- Target.h - What each chip does natively ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_TARGET_TARGET_H
#define ATOMICX_TARGET_TARGET_H

#include "atomicx/Dialect/AtomicX.h"

#include "llvm/Support/Error.h"

namespace mlir::atomicx {

/// The smallest unit, in bytes, that every target updates atomically.
constexpr int64_t wordSize = 4;

/// The element types that instructions exist for.
enum class Element : uint8_t { I8, I16, I32, I64, I128, F16, BF16, F32, F64 };

/// What an op says about the memory that it touches.
struct Reach {
  Space space;
  Scope scope;
  bool deviceLocal;
};

/// How a chip runs an instruction in one memory space.
enum class Support : uint8_t {
  None,
  /// The back end takes it, and makes a compare-and-swap loop of it.
  Loop,
  Native,
  /// Native on the device's own memory. Elsewhere it may silently do nothing.
  Local,
  /// As `Local`, but also on any memory below system scope.
  Agent,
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
  /// The set of `Target::group`s that have it.
  unsigned groups;
  /// Whether subnormals become zero in global memory.
  bool flushes = false;
  /// Whether it gives the old value, as `rmw` needs.
  bool returns = true;

  bool isLoopIn(Space space) const {
    return (space == Space::Workgroup ? workgroup : global) == Support::Loop;
  }
  bool flushesIn(Space space) const {
    return flushes && space != Space::Workgroup;
  }
};

enum class Backend : uint8_t { NVPTX, AMDGPU, Host, Vulkan, OpenCL, Metal };

/// What a Vulkan, OpenCL or Metal device may have. They make up its
/// `Target::group`.
namespace feature {
constexpr unsigned always = 1, int64Atomics = 2, floatAdd = 4, f64 = 8,
                   narrowStorage = 16, subgroups = 32, cpu = 64,
                   endOfSPIRV = 128;
constexpr unsigned metal41 = 128, u64MinMax = 256;
} // namespace feature

/// What an address is in a family's code.
enum class Addressing : uint8_t {
  /// Whatever upstream's lowering to LLVM makes of it.
  LLVM,
  /// A pointer, which may be generic.
  Generic,
  /// A pointer that stays in its memory space.
  Spaced,
  /// 32 bits of offset into a buffer that is known at compile time.
  Offset,
};

/// What the chips of one vendor share.
struct Family {
  Backend backend;
  ArrayRef<Instruction> instructions;
  /// Sizes in bytes. What is narrower than a minimum goes through its word.
  int64_t minUpdateSize, minLoadStoreSize;
  /// The scopes that it tells apart, from the narrowest.
  ArrayRef<Scope> scopes;
  /// Whether a subgroup op runs in the lanes that it names, rather than in
  /// those that are in lock step. Only such a family has an instruction for
  /// `match`.
  bool namesLanes;
  /// The bytes of workgroup memory that a kernel gets without asking for more.
  int64_t workgroupMemory;
  /// How much of it partial totals may take, and leave room for enough
  /// workgroups to run at once.
  int64_t tableBudget;
  /// The largest sizes; the first of `maxBlock` also limits its product.
  std::array<uint32_t, 3> maxGrid, maxBlock;
  Addressing addressing = Addressing::LLVM;
  bool hasSeqCst = true;
};

/// A chip, and its row in the table of its family.
struct Target {
  StringRef name;
  /// What LLVM calls it.
  StringLiteral triple, cpu, features;
  /// One bit, shared by the chips of the family with the same instructions, or
  /// a set of features.
  unsigned group;
  unsigned subgroupSize;
  /// The widest compare-and-swap, and load or store, in bytes.
  int64_t maxCasSize, maxLoadStoreSize;
  bool hasClusters;
  const Family &family;

  /// Within a family, from the oldest.
  static ArrayRef<const Target *> getAll();
  /// The target called `name`, or an error that lists the targets.
  static llvm::Expected<const Target &> lookup(StringRef name);
  /// The target that a `gpu.module` attribute names, or null.
  static const Target *fromAttr(Attribute attr);
  /// The first target of the `gpu.module` that is, or is around, `op`; or null.
  static const Target *around(Operation *op);
  /// The target called `name` or, if that is empty, the one that `unit` is
  /// marked with. Reports an error and returns null if there is none.
  static const Target *resolve(Operation *unit, StringRef name = {});

  bool isHost() const { return family.backend == Backend::Host; }
  bool isSPIRV() const {
    return family.backend == Backend::Vulkan ||
           family.backend == Backend::OpenCL;
  }
  /// Whether its kernels become scalars and byte addresses first.
  bool isFlattened() const { return family.addressing != Addressing::LLVM; }

  /// Whether it is flattened, and has `bit` of `feature`.
  bool has(unsigned bit) const { return isFlattened() && (group & bit); }

  /// This SPIR-V profile with other features; null if it cannot have them.
  const Target *withFeatures(unsigned wanted) const;
  /// This SPIR-V profile after `changes`, such as "+f64-subgroups".
  llvm::Expected<const Target &> adjust(StringRef changes) const;
  /// The attribute that marks a `gpu.module` as compiled for this GPU.
  Attribute getAttr(MLIRContext *context) const;

  /// The instruction for `kind` on `type`, or null.
  const Instruction *findInstruction(Kind kind, Type type, Reach reach) const;
  /// Whether there is such an instruction, and it is no loop in disguise.
  bool isNative(Kind kind, Type type, Reach reach) const;
  /// Whether its atomics can have an order there, rather than need fences.
  bool takesOrder(Space space, Scope scope) const;

  /// Whether a relaxed load there may go on giving an old value for ever.
  bool mayStayStale(Space space, Scope scope) const;

  /// Whether a later load may overtake even a seq_cst store, as on an M1.
  bool buffersSeqCstStores() const { return family.backend == Backend::Metal; }

  /// Reports an error if a kernel may not have that much.
  LogicalResult checkWorkgroupMemory(int64_t bytes, Location loc) const;

  /// The narrowest scope of this chip that covers `scope`, which must not be
  /// beyond its widest.
  Scope coverScope(Scope scope) const;
  /// The oldest chip of this family, or this profile with one more feature,
  /// that satisfies `predicate`; or null.
  const Target *findOldest(function_ref<bool(const Target &)> predicate) const;
};

/// Whether `targetName` is that of a host.
bool namesHost(StringRef targetName);

/// Whether the host can launch `function`.
bool isKernel(Operation *function);
/// Whether `function` is a kernel, or a public host function without results,
/// which can be launched as one.
bool isEntryPoint(Operation *function);
/// Whether `op` is in a `gpu.module` or a `gpu.launch`.
bool isDeviceCode(Operation *op);

/// Calls `visit` for what, in or under `root`, is compiled for one target: each
/// `gpu.module`, or `root` itself if `targetName` names a host.
LogicalResult
forEachUnit(Operation *root, StringRef targetName,
            function_ref<LogicalResult(Operation *, const Target &)> visit);

} // namespace mlir::atomicx

#endif // ATOMICX_TARGET_TARGET_H
