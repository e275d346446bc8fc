// RUN: atomicx-opt %s --convert-tasks-to-calls | FileCheck %s
// RUN: atomicx-opt %s --convert-tasks-to-calls --convert-funcs-to-llvm --convert-calls-to-runtime \
// RUN:   | FileCheck %s --check-prefix=RUNTIME

// CHECK-LABEL: func.func @tasks
//  CHECK-NEXT:   call @atomicx.task(%arg1, %arg0) {atomicx.tasks} : (index, memref<?xindex>)
// CHECK-LABEL: func.func private @atomicx.task(%arg0: index, %arg1: memref<?xindex>)
//  CHECK-NEXT:   memref.store %arg0, %arg1[%arg0]

// RUNTIME-LABEL: llvm.func @tasks
//       RUNTIME:   %[[ENTRY:.*]] = llvm.mlir.addressof @atomicx.task.entry
//       RUNTIME:   llvm.call @atomicxRunTasks(%[[ENTRY]], %{{.*}}, %arg5)
// RUNTIME-LABEL: llvm.func internal @atomicx.task.entry(%arg0: !llvm.ptr, %arg1: i64)
// RUNTIME-COUNT-10: llvm.load
//       RUNTIME:   llvm.call @atomicx.task(%arg1,
func.func @tasks(%out: memref<?xindex>, %n: index) {
  scf.forall (%i) in (%n) {
    memref.store %i, %out[%i] : memref<?xindex>
  } {atomicx.tasks}
  return
}
