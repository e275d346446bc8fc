//===- ExpandMath.cpp - Math with no vendor library -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../PassDetail.h"
#include "Functions.h"
#include "atomicx/Target/Target.h"

#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::atomicx {
#define GEN_PASS_DEF_ATOMICXEXPANDMATH
#include "atomicx/Transforms/Passes.h.inc"
} // namespace mlir::atomicx

using namespace mlir;
using namespace mlir::atomicx;

static bool isF8(Type type) {
  return isa<Float8E4M3FNType, Float8E5M2Type>(getScalarType(type));
}

static bool isNarrowFloat(Type type) {
  return isF8(type) || isa<Float16Type, BFloat16Type>(getScalarType(type));
}

static bool anyType(Operation *op, function_ref<bool(Type)> predicate) {
  return llvm::any_of(op->getOperandTypes(), predicate) ||
         llvm::any_of(op->getResultTypes(), predicate);
}

namespace {
/// What a target's arithmetic can be relied on for.
struct Arithmetic {
  bool hasHalves;
  bool hasF64;
  /// Whether its driver has the f32 functions that otherwise need f64.
  bool hasLibrary;

  bool lacks(Type type) const {
    return hasHalves ? isF8(type) : isNarrowFloat(type);
  }
};
} // namespace

/// Whether `op` computes on floats that the target lacks, rather than only
/// moving them.
static bool computesOnLacking(Operation *op, Arithmetic arithmetic) {
  bool computes =
      isa<arith::ArithDialect, math::MathDialect>(op->getDialect())
          ? !isa<arith::ConstantOp, arith::SelectOp, arith::BitcastOp>(op)
          : isa<vector::ContractionOp, vector::FMAOp,
                vector::MultiDimReductionOp, vector::OuterProductOp,
                vector::ReductionOp, vector::ScanOp>(op);
  return computes &&
         anyType(op, [&](Type type) { return arithmetic.lacks(type); });
}

/// Whether `op` converts to bf16 from integers that f32, on the way, may round.
static bool roundsTwice(Operation *op) {
  return isa<arith::SIToFPOp, arith::UIToFPOp>(op) &&
         getScalarType(op->getResult(0).getType()).isBF16() &&
         getScalarType(op->getOperand(0).getType()).getIntOrFloatBitWidth() >
             24;
}

/// Whether `op` is one that no chip has an instruction for.
static bool isLibraryFunction(Operation *op, Arithmetic arithmetic) {
  if (arithmetic.hasLibrary &&
      isa<math::AcoshOp, math::AsinhOp, math::Atan2Op, math::AtanOp,
          math::AtanhOp, math::CosOp, math::CoshOp, math::Exp2Op, math::Log10Op,
          math::Log2Op, math::LogOp, math::PowFOp, math::SinOp, math::SinhOp,
          math::TanOp>(op))
    return false;
  return isa<arith::RemFOp>(op) ||
         (isa<math::MathDialect>(op->getDialect()) &&
          !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
               math::CountLeadingZerosOp, math::CountTrailingZerosOp,
               math::CtPopOp, math::FloorOp, math::FmaOp, math::IsFiniteOp,
               math::IsNaNOp, math::RoundEvenOp, math::RoundOp, math::SqrtOp,
               math::TruncOp>(op));
}

/// A copy of `op` on other operands, with each result type mapped.
static ResultRange cloneWith(Emitter &b, Operation *op, ValueRange operands,
                             function_ref<Type(Type)> mapType) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  for (Value result : copy->getResults())
    result.setType(mapType(result.getType()));
  return b.insert(copy)->getResults();
}

/// Computes `op` in `wide` wherever `isNarrow` holds of a type, and rounds
/// once.
static Values widen(Emitter &b, Operation *op,
                    function_ref<bool(Type)> isNarrow, Type wide) {
  Values operands;
  for (Value operand : op->getOperands())
    operands.push_back(isNarrow(operand.getType()) ? b(operand).to(wide)
                                                   : operand);
  Values results = cloneWith(b, op, operands, [&](Type type) {
    return isNarrow(type) ? withScalarType(type, wide) : type;
  });
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    result = b(result).to(getScalarType(type));
  return results;
}

static Values unroll(Emitter &b, Operation *op) {
  auto type = cast<VectorType>(op->getResult(0).getType());
  SmallVector<Values> operands = llvm::map_to_vector(
      op->getOperands(), [&](Value vector) { return b.unpack(vector); });
  SmallVector<Values> lanes(op->getNumResults());
  for (int64_t lane : llvm::seq(type.getNumElements())) {
    Values scalars = llvm::map_to_vector<6>(
        operands, [&](const Values &operand) { return operand[lane]; });
    for (OpResult result : cloneWith(b, op, scalars, getScalarType))
      lanes[result.getResultNumber()].push_back(result);
  }
  Values results;
  for (OpResult result : op->getResults())
    results.push_back(
        b.pack(result.getType(), lanes[result.getResultNumber()]));
  return results;
}

static Value expandConversion(Emitter &b, Operation *op,
                              Arithmetic arithmetic) {
  Expr source = b(op->getOperand(0));
  auto type = cast<FloatType>(getScalarType(op->getResult(0).getType()));
  if (arithmetic.lacks(source.getType()))
    return emitWidenToF32(source).to(type);
  auto truncate = cast<arith::TruncFOp>(op);
  if (truncate.getRoundingmode().value_or(
          arith::RoundingMode::to_nearest_even) !=
      arith::RoundingMode::to_nearest_even)
    return {};
  return emitRoundTo(getScalarType(source.getType()).isF64()
                         ? source
                         : source.to(b.getF32Type()),
                     type);
}

/// The functions that are short formulas in others, at any precision.
static Value expandDerived(Emitter &b, Operation *op, Arithmetic arithmetic) {
  Expr x = b(op->getOperand(0));
  return TypeSwitch<Operation *, Value>(op)
      .Case(
          [&](arith::RemFOp rem) { return emitRemainder(x, b(rem.getRhs())); })
      .Case(
          [&](math::IPowIOp pow) { return emitIntegerPow(x, b(pow.getRhs())); })
      .Case([&](math::FPowIOp pow) {
        Type type = arithmetic.hasF64 ? b.getF64Type() : x.getType();
        Expr magnitude = x.abs().to(type);
        magnitude = b.emit<math::PowFOp>(
                         magnitude, b.emit<arith::SIToFPOp>(type, pow.getRhs()))
                        .to(x.getType());
        // As a float, a large exponent is always even.
        Expr isOdd = (b(pow.getRhs()) & 1).ne(0);
        return isOdd.select(b.emit<math::CopySignOp>(magnitude, x), magnitude);
      })
      // Upstream's expansion swaps the bounds.
      .Case([&](math::ClampFOp clamp) {
        return b.emit<arith::MaximumFOp>(
            b.emit<arith::MinimumFOp>(x, clamp.getMax()), clamp.getMin());
      })
      .Case([&](math::IsInfOp) { return x.abs().eq(INFINITY); })
      .Case([&](math::IsNormalOp) {
        auto type = cast<FloatType>(x.getType());
        APFloat least =
            APFloat::getSmallestNormalized(type.getFloatSemantics());
        Expr isFinite = x.abs().lt(INFINITY);
        return isFinite & x.abs().ge(least.convertToDouble());
      })
      .Default(Value());
}

static Value expandInOwnType(Emitter &b, Operation *op) {
  Expr x = b(op->getOperand(0));
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](math::ExpOp) { return emitExp(x); })
      .Case(
          [&](math::Exp2Op) { return emitPow(b.constant(x.getType(), 2), x); })
      .Case([&](math::ExpM1Op) { return emitExpM1(x); })
      .Case([&](math::LogOp) { return emitLog(x); })
      .Case([&](math::Log2Op) { return emitLogInBase(x, 2); })
      .Case([&](math::Log10Op) { return emitLogInBase(x, 10); })
      .Case([&](math::Log1pOp) { return emitLog1p(x); })
      .Case([&](math::PowFOp pow) { return emitPow(x, b(pow.getRhs())); })
      .Case([&](math::CbrtOp) { return emitCbrt(x); })
      .Case([&](math::SinOp) { return emitSin(x, 0); })
      .Case([&](math::CosOp) { return emitSin(x, 1); })
      .Case([&](math::TanOp) {
        Expr sin = emitSin(x, 0);
        return sin / emitSin(x, 1);
      })
      .Case([&](math::AsinOp) { return emitAtan2(x, emitOtherLeg(x)); })
      .Case([&](math::AcosOp) { return emitAtan2(emitOtherLeg(x), x); })
      .Case([&](math::AtanOp) {
        return emitAtan2(x, b.constant(x.getType(), 1));
      })
      .Case([&](math::Atan2Op atan) { return emitAtan2(x, b(atan.getRhs())); })
      .Case([&](math::SinhOp) { return emitSinh(x); })
      .Case([&](math::CoshOp) { return emitCosh(x); })
      .Case([&](math::TanhOp) { return emitTanh(x); })
      .Case([&](math::AsinhOp) { return emitAsinh(x); })
      .Case([&](math::AcoshOp) { return emitAcosh(x); })
      .Case([&](math::AtanhOp) { return emitAtanh(x); })
      .Default(Value());
}

/// Upstream's other approximations lose most digits on part of their range.
static bool hasGoodF32Expansion(Operation *op) {
  return isa<math::ExpOp, math::ExpM1Op, math::Log1pOp, math::TanhOp,
             math::AsinOp, math::AcosOp, math::ErfOp, math::ErfcOp,
             math::RsqrtOp>(op);
}

/// One step towards basic ops; nothing if `op` is left to upstream's patterns.
static Values expand(Emitter &b, Operation *op, Arithmetic arithmetic) {
  auto orNothing = [](Value value) { return value ? Values{value} : Values(); };
  if (isa<vector::VectorDialect>(op->getDialect()))
    return widen(b, op, isNarrowFloat, b.getF32Type());
  if (isa<complex::BitcastOp>(op))
    return {b(op->getOperand(0)).toBits().bitsAs(op->getResult(0).getType())};
  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    return orNothing(expandConversion(b, op, arithmetic));
  if (isa<VectorType>(op->getResult(0).getType()))
    return unroll(b, op);
  if (roundsTwice(op))
    return {emitIntegerToBF16(b(op->getOperand(0)), isa<arith::SIToFPOp>(op))};
  if (!isa<math::IsNormalOp>(op) && anyType(op, isNarrowFloat))
    return widen(b, op, isNarrowFloat, b.getF32Type());
  if (auto sincos = dyn_cast<math::SincosOp>(op))
    return {b.emit<math::SinOp>(sincos.getOperand()),
            b.emit<math::CosOp>(sincos.getOperand())};
  if (Value derived = expandDerived(b, op, arithmetic))
    return {derived};

  Type type = op->getOperand(0).getType();
  if (!type.isF64() && (!type.isF32() || hasGoodF32Expansion(op)))
    return {};
  if (type.isF32() && arithmetic.hasF64)
    return widen(b, op, llvm::IsaPred<Float32Type>, b.getF64Type());
  return orNothing(expandInOwnType(b, op));
}

static bool needsExpansion(Operation *op, Arithmetic arithmetic) {
  return op->getDialect() &&
         (computesOnLacking(op, arithmetic) || roundsTwice(op) ||
          isLibraryFunction(op, arithmetic) || isa<complex::BitcastOp>(op));
}

namespace {
struct ExpandPattern : RewritePattern {
  ExpandPattern(MLIRContext *context, Arithmetic arithmetic)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/2, context),
        arithmetic(arithmetic) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!needsExpansion(op, arithmetic))
      return failure();
    Emitter b(op, rewriter.getListener());
    Values results = expand(b, op, arithmetic);
    if (results.empty())
      return failure();
    rewriter.replaceOp(op, results);
    return success();
  }

  Arithmetic arithmetic;
};
} // namespace

static bool isComplexArithmetic(Operation *op) {
  return isa_and_nonnull<complex::ComplexDialect>(op->getDialect()) &&
         !isa<complex::CreateOp, complex::ReOp, complex::ImOp,
              complex::ConstantOp, complex::BitcastOp>(op);
}

using Filter = function_ref<bool(Operation *)>;

static void walk(Operation *root, Filter filter,
                 function_ref<void(Operation *)> visit) {
  root->walk([&](Operation *op) {
    if (!filter || filter(op))
      visit(op);
  });
}

LogicalResult atomicx::expandComplex(Operation *root, Filter filter) {
  SmallVector<Operation *> ops;
  walk(root, filter, [&](Operation *op) {
    if (!isComplexArithmetic(op) || !anyType(op, isNarrowFloat))
      return;
    Emitter b(op);
    op->replaceAllUsesWith(widen(b, op, isNarrowFloat, b.getF32Type()));
    op->erase();
  });
  walk(root, filter, [&](Operation *op) {
    if (isComplexArithmetic(op))
      ops.push_back(op);
  });

  if (ops.empty())
    return success();

  ConversionTarget target(*root->getContext());
  target.markUnknownOpDynamicallyLegal(
      [](Operation *op) { return !isComplexArithmetic(op); });
  RewritePatternSet patterns(root->getContext());
  populateComplexToStandardConversionPatterns(patterns);
  // The folders treat floats as real numbers: to them (a - b) + b is a.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(ops, target, std::move(patterns), config);
}

static LogicalResult expandReal(Operation *root, Filter filter,
                                Arithmetic arithmetic) {
  RewritePatternSet patterns(root->getContext());
  patterns.add<ExpandPattern>(root->getContext(), arithmetic);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  math::populateExpansionPatterns(patterns, {"rsqrt"});
  populateMathPolynomialApproximationPatterns(patterns, [&](StringRef name) {
    return llvm::is_contained({"math.acos", "math.asin", "math.erf",
                               "math.erfc", "math.exp", "math.expm1",
                               "math.log1p", "math.tanh"},
                              name);
  });

  SmallVector<Operation *> ops;
  walk(root, filter, [&](Operation *op) {
    if (needsExpansion(op, arithmetic) ||
        isa<arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
      ops.push_back(op);
  });
  return applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

LogicalResult atomicx::expandMath(Operation *root,
                                  function_ref<bool(Operation *)> filter) {
  const Target *target = Target::around(root);
  bool hasAll = !target || !target->isFlattened();
  Arithmetic arithmetic = {hasAll, hasAll || target->has(feature::f64),
                           !hasAll && !target->isSPIRV()};
  if (failed(expandComplex(root, filter)) ||
      failed(expandReal(root, filter, arithmetic)))
    return failure();
  bool isComplete = true;
  walk(root, filter, [&](Operation *op) {
    if (!needsExpansion(op, arithmetic))
      return;
    emitError(op->getLoc())
        << "atomicx has no expansion of " << op->getName() << " on "
        << op->getOperand(0).getType()
        << (isa<arith::TruncFOp>(op) ? " with that rounding mode"
                                     : "; compute it in f32");
    isComplete = false;
  });
  return success(isComplete);
}

namespace {
struct ExpandMathPass : atomicx::impl::AtomicXExpandMathBase<ExpandMathPass> {
  void runOnOperation() override {
    // Each gpu.module goes first, since it may have a target of its own.
    WalkResult walked = getOperation()->walk([&](Operation *op) -> WalkResult {
      return op == getOperation() || isa<gpu::GPUModuleOp>(op) ? expandMath(op)
                                                               : success();
    });
    if (walked.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
