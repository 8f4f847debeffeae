"""atom and red on each thread's own cell and on one that all share, and fences."""

import operator
import struct

from ..allowed import between
from ..floats import FORMATS, add
from ..lanewise import elementwise
from ..probe import WARP, Probe, each_index, each_row, registers, spell
from ..values import KINDS, ROWS_A_BLOCK, as_type, rows_of

INTEGERS = ["u32", "s32", "u64", "s64"]
UPDATES = [
    ("add", ["u32", "s32", "u64"], operator.add),
    ("min", INTEGERS, min),
    ("max", INTEGERS, max),
    ("and", ["b32", "b64"], operator.and_),
    ("or", ["b32", "b64"], operator.or_),
    ("xor", ["b32", "b64"], operator.xor),
    ("inc", ["u32"], lambda old, limit: 0 if old >= limit else old + 1),
    ("dec", ["u32"], lambda old, limit: limit if old == 0 or old > limit else old - 1),
]
CELLS = {
    "global": "mul.wide.u32 %at, %index, 8; add.u64 %at, %at, %memory;",
    "shared": f""".shared .align 8 .b8 cells[{8 * ROWS_A_BLOCK}];
        mov.u64 %at, cells; mad.wide.u32 %at, %thread, 8, %at;""",
}


def update(opcode, space, is_generic, verb, type_name, function, operands=1):
    """%a is in the cell before, and %d after. %old is what atom returns."""
    register = KINDS[type_name].register
    name = spell(opcode, "" if is_generic else space, verb, type_name)
    sources = dict.fromkeys("abc"[: operands + 1], register)
    returns = opcode == "atom"
    code = f""".reg .b64 %at, %generic; {CELLS[space]} cvta.{space}.u64 %generic, %at;
        st.{space}.{register} [%at], %a;
        {name} {"%old, " * returns}[{"%generic" if is_generic else "%at"}],
            {", ".join(f"%{source}" for source in list(sources)[1:])};
        ld.{space}.{register} %d, [%at];"""
    rows = rows_of(*[type_name] * len(sources))
    return Probe(
        f"{name} in {space}",
        code,
        sources,
        dict.fromkeys(["d", "old"][: 1 + returns], register),
        rows,
        each_row(lambda *row: [function(*row), row[0]][: 1 + returns]),
        block=(ROWS_A_BLOCK, 1, 1),
        memory=bytes(8 * len(rows)),
    )


def on_numbers(function, type_name):
    return lambda *row: function(*(as_type(bits, type_name) for bits in row))


def float_sum(type_name, space):
    """Only float32 in global memory flushes subnormal numbers."""
    form = FORMATS[type_name.split("x")[0]]
    ftz = type_name == "f32" and space == "global"

    def total(a, b):
        return form.result(add(form.read(a, ftz), form.read(b, ftz), "rn"), ["ftz"] * ftz)

    return elementwise(total, type_name)


def updates(space, is_generic):
    for opcode in ("atom", "red"):
        for verb, types, function in UPDATES:
            for name in types:
                yield update(opcode, space, is_generic, verb, name, on_numbers(function, name))
        for name in ("f32", "f64", "f16", "f16x2"):
            verb = "add.noftz" if "16" in name else "add"
            yield update(opcode, space, is_generic, verb, name, float_sum(name, space))
    for name in ("b32", "b64"):
        yield update("atom", space, is_generic, "exch", name, lambda _, new: new)
    for name in ("b16", "b32", "b64"):
        yield update("atom", space, is_generic, "cas", name, lambda a, b, c: c if a == b else a, 2)


def tickets(qualifiers):
    """Each thread draws a ticket, and marks the slot of that number. So each is marked once."""
    threads = 4 * WARP
    code = f""".reg .b64 %at;
        {spell("atom", qualifiers)}.global.add.u32 %d0, [%memory], 1;
        mad.wide.u32 %at, %d0, 4, %memory; red.global.add.u32 [%at+4], 1;
        bar.sync 0;
        mad.wide.u32 %at, %thread, 4, %memory;
        ld.global.u32 %d1, [%at+4]; ld.global.u32 %d2, [%memory];"""
    return Probe(
        f"{spell('atom', qualifiers)}.add on one cell",
        code,
        {},
        registers("d", 3),
        [()] * threads,
        each_index(lambda _: [between(0, threads - 1), 1, threads]),
        block=(threads, 1, 1),
        memory=bytes(4 + 4 * threads),
    )


def message(fence):
    """The last warp writes a value and raises a flag, which the first waits for."""
    code = f""".reg .pred %writes, %waits; .reg .b32 %flag;
        setp.eq.u32 %writes, %thread, {2 * WARP - 1}; @!%writes bra wait;
        st.global.u32 [%memory+4], 77; {fence}; st.volatile.global.u32 [%memory], 1;
    wait:
        nanosleep.u32 20;
        ld.volatile.global.u32 %flag, [%memory]; setp.eq.u32 %waits, %flag, 0; @%waits bra wait;
        {fence}; ld.global.u32 %d, [%memory+4];"""
    return Probe(
        fence,
        code,
        {},
        {"d": "b32"},
        [()] * 2 * WARP,
        each_index(lambda _: [77]),
        block=(2 * WARP, 1, 1),
        memory=struct.pack("<2I", 0, 5),
    )


def probes():
    for space in CELLS:
        yield from updates(space, False)
        yield from updates(space, True)
    yield from map(tickets, ["", "relaxed.cta", "acquire.gpu", "release.sys", "acq_rel.gpu"])
    yield from map(message, ["membar.cta", "membar.gl", "membar.sys", "fence.sc.gpu"])
    yield from map(message, ["fence.acq_rel.cta", "fence.acq_rel.gpu", "fence.acq_rel.sys"])
