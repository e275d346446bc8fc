# RUN: %python %s | FileCheck %s
"""Each builder makes its op, and says where a bad one was asked for."""

import importlib
from contextlib import contextmanager

import atomicx
from atomicx import ir, passmanager
from atomicx.dialects import arith, func, math
from atomicx.dialects import atomicx as ax
from harness.raises import raises

for name in ["arith", "complex", "func", "gpu", "math", "memref", "scf", "vector"]:
    importlib.import_module(f"atomicx.dialects.{name}")


@contextmanager
def function(*types):
    with ir.Context(), ir.Location.unknown():
        module = ir.Module.create()
        with ir.InsertionPoint(module.body):
            op = func.FuncOp("f", ([ir.Type.parse(each) for each in types], []))
        with ir.InsertionPoint(op.add_entry_block()):
            yield module, *op.arguments


TYPES = ["memref<?xf32>", "index", "f32", "i1", "!llvm.ptr", "i64"]
with function(*TYPES) as (module, m, i, v, on, pointer, wide):
    # CHECK: %[[OLD:.*]] = atomicx.rmw add %arg2, %arg0[%arg1] scope(device) order(relaxed) : f32
    old = ax.rmw("add", v, m, [i], scope="device", order="relaxed")
    # CHECK: atomicx.accumulate maximum %[[OLD]], %arg0[%c0] mask(%arg3) scope(workgroup)
    # CHECK-SAME: {alignment = 8 : i64, device_local}
    zero = arith.ConstantOp.create_index(0)
    promises = {"alignment": 8, "device_local": True}
    ax.accumulate(ax.Kind.Maximum, old, m, [zero], scope=ax.Scope.Workgroup, mask=on, **promises)
    # CHECK: atomicx.cmpxchg weak {{.*}} order(acq_rel, acquire)
    # CHECK: atomicx.cmpxchg %{{.*}} order(seq_cst, relaxed)
    found, stored = ax.cmpxchg(v, old, m, [i], scope="device", order="acq_rel", weak=True)
    ax.cmpxchg(v, found, m, [i], scope="device", order=(ax.Order.SeqCst, "relaxed"))
    assert (str(found.type), str(stored.type)) == ("f32", "i1")
    # CHECK: atomicx.load %arg0[%arg1] scope(system) order(acquire) : f32
    # CHECK: atomicx.load %arg4 scope(system) order(relaxed) : i64
    ax.load(m, [i], scope="system", order="acquire")
    ax.load(pointer, scope="system", order="relaxed", type=wide.type)
    # CHECK: atomicx.store %arg5, %arg4 scope(thread) order(release)
    # CHECK: atomicx.fence scope(cluster) order(seq_cst)
    ax.store(wide, pointer, scope="thread", order="release")
    assert isinstance(ax.fence(scope="cluster", order="seq_cst"), ax.FenceOp)
    # CHECK: atomicx.update %arg0[%arg1] scope(device) order(relaxed) : f32
    # CHECK: math.log1p
    # CHECK-NEXT: atomicx.yield
    # CHECK-NEXT: }
    # CHECK-NEXT: return
    ax.update(math.log1p, m, [i], scope="device", order="relaxed")

    # None of these leaves an op behind.
    relaxed = {"scope": "device", "order": "relaxed"}
    with raises(ir.MLIRError, r"builders.py\":\d+.*has no kind 'xor' on 'f32'"):
        ax.rmw("xor", v, m, [i], **relaxed)
    with raises(ir.MLIRError, "needs 1 indices"):
        ax.load(m, **relaxed)
    with raises(ValueError, "unknown scope 'gpu'; use one of thread, subgroup, "):
        ax.fence(scope="gpu", order="acquire")
    with raises(ValueError, "unknown kind"):
        ax.rmw(ax.Order.Relaxed, v, m, [i], **relaxed)
    with raises(TypeError, "must be an ir.Value, but got 1.0"):
        ax.store(1.0, m, [i], **relaxed)
    with raises(TypeError, "pass type="):
        ax.load(pointer, **relaxed)
    with function("f32") as (_, foreign), raises(ValueError, "of one Context"):
        ax.store(foreign, m, [i], **relaxed)
    func.ReturnOp([])

    before = str(module)
    print(before)
    assert "fence: native" in str(atomicx.compile(module, "cpu").remarks) and str(module) == before
    passmanager.PassManager.parse("builtin.module(cse,atomicx-pipeline{target=cpu})").run(
        module.operation
    )
    assert "llvm.cmpxchg" in str(module)

with function("memref<?xf32>", "tensor<f32>", "index", "f32") as (module, m, t, n, v):
    # CHECK: atomicx.scatter add (%[[I:.*]], %[[J:.*]]) in (%arg2, %arg2) into %arg0 {drop}
    # CHECK-NEXT: atomicx.contribute %arg3 at [%[[J]]] : f32
    op = ax.scatter("add", [n, n], m, lambda _, j: ax.contribute(v, [j]), drop=True)
    # CHECK: = atomicx.scatter maximum () in () into %arg1 : tensor<f32>
    # CHECK-NEXT: atomicx.contribute %arg3 at [] : f32
    # CHECK-NEXT: }
    # CHECK-NEXT: return
    result = ax.scatter(ax.Kind.Maximum, [], t, lambda: ax.contribute(v))
    assert isinstance(op, ax.ScatterOp) and result.type == t.type
    func.ReturnOp([])
    print(module)
    assert atomicx.compile(module, "sm_90").functions == ["f"]

with function(*TYPES) as (_, m, i, v, *_):
    with raises(ir.MLIRError, r"builders.py\":\d+.*has no kind 'xor' on 'f32'"):
        ax.scatter("xor", [i], m, lambda at: ax.contribute(v, [at]))
    with raises(ir.MLIRError, "needs 1 indices"):
        ax.scatter("add", [i], m, lambda _: ax.contribute(v))

with function("memref<vector<8xf32>>") as (module, m):
    ax.load(m, scope="device", order="relaxed")
    func.ReturnOp([])
    with raises(atomicx.CompileError, r"builders.py:\d+:1: error: cpu cannot do load.*\n.*ax.load"):
        atomicx.compile(module, "cpu")

with function(*TYPES) as (_, m, i, *_):
    with raises(TypeError, "the body must return"):
        ax.update(lambda _: None, m, [i], **relaxed)
    with raises(ir.MLIRError, "has side effects"):
        ax.update(lambda _: ax.load(m, [i], **relaxed), m, [i], **relaxed)

with function() as (module,), raises(atomicx.CompileError, "empty block"):
    atomicx.compile(module, "cpu")

for source, target, words in [
    ("func.func @f( {", "cpu", "<module>:1:14: error: expected"),
    (b"ML\xefR\xff", "cpu", "error"),
    ("", "sm_90", "expected a gpu.module"),
    ("", "sm_9", "unknown target 'sm_9'"),
    ("gpu.module @m {}", None, "has no target"),
    (
        """gpu.module @m { gpu.func @k() kernel {
          llvm.call_intrinsic "llvm.amdgcn.s.barrier"() : () -> ()
          gpu.return } }""",
        "sm_90",
        "LLVM cannot go on",
    ),
]:
    with raises(atomicx.CompileError, words):
        _ = atomicx.compile(source, target).asm
