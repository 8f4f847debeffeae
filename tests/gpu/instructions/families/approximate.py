"""Approximate instructions, each within the error that the manual gives it.

The host's double precision is the yardstick.
"""

import math
import random

from .. import floats
from ..allowed import ANYTHING, Allowed
from ..floats import FORMATS
from ..lanewise import elementwise, lanewise
from ..probe import combinations, spell
from ..values import rows_of

F32, F64 = FORMATS["f32"], FORMATS["f64"]
HIGH_WORD = floats.Format(11, 20)


def reciprocal(x):
    return float(floats.divide(1.0, x))


def root(x):
    return math.nan if x < 0 else math.sqrt(x)


def logarithm(x):
    return math.nan if x < 0 else math.log2(x) if x else -math.inf


def power_of_two(x):
    return math.inf if x > 1000 else 2.0**x


def periodic(function):
    return lambda x: function(x) if math.isfinite(x) else math.nan


def relative(exponent):
    return lambda _, exact: abs(exact) * 2.0**exponent


def absolute(exponent):
    return lambda *_: 2.0**exponent


def periodic_error(x, _):
    turns = abs(x) / (2 * math.pi)
    return 2.0**-20.5 if turns <= 1 else 2.0**-14.7 if turns <= 50 else None


def logarithm_error(x, exact):
    return 2.0**-22 * (1 if 0.5 < x < 2 else abs(exact))


# Each function, and its greatest error from the operand and the exact result.
SINGLE = {
    "rcp": (reciprocal, lambda _, exact: F32.ulp(exact)),
    "sqrt": (root, relative(-23)),
    "rsqrt": (lambda x: reciprocal(root(x)), relative(-22.9)),
    "sin": (periodic(math.sin), periodic_error),
    "cos": (periodic(math.cos), periodic_error),
    "lg2": (logarithm, logarithm_error),
    # Two ulps from the rounded result, so half an ulp more from the exact one.
    "ex2": (power_of_two, lambda _, exact: 2.5 * F32.ulp(exact)),
}


def approximation(name, function, error_of, architecture=80):
    words = name.split(".")
    type_name, ftz = words[-1], "ftz" in words
    form = FORMATS[type_name.partition("x")[0]]

    def compute(a):
        x = form.read(a, ftz)
        exact = function(x)
        if x == 0 or not math.isfinite(x) or not math.isfinite(exact):
            return form.result(exact, ())
        if name == "tanh.approx.f32" and form.is_subnormal(a):
            return a
        error = error_of(x, exact)
        return ANYTHING if error is None else form.near(exact, error, ftz)

    rows = rows_of(type_name)
    if type_name in FORMATS:
        chance = random.Random(name)
        limits = [1, 7, 20, 150, 315] * 64
        rows = rows + [(form.encode(chance.uniform(-limit, limit)),) for limit in limits]
    compute = elementwise(compute, type_name)
    return lanewise(name, type_name, [type_name], compute, rows=rows, architecture=architecture)


def single(opcode, ftz):
    return approximation(spell(opcode, "approx", ftz, "f32"), *SINGLE[opcode])


def division(method, ftz):
    def compute(a, b):
        a, b = F32.read(a, ftz), F32.read(b, ftz)
        if method == "approx" and 2.0**126 < abs(b) < math.inf:
            return F32.result(a * math.copysign(0, b), ())
        if method == "approx" and 0 < abs(b) < 2.0**-126:
            return ANYTHING
        exact = floats.divide(a, b)
        if isinstance(exact, float):
            return F32.result(exact, ())
        return F32.near(float(exact), 2 * F32.ulp(exact), ftz)

    return lanewise(spell("div", method, ftz, "f32"), "f32", ["f32", "f32"], compute)


def gross(opcode):
    """These see and set only the high word. The manual gives no error, so 4 of its ulps pass."""
    function, _ = SINGLE[opcode]

    def compute(a):
        x = HIGH_WORD.read(a >> 32, ftz=True)
        if math.isnan(F64.decode(a)):
            return 0x7FFFFFFF << 32 if math.isnan(x) else ANYTHING
        exact = function(x)
        if exact == 0 or not math.isfinite(exact):
            return F64.result(exact, ())
        high = HIGH_WORD.near(exact, 4 * HIGH_WORD.ulp(exact), ftz=True)
        text = f"{high.text}, with a low word of 0"
        return Allowed(text, lambda bits: bits % (1 << 32) == 0 and high.holds(bits >> 32))

    return lanewise(f"{opcode}.approx.ftz.f64", "f64", ["f64"], compute)


def halves(pair):
    yield approximation(f"tanh.approx.f16{pair}", math.tanh, absolute(-10.987))
    yield approximation(f"tanh.approx.bf16{pair}", math.tanh, absolute(-8), architecture=90)
    yield approximation(f"ex2.approx.f16{pair}", power_of_two, relative(-9.9))
    yield approximation(f"ex2.approx.ftz.bf16{pair}", power_of_two, relative(-7), architecture=90)


def probes():
    yield from combinations(single, SINGLE, ["", "ftz"])
    yield approximation("tanh.approx.f32", math.tanh, relative(-11))
    # The manual gives no error, but nvcc makes this of rsqrt(), which CUDA holds to one ulp.
    yield approximation("rsqrt.approx.f64", SINGLE["rsqrt"][0], relative(-51))
    yield from combinations(division, ["approx", "full"], ["", "ftz"])
    yield from combinations(gross, ["rcp", "rsqrt"])
    yield from combinations(halves, ["", "x2"])
