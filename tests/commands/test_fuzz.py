import json
import os
import pty
import signal
import subprocess
import sys

import onnx
import pytest

from cases import FAULTS, ROOT
from crosscheck.blame import all_nodes

SIM = ("--target", "sim")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.long
def test_a_fault_is_found_and_shrunk(plain, tmp_path, fault):
    summary = plain.row(
        "fuzz",
        *SIM,
        "--inject",
        fault,
        "--seed",
        1,
        "--cases",
        60000,
        "--max-findings",
        1,
        "--out",
        tmp_path,
        code=1,
    )
    assert summary == json.loads((tmp_path / "summary.json").read_text())
    (finding,) = summary["findings"]
    assert finding["nodes"] <= 5 and finding["input_elements"] <= 64
    assert (finding["verdict"], finding["property"]) == ("wrong", FAULTS[fault])
    folder = tmp_path / finding["dir"]
    stored = json.loads((folder / "finding.json").read_text())
    assert finding.items() <= stored.items() and stored["inject"] == [fault]
    assert stored["id"] == json.loads((ROOT / "corpus" / fault / "finding.json").read_text())["id"]
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    assert (
        plain.row("replay", folder, *SIM, "--inject", fault, code=1)["message"]
        == finding["message"]
    )
    assert f"was found with --inject {fault}" in plain("replay", folder, *SIM).stdout
    plain.row("replay", folder, *SIM, code=0)
    plain.row("check", folder, code=0)
    for actual in folder.glob("*/actual_*.pb"):
        actual.replace(actual.with_name(actual.name.replace("actual", "output")))
    assert plain.row("check", folder, code=1)["message"] == finding["message"]


def test_a_campaign_without_a_fault_finds_nothing(opsieve, tmp_path):
    summary = opsieve.row("fuzz", *SIM, "--seed", 2, "--cases", 1000, "--out", tmp_path, code=0)
    assert (summary["cases"], summary["verdicts"], summary["findings"]) == (
        1000,
        {"pass": 1000},
        [],
    )
    assert summary["tight"] >= 0.85 * summary["elements"] > 0


@pytest.mark.long
def test_failures_of_one_defect_are_one_finding(opsieve, tmp_path):
    summary = opsieve.row(
        "fuzz",
        *SIM,
        "--inject",
        "group-norm-one-group",
        "--ops",
        "GroupNormalization,Add,Relu,Softmax,Tanh,Transpose",
        "--seed",
        1,
        "--cases",
        300,
        "--out",
        tmp_path,
        code=1,
    )
    (finding,) = summary["findings"]
    assert finding["count"] == 300 - summary["verdicts"]["pass"] > 1
    assert [path.name for path in (tmp_path / "findings").iterdir()] == [finding["id"]]


def test_the_seed_alone_decides_the_cases(opsieve, plain, tmp_path):
    opsieve("gen", "--seed", 7, "--cases", 40, "--out", tmp_path / "a")
    plain("gen", "--seed", 7, "--cases", 60, "--out", tmp_path / "b")
    plain("gen", "--seed", 8, "--cases", 40, "--out", tmp_path / "c")
    first = contents(tmp_path / "a")
    assert first.items() < contents(tmp_path / "b").items() and first != contents(tmp_path / "c")
    rows = opsieve.rows("check", tmp_path / "a", "--strict", code=0)
    assert len(rows) == 40


def test_gen_writes_what_fuzz_runs_on_a_target_that_lacks_none_of_it(opsieve, tmp_path):
    flags = ("--seed", 7, "--cases", 40, "--dtypes", "float32")
    opsieve("gen", *flags, "--out", tmp_path / "cases")
    rows = opsieve.rows("check", tmp_path / "cases", "--strict", code=0)
    campaign = opsieve.row("fuzz", *SIM, *flags, "--out", tmp_path / "campaign")
    assert campaign["elements"] == sum(row["elements"] for row in rows)


def test_flags_narrow_the_generator(plain, tmp_path):
    flags = ("--ops", "matmul, Softmax", "--dtypes", "Float16", "--opset", 12, "--max-nodes", 3)
    plain.row("gen", *flags, "--seed", 1, "--cases", 200, "--out", tmp_path, code=0)
    models = [onnx.load(path) for path in tmp_path.glob("*/model.onnx")]
    assert {node.op_type for model in models for node in model.graph.node} == {"MatMul", "Softmax"}
    assert {len(model.graph.node) for model in models} == {1, 2, 3}
    assert {model.opset_import[0].version for model in models} == {12}
    assert {x.type.tensor_type.elem_type for model in models for x in model.graph.input} == {10}


@pytest.mark.parametrize(
    "name, domain",
    [("matmulnbits", "com.microsoft"), ("Gelu", ""), ("com.microsoft.Gelu", "com.microsoft")],
)
def test_an_operator_needs_its_domain_only_in_a_tie(plain, tmp_path, name, domain):
    plain.row(
        "gen", "--ops", name, "--max-nodes", 1, "--seed", 1, "--cases", 3, "--out", tmp_path, code=0
    )
    models = [onnx.load(path) for path in tmp_path.glob("*/model.onnx")]
    assert {model.graph.node[-1].domain for model in models} == {domain}


def test_generated_cases_are_varied(plain, tmp_path):
    plain("gen", "--seed", 1, "--cases", 2000, "--out", tmp_path)
    models = [onnx.load(path) for path in tmp_path.glob("*/model.onnx")]
    nodes = [node for model in models for node in all_nodes(model.graph)]
    names = {f"{node.domain}.{node.op_type}".lstrip(".") for node in nodes}
    assert names == {row["name"] for row in plain.rows("list", "ops")}
    assert {model.opset_import[0].version for model in models} == set(range(7, 30))
    assert any(
        inner.op_type == "If" for node in nodes for item in node.attribute for inner in item.g.node
    )
    profiles = [path.read_text() for path in tmp_path.glob("*/case.json")]
    assert len(profiles) > 0.3 * 2000 and any('"values": true' in text for text in profiles)


@pytest.mark.long
def test_generated_cases_agree_with_numpy_and_onnx_runtime(plain):
    done = subprocess.run(
        [sys.executable, "-m", "crosscheck", plain.path, "--cases", "400"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_results_are_not_overwritten(opsieve, tmp_path):
    (tmp_path / "job.log").write_text("no result")
    assert opsieve("fuzz", *SIM, "--cases", 1, "--out", tmp_path).returncode == 0
    (tmp_path / "summary.json").write_text("last night")
    done = opsieve("fuzz", *SIM, "--cases", 1, "--out", tmp_path)
    assert done.returncode == 2 and str(tmp_path) in done.stderr
    assert (tmp_path / "summary.json").read_text() == "last night"


def test_a_terminal_shows_progress_and_ctrl_c_ends_with_a_report(plain, tmp_path):
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [plain.path, "fuzz", *SIM, "--out", tmp_path],
        stdout=subprocess.PIPE,
        stderr=terminal,
        start_new_session=True,
    )
    os.close(terminal)
    shown = b""
    while b"% tight" not in shown:
        shown += os.read(screen, 1000)
    os.killpg(process.pid, signal.SIGINT)
    printed = process.communicate()[0].decode()
    os.close(screen)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert process.returncode == 0 and summary["cases"] > 0
    assert (
        printed.startswith(f"target sim on CPU, seed {summary['seed']}\n") and "\r" not in printed
    )


def test_a_case_past_the_memory_limit_does_not_end_a_campaign(opsieve, tmp_path):
    flags = ("--memory", "200K", "--seed", 1, "--cases", 200, "--out", tmp_path)
    summary = opsieve.row("fuzz", *SIM, *flags, code=0)
    assert summary["cases"] == 200 and set(summary["verdicts"]) == {"pass", "unsupported"}
