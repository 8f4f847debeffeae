"""Jobs, shards, --resume, and what a campaign does when things go wrong."""

import collections
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cases import ROOT

SIM = ("--target", "sim")
COMMON = (
    *SIM,
    "--inject",
    "group-norm-one-group",
    "--seed",
    1,
    "--ops",
    "GroupNormalization,Add,Relu,Softmax,Tanh",
    "--max-nodes",
    3,
)


def start(opsieve, *words):
    return subprocess.Popen(
        [opsieve.path, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def await_finding(process):
    return next(line.split()[1] for line in process.stdout if line.startswith("found "))


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text())


def await_more_cases(folder, cases):
    while summary_in(folder)["cases"] <= cases:
        time.sleep(0.05)


def essence(summary):
    findings = [(entry["id"], entry["count"], entry["first_case"]) for entry in summary["findings"]]
    return [summary[key] for key in ("cases", "verdicts", "elements", "tight")], sorted(findings)


def test_jobs_shards_and_resuming_all_run_the_same_cases(plain, tmp_path):
    def fuzz(name, *flags):
        return plain.row("fuzz", *COMMON, *flags, "--out", tmp_path / name, code=1)

    alone = fuzz("alone", "--cases", 61)
    assert essence(fuzz("jobs", "--cases", 61, "--jobs", 3)) == essence(alone)
    shards = [fuzz(f"shards/{index}", "--cases", 61, "--shard", f"{index}/2") for index in (1, 2)]
    assert [shard["cases"] for shard in shards] == [30, 31]
    merged = plain.row("report", tmp_path / "shards", "--out", tmp_path / "merged", code=1)
    plain.row("fuzz", *COMMON, "--cases", 25, "--resume", "--out", tmp_path / "resumed")
    resumed = plain.row(
        "fuzz", *COMMON[:4], "--cases", 61, "--resume", "--out", tmp_path / "resumed"
    )
    for other in (merged, resumed):
        assert essence(other) == essence(alone)
        assert (other["operators"], other["never_reached"]) == (
            alone["operators"],
            alone["never_reached"],
        )


def test_after_kills_no_finding_is_lost_and_no_case_counts_twice(plain, tmp_path):
    flags = ("fuzz", *COMMON, "--inject", "softmax-old-opset", "--jobs", 2, "--resume", "--out")
    reported = set()
    for _ in range(2):
        with start(
            plain, *flags, tmp_path / "killed", "--max-findings", len(reported) + 1
        ) as process:
            reported.add(await_finding(process))
            process.kill()
    cases = summary_in(tmp_path / "killed")["cases"] + 40
    (tmp_path / "killed/findings/.draft-7").mkdir()
    summary = plain.row(*flags, tmp_path / "killed", "--cases", cases, code=1)
    whole = plain.row(*flags, tmp_path / "whole", "--cases", cases, code=1)
    assert essence(summary)[0] == essence(whole)[0] and len(reported) == 2
    stored = {path.name for path in (tmp_path / "killed/findings").iterdir()}
    assert reported <= stored == {entry["id"] for entry in summary["findings"]}


def test_a_finding_that_the_summary_does_not_name_yet_is_taken_up(opsieve, tmp_path):
    summary = opsieve.row("fuzz", *COMMON, "--max-findings", 1, "--out", tmp_path)
    (name,) = (entry["id"] for entry in summary["findings"])
    (tmp_path / "summary.json").write_text(json.dumps(summary | {"findings": []}))
    (tmp_path / "findings" / name).rename(tmp_path / "findings" / f".former-{name}")
    resumed = opsieve.row("fuzz", *COMMON, "--resume", "--out", tmp_path, code=1)
    assert [entry["id"] for entry in resumed["findings"]] == [name]


def test_a_folder_in_use_is_refused_and_sigterm_ends_with_a_report(opsieve, tmp_path):
    with start(opsieve, "fuzz", *COMMON, "--jobs", 2, "--out", tmp_path) as process:
        name = await_finding(process)
        second = opsieve("fuzz", *COMMON, "--resume", "--out", tmp_path)
        process.terminate()
        process.terminate()
        process.communicate()
    assert second.returncode == 2 and "in use" in second.stderr
    assert process.returncode == 1 and summary_in(tmp_path)["state"] == "stopped"
    assert (
        name in (tmp_path / "index.html").read_text()
        and name in (tmp_path / "junit.xml").read_text()
    )


def test_a_job_that_dies_is_replaced(plain, tmp_path):
    with start(plain, "fuzz", *COMMON, "--out", tmp_path) as process:
        await_finding(process)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        job = children.read_text().strip()
        os.kill(int(job), signal.SIGKILL)
        while children.read_text().strip() in (job, ""):
            assert process.poll() is None
        await_more_cases(tmp_path, summary_in(tmp_path)["cases"] + 5)
        process.terminate()
        process.communicate()
    assert process.returncode == 1 and summary_in(tmp_path)["state"] == "stopped"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--seed", 2), '"seed" was 1 and is now 2'),
        (("--inject", "norm-one-pass"), '"inject"'),
        (("--shard", "1/2"), '"shard"'),
        (("--max-nodes", 3), '"generator"'),
    ],
)
def test_another_campaign_is_not_resumed(opsieve, tmp_path, flags, cause):
    opsieve("fuzz", *SIM, "--seed", 1, "--cases", 2, "--out", tmp_path)
    before = summary_in(tmp_path)
    done = opsieve("fuzz", *SIM, *flags, "--resume", "--out", tmp_path)
    assert done.returncode == 2 and cause in done.stderr and summary_in(tmp_path) == before


def test_a_newer_format_is_refused_and_new_fields_are_not(opsieve, tmp_path):
    summary = opsieve.row("fuzz", *SIM, "--seed", 1, "--cases", 2, "--out", tmp_path / "a")
    for command in (
        ("fuzz", *SIM, "--resume", "--out", tmp_path / "a"),
        ("report", tmp_path / "a", "--out", tmp_path / "b"),
    ):
        (tmp_path / "a/summary.json").write_text(json.dumps(summary | {"format": 2}))
        done = opsieve(*command)
        assert done.returncode == 2 and "summary.json: has format 2" in done.stderr
        (tmp_path / "a/summary.json").write_text(json.dumps(summary | {"later": [1]}))
        assert opsieve.row(*command, code=0)["cases"] == 2


def test_a_file_that_cannot_be_written_is_a_clear_error_and_spoils_nothing(plain, tmp_path):
    before = plain.row("fuzz", *COMMON, "--cases", 30, "--out", tmp_path)
    done = subprocess.run(
        [plain.path, "fuzz", *map(str, COMMON), "--cases", "60", "--resume", "--out", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert done.returncode in (1, 2) and f"{tmp_path}/summary.json: File too large" in done.stderr
    assert summary_in(tmp_path) == before and not list(tmp_path.rglob("*.partial"))


@pytest.mark.long
def test_a_defect_is_found_behind_another_in_the_same_case(plain, tmp_path):
    summary = plain.row(
        "fuzz",
        *SIM,
        "--inject",
        "softmax-old-opset,clip-after-matmul-add",
        "--ops",
        "Softmax,MatMul,Add,Clip",
        "--opset",
        12,
        "--max-nodes",
        20,
        "--seed",
        1,
        "--cases",
        300,
        "--out",
        tmp_path,
    )
    assert sum(entry["count"] for entry in summary["findings"]) > 300 - summary["verdicts"]["pass"]


def test_jobs_spread_over_the_gpus(plain, broken_gpus, tmp_path):
    def opened(name, *words):
        log = tmp_path / name
        environment = broken_gpus | {"GPU_LOG": str(log)}
        plain.rows(*words, "--target", "cuda", "--jobs", 4, env=environment)
        return collections.Counter(log.read_text().split())

    fuzz = ("fuzz", "--seed", 1, "--cases", 20, "--out")
    # The second is opened once more, to see whether it is there.
    assert opened("fuzz", *fuzz, tmp_path / "a") == {"0": 2, "1": 3}
    assert opened("named", *fuzz, tmp_path / "b", "--set", "device=1") == {"1": 4}
    assert opened("replay", "replay", ROOT / "corpus").keys() == {"0", "1"}


@pytest.mark.parametrize("jobs", [1, 2])
def test_packed_cases_are_each_judged_as_they_would_be_alone(opsieve, tmp_path, jobs):
    flags = ["--ops", "MatMul,Add,Clip,If", "--opset", 13, "--seed", 2, "--cases", 150]
    flags += ["--inject", "clip-after-matmul-add", "--large-cases", 0]
    alone = opsieve.row("fuzz", *flags, "--out", tmp_path / "alone", code=1)
    packed = opsieve.row("fuzz", *flags, "--pack", 8, "--jobs", jobs, "--out", tmp_path / "packed")
    assert packed["cases"] == 150 and packed["bugs"][0]["bug"] == alone["bugs"][0]["bug"]
    assert (packed["verdicts"], packed["tight"]) == (alone["verdicts"], alone["tight"])


@pytest.mark.long
def test_a_pack_is_one_build_and_is_split_around_a_case_that_is_refused(plain, tmp_path):
    def builds(name, *flags):
        (tmp_path / name).mkdir()
        worker = f"exec:{sys.executable} {ROOT}/tests/scripted_worker.py"
        summary = plain.row(
            "fuzz", "--target", worker, "--set", f"keep={tmp_path / name}", "--set", "lacks=Abs",
            "--ops", "Abs,Neg,Add,Mul,Sub,Relu,Max,Min", "--dtypes", "float32", "--opset", 17,
            "--max-nodes", 1, "--seed", 1, "--cases", 100, *flags,
            "--out", tmp_path / f"{name}-out",
        )  # fmt: skip
        return summary["verdicts"], len(list((tmp_path / name).iterdir()))

    (alone, many), (packed, few) = builds("alone"), builds("packed", "--pack", 16)
    assert alone == packed and alone["unsupported"] > 0 and few < many / 3
