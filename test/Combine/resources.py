# REQUIRES: numpy, ptxas
# RUN: %python %s %t
"""No example spills, or has too many registers for a block of 1,024 threads."""

import re
import sys
from pathlib import Path

from harness.examples import EXAMPLES
from harness.tools import call, compile_source

ptx = Path(sys.argv[1])
for example in EXAMPLES.glob("*.mlir"):
    for target in ["sm_75", "sm_90", "sm_120"]:
        ptx.write_bytes(compile_source(example.read_text(), target, "--emit=asm")[0])
        _, report = call("ptxas", "-v", "--gpu-name", target, ptx, "-o", f"{ptx}.cubin")
        assert "0 bytes stack frame, 0 bytes spill stores" in report, (example, report)
        assert int(re.search(r"Used (\d+) registers", report)[1]) <= 64, (example, report)
