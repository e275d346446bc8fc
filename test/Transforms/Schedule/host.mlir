// DEFINE: %{opt} = atomicx-opt %root/examples/index-add.mlir
// DEFINE: %{check} = FileCheck %s --implicit-check-not=atomicx.accumulate --implicit-check-not=atomicx.rmw --implicit-check-not=atomicx.contribute
// RUN: %{opt} --atomicx-schedule=target=cpu | %{check} --check-prefixes=CHECK,AUTO
// RUN: %{opt} --atomicx-schedule="target=cpu schedule=private cpu=x86-64" | %{check} --check-prefixes=CHECK,PRIVATE
// RUN: %{opt} --atomicx-schedule="target=cpu schedule=serial" \
// RUN:   | %{check} --implicit-check-not=atomicxThreadCount --implicit-check-not=atomicxAcquireScratch
// RUN: not %{opt} --atomicx-schedule 2>&1 | FileCheck %s --check-prefix=TARGET

//        AUTO: atomicx.cpu = "native"
//     PRIVATE: atomicx.cpu = "x86-64"
// CHECK-LABEL: func.func @index_add
//       CHECK:   call @atomicx.scatter(
//  CHECK-NEXT:   return
// CHECK-LABEL: func.func private @atomicx.scatter
//        AUTO:   call @atomicxThreadCount
//     PRIVATE:   %[[THREADS:.*]] = func.call @atomicxThreadCount
//     PRIVATE:   call @atomicxAcquireScratch
//     PRIVATE:   scf.forall ({{.*}}) in (%[[THREADS]])
//       CHECK:   scf.forall
//       CHECK:   } {atomicx.tasks}
//     PRIVATE:   call @atomicxReleaseScratch
//       CHECK:   call @atomicxReportError

// TARGET: index-add.mlir:7:3: error: a scatter needs a target
