"""Holds a device's results against the manual, or against another device's."""

import struct

from .allowed import Allowed, allows, describe
from .probe import SLOT_BYTES

MOST_SHOWN = 3


def slots(results):
    return struct.unpack(f"<{len(results) // SLOT_BYTES}Q", results)


def place(probe, slot):
    column, index = divmod(slot, len(probe.rows))
    sources = [f"%{name}={bits:#x}" for name, bits in zip(probe.sources, probe.rows[index])]
    return " ".join([f"thread {index}", *sources[:6], f"gives %{list(probe.results)[column]}"])


def listing(probe, lines, word):
    if not lines:
        return []
    return [f"{probe.name}: {len(lines)} {word}", *(f"    {line}" for line in lines[:MOST_SHOWN])]


def wrong_results(probe, results):
    """Lines on the results that the manual does not allow."""
    lines = [
        f"{place(probe, slot)}={bits:#x}, and the manual {describe(expected)}"
        for slot, (expected, bits) in enumerate(zip(probe.expected(), slots(results)))
        if expected != bits and not allows(expected, bits)
    ]
    return listing(probe, lines, "wrong")


def differences(probe, first, second):
    """Lines on the results that differ, and how many more differ only as the manual allows."""
    if first == second:
        return [], 0
    lines, allowed = [], 0
    for slot, (expected, one, other) in enumerate(
        zip(probe.expected(), slots(first), slots(second))
    ):
        if one == other:
            continue
        if isinstance(expected, Allowed) and expected.holds(one) and expected.holds(other):
            allowed += 1
        else:
            values = f"{one:#x} and {other:#x}, and the manual {describe(expected)}"
            lines.append(f"{place(probe, slot)}={values}")
    return listing(probe, lines, "differ"), allowed
