"""The inputs of probes: edge values of each kind of operand, and seeded random ones."""

import functools
import itertools
import random
import re
from typing import Callable, NamedTuple

from .allowed import mask, pack, signed
from .floats import FORMATS

ROWS_A_BLOCK = 64
MOST_EDGE_ROWS = 1024
RANDOM_ROWS = 128


class Kind(NamedTuple):
    register: str
    edges: list
    draw: Callable[[random.Random], int]


def width_of(type_name):
    """In bits, for a PTX type such as `s8`, `bf16x2` or `pred`."""
    if type_name == "pred":
        return 1
    element, _, count = type_name.partition("x")
    is_float = element in FORMATS and element != "tf32"
    width = FORMATS[element].width if is_float else int(re.search(r"\d+", element)[0])
    return width * int(count or 1)


def range_of(type_name):
    width = width_of(type_name)
    return (-1 << (width - 1), mask(width - 1)) if type_name[0] == "s" else (0, mask(width))


def clamp(value, type_name):
    least, most = range_of(type_name)
    return max(least, min(value, most))


def as_type(bits, type_name):
    """The number that the low bits are, as an integer type."""
    width = width_of(type_name)
    return signed(bits, width) if type_name[0] == "s" else bits & mask(width)


def distinct(values):
    return list(dict.fromkeys(values))


def integers(width, more_edges=()):
    top, half = 1 << (width - 1), 1 << (width // 2)
    edges = [0, 1, 2, 7, -1, -2, top, top - 1, top + 1, half, half - 1, -half, mask(width) // 3]

    def draw(chance):
        magnitude = chance.getrandbits(chance.choice([width, chance.randint(1, width)]))
        return chance.choice([magnitude, -magnitude]) & mask(width)

    edges = distinct(edge & mask(width) for edge in [*edges, *more_edges])
    return Kind(f"b{max(width, 16)}", edges, draw)


def integers_to_convert(width):
    """With the limits of each narrower type, and the ties of each float format."""
    limits = [(1 << bits) + step for bits in (7, 8, 15, 16, 31, 32) for step in (-1, 0, 1)]
    ties = [
        (((1 << precision + 1) + odd) << scale) + step
        for precision in (7, 10, 23, 52)
        for odd in (1, 3)
        for scale in (0, max(width - precision - 3, 0))
        for step in (-1, 0, 1)
    ]
    edges = [*limits, *ties, 65504, 65519, 65520]
    return integers(width, edges + [-edge for edge in edges])


def floats(name, more_edges=()):
    form = FORMATS[name]
    magnitudes = [0, 1, form.least_normal - 1, form.least_normal, form.one - 1, form.one]
    magnitudes += [form.one + 1, form.greatest, form.infinity, form.encode(0.5), form.encode(3.0)]
    magnitudes += [form.encode(form.ulp(1.0) / 2), *more_edges]
    nans = [form.canonical_nan, form.infinity + 1, mask(form.width)]
    edges = [sign | magnitude for magnitude in magnitudes for sign in (0, form.sign)]

    def draw(chance):
        if chance.random() < 0.25:
            return chance.getrandbits(form.width)
        # Few bits and close exponents make ties and cancellation common.
        fraction = chance.getrandbits(form.fraction_bits)
        fraction &= -1 << chance.choice([0, chance.randrange(form.fraction_bits)])
        exponent = form.one + (chance.randint(-6, 6) << form.fraction_bits)
        return chance.choice([0, form.sign]) | exponent | fraction

    register = name if name in ("f32", "f64") else f"b{form.width}"
    return Kind(register, distinct(edges + nans), draw)


def floats_to_convert(name):
    """With the neighbours of each integer type's limits, and of each narrower format's ties."""
    form = FORMATS[name]
    values = [0.5, 1.5, 2.5, 127.5, 128.5, 255.5, 32767.5, 65535.5, 2.0**23 - 0.5, 2.0**52 - 0.5]
    values += [2.0**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64)]
    for other in FORMATS.values():
        if other is not FORMATS["f64"]:
            for bits in (0, 1, other.least_normal - 1, other.one, other.one + 1, other.greatest):
                value = other.decode(bits)
                values.append(value + other.ulp(value or other.decode(1)) / 2)
    around = [form.encode(value) + step for value in values for step in (-1, 0, 1)]
    return floats(name, [bits for bits in around if bits >= 0])


def pairs(kind, width):
    others = random.Random(width).sample(kind.edges, len(kind.edges))
    edges = [pack(pair, width) for pair in zip(kind.edges, others)]
    return Kind(
        f"b{2 * width}", edges, lambda chance: pack([kind.draw(chance), kind.draw(chance)], width)
    )


def small(edges, least, most):
    edges = [edge & mask(32) for edge in edges]
    return Kind("b32", edges, lambda chance: chance.randint(least, most) & mask(32))


KINDS = {
    "pred": Kind("pred", [0, 1], lambda chance: chance.getrandbits(1)),
    "shift": small([0, 1, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 260, -1], 0, 70),
    "lane": small([0, 1, 15, 16, 30, 31], 0, 31),
    "signed count": small([0, 1, 2, -1, -2, 32, -32, 33], -12, 12),
    "byte": Kind("b16", list(range(256)), lambda chance: chance.getrandbits(8)),
}
for _width in (8, 16, 32, 64):
    for _letter in "bus":
        KINDS[f"{_letter}{_width}"] = integers(_width)
        KINDS[f"{_letter}{_width} to convert"] = integers_to_convert(_width)
for _name in ("f16", "bf16", "f32", "f64"):
    KINDS[_name] = floats(_name)
    KINDS[f"{_name} to convert"] = floats_to_convert(_name)
for _name in ("f16", "bf16", "u16", "s16", "f16 to convert"):
    KINDS[_name.replace("16", "16x2")] = pairs(KINDS[_name], 16)
KINDS["fp8x2"] = pairs(KINDS["byte"], 8)


@functools.lru_cache(maxsize=None)
def rows_of(*kind_names):
    """Each combination of edge values, or a sample if there are too many; and random rows."""
    chance = random.Random(" ".join(kind_names))
    kinds = [KINDS[name] for name in kind_names]
    rows = list(itertools.islice(itertools.product(*(k.edges for k in kinds)), MOST_EDGE_ROWS + 1))
    if len(rows) > MOST_EDGE_ROWS:
        rows = [tuple(chance.choice(k.edges) for k in kinds) for _ in range(MOST_EDGE_ROWS)]
    count = RANDOM_ROWS + -len(rows) % ROWS_A_BLOCK
    rows += [tuple(kind.draw(chance) for kind in kinds) for _ in range(count)]
    chance.shuffle(rows)
    return rows


def random_rows(seed, count, *widths):
    chance = random.Random(seed)
    return [tuple(chance.getrandbits(width) for width in widths) for _ in range(count)]
