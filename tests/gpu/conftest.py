"""Compiles CUDA programs as a user would, and runs them on the simulated GPU."""

import fcntl
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from cases import ROOT

HERE = Path(__file__).parent
CACHE = ROOT / "build" / "gpu-tests"
USUAL_FLAGS = ["-cudart", "shared", "-lineinfo", "-arch=compute_80"]


@functools.cache
def nvcc_version():
    return subprocess.run(["nvcc", "--version"], capture_output=True, check=True).stdout


def compile_cuda(source, *flags, usual=USUAL_FLAGS):
    """The program built from `source`, which is absolute or relative to this folder.

    It is kept under a hash of the source, program.h and the flags.
    """
    source = HERE / source
    flags = [*usual, *map(str, flags)]
    digest = hashlib.sha256(nvcc_version() + repr(flags).encode())
    for path in [source, HERE / "program.h"]:
        digest.update(path.read_bytes())
    folder = CACHE / f"{source.stem}-{digest.hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / source.stem
    # Two workers of pytest may want the same program.
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            partial = folder / "partial"
            done = subprocess.run(
                ["nvcc", source, *flags, "-o", partial], capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout + done.stderr
            partial.rename(program)
    return program


def compile_together(sources, *flags):
    """One program that runs any of `sources`, given its stem. Most of nvcc's time goes on headers.

    Each source stands in a namespace STEM_cu, which so starts the names of its kernels.
    """
    texts = [path.read_text() for path in [HERE / "program.h", *sources]]
    digest = hashlib.sha256(repr([sources, texts]).encode()).hexdigest()[:16]
    lines = sorted(set(re.findall(r"^#include <.*>", "".join(texts), re.MULTILINE)))
    lines += ["#include <cstring>", f'#include "{HERE}/program.h"']
    for path in sources:
        lines += [f"namespace {path.stem}_cu {{", f'#include "{path}"', "}"]
    lines += ["int main(int, char **words) {"]
    for path in sources:
        lines += [f'if (!std::strcmp(words[1], "{path.stem}")) return {path.stem}_cu::main();']
    lines += ["return 2;", "}", ""]
    source = CACHE / "together" / f"{sources[0].parent.name}-{digest}.cu"
    if not source.exists():
        source.parent.mkdir(parents=True, exist_ok=True)
        partial = source.with_suffix(f".{os.getpid()}")
        partial.write_text("\n".join(lines))
        partial.rename(source)
    return compile_cuda(source, *flags)


@dataclass(repr=False)
class Sanitized:
    code: int
    stdout: str
    stderr: str
    reports: list[dict]

    @property
    def messages(self):
        return [report["message"] for report in self.reports]

    def __repr__(self):
        return f"exit code {self.code}\n{self.stdout}{self.stderr}"

    def assert_clean(self):
        assert self.code == 0 and not self.reports, str(self)


@pytest.fixture
def nvcc(needs_cuda):
    """`nvcc(SOURCE, FLAG...)` is a program's path. `usual=[...]` replaces the usual flags."""
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not on the path, so no CUDA program can be built")
    return compile_cuda


@pytest.fixture
def nvcc_together(nvcc):
    """`nvcc_together(SOURCES, FLAG...)` is a program's path, whose argument picks a source."""
    return compile_together


@pytest.fixture
def sanitize(tmp_path):
    """`sanitize(PROGRAM, ARGUMENT..., flags=[...], env={...})` runs it, and gives a Sanitized."""

    def run(*command, flags=(), env=None, timeout=150):
        report = tmp_path / "report.jsonl"
        report.unlink(missing_ok=True)
        words = [ROOT / "build" / "opsieve", "sanitize", "--report", report, *flags, "--", *command]
        done = subprocess.run(
            list(map(str, words)),
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | (env or {}),
            timeout=timeout,
        )
        lines = report.read_text().splitlines() if report.exists() else []
        return Sanitized(done.returncode, done.stdout, done.stderr, list(map(json.loads, lines)))

    return run
