"""The commands as functions, and the pytest plugin."""

import subprocess
import sys

import numpy as np
import pytest

import opsieve
from cases import ROOT, noise, parse

RELU = parse("(float[N, 3] x) => (float[N, 3] y) { y = Relu(x) }")
CLIP = ROOT / "corpus/clip-after-matmul-add"


def test_a_model_is_replayed_on_arrays_one_run_or_several():
    result = opsieve.replay(RELU, target="ort", inputs={"x": noise(2, 3)})
    assert (result.verdict, result.message, result.elements) == ("pass", "", 6)
    assert result and repr(result) == "pass: 6 of 6 elements tight"
    assert opsieve.replay(RELU, inputs=[{"x": noise(2, 3)}, {"x": noise(5, 3)}]).elements == 21
    assert opsieve.replay(RELU, shapes={"x": (4, 3)}, val_range=(0, 1)).elements == 12


def test_check_and_compare_take_models_in_memory():
    x = noise(2, 3)
    assert opsieve.check(RELU, inputs={"x": x}, outputs={"y": np.maximum(x, 0)})
    assert opsieve.check(RELU, inputs={"x": x}, outputs={"y": x}).verdict == "wrong"
    other = parse("(float[N, 3] x) => (float[N, 3] y) { y = Abs(x) }")
    assert opsieve.compare(RELU, RELU) and opsieve.compare(RELU, other).verdict == "wrong"


def test_a_finding_prints_and_shows_its_picture():
    finding = opsieve.shrink(CLIP, inject="clip-after-matmul-add")
    assert not finding and finding.nodes == 3 and finding.explanation in repr(finding)
    assert (finding.path / "model.onnx").exists() and "&lt;svg" in finding._repr_html_()


def test_text_from_a_model_stays_text_in_a_notebook():
    model = parse("(float[2] x) => (float[2] y) { y = Relu(x) }")
    model.graph.node[0].output[0] = model.graph.output[0].name = '"><script>alert(1)</script>'
    result = opsieve.check(
        model, inputs={"x": noise(2)}, outputs={model.graph.output[0].name: noise(2) + 9}
    )
    assert "<script>" in result.message
    assert (
        "<script>" not in result._repr_html_()
        and "&lt;script&gt;" not in result._repr_html_().partition("srcdoc")[2]
    )


def test_a_folder_gives_the_result_that_matters_most():
    result = opsieve.replay(ROOT / "tests/releases/0.1/findings", inject=["clip-after-matmul-add"])
    assert result.path.name == "clip-after-matmul-add" and sum(map(bool, result.results)) > 5


def test_a_campaign_takes_flags_as_keywords(tmp_path):
    summary = opsieve.fuzz(
        ops=["MatMul", "Add", "Clip"], inject="clip-after-matmul-add", max_findings=1, seed=1,
        time="60s", set={"checks": "off"}, out=tmp_path / "night",
    )  # fmt: skip
    (finding,) = summary.findings
    assert not summary and finding.bug in repr(summary) and "iframe" in summary._repr_html_()
    assert opsieve.replay(finding.path) and opsieve.fuzz(like=RELU, require="N > 2", cases=20)


def test_trouble_is_an_error_with_the_binarys_words(tmp_path):
    with pytest.raises(opsieve.Error, match="none.onnx"):
        opsieve.replay(tmp_path / "none.onnx")
    with pytest.raises(opsieve.Error, match="tensorrt is not available"):
        opsieve.fuzz(target="tensorrt", cases=1)


def test_the_plugin_has_options_and_makes_a_test_of_each_case(tmp_path):
    (tmp_path / "test_it.py").write_text(f"""
import opsieve, pytest

@pytest.mark.opsieve_corpus({str(ROOT / "tests/releases/0.1/finished")!r})
def test_corpus(opsieve_case):
    assert opsieve.replay(opsieve_case, inject="clip-after-matmul-add")

def test_options():
    summary = opsieve.assert_op("Abs", abs)
    assert (summary.seed, summary.cases) == (5, 7)

def test_wrong():
    opsieve.assert_op("Neg", abs)
""")
    options = ["--opsieve-seed=5", "--opsieve-cases=7", "--opsieve-out=kept"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "opsieve.pytest_plugin", *options],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert "2 failed, 2 passed" in done.stdout
    assert "FAILED test_it.py::test_corpus[findings/wrong-clip-3acec368]" in done.stdout
    assert len(list(tmp_path.glob("kept/test_wrong-*/model.onnx"))) == 1
