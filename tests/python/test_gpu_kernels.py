"""Kernels in CUDA C++ and Triton, launched from Python."""

import ctypes
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import triton
import triton.language as tl
from failures import failure

import opsieve
from bench import planted_kernels
from cases import ROOT

SOURCE = """
struct Range { int low, high; };
template <class T> __global__ void shift(const T *x, T *y, T by, long count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= count - STOP)
        y[i] = x[i] + by;
}
template __global__ void shift(const float *, float *, float, long);
template __global__ void shift(const int *, int *, int, long);
extern "C" __global__ void fill(double *y, Range range, double value) {
    extern __shared__ double staged[];
    staged[threadIdx.x] = value;
    y[range.low + threadIdx.x] = staged[threadIdx.x] * range.high;
}
"""


@pytest.fixture(params=["nvcc", "nvrtc"])
def load(request, tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("there is no CUDA toolkit")
    (tmp_path / "k.cu").write_text(SOURCE)
    return lambda *options: opsieve.cuda.load(
        tmp_path / "k.cu", options=options, gpu="sim", compiler=request.param
    )


def test_cuda_kernels_take_arrays_numbers_and_structures(load):
    class Range(ctypes.Structure):
        _fields_ = [("low", ctypes.c_int), ("high", ctypes.c_int)]

    kernels = load("-DSTOP=1")
    x, y = np.arange(40, dtype=np.float32), np.zeros(4)
    kernels["shift<float>"][2, 32](x[1:], x[1:], 2, 39)
    kernels.fill[1, (2, 1), 16](y, Range(1, 3), 0.5)
    assert x.tolist() == [0, *range(3, 42)] and y.tolist() == [0, 1.5, 1.5, 0]
    with pytest.raises(TypeError, match="argument 0 .* the array is float32"):
        kernels["shift<int>"][1, 1](x, x, 1, 1)
    with pytest.raises(AttributeError, match="2 kernels are named shift"):
        kernels.shift[1, 1]()


def test_each_array_has_bounds_of_its_own_and_a_fault_spoils_nothing(load):
    shift = load("-DSTOP=0")["shift<float>"]
    both = np.zeros((2, 8), np.float32)
    with pytest.raises(opsieve.Unsafe, match=r"k\.cu:6"):
        shift[1, 32](both[0], both[1], 1, 8)
    shift[1, 32](both[0], both[1], 1, 7)
    assert both.sum(1).tolist() == [0, 8]


def test_a_compilers_error_names_the_file_and_the_line(load):
    with pytest.raises(opsieve.Error, match=r'k\.cu\(5\): error: identifier "STOP"'):
        load()


@triton.jit
def add_one(x, y, count, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + places, tl.load(x + places, places < count) + 1, places < count)


def test_a_triton_launch_is_checked_at_its_python_line():
    x, y = np.zeros(5, np.float32), np.zeros(5, np.float32)
    line = add_one.fn.__code__.co_firstlineno + 3
    with opsieve.simulated_gpu():
        add_one[lambda given: (triton.cdiv(given["count"], 4),)](x, y=y, count=5, BLOCK=4)
        assert y.tolist() == [1] * 5
        with pytest.raises(opsieve.Unsafe, match=f"test_gpu_kernels.py:{line}"):
            add_one[(1,)](x, y, 6, BLOCK=8)


def test_every_configuration_of_an_autotuner_is_tested():
    configs = [triton.Config({"BLOCK": block}) for block in (64, 32, 16)]
    tuned = triton.autotune(configs, key=["count"])(add_one)

    def kernel(x):
        y = np.empty_like(x)
        tuned[(triton.cdiv(len(x), 32),)](x, y, len(x))
        return y

    assert "fails: wrong" in failure(
        opsieve.assert_same, kernel, lambda x: x + 1, "float[N] x", gpu="sim"
    )


def test_without_a_gpu_nothing_is_simulated_unasked():
    if opsieve.fuzz(cases=1).target != "sim":
        pytest.skip("a GPU answers")
    with pytest.raises(opsieve.Error, match='no GPU answers .* gpu="sim"'):
        opsieve.assert_same(lambda x: add_one[(1,)](x, x, 1, BLOCK=4), abs, "float[N] x")


@pytest.mark.parametrize("starts_first", [False, True])
def test_with_no_gpu_keyword_the_driver_runs_the_same_kernels(tmp_path, starts_first):
    """`sanitize` stands in for NVIDIA's driver here. One that is started cannot be forked."""
    (tmp_path / "script.py").write_text(f"""
import numpy as np, opsieve, triton_kernels, os
if {starts_first}:
    triton_kernels.triton.runtime.driver.active.get_current_device()
kernel = lambda x: triton_kernels.softmax(x)
print(opsieve.assert_op("Softmax", kernel, cases=10, seed=1).verdicts["pass"])
""")
    paths = f"{ROOT}/python:{ROOT}/python/examples"
    done = subprocess.run(
        [ROOT / "build/opsieve", "sanitize", "--", sys.executable, "script.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths, "TRITON_LIBCUDA_PATH": f"{ROOT}/build/gpu"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, "10\n"), done.stderr


@pytest.mark.parametrize(
    "bug", [*planted_kernels.TRITON_BUGS[3:6], *planted_kernels.CUDA_BUGS], ids=lambda bug: bug.what
)
def test_a_bug_that_is_planted_in_an_example_is_found(tmp_path, bug):
    if bug in planted_kernels.CUDA_BUGS and not shutil.which("nvcc"):
        pytest.skip("there is no CUDA toolkit")
    verdict = planted_kernels.hunt(planted_kernels.plant(bug, tmp_path), tmp_path, seed=1)
    assert verdict in ("wrong", "unsafe")
