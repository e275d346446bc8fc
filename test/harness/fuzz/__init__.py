"""Random valid kernels, with one result that an interpreter knows.

Each buffer has a discipline that keeps it so: every thread has elements of its own, or all
contribute with one kind, or a block does and looks at its totals between barriers.
"""

from .generator import cases

__all__ = ["cases"]
