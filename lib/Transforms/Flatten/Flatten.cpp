//===- Flatten.cpp - Functions and control flow ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx/Transforms/Flatten.h"

#include "../Memory.h"
#include "../PassDetail.h"
#include "Flattener.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;

void Flattener::refuse(Location loc, const Twine &message) {
  if (!std::exchange(hasFailed, true))
    emitError(loc) << message;
}

size_t Flattener::countCarried(Type type) const {
  if (auto memref = dyn_cast<MemRefType>(type))
    return 2 + 2 * memref.getRank();
  return countScalars(type);
}

Space Flattener::getCarriedSpace(Type memref) const {
  Space space = getDeclaredSpace(memref).value_or(Space::Generic);
  return space == Space::Generic &&
                 target.family.addressing == Addressing::Spaced
             ? Space::Global
             : space;
}

Values Flattener::getPlaceholder(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type)) {
    Values fields(countCarried(type), i64(0));
    fields[0] = b.emit<ub::PoisonOp>(
        AddressType::get(b.getContext(), getCarriedSpace(type)));
    return fields;
  }
  return Values(countScalars(type),
                b.constant(getCarrier(getScalarType(type)), 0));
}

Values Flattener::carry(ValueRange old) {
  Values carried;
  for (Value value : old) {
    Values fields = values.at(value);
    if (isa<MemRefType>(value.getType())) {
      Space space = getCarriedSpace(value.getType());
      if (target.family.addressing == Addressing::Spaced && !hasFailed &&
          getSpaceOf(fields[0]) != space)
        refuse(b.getLoc(), "on Metal a memref that is chosen at run time, or "
                           "carried by a loop, must be in global memory or "
                           "state the workgroup's; choose an index instead");
      if (target.family.addressing == Addressing::Offset)
        refuse(b.getLoc(), "on Vulkan a memref cannot be chosen at run time, "
                           "or carried by a loop; choose an index instead");
      fields[0] = castAddress(fields[0], space);
    }
    llvm::append_range(carried, fields);
  }
  return carried;
}

void Flattener::bind(ValueRange old, ValueRange carried) {
  for (Value value : old) {
    size_t count = countCarried(value.getType());
    values[value] = carried.take_front(count);
    carried = carried.drop_front(count);
  }
}

Values Flattener::visit(Block &block) {
  for (Operation &op : block.without_terminator())
    visit(&op);
  return carry(block.getTerminator()->getOperands());
}

bool Flattener::visitControl(Operation *op) {
  using Body = function_ref<Values()>;
  auto visitOrNothing = [&](Region &region) {
    return region.empty() ? Values() : visit(region.front());
  };
  std::optional<Values> results =
      TypeSwitch<Operation *, std::optional<Values>>(op)
          .Case([&](scf::ExecuteRegionOp scope) {
            return visit(scope.getRegion().front());
          })
          .Case([&](scf::IfOp branch) {
            return b.ifElse(
                get(branch.getCondition()),
                [&] { return visitOrNothing(branch.getThenRegion()); },
                [&] { return visitOrNothing(branch.getElseRegion()); });
          })
          .Case([&](scf::IndexSwitchOp choice) {
            std::function<Values(unsigned)> visitFrom = [&](unsigned index) {
              if (index == choice.getNumCases())
                return visit(choice.getDefaultBlock());
              return b.ifElse(
                  get(choice.getArg()).eq(choice.getCases()[index]),
                  Body([&] { return visit(choice.getCaseBlock(index)); }),
                  Body([&] { return visitFrom(index + 1); }));
            };
            return visitFrom(0);
          })
          // Upstream's conversion gives no results if the loop makes no turn.
          .Case([&](scf::ForOp loop) {
            Type type = loop.getStep().getType();
            auto widen = [&](Value bound) {
              return extend(get(bound), type, !loop.getUnsignedCmp());
            };
            auto goesOn = [&](Value counter) -> Value {
              return b.emit<arith::CmpIOp>(
                  loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                        : arith::CmpIPredicate::slt,
                  counter, widen(loop.getUpperBound()));
            };
            Values start = carry(loop.getInitArgs());
            start.push_back(widen(loop.getLowerBound()));
            auto turn = [&](ValueRange now) {
              bind(loop.getRegionIterArgs(), now);
              values[loop.getInductionVar()] = {cut(b(now.back()), type)};
              Values next = visit(*loop.getBody());
              next.push_back(b(now.back()) + widen(loop.getStep()));
              return std::pair(goesOn(next.back()), next);
            };
            return b.ifElse(
                goesOn(start.back()), [&] { return b.doWhile(start, turn); },
                [&] { return start; });
          })
          // Both regions go into the body of one loop, whose continue block is
          // then empty.
          .Case([&](scf::WhileOp loop) {
            Values start = carry(loop.getInits());
            size_t count = start.size();
            for (Type type : loop.getResultTypes())
              for (Value placeholder : getPlaceholder(type))
                start.push_back(placeholder);
            Values end = b.doWhile(start, [&](ValueRange now) {
              bind(loop.getBeforeArguments(), now);
              Values passed = visit(*loop.getBeforeBody());
              Value again = passed.front();
              bind(loop.getAfterArguments(), ValueRange(passed).drop_front());
              Values next = b.ifElse(
                  again, [&] { return visit(*loop.getAfterBody()); },
                  [&] { return Values(now.take_front(count)); });
              llvm::append_range(next, llvm::drop_begin(passed));
              return std::pair(again, next);
            });
            return Values(llvm::drop_begin(end, count));
          })
          .Case([&](arith::SelectOp select) -> std::optional<Values> {
            if (!isa<MemRefType>(select.getType()))
              return std::nullopt;
            return b.ifElse(
                get(select.getCondition()),
                [&] { return carry(select.getTrueValue()); },
                [&] { return carry(select.getFalseValue()); });
          })
          .Case([&](ub::PoisonOp poison) {
            return getPlaceholder(poison.getType());
          })
          .Default(std::nullopt);
  if (results)
    bind(op->getResults(), *results);
  return results.has_value();
}

/// What `target` lacks for values of `type`; empty if nothing.
static std::string findLack(Type type, const Target &target) {
  if (isa<AddressType>(type))
    return {};
  auto memref = dyn_cast<MemRefType>(type);
  Type scalar = getScalarType(memref ? memref.getElementType() : type);
  if (memref && !memref.isStrided())
    return (target.name + " has only memrefs with strides").str();
  if (isa<LLVM::LLVMPointerType>(scalar) || !isValueType(scalar))
    return llvm::formatv("{0} has no values of {1}", target.name, scalar);
  if (scalar.isF64() && !target.has(feature::f64))
    return (target.name + " has no f64; " +
            (target.isSPIRV() ? "add +f64 to the target if the device has it"
                              : "use f32"))
        .str();
  return {};
}

void Flattener::visit(Operation *op) {
  for (Type type : op->getResultTypes())
    if (std::string lack = findLack(type, target); !lack.empty())
      refuse(op->getLoc(), lack);
  b.setLoc(op->getLoc());
  if (!hasFailed && !visitControl(op) && !visitMemory(op) && !visitAccess(op) &&
      !visitAggregate(op) && !visitElementwise(op))
    refuse(op->getLoc(), "atomicx cannot lower this " +
                             op->getName().getStringRef() + " for " +
                             target.name);
  // After a failure, the enclosing ops still have to be completed.
  if (hasFailed)
    for (Value result : op->getResults())
      values[result] = findLack(result.getType(), target).empty() &&
                               !isa<AddressType>(result.getType())
                           ? getPlaceholder(result.getType())
                           : Values(countCarried(result.getType()), i64(0));
}

void Flattener::bindArguments(func::FuncOp flat) {
  Block *entry = &flat.front();
  auto take = [&](Type type) {
    return entry->addArgument(type, function.getLoc());
  };
  Type i64 = b.getI64Type();
  for (Value argument :
       function.getArguments().take_front(function.getNumArguments())) {
    Type type = argument.getType();
    if (std::string lack = findLack(type, target); !lack.empty())
      return refuse(function.getLoc(), lack);
    if (auto memref = dyn_cast<MemRefType>(type)) {
      Value address = take(AddressType::get(
          b.getContext(), getSpace(argument, target).value_or(Space::Generic)));
      Values fields = {address};
      auto [strides, offset] = memref.getStridesAndOffset();
      for (int64_t stated : llvm::concat<const int64_t>(
               ArrayRef(offset), memref.getShape(), strides)) {
        Value passed = take(i64);
        fields.push_back(ShapedType::isDynamic(stated) ? passed
                                                       : this->i64(stated));
      }
      values[argument] = fields;
      continue;
    }
    Type scalar = getScalarType(type);
    Values slots(llvm::divideCeil(getByteSize(scalar) * countScalars(type), 8));
    for (Value &slot : slots)
      slot = take(i64);
    values[argument] = regroup(slots, i64, scalar);
    values[argument].truncate(countScalars(type));
  }

  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(function.getOperation())) {
    for (Value buffer : kernel.getWorkgroupAttributions())
      values[buffer] =
          allocate(cast<MemRefType>(buffer.getType()), Space::Workgroup);
    for (Value buffer : kernel.getPrivateAttributions())
      values[buffer] =
          allocate(cast<MemRefType>(buffer.getType()), Space::Private);
  }
}

/// Drops the fields of memrefs and the lanes of vectors that nothing uses.
static void simplify(func::FuncOp flat) {
  RewritePatternSet patterns(flat.getContext());
  scf::IfOp::getCanonicalizationPatterns(patterns, flat.getContext());
  scf::WhileOp::getCanonicalizationPatterns(patterns, flat.getContext());
  eraseFaultyPatterns(patterns);
  (void)applyPatternsGreedily(flat, std::move(patterns));
  IRRewriter rewriter(flat.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, flat);
}

FailureOr<func::FuncOp> Flattener::run(OpBuilder &builder) {
  if (!function.getResultTypes().empty())
    return emitError(function.getLoc()) << "for " << target.name
                                        << ", a function that returns a value "
                                           "must be private and not recursive";
  ControlFlowToSCFTransformation lifting;
  WalkResult lifted = function->walk([&](Operation *op) -> WalkResult {
    for (Region &region : op->getRegions()) {
      DominanceInfo dominance;
      if (!region.empty() && !region.hasOneBlock() &&
          failed(transformCFGToSCF(region, lifting, dominance)))
        return failure();
    }
    return success();
  });
  if (lifted.wasInterrupted())
    return failure();

  auto flat =
      func::FuncOp::create(builder, function.getLoc(), function.getName(),
                           b.getFunctionType({}, {}));
  b.setInsertionPointToStart(flat.addEntryBlock());
  workgroupMemory = AllocateOp::create(
      b, AddressType::get(b.getContext(), Space::Workgroup), 0);
  bindArguments(flat);
  flat.setType(b.getFunctionType(flat.front().getArgumentTypes(), {}));
  if (!hasFailed)
    visit(function.front());
  func::ReturnOp::create(b);
  if (hasFailed ||
      failed(target.checkWorkgroupMemory(int64_t(workgroupMemory.getBytes()),
                                         function.getLoc()))) {
    flat.erase();
    return failure();
  }
  if (workgroupMemory.use_empty())
    workgroupMemory.erase();
  simplify(flat);
  return flat;
}

FailureOr<func::FuncOp> atomicx::flatten(FunctionOpInterface function,
                                         const Target &target,
                                         OpBuilder &builder) {
  return Flattener(function, target).run(builder);
}
