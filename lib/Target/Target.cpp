//===- Target.cpp - Queries on the capability tables ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

using namespace mlir;
using namespace mlir::atomicx;

//===----------------------------------------------------------------------===//
// Finding a target
//===----------------------------------------------------------------------===//

ArrayRef<const Target *> Target::getAll() {
  static const auto all = [] {
    SmallVector<const Target *> targets(
        llvm::make_pointer_range(llvm::concat<const Target>(
            tables::getNVIDIAChips(), tables::getAMDChips(),
            tables::getMetalVersions(), tables::getHosts())));
    targets.append(tables::getSPIRVProfiles());
    return targets;
  }();
  return all;
}

static std::string listTargets() {
  auto names = llvm::map_range(
      Target::getAll(), [](const Target *target) { return target->name; });
  return "the targets are " + llvm::join(names, ", ");
}

static const Target *find(function_ref<bool(const Target &)> predicate) {
  for (const Target *target : Target::getAll())
    if (predicate(*target))
      return target;
  return nullptr;
}

llvm::Expected<const Target &> Target::lookup(StringRef name) {
  size_t end = name.find_first_of("+-");
  std::string fullName = name.take_front(end) == "metal"
                             ? ("metal3.2" + name.substr(end)).str()
                             : name.str();
  if (const Target *target =
          find([&](const Target &t) { return t.name == fullName; }))
    return *target;
  if (const Target *profile = find([&](const Target &t) {
        return t.isSPIRV() && t.name == name.take_front(end);
      }))
    return profile->adjust(name.substr(end));
  return llvm::createStringError("unknown target '" + name + "'; " +
                                 listTargets());
}

bool atomicx::namesHost(StringRef targetName) {
  return find([&](const Target &target) {
    return target.isHost() && target.name == targetName;
  });
}

const Target *Target::fromAttr(Attribute attr) {
  if (auto env = dyn_cast<spirv::TargetEnvAttr>(attr))
    return tables::fromTargetEnv(env);
  if (auto metal = dyn_cast<MetalTargetAttr>(attr)) {
    llvm::Expected<const Target &> target = lookup(metal.getName());
    return !errorToBool(target.takeError()) &&
                   target->family.backend == Backend::Metal
               ? &*target
               : nullptr;
  }
  // The variants sm_90a and sm_100f have the atomics of their base chip.
  if (auto nvvm = dyn_cast<NVVM::NVVMTargetAttr>(attr))
    return find([&](const Target &target) {
      return target.family.backend == Backend::NVPTX &&
             target.cpu == nvvm.getChip().rtrim("af");
    });
  // LLVM goes by the features, and otherwise by the chip's default, which is
  // its first row.
  if (auto rocdl = dyn_cast<ROCDL::ROCDLTargetAttr>(attr))
    return find([&](const Target &target) {
      return target.family.backend == Backend::AMDGPU &&
             target.cpu == rocdl.getChip() &&
             (!rocdl.getFeatures().contains("+wavefrontsize") ||
              rocdl.getFeatures().contains(target.features));
    });
  return nullptr;
}

/// The targets of `module`, or else the `spirv.target_env` around it.
static SmallVector<Attribute> getTargetAttrs(gpu::GPUModuleOp module) {
  if (module.getTargets())
    return SmallVector<Attribute>(module.getTargetsAttr().getValue());
  if (Attribute env = spirv::lookupTargetEnv(module))
    return {env};
  return {};
}

const Target *Target::around(Operation *op) {
  auto module = isa<gpu::GPUModuleOp>(op)
                    ? cast<gpu::GPUModuleOp>(op)
                    : op->getParentOfType<gpu::GPUModuleOp>();
  SmallVector<Attribute> attrs =
      module ? getTargetAttrs(module) : SmallVector<Attribute>();
  return attrs.empty() ? nullptr : fromAttr(attrs.front());
}

const Target *Target::resolve(Operation *unit, StringRef name) {
  if (!name.empty()) {
    llvm::Expected<const Target &> target = lookup(name);
    if (target)
      return &*target;
    emitError(unit->getLoc()) << toString(target.takeError());
    return nullptr;
  }

  auto module = dyn_cast<gpu::GPUModuleOp>(unit);
  if (!module || getTargetAttrs(module).empty()) {
    emitError(unit->getLoc())
        << "the gpu.module has no target; give it one, such as "
           "[#nvvm.target<chip = \"sm_90\">], or pass the option target=sm_90";
    return nullptr;
  }
  // One body serves all of the module's targets. An NVIDIA chip runs the code
  // of an older one; otherwise they must have the same instructions.
  const Target *oldest = nullptr;
  for (Attribute attr : getTargetAttrs(module)) {
    const Target *target = fromAttr(attr);
    if (!target && isa<spirv::TargetEnvAttr>(attr)) {
      emitError(unit->getLoc())
          << "a spirv.target_env needs Int64, and either "
             "VulkanMemoryModelDeviceScope, or Kernel and Addresses";
      return nullptr;
    }
    if (!target) {
      emitError(unit->getLoc())
          << "unknown target " << attr << "; " << listTargets();
      return nullptr;
    }
    if (oldest && (&oldest->family != &target->family ||
                   oldest->subgroupSize != target->subgroupSize ||
                   (oldest->group != target->group &&
                    target->family.backend != Backend::NVPTX))) {
      emitError(unit->getLoc())
          << oldest->name << " and " << target->name
          << " need different code; give each its own gpu.module";
      return nullptr;
    }
    oldest = oldest ? std::min(oldest, target) : target;
  }
  return oldest;
}

Attribute Target::getAttr(MLIRContext *context) const {
  assert(!isHost() && "a gpu.module is not for the host");
  if (isSPIRV())
    return tables::toTargetEnv(*this, context);
  if (family.backend == Backend::Metal)
    return MetalTargetAttr::get(context, name);
  if (family.backend == Backend::NVPTX)
    return NVVM::NVVMTargetAttr::get(context, /*optLevel=*/3, triple, cpu,
                                     features);
  Builder b(context);
  DictionaryAttr flags;
  if (subgroupSize == 32)
    flags = b.getDictionaryAttr(b.getNamedAttr("no_wave64", b.getUnitAttr()));
  return ROCDL::ROCDLTargetAttr::get(context, /*optLevel=*/3, triple, cpu,
                                     features,
                                     /*abiVersion=*/"500", flags);
}

bool atomicx::isKernel(Operation *function) {
  if (auto imported = dyn_cast<LLVM::LLVMFuncOp>(function);
      imported &&
      llvm::is_contained({LLVM::CConv::PTX_Kernel, LLVM::CConv::AMDGPU_KERNEL},
                         imported.getCConv()))
    return true;
  return function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()) ||
         function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName()) ||
         function->hasAttr("rocdl.kernel");
}

bool atomicx::isEntryPoint(Operation *op) {
  auto function = cast<FunctionOpInterface>(op);
  auto linkage = op->getAttrOfType<LLVM::LinkageAttr>(
      isa<LLVM::LLVMFuncOp>(op) ? "linkage" : "llvm.linkage");
  if (linkage && linkage.getLinkage() != LLVM::Linkage::External)
    return false;
  return isKernel(op) ||
         (!isDeviceCode(op) && function.isPublic() && !function.isExternal() &&
          function.getResultTypes().empty());
}

bool atomicx::isDeviceCode(Operation *op) {
  return op->getParentOfType<gpu::GPUModuleOp>() ||
         op->getParentOfType<gpu::LaunchOp>();
}

LogicalResult atomicx::forEachUnit(
    Operation *root, StringRef targetName,
    function_ref<LogicalResult(Operation *, const Target &)> visit) {
  if (!targetName.empty()) {
    const Target *target = Target::resolve(root, targetName);
    if (!target)
      return failure();
    if (target->isHost())
      return isa<gpu::GPUModuleOp>(root) ? success() : visit(root, *target);
  }
  bool allSucceeded = true;
  root->walk<WalkOrder::PreOrder>([&](gpu::GPUModuleOp module) {
    const Target *target = Target::resolve(module, targetName);
    allSucceeded &= target && succeeded(visit(module, *target));
    return WalkResult::skip();
  });
  return success(allSucceeded);
}

//===----------------------------------------------------------------------===//
// What a target can do
//===----------------------------------------------------------------------===//

static bool hasElement(Type type, Element element) {
  switch (element) {
  case Element::F16:
    return type.isF16();
  case Element::BF16:
    return type.isBF16();
  case Element::F32:
    return type.isF32();
  case Element::F64:
    return type.isF64();
  default:
    return type.isInteger(8 << llvm::to_underlying(element));
  }
}

static bool allows(Support support, Reach reach) {
  if (support == Support::Agent && reach.scope < Scope::System)
    return true;
  if (support == Support::Agent || support == Support::Local)
    return reach.deviceLocal;
  return support != Support::None;
}

const Instruction *Target::findInstruction(Kind kind, Type type,
                                           Reach reach) const {
  for (const Instruction &row : family.instructions) {
    // A generic address may point to either memory.
    if ((row.groups & group) && (row.kinds & kindSet(kind)) &&
        row.lanes == getLaneCount(type) &&
        hasElement(getElementTypeOrSelf(type), row.element) &&
        (reach.space == Space::Workgroup || allows(row.global, reach)) &&
        (reach.space == Space::Global || allows(row.workgroup, reach)))
      return &row;
  }
  return nullptr;
}

bool Target::isNative(Kind kind, Type type, Reach reach) const {
  const Instruction *instruction = findInstruction(kind, type, reach);
  return instruction && !instruction->isLoopIn(reach.space);
}

// An atomic in Metal's threadgroup memory has only that scope.
bool Target::takesOrder(Space space, Scope scope) const {
  return family.backend != Backend::Metal ||
         (has(feature::metal41) &&
          (space == Space::Global || scope <= Scope::Workgroup));
}

bool Target::mayStayStale(Space space, Scope scope) const {
  return family.backend == Backend::Metal && space != Space::Workgroup &&
         scope > Scope::Workgroup;
}

LogicalResult Target::checkWorkgroupMemory(int64_t bytes, Location loc) const {
  if (bytes <= family.workgroupMemory)
    return success();
  return emitError(loc) << "the kernel needs " << bytes
                        << " bytes of workgroup memory, but " << name
                        << " allows up to " << family.workgroupMemory;
}

Scope Target::coverScope(Scope scope) const {
  return *llvm::find_if(family.scopes, [&](Scope own) {
    return own >= scope && (own != Scope::Cluster || hasClusters);
  });
}

const Target *
Target::findOldest(function_ref<bool(const Target &)> predicate) const {
  for (unsigned bit = 1; isSPIRV() && bit < feature::endOfSPIRV; bit *= 2)
    if (const Target *richer = withFeatures(group | bit);
        richer && predicate(*richer))
      return richer;
  return find([&](const Target &other) {
    return &other.family == &family && predicate(other);
  });
}
