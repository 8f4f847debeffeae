"""Floating-point formats, and exact arithmetic that is rounded once.

A Python float holds every value of each format, with its signed zeros, infinities and NaN.
An exact result that is finite and not zero is a Fraction.
"""

import functools
import math
from fractions import Fraction

from .allowed import Allowed, mask, one_of

ROUNDINGS = ["rn", "rz", "rm", "rp"]


def is_negative(value):
    return math.copysign(1, value) < 0 if isinstance(value, float) else value < 0


def is_nan(value):
    return isinstance(value, float) and math.isnan(value)


def rounded_quotient(numerator, denominator, rounding, negative):
    """Rounds a magnitude to an integer, as for a number of that sign."""
    quotient, remainder = divmod(numerator, denominator)
    if rounding == "rn":
        return quotient + (2 * remainder + (quotient & 1) > denominator)
    if rounding == "rna":
        return quotient + (2 * remainder >= denominator)
    return quotient + (remainder != 0 and rounding == ("rm" if negative else "rp"))


class Format:
    def __init__(self, exponent_bits, fraction_bits, has_infinity=True):
        self.width = 1 + exponent_bits + fraction_bits
        self.fraction_bits = fraction_bits
        self.least_exponent = 1 - mask(exponent_bits - 1)
        self.has_infinity = has_infinity
        self.sign = 1 << (self.width - 1)
        self.one = mask(exponent_bits - 1) << fraction_bits
        self.least_normal = 1 << fraction_bits
        self.canonical_nan = self.sign - 1
        self.infinity = mask(exponent_bits) << fraction_bits
        self.greatest = self.infinity - 1 if has_infinity else self.canonical_nan - 1
        self.nan = Allowed("a NaN", lambda bits: math.isnan(self.decode(bits)))
        self.either_zero = one_of(0, self.sign)
        self.decode = functools.lru_cache(maxsize=None)(self.decode)

    def decode(self, bits):
        magnitude = bits & ~self.sign
        if magnitude > self.greatest:
            value = math.inf if magnitude == self.infinity else math.nan
        else:
            steps = max((magnitude >> self.fraction_bits) - 1, 0)
            significand = magnitude - (steps << self.fraction_bits)
            value = math.ldexp(significand, self.least_exponent + steps - self.fraction_bits)
        return -value if bits & self.sign else value

    def is_subnormal(self, bits):
        return 0 < bits & ~self.sign < self.least_normal

    def flush(self, bits):
        return bits & self.sign if self.is_subnormal(bits) else bits

    def read(self, bits, ftz=False):
        return self.decode(self.flush(bits) if ftz else bits)

    def encode(self, value, rounding="rn", satfinite=False):
        """The bits of a value that is not NaN."""
        negative = is_negative(value)
        sign = self.sign if negative else 0
        if isinstance(value, float) and math.isinf(value):
            return sign | (self.greatest if satfinite else self.infinity)
        numerator, denominator = abs(value).as_integer_ratio()
        if numerator == 0:
            return sign
        exponent = numerator.bit_length() - denominator.bit_length()
        if numerator << max(-exponent, 0) < denominator << max(exponent, 0):
            exponent -= 1
        exponent = max(exponent, self.least_exponent)
        shift = self.fraction_bits - exponent
        significand = rounded_quotient(
            numerator << max(shift, 0), denominator << max(-shift, 0), rounding, negative
        )
        magnitude = ((exponent - self.least_exponent) << self.fraction_bits) + significand
        if magnitude <= self.greatest:
            return sign | magnitude
        stops_short = satfinite or rounding in ("rz", "rp" if negative else "rm")
        return sign | (self.greatest if stops_short else self.infinity)

    def result(self, value, words):
        """What an instruction with these modifiers writes for an exact value."""
        if is_nan(value):
            return 0 if "sat" in words else self.canonical_nan if "relu" in words else self.nan
        bits = self.encode(value, rounding_in(words), "satfinite" in words)
        if "ftz" in words:
            bits = self.flush(bits)
        if bits & self.sign and ("sat" in words or "relu" in words):
            # The manual does not say whether -0 counts as below 0.
            return self.either_zero if bits == self.sign else 0
        if "sat" in words:
            bits = min(bits, self.one)
        if "ftz" in words and bits & ~self.sign == self.least_normal:
            # Nor whether a result is found subnormal before rounding or after it.
            rounded_up = abs(value) < self.decode(self.least_normal)
            return one_of(bits, bits & self.sign) if rounded_up else bits
        return bits

    def ulp(self, value):
        exponent = max(math.frexp(value)[1] - 1, self.least_exponent)
        return math.ldexp(1, exponent - self.fraction_bits)

    def near(self, value, error, ftz=False):
        """Any result within `error` of a finite value, and the two that enclose the value."""
        least = min(self.decode(self.encode(value, "rm")), value - error)
        most = max(self.decode(self.encode(value, "rp")), value + error)
        greatest, least_normal = self.decode(self.greatest), self.decode(self.least_normal)
        may_flush = ftz and least < least_normal and most > -least_normal

        def holds(bits):
            result = self.decode(bits)
            if math.isinf(result):
                return most > greatest if result > 0 else least < -greatest
            if ftz and self.is_subnormal(bits):
                return False
            return least <= result <= most or (may_flush and result == 0)

        return Allowed(f"{float(value)!r} within {float(error):.3g}", holds)


FORMATS = {
    "e4m3": Format(4, 3, has_infinity=False),
    "e5m2": Format(5, 2),
    "f16": Format(5, 10),
    "bf16": Format(8, 7),
    "tf32": Format(8, 10),
    "f32": Format(8, 23),
    "f64": Format(11, 52),
}


def rounding_in(words):
    return next((word for word in ("rz", "rm", "rp", "rna") if word in words), "rn")


def multiply(a, b):
    if math.isfinite(a) and math.isfinite(b) and a and b:
        return Fraction(a) * Fraction(b)
    return a * b


def add(a, b, rounding):
    """Either term may be the Fraction of an exact product."""
    specials = [term for term in (a, b) if isinstance(term, float) and not math.isfinite(term)]
    if specials:
        return sum(specials)
    total = Fraction(a) + Fraction(b)
    if total:
        return total
    if is_negative(a) == is_negative(b):
        return a
    return -0.0 if rounding == "rm" else 0.0


def divide(a, b):
    if math.isfinite(a) and math.isfinite(b) and a and b:
        return Fraction(a) / Fraction(b)
    return a / b if b else a * math.copysign(math.inf, b)


def square_root(a):
    """The root, or a number so close that every format rounds it alike."""
    if a < 0:
        return math.nan
    if a == 0 or not math.isfinite(a):
        return a
    scale = 1 << 700
    square = int(Fraction(a) * scale * scale)
    root = math.isqrt(square)
    return Fraction(2 * root + (root * root != square), 2 * scale)


def round_to_integer(value, rounding):
    numerator, denominator = abs(value).as_integer_ratio()
    magnitude = rounded_quotient(numerator, denominator, rounding, value < 0)
    return -magnitude if value < 0 else magnitude
