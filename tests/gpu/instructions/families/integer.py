"""Integer arithmetic, with carries and packed dot products."""

import operator

from ..allowed import ANYTHING, mask, pack, unpack
from ..lanewise import lanewise
from ..probe import combinations, spell
from ..values import as_type, clamp, range_of, width_of

TYPES = ["u16", "u32", "u64", "s16", "s32", "s64"]
WORDS = ["u32", "s32"]
CARRY_TYPES = ["u32", "s32", "u64", "s64"]
BINARY = {"add": operator.add, "sub": operator.sub, "min": min, "max": max}


def truncated_quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def basic(type_name):
    two, three = [type_name] * 2, [type_name] * 3
    least, _ = range_of(type_name)

    def divide(a, b):
        return ANYTHING if b == 0 or (a, b) == (least, -1) else truncated_quotient(a, b)

    def remainder(a, b):
        # The manual leaves the sign to the machine, but nvcc emits this for C's `%`.
        return ANYTHING if b == 0 else a - b * truncated_quotient(a, b)

    for opcode, function in {**BINARY, "div": divide, "rem": remainder}.items():
        yield lanewise(spell(opcode, type_name), type_name, two, function)
    yield lanewise(spell("sad", type_name), type_name, three, lambda a, b, c: c + abs(a - b))
    if least < 0:
        yield lanewise(spell("abs", type_name), type_name, [type_name], abs)
        yield lanewise(spell("neg", type_name), type_name, [type_name], operator.neg)


def products(mode, type_name):
    width = width_of(type_name)
    if (mode, width) == ("wide", 64):
        return
    result = f"{type_name[0]}{2 * width}" if mode == "wide" else type_name
    shift = width if mode == "hi" else 0
    two = [type_name] * 2
    yield lanewise(spell("mul", mode, type_name), result, two, lambda a, b: a * b >> shift)
    yield lanewise(
        spell("mad", mode, type_name), result, [*two, result], lambda a, b, c: (a * b >> shift) + c
    )


def product24(a, b, mode, type_name):
    # CUDA's documents of __mul24 add that the operands' high 8 bits are ignored.
    narrow = f"{type_name[0]}24"
    return as_type(a, narrow) * as_type(b, narrow) >> (16 if mode == "hi" else 0)


def products24(mode, type_name):
    def multiply_add(a, b, c=0):
        return product24(a, b, mode, type_name) + c

    yield lanewise(spell("mul24", mode, type_name), type_name, [type_name] * 2, multiply_add)
    yield lanewise(spell("mad24", mode, type_name), type_name, [type_name] * 3, multiply_add)


def saturating():
    for name, count, exact in [
        ("add.sat.s32", 2, operator.add),
        ("sub.sat.s32", 2, operator.sub),
        ("mad.hi.sat.s32", 3, lambda a, b, c: (a * b >> 32) + c),
        ("mad24.hi.sat.s32", 3, lambda a, b, c: product24(a, b, "hi", "s32") + c),
    ]:
        yield lanewise(name, "s32", ["s32"] * count, lambda *row, f=exact: clamp(f(*row), "s32"))


def fields(bits, letter, width):
    return [as_type(field, f"{letter}{width}") for field in unpack(bits, width, 32 // width)]


def halves(opcode, relu, type_name):
    """The forms that came with sm_90."""
    if relu and (opcode == "add" or type_name == "u16x2") or not relu and type_name == "s32":
        return
    width = 32 if type_name == "s32" else 16

    def compute(a, b):
        results = map(BINARY[opcode], *(fields(x, type_name[0], width) for x in (a, b)))
        return pack([max(result, 0) if relu else result for result in results], width)

    name = spell(opcode, relu, type_name)
    yield lanewise(name, type_name, [type_name] * 2, compute, architecture=90)


def dot_product(opcode, a_type, b_type):
    a_width, skipped = {"dp4a": (8, 0), "dp2a.lo": (16, 0), "dp2a.hi": (16, 2)}[opcode]

    def compute(a, b, c):
        factors = fields(a, a_type[0], a_width), fields(b, b_type[0], 8)[skipped:]
        return c + sum(map(operator.mul, *factors))

    return lanewise(spell(opcode, a_type, b_type), "b32", [a_type, b_type, "b32"], compute)


def absolute_differences(count, accumulates, type_name):
    """The video instructions that nvcc makes of __vabsdiffu4, __vsadu2 and their kin."""
    width = 32 // count

    def compute(a, b, c):
        gaps = list(map(abs, map(operator.sub, *(fields(x, type_name[0], width) for x in (a, b)))))
        return c + sum(gaps) if accumulates else pack(gaps, width)

    name = spell(f"vabsdiff{count}", type_name, type_name, type_name, accumulates)
    return lanewise(name, "b32", ["b32"] * 3, compute, immediates=False)


def carries(operation, takes, gives, type_name):
    """One instruction sets the flag before it, from the last source, and one reads it after."""
    if not takes and not gives:
        return
    opcode, _, mode = operation.partition(".")
    width = width_of(type_name)
    name = spell(opcode + takes, mode, gives, type_name)
    operands = "%a, %b, %c" if mode else "%a, %b"
    flag = "%e" if mode else "%c"
    # A borrow is set and read by subtraction: the manual does not relate it to a carry.
    if opcode == "sub":
        before, after = "sub.cc.u32 %d1, 0, %d1", "subc.u32 %d1, 0, 0; neg.s32 %d1, %d1"
    else:
        before, after = "add.cc.u32 %d1, %d1, -1", "addc.u32 %d1, 0, 0"
    code = f"selp.u32 %d1, 1, 0, {flag}; {before}; {name} %d, {operands}; {after}"

    def compute(a, b, *rest):
        carry = rest[-1] if takes else 0
        if mode:
            a, b = a * b >> (width if mode == "hi" else 0), rest[0]
        a, b = a & mask(width), b & mask(width)
        total = a - b - carry if opcode == "sub" else a + b + carry
        return total, (total >> width & 1 if gives else rest[-1])

    sources = [type_name] * (3 if mode else 2) + ["pred"]
    yield lanewise(name, [type_name, "u32"], sources, compute, code)


def probes():
    yield from combinations(basic, TYPES)
    yield from combinations(products, ["lo", "hi", "wide"], TYPES)
    yield from combinations(products24, ["lo", "hi"], WORDS)
    yield from saturating()
    yield from combinations(halves, ["add", "min", "max"], ["", "relu"], ["u16x2", "s16x2", "s32"])
    yield from combinations(dot_product, ["dp4a", "dp2a.lo", "dp2a.hi"], WORDS, WORDS)
    yield from combinations(absolute_differences, [2, 4], ["", "add"], WORDS)
    operations = ["add", "sub", "mad.lo", "mad.hi"]
    yield from combinations(carries, operations, ["", "c"], ["", "cc"], CARRY_TYPES)
