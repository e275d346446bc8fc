# REQUIRES: numpy, ptxas
# RUN: %python %s
"""The forms of workgroup memory, kernels and vector ops that users bring."""

import numpy as np

from harness.case import Case, kernel, module
from harness.tools import ToolRunner, compile_source


def run(body, *flags, header="", functions="", workgroup=""):
    """Runs one thread, which leaves the i32 %result. %one is 1, but not a constant."""
    body += "\nmemref.store %result, %out[] : memref<i32>"
    function = kernel("%out: memref<i32>, %one: index", body, workgroup=workgroup)
    source = module(functions, function.replace("kernel {", f"kernel {header} {{"))
    assert compile_source(source, "sm_90")[0].startswith(b"\x7fELF")
    case = Case("", source, [np.zeros((), "i4"), np.int64(1)], None, flags=list(flags))
    return ToolRunner("sm_90", [], seed=0)(case)[0], source


SHARED = "#gpu.address_space<workgroup>"
result, source = run(
    f"""%c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %five = arith.constant 5 : i8
    %two = arith.constant 2 : i8
    %w = gpu.dynamic_shared_memory : memref<?xi8, {SHARED}>
    memref.store %five, %w[%c1] : memref<?xi8, {SHARED}>
    memref.store %two, %w[%one] : memref<?xi8, {SHARED}>
    %read = memref.load %w[%c1] : memref<?xi8, {SHARED}>
    atomicx.store %read, %w[%c4] scope(workgroup) order(relaxed) : i8, memref<?xi8, {SHARED}>
    %last = memref.load %w[%c4] : memref<?xi8, {SHARED}>
    %result = arith.extui %last : i8 to i32""",
    "--dynamic-workgroup-memory=5",
)
assert result == 2
assert b".extern .shared" in compile_source(source, "sm_90", "--emit=asm")[0]

seven = "%result = arith.constant 7 : i32"
assert run(seven, header='attributes {sym_visibility = "private"}')[0] == 7

MATRIX = """%x = arith.index_cast %one : index to i32
%ones = vector.broadcast %x : i32 to vector<2x2xi32>
%steps = arith.constant dense<[[0, 1], [2, 3]]> : vector<2x2xi32>
%m = arith.addi %ones, %steps : vector<2x2xi32>
%row = vector.extract %m[1] : vector<2xi32> from vector<2x2xi32>
%zero = arith.constant 0 : i32
"""
CORNER = "\n%result = vector.extract %r[0, 1] : i32 from vector<2x2xi32>"
for expected, body in [
    (10, "%result = vector.multi_reduction <add>, %m, %zero [0, 1] : vector<2x2xi32> to i32"),
    (3, "%r = vector.transpose %m, [1, 0] : vector<2x2xi32> to vector<2x2xi32>" + CORNER),
    (12, "%r = vector.outerproduct %row, %row : vector<2xi32>, vector<2xi32>" + CORNER),
    (
        3,
        """%r, %sums = vector.scan <add>, %m, %row {inclusive = true, reduction_dim = 1}
        : vector<2x2xi32>, vector<2xi32>"""
        + CORNER,
    ),
    (
        25,
        """%result = vector.contract {indexing_maps = [affine_map<(i) -> (i)>,
        affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
        %row, %row, %zero : vector<2xi32>, vector<2xi32> into i32""",
    ),
    (
        32,
        """%f = arith.sitofp %row : vector<2xi32> to vector<2xf8E4M3FN>
        %g = vector.fma %f, %f, %f : vector<2xf8E4M3FN>
        %sum = vector.reduction <add>, %g : vector<2xf8E4M3FN> into f8E4M3FN
        %result = arith.fptosi %sum : f8E4M3FN to i32""",
    ),
    (
        -(2**31) + 0x8001,
        """%c = complex.bitcast %x : i32 to complex<f16>
        %n = complex.neg %c : complex<f16>
        %result = complex.bitcast %n : complex<f16> to i32""",
    ),
]:
    assert run(MATRIX + body)[0] == expected, body
