"""Models that are large enough to be streamed, or whose weights lie in files of their own."""

import subprocess
import sys

import pytest
from runtimes import target

from cases import deep_model, floats, parse, save, scripted


def test_a_bug_that_needs_the_whole_graph_is_wrong_with_its_place(plain, tmp_path):
    bug = scripted(at="t7", factor=0.5, fused=1, nodes=60)
    row = plain.row("replay", save(tmp_path, deep_model(rows=3072)), *bug, code=1)
    assert (row["verdict"], row["node_names"]) == ("wrong", "/net/t7")


def test_a_whole_graph_finding_has_its_own_id_and_a_repro_that_can_fail(plain, tmp_path):
    bug = scripted(at="t7", factor=0.5, fused=1, nodes=60)
    flags = ("--time", "0.1s", "--out", tmp_path / "bug")
    finding = plain.row("shrink", save(tmp_path, deep_model()), *bug, *flags, code=1)
    assert finding["id"].startswith("wrong-layernormalization-")
    script = (tmp_path / "bug/repro.py").read_text()
    assert '"factor": "0.5"' in script

    def repro(factor):
        (tmp_path / "repro.py").write_text(script.replace('"0.5"', f'"{factor}"'))
        command = [sys.executable, tmp_path / "repro.py", bug[1].removeprefix("exec:")]
        return subprocess.run(command, capture_output=True).returncode

    assert [repro(factor) for factor in (0.5, 0.25, 1)] == [1, 1, 0]


def test_exposing_in_batches_judges_every_node_and_finds_a_late_bug(plain, tmp_path):
    model, limit = save(tmp_path, deep_model(layers=16, rows=2304)), ("--memory", "64M")
    row = plain.row("replay", model, *target("ort"), *limit, code=0)
    assert row["pieces"]["judged"] == 80 and row["tight"] > 0.9 * row["elements"]
    row = plain.row("replay", model, *scripted(at="t14", factor=1.001), *limit, code=1)
    assert row["message"].startswith("at Tanh (t14)")


@pytest.mark.parametrize("is_linked", [False, True], ids=["folder", "hub"])
@pytest.mark.parametrize(
    "kind, name", [("ort", "python"), ("ort", "ort-1.15.1"), ("openvino", "python")]
)
def test_a_runtime_finds_external_data(plain, tmp_path, kind, name, is_linked):
    model = deep_model()
    model.opset_import[0].version, model.ir_version = 17, 8
    (tmp_path / "main").mkdir(), (tmp_path / "blobs").mkdir()
    path = save(tmp_path / "main", model, save_as_external_data=True, location="net.data")
    for number, file in enumerate(list(path.parent.iterdir()) if is_linked else []):
        file.symlink_to(file.rename(tmp_path / f"blobs/{number}"))
    # Version 1.15 crashes in its fusion of an Add with a LayerNormalization that has no bias.
    level = ("--set", "optimize=basic") if name == "ort-1.15.1" else ()
    row = plain.row("replay", path, *target(kind, name), *level, code=0)
    assert row["pieces"]["judged"] == 60


def test_a_runtime_may_show_the_steps_of_a_gelu_and_go_on_with_its_own(plain, tmp_path):
    layers = " ".join(
        f"p{i} = MatMul(h{i}, w{i}) d{i} = Div(p{i}, root) e{i} = Erf(d{i}) a{i} = Add(e{i}, unit)"
        f" m{i} = Mul(p{i}, a{i}) h{i + 1} = Mul(m{i}, half)"
        for i in range(12)
    )
    numbers = {"root": floats(2**0.5), "unit": floats(1), "half": floats(0.5)}
    model = parse(f"(float[16,24] h0) => (float[16,24] h12) {{ {layers} }}", **numbers)
    model.graph.initializer.extend(x for x in deep_model().graph.initializer if x.name[0] == "w")
    row = plain.row("replay", save(tmp_path, model), *target("openvino"), code=0)
    assert row["verdict"] == "pass" and "Mul" in row["pieces"]["excused"]
