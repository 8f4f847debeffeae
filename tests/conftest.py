import json
import os
import subprocess
from pathlib import Path

import pytest

from cases import ROOT


class Opsieve:
    def __init__(self, build):
        self.path = build / "opsieve"

    def __call__(self, *words, env=None):
        """Runs a command. A sanitizer's report fails the test, whatever the exit code."""
        done = subprocess.run(
            [self.path, *map(str, words)],
            capture_output=True,
            text=True,
            env=os.environ | (env or {}),
            timeout=150,
        )
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        assert 0 <= done.returncode <= 3, done.stderr
        return done

    def rows(self, *words, code=None, env=None):
        done = self(*words, "--json", env=env)
        assert code is None or done.returncode == code, done.stdout + done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def row(self, *words, **options):
        (only,) = self.rows(*words, **options)
        return only


@pytest.fixture(
    params=["build", pytest.param("build/sanitize", marks=pytest.mark.long)],
    ids=["plain", "sanitized"],
)
def opsieve(request):
    return Opsieve(ROOT / request.param)


@pytest.fixture
def plain():
    return Opsieve(ROOT / "build")


@pytest.fixture
def shared_cases():
    if not os.environ.get("OPSIEVE_CASES"):
        pytest.skip("OPSIEVE_CASES is not set, so the cases with known answers are not checked")
    return Path(os.environ["OPSIEVE_CASES"]).resolve()


@pytest.fixture
def needs_cuda():
    if not os.environ.get("OPSIEVE_HAS_CUDA"):
        pytest.skip("this build has no nvcc, so the cuda target is not tested")


@pytest.fixture
def broken_gpus(needs_cuda, tmp_path_factory):
    """The environment in which `cuda` finds the driver of tests/broken_gpus.c."""
    folder = tmp_path_factory.mktemp("driver")
    source = ROOT / "tests/broken_gpus.c"
    subprocess.run(["clang", "-shared", "-fPIC", source, "-o", folder / "libcuda.so.1"], check=True)
    return {"LD_LIBRARY_PATH": str(folder)}
