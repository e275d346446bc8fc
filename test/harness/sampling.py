"""Picks the part of a long list that a default run checks."""

import os
import random


def sample(items, part, parts, traits=lambda _: ()):
    """One of `parts` seeded parts of the items, or all of them if ATOMICX_FULL_TESTS is set.

    Together the parts hold every item, so targets that run much the same code take different
    ones. `part` counts from 1, and wraps around. A part that would miss one of the items'
    `traits` also gets an item that has it.
    """
    if parts == 1 or os.environ.get("ATOMICX_FULL_TESTS"):
        return items
    items = list(items)
    order = random.Random(0).sample(range(len(items)), len(items))
    chosen = set(order[(part - 1) % parts :: parts])
    covered = {trait for index in chosen for trait in traits(items[index])}
    for index in order:
        if not covered.issuperset(traits(items[index])):
            chosen.add(index)
            covered.update(traits(items[index]))
    return [items[index] for index in sorted(chosen)]
