"""Loads and stores in each state space, addresses, variables, and moves that pack."""

import random
import struct

from ..allowed import mask, pack, unpack
from ..probe import WARP, Probe, combinations, each_index, each_row, registers, spell, vector
from ..values import as_type, random_rows, width_of

CELL = 16  # the bytes that each thread has to itself
CONTENTS = bytes(random.Random(1).getrandbits(8) for _ in range(CELL * WARP))
NO_SOURCES = [()] * WARP
TYPES = ["b8", "u8", "s8", "b16", "u16", "s16", "b32", "s32", "f32", "u64", "s64", "f64"]
BYTES = ", ".join(map(str, CONTENTS))
VARIABLES = f"""
.global .align 16 .b8 table[{len(CONTENTS)}] = {{{BYTES}}};
.const .align 16 .b8 constants[{len(CONTENTS)}] = {{{BYTES}}};
"""

# Each leaves the thread's own cell of CONTENTS at [%at].
OWN_CELL = f"""
.reg .b64 %at, %own, %half<2>;
mul.wide.u32 %own, %thread, {CELL}; add.u64 %at, %memory, %own;
ld.global.v2.u64 {{%half0, %half1}}, [%at];
"""
PLACES = {
    "global": "",
    "const": "mov.u64 %at, constants; add.u64 %at, %at, %own;",
    "shared": f"""
        .shared .align 16 .b8 cells[{len(CONTENTS)}];
        mov.u64 %at, cells; add.u64 %at, %at, %own; st.shared.v2.u64 [%at], {{%half0, %half1}};""",
    "local": f"""
        .local .align 16 .b8 cell[{CELL}];
        mov.u64 %at, cell; st.local.v2.u64 [%at], {{%half0, %half1}};""",
}


def own_cell(space, is_generic):
    generic = f"cvta.{space}.u64 %at, %at;" if is_generic else ""
    return f"{OWN_CELL}{PLACES[space]}{generic}\n"


def cell_of(thread):
    return int.from_bytes(CONTENTS[CELL * thread : CELL * (thread + 1)], "little")


def register_of(type_name):
    return type_name if type_name[0] == "f" else f"b{max(width_of(type_name), 32)}"


def operand(names):
    return vector(names) if len(names) > 1 else f"%{next(iter(names))}"


def shapes():
    """Each type with each vector length, and the offset at which that ends a cell."""
    for type_name in TYPES:
        for count in (1, 2, 4):
            offset = CELL - count * width_of(type_name) // 8
            if offset >= 0:
                yield type_name, count, offset


def load(space, is_generic, shape, qualifiers="", register=None, opcode="ld"):
    type_name, count, offset = shape
    results = registers("d", count, register or register_of(type_name))
    words = [opcode, qualifiers, "" if is_generic else space, f"v{count}" * (count > 1), type_name]
    code = own_cell(space, is_generic) + f"{spell(*words)} {operand(results)}, [%at+{offset}];"

    def expect(thread):
        fields = unpack(cell_of(thread) >> 8 * offset, width_of(type_name), count)
        return [as_type(field, type_name) for field in fields]

    name = f"{spell(*words)} from {space} to {results['d0']}"
    expected = each_index(expect)
    return Probe(
        name, code, {}, results, NO_SOURCES, expected, declarations=VARIABLES, memory=CONTENTS
    )


def store(space, is_generic, shape, qualifiers=""):
    type_name, count, offset = shape
    sources = registers("a", count, register_of(type_name))
    prefix = "" if is_generic else space
    name = spell("st", qualifiers, prefix, f"v{count}" * (count > 1), type_name)
    code = f"""{own_cell(space, is_generic)}
        {name} [%at+{offset}], {operand(sources)};
        {spell("ld", prefix)}.v2.u64 {{%d0, %d1}}, [%at];"""
    rows = random_rows(name, WARP, *[width_of(sources["a0"])] * count)

    def expect(thread):
        stored = pack(rows[thread], width_of(type_name)) << 8 * offset
        return unpack(cell_of(thread) & mask(8 * offset) | stored, 64, 2)

    results = registers("d", 2, "b64")
    name = f"{name} to {space}"
    return Probe(name, code, sources, results, rows, each_index(expect), memory=CONTENTS)


def qualified():
    word = ("u32", 1, CELL - 4)
    strong = [f"{kind}.{scope}" for kind in ("relaxed", "{}") for scope in ("cta", "gpu", "sys")]
    for qualifiers in ["weak", "volatile", *strong]:
        yield load("global", False, word, qualifiers.format("acquire"))
        yield store("global", False, word, qualifiers.format("release"))
    for hint in ["ca", "cg", "cs", "lu", "cv", "L1::evict_last", "L1::no_allocate", "L2::128B"]:
        yield load("global", True, word, hint)
    for hint in ["wb", "cg", "cs", "wt"]:
        yield store("global", True, word, hint)
    yield load("global", False, word, "nc")


def small(name, code, results, expect, **more):
    """A warp with no sources, whose results follow from the lane."""
    more = {"memory": CONTENTS, **more}
    return Probe(name, code, {}, results, NO_SOURCES, each_index(expect), **more)


def addresses():
    word = {"d": "b32"}
    yield small("ldu", "ldu.global.u32 %d, [%memory];", word, lambda _: [cell_of(0)])
    spaces = ["global", "shared", "local"]
    for space in spaces:
        tests = [f"isspacep.{other} %d{i}, %at;" for i, other in enumerate(spaces)]
        yield small(
            f"isspacep of {space}",
            own_cell(space, True) + "".join(tests),
            registers("d", len(spaces), "pred"),
            lambda _, space=space: [other == space for other in spaces],
        )
        code = own_cell(space, True) + f"cvta.to.{space}.u64 %at, %at; ld.{space}.u32 %d, [%at];"
        yield small(f"cvta.to.{space}", code, word, lambda lane: [cell_of(lane)])
    code = """.reg .b32 %narrow; cvt.u32.u64 %narrow, %at; add.u32 %narrow, %narrow, 12;
        ld.shared.u32 %d, [%narrow+-8];"""
    code = own_cell("shared", False) + code
    yield small("a shared address of 32 bits", code, word, lambda lane: [cell_of(lane) >> 32])
    code = """.reg .b64 %policy; createpolicy.fractional.L2::evict_last.b64 %policy, 1.0;
        prefetch.global.L2 [%at]; prefetchu.L1 [%at]; pmevent 1;
        applypriority.global.L2::evict_normal [%memory], 128;
        discard.global.L2 [%memory+512], 128;
        ld.global.L2::cache_hint.u32 %d, [%at], %policy;"""
    yield small(
        "hints for caches",
        OWN_CELL + code,
        word,
        lambda lane: [cell_of(lane)],
        memory=CONTENTS + bytes(128),
    )
    code = "griddepcontrol.wait; ld.global.u32 %d, [%memory]; griddepcontrol.launch_dependents;"
    yield small("griddepcontrol", code, word, lambda _: [cell_of(0)], architecture=90)


def variables():
    declarations = """
        .global .s16 shorts[4] = {-2, 3};
        .global .f32 single = 0.5;
        .const .f64 doubles[2] = {1.5, 0d4008000000000000};
        .global .u32 zeroed;
        .global .u64 pointers[2] = {generic(single), generic(shorts)+2};"""
    code = """.reg .b64 %pointer;
        ld.global.s16 %d0, [shorts]; ld.global.s16 %d1, [shorts+6]; ld.global.u32 %d2, [zeroed];
        ld.global.u64 %pointer, [pointers]; ld.b32 %d3, [%pointer];
        ld.global.u64 %pointer, [pointers+8]; ld.s16 %d4, [%pointer];
        ld.const.f64 %e0, [doubles]; ld.const.f64 %e1, [doubles+8];"""
    results = {**registers("d", 5), **registers("e", 2, "f64")}
    values = [-2, 0, 0, 0x3F000000, 3, 0x3FF8 << 48, 0x4008 << 48]
    yield small("initializers", code, results, lambda _: values, declarations=declarations)

    code = """.reg .b32 %at; mov.u32 %at, dynamic; mad.lo.u32 %at, %lane, 4, %at;
        st.shared.u32 [%at], %lane; bar.sync 0;
        ld.shared.u32 %d0, [dynamic+124]; mov.u32 %d1, %dynamic_smem_size;"""
    yield small(
        "dynamic shared memory",
        code,
        registers("d", 2),
        lambda _: [31, 128],
        declarations=".extern .shared .align 4 .b8 dynamic[];",
        dynamic_shared_bytes=128,
    )

    code = """.reg .b64 %at, %step; ld.param.s8 %d0, [tiny]; ld.param.v2.u32 {%d1, %d2}, [record+8];
        mov.u64 %at, record; cvt.u64.u32 %step, %lane; add.u64 %at, %at, %step;
        ld.param.u8 %d3, [%at];"""
    parameters = (
        (".param .s8 tiny", struct.pack("b", -3)),
        (f".param .align 8 .b8 record[{WARP}]", CONTENTS[:WARP]),
    )
    yield small(
        "ld.param",
        code,
        registers("d", 4),
        lambda lane: [-3, *unpack(cell_of(0) >> 64, 32, 2), CONTENTS[lane]],
        parameters=parameters,
    )


def packing(width, count):
    part = width // count
    parts, whole = registers("a", count, f"b{part}"), {"a": f"b{width}"}
    yield Probe(
        f"mov.b{width} packs {count}",
        f"mov.b{width} %a, {vector(parts)};",
        parts,
        whole,
        random_rows(width, WARP, *[part] * count),
        each_row(lambda *row: [pack(row, part)]),
    )
    yield Probe(
        f"mov.b{width} unpacks {count}",
        f"mov.b{width} {vector(parts)}, %a;",
        whole,
        parts,
        random_rows(width, WARP, width),
        each_row(lambda bits: unpack(bits, part, count)),
    )


def probes():
    yield from combinations(load, PLACES, [False, True], list(shapes()))
    yield from combinations(store, ["global", "shared", "local"], [False, True], list(shapes()))
    for type_name in ("u8", "s8", "u16", "s16", "u32", "s32"):
        yield load("global", False, (type_name, 1, 4), register="b64")
    for type_name in ("u8", "s8", "s16"):
        yield load("global", False, (type_name, 1, 4), register="b16")
    yield from qualified()
    yield from addresses()
    yield from variables()
    for width, count in ((32, 2), (64, 2), (64, 4)):
        yield from packing(width, count)
