//===- AtomicXOps.td - The atomic operations ---------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_DIALECT_ATOMICXOPS_TD
#define ATOMICX_DIALECT_ATOMICXOPS_TD

include "atomicx/Dialect/AtomicXBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class AtomicX_AccessOp<string mnemonic, list<Trait> traits = []>
    : AtomicX_Op<mnemonic, !listconcat(traits, [
        AtomicX_AccessOpInterface,
        DeclareOpInterfaceMethods<MemoryEffectsOpInterface>])> {
  dag address = (ins AtomicX_Base:$base, Variadic<Index>:$indices);
  dag promises = (ins
    OptionalAttr<ConfinedAttr<I64Attr, [IntPositivePowerOf2]>>:$alignment,
    UnitAttr:$device_local);

  string addressFormat = "custom<Address>($base, $indices) ";
  string scopeFormat = "`scope` `(` custom<Keyword>($scope) `)` ";
  string orderFormat = "`order` `(` custom<Keyword>($order) `)` ";

  let hasFolder = 1;
  let hasVerifier = 1;
}

def AtomicX_MaskMatchesValue : OptionalTypesMatchWith<
    "mask is i1 in the shape of the value", "value", "mask",
    "::mlir::atomicx::getMaskType($_self)">;

def AtomicX_RMWOp : AtomicX_AccessOp<"rmw", [
    AttrSizedOperandSegments, AllTypesMatch<["value", "result"]>,
    AtomicX_MaskMatchesValue]> {
  let summary = "Exact read-modify-write that returns the old value";
  let description = [{
    Replaces `old`, the value in memory, by `kind(old, value)` and returns
    `old`. The result is that of some serial order, with the bits that the
    matching `arith` op gives. The op always writes, even if nothing changes.

    Each lane of a vector is atomic by itself. Lanes whose `mask` is false touch
    nothing, may be out of bounds, and return zero. A complex number is one
    value, aligned to its size.

    ```mlir
    %old = atomicx.rmw add %v, %m[%i] scope(device) order(relaxed) : f16, memref<?xf16>
    ```
  }];

  let arguments = !con(
    (ins AtomicX_KindAttr:$kind, AnyType:$value), address,
    (ins Optional<BoolLike>:$mask, AtomicX_ScopeAttr:$scope,
         AtomicX_OrderAttr:$order), promises);
  let results = (outs AnyType:$result);

  let assemblyFormat = "custom<Keyword>($kind) $value `,` " # addressFormat #
    "(`mask` `(` $mask^ `)`)? " # scopeFormat # orderFormat #
    "attr-dict `:` type($value) `,` type($base)";

  let builders = [
    OpBuilder<(ins "Kind":$kind, "Value":$value, "Value":$base,
                   "ValueRange":$indices, "Scope":$scope, "Order":$order), [{
      build($_builder, $_state, kind, value, base, indices, Value(), scope,
            order, IntegerAttr());
    }]>
  ];
  let extraClassDeclaration = [{
    Type getValueType() { return getType(); }
  }];
  let hasCanonicalizeMethod = 1;
}

def AtomicX_AccumulateOp : AtomicX_AccessOp<"accumulate", [
    AttrSizedOperandSegments, AtomicX_MaskMatchesValue]> {
  let summary = "Contribution to a total";
  let description = [{
    Folds `value` into memory and promises only the total, which lets the
    compiler combine, reassociate, widen, split and skip. It has no result and
    no order, and takes every kind but `xchg`, `inc_wrap` and `dec_wrap`.

    A contribution is in memory by the thread's next barrier, its next
    release-or-stronger op or fence, its own next access to that buffer, or the
    exit of the kernel or public function. Until they have synchronised with
    it, other threads touch the element only with `accumulate` of the same kind
    (`add` and `sub` count as one).

    Vectors and `mask` are as in `atomicx.rmw`.

    ```mlir
    atomicx.accumulate add %v, %m[%i] scope(device) : f16, memref<?xf16>
    atomicx.accumulate add %v4, %rows[%i, %j] mask(%k) scope(device) : vector<4xf32>, memref<?x?xf32>
    ```
  }];

  let arguments = !con(
    (ins AtomicX_KindAttr:$kind, AnyType:$value), address,
    (ins Optional<BoolLike>:$mask, AtomicX_ScopeAttr:$scope), promises);

  let assemblyFormat = "custom<Keyword>($kind) $value `,` " # addressFormat #
    "(`mask` `(` $mask^ `)`)? " # scopeFormat #
    "attr-dict `:` type($value) `,` type($base)";

  let builders = [
    OpBuilder<(ins "Kind":$kind, "Value":$value, "Value":$base,
                   "ValueRange":$indices, "Scope":$scope), [{
      build($_builder, $_state, kind, value, base, indices, Value(), scope,
            IntegerAttr());
    }]>
  ];
  let extraClassDeclaration = [{
    Type getValueType() { return getValue().getType(); }
    Order getOrder() { return Order::Relaxed; }
  }];
  let hasCanonicalizeMethod = 1;
}

def AtomicX_CmpXchgOp : AtomicX_AccessOp<"cmpxchg", [
    AllTypesMatch<["expected", "desired", "old"]>]> {
  let summary = "Compare-and-exchange on bits";
  let description = [{
    Stores `desired` if memory holds the bits of `expected`. Returns the value
    that it found, and whether it stored. A NaN equals the same NaN, and -0.0
    differs from +0.0. A `weak` op may fail although the bits were equal.

    The first order applies on success. The second applies on failure, and is
    neither `release` nor `acq_rel`. A vector or a complex number is one value,
    aligned to its size.

    ```mlir
    %found, %ok = atomicx.cmpxchg %expected, %desired, %words[%i] scope(device) order(acq_rel, acquire) : i32, memref<?xi32>
    ```
  }];

  let arguments = !con(
    (ins AnyType:$expected, AnyType:$desired), address,
    (ins AtomicX_ScopeAttr:$scope, AtomicX_OrderAttr:$success_order,
         AtomicX_OrderAttr:$failure_order, UnitAttr:$weak), promises);
  let results = (outs AnyType:$old, I1:$success);

  let assemblyFormat = "(`weak` $weak^)? $expected `,` $desired `,` " #
    addressFormat # scopeFormat # [{
      `order` `(` custom<Keyword>($success_order) `,`
                  custom<Keyword>($failure_order) `)`
      attr-dict `:` type($expected) `,` type($base)
    }];

  let builders = [
    OpBuilder<(ins "Value":$expected, "Value":$desired, "Value":$base,
                   "ValueRange":$indices, "Scope":$scope, "Order":$successOrder,
                   "Order":$failureOrder, CArg<"bool", "false">:$weak), [{
      build($_builder, $_state, expected, desired, base, indices, scope,
            successOrder, failureOrder, weak, IntegerAttr());
    }]>
  ];
  let extraClassDeclaration = [{
    Type getValueType() { return getOld().getType(); }
    Order getOrder() { return join(getSuccessOrder(), getFailureOrder()); }
  }];
}

def AtomicX_LoadOp : AtomicX_AccessOp<"load"> {
  let summary = "Atomic load";
  let description = [{
    Reads a value that some store or update wrote whole. The order is `relaxed`,
    `acquire` or `seq_cst`. A vector or a complex number is one value, aligned
    to its size.

    ```mlir
    %x = atomicx.load %words[%i] scope(system) order(acquire) : i32, memref<?xi32>
    ```
  }];

  let arguments = !con(address,
    (ins AtomicX_ScopeAttr:$scope, AtomicX_OrderAttr:$order), promises);
  let results = (outs AnyType:$result);

  let assemblyFormat = addressFormat # scopeFormat # orderFormat #
    "attr-dict `:` type($result) `,` type($base)";

  let builders = [
    OpBuilder<(ins "Type":$type, "Value":$base, "ValueRange":$indices,
                   "Scope":$scope, "Order":$order), [{
      build($_builder, $_state, type, base, indices, scope, order,
            IntegerAttr());
    }]>
  ];
  let extraClassDeclaration = [{
    Type getValueType() { return getType(); }
  }];
}

def AtomicX_StoreOp : AtomicX_AccessOp<"store"> {
  let summary = "Atomic store";
  let description = [{
    Writes a value whole. The order is `relaxed`, `release` or `seq_cst`. A
    vector or a complex number is one value, aligned to its size.

    ```mlir
    atomicx.store %desired, %p scope(system) order(release) : i32, !llvm.ptr<1>
    ```
  }];

  let arguments = !con((ins AnyType:$value), address,
    (ins AtomicX_ScopeAttr:$scope, AtomicX_OrderAttr:$order), promises);

  let assemblyFormat = "$value `,` " # addressFormat # scopeFormat #
    orderFormat # "attr-dict `:` type($value) `,` type($base)";

  let builders = [
    OpBuilder<(ins "Value":$value, "Value":$base, "ValueRange":$indices,
                   "Scope":$scope, "Order":$order), [{
      build($_builder, $_state, value, base, indices, scope, order,
            IntegerAttr());
    }]>
  ];
  let extraClassDeclaration = [{
    Type getValueType() { return getValue().getType(); }
  }];
}

def AtomicX_FenceOp : AtomicX_Op<"fence", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Memory fence";
  let description = [{
    Orders the thread's accesses to global and workgroup memory, as the threads
    in `scope` see them, like `std::atomic_thread_fence`. It waits for no other
    thread. The order is not `relaxed`.

    ```mlir
    atomicx.fence scope(device) order(seq_cst)
    ```
  }];

  let arguments = (ins AtomicX_ScopeAttr:$scope, AtomicX_OrderAttr:$order);
  let assemblyFormat = [{
    `scope` `(` custom<Keyword>($scope) `)`
    `order` `(` custom<Keyword>($order) `)` attr-dict
  }];
  let hasCanonicalizeMethod = 1;
  let hasVerifier = 1;
}

def AtomicX_UpdateOp : AtomicX_AccessOp<"update", [SingleBlock]> {
  let summary = "Exact read-modify-write with any function";
  let description = [{
    Replaces the value in memory by what the region yields for it, and returns
    the old value. The region is free of side effects and may run many times.
    It takes `arith`, `math`, `complex` and `vector` ops. A vector or a complex
    number is one value, aligned to its size.

    ```mlir
    %before = atomicx.update %floats[%i] scope(device) order(relaxed) : f32, memref<?xf32> {
    ^bb0(%current: f32):
      %new = math.log1p %current : f32
      atomicx.yield %new : f32
    }
    ```
  }];

  let arguments = !con(address,
    (ins AtomicX_ScopeAttr:$scope, AtomicX_OrderAttr:$order), promises);
  let results = (outs AnyType:$result);
  let regions = (region SizedRegion<1>:$region);

  let assemblyFormat = addressFormat # scopeFormat # orderFormat #
    "attr-dict `:` type($result) `,` type($base) $region";

  let builders = [
    OpBuilder<(ins "Type":$type, "Value":$base, "ValueRange":$indices,
                   "Scope":$scope, "Order":$order), [{
      build($_builder, $_state, type, base, indices, scope, order,
            IntegerAttr());
    }]>
  ];
  let extraClassDeclaration = [{
    Type getValueType() { return getType(); }
    BlockArgument getCurrentValue() { return getRegion().getArgument(0); }
    Value getNewValue() { return getBody()->getTerminator()->getOperand(0); }
  }];
  let hasCanonicalizeMethod = 1;
  let hasRegionVerifier = 1;
}

def AtomicX_YieldOp : AtomicX_Op<"yield", [
    Pure, Terminator, HasParent<"UpdateOp">]> {
  let summary = "The new value of an update";
  let description = "Ends the region of `atomicx.update`.";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def AtomicX_ScatterOp : AtomicX_Op<"scatter", [
    AffineScope, DestinationStyleOpInterface, RecursiveMemoryEffects,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    SingleBlockImplicitTerminator<"EndOp">]> {
  let summary = "Contributions to a destination, scheduled by the compiler";
  let description = [{
    Runs its region once for each point of a space, in no order, and folds what
    the region contributes into the destination. It stands in host code, and
    takes the kinds and scalar types of `accumulate`. Nothing else may touch the
    destination until it is done. On a tensor it returns the result.

    The region only reads, and never the destination's memory. It may compute,
    load, branch, loop, call and assert, and the compiler may run it several
    times.

    Totals of f16, bf16 and f8 are formed in f32 and rounded once. An element
    that gets nothing keeps its bits. An index outside its axis is an error,
    but with `{drop}` such a contribution is skipped.

    ```mlir
    atomicx.scatter add (%b) in (%i) into %floats {drop} : memref<?xf32> {
      %word = memref.load %words[%b] : memref<?xi32>
      %bin = arith.index_cast %word : i32 to index
      %one = arith.constant 1.0 : f32
      atomicx.contribute %one at [%bin] : f32
    }
    ```
  }];
  let arguments = (ins AtomicX_KindAttr:$kind, Variadic<Index>:$sizes,
                       AnyTypeOf<[AnyMemRef, AnyRankedTensor]>:$dest,
                       UnitAttr:$drop);
  let results = (outs Optional<AnyRankedTensor>:$result);
  let regions = (region SizedRegion<1>:$region);
  let builders = [
    // The region starts with only its terminator.
    OpBuilder<(ins "Kind":$kind, "ValueRange":$sizes, "Value":$dest,
                   CArg<"bool", "false">:$drop)>
  ];
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getDestMutable(); }
    ShapedType getDestType() { return ::llvm::cast<ShapedType>(getDest().getType()); }
    /// The coordinates of the point that the region runs for.
    Block::BlockArgListType getPoint() { return getRegion().getArguments(); }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def AtomicX_ContributeOp : AtomicX_Op<"contribute", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "One update of a scatter";
  let description = [{
    Folds `value` into one element of the destination of the `atomicx.scatter`
    around it. The value has the element's type or, for a narrow float, the f32
    type of its total. A negative index is out of bounds.
  }];
  let arguments = (ins AnyType:$value, Variadic<Index>:$indices);
  let assemblyFormat = "$value `at` ` ` `[` $indices `]` attr-dict `:` type($value)";
  let hasVerifier = 1;
}

def AtomicX_EndOp : AtomicX_Op<"end", [
    Pure, ReturnLike, Terminator, HasParent<"ScatterOp">]> {
  let summary = "The end of a scatter's region";
  let description = "It is implicit in the syntax of `atomicx.scatter`.";
  let assemblyFormat = "attr-dict";
}

#endif // ATOMICX_DIALECT_ATOMICXOPS_TD
