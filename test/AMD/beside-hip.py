# REQUIRES: clang
# RUN: %python %s
"""No op has a compare-and-swap or a cache control that HIP C++ does without."""

import itertools

from harness import amd
from harness.case import kernel, module
from harness.sampling import sample
from harness.tools import call

TYPES = {"i8": "char", "i16": "short", "i32": "int", "i64": "long", "f32": "float", "f64": "double"}
SCOPES = {"subgroup": 2, "workgroup": 3, "device": 4, "system": 5}
ORDERS = {"relaxed": 0, "acquire": 2, "release": 3, "acq_rel": 4, "seq_cst": 5}
KINDS = {"add": "fetch_add", "sub": "fetch_sub", "xchg": "exchange"}
INTEGER_KINDS = {"and": "fetch_and", "or": "fetch_or", "xor": "fetch_xor", "maxs": "fetch_max"}
FLOAT_KINDS = {"minnum": "fetch_min", "maxnum": "fetch_max"}


def pairs(type_, scope, order):
    """The same op in atomicx and in HIP."""
    place = f"%m[%t] scope({scope}) order({order}) : {type_}, memref<?x{type_}>"
    tail = f"{ORDERS[order]}, {SCOPES[scope]})"
    for kind, name in (KINDS | (FLOAT_KINDS if "f" in type_ else INTEGER_KINDS)).items():
        yield f"%old = atomicx.rmw {kind} %v, {place}", f"v = __hip_atomic_{name}(p, v, {tail}"
    if order in ("relaxed", "acquire", "seq_cst"):
        yield f"%old = atomicx.load {place}", f"v = __hip_atomic_load(p, {tail}"
    if order in ("relaxed", "release", "seq_cst"):
        unchanged = f"%old = arith.bitcast %v : {type_} to {type_}"
        yield f"atomicx.store %v, {place}\n{unchanged}", f"__hip_atomic_store(p, v, {tail}"


ops = []
for type_, scope, order in itertools.product(TYPES, SCOPES, ["relaxed", "acq_rel", "seq_cst"]):
    for ours, theirs in pairs(type_, scope, order):
        name, memref = f"k{len(ops)}", f"memref<?x{type_}>"
        body = f"{ours}\nmemref.store %old, %out[%t] : {memref}"
        source = kernel(f"%m: {memref}, %out: {memref}, %v: {type_}", body, name)
        hip = f"""extern "C" __attribute__((global)) void {name}(T *m, T *out, T v) {{
          int t = __builtin_amdgcn_workitem_id_x();
          T *p = m + t;
          {theirs};
          out[t] = v;
        }}\n""".replace("T", TYPES[type_])
        ops.append((name, source, hip))

MODES = [
    ([], ["-fatomic-fine-grained-memory", "-fatomic-remote-memory"]),
    (["--assume-device-local"], []),
]
for part, (chip, (our_flags, their_flags)) in enumerate(itertools.product(amd.CHIPS, MODES)):
    names, kernels, hip = zip(*sample(ops, part, 3), strict=True)
    ours, _ = amd.compile_and_disassemble(module(*kernels), chip, *our_flags)
    command = ["clang", "-x", "hip", "-O2", f"--offload-arch={chip}", "--offload-device-only"]
    command += ["--no-gpu-bundle-output", "-nogpulib", "-nogpuinc", *their_flags, "-", "-o", "-"]
    theirs = amd.disassemble(call(*command, source="".join(hip))[0])
    fewer = 0
    for name, source in zip(names, kernels, strict=True):
        mine, other = ours[name], theirs[name]
        loops, other_loops = any(map(amd.is_cas, mine)), any(map(amd.is_cas, other))
        assert loops <= other_loops, (chip, our_flags, source)
        assert set(amd.cache_controls(mine)) <= set(amd.cache_controls(other)), (chip, source)
        fewer += loops < other_loops
    print(chip, *our_flags, f"{len(kernels)} ops; {fewer} avoid a loop that HIP has")
