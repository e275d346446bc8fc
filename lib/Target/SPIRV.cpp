//===- SPIRV.cpp - The tables of Vulkan and OpenCL devices ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "llvm/Support/StringSaver.h"

#include <deque>

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::atomicx::tables;
using spirv::Capability;
using spirv::Extension;

static constexpr uint32_t integer = add | exchange | bitwise | minMax;

// Neither API says what a float atomic does with subnormals.
// clang-format off
static constexpr Instruction instructions[] = {
  // kinds  element     lanes global workgroup feature               flushes
  {integer, Element::I32, 1, native, native,   feature::always},
  {integer, Element::I64, 1, native, native,   feature::int64Atomics},
  {add,     Element::F32, 1, native, native,   feature::floatAdd,    true},
};

static constexpr Scope vulkanScopes[] = {Scope::Workgroup, Scope::Device};
static constexpr Scope openCLScopes[] = {Scope::Workgroup, Scope::Device, Scope::System};

// The limits are those of the desktop drivers. The launcher asks the device.
static constexpr Family vulkan = {
  Backend::Vulkan,
  instructions,
  /*minUpdateSize=*/4,
  /*minLoadStoreSize=*/4,
  vulkanScopes,
  /*namesLanes=*/false,
  /*workgroupMemory=*/32768,
  /*tableBudget=*/16384,
  /*maxGrid=*/{0x7fffffff, 65535, 65535},
  /*maxBlock=*/{1024, 1024, 64},
  Addressing::Offset,
    /*hasSeqCst=*/false,
};

static constexpr Family openCL = {
  Backend::OpenCL,
  instructions,
  /*minUpdateSize=*/4,
  /*minLoadStoreSize=*/4,
  openCLScopes,
  /*namesLanes=*/false,
  /*workgroupMemory=*/32768,
  /*tableBudget=*/16384,
  /*maxGrid=*/{0x7fffffff, 65535, 65535},
  /*maxBlock=*/{1024, 1024, 1024},
    Addressing::Generic,
};
// clang-format on

namespace {
struct Feature {
  StringLiteral name;
  unsigned bit;
  /// What stands for it in a `spirv.target_env`.
  std::optional<Capability> capability;
  bool isOnOpenCL;
};

struct Profile {
  StringLiteral name;
  const Family &family;
  unsigned features;
};
} // namespace

static constexpr Feature features[] = {
    {"int64_atomics", feature::int64Atomics, Capability::Int64Atomics, true},
    {"float_add", feature::floatAdd, Capability::AtomicFloat32AddEXT, true},
    {"f64", feature::f64, Capability::Float64, true},
    {"narrow_storage", feature::narrowStorage,
     Capability::StorageBuffer8BitAccess, false},
    {"subgroups", feature::subgroups, Capability::GroupNonUniformShuffle,
     false},
    {"cpu", feature::cpu, std::nullopt, true}};

static constexpr Profile profiles[] = {
    {"vulkan", vulkan,
     feature::always | feature::narrowStorage | feature::subgroups},
    {"opencl", openCL, feature::always}};

static bool isFor(const Feature &feature, const Family &family) {
  return feature.isOnOpenCL || &family == &vulkan;
}

/// Every profile with every set of features, the profile's own set first.
static ArrayRef<Target> getVariants() {
  static llvm::BumpPtrAllocator names;
  static const std::vector<Target> variants = [] {
    std::vector<Target> all;
    for (const Profile &profile : profiles) {
      for (unsigned changes = 0; changes < feature::endOfSPIRV; changes += 2) {
        unsigned group = profile.features ^ changes;
        std::string name = profile.name.str();
        bool isValid = true;
        for (const Feature &feature : features) {
          if (!(changes & feature.bit))
            continue;
          name += (group & feature.bit ? "+" : "-") + feature.name.str();
          isValid &= isFor(feature, profile.family);
        }
        // A subgroup of more than 64 lanes counts as several.
        unsigned lanes =
            (group & (feature::subgroups | feature::cpu)) == feature::subgroups
                ? 64
                : 1;
        int64_t widest = group & feature::int64Atomics ? 8 : 4;
        if (isValid)
          all.push_back({llvm::StringSaver(names).save(name), "", "", "", group,
                         lanes, widest, widest, false, profile.family});
      }
    }
    return all;
  }();
  return variants;
}

const Target *Target::withFeatures(unsigned wanted) const {
  for (const Target &variant : getVariants())
    if (&variant.family == &family &&
        variant.group == (wanted | feature::always))
      return &variant;
  return nullptr;
}

SmallVector<const Target *> tables::getSPIRVProfiles() {
  SmallVector<const Target *> found;
  for (const Target &variant : getVariants())
    if (variant.name.find_first_of("+-") == StringRef::npos)
      found.push_back(&variant);
  return found;
}

llvm::Expected<const Target &> Target::adjust(StringRef changes) const {
  unsigned wanted = group;
  while (!changes.empty()) {
    StringRef change = changes.take_front(changes.find_first_of("+-", 1));
    changes = changes.drop_front(change.size());
    SmallVector<StringRef> names;
    unsigned bit = 0;
    for (const Feature &feature : ::features) {
      if (!isFor(feature, family))
        continue;
      names.push_back(feature.name);
      bit |= feature.name == change.drop_front() ? feature.bit : 0;
    }
    if (bit == 0)
      return llvm::createStringError("unknown feature '" + change +
                                     "'; the features are " +
                                     llvm::join(names, ", "));
    wanted = change.front() == '+' ? wanted | bit : wanted & ~bit;
  }
  return *withFeatures(wanted);
}

const Target *tables::fromTargetEnv(spirv::TargetEnvAttr attr) {
  spirv::TargetEnv env(attr);
  bool isKernel = env.allows(Capability::Kernel);
  if (!env.allows(Capability::Int64) ||
      !(isKernel ? env.allows(Capability::Addresses)
                 : env.allows(Capability::VulkanMemoryModelDeviceScope)))
    return nullptr;
  const Target *profile = getSPIRVProfiles()[isKernel];
  unsigned wanted =
      attr.getDeviceType() == spirv::DeviceType::CPU ? feature::cpu : 0;
  for (const Feature &feature : features)
    if (isFor(feature, profile->family) && feature.capability &&
        env.allows(*feature.capability))
      wanted |= feature.bit;
  return profile->withFeatures(wanted);
}

spirv::TargetEnvAttr tables::toTargetEnv(const Target &target,
                                         MLIRContext *context) {
  bool isVulkan = &target.family == &vulkan;
  SmallVector<Capability> capabilities = {Capability::Int64};
  if (isVulkan)
    llvm::append_values(capabilities, Capability::Shader,
                        Capability::VulkanMemoryModel,
                        Capability::VulkanMemoryModelDeviceScope);
  else
    llvm::append_values(capabilities, Capability::Kernel,
                        Capability::Addresses);
  for (const Feature &feature : features)
    if ((target.group & feature.bit) && feature.capability)
      capabilities.push_back(*feature.capability);
  auto triple = spirv::VerCapExtAttr::get(
      isVulkan ? spirv::Version::V_1_5 : spirv::Version::V_1_2, capabilities,
      ArrayRef<Extension>(), context);
  return spirv::TargetEnvAttr::get(
      triple, spirv::getDefaultResourceLimits(context),
      isVulkan ? spirv::ClientAPI::Vulkan : spirv::ClientAPI::OpenCL,
      spirv::Vendor::Unknown,
      target.group & feature::cpu ? spirv::DeviceType::CPU
                                  : spirv::DeviceType::Unknown);
}
