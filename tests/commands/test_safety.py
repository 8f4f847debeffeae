"""The simulator's checker, guard bands, and the faults beyond the five incidents."""

import json
import re
import subprocess
from collections import Counter

import pytest

from cases import FAULTS, ROOT, noise, write_case

SIM = ("--target", "sim")

# What the message of an `unsafe` finding says.
UNSAFE = {
    "broadcast-grid-y": "illegal launch in map_reals",
    "softmax-row-offset": "race between blocks in softmax",
    "softmax-scratch-reuse": "shared-memory race in softmax_by_block",
    "matmul-tile-barrier": "shared-memory race in matmul_tiles",
    "transpose-partial-barrier": "(race|divergent barrier|unwritten memory) in transpose_tiles",
    "reduce-shared-store": "race between blocks in reduce_by_block",
    "matmul-dirty-padding": "read of unwritten memory in matmul_tiles",
    "binary-vector-overrun": "access out of bounds in map_vectors",
    "concat-misaligned": "misaligned access in map_vectors",
}
WRONG = [
    "resize-antialias-grid",
    "layer-norm-row-offset",
    "softmax-odd-width",
    "norm-unbiased-variance",
    "norm-epsilon-outside",
    "reduce-half-accumulator",
    "fused-add-operand",
    "reduce-mean-opt-count",
    "if-stale-branch",
    "matmul-batch-stride",
    "softmax-old-opset",
    "attention-padded-tile",
    "attention-cache-offset",
    "attention-head-mapping",
    "rotary-batch-position",
    "nbits-split-scale",
    "nbits-last-block",
]
VERDICTS = (
    dict.fromkeys(UNSAFE, "unsafe") | dict.fromkeys(WRONG, "wrong") | {"norm-one-pass": "unstable"}
)


def test_every_class_has_two_faults_and_every_fault_a_test(plain):
    faults = plain.rows("list", "faults")
    assert {fault["name"] for fault in faults} == VERDICTS.keys() | FAULTS.keys()
    classes = Counter(fault["class"] for fault in faults)
    assert len(classes) == 9 and min(classes.values()) >= 2


@pytest.mark.parametrize("fault", VERDICTS)
@pytest.mark.long
def test_a_fault_is_found_and_replays(plain, tmp_path, fault):
    flags = ("--seed", 1, "--cases", 150000, "--max-findings", 1, "--out", tmp_path)
    # The checker would only slow the shrinking of the large cases that these need.
    flags += ("--set", "checks=off") * fault.startswith(("attention", "rotary"))
    (finding,) = plain.row("fuzz", *SIM, "--inject", fault, *flags, code=1)["findings"]
    # What one pass of that Resize leaves unwritten is read by the next, if there is one.
    is_read_on = fault == "resize-antialias-grid" and "unwritten memory" in finding["message"]
    assert finding["verdict"] == ("unsafe" if is_read_on else VERDICTS[fault])
    assert finding["nodes"] <= 3
    assert re.search(UNSAFE.get(fault, ""), finding["message"])
    replayed = plain.row("replay", tmp_path, *SIM, "--inject", fault, code=1)
    assert replayed["message"] == finding["message"]
    plain.row("replay", tmp_path, *SIM, code=0)


def test_a_race_names_both_lines_and_both_threads_though_the_output_is_right(opsieve, tmp_path):
    write_case(
        tmp_path,
        """(float[2,40] x) => (float[2,1] y) {
            a = Constant<value_ints = [1]>() y = ReduceSum(x, a) }""",
        [noise(2, 40)],
    )
    flags = ("replay", tmp_path, *SIM, "--inject", "reduce-shared-store")
    opsieve.row(*flags, "--set", "checks=off", code=0)
    message = opsieve.row(*flags, code=1)["message"]
    assert "thread 0 of block 1 writes byte 0" in message and "thread 0 of block 0 wrote" in message
    places = re.findall(r"(kernels/\S+\.cu):(\d+)", message)
    assert len(places) == 2
    for file, line in places:
        assert "store_real" in (ROOT / file).read_text().splitlines()[int(line) - 1]


def test_a_guard_band_catches_an_overrun_on_cuda(plain, needs_cuda, tmp_path):
    write_case(tmp_path, "(float[67] x) => (float[67] y) { y = Sub(x, x) }", [noise(67)])
    row = plain.row(
        "replay",
        tmp_path,
        "--target",
        "cuda",
        "--inject",
        "binary-vector-overrun",
        *("--gpu", "sim", "--set", "checks=off"),
        code=1,
    )
    assert (
        row["verdict"] == "unsafe"
        and "map_vectors: it wrote past a buffer of 268" in row["message"]
    )


def test_the_source_simulator_reserves_little_address_space(plain):
    command = f"ulimit -v {2 << 20}; {plain.path} replay corpus --target sim --set checks=all"
    assert subprocess.run(command, shell=True, cwd=ROOT).returncode == 0


def test_the_checker_finds_nothing_in_our_kernels(opsieve, tmp_path):
    flags = ("--set", "checks=all", "--seed", 3, "--cases", 600, "--out", tmp_path)
    assert opsieve.row("fuzz", *SIM, *flags, code=0)["verdicts"] == {"pass": 600}


def test_a_summary_says_what_was_never_reached(plain, tmp_path):
    flags = ("fuzz", *SIM, "--ops", "Relu,Tanh", "--dtypes", "float32", "--seed", 1)
    early = plain.row(*flags, "--cases", 1, "--max-nodes", 1, "--out", tmp_path / "a")[
        "never_reached"
    ]
    assert len({"Relu in float32", "Tanh in float32"} & set(early["operators"])) == 1
    assert len(early["pairs"]) == 4
    plain.row(*flags, "--cases", 300, "--out", tmp_path / "b")
    later = json.loads((tmp_path / "b/summary.json").read_text())["never_reached"]
    assert later["pairs"] == [] and "Relu in float32" not in later["operators"]
    assert "MatMul+Add+activation" in later["fusions"]
