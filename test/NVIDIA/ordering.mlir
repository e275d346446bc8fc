// RUN: atomicx-compile %s --target=sm_90 --emit=asm | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: .entry unchanged_value_is_written
  // CHECK: fence.release.gpu
  // CHECK: atom.relaxed.gpu.global.max.s32
  // CHECK: ld.relaxed.gpu.global.b32
  // CHECK-NOT: bra
  // CHECK: atom.relaxed.gpu.global.cas.b32
  gpu.func @unchanged_value_is_written(%m: memref<i32>, %bytes: memref<i8>) kernel {
    %least = arith.constant -2147483648 : i32
    %least8 = arith.constant -128 : i8
    atomicx.fence scope(device) order(release)
    %a = atomicx.rmw maxs %least, %m[] scope(device) order(relaxed) : i32, memref<i32>
    %b = atomicx.rmw maxs %least8, %bytes[] scope(device) order(relaxed) : i8, memref<i8>
    gpu.return
  }

  // CHECK-LABEL: .entry each_lane_keeps_its_atom
  // CHECK-NOT: {{activemask|red\.}}
  // CHECK: fence.acq_rel.gpu
  // CHECK-NOT: {{activemask|red\.}}
  // CHECK: atom.relaxed.gpu.global.add.u32
  gpu.func @each_lane_keeps_its_atom(%done: memref<i32>) kernel {
    %one = arith.constant 1 : i32
    atomicx.fence scope(device) order(acq_rel)
    %old = atomicx.rmw add %one, %done[] scope(device) order(relaxed) : i32, memref<i32>
    gpu.return
  }

  // CHECK-LABEL: .entry loop_releases_once
  // CHECK: fence.release.sys
  // CHECK: ld.relaxed.sys.global.b32
  // CHECK: [[LOOP:.L__BB[0-9_]+]]:
  // CHECK-NOT: fence
  // CHECK: atom.acquire.sys.global.cas.b32
  // CHECK: bra [[LOOP]]
  gpu.func @loop_releases_once(%m: memref<f32>, %v: f32) kernel {
    %old = atomicx.rmw mul %v, %m[] scope(system) order(acq_rel) : f32, memref<f32>
    gpu.return
  }

  // CHECK-LABEL: .entry failure_order_counts
  // CHECK: atom.acq_rel.gpu.global.cas.b128
  // CHECK: fence.sc.gpu
  // CHECK: atom.acquire.gpu.global.cas.b128
  gpu.func @failure_order_counts(%m: memref<complex<f64>>, %v: complex<f64>) kernel {
    %a:2 = atomicx.cmpxchg %v, %v, %m[] scope(device) order(release, acquire) : complex<f64>, memref<complex<f64>>
    %b:2 = atomicx.cmpxchg %v, %v, %m[] scope(device) order(relaxed, seq_cst) : complex<f64>, memref<complex<f64>>
    gpu.return
  }

  // Another workgroup may own the other bytes of the word.
  // CHECK-LABEL: .entry shared_word_has_device_scope
  // CHECK: fence.release.cta
  // CHECK: atom.relaxed.gpu.global.or.b32
  gpu.func @shared_word_has_device_scope(%m: memref<i8>, %v: i8) kernel {
    %old = atomicx.rmw or %v, %m[] scope(workgroup) order(release) : i8, memref<i8>
    gpu.return
  }

  // CHECK-LABEL: .entry acquire_beats_noalias
  // CHECK: ld.global.b32
  // CHECK: ld.acquire.gpu.global.b32
  // CHECK: ld.global.b32
  gpu.func @acquire_beats_noalias(%data: !llvm.ptr {llvm.noalias}, %flag: memref<i32>) kernel {
    %before = llvm.load %data : !llvm.ptr -> i32
    %seen = atomicx.load %flag[] scope(device) order(acquire) : i32, memref<i32>
    %after = llvm.load %data : !llvm.ptr -> i32
    %change = arith.subi %after, %before : i32
    memref.store %change, %flag[] : memref<i32>
    gpu.return
  }

  // CHECK-LABEL: .entry memref_atomics_keep_their_meaning
  // CHECK: atom.acq_rel.sys.global.add.u32
  // CHECK: atom.release.cta.global.add.u32
  gpu.func @memref_atomics_keep_their_meaning(%m: memref<i32>, %p: !llvm.ptr, %v: i32) kernel {
    %a = memref.atomic_rmw addi %v, %m[] : (i32, memref<i32>) -> i32
    %b = llvm.atomicrmw add %p, %v syncscope("block") release : !llvm.ptr, i32
    gpu.return
  }
}
