"""Checks a metallib against what Apple's own compiler writes.

This is written from the format, apart from the code that makes it. To check other files:
    python -m harness.metal FILE...
"""

import hashlib
import re
import struct
import subprocess
import sys
from pathlib import Path

from .tools import ToolRunner, compile_source

# For each minor version of AIR: macOS, the language, and the container's patch version.
VERSIONS = {7: (15, (3, 2), 8), 8: (26, (4, 0), 9), 9: (27, (4, 1), 9)}
LAYOUT = (
    "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-"
    "v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-"
    "v512:512:512-v1024:1024:1024-n8:16:32"
)
LIMITS = {
    "device_buffers": 31,
    "constant_buffers": 31,
    "threadgroup_buffers": 31,
    "textures": 128,
    "read_write_textures": 8,
    "samplers": 16,
}
UNARY = "acosh asinh atan atanh ceil cos cosh exp2 fabs floor log log10 log2 rint sin sinh sqrt tan"
OPCODES = """add alloca and ashr bitcast br call extractelement fadd fcmp fdiv fmul fneg fptosi
    fptoui fsub getelementptr icmp load lshr mul or phi ptrtoint ret sdiv select sext shl sitofp
    srem store sub trunc udiv uitofp urem xor zext"""


def signatures(air):
    """The result and the parameters of each intrinsic."""
    tail = ["i32", "i32", "i1"] if air >= 9 else ["i32", "i1"]
    barrier = ["void", "i32", "i32"] + ["i32"] * (air >= 9)
    table = {
        "atomic.fence": ["void", "i32", "i32", "i32"],
        "wg.barrier": barrier,
        "simdgroup.barrier": barrier,
        "simd_active_threads_mask.i64": ["i64"],
        "simd_ballot.i64": ["i64", "i1"],
        "simd_shuffle.u.i32": ["i32", "i32", "i16"],
        "popcount.i32": ["i32", "i32"],
        "clz.i32": ["i32", "i32", "i1"],
        "atan2.f32": ["float"] * 3,
        "pow.f32": ["float"] * 3,
        "fma.f32": ["float"] * 4,
        **{f"{name}.f32": ["float"] * 2 for name in UNARY.split()},
    }
    for type_ in ["i8", "i16", "i32"]:
        pointer = f"{type_} addrspace(1)*"
        table[f"load.device_coherent.{type_}.p1{type_}"] = [type_, pointer]
        table[f"store.device_coherent.{type_}.p1{type_}"] = ["void", type_, pointer]
    for space, number in [("global", 1), ("local", 3)]:
        word, real, wide = (f"{type_} addrspace({number})*" for type_ in ["i32", "float", "i64"])
        ops = {
            "load.i32": ["i32", word],
            "store.i32": ["void", word, "i32"],
            "xchg.i32": ["i32", word, "i32"],
            "cmpxchg.weak.i32": ["i32", word, "i32*", "i32", "i32"],
        }
        for name in ["add", "sub", "min", "max", "and", "or", "xor"]:
            ops |= {f"{name}.{sign}.i32": ["i32", word, "i32"] for sign in "su"}
        if space == "global" or air >= 9:
            ops |= {f"{name}.f32": ["float", real, "float"] for name in ["add", "sub"]}
        if space == "global":
            ops |= {f"{name}.u.i64": ["void", wide, "i64"] for name in ["min", "max"]}
        table |= {f"atomic.{space}.{name}": [*types, "i32", *tail] for name, types in ops.items()}
    return table


def _read_tags(data, at):
    tags = {}
    while (name := data[at : at + 4].decode()) != "ENDT":
        (size,) = struct.unpack_from("<H", data, at + 4)
        tags[name] = data[at + 6 : at + 6 + size]
        at += 6 + size
    return tags, at + 4


def read_container(data):
    """Yields each function's name, minor version of AIR, and bitcode."""
    magic, major, minor, patch, kind, platform, macos, size = struct.unpack_from(
        "<4s3H2BHxxQ", data
    )
    assert (magic, major, minor, kind, size) == (b"MTLB", 0x8001, 2, 0, len(data))
    start, list_size, *sections = struct.unpack_from("<8Q", data, 24)
    public, public_size, private, private_size, modules, modules_size = sections
    assert start == 88 and public + public_size == private and private + private_size == modules
    assert modules + modules_size <= size

    at, functions = start + 4, []
    for _ in range(*struct.unpack_from("<I", data, start)):
        tags, end = _read_tags(data, at + 4)
        assert struct.unpack_from("<I", data, at) == (end - at,)
        at = end
        functions.append(tags)
    assert at == start + 4 + list_size
    assert at == public or _read_tags(data, at)[1] == public

    for tags in functions:
        *metadata, offset = struct.unpack("<3Q", tags["OFFT"])
        for section, place in zip([public, private], metadata, strict=True):
            assert _read_tags(data, section + place + 4)[1] <= modules
        module = data[modules + offset :][: int.from_bytes(tags["MDSZ"], "little")]
        assert tags["HASH"] == hashlib.sha256(module).digest() and len(module) % 16 == 0
        *wrapper, length, cpu = struct.unpack_from("<5I", module)
        assert (*wrapper, cpu) == (0x0B17C0DE, 0, 20, 0xFFFFFFFF) and 20 + length <= len(module)
        air_major, air, *language = struct.unpack("<4H", tags["VERS"])
        assert air_major == 2 and tags["TYPE"] == b"\2" and tags["NAME"].endswith(b"\0")
        if air in VERSIONS:
            assert (macos, tuple(language), patch, platform) == (*VERSIONS[air], 0x81)
        yield tags["NAME"][:-1].decode(), air, module


def _split(operands):
    return [each.strip() for each in re.findall(r"(?:[^,(]|\((?:[^()]|\([^()]*\))*\))+", operands)]


def _check_calls(text, air, is_ours):
    known = signatures(air)
    for result, name, parameters in re.findall(r"^declare (.+?) @([\w.]+)\((.*)\)", text, re.M):
        if is_ours or name.startswith("air.atomic."):
            types = [each.replace(" nocapture", "") for each in _split(parameters)]
            assert known.get(name.removeprefix("air.")) == [result, *types], name
    for space, name, operands in re.findall(r"call .* @air\.atomic\.(\w+)\.(\S+?)\((.*)\)", text):
        *rest, volatile = (each.split()[-1] for each in _split(operands))
        flags = rest.pop() if air >= 9 else "0"
        scope, orders = rest.pop(), rest[-2 if "cmpxchg" in name else -1 :]
        assert (volatile, scope) == ("true", "2" if space == "global" else "1"), name
        assert set(orders) <= set("02345" if air >= 9 else "0"), name
        assert flags == ("0" if orders[0] == "0" else "3"), name
    for order, scope in re.findall(
        r"call .* @air\.atomic\.fence\(i32 \d, i32 (\d), i32 (\d)", text
    ):
        assert order in ("2345" if air >= 9 else "05") and scope in "0124"


def _check_metadata(text, name, air):
    nodes = dict(re.findall(r"^!([\w.]+) = !\{(.*)\}$", text, re.M))

    def children(key):
        return [nodes[child] for child in re.findall(r"!(\d+)", nodes[key])]

    assert children("air.version") == [f"i32 2, i32 {air}, i32 0"]
    flags = children("llvm.module.flags")
    assert flags[0].startswith('i32 2, !"SDK Version", [2 x i32]')
    assert 'i32 1, !"wchar_size", i32 4' in flags and children("llvm.ident")
    assert '!"air.compile.denorms_disable"' in children("air.compile_options")
    if air in VERSIONS:
        macos, (major, minor), _ = VERSIONS[air]
        assert re.search(rf'target triple = "air64(_v2{air})?-apple-macosx{macos}.0.0"', text)
        assert children("air.language_version") == [f'!"Metal", i32 {major}, i32 {minor}, i32 0']
        assert 'i32 7, !"frame-pointer", i32 2' in flags
        assert all(f'i32 7, !"air.max_{key}", i32 {n}' in flags for key, n in LIMITS.items())

    (kernel,) = children("air.kernel")
    types, empty, arguments = re.fullmatch(
        rf"void \((.*)\)\* @{name}, !(\d+), !(\d+)", kernel
    ).groups()
    assert nodes[empty] == ""
    for index, (type_, node) in enumerate(zip(_split(types), children(arguments), strict=True)):
        assert node.startswith(f"i32 {index}, "), node
        assert re.search(r'!"air.arg_type_name", !"[^"]+", !"air.arg_name", !"\w+"', node), node
        if space := re.search(r"addrspace\((\d)\)\*$", type_):
            assert re.search(
                r'!"air.buffer", (!"air.buffer_size", i32 \d+, )?!"air.location_index", i32 \d+, '
                rf'i32 1, !"air.read(_write)?", (!"air.address_space", i32 {space[1]}, )'
                + "?" * (air not in VERSIONS)
                + r'.*!"air.arg_type_size", i32 \d+, !"air.arg_type_align_size", i32 \d+',
                node,
            ), node
        else:
            lanes = re.match(r"<(\d) x", type_)
            assert re.search(
                rf'!"air.(thread|simdgroup)\w+", .*"u\w+{lanes[1] if lanes else ""}"', node
            )


def _check_constructs(text):
    """Apple's compiler writes more, but has no trouble with these."""
    opcodes = set(re.findall(r"^  (?:%\S+ = )?(\w+)", text, re.M))
    assert opcodes <= set(OPCODES.split()), opcodes - set(OPCODES.split())
    code = "\n".join(line for line in text.splitlines() if line.startswith("  "))
    assert not re.search(r"\b(double|poison|atomic (i|f)\w+|i(?!(1|8|16|32|64)\b)\d+)\b", code)
    for body in text.split("\ndefine ")[1:]:
        offsets = dict(re.findall(r"(%\S+) = getelementptr i8, [^,]* (%\S+),", body))
        assert not offsets.keys() & offsets.values(), "a chain of byte offsets"
        if "air.atomic.local" in body:
            assert not re.search(r"(load|store) i\d+[^,]*, i\d+ addrspace\(3\)", body)


def check(data, is_ours=True):
    """Returns the disassembly of each function."""
    texts = {}
    for name, air, module in read_container(data):
        # LLVM 14 shows pointers as they are stored, so the signatures also check that.
        command = ["llvm-dis-14", "-o", "-"]
        text = subprocess.run(
            command, input=module, capture_output=True, check=True
        ).stdout.decode()
        assert f'target datalayout = "{LAYOUT}"' in text
        _check_metadata(text, name, air)
        _check_calls(text, air, is_ours)
        if is_ours:
            _check_constructs(text)
        texts[name] = text
    return texts


class CheckingRunner(ToolRunner):
    """Checks the metallib of each case, and then simulates it."""

    def __call__(self, case):
        flags = [flag for flag in self.flags + case.flags if not flag.startswith("--dynamic")]
        check(compile_source(case.source, self.target, *flags)[0])
        return super().__call__(case)


if __name__ == "__main__":
    for path in sys.argv[1:]:
        print(f"{path}: {len(check(Path(path).read_bytes(), is_ours=False))} functions pass")
