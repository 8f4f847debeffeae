"""Probes of instructions whose results depend only on the thread's own operands.

One kernel runs the instruction plainly, under a guard, with each source as an immediate, and with
the result written over each source.
"""

import random
import re

from .allowed import pack, unpack
from .probe import UNTOUCHED, Probe, literal
from .values import KINDS, ROWS_A_BLOCK, as_type, rows_of

SOURCE_NAMES = "abcef"
RESULT_NAMES = ["d", "d1", "d2", "d3"]


def is_signed(kind):
    return re.match(r"s\d+\b|signed", kind) is not None


def as_argument(bits, kind):
    if not is_signed(kind):
        return bits
    return as_type(bits, "s32" if kind.startswith("signed") else kind.split()[0])


def may_be_immediate(kind):
    return not re.match("b?f16|fp8|pred|.16x2", kind)


def immediate(bits, kind):
    return str(as_argument(bits, kind)) if is_signed(kind) else literal(bits, KINDS[kind].register)


def rewrite(code, replacements, guard=""):
    code = re.sub(r"%(\w+)", lambda found: replacements.get(found[1], found[0]), code)
    return " ".join(f"{guard}{statement.strip()};" for statement in code.split(";"))


def lanewise(
    name, results, sources, function, code=None, rows=None, immediates=True, architecture=80
):
    """`results` and `sources` name kinds of values, and `function` takes signed ones as such.

    `code` is the instruction `name` on %d, %a, %b and so on, unless it is given.
    """
    single = isinstance(results, str)
    outputs = dict(
        zip(RESULT_NAMES, [KINDS[k].register for k in ([results] if single else results)])
    )
    inputs = dict(zip(SOURCE_NAMES, sources))
    code = code or f"{name} " + ", ".join(f"%{operand}" for operand in [*outputs, *inputs])
    rows = rows or rows_of(*sources)
    chance = random.Random(name)
    lines, all_results = [], {}

    def add_form(suffix, replacements, guard=""):
        all_results.update({output + suffix: register for output, register in outputs.items()})
        renamed = {output: f"%{output}{suffix}" for output in outputs}
        lines.append(rewrite(code, {**renamed, **replacements}, guard))

    add_form("", {})
    add_form("_guarded", {}, chance.choice(["@%guard ", "@!%unguard "]))
    in_place = [
        source
        for source, kind in inputs.items()
        if KINDS[kind].register == outputs["d"] and ";" not in code
    ]
    for source in in_place:
        lines.append(f"mov.{outputs['d']} %d_over_{source}, %{source};")
        add_form(f"_over_{source}", {source: f"%d_over_{source}"})
    # The first block alone, to spare the oracle.
    lines.append("setp.ne.u32 %later, %block, 0; @%later bra done;")
    constants = [
        (position, chance.choice(rows)[position])
        for position, kind in enumerate(sources)
        if immediates and may_be_immediate(kind)
    ]
    for position, bits in constants:
        source = SOURCE_NAMES[position]
        add_form(f"_with_{source}_{bits:x}", {source: immediate(bits, sources[position])})
    signed_positions = [position for position, kind in enumerate(sources) if is_signed(kind)]

    def compute(row):
        for position in signed_positions:
            row[position] = as_argument(row[position], sources[position])
        return (function(*row),) if single else tuple(function(*row))

    def expect(guarded_rows):
        untouched = (UNTOUCHED,) * len(outputs)
        for index, (*row, guard) in enumerate(guarded_rows):
            plain = compute(list(row))
            expected = plain + (plain if guard else untouched) + plain * len(in_place)
            for position, bits in constants:
                changed = [*row[:position], bits, *row[position + 1 :]]
                expected += compute(changed) if index < ROWS_A_BLOCK else untouched
            yield expected

    return Probe(
        name,
        "\n".join([".reg .pred %unguard, %later; not.pred %unguard, %guard;", *lines, "done:"]),
        {**{source: KINDS[kind].register for source, kind in inputs.items()}, "guard": "pred"},
        all_results,
        [(*row, guard_of(index, chance)) for index, row in enumerate(rows)],
        expect,
        block=(ROWS_A_BLOCK, 1, 1),
        architecture=architecture,
    )


def guard_of(index, chance):
    """No lane of the second warp runs, every lane of the third, and some of each other."""
    return {1: 0, 2: 1}.get(index // 32, chance.getrandbits(1))


def elementwise(function, type_name):
    """Applies a function to each half of its operands, if the type is a pair."""
    if not type_name.endswith("x2"):
        return function
    return lambda *operands: pack(list(map(function, *(unpack(x, 16, 2) for x in operands))), 16)
