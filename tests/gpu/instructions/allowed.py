"""An expected result is an integer, its bits, or an Allowed where the manual leaves room."""

from typing import Callable, NamedTuple


class Allowed(NamedTuple):
    text: str
    holds: Callable[[int], bool]


ANYTHING = Allowed("anything", lambda _: True)


def allows(expected, bits):
    return expected.holds(bits) if isinstance(expected, Allowed) else expected == bits


def describe(expected):
    return expected.text if isinstance(expected, Allowed) else hex(expected)


def one_of(*choices):
    return Allowed(
        " or ".join(map(describe, choices)),
        lambda bits: any(allows(choice, bits) for choice in choices),
    )


def between(least, most):
    return Allowed(f"{least:#x} to {most:#x}", lambda bits: least <= bits <= most)


def mask(width):
    return (1 << width) - 1


def signed(bits, width):
    bits &= mask(width)
    return bits - (bits >> (width - 1) << width)


def unpack(bits, width, count):
    """The fields of a register, lowest first."""
    return [bits >> (width * index) & mask(width) for index in range(count)]


def pack(fields, width):
    """The register that holds these expected fields, lowest first."""
    if not any(isinstance(field, Allowed) for field in fields):
        return sum((field & mask(width)) << (width * index) for index, field in enumerate(fields))
    return Allowed(
        f"[{', '.join(map(describe, fields))}]",
        lambda bits: all(map(allows, fields, unpack(bits, width, len(fields)))),
    )
