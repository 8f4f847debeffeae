"""Logic, shifts, bit fields and byte permutations."""

import operator

from ..allowed import mask, pack, signed, unpack
from ..lanewise import lanewise
from ..probe import combinations, spell
from ..values import as_type, random_rows, width_of

NOT_FOUND = 0xFFFFFFFF
LOGIC = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}

# The source of a result's byte, from the byte's place and the selector.
PERMUTATIONS = {
    "f4e": lambda place, selector: selector + place,
    "b4e": lambda place, selector: (selector - place) % 8,
    "rc8": lambda _, selector: selector,
    "ecl": max,
    "ecr": min,
    "rc16": lambda place, selector: 2 * (selector & 1) + (place & 1),
}


def logic(type_name):
    for opcode, function in LOGIC.items():
        yield lanewise(spell(opcode, type_name), type_name, [type_name] * 2, function)
    yield lanewise(spell("not", type_name), type_name, [type_name], operator.invert)
    if type_name != "pred":
        yield lanewise(spell("cnot", type_name), type_name, [type_name], operator.not_)


def look_up(table, a, b, c):
    result = 0
    for row in range(8):
        if table >> row & 1:
            result |= (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
    return result & mask(32)


def three_way(table):
    return lanewise(
        f"lop3.b32 {table:#04x}",
        "b32",
        ["b32"] * 3,
        lambda *row: look_up(table, *row),
        f"lop3.b32 %d, %a, %b, %c, {table:#x}",
        rows=random_rows(table, 128, 32, 32, 32),
    )


def three_way_with_predicate(opcode):
    def compute(a, b, c, q):
        result = look_up(0x80, a, b, c)
        return result, LOGIC[opcode](result != 0, q)

    name = f"lop3.{opcode}.b32"
    code = f"{name} %d|%d1, %a, %b, %c, 0x80, %e"
    return lanewise(name, ["b32", "pred"], ["b32", "b32", "b32", "pred"], compute, code)


def shifts(letter, width):
    name = f"{letter}{width}"
    yield lanewise(f"shr.{name}", name, [name, "shift"], lambda a, b: a >> min(b, width))
    if letter == "b":
        yield lanewise(f"shl.{name}", name, [name, "shift"], lambda a, b: a << min(b, width))


def limited(amount, mode):
    return min(amount, 32) if mode == "clamp" else amount % 32


def by_mode(mode):
    def left(a, b, c):
        return (b << 32 | a) << limited(c, mode) >> 32

    def right(a, b, c):
        return (b << 32 | a) >> limited(c, mode)

    def zero_extend(a, b):
        return a & mask(limited(b, mode))

    def sign_extend(a, b):
        return signed(a, limited(b, mode)) if limited(b, mode) else 0

    def make_mask(a, b):
        return mask(limited(b, mode)) << limited(a, mode)

    yield lanewise(f"shf.l.{mode}.b32", "b32", ["b32", "b32", "shift"], left)
    yield lanewise(f"shf.r.{mode}.b32", "b32", ["b32", "b32", "shift"], right)
    yield lanewise(f"szext.{mode}.u32", "u32", ["u32", "shift"], zero_extend)
    yield lanewise(f"szext.{mode}.s32", "s32", ["s32", "shift"], sign_extend)
    yield lanewise(f"bmsk.{mode}.b32", "b32", ["shift", "shift"], make_mask)


def untyped(width):
    name = f"b{width}"

    def insert(a, b, position, length):
        field = mask(length % 256) << position % 256
        return b & ~field | a << position % 256 & field

    yield lanewise(f"popc.{name}", "u32", [name], lambda a: bin(a).count("1"))
    yield lanewise(f"clz.{name}", "u32", [name], lambda a: width - a.bit_length())
    yield lanewise(f"brev.{name}", name, [name], lambda a: int(f"{a:0{width}b}"[::-1], 2))
    # ptxas refuses an immediate position or length above 255.
    sources = [name, name, "shift", "shift"]
    yield lanewise(f"bfi.{name}", name, sources, insert, immediates=False)
    code = f"bfi.{name} %d, %a, %b, 5, 9"
    yield lanewise(f"bfi.{name} 5, 9", name, [name, name], lambda a, b: insert(a, b, 5, 9), code)


def typed(name):
    def find(a):
        return (~a if a < 0 else a).bit_length() - 1

    def shift_amount(a):
        return NOT_FOUND if find(a) < 0 else width_of(name) - 1 - find(a)

    def extract(a, position, length):
        length %= 256
        return as_type(a >> position % 256, f"{name[0]}{length}") if length else 0

    yield lanewise(f"bfind.{name}", "u32", [name], find)
    yield lanewise(f"bfind.shiftamt.{name}", "u32", [name], shift_amount)
    yield lanewise(f"bfe.{name}", name, [name, "shift", "shift"], extract, immediates=False)
    code = f"bfe.{name} %d, %a, 27, 9"
    yield lanewise(f"bfe.{name} 27, 9", name, [name], lambda a: extract(a, 27, 9), code)


def find_nth_set(bits, base, offset):
    places = range(base, 32) if offset > 0 else range(base, -1, -1) if offset < 0 else [base]
    found = [place for place in places if bits >> place & 1]
    skipped = max(abs(offset) - 1, 0)
    return found[skipped] if skipped < len(found) else NOT_FOUND


def permute(mode):
    def compute(a, b, c):
        source = unpack(b << 32 | a, 8, 8)
        if mode:
            return pack([source[PERMUTATIONS[mode](place, c & 3)] for place in range(4)], 8)
        picks = unpack(c, 4, 4)
        return pack([-(source[p & 7] >> 7) if p & 8 else source[p] for p in picks], 8)

    rows = random_rows(mode, 256, 32, 32, 32)
    return lanewise(spell("prmt.b32", mode), "b32", ["b32"] * 3, compute, rows=rows)


def probes():
    yield from combinations(logic, ["pred", "b16", "b32", "b64"])
    tables = [0, 0xFF, 0x96, 0xE8, 0xEA, 0x6A, 0xCA, *(1 << row for row in range(8))]
    yield from combinations(three_way, tables)
    yield from combinations(three_way_with_predicate, ["and", "or"])
    yield from combinations(shifts, "bus", [16, 32, 64])
    yield from combinations(by_mode, ["clamp", "wrap"])
    yield from combinations(untyped, [32, 64])
    yield from combinations(typed, ["u32", "u64", "s32", "s64"])
    yield lanewise("fns.b32", "b32", ["b32", "lane", "signed count"], find_nth_set)
    yield from combinations(permute, ["", *PERMUTATIONS])
