"""Upstream's bindings import this, and give every new Context these dialects."""

from ._atomicx import register_dialects

__all__ = ["register_dialects"]
