//===- AtomicXBase.td - Dialect, enums and interfaces ------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_DIALECT_ATOMICXBASE_TD
#define ATOMICX_DIALECT_ATOMICXBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def AtomicX_Dialect : Dialect {
  let name = "atomicx";
  let cppNamespace = "::mlir::atomicx";
  let summary = "Typed atomic operations with scope and order";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

class AtomicX_Op<string mnemonic, list<Trait> traits = []>
    : Op<AtomicX_Dialect, mnemonic, traits>;

//===----------------------------------------------------------------------===//
// Enums
//===----------------------------------------------------------------------===//

class AtomicX_Enum<string name, string summary, list<EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = "::mlir::atomicx";
}

class AtomicX_EnumAttr<EnumInfo info, string mnemonic>
    : EnumAttr<AtomicX_Dialect, info, mnemonic> {
  let assemblyFormat = "`<` $value `>`";
}

def AtomicX_Kind : AtomicX_Enum<"Kind", "kind", [
  I32EnumCase<"Add", 0, "add">,
  I32EnumCase<"Sub", 1, "sub">,
  I32EnumCase<"Mul", 2, "mul">,
  I32EnumCase<"Xchg", 3, "xchg">,
  I32EnumCase<"MinS", 4, "mins">,
  I32EnumCase<"MaxS", 5, "maxs">,
  I32EnumCase<"MinU", 6, "minu">,
  I32EnumCase<"MaxU", 7, "maxu">,
  I32EnumCase<"And", 8, "and">,
  I32EnumCase<"Or", 9, "or">,
  I32EnumCase<"Xor", 10, "xor">,
  I32EnumCase<"IncWrap", 11, "inc_wrap">,
  I32EnumCase<"DecWrap", 12, "dec_wrap">,
  I32EnumCase<"Minimum", 13, "minimum">,
  I32EnumCase<"Maximum", 14, "maximum">,
  I32EnumCase<"MinNum", 15, "minnum">,
  I32EnumCase<"MaxNum", 16, "maxnum">
]>;

// From narrowest to widest, so that scopes compare with `<`.
def AtomicX_Scope : AtomicX_Enum<"Scope", "scope", [
  I32EnumCase<"Thread", 0, "thread">,
  I32EnumCase<"Subgroup", 1, "subgroup">,
  I32EnumCase<"Workgroup", 2, "workgroup">,
  I32EnumCase<"Cluster", 3, "cluster">,
  I32EnumCase<"Device", 4, "device">,
  I32EnumCase<"System", 5, "system">
]>;

def AtomicX_Order : AtomicX_Enum<"Order", "order", [
  I32EnumCase<"Relaxed", 0, "relaxed">,
  I32EnumCase<"Acquire", 1, "acquire">,
  I32EnumCase<"Release", 2, "release">,
  I32EnumCase<"AcqRel", 3, "acq_rel">,
  I32EnumCase<"SeqCst", 4, "seq_cst">
]>;

def AtomicX_Space : AtomicX_Enum<"Space", "memory space", [
  I32EnumCase<"Generic", 0, "generic">,
  I32EnumCase<"Global", 1, "global">,
  I32EnumCase<"Workgroup", 2, "workgroup">,
  // Only for plain accesses.
  I32EnumCase<"Private", 3, "private">
]>;

def AtomicX_KindAttr : AtomicX_EnumAttr<AtomicX_Kind, "kind">;
def AtomicX_ScopeAttr : AtomicX_EnumAttr<AtomicX_Scope, "scope">;
def AtomicX_OrderAttr : AtomicX_EnumAttr<AtomicX_Order, "order">;

def AtomicX_MetalTargetAttr : AttrDef<AtomicX_Dialect, "MetalTarget"> {
  let mnemonic = "metal_target";
  let summary = "Marks a gpu.module as compiled for Metal";
  let description = [{
    ```mlir
    gpu.module @kernels [#atomicx.metal_target<"metal3.2">] { ... }
    ```
  }];
  let parameters = (ins StringRefParameter<>:$name);
  let assemblyFormat = "`<` $name `>`";
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

def AtomicX_AddressType : TypeDef<AtomicX_Dialect, "Address"> {
  let mnemonic = "address";
  let summary = "byte address";
  let description = [{
    Internal. The place of a byte in memory, with no element type. An atomic op
    on an address is one that the target has an instruction for.
  }];
  let parameters = (ins EnumParameter<AtomicX_Space>:$space);
  let assemblyFormat = "`<` $space `>`";
}

def AtomicX_Base : Type<
    CPred<"::llvm::isa<::mlir::MemRefType, ::mlir::LLVM::LLVMPointerType, "
          "::mlir::atomicx::AddressType>($_self)">,
    "ranked memref or LLVM pointer">;

//===----------------------------------------------------------------------===//
// Interfaces
//===----------------------------------------------------------------------===//

def AtomicX_AccessOpInterface : OpInterface<"AccessOpInterface"> {
  let cppNamespace = "::mlir::atomicx";
  let description = "An atomic op that has an address: all but the fence.";
  let methods = [
    InterfaceMethod<"The memref or pointer.", "::mlir::Value", "getBase">,
    InterfaceMethod<"The memref or pointer, as an operand.",
                    "::mlir::OpOperand &", "getBaseMutable">,
    InterfaceMethod<"The indices into a memref.",
                    "::mlir::OperandRange", "getIndices">,
    InterfaceMethod<"The indices, as operands.",
                    "::mlir::MutableOperandRange", "getIndicesMutable">,
    InterfaceMethod<"The type of the value in memory.",
                    "::mlir::Type", "getValueType">,
    InterfaceMethod<"The threads that the op is atomic with.",
                    "::mlir::atomicx::Scope", "getScope">,
    InterfaceMethod<"The weakest order that covers every outcome of the op.",
                    "::mlir::atomicx::Order", "getOrder">,
    InterfaceMethod<"The promised alignment of the address, in bytes.",
                    "::std::optional<uint64_t>", "getAlignment">,
    InterfaceMethod<"Whether the memory is promised to be the device's own.",
                    "bool", "getDeviceLocal">,
    InterfaceMethod<"Promises that the memory is the device's own.",
                    "void", "setDeviceLocal", (ins "bool":$value)>
  ];
}

#endif // ATOMICX_DIALECT_ATOMICXBASE_TD
