"""Indices from real data, which is fetched at run time."""

import io
import os
import re
import subprocess
import tarfile
import tempfile
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ..distributions import Array
from .case import Pattern

_TEXT_PACKAGE = "python3.11-doc"
_TOKENIZER = "openai-community/gpt2"
_VOCABULARY = 50_257


class UnavailableError(Exception):
    """This machine cannot get the data."""


def _output(*command: str | Path, folder: str | None = None) -> bytes:
    try:
        return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
    except OSError as error:
        raise UnavailableError(f"cannot run {command[0]}: {error}") from error
    except subprocess.CalledProcessError as error:
        raise UnavailableError(f"{command[0]}: {error.stderr.decode().strip()}") from error


def _manual_pages() -> list[str]:
    """Python's documentation, without its indentation and the rules under its headings."""
    with tempfile.TemporaryDirectory() as folder:
        _output("apt-get", "download", _TEXT_PACKAGE, folder=folder)
        archive = _output("dpkg-deb", "--fsys-tarfile", next(Path(folder).glob("*.deb")))
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        files = [tar.extractfile(member) for member in tar if member.name.endswith(".rst.txt")]
        return [re.sub(r"(\s|[-=]{4,})+", " ", file.read().decode()) for file in files if file]


def _tokenize() -> Array:
    try:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_pretrained(_TOKENIZER).compile()
    except Exception as error:
        raise UnavailableError(f"cannot load the tokenizer of {_TOKENIZER}: {error}") from error
    return np.concatenate([np.array(tokenizer.encode(page).ids) for page in _manual_pages()])


def tokens(_: Generator) -> Pattern:
    """GPT-2's token ids for Python's documentation."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = cache / "atomicx" / "benchmark" / f"{_TEXT_PACKAGE}-gpt2.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}.npy")
        np.save(unfinished, _tokenize().astype(np.uint16))
        unfinished.replace(path)
    return Pattern((np.load(path),), (_VOCABULARY,))


def debian_dependencies(_: Generator) -> Pattern:
    """Each package sends a message to those it depends on or recommends, in apt's order."""
    numbers: dict[bytes, int] = {}
    edges = []
    sender = 0
    pattern = rb"^(Package|Pre-Depends|Depends|Recommends): (.*)"
    for field, text in re.findall(pattern, _output("apt-cache", "dumpavail"), re.MULTILINE):
        if field == b"Package":
            sender = numbers.setdefault(text, len(numbers))
        else:
            edges += [(sender, name) for name in re.findall(rb"(?:^|[,|] )([^\s,:]+)", text)]
    # A name that no package has is virtual, or from another archive.
    known = [(sender, numbers[name]) for sender, name in edges if name in numbers]
    if not known:
        raise UnavailableError("apt has no package lists; run apt-get update")
    senders, receivers = np.array(known).T
    return Pattern((receivers,), (len(numbers),), senders)
