"""Shuffles, votes, matches and reductions, over a whole warp and over parts of one."""

import functools
import operator
import random

from ..allowed import mask
from ..probe import WARP, Probe, combinations, each_index, each_thread, spell
from ..values import as_type

WARPS = 24
EVERY_LANE = mask(WARP)


def teams(chance):
    """Each lane's member mask, in a warp that is whole or is split in two."""
    team = chance.choice([EVERY_LANE, 0xFFFF, 0x55555555, chance.getrandbits(WARP)])
    return [team if team >> lane & 1 else EVERY_LANE ^ team for lane in range(WARP)]


def lanes_in(members):
    return [lane for lane in range(WARP) if members >> lane & 1]


def mask_of(lanes):
    return sum(1 << lane for lane in lanes)


def source_lane(mode, lane, b, c):
    """The lane that a shuffle reads, and whether it was in range."""
    b, clamp, segment = b & 31, c & 31, c >> 8 & 31
    most = lane & segment | clamp & ~segment
    source = {
        "up": lane - b,
        "down": lane + b,
        "bfly": lane ^ b,
        "idx": lane & segment | b & ~segment,
    }[mode]
    in_range = source >= most if mode == "up" else source <= most
    return source if in_range else lane, in_range


def shuffle(mode):
    chance = random.Random(mode)
    rows = []
    for warp in range(WARPS):
        width = chance.choice([2, 4, 8, 16, 32])
        usual = (WARP - width) << 8 | (0 if mode == "up" else 31)
        c = usual if warp % 3 else chance.getrandbits(13)
        distance = chance.randrange(40)
        rows += [
            (chance.getrandbits(32), distance if warp % 2 else chance.randrange(40), c)
            for _ in range(WARP)
        ]

    def expect(warp, lane):
        source, in_range = source_lane(mode, lane, *warp[lane][1:])
        return warp[source][0], in_range, warp[source][0]

    name = f"shfl.sync.{mode}.b32"
    code = f"{name} %d|%p, %a, %b, %c, -1; mov.b32 %e, %a; {name} %e, %e, %b, %c, -1;"
    results = {"d": "b32", "p": "pred", "e": "b32"}
    return Probe(name, code, dict.fromkeys("abc", "b32"), results, rows, each_thread(expect))


def poll(name, operands, source, results, draw, function):
    """`function` takes a lane's own value, and its team's values by lane."""
    chance = random.Random(name)
    rows = []
    for _ in range(WARPS):
        choices = [draw(chance) for _ in range(chance.choice([1, 2, 5, WARP]))]
        rows += [(chance.choice(choices), members) for members in teams(chance)]

    def expect(warp, lane):
        own, members = warp[lane]
        return function(own, {other: warp[other][0] for other in lanes_in(members)})

    code = f"{name} {operands}, %members;"
    sources = {"a": source, "members": "b32"}
    return Probe(f"{name} {operands}", code, sources, results, rows, each_thread(expect))


def bits(width):
    return lambda chance: chance.getrandbits(width)


def votes(negation):
    def vote(mode, result, function):
        def compute(_, team):
            return [function({lane: bool(bit) != bool(negation) for lane, bit in team.items()})]

        name = spell("vote.sync", mode, result)
        return poll(name, f"%d, {negation}%a", "pred", {"d": result}, bits(1), compute)

    yield vote("all", "pred", lambda team: all(team.values()))
    yield vote("any", "pred", lambda team: any(team.values()))
    yield vote("uni", "pred", lambda team: len(set(team.values())) == 1)
    yield vote("ballot", "b32", lambda team: mask_of(filter(team.get, team)))


def matches(width):
    def match_any(own, team):
        return [mask_of(lane for lane in team if team[lane] == own)]

    def match_all(_, team):
        agrees = len(set(team.values())) == 1
        return [mask_of(team) * agrees, agrees]

    def draw(chance):
        return chance.getrandbits(2) << (width - 2) | chance.getrandbits(1)

    name = f"b{width}"
    yield poll(f"match.any.sync.{name}", "%d, %a", name, {"d": "b32"}, draw, match_any)
    results = {"d": "b32", "p": "pred"}
    yield poll(f"match.all.sync.{name}", "%d|%p, %a", name, results, draw, match_all)


def reduction(verb, type_name):
    function = {"min": min, "max": max}.get(verb) or getattr(operator, f"__{verb}__")

    def compute(_, team):
        return [functools.reduce(function, (as_type(bits, type_name) for bits in team.values()))]

    return poll(f"redux.sync.{verb}.{type_name}", "%d, %a", "b32", {"d": "b32"}, bits(32), compute)


def probes():
    yield from combinations(shuffle, ["up", "down", "bfly", "idx"])
    yield from combinations(votes, ["", "!"])
    yield from combinations(matches, [32, 64])
    yield from combinations(reduction, ["add", "min", "max"], ["u32", "s32"])
    yield from combinations(reduction, ["and", "or", "xor"], ["b32"])
    yield Probe(
        "activemask in a short warp",
        "activemask.b32 %d;",
        {},
        {"d": "b32"},
        [()] * 40,
        each_index(lambda thread: [EVERY_LANE if thread < WARP else 0xFF]),
        block=(40, 1, 1),
    )
