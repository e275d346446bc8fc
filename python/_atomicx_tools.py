"""Starts the tools that are in the package, without the time that importing it takes."""

import os
import sys
from pathlib import Path


def main() -> None:
    site = Path(__file__).parent
    # NVIDIA's ptxas, from PyPI.
    os.environ["PATH"] = f"{os.environ.get('PATH', '')}{os.pathsep}{site}/nvidia/cu13/bin"
    os.execv(site / "atomicx/_mlir_libs" / Path(sys.argv[0]).name, sys.argv)
