"""--like, --require and --val-range, and kernels with preconditions."""

import subprocess

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from cases import ROOT, noise, parse, save, write_case

BIASED = "(float[N, C] x, float[C] bias) => (float[N, C] y) { s = Add(x, bias) y = Relu(s) }"
HEADS = """(float[H, S, D] q, float[G, C] k) => (float[H, S, D] y, float[G, C] z) {
    y = Neg(q) z = Neg(k) }"""


def picky(folder, *defines):
    source, include = ROOT / "tests/picky_plugin.c", f"-I{ROOT}/fuzz/targets/plugin"
    subprocess.run(
        ["clang", "-shared", "-fPIC", *defines, include, source, "-o", folder / "p.so"], check=True
    )
    return ["--target", f"plugin:{folder}/p.so"]


def runs(folder):
    return [
        [numpy_helper.to_array(onnx.load_tensor(file)) for file in sorted(run.glob("input_*"))]
        for run in sorted(folder.rglob("test_data_set_*"))
    ]


def generated(opsieve, folder, *flags, cases=60):
    opsieve.row("gen", *flags, "--cases", cases, "--seed", 1, "--out", folder / "gen", code=0)
    return runs(folder / "gen")


def campaign(opsieve, folder, *flags, code=None):
    return opsieve.row("fuzz", *flags, "--seed", 1, "--out", folder / "out", code=code)


def test_like_keeps_the_graph_and_varies_extents_and_values(opsieve, tmp_path):
    model = save(tmp_path, BIASED)
    inputs = generated(opsieve, tmp_path, "--like", model)
    assert {onnx.load(file) == onnx.load(model) for file in tmp_path.rglob("model.onnx")} == {True}
    assert all(x.shape[1:] == bias.shape for x, bias in inputs)
    assert min(len({x.shape[axis] for x, _ in inputs}) for axis in (0, 1)) > 15
    assert any(np.isnan(x).any() or np.isinf(x).any() for x, _ in inputs)
    opsieve.rows("check", tmp_path / "gen", code=0)


@pytest.mark.parametrize(
    "condition",
    [
        "C % 256 == 0",
        "H % G == 0 and D in (16, 32, 64)",
        "C == H * D",
        "2 <= S < 5 or not C & (C - 1)",
        "S // 2 + 1 > 2 ** 3 - G and C != 1 << 2",
    ],
)
def test_every_run_meets_a_condition_as_python_reads_it(plain, tmp_path, condition):
    inputs = generated(plain, tmp_path, "--like", save(tmp_path, HEADS), "--require", condition)
    sizes = {q.shape + k.shape for q, k in inputs}
    assert len(sizes) > 40
    assert all(eval(condition, dict(zip("HSDGC", size, strict=True))) for size in sizes)


def test_values_keep_to_their_ranges(opsieve, tmp_path):
    flags = ["--like", save(tmp_path, BIASED), "--val-range", "[0.1,0.3]", "bias:[-900,-100]"]
    x, bias = (
        np.concatenate([item.ravel() for item in own]).astype(float)
        for own in zip(*generated(opsieve, tmp_path, *flags), strict=True)
    )
    assert 0.1 <= x.min() < 0.11 and 0.29 < x.max() <= 0.3
    assert -900 <= bias.min() < -850 and -150 < bias.max() <= -100


def test_any_generated_graph_can_be_kept_finite_and_nonempty(plain, tmp_path):
    flags = ["--dtypes", "float32", "--ops", "Add,Softmax,Clip,Pad,ReduceMax"]
    inputs = generated(plain, tmp_path, *flags, "--require=finite", "--require=nonempty", cases=300)
    assert all(item.size and np.isfinite(item).all() for run in inputs for item in run)


def test_indices_stay_within_a_table_of_varying_size(plain, tmp_path):
    model = "(float[V, 4] table, int64[N] ids) => (float[N, 4] y) { y = Gather(table, ids) }"
    summary = campaign(plain, tmp_path, "--like", save(tmp_path, model), "--cases", 100, code=0)
    assert summary["verdicts"]["pass"] == 100


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--require", "C % 32 =="], "expected a number or a symbol at its end"),
        (["--require", "C = 32"], "expected an operator such as == or <= at: = 32"),
        (["--require", "W > 1"], "no symbolic extent W; they have N, C"),
        (["--require", "C > 4 && C < 3"], "no size of C"),
        (["--require", "C > N", "--require", "N > C"], "the conditions cannot all hold"),
        (["--val-range", "w:[0,1]"], 'no input "w"; it has: x, bias'),
        (["--ops", "Add"], "--ops cannot go with --like"),
    ],
)
def test_an_aim_that_cannot_be_met_names_its_cause(plain, tmp_path, flags, words):
    model = save(tmp_path, BIASED)
    done = plain("fuzz", "--like", model, *flags, "--cases", 1, "--out", tmp_path / "out")
    assert done.returncode == 2 and words in done.stderr


def test_a_kernel_that_refuses_most_widths_is_tested_on_the_others(plain, tmp_path):
    summary = campaign(plain, tmp_path, *picky(tmp_path), "--cases", 500, "--max-nodes", 1, code=0)
    assert summary["verdicts"]["pass"] > 390 and not summary["lacks"]["operators"]
    assert summary["lacks"]["preconditions"] == [
        "Neg in float32 seems to need a last extent in multiples of 32"
    ]


def test_its_bug_is_found_and_shrunk_among_the_widths_that_it_takes(plain, tmp_path):
    flags = [*picky(tmp_path, "-DBUGGY"), "--cases", 500, "--max-findings", 1]
    (finding,) = campaign(plain, tmp_path, *flags, code=1)["findings"]
    assert finding["input_elements"] == 96


def test_a_fused_plugin_gets_its_whole_model_and_nothing_else(opsieve, tmp_path):
    aim = ["--like", save(tmp_path, BIASED), "--require", "C % 32 == 0", "--cases", 100]
    target = picky(tmp_path, "-DFUSED", "-DBUGGY")
    done = opsieve("fuzz", *target, "--cases", 1, "--out", tmp_path / "none")
    assert done.returncode == 2 and "name its model with --like" in done.stderr
    (finding,) = campaign(opsieve, tmp_path, *target, *aim, "--max-findings", 1, code=1)["findings"]
    ((x, bias),) = runs(tmp_path / "out/findings")
    assert (finding["verdict"], finding["nodes"], x.shape, bias.shape) == (
        "wrong",
        2,
        (1, 96),
        (96,),
    )
    assert opsieve.row("replay", tmp_path / "out/findings", *target, code=1)["verdict"] == "wrong"
    right = campaign(opsieve, tmp_path / "right", *picky(tmp_path, "-DFUSED"), *aim, code=0)
    assert right["verdicts"]["pass"] == 100


def test_a_resumed_campaign_keeps_its_aim(plain, tmp_path):
    target = picky(tmp_path, "-DFUSED")
    aim = ["--like", save(tmp_path, BIASED), "--require", "C % 32 == 0", "--val-range", "0,1"]
    campaign(plain, tmp_path, *target, *aim, "--cases", 10, code=0)
    summary = campaign(plain, tmp_path, *target, "--resume", "--cases", 30, code=0)
    assert summary["verdicts"]["pass"] == 30 and summary["generator"]["require"] == ["C % 32 == 0"]


def test_shrinking_keeps_within_what_is_required_when_it_cuts_nodes(opsieve, tmp_path):
    graph = """(float[N, C] x, float[C] bias) => (float[N, C] y) {
        s = Add(x, bias) t = Relu(s) y = Softmax(t) }"""
    inputs = [1 + abs(noise(3, 160)) % 1, 1 + abs(noise(160)) % 1]
    case = write_case(tmp_path / "case", parse(graph), inputs)
    flags = ["--inject", "softmax-scratch-reuse", "--val-range", "[1,4]", "--out", tmp_path / "out"]
    finding = opsieve.row("shrink", case, *flags, "--require", "C % 80 == 0 and N > 1", code=1)
    ((x,),) = runs(tmp_path / "out")
    assert finding["ops"] == ["Softmax"] and x.shape == (2, 80) and 1 <= x.min() <= x.max() <= 4
    done = opsieve("shrink", case, *flags, "--require", "C < 9")
    assert done.returncode == 2 and "its extents break --require 'C < 9'" in done.stderr
