import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cases import ROOT

SIM = ("--target", "sim")
ENGINES = ["libfuzzer", "afl"]


def harnesses_using(folder):
    """The processes that still have a campaign's folder in their environment."""
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [environment] if str(folder).encode() in environment.read_bytes() else []
        except OSError:
            continue
    return found


@pytest.mark.parametrize("engine", ENGINES)
def test_an_engine_finds_nothing_and_carries_its_corpus(plain, tmp_path, engine):
    flags = ("fuzz", *SIM, "--engine", engine, "--corpus", tmp_path / "tapes", "--seed", 1)
    summary = plain.row(*flags, "--cases", 2000, "--out", tmp_path / "first", code=0)
    assert (summary["engine"], summary["verdicts"]) == (engine, {"pass": 2000})
    assert {path.name for path in (tmp_path / "first").iterdir()} == {
        "summary.json",
        "index.html",
        "junit.xml",
        "engine.log",
    }
    assert harnesses_using(tmp_path) == []
    first = set((tmp_path / "tapes").iterdir())
    plain.row(*flags, "--cases", 5000, "--out", tmp_path / "second", code=0)
    assert len(first) > 100 and first < set((tmp_path / "tapes").iterdir())


@pytest.mark.parametrize("engine", ENGINES)
def test_crashes_come_back_minimized_and_joined_and_the_campaign_goes_on(plain, tmp_path, engine):
    faults = ("--inject", "binary-vector-overrun", "--inject", "fused-add-operand")
    flags = (
        "--engine",
        engine,
        "--ops",
        "Add,MatMul",
        "--dtypes",
        "float32",
        "--seed",
        1,
        "--cases",
        3000,
    )
    summary = plain.row("fuzz", *SIM, *faults, *flags, "--out", tmp_path, code=1)
    assert summary["cases"] >= 3000 and summary["verdicts"]["crash"] > 1
    assert {(finding["verdict"], finding["nodes"]) for finding in summary["findings"]} == {
        ("unsafe", 1),
        ("wrong", 2),
    }
    assert (
        len({finding["id"] for finding in summary["findings"] if finding["verdict"] == "unsafe"})
        == 1
    )
    assert "pass" not in {row["verdict"] for row in plain.rows("replay", tmp_path, *SIM, *faults)}
    plain.rows("replay", tmp_path, *SIM, code=0)


@pytest.mark.parametrize("engine", ENGINES)
def test_an_engine_guides_a_target_that_is_not_instrumented(plain, needs_cuda, tmp_path, engine):
    flags = ("--engine", engine, "--corpus", tmp_path / "tapes", "--seed", 1, "--cases", 1000)
    target = ("--target", "cuda", "--gpu", "sim")
    summary = plain.row("fuzz", *target, *flags, "--out", tmp_path / "out", code=0)
    assert summary["target"] == "cuda" and harnesses_using(tmp_path) == []
    # There are 99 first tapes.
    assert len(list((tmp_path / "tapes").iterdir())) > 150


def test_a_missing_harness_is_named(plain, tmp_path):
    alone = tmp_path / "opsieve"
    alone.write_bytes(plain.path.read_bytes())
    alone.chmod(0o755)
    plain.path = alone
    done = plain("fuzz", "--engine", "afl", "--out", tmp_path / "out")
    assert done.returncode == 3 and "install afl++" in done.stderr


def test_the_readers_survive_mutated_files(plain, tmp_path):
    plain("gen", "--seed", 1, "--cases", 50, "--out", tmp_path / "seeds")
    (tmp_path / "found").mkdir()
    command = [
        ROOT / "build/opsieve-readers",
        "found",
        "seeds",
        "-seed=1",
        "-runs=50000",
        "-max_len=8192",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Done 50000 runs" in done.stderr, done.stderr[-3000:]


def test_the_ptx_reader_survives_mutated_kernels(tmp_path):
    seeds = [sys.executable, "-m", "instructions", "--name", "*a*", "seeds", tmp_path / "seeds"]
    subprocess.run(seeds, cwd=ROOT / "tests/gpu", check=True)
    (tmp_path / "found").mkdir()
    command = [ROOT / "build/opsieve-ptx-reader", "found", "seeds", "-seed=1", "-runs=20000"]
    done = subprocess.run([*command, "-max_len=8192"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Done 20000 runs" in done.stderr, done.stderr[-3000:]


def test_the_clusterfuzzlite_script_builds_with_the_given_tools(tmp_path):
    compiler = tmp_path / "cc"
    compiler.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\nexec clang "$@"\n')
    compiler.chmod(0o755)
    given = {
        "CC": str(compiler),
        "CFLAGS": "-O1 -DGIVEN_FLAG -fsanitize=address,fuzzer-no-link",
        "LIB_FUZZING_ENGINE": "-fsanitize=fuzzer",
        "OUT": str(tmp_path),
        "WORK": str(tmp_path),
        "PATH": os.environ["PATH"],
    }
    # As the Dockerfile lays them out.
    (tmp_path / "src").mkdir()
    (tmp_path / "src/opsieve").symlink_to(ROOT)
    script = shutil.copy(ROOT / ".clusterfuzzlite/build.sh", tmp_path / "src")
    assert "COPY . $SRC/opsieve" in (ROOT / ".clusterfuzzlite/Dockerfile").read_text()
    subprocess.run([script], env=given, check=True)
    calls = (tmp_path / "calls").read_text().splitlines()
    builds = [line for line in calls if " -o " in line and not line.endswith(" -o /dev/null")]
    assert len(builds) > 50 and all("-DGIVEN_FLAG" in line for line in builds)
    for target in ("tape_fuzzer", "reader_fuzzer"):
        subprocess.run([tmp_path / target, "-seed=1", "-runs=300"], cwd=tmp_path, check=True)
        assert (tmp_path / f"{target}_seed_corpus.zip").exists()


@pytest.mark.parametrize("engine", ENGINES)
def test_an_engine_runs_in_several_jobs_and_resumes_after_a_kill(plain, tmp_path, engine):
    flags = (
        "fuzz",
        *SIM,
        "--inject",
        "group-norm-one-group",
        "--jobs",
        2,
        "--resume",
        "--out",
        tmp_path,
    )
    command = [plain.path, *map(str, flags), "--engine", engine, "--seed", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        name = next(line.split()[1] for line in process.stdout if line.startswith("found "))
        process.kill()
    cases = json.loads((tmp_path / "summary.json").read_text())["cases"] + 301
    summary = plain.row(*flags, "--cases", cases, code=1)
    assert (summary["engine"], summary["cases"], summary["state"]) == (engine, cases, "finished")
    assert (
        name in {entry["id"] for entry in summary["findings"]} and harnesses_using(tmp_path) == []
    )
