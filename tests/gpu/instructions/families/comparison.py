"""Comparison and selection."""

import math
import operator

from ..allowed import pack, unpack
from ..floats import FORMATS
from ..lanewise import lanewise
from ..probe import combinations, spell
from .bits import LOGIC

ORDERED = {word: getattr(operator, word) for word in ("eq", "ne", "lt", "le", "gt", "ge")}
UNSIGNED = {"lo": operator.lt, "ls": operator.le, "hi": operator.gt, "hs": operator.ge}
OF_FLOATS = [*ORDERED, *(word + "u" for word in ORDERED), "num", "nan"]
INTEGERS = [f"{letter}{width}" for letter in "bus" for width in (16, 32, 64)]
FLOATS = ["f32", "f64", "f16", "f16x2", "bf16", "bf16x2"]


def comparisons_of(type_name):
    if type_name in FLOATS:
        return OF_FLOATS
    return {"b": ["eq", "ne"], "s": [*ORDERED], "u": [*ORDERED, *UNSIGNED]}[type_name[0]]


def truths(word, ftz, type_name, a, b):
    """One for each element of the operands."""
    if type_name not in FLOATS:
        return [(ORDERED.get(word) or UNSIGNED[word])(a, b)]
    if type_name.endswith("x2"):
        elements = zip(unpack(a, 16, 2), unpack(b, 16, 2))
        return [truths(word, ftz, type_name[:-2], *pair)[0] for pair in elements]
    a, b = FORMATS[type_name].read(a, ftz), FORMATS[type_name].read(b, ftz)
    if math.isnan(a) or math.isnan(b):
        return [word == "nan" or word.endswith("u")]
    return [word == "num" if word in ("num", "nan") else ORDERED[word[:2]](a, b)]


def comparison(opcode, word, combine, ftz, types, results, finish):
    """`combine` is nothing, or a Boolean operator, with `!` if its predicate is negated."""
    logic, negation = combine.strip("!"), "!" * combine.count("!")
    name = spell(opcode, word, logic, ftz, *types)
    code = f"{name} {'%d|%d1' if len(results) == 2 else '%d'}, %a, %b"
    code += f", {negation}%c" if logic else ""

    def compute(a, b, c=None):
        found = truths(word, ftz, types[-1], a, b)
        if len(found) < len(results):
            found.append(not found[0])
        return finish([LOGIC[logic](t, c ^ bool(negation)) if logic else t for t in found])

    return lanewise(
        name + " with p|q" * (len(results) == 2) + " with !c" * bool(negation),
        results,
        [types[-1]] * 2 + ["pred"] * bool(logic),
        compute,
        code,
        architecture=90 if "bf16" in name else 80,
    )


def set_predicate(word, combine, ftz, type_name):
    has_two = type_name.endswith("x2") or (combine and "f16" not in type_name)
    return comparison(
        "setp", word, combine, ftz, [type_name], ["pred"] * (1 + bool(has_two)), tuple
    )


def set_register(word, combine, ftz, types):
    form = FORMATS.get(types[0].partition("x")[0])
    true = form.one if form else -1

    def finish(found):
        values = [true if truth else 0 for truth in found]
        return [pack(values, 16) if len(values) == 2 else values[0]]

    return comparison("set", word, combine, ftz, types, [types[0]], finish)


def selections(type_name):
    two = [type_name] * 2
    yield lanewise(f"selp.{type_name}", type_name, [*two, "pred"], lambda a, b, c: a if c else b)
    yield lanewise(
        f"slct.{type_name}.s32", type_name, [*two, "s32"], lambda a, b, c: a if c >= 0 else b
    )
    for ftz in ("", "ftz"):
        yield lanewise(
            spell("slct", ftz, type_name, "f32"),
            type_name,
            [*two, "f32"],
            lambda a, b, c, ftz=ftz: a if FORMATS["f32"].read(c, ftz) >= 0 else b,
        )


def probes():
    combines = ["and", "or!", "xor"]
    for name in INTEGERS + FLOATS:
        yield from combinations(set_predicate, comparisons_of(name), [""], [""], [name])
        yield from combinations(
            set_predicate, comparisons_of(name)[-3:][:1], combines, [""], [name]
        )
    flushing = ["f32", "f16", "f16x2"]
    yield from combinations(set_predicate, ["eq", "lt", "geu"], [""], ["ftz"], flushing)
    yield comparison("setp", "lt", "", "", ["s32"], ["pred", "pred"], tuple)

    usual = [("u32", "f32"), ("f16x2", "f16x2")]
    yield from combinations(set_register, OF_FLOATS, [""], [""], usual)
    yield from combinations(set_register, ["gt"], combines, ["", "ftz"], usual)
    types = [(to, of) for to in ("u32", "s32", "f32", "f16") for of in [*INTEGERS, "f32", "f64"]]
    types += [(to, of) for to in ("u16", "s16", "u32", "s32") for of in ("f16", "bf16")]
    types += [(to, of) for of in ("f16x2", "bf16x2") for to in (of, "u32", "s32")]
    types += [("f16", "f16"), ("bf16", "f16"), ("bf16", "f32"), ("bf16", "s32")]
    for pair in types:
        if pair not in usual:
            yield set_register("le" if "le" in comparisons_of(pair[1]) else "ne", "", "", pair)
    yield from combinations(selections, [*INTEGERS, "f32", "f64"])
