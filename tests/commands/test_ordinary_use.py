"""What a new user types and brings."""

import json
import shlex
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from cases import ROOT, floats, save, write_case

RELU = "(float[2] x) => (float[2] y) { y = Relu(x) }"
SUB = "(float[N] a, float[N] b) => (float[N] y) { y = Sub(a, b) }"
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


def judged(opsieve, folder, model, names, values, expected):
    """Checks `expected` against inputs in files of these names, and gives what was printed."""
    for name, value in zip([*names, "y.npy"], [*values, expected], strict=True):
        if name.endswith(".pb"):
            onnx.save_tensor(numpy_helper.from_array(floats([value])), folder / name)
        else:
            np.save(folder / name, floats([value]))
    files = [folder / name for name in names]
    done = opsieve("check", "--inputs", *files, "--outputs", folder / "y.npy", save(folder, model))
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_numbered_files_in_a_shells_order_go_by_their_numbers(opsieve, tmp_path):
    inputs = ", ".join(f"float[1] x{n}" for n in range(12))
    model = f"({inputs}) => (float[1] y) {{ y = Sub(x2, x11) }}"
    order = sorted(range(12), key=str)
    said = judged(opsieve, tmp_path, model, [f"input_{n}.pb" for n in order], order, 2 - 11)
    assert "by its position" not in said


@pytest.mark.parametrize(
    "names, guessed",
    [
        (["B.npy", "A.npy"], []),
        (["mask.npy", "a.npy"], ["mask.npy is taken for b"]),
        (["input_2.npy", "input_1.npy"], ["input_1.npy is taken for a", "2.npy is taken for b"]),
    ],
)
def test_names_come_first_and_a_guess_is_printed(opsieve, tmp_path, names, guessed):
    said = judged(opsieve, tmp_path, SUB, names, [1, 5], 4)
    assert said.count("by its position") == len(guessed) and all(item in said for item in guessed)


def test_running_out_of_memory_says_so(plain, tmp_path):
    model = save(tmp_path, "(float[30000, 3000] x) => (float[30000, 3000] y) { y = Exp(x) }")
    command = shlex.join([str(plain.path), "replay", str(model), "--memory", "64G"])
    done = subprocess.run(
        f"ulimit -v 300000; {command}", shell=True, capture_output=True, text=True
    )
    assert done.returncode == 2 and "out of memory" in done.stderr and "--memory" in done.stderr


def test_a_model_zoo_folder_unpacked_on_a_mac_is_a_case(opsieve, tmp_path):
    case = write_case(tmp_path / "resnet", RELU, [floats([1, -1])])
    (case / "model.onnx").rename(case / "resnet50-v2-7.onnx")
    (case / "._resnet50-v2-7.onnx").write_text("attributes")
    (tmp_path / "__MACOSX/resnet/test_data_set_0").mkdir(parents=True)
    assert opsieve.row("replay", tmp_path, code=0)["verdict"] == "pass"
    shutil.copy(case / "resnet50-v2-7.onnx", case / "other.onnx")
    assert "holds 2 models" in opsieve.row("replay", tmp_path, code=2)["message"]


@pytest.mark.parametrize(
    "time, seconds",
    [("1h30m", 5400), ("08:00:00", 28800), ("1-12:00", 129600), ("2 min 5 s", 125), ("90", 90)],
)
def test_times_and_types_are_read_as_people_write_them(opsieve, tmp_path, time, seconds):
    flags = ["--dtypes", "FP16,bf16,i8", "--time", time, "--cases", 1, "--seed", 1]
    summary = opsieve.row("fuzz", *flags, "--out", tmp_path, code=0)
    assert set(summary["generator"]["dtypes"]) == {"float16", "bfloat16", "int8"}
    assert summary["resume"]["stop_at"] == seconds


def test_other_tools_flags_and_a_runtimes_full_name_are_taken(plain, tmp_path):
    flags = ["--minShapes=a:1,b:1", "--trt-max-shapes", "a:[5]", "b:[5]", "--target=onnxruntime"]
    environment = {"VIRTUAL_ENV": sys.prefix}
    assert (
        plain.row("replay", save(tmp_path, SUB), *flags, code=0, env=environment)["elements"] == 6
    )


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--memory", "4096"], "no unit is in bytes, and that is too few; write 4096M"),
        (["--val-range", "[5,1]"], "the low end, 5, is above the high end, 1"),
        (["--shapes", "4x3"], "the model has 2 inputs, so say which is meant"),
        (["--timeout", "1h30"], "expected a time such as"),
    ],
)
def test_a_message_names_the_cause(opsieve, tmp_path, flags, words):
    done = opsieve("replay", save(tmp_path, SUB), *flags)
    assert done.returncode == 2 and words in done.stdout + done.stderr


@pytest.mark.parametrize("name", ["model.onnx", "test_data_set_0/input_0.pb"])
def test_a_git_lfs_pointer_is_named(opsieve, tmp_path, name):
    (write_case(tmp_path, RELU, [floats([1, -1])]) / name).write_text(POINTER)
    assert f"{name}: is a Git LFS pointer" in opsieve.row("replay", tmp_path, code=2)["message"]


def copying_worker(answer):
    copy = "cp $c/test_data_set_0/input_0.pb $c/test_data_set_0/output_0.pb"
    return f"while read c; do {copy}; printf '{answer}\\n'; done"


@pytest.mark.parametrize("answer", ["OK", "5/5\\r\\033[Kok ", "100%% [00:01]ok", "saved ok\\nok"])
def test_a_worker_is_understood_through_what_it_leaves_before_ok(plain, tmp_path, answer):
    for name, value in (("a", 1), ("b", -1), ("c", 2)):
        write_case(tmp_path / name, RELU, [floats([value, 1])])
    rows = plain.rows("replay", tmp_path, "--target", f"exec:{copying_worker(answer)}")
    assert [row["verdict"] for row in rows] == ["pass", "wrong", "pass"]


def test_the_report_gives_repro_py_the_workers_command(plain, tmp_path):
    case = write_case(tmp_path / "case", RELU, [floats([-1, 1])])
    out = tmp_path / "finding"
    plain.row("shrink", case, "--target", f"exec:{copying_worker('ok')}", "--out", out, code=1)
    (line,) = [line for line in (out / "report.md").read_text().splitlines() if "python3 " in line]

    def run(*words):
        return subprocess.run([sys.executable, *words], cwd=out, capture_output=True, text=True)

    told, bare = run(*shlex.split(line)[1:]), run("repro.py")
    assert (told.returncode, bare.returncode) == (1, 2) and "expected" in told.stdout


def test_many_findings_are_merged_and_matched_with_many_lines(plain, tmp_path):
    old = ROOT / "tests/releases/0.1/finished"
    summary = json.loads((old / "summary.json").read_text())
    first = summary["findings"][0]
    summary["findings"] = [first | {"id": f"wrong-clip-{n:08x}"} for n in range(300)]
    for finding in summary["findings"]:
        folder = shutil.copytree(old / first["dir"], tmp_path / "night/findings" / finding["id"])
        (folder / "finding.json").write_text(json.dumps(finding | {"format": 1}))
    (tmp_path / "night/summary.json").write_text(json.dumps(summary))
    known = tmp_path / "known.txt"
    known.write_text("".join(f"WRONG-clip-{n:08x}\n" for n in range(1, 3000)))
    merged = plain.row("report", tmp_path / "night", "--known", known, "--out", tmp_path / "all")
    assert [item["id"] for item in merged["findings"] if not item["known"]] == [
        "wrong-clip-00000000"
    ]
    assert sum(bool(row.get("case")) for row in merged["known"]) == 299
