import shutil

import numpy as np
import onnx
import pytest

from cases import FAULTS, ROOT, read_tensor

INCIDENTS = [ROOT / "corpus" / name for name in FAULTS]


def right_cases(shared_cases):
    return shared_cases / "incidents/right", shared_cases / "onnx-node/core"


@pytest.mark.parametrize("command", [["check"], ["replay", "--target", "sim"]], ids=lambda c: c[0])
def test_right_cases_pass(opsieve, shared_cases, command):
    rows = opsieve.rows(
        *command, *right_cases(shared_cases), "--strict", "--min-tight", 0.95, code=0
    )
    assert len(rows) >= 199


def test_right_cases_pass_on_the_simulated_gpu(opsieve, shared_cases, needs_cuda):
    done = opsieve(
        "replay",
        "--target",
        "cuda",
        "--strict",
        "--gpu",
        "sim",
        *right_cases(shared_cases),
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("target cuda on opsieve simulated GPU")


@pytest.mark.parametrize("name", FAULTS)
def test_an_incident_is_wrong_by_its_property(opsieve, shared_cases, name):
    stored = opsieve.row("check", shared_cases / "incidents/wrong" / name, code=1)
    assert (stored["verdict"], stored["property"]) == ("wrong", FAULTS[name])
    rows = opsieve.rows(
        "replay", shared_cases / "incidents/right", "--target", "sim", "--inject", name
    )
    failed = {
        row["case"].split("/")[-1]: row["property"] for row in rows if row["verdict"] != "pass"
    }
    assert failed == {name: FAULTS[name]}


@pytest.mark.parametrize(
    "name", ["group-norm-one-group", "group-norm-channel-axis", "clip-after-matmul-add"]
)
def test_a_fault_gives_the_figures_of_its_report(plain, shared_cases, tmp_path, name):
    case = shared_cases / "incidents/right" / name
    plain(
        "shrink", case, "--target", "sim", "--inject", name, "--time", "0.001ms", "--out", tmp_path
    )
    reported = read_tensor(shared_cases / "incidents/wrong" / name / "test_data_set_0/output_0.pb")
    assert read_tensor(tmp_path / "test_data_set_0/actual_0.pb") == pytest.approx(
        reported, abs=1e-4
    )


def test_the_corpus_passes(opsieve):
    rows = opsieve.rows("replay", ROOT / "corpus", "--target", "sim", "--strict", code=0)
    models = set(ROOT.glob("corpus/**/model.onnx")) - set(ROOT.glob("corpus/**/earlier_*/*"))
    assert len(rows) == len(models) > len(INCIDENTS)
    opsieve.rows("check", ROOT / "corpus", "--strict", code=0)


@pytest.mark.parametrize("name", FAULTS)
def test_a_corpus_case_fails_with_its_own_fault_alone(opsieve, name):
    rows = opsieve.rows("replay", *INCIDENTS, "--target", "sim", "--inject", name, code=1)
    assert [row["case"].split("/")[-1] for row in rows if row["verdict"] != "pass"] == [name]


@pytest.mark.long
def test_a_small_error_in_generated_outputs_is_caught(plain, tmp_path):
    plain("gen", "--seed", 4, "--cases", 200, "--dtypes", "float32", "--out", tmp_path)
    changed = set()
    for path in tmp_path.glob("*/*/output_*.pb"):
        right = read_tensor(path)
        scale = np.abs(right[np.isfinite(right)]).max(initial=0) or 1
        moved = np.asarray(right + 0.002 * scale).astype(right.dtype)
        onnx.save_tensor(onnx.numpy_helper.from_array(moved), path)
        changed |= {str(path.parents[1])} if moved.tobytes() != right.tobytes() else set()
    rows = [row for row in plain.rows("check", tmp_path) if row["case"] in changed]
    assert sum(row["verdict"] != "pass" for row in rows) >= 0.97 * len(rows) > 150


def test_wide_cases_pass_and_their_wrong_outputs_fail(opsieve, shared_cases, tmp_path):
    wide = shared_cases / "wide"
    assert len(opsieve.rows("check", wide, "--strict", code=0)) == 17
    for actual in wide.glob("*/*/actual_*.pb"):
        case = tmp_path / actual.parents[1].name
        shutil.copytree(actual.parents[1], case, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for actual in tmp_path.glob("*/*/actual_*.pb"):
        actual.replace(actual.with_name(actual.name.replace("actual", "output")))
    verdicts = {
        row["case"].split("/")[-1]: row["verdict"] for row in opsieve.rows("check", tmp_path)
    }
    index = (wide / "index.tsv").read_text().splitlines()
    ambiguous = {line.split("\t")[0] for line in index if "\tambiguous" in line}
    assert {name for name, verdict in verdicts.items() if verdict != "wrong"} <= ambiguous
    assert len(verdicts) >= 10
