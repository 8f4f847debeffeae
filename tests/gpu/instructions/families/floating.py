"""Floating-point arithmetic that is rounded exactly, in each format and in pairs."""

import functools
import math
import random

from .. import floats
from ..allowed import one_of
from ..floats import FORMATS, ROUNDINGS
from ..lanewise import elementwise, lanewise
from ..probe import combinations, spell
from ..values import KINDS, rows_of

HALVES = ["f16", "f16x2"]
BFLOATS = ["bf16", "bf16x2"]
FTZ, SAT = ["", "ftz"], ["", "sat"]


def fused(rounding, a, b, c):
    return floats.add(floats.multiply(a, b), c, rounding)


# Each operation's number of sources, and its exact result.
OPERATIONS = {
    "add": (2, lambda rounding, a, b: floats.add(a, b, rounding)),
    "sub": (2, lambda rounding, a, b: floats.add(a, -b, rounding)),
    "mul": (2, lambda _, a, b: floats.multiply(a, b)),
    "div": (2, lambda _, a, b: floats.divide(a, b)),
    "rcp": (1, lambda _, a: floats.divide(1.0, a)),
    "sqrt": (1, lambda _, a: floats.square_root(a)),
    "fma": (3, fused),
    "mad": (3, fused),
}


@functools.lru_cache(maxsize=None)
def rows_to_fuse(type_name):
    """With sums that cancel, and with ties that only a tiny addend breaks.

    Rounding twice gets both wrong, even through a wider format.
    """
    rows = rows_of(type_name, type_name, type_name)
    if type_name not in FORMATS:
        return rows
    form, draw, chance = FORMATS[type_name], KINDS[type_name].draw, random.Random(type_name)
    more = []
    while len(more) < 128:
        a, b = draw(chance), draw(chance)
        product = floats.multiply(form.decode(a), form.decode(b))
        if not floats.is_nan(product):
            more.append((a, b, form.encode(-product)))
            odd = form.one + (chance.getrandbits(form.fraction_bits - 2) | 1)
            more.append((odd, form.encode(chance.choice([1.5, -1536.0])), a & form.sign | 1))
    return rows + more


def arithmetic(opcode, rounding, ftz, limit, type_name):
    count, exact = OPERATIONS[opcode]
    form, words = FORMATS[type_name.partition("x")[0]], {rounding, ftz, limit}

    def compute(*operands):
        return form.result(exact(rounding, *(form.read(x, ftz) for x in operands)), words)

    return lanewise(
        spell(opcode, rounding, ftz, limit, type_name),
        type_name,
        [type_name] * count,
        elementwise(compute, type_name),
        rows=rows_to_fuse(type_name) if count == 3 else None,
        architecture=90 if type_name in BFLOATS and opcode != "fma" else 80,
    )


def sign_change(opcode, ftz, type_name):
    form = FORMATS[type_name.partition("x")[0]]

    def compute(a):
        value = form.read(a, ftz)
        if math.isnan(value) and (opcode, type_name) == ("abs", "f64"):
            # The manual passes it through. Whether with its sign is not clear.
            return one_of(a, a & ~form.sign)
        return form.result(abs(value) if opcode == "abs" else -value, ())

    name = spell(opcode, ftz, type_name)
    return lanewise(name, type_name, [type_name], elementwise(compute, type_name))


def extreme(opcode, ftz, keeps_nan, xorsign, type_name):
    form = FORMATS[type_name.partition("x")[0]]

    def compute(a, b):
        values = [form.read(x & ~form.sign if xorsign else x, ftz) for x in (a, b)]
        numbers = [value for value in values if not math.isnan(value)]
        if keeps_nan and len(numbers) < 2:
            return form.canonical_nan
        if not numbers:
            return form.nan
        pick = min if opcode == "min" else max
        bits = form.encode(pick(numbers, key=lambda value: (value, math.copysign(1, value))))
        return bits | (a ^ b) & form.sign if xorsign else bits

    return lanewise(
        spell(opcode, ftz, keeps_nan, xorsign, type_name),
        type_name,
        [type_name] * 2,
        elementwise(compute, type_name),
        architecture=86 if xorsign else 80,
    )


def classes(type_name):
    form = FORMATS[type_name]
    tests = {
        "finite": lambda a: math.isfinite(form.decode(a)),
        "infinite": lambda a: math.isinf(form.decode(a)),
        "number": lambda a: not math.isnan(form.decode(a)),
        "notanumber": lambda a: math.isnan(form.decode(a)),
        "normal": lambda a: math.isfinite(form.decode(a)) and not form.is_subnormal(a),
        "subnormal": form.is_subnormal,
    }
    for word, test in tests.items():
        yield lanewise(spell("testp", word, type_name), "pred", [type_name], test)
    yield lanewise(
        f"copysign.{type_name}",
        type_name,
        [type_name] * 2,
        lambda a, b: a & form.sign | b & ~form.sign,
    )


def probes():
    plain, fusing, dividing = ["add", "sub", "mul"], ["fma", "mad"], ["div", "rcp", "sqrt"]
    yield from combinations(arithmetic, plain, ["", *ROUNDINGS], FTZ, SAT, ["f32"])
    yield from combinations(arithmetic, fusing, ROUNDINGS, FTZ, SAT, ["f32"])
    yield from combinations(arithmetic, dividing, ROUNDINGS, FTZ, [""], ["f32"])
    yield from combinations(arithmetic, plain, [""], [""], [""], ["f64"])
    yield from combinations(arithmetic, OPERATIONS, ROUNDINGS, [""], [""], ["f64"])
    yield from combinations(arithmetic, plain, [""], FTZ, SAT, HALVES)
    yield from combinations(arithmetic, plain, [""], [""], [""], BFLOATS)
    yield from combinations(arithmetic, plain, ["rn"], [""], [""], HALVES + BFLOATS)
    yield from combinations(arithmetic, ["fma"], ["rn"], FTZ, [*SAT, "relu"], HALVES)
    yield from combinations(arithmetic, ["fma"], ["rn"], [""], ["", "relu"], BFLOATS)
    yield from combinations(sign_change, ["abs", "neg"], FTZ, ["f32", *HALVES])
    yield from combinations(sign_change, ["abs", "neg"], [""], ["f64", *BFLOATS])
    extremes, nan, xorsign = ["min", "max"], ["", "NaN"], ["", "xorsign.abs"]
    yield from combinations(extreme, extremes, FTZ, nan, xorsign, ["f32", *HALVES])
    yield from combinations(extreme, extremes, [""], nan, xorsign, BFLOATS)
    yield from combinations(extreme, extremes, [""], [""], [""], ["f64"])
    yield from combinations(classes, ["f32", "f64"])
