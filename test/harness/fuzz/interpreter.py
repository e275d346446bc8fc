"""Runs a random kernel in one serial order. Its floats are small integers, so all is exact."""

import itertools
from collections import Counter

import ml_dtypes
import numpy as np

from .. import inputs, oracle
from .nodes import SLOTS, Event, run_all


def trace(nodes, table, grid, block):
    """Every thread's events, with those before a barrier ahead of those after it."""
    events = []
    for number in range(grid):
        shared = {"table": table, "%block": number, "%all": grid * block, "%threads": block}
        phases = []
        for thread in range(block):
            steps = run_all(nodes, shared | {"%thread": thread, "%t": number * block + thread})
            phase = 0
            for step in itertools.takewhile(lambda step: step != "exit", steps):
                phase += step == "gpu.barrier"
                if isinstance(step, Event):
                    phases.append((phase, step))
        events += [event for _, event in sorted(phases, key=lambda pair: pair[0])]
    return events


def choose_operands(rng, buffer, events):
    """Floats are 1 or -1, or else 0 where one more might make a sum round."""
    type_ = buffer.type
    if not type_.is_float:
        return inputs.any_bits(rng, type_, SLOTS)
    values = rng.choice([-1, 1], SLOTS)
    room, used = 2 ** ml_dtypes.finfo(type_.dtype).nmant, Counter()
    for event in events:
        if event.buffer is buffer and (event.kind in ("add", "sub") or event.op == "update"):
            values[event.slot] *= used[event.place] < room
            used[event.place] += values[event.slot] != 0
    return values.astype(type_.dtype)[:, None]


def apply(events, memories, operands, threads):
    """Changes `memories`, and returns each thread's hash of what it saw."""
    seen = [0] * threads
    for event in events:
        type_, kind = event.buffer.type, event.kind
        cell = memories[event.buffer][event.place :][:1]
        old = 0 if event.op == "off" else int(cell.item())
        if event.op == "update":
            kind = "xor" if type_.size == 1 and not type_.is_float else "add"
        elif event.op in ("store", "write", "cmpxchg"):
            kind = "xchg"
        if event.op not in ("off", "load", "read"):
            cell[:] = oracle.apply(kind, type_, cell, operands[event.buffer][event.slot :][:1])
        if event.is_seen:
            seen[event.thread] = (seen[event.thread] * 31 + old) % 2**32
    return np.uint32(seen)
