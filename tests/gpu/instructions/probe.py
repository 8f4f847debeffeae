"""A probe is a few lines of PTX, each thread's inputs, and what each thread must compute."""

import itertools
import math
from dataclasses import dataclass
from typing import Callable

from .allowed import Allowed, mask
from .values import width_of

SLOT_BYTES = 8
WARP = 32
UNTOUCHED = None  # as an expected result: the register keeps its first value
FIRST_BITS = 0x5A5A5A5A5A5A5A5A

PROLOGUE = """
.reg .b32 %thread, %block, %index, %lane, %t<3>;
.reg .b64 %sources, %results, %memory, %slot;
mov.u32 %t0, %tid.z; mov.u32 %t1, %ntid.y; mov.u32 %t2, %tid.y;
mad.lo.u32 %t0, %t0, %t1, %t2; mov.u32 %t1, %ntid.x; mov.u32 %t2, %tid.x;
mad.lo.u32 %thread, %t0, %t1, %t2;
mov.u32 %t0, %ctaid.z; mov.u32 %t1, %nctaid.y; mov.u32 %t2, %ctaid.y;
mad.lo.u32 %t0, %t0, %t1, %t2; mov.u32 %t1, %nctaid.x; mov.u32 %t2, %ctaid.x;
mad.lo.u32 %block, %t0, %t1, %t2;
mad.lo.u32 %index, %block, {threads}, %thread;
and.b32 %lane, %thread, 31;
mul.wide.u32 %slot, %index, 8;
ld.param.u64 %sources, [sources]; cvta.to.global.u64 %sources, %sources;
ld.param.u64 %results, [results]; cvta.to.global.u64 %results, %results;
ld.param.u64 %memory, [memory]; cvta.to.global.u64 %memory, %memory;
add.u64 %sources, %sources, %slot; add.u64 %results, %results, %slot;
"""


@dataclass
class Probe:
    """`code` reads the registers in `sources` and writes those in `results`: both give types.

    It may also read %thread, %block, %index (in the grid), %lane, and %memory, the global address
    of a copy of `memory`.
    """

    name: str
    code: str
    sources: dict
    results: dict
    rows: list  # each thread's sources
    expect: Callable  # from the rows to each thread's results
    block: tuple = (WARP, 1, 1)
    grid: tuple = ()  # enough blocks along x, unless given
    declarations: str = ""
    memory: bytes = b""
    dynamic_shared_bytes: int = 0
    parameters: tuple = ()  # more of them, each as its declaration and its bytes
    architecture: int = 80

    def __post_init__(self):
        self.grid = self.grid or (len(self.rows) // math.prod(self.block), 1, 1)
        if math.prod(self.grid) * math.prod(self.block) != len(self.rows):
            raise ValueError(f"{self.name} does not have a row for each thread")

    def expected(self):
        """For each result in turn, what each thread must give."""
        rows = list(self.expect(self.rows))
        if len(rows) != len(self.rows) or {len(row) for row in rows} != {len(self.results)}:
            raise ValueError(f"{self.name} does not expect each result of each thread")
        columns = []
        for register, column in zip(self.results.values(), zip(*rows)):
            ones = mask(width_of(register))
            for index, value in enumerate(column):
                if value is UNTOUCHED:
                    value = index >> 1 if register == "pred" else FIRST_BITS
                columns.append(value if isinstance(value, Allowed) else value & ones)
        return columns

    def kernel(self, name):
        parameters = [f".param .u64 {pointer}" for pointer in ("sources", "results", "memory")]
        parameters += [declaration for declaration, _ in self.parameters]
        lines = [f".visible .entry {name}({', '.join(parameters)})", "{"]
        lines.append(PROLOGUE.format(threads=math.prod(self.block)).strip())
        stride = SLOT_BYTES * len(self.rows)
        for column, (register, type_name) in enumerate(self.sources.items()):
            lines.append(load(register, type_name, f"[%sources+{column * stride}]"))
        lines += [first_value(*result) for result in self.results.items()]
        lines += ["{", self.code.strip(), "}"]
        for column, (register, type_name) in enumerate(self.results.items()):
            lines.append(store(register, type_name, f"[%results+{column * stride}]"))
        return "\n".join([*lines, "ret;", "}", ""])


def load(name, type_name, address):
    declaration = f".reg .{type_name} %{name};"
    if type_name == "pred":
        return f"{declaration} ld.global.u32 %t0, {address}; setp.ne.u32 %{name}, %t0, 0;"
    return f"{declaration} ld.global.{type_name} %{name}, {address};"


def first_value(name, type_name):
    declaration = f".reg .{type_name} %{name};"
    if type_name == "pred":
        return f"{declaration} and.b32 %t0, %index, 2; setp.ne.u32 %{name}, %t0, 0;"
    return f"{declaration} mov.{type_name} %{name}, {literal(FIRST_BITS, type_name)};"


def store(name, type_name, address):
    if type_name == "pred":
        return f"selp.u32 %t0, 1, 0, %{name}; st.global.u32 {address}, %t0;"
    return f"st.global.{type_name} {address}, %{name};"


def literal(bits, register):
    bits &= mask(width_of(register))
    return {"f32": f"0f{bits:08X}", "f64": f"0d{bits:016X}"}.get(register, hex(bits))


def module(probes):
    """PTX in which probe N is the kernel `probeN`."""
    architecture = max(probe.architecture for probe in probes)
    header = [".version 8.4", f".target sm_{architecture}", ".address_size 64"]
    declarations = dict.fromkeys(probe.declarations for probe in probes)
    kernels = [probe.kernel(f"probe{index}") for index, probe in enumerate(probes)]
    return "\n".join([*header, *declarations, *kernels])


def registers(name, count, type_name="b32"):
    return {f"{name}{index}": type_name for index in range(count)}


def vector(names):
    return "{" + ", ".join(f"%{name}" for name in names) + "}"


def each_row(function):
    """An `expect` from a function of one thread's sources."""
    return lambda rows: [function(*row) for row in rows]


def each_index(function):
    """An `expect` from a function of a thread's place in the grid."""
    return lambda rows: [function(index) for index in range(len(rows))]


def each_thread(function, threads=WARP):
    """An `expect` from a function of the rows of a warp or a block, and a thread's place in it."""
    return lambda rows: [
        function(rows[start : start + threads], thread)
        for start in range(0, len(rows), threads)
        for thread in range(threads)
    ]


def combinations(make, *choices):
    """The probes that `make` gives for each combination of its arguments."""
    for arguments in itertools.product(*choices):
        made = make(*arguments)
        yield from [made] if isinstance(made, Probe) else made


def spell(*words):
    return ".".join(word for word in words if word)
