"""Reads NVIDIA's machine code."""

import re
import tempfile
from pathlib import Path

from .tools import call

ATOMIC = re.compile(r"\b(ATOM[GS]?|REDG?)\.\S+")


def disassemble(cubin):
    """Maps each kernel's name to its labels and instructions."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernels.cubin")
        path.write_bytes(cubin)
        listing, _ = call("nvdisasm", "--print-code", path)
    pieces = re.split(r"^\.text\.(\w+):$", listing.decode(), flags=re.MULTILINE)
    line = re.compile(r"^(?:(\.L_\w+:)|\s+/\*\w+\*/\s+(.*?)\s*;)", re.MULTILINE)
    return {
        name: [label or instruction for label, instruction in line.findall(text)]
        for name, text in zip(pieces[1::2], pieces[2::2], strict=True)
    }


def atomics(code):
    return [found[0] for line in code if (found := ATOMIC.search(line))]


def can_avoid_cas(code):
    """Whether some path from the entry runs an atomic and exits with no CAS."""
    pending, seen = [(0, False)], set()
    while pending:
        at, updated = state = pending.pop()
        if state in seen or at >= len(code):
            continue
        seen.add(state)
        line = code[at]
        conditional = bool(re.match(r"@|BRA\S* !?U?P|BRA\.DIV", line))
        if "EXIT" in line and updated:
            return True
        if target := re.search(r"BRA.*`\((\.L_\w+)\)", line):
            pending.append((code.index(target[1] + ":"), updated))
        if "CAS" in line and not conditional:
            continue
        if conditional or not (target or "EXIT" in line):
            pending.append((at + 1, updated or ("CAS" not in line and bool(ATOMIC.search(line)))))
    return False
