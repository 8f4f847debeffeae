"""The tensor cores. Elements are small whole numbers, so that any order of summing is exact."""

import random
import struct

from ..allowed import mask, pack, unpack
from ..floats import FORMATS
from ..probe import WARP, Probe, combinations, each_index, registers, spell, vector
from ..values import clamp, range_of, width_of


def encode(value, type_name):
    if type_name not in FORMATS:
        return value & mask(width_of(type_name))
    return FORMATS["f32" if type_name == "tf32" else type_name].encode(float(value))


def matrix(chance, rows, columns, type_name):
    if type_name == "s32":
        least, most = range_of(type_name)
        choices = [least, least + 99, -5, 0, 1000, most - 99, most]
    else:
        least, most = (-4, 4) if type_name in FORMATS else range_of(type_name)
        choices = range(least, most + 1)
    return [[chance.choice(choices) for _ in range(columns)] for _ in range(rows)]


def operands(name, shape, types):
    """A, B, C and D = A B + C."""
    chance = random.Random(name)
    m, n, k = shape
    a, b = matrix(chance, m, k, types[0]), matrix(chance, k, n, types[1])
    c = matrix(chance, m, n, types[2])

    def element(row, column):
        pairs = [(a[row][i], b[i][column]) for i in range(k)]
        total = c[row][column] + sum(x ^ y if "xor" in name else x * y for x, y in pairs)
        return clamp(total, "s32") if "satfinite" in name else total

    return a, b, c, [[element(row, column) for column in range(n)] for row in range(m)]


def register_of(type_name):
    return type_name if type_name in ("f32", "f64") else "b32"


def fragment(role, values, type_name, lane):
    """The registers in which a lane holds its part of an operand of mma."""
    group, place = divmod(lane, 4)
    width = width_of(type_name)
    each = max(32 // width, 1)

    def element(i):
        register, within = divmod(i, each)
        along = place * each + within
        if role == "a":
            return values[group + 8 * (register % 2)][along + 4 * each * (register // 2)]
        if role == "b":
            return values[along + 4 * each * register][group]
        return values[group + 8 * (i // 2)][2 * place + i % 2]

    own = [encode(element(i), type_name) for i in range(len(values) * len(values[0]) // WARP)]
    return [pack(own[i : i + each], width) for i in range(0, len(own), each)]


def shape_name(shape):
    return "m{}n{}k{}".format(*shape)


def mma(shape, a_type, b_type, c_type, before="", after=""):
    types = [a_type, b_type, c_type]
    name = spell("mma.sync.aligned", shape_name(shape), "row.col", before, c_type, *types, after)
    *inputs, product = operands(name, shape, types)
    parts = list(zip("abc", inputs, types))
    lists = [
        registers(role, len(fragment(role, values, type_name, 0)), register_of(type_name))
        for role, values, type_name in parts
    ]
    results = registers("d", len(lists[2]), register_of(c_type))
    return Probe(
        name,
        f"{name} {', '.join(map(vector, [results, *lists]))};",
        {**lists[0], **lists[1], **lists[2]},
        results,
        [[bits for part in parts for bits in fragment(*part, lane)] for lane in range(WARP)],
        each_index(lambda lane: fragment("c", product, c_type, lane)),
    )


def products():
    for k in (8, 16):
        yield from combinations(mma, [(16, 8, k)], ["f16"], ["f16"], ["f16", "f32"])
        yield mma((16, 8, k), "bf16", "bf16", "f32")
        yield mma((16, 8, k // 2), "tf32", "tf32", "f32")
    yield mma((8, 8, 4), "f64", "f64", "f64")
    for width in (8, 4, 1):
        k = 128 // width
        shapes = [(8, 8, k), (16, 8, k), (16, 8, 2 * k)]
        if width == 1:
            verbs = ["and.popc", "xor.popc"]
            yield from combinations(mma, shapes, ["b1"], ["b1"], ["s32"], [""], verbs)
        else:
            types = [f"s{width}", f"u{width}"]
            yield from combinations(mma, shapes, types, types, ["s32"], ["", "satfinite"])


def stored(values, type_name, layout, padding):
    """A matrix's bytes, and its stride in elements."""
    lines = values if layout == "row" else list(zip(*values))
    width = width_of(type_name)
    elements = [encode(value, type_name) for line in lines for value in [*line, *[1] * padding]]
    size = len(elements) * width // 8
    return pack(elements, width).to_bytes(size, "little"), len(lines[0]) + padding


def wmma(shape, in_type, sum_type, layouts):
    """Its fragments are opaque, so the product goes from memory to memory."""
    types = [in_type, in_type, sum_type]
    middle = [] if in_type == "f16" else [in_type, in_type]
    tail = spell(shape_name(shape), sum_type, *middle, sum_type)
    name = f"wmma.mma.sync.aligned.{layouts[0]}.{layouts[1]}.{tail}"
    *inputs, product = operands(name, shape, types)
    memory, lines, lists = b"", [], []
    for role, values, type_name, layout in zip("abc", inputs, types, layouts):
        count = len(values) * len(values[0]) * min(width_of(type_name), 32) // 32 // WARP
        count = 8 if type_name == "f16" and role != "c" else count
        lists.append(vector(registers(role, count)))
        data, stride = stored(values, type_name, layout, 256 // width_of(type_name))
        words = spell(f"wmma.load.{role}.sync.aligned", layout, shape_name(shape), "global")
        lines.append(f".reg .{register_of(type_name)} %{role}<{count}>;")
        lines.append(f"{words}.{type_name} {lists[-1]}, [%memory+{len(memory)}], {stride};")
        memory += data
    expected, _ = stored(product, sum_type, layouts[2], 0)
    count = len(expected) // 4 // WARP
    words = spell("wmma.store.d.sync.aligned", layouts[2], shape_name(shape), "shared", sum_type)
    lines += [
        f"{name} {', '.join([lists[2], *lists])};",
        f".shared .align 32 .b8 product[{len(expected)}]; {words} [product], {lists[2]};",
        "bar.sync 0; .reg .b32 %at; mov.u32 %at, product;",
        f"mad.lo.u32 %at, %lane, {4 * count}, %at;",
        *(f"ld.shared.b32 %d{i}, [%at+{4 * i}];" for i in range(count)),
    ]
    return Probe(
        f"{name}, summed in {layouts[2]}",
        "\n".join(lines),
        {},
        registers("d", count),
        [()] * WARP,
        each_index(lambda lane: struct.unpack_from(f"<{count}I", expected, 4 * count * lane)),
        memory=memory,
    )


def opaque_products():
    layouts = [("row", "col", "row"), ("col", "row", "col"), ("row", "row", "col")]
    shapes = [(16, 16, 16), (8, 32, 16), (32, 8, 16)]
    yield from combinations(wmma, shapes, ["f16"], ["f16", "f32"], layouts)
    yield from combinations(wmma, shapes, ["bf16"], ["f32"], layouts)
    yield from combinations(wmma, shapes, ["s8", "u8"], ["s32"], layouts)
    yield from combinations(wmma, [(16, 16, 8)], ["tf32"], ["f32"], layouts)
    yield from combinations(wmma, [(8, 8, 4)], ["f64"], ["f64"], layouts)
    yield from combinations(wmma, [(8, 8, 32)], ["s4", "u4"], ["s32"], layouts[:1])


def tile_word(tile, lane, transposed):
    """A lane's two elements of a matrix of 8 by 8."""
    rows = list(zip(*tile)) if transposed else tile
    return pack(rows[lane // 4][2 * (lane % 4) :][:2], 16)


def random_tiles(name, count):
    chance = random.Random(name)
    return [[unpack(chance.getrandbits(128), 16, 8) for _ in range(8)] for _ in range(count)]


# The rows lie in shared memory in another order than the lanes that name them.
ROW_ADDRESS = f""".shared .align 16 .b8 rows[{16 * WARP}]; .reg .b32 %at;
    xor.b32 %at, %lane, 13; shl.b32 %at, %at, 4; mov.u32 %t0, rows; add.u32 %at, %at, %t0;"""


def tile_moves(count, transposed):
    words = spell(f"sync.aligned.m8n8.x{count}", transposed, "shared.b16")
    tiles = random_tiles(words, 4)
    rows = [unpack(pack(row, 16), 32, 4) for tile in tiles for row in tile]
    held = [[tile_word(tile, lane, transposed) for tile in tiles[:count]] for lane in range(WARP)]
    row, parts = registers("r", 4), registers("f", count)
    code = f"""{ROW_ADDRESS} st.shared.v4.b32 [%at], {vector(row)}; bar.sync 0;
        ldmatrix.{words} {vector(parts)}, [%at];"""
    yield Probe(f"ldmatrix.{words}", code, row, parts, rows, lambda _: held)
    code = f"""{ROW_ADDRESS} st.shared.v4.b32 [%at], {{0, 0, 0, 0}}; bar.sync 0;
        stmatrix.{words} [%at], {vector(parts)}; bar.sync 0;
        ld.shared.v4.b32 {vector(row)}, [%at];"""
    written = rows[: 8 * count] + [[0] * 4] * (WARP - 8 * count)
    yield Probe(f"stmatrix.{words}", code, parts, row, held, lambda _: written, architecture=90)


def transposition():
    name = "movmatrix.sync.aligned.m8n8.trans.b16"
    (tile,) = random_tiles(name, 1)
    rows = [(tile_word(tile, lane, False),) for lane in range(WARP)]
    expect = each_index(lambda lane: [tile_word(tile, lane, True)])
    return Probe(name, f"{name} %d, %a;", {"a": "b32"}, {"d": "b32"}, rows, expect)


def probes():
    yield from products()
    yield from opaque_products()
    yield from combinations(tile_moves, [1, 2, 4], ["", "trans"])
    yield transposition()
