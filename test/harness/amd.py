"""Reads AMD's machine code."""

import re
import tempfile
from pathlib import Path

from .tools import call, compile_source

CHIPS = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"]
CACHE_CONTROL = re.compile(r"(buffer|global)_(wb|inv|gl\d_inv)")
ATOMIC = re.compile(r"(global|flat)_atomic|ds_(add|pk_add|sub|min|max|and|or|xor|inc|dec|\w+xchg)")


def is_cas(instruction):
    return "cmpswap" in instruction or "cmpst" in instruction


def disassemble(hsaco):
    """Maps each function's name to its labels and instructions."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernels.hsaco")
        path.write_bytes(hsaco)
        flags = ["--disassemble", "--symbolize-operands", "--no-leading-addr"]
        listing, _ = call("llvm-objdump", *flags, path)
    functions, code = {}, []
    for line in listing.decode().splitlines():
        if label := re.fullmatch(r"<(\w+)>:", line):
            if re.fullmatch(r"L\d+", label[1]):
                code.append(f"{label[1]}:")
            else:
                code = functions[label[1]] = []
        elif line.startswith("\t"):
            code.append(line.split("//")[0].strip())
    return functions


def compile_and_disassemble(source, chip, *flags):
    """Returns the functions and the remarks."""
    hsaco, remarks = compile_source(source, chip, "--explain", *flags)
    return disassemble(hsaco), re.findall(r"remark: (.*)", remarks)


def cache_controls(code):
    return [line for line in code if CACHE_CONTROL.match(line)]


def can_avoid_cas(code):
    """Whether there is an atomic instruction beside any compare-and-swap."""
    return any(ATOMIC.match(line) and not is_cas(line) for line in code)
