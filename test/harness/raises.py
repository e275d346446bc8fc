"""Checks that something is refused, and in which words."""

import re
from contextlib import contextmanager


@contextmanager
def raises(type_, pattern):
    try:
        yield
    except type_ as error:
        assert re.search(pattern, str(error)), error
    else:
        raise AssertionError(f"nothing was raised for '{pattern}'")
