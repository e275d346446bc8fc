"""The exceptions of compiling and launching."""

import re

# The compiler's messages name the options as the tools spell them.
_OPTION = re.compile(r"--(simulate|block|grid|kernel|max-steps|workgroup-budget|import-as)\b")


def respell(message: str) -> str:
    message = message.replace("<unknown>:0: error: ", "").replace("--emit=asm", ".asm")
    return _OPTION.sub(lambda match: match[1].replace("-", "_"), message)


class Error(Exception):
    """The base of this package's exceptions."""

    def __init__(self, message: str) -> None:
        super().__init__(respell(message))


class CompileError(Error):
    """The module is not valid, or the target cannot do it. The message has the location."""


class ArgumentError(Error, TypeError, ValueError):
    """A launch or a call was refused before it started. No array has changed."""


class LaunchError(Error, RuntimeError):
    """There is no device, or the kernel failed on it or in the simulator."""


class BoundsError(LaunchError, IndexError):
    """A scatter met an index that is out of bounds. On the host, its destination is unchanged."""


class RangeError(LaunchError, OverflowError):
    """A minimum or maximum got an integer that its destination cannot hold."""
