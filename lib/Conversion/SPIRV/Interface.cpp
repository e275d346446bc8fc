//===- Interface.cpp - A SPIR-V function's variables ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interface.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;
using spirv::Capability;
using spirv::StorageClass;

static Value getRoot(Value address) {
  while (auto offset = address.getDefiningOp<OffsetOp>())
    address = offset.getAddress();
  return address;
}

spirv::GlobalVariableOp Interface::addVariable(const Twine &name, Type type,
                                               StorageClass storage) {
  OpBuilder b(function);
  std::string symbol = (function.getName() + "." + name).str();
  return variables.emplace_back(spirv::GlobalVariableOp::create(
      b, function.getLoc(), spirv::PointerType::get(type, storage), symbol,
      FlatSymbolRefAttr()));
}

Type Interface::convert(AddressType type) const {
  MLIRContext *context = type.getContext();
  if (isVulkan())
    return IntegerType::get(context, 32);
  static constexpr StorageClass classes[] = {
      StorageClass::Generic, StorageClass::CrossWorkgroup,
      StorageClass::Workgroup, StorageClass::Function};
  return spirv::PointerType::get(IntegerType::get(context, 8),
                                 classes[llvm::to_underlying(type.getSpace())]);
}

spirv::FuncOp Interface::adopt(func::FuncOp flat, bool isKernel) {
  ImplicitLocOpBuilder b =
      ImplicitLocOpBuilder::atBlockEnd(flat.getLoc(), module.getBody());
  function =
      spirv::FuncOp::create(b, flat.getName(), b.getFunctionType({}, {}));
  function.getBody().takeBody(flat.getBody());
  flat.erase();
  if (!isKernel) {
    require(Capability::Linkage);
    function.setLinkageAttributesAttr(spirv::LinkageAttributesAttr::get(
        b.getContext(), function.getSymNameAttr(),
        spirv::LinkageTypeAttr::get(b.getContext(),
                                    spirv::LinkageType::Export)));
  }
  function.walk([&](AccessOpInterface op) {
    overlaysWorkgroupMemory |= getSpaceOf(op.getBase()) == Space::Workgroup &&
                               !op.getValueType().isInteger(32);
  });

  Block &entry = function.front();
  b.setInsertionPoint(entry.getTerminator());
  spirv::ReturnOp::create(b);
  entry.back().erase();

  // On Vulkan the numbers come from the buffer at binding 0, and the memrefs
  // follow it.
  b.setInsertionPointToStart(&entry);
  Type i32 = b.getI32Type();
  unsigned count = entry.getNumArguments();
  unsigned slots = 0;
  for (BlockArgument argument : llvm::to_vector(entry.getArguments())) {
    auto address = dyn_cast<AddressType>(argument.getType());
    Value value;
    if (!isVulkan())
      value = entry.addArgument(address ? convert(address) : argument.getType(),
                                argument.getLoc());
    else if (address)
      value = emitConstant(b, i32, 0);
    else if (slots++; !argument.use_empty())
      value = spirv::LoadOp::create(
          b, spirv::AccessChainOp::create(
                 b, getArray(b, Value(), argument.getType()),
                 {emitConstant(b, i32, 0), emitConstant(b, i32, slots - 1)}));
    if (address) {
      value =
          UnrealizedConversionCastOp::create(b, address, value).getResult(0);
      bindings.try_emplace(value, bindings.size() + 1);
    }
    argument.replaceAllUsesWith(value);
  }
  entry.eraseArguments(0, count);
  function.setFunctionType(b.getFunctionType(entry.getArgumentTypes(), {}));
  return function;
}

Value Interface::allocate(ImplicitLocOpBuilder &b, AllocateOp op) {
  // Long words keep every value aligned where OpenCL casts the pointer.
  Type word = b.getIntegerType(isVulkan() ? 32 : 64);
  auto type = spirv::ArrayType::get(
      word, std::max<int64_t>(op.getBytes() / getByteSize(word), 1));
  Value array;
  if (getSpaceOf(op) == Space::Private)
    array = privateArrays[op] = spirv::VariableOp::create(
        b, spirv::PointerType::get(type, StorageClass::Function),
        StorageClass::Function, Value());
  if (isVulkan())
    return emitConstant(b, word, 0);
  if (!array)
    array = spirv::AddressOfOp::create(
        b, addVariable("workgroup", type, StorageClass::Workgroup));
  return spirv::BitcastOp::create(b, convert(op.getType()), array);
}

bool Interface::hasAccess(Value address, int64_t size) const {
  return size >= wordSize || !isVulkan() ||
         (getSpaceOf(address) == Space::Global &&
          (target.group & feature::narrowStorage));
}

/// A null `root` stands for the buffer of parameters.
Value Interface::getArray(ImplicitLocOpBuilder &b, Value root, Type element) {
  auto &known = views[root];
  for (auto [type, variable] : known)
    if (type == element)
      return spirv::AddressOfOp::create(b, variable);

  int64_t size = getByteSize(element);
  std::string name = llvm::formatv("{0}", element);
  spirv::GlobalVariableOp variable;
  if (auto allocation =
          root ? root.getDefiningOp<AllocateOp>() : AllocateOp()) {
    int64_t count = allocation.getBytes() / size;
    Type type = spirv::StructType::get(spirv::ArrayType::get(element, count));
    if (overlaysWorkgroupMemory) {
      require(Capability::WorkgroupMemoryExplicitLayoutKHR);
      require(spirv::Extension::SPV_KHR_workgroup_memory_explicit_layout);
      type = spirv::StructType::get(
          spirv::ArrayType::get(element, count, size), 0, {},
          {{spirv::Decoration::Block, b.getUnitAttr()}});
    }
    variable = addVariable("workgroup." + name, type, StorageClass::Workgroup);
  } else {
    if (size < wordSize)
      require(size == 1 ? Capability::StorageBuffer8BitAccess
                        : Capability::StorageBuffer16BitAccess);
    unsigned binding = bindings.lookup(root);
    variable = addVariable(
        "binding" + Twine(binding) + "." + name,
        spirv::StructType::get(spirv::RuntimeArrayType::get(element, size), 0),
        StorageClass::StorageBuffer);
    variable.setDescriptorSet(0);
    variable.setBinding(binding);
    if (!root)
      variable->setAttr("non_writable", b.getUnitAttr());
  }
  known.emplace_back(element, variable);
  if (known.size() > 1)
    for (auto [type, each] : known)
      each->setAttr("aliased", b.getUnitAttr());
  return spirv::AddressOfOp::create(b, variable);
}

Value Interface::getPointer(ImplicitLocOpBuilder &b, Value address,
                            Value converted, Type type) {
  if (!isVulkan()) {
    Type pointer = spirv::PointerType::get(
        type, cast<spirv::PointerType>(converted.getType()).getStorageClass());
    return pointer == converted.getType()
               ? converted
               : spirv::BitcastOp::create(b, pointer, converted);
  }
  Type i32 = b.getI32Type();
  Value index = spirv::ShiftRightLogicalOp::create(
      b, converted, emitConstant(b, i32, llvm::Log2_64(getByteSize(type))));
  Value root = getRoot(address);
  if (Value array = privateArrays.lookup(root))
    return spirv::AccessChainOp::create(b, array, index);
  Value array = getArray(b, root, type);
  return spirv::AccessChainOp::create(b, array,
                                      {emitConstant(b, i32, 0), index});
}

Value Interface::getBuiltIn(ImplicitLocOpBuilder &b, spirv::BuiltIn which,
                            std::optional<int32_t> dim) {
  // PoCL wants the kernels of a module to share each.
  StringRef name = spirv::stringifyBuiltIn(which);
  std::string symbol = ("builtin." + name).str();
  auto variable = module.lookupSymbol<spirv::GlobalVariableOp>(symbol);
  if (!variable) {
    Type type = b.getIntegerType(isVulkan() ? 32 : 64);
    OpBuilder top = OpBuilder::atBlockBegin(module.getBody());
    variable = spirv::GlobalVariableOp::create(
        top, function.getLoc(),
        spirv::PointerType::get(dim ? VectorType::get(3, type) : type,
                                StorageClass::Input),
        symbol, which);
  }
  if (!llvm::is_contained(variables, variable))
    variables.push_back(variable);
  Value value =
      spirv::LoadOp::create(b, spirv::AddressOfOp::create(b, variable));
  return dim ? spirv::CompositeExtractOp::create(b, value, *dim) : value;
}

void Interface::addEntryPoint(ArrayRef<int32_t> blockSize) {
  ImplicitLocOpBuilder b =
      ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), module.getBody());
  SmallVector<Attribute> symbols;
  for (spirv::GlobalVariableOp variable : variables)
    if (isVulkan() || variable.storageClass() == StorageClass::Input)
      symbols.push_back(SymbolRefAttr::get(variable));
  spirv::EntryPointOp::create(b,
                              isVulkan() ? spirv::ExecutionModel::GLCompute
                                         : spirv::ExecutionModel::Kernel,
                              function, symbols);
  if (!blockSize.empty())
    spirv::ExecutionModeOp::create(b, function, spirv::ExecutionMode::LocalSize,
                                   blockSize);

  // Floats must give the bits that `arith` says.
  SetVector<int32_t> widths;
  function.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      if (isa<FloatType>(type))
        widths.insert(type.getIntOrFloatBitWidth());
    if (isVulkan() && isa<spirv::FAddOp, spirv::FSubOp, spirv::FMulOp,
                          spirv::FDivOp, spirv::FConvertOp, spirv::GLFmaOp,
                          spirv::ConvertSToFOp, spirv::ConvertUToFOp>(op))
      op->setAttr("no_contraction", b.getUnitAttr());
  });
  if (!isVulkan()) {
    spirv::ExecutionModeOp::create(
        b, function, spirv::ExecutionMode::ContractionOff, ArrayRef<int32_t>());
    return;
  }
  for (int32_t width : widths) {
    require(Capability::RoundingModeRTE);
    spirv::ExecutionModeOp::create(
        b, function, spirv::ExecutionMode::RoundingModeRTE, ArrayRef(width));
    require(Capability::SignedZeroInfNanPreserve);
    spirv::ExecutionModeOp::create(
        b, function, spirv::ExecutionMode::SignedZeroInfNanPreserve,
        ArrayRef(width));
  }
}
