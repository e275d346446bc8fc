"""Calls the atomicx tools, which must be on the PATH."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .case import array_of


class ToolError(Exception):
    """A tool refused its input. The text is what it printed."""


def call(*command, source=None):
    result = subprocess.run(
        [str(word) for word in command],
        input=source and source.encode(),
        capture_output=True,
        check=False,
        timeout=300,
    )
    message = result.stderr.decode(errors="replace")
    assert result.returncode >= 0, f"{command[0]} crashed:\n{message}"
    if result.returncode != 0:
        raise ToolError(message)
    return result.stdout, message


def compile_source(source, target, *flags):
    """Returns the output and the remarks."""
    return call(
        "atomicx-compile", "-", f"--target={target}", "--verify-each", *flags, source=source
    )


@dataclass
class ToolRunner:
    """Runs cases through `atomicx-run`: in the simulator if there is a seed."""

    target: str
    flags: list[str]
    seed: int | None
    program: str = "atomicx-run"
    statistics: dict | None = None

    def __call__(self, case):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            command = [self.program, "-", f"--target={self.target}", "--verify-each", *self.flags]
            command += [f"--grid={case.grid}", f"--block={case.block}", *case.flags]
            command += ["--kernel=k"] * (case.source.count("gpu.func") > 1)
            if self.seed is not None:
                command += ["--simulate", f"--seed={self.seed}"]
                command += [f"--stats={folder}/stats.json"]
            outputs = []
            for index, argument in enumerate(case.arguments):
                if (array := array_of(argument)) is None:
                    command.append(f"--arg={argument}")
                    continue
                outputs.append(folder / f"arg{index}.npy")
                np.save(outputs[-1], array)
                command.append(f"--arg={outputs[-1]}")
            call(*command, f"--out-dir={folder}", source=case.source)
            if self.seed is not None:
                self.statistics = json.loads((folder / "stats.json").read_text())
            return [np.load(path) for path in outputs]
