"""Plants bugs in the kernels of python/examples, and tries opsieve and allclose on each.

Each bug gets a new process and an empty Triton cache, so its time includes all compiling.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

PYTHON = Path(__file__).resolve().parents[2] / "python"
TIME_LIMIT = 60


@dataclass
class Bug:
    kind: str
    kernel: str
    what: str
    edits: dict[str, str]


TRITON_BUGS = [
    Bug("launch geometry", "matmul", "the grid rounds down",
        {"triton.cdiv(N, 32))": "max(N // 32, 1))"}),
    Bug("launch geometry", "softmax", "rows lie on a grid axis that ends at 65,535",
        {"row = tl.program_id(0)": "row = tl.program_id(1)", "[(len(rows),)]": "[(1, len(rows))]"}),
    Bug("32-bit index", "layer_norm", "a row's offset wraps past 2^31 elements",
        {"tl.program_id(0).to(tl.int64) * width": "tl.program_id(0) * width"}),
    Bug("barrier or race", "softmax", "the sum passes through memory with no barrier",
        {"total = tl.sum(sums)":
         "tl.store(y + row * width, tl.sum(sums))\n    total = tl.load(y + row * width)"}),
    Bug("tail or padding", "softmax", "the padding is 0 in the sum",
        {'other=-float("inf")) - shift)': "other=0) - shift)"}),
    Bug("tail or padding", "matmul", "the last tile of K is not masked",
        {"(rows < M) & (inner[None, :] < K)": "rows < M"}),
    Bug("numerics", "layer_norm", "the variance is taken in one pass",
        {"part - mean, 0)": "part, 0)",
         "tl.sum(squares) / width": "tl.sum(squares) / width - mean * mean"}),
    Bug("numerics", "softmax", "the greatest element is not subtracted",
        {"shift = tl.max(greatest)": "shift = 0.0"}),
    Bug("fusion or rewrite", "attention", "the running sum is not scaled down",
        {"sums * decay[:, None]": "sums"}),
    Bug("shape or session state", "attention", "the scale is kept from the first call",
        {"depth**-0.5": "causal_attention.__dict__.setdefault('scale', depth**-0.5)"}),
    Bug("batch or layout", "softmax", "a row is taken to be contiguous",
        {"*steps(rows)": "steps(rows)[0], 1"}),
    Bug("operator semantics", "layer_norm", "epsilon is added outside the root",
        {"tl.sqrt(variance + epsilon)": "(tl.sqrt(variance) + epsilon)"}),
]  # fmt: skip
CUDA_BUGS = [
    Bug("tail or padding", "forward", "only the first 1,024 columns enter the mean",
        {"total += value;": "total += column < 1024 ? value : 0;"}),
    Bug("barrier or race", "backward", "dbias is summed without an atomic",
        {"atomicAdd(&dbias[column + i], float(given.at[i]));":
         "dbias[column + i] += float(given.at[i]);"}),
    Bug("operator semantics", "backward", "the slope leaves out the weight",
        {"slope += float(given.at[i]) * float(gain.at[i])": "slope += float(given.at[i])"}),
]  # fmt: skip


def plant(bug: Bug, folder: Path) -> str:
    """Copies the examples there, and gives the test that is to find the bug."""
    shutil.copytree(PYTHON / "examples", folder, dirs_exist_ok=True)
    is_cuda = bug in CUDA_BUGS
    file = folder / ("residual_norm.cu" if is_cuda else "triton_kernels.py")
    text = file.read_text()
    for right, wrong in bug.edits.items():
        assert text.count(right) == 1, right
        text = text.replace(right, wrong)
    file.write_text(text)
    return f"test_{'residual_norm' if is_cuda else 'triton'}.py::test_{bug.kernel}"


def hunt(test: str, folder: Path, seed: int) -> str:
    """The verdict, or nothing if the time ran out."""
    flags = [f"--opsieve-seed={seed}", "--opsieve-cases=1000000", "-p", "opsieve.pytest_plugin"]
    done = subprocess.run(
        ["timeout", "-s", "KILL", str(TIME_LIMIT), sys.executable, "-m", "pytest", *flags, test],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(PYTHON), "TRITON_CACHE_DIR": str(folder / "cache")},
        capture_output=True,
        text=True,
    )
    found = re.search(r"AssertionError: \w+ fails: (\w+)", done.stdout)
    assert found or done.returncode in (-9, 137), done.stdout
    return found[1] if found else ""


def is_close(kernel: str) -> bool:
    """The usual test: one round shape, normal values, and a fixed tolerance."""
    import triton_kernels as kernels

    def softmax(x: Any) -> Any:
        weights = np.exp(x - x.max(-1, keepdims=True))
        return weights / weights.sum(-1, keepdims=True)

    def layer_norm(x: Any, weight: Any, bias: Any) -> Any:
        centred = x - x.mean(1, keepdims=True)
        return centred / np.sqrt(x.var(1, keepdims=True) + 1e-5) * weight + bias

    def attention(q: Any, k: Any, v: Any) -> Any:
        return softmax(np.where(np.tri(128), q @ k.swapaxes(2, 3) / 8, -np.inf)) @ v

    tests: dict[str, Any] = {
        "softmax": (kernels.softmax, softmax, np.float32, [(64, 1024)]),
        "layer_norm": (kernels.layer_norm, layer_norm, np.float32, [(64, 1024), (1024,), (1024,)]),
        "matmul": (kernels.matmul, np.matmul, np.float16, [(128, 128)] * 2),
        "attention": (kernels.causal_attention, attention, np.float16, [(2, 4, 128, 64)] * 3),
    }
    own, reference, dtype, shapes = tests[kernel]
    random = np.random.default_rng(0)
    inputs = [random.normal(size=shape).astype(dtype) for shape in shapes]
    tolerance = 1e-2 if dtype == np.float16 else 1e-4
    exact = reference(*(item.astype(np.float64) for item in inputs))
    return bool(np.allclose(own(*inputs), exact, tolerance, tolerance))


def allclose_finds(kernel: str, folder: Path) -> bool:
    """On the simulated GPU with its checks off, which is all that a real one shows."""
    program = (
        "import os, opsieve, opsieve._gpu.driver, planted_kernels\n"
        "opsieve._gpu.driver.simulator().attach(os.environb[b'OPSIEVE_GPU_LOG'])\n"
        f"with opsieve.simulated_gpu(): print(planted_kernels.is_close({kernel!r}))"
    )
    sanitize = ["-m", "opsieve", "sanitize", "--set", "checks=off", "--"]
    done = subprocess.run(
        [sys.executable, *sanitize, sys.executable, "-c", program],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": f"{PYTHON}:{Path(__file__).parent}"},
        capture_output=True,
        text=True,
    )
    return {"True": False, "False": True}[done.stdout.strip() or done.stderr]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed
    print("| kind | kernel | bug | opsieve | `allclose` |\n| --- | --- | --- | --- | --- |")
    missed = []
    for bug in TRITON_BUGS + CUDA_BUGS:
        with tempfile.TemporaryDirectory() as name:
            test = plant(bug, Path(name))
            start = time.monotonic()
            verdict = hunt(test, Path(name), seed)
            outcome = f"`{verdict}` in {time.monotonic() - start:.0f} s" if verdict else "missed"
            usual = (
                ""
                if bug in CUDA_BUGS
                else ["missed", "found"][allclose_finds(bug.kernel, Path(name))]
            )
            print(f"| {bug.kind} | {bug.kernel} | {bug.what} | {outcome} | {usual} |", flush=True)
            missed += [] if verdict else [bug]
    for kernel in {bug.kernel for bug in TRITON_BUGS}:
        assert not allclose_finds(kernel, PYTHON / "examples"), f"allclose fails the right {kernel}"
    return len(missed) > 1 or any(bug in CUDA_BUGS for bug in missed)


if __name__ == "__main__":
    sys.exit(main())
