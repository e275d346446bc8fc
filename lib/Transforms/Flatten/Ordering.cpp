//===- Ordering.cpp - What plain accesses need ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Legalize/Words.h"
#include "atomicx/Dialect/Search.h"
#include "atomicx/Transforms/Flatten.h"

using namespace mlir;
using namespace mlir::atomicx;

bool atomicx::ordersAcrossWorkgroups(func::FuncOp flat) {
  return containsOp(flat, [](Operation *op) {
    auto fence = dyn_cast<FenceOp>(op);
    auto access = dyn_cast<AccessOpInterface>(op);
    return (fence && fence.getScope() > Scope::Workgroup) ||
           (access && access.getOrder() != Order::Relaxed &&
            access.getScope() > Scope::Workgroup);
  });
}

void atomicx::makeWorkgroupAccessesAtomic(func::FuncOp flat) {
  bool hasAtomics = false;
  flat.walk([&](AccessOpInterface op) {
    hasAtomics |= getSpaceOf(op.getBase()) == Space::Workgroup;
  });
  auto rewrite = [](auto op) {
    if (getSpaceOf(op.getAddress()) != Space::Workgroup)
      return;
    Emitter b(op);
    auto size = int64_t(op.getBytes());
    Word word({b(op.getAddress()), size, Scope::Workgroup, Order::Relaxed},
              size);
    if constexpr (std::is_same_v<decltype(op), ReadOp>)
      op.replaceAllUsesWith(Value(word.load().to(b.getI32Type())));
    else
      word.store(b(op.getValue()).to(b.getIntegerType(size * 8)));
    op.erase();
  };
  if (hasAtomics) {
    flat.walk([&](ReadOp op) { rewrite(op); });
    flat.walk([&](WriteOp op) { rewrite(op); });
  }
}
