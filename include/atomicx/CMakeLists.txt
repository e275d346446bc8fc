set(LLVM_TARGET_DEFINITIONS Dialect/AtomicXOps.td)
mlir_tablegen(Dialect/AtomicXDialect.h.inc -gen-dialect-decls -dialect=atomicx)
mlir_tablegen(Dialect/AtomicXDialect.cpp.inc -gen-dialect-defs -dialect=atomicx)
mlir_tablegen(Dialect/AtomicXOps.h.inc -gen-op-decls)
mlir_tablegen(Dialect/AtomicXOps.cpp.inc -gen-op-defs)

set(LLVM_TARGET_DEFINITIONS Dialect/AtomicXBase.td)
mlir_tablegen(Dialect/AtomicXEnums.h.inc -gen-enum-decls)
mlir_tablegen(Dialect/AtomicXEnums.cpp.inc -gen-enum-defs)
mlir_tablegen(Dialect/AtomicXAttrs.h.inc -gen-attrdef-decls)
mlir_tablegen(Dialect/AtomicXAttrs.cpp.inc -gen-attrdef-defs)
mlir_tablegen(Dialect/AtomicXTypes.h.inc -gen-typedef-decls)
mlir_tablegen(Dialect/AtomicXTypes.cpp.inc -gen-typedef-defs)
mlir_tablegen(Dialect/AtomicXInterfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(Dialect/AtomicXInterfaces.cpp.inc -gen-op-interface-defs)

set(LLVM_TARGET_DEFINITIONS Dialect/AtomicXInternalOps.td)
mlir_tablegen(Dialect/AtomicXInternalOps.h.inc -gen-op-decls)
mlir_tablegen(Dialect/AtomicXInternalOps.cpp.inc -gen-op-defs)

set(LLVM_TARGET_DEFINITIONS Transforms/Passes.td)
mlir_tablegen(Transforms/Passes.h.inc -gen-pass-decls -name Transforms)

set(LLVM_TARGET_DEFINITIONS Conversion/Passes.td)
mlir_tablegen(Conversion/Passes.h.inc -gen-pass-decls -name Conversion)

set(LLVM_TARGET_DEFINITIONS Pipelines/Passes.td)
mlir_tablegen(Pipelines/Passes.h.inc -gen-pass-decls -name Pipelines)

add_public_tablegen_target(AtomicXIncGen)
