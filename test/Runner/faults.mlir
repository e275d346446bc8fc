// REQUIRES: numpy
// RUN: %python -c "import numpy as n; n.save('%t.i32.npy', n.zeros(4, 'i4')); n.save('%t.i8.npy', n.zeros(5, 'i1'))"
// RUN: rm -rf %t.out
// DEFINE: %{run} = not atomicx-run %s --target=sm_90 --simulate --grid=1 --out-dir=%t.out
// DEFINE: %{words} = %{run} --arg=%t.i32.npy

gpu.module @kernels {
  // RUN: %{words} --block=1 --kernel=word --arg=4 2>&1 | FileCheck %s --check-prefix=WORD -DAT=16
  // RUN: %{words} --block=1 --kernel=word --arg=-1 2>&1 | FileCheck %s --check-prefix=WORD -DAT=-4
  // RUN: %{words} --block=1 --kernel=word --arg=1000000000 2>&1 | FileCheck %s --check-prefix=WORD -DAT=4000000000
  gpu.func @word(%m: memref<?xi32>, %i: index) kernel {
    %one = arith.constant 1 : i32
    // WORD: faults.mlir:[[#@LINE+1]]:5: error: out-of-bounds atomic of 4 bytes at byte [[AT]] of argument 0, which has 16 bytes, in thread (0, 0, 0) of block (0, 0, 0)
    atomicx.accumulate add %one, %m[%i] scope(device) : i32, memref<?xi32>
    gpu.return
  }

  // RUN: %{run} --block=1 --kernel=byte --arg=%t.i8.npy --arg=5 2>&1 | FileCheck %s --check-prefix=BYTE
  gpu.func @byte(%m: memref<?xi8>, %i: index) kernel {
    %one = arith.constant 1 : i8
    // BYTE: faults.mlir:[[#@LINE+1]]:12: error: out-of-bounds atomic just past the end of argument 0, which has 5 bytes
    %old = atomicx.rmw add %one, %m[%i] scope(device) order(relaxed) : i8, memref<?xi8>
    gpu.return
  }

  // RUN: %{words} --block=1 --kernel=pair --arg=1 2>&1 | FileCheck %s --check-prefix=PAIR
  gpu.func @pair(%m: memref<?xi32>, %i: index) kernel {
    // PAIR: faults.mlir:[[#@LINE+1]]:10: error: misaligned atomic of 8 bytes at byte 4 of argument 0
    %v = atomicx.load %m[%i] scope(device) order(relaxed) : vector<2xi32>, memref<?xi32>
    gpu.return
  }

  // RUN: %{run} --block=1 --kernel=half --arg=%t.i8.npy --arg=3 2>&1 | FileCheck %s --check-prefix=HALF
  gpu.func @half(%m: memref<?xi8>, %i: index) kernel {
    // HALF: faults.mlir:[[#@LINE+1]]:10: error: misaligned atomic
    %v = atomicx.load %m[%i] scope(device) order(relaxed) : vector<2xi8>, memref<?xi8>
    gpu.return
  }

  // RUN: %{run} --block=4 --kernel=local 2>&1 | FileCheck %s --check-prefix=LOCAL
  gpu.func @local() workgroup(%m: memref<3xi32, 3>) kernel {
    %t = gpu.thread_id x
    // LOCAL: faults.mlir:[[#@LINE+1]]:10: error: out-of-bounds atomic of 4 bytes at byte 12 of a workgroup buffer, which has 12 bytes, in thread (3, 0, 0)
    %v = atomicx.load %m[%t] scope(workgroup) order(relaxed) : i32, memref<3xi32, 3>
    gpu.return
  }

  // RUN: %{words} --block=5 --kernel=plain 2>&1 | FileCheck %s --check-prefix=PLAIN
  gpu.func @plain(%m: memref<?xi32>) kernel {
    %t = gpu.thread_id x
    %one = arith.constant 1 : i32
    // PLAIN: faults.mlir:[[#@LINE+1]]:5: error: out-of-bounds access of 4 bytes at byte 16
    memref.store %one, %m[%t] : memref<?xi32>
    gpu.return
  }

  // The first thread takes the lock and waits for the others, which wait for the lock.
  // RUN: %{words} --block=64 --kernel=deadlock 2>&1 | FileCheck %s --check-prefix=DEADLOCK
  gpu.func @deadlock(%lock: memref<?xi32>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    scf.while : () -> () {
      // DEADLOCK: faults.mlir:[[#@LINE+1]]:14: error: deadlock: thread {{.*}} and 62 more wait here for a change to memory that no thread can make
      %old = atomicx.rmw xchg %one, %lock[%c0] scope(device) order(acquire) : i32, memref<?xi32>
      %busy = arith.cmpi eq, %old, %one : i32
      scf.condition(%busy)
    } do {
      scf.yield
    }
    // DEADLOCK: faults.mlir:[[#@LINE+1]]:5: note: thread {{.*}} waits here at a barrier that the rest of the block never reaches
    gpu.barrier
    gpu.return
  }

  // RUN: %{words} --block=1 --kernel=endless --max-steps=1000 2>&1 | FileCheck %s --check-prefix=ENDLESS
  gpu.func @endless(%m: memref<?xi32>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    cf.br ^again
  ^again:
    // ENDLESS: faults.mlir:[[#@LINE+1]]:12: error: the kernel has not ended after 1000 steps
    %old = atomicx.rmw add %one, %m[%c0] scope(device) order(relaxed) : i32, memref<?xi32>
    cf.br ^again
  }

  // RUN: %{words} --block=1 --kernel=divide --arg=0 2>&1 | FileCheck %s --check-prefix=DIVIDE
  // RUN: %{words} --block=1 --kernel=divide --arg=-1 2>&1 | FileCheck %s --check-prefix=ASSERT
  gpu.func @divide(%m: memref<?xi32>, %by: i32) kernel {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %valid = arith.cmpi sge, %by, %zero : i32
    // ASSERT: faults.mlir:[[#@LINE+1]]:5: error: assertion failed: negative divisor
    cf.assert %valid, "negative divisor"
    %v = memref.load %m[%c0] : memref<?xi32>
    // DIVIDE: faults.mlir:[[#@LINE+1]]:10: error: integer division by zero
    %q = arith.divsi %v, %by : i32
    memref.store %q, %m[%c0] : memref<?xi32>
    gpu.return
  }

  // RUN: %{run} --block=1 --kernel=unknown 2>&1 | FileCheck %s --check-prefix=UNKNOWN
  gpu.func @unknown() kernel {
    // UNKNOWN: faults.mlir:[[#@LINE+1]]:5: error: the simulator cannot run 'pmevent 1;'
    llvm.inline_asm has_side_effects "pmevent 1;", "" : () -> ()
    gpu.return
  }
}

// RUN: not ls %t.out
