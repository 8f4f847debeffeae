"""Every form of cvt."""

import math

from ..allowed import Allowed, allows, describe, pack, unpack
from ..floats import FORMATS, ROUNDINGS, round_to_integer
from ..lanewise import lanewise
from ..probe import combinations, spell
from ..values import as_type, clamp, range_of, width_of

INTEGERS = [f"{letter}{width}" for letter in "us" for width in (8, 16, 32, 64)]
FLOATS = ["f16", "bf16", "f32", "f64"]
F32 = FORMATS["f32"]
FTZ, SAT, RELU, SATFINITE = ["", "ftz"], ["", "sat"], ["", "relu"], ["", "satfinite"]


def conversion(words, to, of, compute):
    name = spell("cvt", *words, to, of)
    with_f32 = name in ("cvt.f32.bf16", "cvt.rn.bf16.f32", "cvt.rz.bf16.f32")
    is_recent = "bf16" in (to, of) and not with_f32
    return lanewise(name, to, [f"{of} to convert"], compute, architecture=90 if is_recent else 80)


def takes(ftz, sat, to, of):
    return (not ftz or "f32" in (to, of)) and not (sat and "bf16" in (to, of))


def between_integers(sat, to, of):
    (least, most), (source_least, source_most) = range_of(to), range_of(of)
    if not sat:
        yield conversion([], to, of, lambda a: as_type(a, to))
    elif source_least < least or source_most > most:
        yield conversion([sat], to, of, lambda a: clamp(a, to))


def in_wide_registers(to, of, register):
    """The source is cut to its type, and the result extended to its register."""
    name = f"cvt.{to}.{of}"
    return lanewise(
        f"{name} in {register}",
        register,
        [register],
        lambda a: as_type(as_type(a, of), to),
        f"{name} %d, %a",
        immediates=False,
    )


def to_integer(rounding, ftz, sat, to, of):
    def compute(a):
        value = FORMATS[of].read(a, ftz)
        if math.isnan(value):
            is_wide = of == "f64" or width_of(to) == 64
            return as_type(1 << width_of(to) - 1, to) if is_wide else 0
        return clamp(value if math.isinf(value) else round_to_integer(value, rounding), to)

    if takes(ftz, sat, to, of) and not (of == "bf16" and width_of(to) == 8):
        yield conversion([rounding + "i", ftz, sat], to, of, compute)


def from_integer(rounding, ftz, sat, to, of):
    words = [rounding, ftz, sat]
    if takes(ftz, sat, to, of) and not (to == "bf16" and width_of(of) == 8):
        yield conversion(words, to, of, lambda a: FORMATS[to].result(a, words))


def between_floats(ftz, sat, to, of):
    def convert(rounding, to_whole):
        # Only single precision is flushed.
        words = [rounding, sat, ftz if to == "f32" else ""]

        def compute(a):
            value = FORMATS[of].read(a, ftz and of == "f32")
            if to_whole and math.isfinite(value):
                value = math.copysign(round_to_integer(value, rounding), value)
            return FORMATS[to].result(value, words)

        return conversion([rounding + to_whole, ftz, sat], to, of, compute)

    if not takes(ftz, sat, to, of):
        return
    if to == of:
        yield from combinations(convert, ROUNDINGS, ["i"])
    is_exact = to == of or width_of(to) > width_of(of)
    yield from combinations(convert, [""] if is_exact else ROUNDINGS, [""])


def to_halves(rounding, relu, satfinite, to):
    words = [rounding, relu, satfinite]
    name = spell("cvt", *words, to)

    def convert(a):
        return FORMATS[to].result(F32.decode(a), words)

    def convert_both(a, b):
        return pack([convert(b), convert(a)], 16)

    if relu or satfinite:
        yield lanewise(f"{name}.f32", to, ["f32 to convert"], convert)
    yield lanewise(f"{name}x2.f32", "b32", ["f32 to convert"] * 2, convert_both)


def to_tf32(words, architecture):
    """The manual leaves open what the 13 bits below the format's own hold."""

    def compute(a):
        if math.isnan(F32.decode(a)):
            return F32.nan
        high = FORMATS["tf32"].result(F32.decode(a), words.split("."))
        return Allowed(f"{describe(high)} << 13", lambda bits: allows(high, bits >> 13))

    name = f"cvt.{words}.tf32.f32"
    return lanewise(name, "b32", ["f32 to convert"], compute, architecture=architecture)


def eight_bit_floats(relu, name):
    form, half, words = FORMATS[name], FORMATS["f16"], ["satfinite", relu]

    def from_singles(a, b):
        return pack([form.result(F32.decode(x), words) for x in (b, a)], 8)

    def from_halves(a):
        return pack([form.result(half.decode(x), words) for x in unpack(a, 16, 2)], 8)

    def widen(a):
        return pack([half.result(form.decode(x), [relu]) for x in unpack(a, 8, 2)], 16)

    narrow = spell("cvt.rn.satfinite", relu, f"{name}x2")
    for spelling, result, sources, compute in [
        (f"{narrow}.f32", "b16", ["f32 to convert"] * 2, from_singles),
        (f"{narrow}.f16x2", "b16", ["f16x2 to convert"], from_halves),
        (spell("cvt.rn", relu, f"f16x2.{name}x2"), "b32", ["fp8x2"], widen),
    ]:
        yield lanewise(spelling, result, sources, compute, architecture=89)


def packing(letter, width):
    to = f"{letter}{width}"

    def compute(a, b, c=0):
        return pack([clamp(b, to), clamp(a, to)], width) | c << 2 * width

    if width == 16:
        return lanewise(f"cvt.pack.sat.{to}.s32", "b32", ["s32 to convert"] * 2, compute)
    return lanewise(f"cvt.pack.sat.{to}.s32.b32", "b32", ["s32", "s32", "b32"], compute)


def probes():
    yield from combinations(between_integers, SAT, INTEGERS, INTEGERS)
    narrow = ["u8", "s8", "u16", "s16"]
    yield from combinations(in_wide_registers, [*narrow, "s32"], narrow, ["b32"])
    yield from combinations(in_wide_registers, ["s8", "u32", "s32", "s64"], ["s8", "s32"], ["b64"])
    yield from combinations(to_integer, ROUNDINGS, FTZ, [""], INTEGERS, FLOATS)
    yield from combinations(to_integer, ["rn"], [""], ["sat"], ["u8", "s32"], FLOATS)
    yield from combinations(from_integer, ROUNDINGS, [""], [""], FLOATS, INTEGERS)
    yield from combinations(from_integer, ["rn"], FTZ, ["sat"], FLOATS, ["s32"])
    yield from combinations(between_floats, FTZ, SAT, FLOATS, FLOATS)
    yield from combinations(to_halves, ["rn", "rz"], RELU, SATFINITE, ["f16", "bf16"])
    yield from combinations(to_tf32, ["rna", "rna.satfinite"], [80])
    yield from combinations(to_tf32, ["rn", "rz", "rn.relu", "rz.relu"], [90])
    yield from combinations(eight_bit_floats, RELU, ["e4m3", "e5m2"])
    yield from combinations(packing, "us", [2, 4, 8, 16])
