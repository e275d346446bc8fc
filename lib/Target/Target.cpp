//===- Target.cpp - Queries on the capability tables ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::atomicx;

static std::string listTargets() {
  auto names = llvm::map_range(
      Target::getAll(), [](const Target &target) { return target.name; });
  return "the targets are " + llvm::join(names, ", ");
}

llvm::Expected<const Target &> Target::lookup(StringRef name) {
  for (const Target &target : getAll())
    if (target.name == name)
      return target;
  return llvm::createStringError("unknown target '" + name + "'; " +
                                 listTargets());
}

const Target *Target::fromAttr(Attribute attr) {
  // The variants sm_90a and sm_100f have the atomics of their base chip.
  if (auto nvvm = dyn_cast<NVVM::NVVMTargetAttr>(attr))
    for (const Target &target : getAll())
      if (target.name == nvvm.getChip().rtrim("af"))
        return &target;
  return nullptr;
}

const Target *Target::resolve(gpu::GPUModuleOp module, StringRef name) {
  if (!name.empty()) {
    llvm::Expected<const Target &> target = lookup(name);
    if (target)
      return &*target;
    emitError(module.getLoc()) << toString(target.takeError());
    return nullptr;
  }

  // One body serves all of the module's targets, so the oldest decides.
  const Target *oldest = nullptr;
  for (Attribute attr :
       module.getTargets().value_or(ArrayAttr::get(module.getContext(), {}))) {
    const Target *target = fromAttr(attr);
    if (!target) {
      emitError(module.getLoc())
          << "unknown target " << attr << "; " << listTargets();
      return nullptr;
    }
    if (!oldest || target->generation < oldest->generation)
      oldest = target;
  }
  if (!oldest)
    emitError(module.getLoc())
        << "the gpu.module has no target; give it one, such as "
           "[#nvvm.target<chip = \"sm_90\">], or pass the option target=sm_90";
  return oldest;
}

Attribute Target::getAttr(MLIRContext *context) const {
  return NVVM::NVVMTargetAttr::get(context, /*optLevel=*/3,
                                   "nvptx64-nvidia-cuda", name, features);
}

static bool hasElement(Type type, Element element) {
  switch (element) {
  case Element::I32:
    return type.isInteger(32);
  case Element::I64:
    return type.isInteger(64);
  case Element::I128:
    return type.isInteger(128);
  case Element::F16:
    return type.isF16();
  case Element::BF16:
    return type.isBF16();
  case Element::F32:
    return type.isF32();
  case Element::F64:
    return type.isF64();
  }
  llvm_unreachable("unknown element");
}

static bool existsIn(const Instruction &row, Space space) {
  // A generic address may point to either memory.
  return (space == Space::Workgroup || row.global != Support::None) &&
         (space == Space::Global || row.workgroup != Support::None);
}

const Instruction *Target::findInstruction(Kind kind, Type type,
                                           Space space) const {
  for (const Instruction &row : family.instructions)
    if (row.since <= generation && (row.kinds & kindSet(kind)) &&
        row.lanes == getLaneCount(type) &&
        hasElement(getElementTypeOrSelf(type), row.element) &&
        existsIn(row, space))
      return &row;
  return nullptr;
}

bool Target::isNative(Kind kind, Type type, Space space) const {
  const Instruction *instruction = findInstruction(kind, type, space);
  return instruction && !instruction->isLoopIn(space);
}

Scope Target::coverScope(Scope scope) const {
  if (scope == Scope::Cluster && !hasClusters)
    return Scope::Device;
  return std::max(scope, family.narrowestScope);
}

const Target *
Target::findOldest(function_ref<bool(const Target &)> predicate) const {
  for (const Target &other : getAll())
    if (&other.family == &family && predicate(other))
      return &other;
  return nullptr;
}

bool atomicx::isKernel(Operation *function) {
  return function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()) ||
         function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName());
}
