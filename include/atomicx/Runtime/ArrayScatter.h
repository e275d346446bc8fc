//===- ArrayScatter.h - A scatter in terms of NumPy's indexing --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_RUNTIME_ARRAYSCATTER_H
#define ATOMICX_RUNTIME_ARRAYSCATTER_H

#include "atomicx/Dialect/AtomicX.h"
#include "atomicx/Runtime/Program.h"

namespace mlir::atomicx {

enum class Bounds : uint8_t {
  /// A negative index counts from the end. One that is still outside fails.
  Raise,
  /// A negative index fails too.
  Strict,
  /// An update with a negative or too large index is skipped.
  Drop,
};

/// `out[:, ..., indices] kind= values[:, ..., gather] * weights`, where `axis`
/// axes come before the indexed ones, and the operands broadcast as in NumPy.
struct ArrayScatter {
  Array out;
  SmallVector<Array, 2> indices;
  Array values;
  std::optional<Array> gather, weights;
  /// NumPy's name, such as "max", or the dialect's.
  StringRef kind;
  int64_t axis = 0;
  Bounds bounds = Bounds::Raise;
};

/// All that the code for an `ArrayScatter` depends on. Its space has the axes
/// of `out` before the indexed ones, those of the indices, and those of `out`
/// after them. Axes of size 1 are left out, and neighbours are merged where the
/// strides allow, so that few forms serve all shapes.
struct ScatterForm {
  struct Input {
    DType type;
    /// A bit for each axis of the space that it changes along.
    uint64_t axes;
    /// Whether it is one number on the host, and is passed as that.
    bool isByValue;
  };

  /// Refuses a type or a kind that the dialect lacks. It is slow.
  llvm::Error verify(StringRef kindName) const;
  /// Appends bytes that tell this form from every other.
  void serialize(SmallVectorImpl<char> &key) const;

  Kind kind;
  Bounds bounds;
  DType outType;
  bool isOutDense;
  uint8_t leadingRank, indexRank, trailingRank;
  uint8_t indexCount;
  bool hasGather, hasWeights;
  /// The indices, then any gather and weights, then the values.
  SmallVector<Input, 4> inputs;
};

/// Checks `scatter`, and adds the arguments for the function of its form. There
/// are none if it has no updates.
llvm::Expected<ScatterForm> describe(const ArrayScatter &scatter,
                                     SmallVectorImpl<Argument> &arguments);

/// A module whose only function does scatters of `form`, which is verified. It
/// fails an assertion if a minimum or maximum gets an integer that `out` cannot
/// hold.
OwningOpRef<ModuleOp> buildModule(const ScatterForm &form,
                                  MLIRContext *context);

/// The MLIR type of an array's elements; null if the dialect has none.
Type getElementType(DType type, MLIRContext *context);

/// Copies of the inputs that overlap a scatter's destination.
class InputCopies {
public:
  explicit InputCopies(void *stream) : stream(stream) {}
  InputCopies(const InputCopies &) = delete;
  ~InputCopies();

  /// Moves each of `arguments` that overlaps the first to a copy.
  llvm::Error separate(MutableArrayRef<Argument> arguments);

private:
  void *stream;
  SmallVector<std::unique_ptr<char[]>, 0> onHost;
  SmallVector<std::pair<class GPU *, void *>, 0> onGPU;
};

/// The target for the memory that `array` is in.
llvm::Expected<const Target &> findTargetFor(const Array &array);

} // namespace mlir::atomicx

#endif // ATOMICX_RUNTIME_ARRAYSCATTER_H
