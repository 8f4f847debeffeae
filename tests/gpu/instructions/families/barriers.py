"""Barriers of a block and of a warp, barriers in memory, and asynchronous copies."""

import random

from ..allowed import unpack
from ..probe import WARP, Probe, combinations, each_index, each_thread, registers

THREADS = 3 * WARP
BLOCK = (THREADS, 1, 1)
CELL = 16
CONTENTS = bytes(random.Random(2).getrandbits(8) for _ in range(CELL * THREADS))
CELLS = f""".shared .align 16 .b8 cells[{CELL * THREADS}];
    .reg .b32 %cells, %own, %other; .reg .b64 %from;
    mov.u32 %cells, cells; mad.lo.u32 %own, %thread, {CELL}, %cells;
    mad.wide.u32 %from, %thread, {CELL}, %memory;"""


def in_block(name, code, results, expect):
    rows = [()] * THREADS
    expected = each_index(expect)
    return Probe(name, CELLS + code, {}, results, rows, expected, block=BLOCK, memory=CONTENTS)


def read_cell(thread):
    return f"mad.lo.u32 %other, {thread}, {CELL}, %cells; ld.shared.u32 %d, [%other];"


def exchange(name, barrier=None):
    """Each thread reads what its mirror image wrote."""
    code = f"""st.shared.u32 [%own], %thread; {barrier or name + ";"}
        sub.u32 %other, {THREADS - 1}, %thread; {read_cell("%other")}"""
    return in_block(name, code, {"d": "b32"}, lambda thread: [THREADS - 1 - thread])


def memory_barrier(name, arrive, test):
    barrier = f""".shared .b64 gate; .reg .b64 %state; .reg .pred %first, %open;
        setp.eq.u32 %first, %thread, 0;
        @%first mbarrier.init.shared.b64 [gate], {THREADS}; bar.sync 0;
        {arrive};
    wait:
        {test}; @!%open bra wait;"""
    return exchange(name, barrier)


def memory_barriers():
    by_state = "mbarrier.test_wait.shared.b64 %open, [gate], %state"
    by_parity = "mbarrier.test_wait.parity.shared.b64 %open, [gate], 0"
    arrive = "mbarrier.arrive.shared.b64 %state, [gate]"
    yield memory_barrier("mbarrier.test_wait", arrive, by_state)
    yield memory_barrier("mbarrier.test_wait.parity", arrive, by_parity)
    drop = "mbarrier.arrive_drop.shared.b64 %state, [gate]"
    yield memory_barrier("mbarrier.arrive_drop", drop, by_state)
    copied = "cp.async.mbarrier.arrive.noinc.shared.b64 [gate]"
    yield memory_barrier("cp.async.mbarrier.arrive.noinc", copied, by_parity)
    code = """.reg .b64 %state; mbarrier.init.shared.b64 [%own], 9;
        mbarrier.arrive.noComplete.shared.b64 %state, [%own], 2;
        mbarrier.arrive.noComplete.shared.b64 %state, [%own], 3;
        mbarrier.pending_count.b64 %d, %state; mbarrier.test_wait.shared.b64 %p, [%own], %state;
        mbarrier.inval.shared.b64 [%own];"""
    yield in_block("mbarrier.pending_count", code, {"d": "b32", "p": "pred"}, lambda _: [7, False])


def producer_and_consumer():
    """The last warp writes and goes on, the first waits for it, and the second takes no part."""
    code = f""".reg .pred %writes, %reads; mov.u32 %d, 0;
        setp.ge.u32 %writes, %thread, {2 * WARP}; setp.lt.u32 %reads, %thread, {WARP};
        @%writes st.shared.u32 [%own], %thread;
        @%writes bar.arrive 3, {2 * WARP};
        @!%reads bra done;
        bar.sync 3, {2 * WARP}; add.u32 %other, %thread, {2 * WARP}; {read_cell("%other")}
    done:"""
    return in_block(
        "bar.arrive", code, {"d": "b32"}, lambda thread: [(thread + 2 * WARP) * (thread < WARP)]
    )


def within_warp():
    code = f"""st.shared.u32 [%own], %thread; bar.warp.sync -1;
        xor.b32 %other, %thread, 21; {read_cell("%other")}"""
    return in_block("bar.warp.sync", code, {"d": "b32"}, lambda thread: [thread ^ 21])


def counting(opcode, mode, negation):
    function, result = {"popc": (sum, "u32"), "and": (all, "pred"), "or": (any, "pred")}[mode]
    chance = random.Random(mode)
    shares = [0, 1, 0.5, 0.02, 0.98]
    rows = [(int(chance.random() < share),) for share in shares for _ in range(THREADS)]

    def expect(block, _):
        return [function(bool(vote) != bool(negation) for (vote,) in block)]

    code = f"{opcode}.red.{mode}.{result} %d, 1, {negation}%a;"
    expected = each_thread(expect, THREADS)
    return Probe(code, code, {"a": "pred"}, {"d": result}, rows, expected, block=BLOCK)


def copy(cache, size, limit, wait):
    """The bytes past a limit are zeroed, and the rest of the cell keeps its ones."""
    fourth, kept = {
        "whole": ("", lambda _: size),
        "a part": (", %count", lambda thread: thread % (size + 1)),
        "ignoring": (", %ignores", lambda thread: 0 if thread % (size + 1) else size),
    }[limit]
    name = f"cp.async.{cache}.shared.global"
    code = f""".reg .b32 %count; .reg .pred %ignores;
        rem.u32 %count, %thread, {size + 1}; setp.ne.u32 %ignores, %count, 0;
        st.shared.v4.u32 [%own], {{-1, -1, -1, -1}};
        {name} [%own], [%from], {size}{fourth}; {wait};
        ld.shared.v4.u32 {{%d0, %d1, %d2, %d3}}, [%own];"""

    def expect(thread):
        copied = CONTENTS[CELL * thread :][: kept(thread)]
        return unpack(
            int.from_bytes(copied.ljust(size, b"\0").ljust(CELL, b"\xff"), "little"), 32, 4
        )

    return in_block(f"{name} {size}, {limit}; {wait}", code, registers("d", 4), expect)


def probes():
    yield from map(exchange, ["bar.sync 0", "bar.cta.sync 15", f"bar.sync 2, {THREADS}"])
    yield from map(exchange, ["barrier.sync 0", "barrier.sync.aligned 1"])
    yield producer_and_consumer()
    yield within_warp()
    yield from combinations(counting, ["bar", "barrier"], ["popc", "and", "or"], ["", "!"])
    yield from memory_barriers()
    commit = "cp.async.commit_group; "
    waits = ["cp.async.wait_all", f"{commit}cp.async.wait_group 0"]
    waits.append(f"{commit}{commit}cp.async.wait_group 1")
    limits = ["whole", "a part", "ignoring"]
    yield from combinations(copy, ["ca"], [4, 8, 16], limits, waits)
    yield from combinations(copy, ["cg"], [16], limits, waits)
