//===- Interface.h - A SPIR-V function's variables --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_CONVERSION_SPIRV_INTERFACE_H
#define ATOMICX_LIB_CONVERSION_SPIRV_INTERFACE_H

#include "atomicx/Target/Target.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::atomicx {

/// What a module's functions use of the target.
struct Requirements {
  SetVector<spirv::Capability> capabilities;
  SetVector<spirv::Extension> extensions;
};

/// Makes a `spirv.func` of a flattened function, and gives its ops what they
/// refer to outside it.
///
/// On Vulkan an address is an i32 offset into a buffer that is known from how
/// the address was made. Each type that the buffer is accessed as has a
/// variable of its own. On OpenCL an address is a pointer to bytes.
class Interface {
public:
  Interface(spirv::ModuleOp module, const Target &target,
            Requirements &requirements)
      : module(module), target(target), requirements(requirements) {}

  /// Moves the body of `flat` into a new function of the module.
  spirv::FuncOp adopt(func::FuncOp flat, bool isKernel);
  /// Declares the function as a kernel, once its body is converted.
  void addEntryPoint(ArrayRef<int32_t> blockSize);

  bool isVulkan() const { return target.family.backend == Backend::Vulkan; }
  Type convert(AddressType type) const;
  /// The converted address of the start of an allocation.
  Value allocate(ImplicitLocOpBuilder &b, AllocateOp op);
  /// Whether `address` can be accessed as an integer of `size` bytes.
  bool hasAccess(Value address, int64_t size) const;
  /// A pointer to a `type` at `address`, which converts to `converted`.
  Value getPointer(ImplicitLocOpBuilder &b, Value address, Value converted,
                   Type type);
  /// One component of a built-in variable, or all of a scalar one.
  Value getBuiltIn(ImplicitLocOpBuilder &b, spirv::BuiltIn which,
                   std::optional<int32_t> dim);

  void require(spirv::Capability capability) {
    requirements.capabilities.insert(capability);
  }
  void require(spirv::Extension extension) {
    requirements.extensions.insert(extension);
  }

private:
  spirv::GlobalVariableOp addVariable(const Twine &name, Type type,
                                      spirv::StorageClass storage);
  Value getArray(ImplicitLocOpBuilder &b, Value root, Type element);

  spirv::ModuleOp module;
  const Target &target;
  Requirements &requirements;
  spirv::FuncOp function;
  SmallVector<spirv::GlobalVariableOp> variables;
  DenseMap<Value, unsigned> bindings;
  /// The variables that view each buffer, by element type.
  DenseMap<Value, SmallVector<std::pair<Type, spirv::GlobalVariableOp>>> views;
  DenseMap<Value, Value> privateArrays;
  /// Whether the workgroup's memory has atomics of another type than i32.
  bool overlaysWorkgroupMemory = false;
};

template <typename T>
Value emitConstant(ImplicitLocOpBuilder &b, Type type, T number) {
  return spirv::ConstantOp::create(b, type, b.getIntegerAttr(type, number));
}

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_CONVERSION_SPIRV_INTERFACE_H
