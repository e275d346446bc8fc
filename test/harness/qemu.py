"""Runs cases as AArch64 programs under qemu, on real threads."""

import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from .case import Pointer, array_of
from .cubins import descriptor, kernel_name
from .tools import call, compile_source

ROOT = Path(__file__).resolve().parents[2]
CLANG = ["clang", "--target=aarch64-linux-gnu", "-O1", f"-I{ROOT}/include", "-fuse-ld=lld"]


class QemuRunner:
    def __init__(self, target, flags):
        self.target, self.flags = target, flags
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        for source in [ROOT / "test/harness/launch.c", ROOT / "lib/Runtime/HostLaunch.c"]:
            call(*CLANG, "-c", source, "-o", self.folder / f"{source.stem}.o")

    def __call__(self, case):
        code, _ = compile_source(case.source, self.target, *self.flags, *case.flags)
        (self.folder / "kernel.o").write_bytes(code)
        program = self.folder / "program"
        entry = f"-Wl,--defsym=entry={kernel_name(case.source)}_entry"
        call(*CLANG, "-static", *self.folder.glob("*.o"), entry, "-lm", "-o", program)

        arrays, request = [], b""
        for argument in case.arguments:
            if (array := array_of(argument)) is None:
                request += struct.pack("<q8sq", -1, argument.tobytes(), 0)
                continue
            pointer = struct.pack("<3q", len(arrays), 0, array.nbytes)
            request += pointer + array.tobytes()
            arrays.append(array)
            if not isinstance(argument, Pointer):
                rest = descriptor(0, array.shape)[2:]
                request += pointer + b"".join(struct.pack("<3q", -1, word, 0) for word in rest)

        command = ["qemu-aarch64", program, str(case.grid), str(case.block)]
        reply = subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True).stdout
        offsets = np.cumsum([0, *(array.nbytes for array in arrays)])
        return [
            np.frombuffer(reply, array.dtype, array.size, offset).reshape(array.shape).copy()
            for array, offset in zip(arrays, offsets, strict=False)
        ]
