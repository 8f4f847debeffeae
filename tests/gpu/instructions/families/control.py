"""Branches, calls and ends, on which the lanes of a warp part; and the special registers."""

from ..allowed import mask
from ..probe import WARP, Probe, each_index, registers

THREADS = 2 * WARP
FUNCTIONS = """
.func (.param .b32 result) fibonacci(.param .b32 argument)
{
    .local .b32 kept; .reg .b32 %n, %one, %other; .reg .pred %small;
    ld.param.b32 %n, [argument]; setp.lt.u32 %small, %n, 2;
    @%small bra done;
    st.local.b32 [kept], %n; sub.u32 %n, %n, 1;
    { .param .b32 in; .param .b32 out; st.param.b32 [in], %n;
      call (out), fibonacci, (in); ld.param.b32 %one, [out]; }
    ld.local.b32 %n, [kept]; sub.u32 %n, %n, 2;
    { .param .b32 in; .param .b32 out; st.param.b32 [in], %n;
      call (out), fibonacci, (in); ld.param.b32 %other, [out]; }
    add.u32 %n, %one, %other;
done:
    st.param.b32 [result], %n; ret;
}
.func (.param .b32 result) triple(.param .b32 argument)
{
    .reg .b32 %n; ld.param.b32 %n, [argument]; mul.lo.u32 %n, %n, 3;
    st.param.b32 [result], %n; ret;
}
.func (.param .align 8 .b8 result[16]) swap(.param .align 8 .b8 pair[16], .param .b64 counter)
{
    .reg .b64 %first, %second, %at;
    ld.param.b64 %first, [pair]; ld.param.b64 %second, [pair+8];
    st.param.b64 [result], %second; st.param.b64 [result+8], %first;
    ld.param.b64 %at, [counter]; st.u32 [%at], 9; ret;
}
"""
CALL = ".param .b32 in; .param .b32 out; st.param.b32 [in], %n; {}; ld.param.b32 %d, [out];"


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def hailstone_steps(n):
    return 0 if n == 1 else 1 + hailstone_steps(3 * n + 1 if n % 2 else n // 2)


def flow(name, code, expect, results=None):
    return Probe(
        name,
        ".reg .b32 %n; .reg .pred %p;" + code,
        {},
        results or {"d": "b32"},
        [()] * THREADS,
        each_index(expect),
        block=(THREADS, 1, 1),
        declarations=FUNCTIONS,
    )


def branches():
    code = """.reg .b32 %odd; add.u32 %n, %thread, 1; mov.u32 %d, 0;
    again:
        setp.eq.u32 %p, %n, 1; @%p bra done;
        add.u32 %d, %d, 1; and.b32 %odd, %n, 1; setp.ne.u32 %p, %odd, 0; @%p bra odd;
        shr.u32 %n, %n, 1; bra again;
    odd:
        mad.lo.u32 %n, %n, 3, 1; bra again;
    done:"""
    yield flow("bra in uneven loops", code, lambda thread: [hailstone_steps(thread + 1)])
    yield flow("bra.uni", "mov.u32 %d, 1; bra.uni done; mov.u32 %d, 2; done:", lambda _: [1])
    code = """rem.u32 %n, %thread, 3; mov.u32 %d, 0;
    choices: .branchtargets two, zero, one;
        brx.idx %n, choices;
    two: add.u32 %d, %d, 100;
    one: add.u32 %d, %d, 10;
    zero: add.u32 %d, %d, 1;"""
    yield flow("brx.idx", code, lambda thread: [[111, 1, 11][thread % 3]])
    for end in ("exit", "ret"):
        code = f"""and.b32 %n, %thread, 5; setp.eq.u32 %p, %n, 0; @%p {end};
            vote.sync.ballot.b32 %d, !%p, 0xfafafafa;"""
        yield flow(end, code, lambda thread: [0xFAFAFAFA if thread & 5 else 0])
    code = "setp.gt.u32 %p, %thread, 999; @%p trap; @%p brkpt; mov.u32 %d, 4;"
    yield flow("trap behind a false guard", code, lambda _: [4])
    code = "mov.u32 %n, 1; { .reg .b32 %n; mov.u32 %n, 2; } mov.u32 %d, %n;"
    yield flow("a register in an inner scope", code, lambda _: [1])


def calls():
    code = "rem.u32 %n, %thread, 7;" + CALL.format("call.uni (out), triple, (in)")
    yield flow("call.uni", code, lambda thread: [thread % 7 * 3])
    code = "rem.u32 %n, %thread, 7;" + CALL.format("call (out), fibonacci, (in)")
    yield flow("call with recursion", code, lambda thread: [fibonacci(thread % 7)])
    code = """.reg .b64 %one, %other; mov.u64 %one, fibonacci; mov.u64 %other, triple;
        setp.lt.u32 %p, %lane, 7; selp.b64 %one, %one, %other, %p; mov.u32 %n, %lane;
        shape: .callprototype (.param .b32 _) _ (.param .b32 _);"""
    code += CALL.format("call (out), %one, (in), shape")
    lanes = [fibonacci(lane) if lane < 7 else 3 * lane for lane in range(WARP)]
    yield flow("call by address", code, lambda thread: [lanes[thread % WARP]])
    code = """.local .b32 counter; .reg .b64 %at; mov.u64 %at, counter; cvta.local.u64 %at, %at;
        .param .align 8 .b8 in[16]; .param .b64 pointer; .param .align 8 .b8 out[16];
        st.param.v2.b32 [in], {%thread, 1}; st.param.v2.b32 [in+8], {2, %lane};
        st.param.b64 [pointer], %at;
        call (out), swap, (in, pointer);
        ld.param.v2.b32 {%d0, %d1}, [out]; ld.param.v2.b32 {%d2, %d3}, [out+8];
        ld.local.b32 %d4, [counter];"""
    yield flow(
        "call with a record and a local address",
        code,
        lambda thread: [2, thread % WARP, thread, 1, 9],
        registers("d", 5),
    )


def special_registers():
    block, grid = (5, 3, 4), (2, 3, 2)

    def axes(index, size):
        return [index % size[0], index // size[0] % size[1], index // size[0] // size[1]]

    def expect(index):
        number, thread = divmod(index, 60)
        lane = thread % WARP
        below, own = mask(lane), 1 << lane
        masks = [own, below, below | own, ~(below | own), ~below]
        return [*axes(thread, block), *block, *axes(number, grid), *grid, lane, *masks, WARP]

    names = [f"%{name}.{axis}" for name in ("tid", "ntid", "ctaid", "nctaid") for axis in "xyz"]
    names += ["%laneid", *(f"%lanemask_{name}" for name in ("eq", "lt", "le", "gt", "ge"))]
    names.append("WARP_SZ")
    code = "".join(f"mov.u32 %d{index}, {name};" for index, name in enumerate(names))
    results, rows = registers("d", len(names)), [()] * 60 * 12
    yield Probe("special registers", code, {}, results, rows, each_index(expect), block, grid)
    code = """.reg .b64 %before, %after; mov.u64 %before, %clock64; nanosleep.u32 100;
        mov.u64 %after, %clock64; setp.gt.u64 %d0, %after, %before;
        mov.u32 %n, %smid; mov.u32 %t0, %nsmid; setp.lt.u32 %d1, %n, %t0;
        mov.u32 %n, %warpid; mov.u32 %t0, %nwarpid; setp.lt.u32 %d2, %n, %t0;"""
    yield flow("the clock and the machine", code, lambda _: [True] * 3, registers("d", 3, "pred"))


def probes():
    yield from branches()
    yield from calls()
    yield from special_registers()
