"""Shrinking cases that the generator did not make."""

import json

import numpy as np
import onnx
import pytest

from cases import FAULTS, floats, noise, parse, read_tensor, write_case

CLIP = "clip-after-matmul-add"


def shrink(opsieve, case, out, *faults):
    flags = ["--target", "sim"] + [word for fault in faults for word in ("--inject", fault)]
    finding = opsieve.row("shrink", case, *flags, "--out", out, code=1)
    assert finding == json.loads((out / "finding.json").read_text())
    assert finding["reproduced"] == {"times": 3, "of": 3}
    onnx.checker.check_model(out / "model.onnx", full_check=True)
    assert opsieve.row("replay", out, *flags)["message"] == finding["message"]
    opsieve.row("replay", out, "--target", "sim", code=0)
    return finding


@pytest.mark.parametrize(
    ("fault", "nodes", "elements"),
    list(zip(FAULTS, [3, 1, 1, 5, 1], [1, 2, 2, 8, 64], strict=True)),
)
def test_an_incident_shrinks_to_its_core(opsieve, shared_cases, tmp_path, fault, nodes, elements):
    finding = shrink(opsieve, shared_cases / "incidents/right" / fault, tmp_path, fault)
    assert (finding["nodes"], finding["property"]) == (nodes, FAULTS[fault])
    assert finding["input_elements"] <= elements


def test_a_constant_in_the_other_branch_does_not_pin_the_extents(opsieve, tmp_path):
    graph = """(float[13,5,n] x) => (float[n,5,13] y) {
        v = If(c) <then_branch = t () => (p) { p = Identity(x) },
                   else_branch = e () => (q) { q = Identity(w) }>
        r = Transpose(v) y = Resize(r, s) }"""
    model = parse(graph, 10, c=np.array(True), w=noise(13, 5, 1), s=floats([1, 1, 1]))
    profile = {"x": {"min": [13, 5, 1], "opt": [13, 5, 2], "max": [13, 5, 2]}}
    write_case(tmp_path / "in", model, [noise(13, 5, 1)], profile=profile)
    finding = shrink(opsieve, tmp_path / "in", tmp_path / "out", "if-transpose-resize")
    assert finding["input_elements"] <= 8


def test_a_failure_is_cut_out_of_a_branch_of_a_long_model(opsieve, tmp_path):
    before = " ".join(f"a{i + 1} = {'Add' if i % 2 else 'Mul'}(a{i}, k)" for i in range(12))
    after = " ".join(f"b{i + 1} = {'Sub' if i % 2 else 'Mul'}(b{i}, k)" for i in range(12))
    graph = f"""(float[n,16] a0, bool c) => (float[n,8] b12, float[n,16] a5) {{ {before}
        b0 = If(c) <then_branch = t () => (float[n,8] r) {{
                        p = MatMul(a12, w) q = Add(p, bias) r = Clip(q, lo, hi) }},
                    else_branch = e () => (float[n,8] p) {{ p = MatMul(a12, w) }}>
        {after} }}"""
    model = parse(graph, k=floats(1.1), w=noise(16, 8), bias=noise(8), lo=floats(0), hi=floats(6))
    write_case(
        tmp_path / "in", model, [noise(3, 16), np.array(False)], [noise(5, 16), np.array(True)]
    )
    finding = shrink(opsieve, tmp_path / "in", tmp_path / "out", CLIP)
    assert (finding["ops"], finding["nodes"], finding["input_elements"]) == (
        ["MatMul", "Add", "Clip"],
        3,
        1,
    )
    assert finding["property"] == "clip-bounds"
    assert (
        not (tmp_path / "out/test_data_set_1").exists()
        and not (tmp_path / "out/case.json").exists()
    )
    assert read_tensor(tmp_path / "out/test_data_set_0/input_0.pb").item() in range(8)


def test_of_two_failures_the_reported_one_is_kept(opsieve, tmp_path):
    graph = """(float[4,3] x, float[70,2,5] z) => (float[4,2] y, float[70,2,5] n) {
        p = MatMul(x, w) q = Add(p, s) y = Clip(q, lo, hi) n = InstanceNormalization(z, s, s) }"""
    model = parse(graph, w=noise(3, 2), s=floats([1, 2]), lo=floats(0), hi=floats(0.1))
    write_case(tmp_path / "in", model, [noise(4, 3), noise(70, 2, 5)])
    finding = shrink(opsieve, tmp_path / "in", tmp_path / "out", CLIP, "instance-norm-batch")
    assert (finding["property"], finding["ops"], finding["input_elements"]) == (
        "nan-free",
        ["InstanceNormalization"],
        64,
    )


def test_a_passing_case_is_not_shrunk(opsieve, tmp_path):
    write_case(tmp_path / "in", "(float[2] x) => (float[2] y) { y = Relu(x) }", [noise(2)])
    done = opsieve("shrink", tmp_path / "in", "--target", "sim", "--out", tmp_path / "out")
    assert done.returncode == 0 and "no failure" in done.stdout and not (tmp_path / "out").exists()
