//===- Memory.cpp - What a simulated kernel may touch ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

#include "atomicx/Target/Target.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::atomicx;
using namespace mlir::atomicx::sim;

Extent Extent::padded(std::string name, uint64_t begin, uint64_t size) {
  return {std::move(name), begin, size,
          std::string(toPointer(begin + size),
                      llvm::alignTo(size, wordSize) - size)};
}

// Asking for the base first catches an index so far out that it lands in
// another buffer.
const Extent *sim::findExtent(ArrayRef<Extent> extents, uint64_t address,
                              uint64_t base) {
  for (uint64_t key : {base, address})
    for (const Extent &extent : extents)
      if (extent.reaches(key))
        return &extent;
  return nullptr;
}

std::string sim::checkAccess(const Site &site, const Extent *extent,
                             uint64_t address, uint64_t size) {
  bool isAtomic = site.access != Site::Access::Plain;
  StringRef what = isAtomic ? "atomic" : "access";
  if (!extent)
    return llvm::formatv("out-of-bounds {0} of {1} bytes, in no buffer", what,
                         size);

  uint64_t offset = address - extent->begin;
  uint64_t limit = extent->size;
  if (isAtomic && size == wordSize)
    limit += extent->padding.size();
  StringRef problem;
  if (offset > limit || size > limit - offset)
    problem = "out-of-bounds";
  else if (address % site.alignment != 0)
    problem = "misaligned";
  else
    return {};
  return llvm::formatv("{0} {1} of {2} bytes at byte {3} of {4}, which has {5} "
                       "bytes",
                       problem, what, size, int64_t(offset), extent->name,
                       extent->size);
}
