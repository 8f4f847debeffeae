"""The tools that rewrite models, at pinned versions."""

import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from runtimes import PYTHON

from cases import ROOT, deep_model, read_tensor, save

TOOLS = ["onnxscript", "onnxoptimizer", "onnxslim"]


def target(tool):
    return ["--target", f"transform:{tool}", "--set", f"python={PYTHON}"]


def unoptimized_outputs(case, name):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(case / name, options)
    files = list(case.glob("test_data_set_0/input_*.pb"))
    return session.run(None, {onnx.load_tensor(file).name: read_tensor(file) for file in files})


@pytest.mark.parametrize("tool", TOOLS)
def test_the_kept_findings_are_wrong_by_onnx_runtime_too(plain, tool):
    rows = plain.rows("replay", ROOT / "corpus" / tool, *target(tool), code=1)
    assert len(rows) >= 2 and {row["verdict"] for row in rows} == {"wrong"}
    for case in (ROOT / "corpus" / tool).glob("wrong-*"):
        pairs = zip(
            *(unoptimized_outputs(case, n) for n in ("model.onnx", "after.onnx")), strict=True
        )
        assert any(
            before.shape != after.shape or not np.allclose(before, after, rtol=0.01, atol=0)
            for before, after in pairs
        ), case


@pytest.mark.parametrize("tool", [*TOOLS, "onnxsim"])
def test_an_ordinary_model_passes(plain, tmp_path, tool):
    row = plain.row("replay", save(tmp_path, deep_model()), *target(tool), code=0)
    assert row["tight"] == row["elements"]


def test_a_tool_gets_an_extent_of_minus_one_as_it_was_declared(plain, shared_cases):
    case = shared_cases / "wide/opt-shape-minus-one-folded"
    assert plain.row("replay", case, *target("onnxscript"), code=1)["verdict"] == "rejected"


def test_a_finding_replays_with_the_tool_alone(plain, tmp_path):
    flags = ("--ops", "Pad,MaxPool", "--dtypes", "float32", "--seed", 1, "--cases", 1500)
    summary = plain.row("fuzz", *target("onnxoptimizer"), *flags, "--out", tmp_path, code=1)
    folder = tmp_path / next(f["dir"] for f in summary["findings"] if f["verdict"] == "wrong")
    done = subprocess.run([PYTHON, "-B", folder / "repro.py"], capture_output=True, text=True)
    assert done.returncode == 1 and "the very model" in done.stdout, done.stderr
