"""The video instructions, on the two or four parts of a register."""

from ..allowed import pack, unpack
from ..lanewise import lanewise
from ..probe import combinations, spell
from ..values import as_type, clamp, random_rows

VERBS = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "absdiff": lambda a, b: abs(a - b),
    "avrg": lambda a, b: (a + b + 1) >> 1 if a + b >= 0 else (a + b) >> 1,
    "min": min,
    "max": max,
}


def in_parts(verb, count, letters, ending):
    width = 32 // count
    result_type, *source_types = (f"{letter}{width}" for letter in letters)

    def compute(a, b, c):
        pairs = zip(unpack(a, width, count), unpack(b, width, count))
        parts = [VERBS[verb](*map(as_type, pair, source_types)) for pair in pairs]
        if ending == "add":
            return c + sum(parts)
        return pack([clamp(part, result_type) if ending else part for part in parts], width)

    name = spell(f"v{verb}{count}", *(f"{letter}32" for letter in letters), ending)
    rows = random_rows(name, 64, 32, 32, 32)
    return lanewise(name, "b32", ["b32"] * 3, compute, rows=rows, immediates=False)


def probes():
    yield from combinations(in_parts, VERBS, [2, 4], ["uuu", "sss", "usu"], ["", "sat", "add"])
    shifts = {"l": lambda a, b, c: (a << min(b, 32)) + c, "r": lambda a, b, c: (a >> b) + c}
    for side, compute in shifts.items():
        name = f"vsh{side}.u32.u32.u32.clamp.add"
        yield lanewise(name, "b32", ["b32", "shift", "b32"], compute, immediates=False)
