//===- AtomicXInternalOps.td - Ops between passes ----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_DIALECT_ATOMICXINTERNALOPS_TD
#define ATOMICX_DIALECT_ATOMICXINTERNALOPS_TD

// These ops let masking, splitting and combining be written once for every
// target. They are outside the stability promise.

include "atomicx/Dialect/AtomicXBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Addresses
//===----------------------------------------------------------------------===//

def AtomicX_AddressOp : AtomicX_Op<"address", [Pure]> {
  let summary = "The address of a memref element or of a pointer's target";
  let arguments = (ins AtomicX_Base:$base, Variadic<Index>:$indices);
  let results = (outs AtomicX_AddressType:$result);
  let assemblyFormat = [{
    custom<Address>($base, $indices) attr-dict `:` type($base) `->`
    qualified(type($result))
  }];
  let hasVerifier = 1;
}

def AtomicX_OffsetOp : AtomicX_Op<"offset", [
    Pure, AllTypesMatch<["address", "result"]>]> {
  let summary = "An address moved by a signed number of bytes";
  let arguments = (ins AtomicX_AddressType:$address,
                       AnyTypeOf<[I32, I64]>:$bytes);
  let results = (outs AtomicX_AddressType:$result);
  let assemblyFormat = [{
    $address `,` $bytes attr-dict `:` qualified(type($address)) `,` type($bytes)
  }];
  let hasFolder = 1;
}

def AtomicX_AddressBitsOp : AtomicX_Op<"address_bits", [Pure]> {
  let summary = "The low bits of an address";
  let arguments = (ins AtomicX_AddressType:$address);
  let results = (outs AnyTypeOf<[I32, I64]>:$result);
  let assemblyFormat = [{
    $address attr-dict `:` qualified(type($address)) `->` type($result)
  }];
}

def AtomicX_AllocateOp : AtomicX_Op<"allocate"> {
  let summary = "A function's workgroup memory, or a private buffer";
  let arguments = (ins I64Attr:$bytes);
  let results = (outs Res<AtomicX_AddressType, "", [MemAlloc]>:$result);
  let assemblyFormat = "$bytes attr-dict `:` qualified(type($result))";
}

def AtomicX_ReadOp : AtomicX_Op<"read"> {
  let summary = "A plain load of 1, 2 or 4 bytes, extended with zeros";
  let arguments = (ins Arg<AtomicX_AddressType, "", [MemRead]>:$address,
                       I64Attr:$bytes);
  let results = (outs I32:$result);
  let assemblyFormat = [{
    $bytes `at` $address attr-dict `:` qualified(type($address))
  }];
}

def AtomicX_WriteOp : AtomicX_Op<"write"> {
  let summary = "A plain store of 1, 2 or 4 bytes; the others are zero";
  let arguments = (ins I32:$value,
                       Arg<AtomicX_AddressType, "", [MemWrite]>:$address,
                       I64Attr:$bytes);
  let assemblyFormat = [{
    $bytes `of` $value `at` $address attr-dict `:` qualified(type($address))
  }];
}

//===----------------------------------------------------------------------===//
// Subgroups
//===----------------------------------------------------------------------===//

// Unlike upstream's, these ops name their lanes, so they work under divergence.
// Every lane in `lanes` must execute the op with the same `lanes`. They declare
// no effects, which keeps every pass from moving or merging them.

def AtomicX_LaneSet : AnyTypeOf<[I32, I64], "one bit for each lane">;

def AtomicX_ActiveLanesOp : AtomicX_Op<"active_lanes"> {
  let summary = "Some lanes that execute this op together, this one among them";
  let results = (outs AtomicX_LaneSet:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def AtomicX_BallotOp : AtomicX_Op<"ballot", [
    AllTypesMatch<["lanes", "result"]>]> {
  let summary = "The lanes whose predicate is true";
  let arguments = (ins AtomicX_LaneSet:$lanes, I1:$predicate);
  let results = (outs AtomicX_LaneSet:$result);
  let assemblyFormat = "$predicate `among` $lanes attr-dict `:` type($lanes)";
}

def AtomicX_MatchOp : AtomicX_Op<"match", [
    AllTypesMatch<["lanes", "result"]>]> {
  let summary = "The lanes whose value equals this lane's";
  let arguments = (ins AtomicX_LaneSet:$lanes, AnyTypeOf<[I32, I64]>:$value);
  let results = (outs AtomicX_LaneSet:$result);
  let assemblyFormat = [{
    $value `among` $lanes attr-dict `:` type($value) `,` type($lanes)
  }];
}

def AtomicX_ShuffleOp : AtomicX_Op<"shuffle"> {
  let summary = "The value in another lane, which must be one of `lanes`";
  let arguments = (ins AtomicX_LaneSet:$lanes, I32:$value, I32:$source);
  let results = (outs I32:$result);
  let assemblyFormat = [{
    $value `from` $source `among` $lanes attr-dict `:` type($lanes)
  }];
}

def AtomicX_SyncLanesOp : AtomicX_Op<"sync_lanes"> {
  let summary = "A barrier for `lanes` that orders their memory accesses";
  let arguments = (ins AtomicX_LaneSet:$lanes);
  let assemblyFormat = "$lanes attr-dict `:` type($lanes)";
}

#endif // ATOMICX_DIALECT_ATOMICXINTERNALOPS_TD
