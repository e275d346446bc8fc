//===- RuntimeChecks.cpp - Test indices and divisors ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Division.h"
#include "PassDetail.h"
#include "Schedule/Region.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXINSERTCHECKS
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

using Describe = function_ref<std::string(Operation *, StringRef)>;

/// Asserts that each lane of `type` that is on lies in the memref `base`.
static void checkBounds(Emitter &b, Operation *op, Value base,
                        ValueRange indices, Type type, Value mask,
                        Describe describe) {
  auto memref = dyn_cast<MemRefType>(base.getType());
  if (!memref || indices.empty())
    return;
  auto isInside = [&](size_t dim, int64_t lane) {
    return (b(indices[dim]) + lane).lt(b.emit<memref::DimOp>(base, dim));
  };
  size_t last = indices.size() - 1;
  Expr row = b.i1(true);
  for (size_t dim : llvm::seq(last))
    row = row & isInside(dim, 0);
  int64_t lanes = type == memref.getElementType() ? 1 : getLaneCount(type);
  Expr valid = b.i1(true);
  if (!mask) {
    valid = row & isInside(last, 0);
    valid = valid & isInside(last, lanes - 1);
  }
  if (mask)
    for (auto [lane, isOn] : llvm::enumerate(
             isa<VectorType>(type) ? b.unpack(mask) : Values{mask})) {
      Expr fits = row & isInside(last, lanes == 1 ? 0 : int64_t(lane));
      valid = valid & (fits | ~b(isOn));
    }
  cf::AssertOp::create(b, valid, describe(op, "out-of-bounds access"));
}

namespace {
template <typename OpT>
struct Verification
    : RuntimeVerifiableOpInterface::ExternalModel<Verification<OpT>, OpT> {
  void generateRuntimeVerification(Operation *op, OpBuilder &builder, Location,
                                   Describe describe) const {
    Emitter b(op, builder.getListener());
    auto access = cast<OpT>(op);
    Value mask;
    if constexpr (llvm::is_one_of<OpT, RMWOp, AccumulateOp>::value)
      mask = access.getMask();
    checkBounds(b, op, access.getBase(), access.getIndices(),
                access.getValueType(), mask, describe);
  }
};
} // namespace

template <typename... OpTs>
static void attachVerifications(MLIRContext *context) {
  (OpTs::template attachInterface<Verification<OpTs>>(*context), ...);
}

void atomicx::registerRuntimeVerifiableOpInterfaceExternalModels(
    DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, AtomicXDialect *) {
    attachVerifications<AccumulateOp, CmpXchgOp, LoadOp, RMWOp, StoreOp,
                        UpdateOp>(context);
    // Upstream's check of a subview needs scf, and does not load it.
    context->loadDialect<cf::ControlFlowDialect, memref::MemRefDialect,
                         scf::SCFDialect, vector::VectorDialect>();
  });
}

static std::string describeAtSource(Operation *op, StringRef problem) {
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  std::string text = (problem + " in " + op->getName().getStringRef()).str();
  return place ? (place.getFilename().getValue() + ":" +
                  Twine(place.getLine()) + ": " + text)
                     .str()
               : text;
}

static void checkDivision(Emitter &b, Operation *op) {
  Expr traps = emitTraps(op, b(op->getOperand(0)), b(op->getOperand(1)));
  for (Value lane : b.unpack(traps))
    cf::AssertOp::create(
        b, ~b(lane), describeAtSource(op, "division by zero, or overflow,"));
}

namespace {
struct InsertChecksPass
    : atomicx::impl::AtomicXInsertChecksBase<InsertChecksPass> {
  void runOnOperation() override {
    // A scatter tests its loads against their views, but not those themselves.
    getOperation()->walk(hoistInvariants);
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) { ops.push_back(op); });
    for (Operation *op : ArrayRef(ops).drop_back()) {
      // An update can have no assertion, and a scatter makes its own tests.
      if (op->getParentOfType<UpdateOp>() || op->getParentOfType<ScatterOp>())
        continue;
      Emitter b(op);
      if (isDivision(op))
        checkDivision(b, op);
      TypeSwitch<Operation *>(op)
          .Case([&](RuntimeVerifiableOpInterface checked) {
            checked.generateRuntimeVerification(b, op->getLoc(),
                                                describeAtSource);
          })
          .Case<vector::LoadOp, vector::StoreOp>([&](auto access) {
            checkBounds(b, op, access.getBase(), access.getIndices(),
                        access.getVectorType(), Value(), describeAtSource);
          })
          .Case([&](VectorTransferOpInterface transfer) {
            // The others are masked by the memref's size.
            if (!transfer.hasOutOfBoundsDim() && !transfer.getMask() &&
                transfer.getVectorType().getRank() == 1 &&
                transfer.getPermutationMap().isMinorIdentity())
              checkBounds(b, op, transfer.getBase(), transfer.getIndices(),
                          transfer.getVectorType(), Value(), describeAtSource);
          });
    }
  }
};
} // namespace
