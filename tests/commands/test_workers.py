"""`exec:` targets that behave, and that do not."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from cases import noise, scripted, write_case

TANH = "(float[n] x) => (float[n] y) { y = Tanh(x) }"


@pytest.fixture
def case(tmp_path):
    return write_case(tmp_path / "case", TANH, [noise(8)])


def leftovers(scratch):
    processes = subprocess.run(
        ["pgrep", "-f", f"sleep 600; : {scratch}"], capture_output=True
    ).stdout.split()
    return processes + list(scratch.iterdir())


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


@pytest.mark.parametrize(
    "mode, verdict, words",
    [
        ("die", "crash", "last words"),
        ("hang", "timeout", "no answer"),
        ("flood", "timeout", "no answer"),
        ("broken", "rejected", "broken test_data_set_0/output_0.pb"),
        ("silent", "rejected", "wrote no"),
        ("refuse", "rejected", "no good"),
        ("lack", "unsupported", "no kernel"),
    ],
)
def test_a_bad_worker_gives_a_verdict_and_leaves_nothing(
    opsieve, case, scratch, mode, verdict, words
):
    limits = ["--timeout", "0.5s", "--build-timeout", "0.5s"] if verdict == "timeout" else []
    done = opsieve(
        "replay",
        case,
        *scripted(mode=mode, marker=scratch),
        *limits,
        "--json",
        env={"TMPDIR": str(scratch)},
    )
    row = json.loads(done.stdout)
    assert row["verdict"] == verdict and words in row["message"]
    assert len(done.stderr) < 400_000 and not leftovers(scratch)


def test_killing_opsieve_leaves_nothing_either(plain, case, scratch):
    command = [plain.path, "replay", case, *scripted(mode="hang", marker=scratch)]
    process = subprocess.Popen(
        command, env=os.environ | {"TMPDIR": str(scratch)}, stdout=subprocess.DEVNULL
    )
    while len(leftovers(scratch)) < 2:
        assert process.poll() is None
    process.send_signal(signal.SIGKILL)
    process.wait()
    deadline = time.time() + 60
    while leftovers(scratch):
        assert time.time() < deadline


@pytest.mark.parametrize("command", ["no-such-program", "exit 0", "echo 'ready {oops'; cat"])
def test_a_worker_that_never_starts_is_a_missing_target(opsieve, case, tmp_path, command):
    for words in (["replay", case], ["fuzz", "--cases", 50, "--out", tmp_path / "out"]):
        done = opsieve(*words, "--target", f"exec:{command}")
        assert done.returncode == 3 and "is not available" in done.stderr


def test_a_flaky_failure_says_how_often_it_shows(plain, case):
    row = plain.row("replay", case, *scripted(mode="flaky"), code=1)
    assert row["reproduced"] == {"times": 10, "of": 20}


@pytest.mark.long
def test_the_radii_follow_the_declared_precision(plain, case):
    row = plain.row("replay", case, *scripted(mode="half"), code=1)
    assert row["explanation"] == "equals the right result within the rounding of --precision fp16"
    plain.row("replay", case, *scripted(mode="half", precision="fp16"), code=0)
    plain.row("replay", case, *scripted(mode="half"), "--precision", "FP16", code=0)
    plain.row(
        "replay", case, *scripted(mode="half", precision="fp16"), "--precision", "fp32", code=1
    )


def test_a_stale_output_is_explained(plain, tmp_path):
    case = write_case(tmp_path, TANH, [noise(8)], [noise(8, seed=1)])
    explanation = plain.row("replay", case, *scripted(mode="stale"), code=1)["explanation"]
    assert (
        explanation.startswith("equals the output of the earlier run 0")
        and "no run before it" in explanation
    )


def test_a_campaign_keeps_the_log_and_its_repro_takes_the_command(plain, tmp_path):
    flags = ["--ops", "Tanh", "--seed", 1, "--max-findings", 1, "--out", tmp_path]
    (finding,) = plain.row("fuzz", *scripted(mode="refuse"), *flags, code=1)["findings"]
    assert "a stray line" in (tmp_path / "worker.log").read_text()
    script = [sys.executable, tmp_path / finding["dir"] / "repro.py"]
    assert "Name the worker" in subprocess.run(script, capture_output=True, text=True).stderr


def test_bisect_tells_the_findings_own_failure_from_others(plain, case, tmp_path):
    plain.row("shrink", case, *scripted(mode="refuse"), "--out", tmp_path / "finding", code=1)

    def code(*flags):
        return subprocess.run(
            [plain.path, "replay", tmp_path / "finding", "--bisect", *flags], capture_output=True
        ).returncode

    assert code(*scripted(mode="refuse")) == 1
    assert code("--target", "sim") == 0
    others = [
        scripted(mode="die"),
        scripted(mode="lack"),
        ["--target", "exec:false"],
        ["--nonsense"],
    ]
    assert [code(*flags) for flags in others] == [125] * 4


def test_replay_runs_no_command_from_a_finding(plain, case, tmp_path):
    (case / "finding.json").write_text(
        json.dumps({"format": 1, "target": f"exec:touch {tmp_path}/ran"})
    )
    done = plain("replay", case, "--target", "sim")
    assert "was found on the target exec:" in done.stdout and not (tmp_path / "ran").exists()


def test_results_that_are_rounded_toward_zero_are_one_finding(plain, tmp_path):
    x = np.linspace(1, 2, 64, dtype=np.float16).reshape(8, 8)
    ids = set()
    for op in ("Mul", "MatMul"):
        model = f"(float16[8,8] x) => (float16[8,8] y) {{ y = {op}(x, x) }}"
        case = write_case(tmp_path / op, model, [x])
        flags = [*scripted(mode="truncate"), "--time", "0.001ms", "--out", tmp_path / f"small-{op}"]
        ids.add(plain.row("shrink", case, *flags, code=1)["id"])
    (shared,) = ids
    assert shared.startswith("wrong-rounding-")
