//===- Dialect.cpp - The dialect and its passes, from C -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "atomicx-c/Dialect.h"

#include "atomicx/Dialect/AtomicX.h"
#include "atomicx/Pipelines/Pipeline.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Registration.h"

using namespace mlir;
using namespace mlir::atomicx;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(AtomicX, atomicx, AtomicXDialect)

void atomicxRegisterDialects(MlirDialectRegistry registry) {
  registerDialects(*unwrap(registry));
}

void atomicxRegisterPasses() { registerPasses(); }

template <typename AttrT>
static MlirAttribute getEnumAttr(MlirContext context, MlirStringRef keyword) {
  auto value = symbolizeEnum<decltype(AttrT().getValue())>(unwrap(keyword));
  return wrap(value ? Attribute(AttrT::get(unwrap(context), *value))
                    : Attribute());
}

MlirAttribute atomicxKindAttrGet(MlirContext context, MlirStringRef keyword) {
  return getEnumAttr<KindAttr>(context, keyword);
}

MlirAttribute atomicxScopeAttrGet(MlirContext context, MlirStringRef keyword) {
  return getEnumAttr<ScopeAttr>(context, keyword);
}

MlirAttribute atomicxOrderAttrGet(MlirContext context, MlirStringRef keyword) {
  return getEnumAttr<OrderAttr>(context, keyword);
}
