"""Triage of bugs that real runtimes have."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
from runtimes import PYTHON, place, target

from cases import ROOT, parse, write_case

CORPUS = ROOT / "corpus/onnxruntime"


def bugs_of(plain, cases, folder):
    return {
        plain.row("shrink", case, *target("ort"), "--out", folder / str(number), code=1)["bug"]
        for number, case in enumerate(cases)
    }


def assert_one_bug_a_group(plain, groups, folder):
    bugs = {name: bugs_of(plain, cases, folder / name) for name, cases in groups.items()}
    assert {name: own for name, own in bugs.items() if len(own) != 1} == {}
    assert len(set().union(*bugs.values())) == len(groups) > 1


def repro(folder):
    return subprocess.run([PYTHON, folder / "repro.py"], capture_output=True, text=True)


def test_each_folder_of_one_cause_is_one_bug(plain, shared_cases, tmp_path):
    groups = {path.name: sorted(path.iterdir()) for path in (shared_cases / "same-bug").iterdir()}
    assert_one_bug_a_group(plain, groups, tmp_path)


def test_a_bug_is_the_same_through_any_operator(plain, tmp_path):
    patterns = {
        "running statistics": ["wrong-clip-921511b1", "wrong-log-333f97c4", "wrong-gelu-107537b5"],
        "an Expand to nothing": ["wrong-cosh-6c98a691", "wrong-cumsum-1ecdebf3"],
        "sums in float64": ["wrong-reducel1-55e5f434", "wrong-reducesumsquare-429ceb62"],
        "a running sum": ["wrong-lrn-*"],
        "a crop that is skipped": ["wrong-resize-395a3f68", "wrong-resize-5b58517c"],
        "a branch that reads levels": ["crash-if-11beecfc", "crash-flatten-078cbef7"],
        "an empty norm": ["crash-instancenormalization-c9*"],
        "a function inlined twice": ["wrong-gelu-30cd8531", "wrong-groupnormalization-70428db0"],
        "a Cast that does not round": ["wrong-tan-ac78eb30", "wrong-matmul-e30f73ad"],
        "a window of nothing": ["wrong-maxpool-4e082c9a", "wrong-globalmaxpool-2a1fb845"],
    }
    groups = {
        name: [case for pattern in own for case in CORPUS.glob(pattern)]
        for name, own in patterns.items()
    }
    assert_one_bug_a_group(plain, groups, tmp_path)


def test_a_running_sum_is_not_taken_for_rounding(plain):
    row = plain.row("replay", CORPUS / "wrong-lrn-9089fa2e", *target("ort"), code=1)
    assert "rounding" not in row["explanation"]


def test_a_node_that_is_ignored_is_not_blamed_for_a_setting(plain):
    said = {
        "wrong-scatterelements-bf63ff27": "equals the graph with ScatterElements skipped",
        "wrong-shrink-3444e7d3": "equals the graph with Shrink skipped",
        "wrong-tanh-fc60d352": "equals the graph with Tanh skipped",
        "wrong-lrn-9089fa2e": "",
        "wrong-less-4ad79f30": "",
    }
    cases = [ROOT / "corpus/openvino" / name for name in said]
    rows = plain.rows("replay", *cases, *target("openvino"), code=1)
    equals = [re.match("(equals [^;]*)?", row["explanation"])[0] for row in rows]
    assert dict(zip([Path(row["case"]).name for row in rows], equals, strict=True)) == said


def test_a_wrapped_level_shrinks_to_the_same_bug(plain, shared_cases, tmp_path):
    case = shared_cases / "wide/qdq-softmax-int8-wrap"
    finding = plain.row("shrink", case, *target("ort", "ort-1.26.0"), "--out", tmp_path, code=1)
    assert finding["input_elements"] == 1 and "expected 127" in finding["message"]
    plain.row("replay", tmp_path, *target("ort"), code=0)


def test_an_output_that_is_never_written_is_named(plain, tmp_path):
    case = CORPUS / "wrong-qlinearmatmul-e79e6cca"
    finding = plain.row("shrink", case, *target("ort"), "--out", tmp_path, code=1)
    assert finding["property"] == "all-written" and finding["reproduced"] == {"times": 3, "of": 3}
    assert repro(tmp_path).returncode == 1


def test_a_race_is_run_until_it_shows(plain, tmp_path):
    graph = """(float[2,16] x, int64[1,1] i, float[1,16] u) => (float[2,16] y) {
        places = Expand(i, many) updates = Expand(u, many)
        y = ScatterND<reduction = "add">(x, places, updates) }"""
    inputs = [np.zeros((2, 16), np.float32), np.array([[1]]), np.ones((1, 16), np.float32)]
    case = write_case(tmp_path, parse(graph, 16, many=np.array([50000, 1])), inputs)
    plain.row("replay", case, *target("ort"), code=0)
    # On one core the threads seldom meet.
    rows = plain.rows("replay", *[case] * 5, *target("ort"), "--set", "threads=4", code=1)
    assert "wrong" in [row["verdict"] for row in rows]


def test_a_shader_of_an_earlier_model_replays_in_a_new_process(plain, tmp_path):
    place("lavapipe")
    flags = (*target("ort"), "--set=provider=webgpu")
    case = ROOT / "corpus/onnxruntime-webgpu/wrong-instancenormalization-cf5a2eca"
    assert json.loads((case / "finding.json").read_text())["history"] == ["earlier_0"]
    assert plain.row("replay", case, *flags, code=1)["reproduced"] == {"times": 3, "of": 3}
    alone = shutil.copytree(
        case, tmp_path / "alone", ignore=shutil.ignore_patterns("earlier_*", "*.json")
    )
    plain.row("replay", alone, *flags, code=0)
