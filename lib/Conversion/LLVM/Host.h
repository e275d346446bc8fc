//===- Host.h - What the host's conversions share ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ATOMICX_LIB_CONVERSION_LLVM_HOST_H
#define ATOMICX_LIB_CONVERSION_LLVM_HOST_H

#include "atomicx/Target/Target.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace mlir::atomicx {

/// The host called `name`. Reports an error and returns null for any other.
const Target *resolveHost(Operation *module, StringRef name);

/// Numbers the GPU's memory spaces. All are the same memory on the host.
void configureHostTypeConverter(LLVMTypeConverter &converter);

} // namespace mlir::atomicx

#endif // ATOMICX_LIB_CONVERSION_LLVM_HOST_H
