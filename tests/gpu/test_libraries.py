"""The stand-ins for NVIDIA's libraries, and the forms in which a program brings its code."""

import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent / "libraries"
RUNTIME, SITUATIONS = HERE / "runtime.cu", HERE / "situations.cu"
SHARED = ["-cudart", "shared"]


@pytest.mark.parametrize(
    "flags, capability",
    [
        (["-arch=sm_80", "-Xfatbin=-compress-all", "-compress-mode=speed"], "8.0"),
        (["-arch=compute_90", "-no-compress", "-default-stream=per-thread"], "9.0"),
        ([], "8.0"),
    ],
    ids=["LZ4", "uncompressed", "nvcc's defaults"],
)
def test_the_runtimes_calls_do_what_they_document(nvcc, sanitize, flags, capability):
    done = sanitize(nvcc(RUNTIME, *flags, usual=SHARED))
    done.assert_clean()
    assert done.stdout == f"capability {capability}\n81920 bytes, text, 0.50, 1099511627776\n"


@pytest.mark.parametrize("release", [12, 13])
def test_cublas_multiplies_as_numpy_does(sanitize, release):
    done = sanitize(sys.executable, HERE / "blas.py", release)
    assert done.stdout == "all products are right\n" and not done.reports, str(done)


@pytest.mark.parametrize(
    "script, call", [("dnn.py", "cudnnPoolingForward"), ("blas_sums.py", "cublasLtMatmul")]
)
def test_a_stand_in_computes_as_numpy_does_and_is_named(sanitize, script, call):
    done = sanitize(sys.executable, "-B", HERE / script)
    assert done.stdout == "all results are right\n" and not done.reports, str(done)
    assert "stand-ins computed" in done.stderr and call in done.stderr


@pytest.mark.parametrize(
    "situation, verdict, words",
    [
        ("short", "unsafe", "out of bounds in cudnnReduceTensor"),
        ("convolution", "unsupported", "cudnnConvolutionForward"),
    ],
)
def test_cudnn_checks_its_bounds_and_names_what_it_lacks(sanitize, situation, verdict, words):
    (report,) = sanitize(sys.executable, "-B", HERE / "dnn.py", situation).reports
    assert report["verdict"] == verdict and words in report["message"]


@pytest.mark.parametrize(
    "flags, advice",
    [
        (["-arch=sm_80"], "-cudart shared"),
        ([*SHARED, "-gencode=arch=compute_80,code=sm_80"], "PTX"),
    ],
    ids=["static runtime", "machine code alone"],
)
def test_a_program_that_cannot_be_simulated_is_told_how_to_build(nvcc, sanitize, flags, advice):
    done = sanitize(nvcc(SITUATIONS, usual=flags), "harmless")
    assert done.code == 3 and advice in done.stderr, str(done)


@pytest.mark.parametrize("situation, name", [("graph", "cudaGraphCreate"), ("texture", "tex.1d")])
def test_what_is_missing_is_named(nvcc, sanitize, situation, name):
    done = sanitize(nvcc(SITUATIONS), situation)
    (report,) = done.reports
    assert done.code == 3 and report["verdict"] == "unsupported" and name in report["message"]


def test_a_missing_instruction_stops_only_a_launch_that_reaches_it(nvcc, sanitize):
    sanitize(nvcc(SITUATIONS), "unreached texture").assert_clean()


LOADER = """import ctypes, sys
driver, handle = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
driver.cuInit(0)
driver.cuCtxCreate_v2(ctypes.byref(handle), 0, 0)
driver.cuModuleLoadData(ctypes.byref(handle), open(sys.argv[1], "rb").read())
driver.cuModuleGetFunction(ctypes.byref(handle), handle, b"k")
print(driver.cuLaunchKernel(handle, 1, 1, 1, 1, 1, 1, 0, None, None, None))"""
BAD_BODIES = {
    "cut short": "add.u32 %r1, ",
    "nested": "mov.b32 %r1, " + "{" * 100000 + "}",
    "a long name": "bra " + "x" * 100000 + "; }",
    "too much local memory": ".local .b8 room[4000000000]; }",
}


@pytest.mark.parametrize("name", BAD_BODIES)
def test_bad_ptx_is_refused_with_its_line(sanitize, tmp_path, name):
    source = tmp_path / "bad.ptx"
    header = ".version 8.0\n.target sm_80\n.address_size 64\n"
    source.write_text(f"{header}.entry k() {{ {BAD_BODIES[name]}")
    done = sanitize(sys.executable, "-c", LOADER, source)
    assert done.code == 3 and int(done.stdout) != 0 and "line 4" in done.stderr, str(done)


def test_a_cubin_runs_by_the_ptx_that_it_keeps_for_debuggers(nvcc, sanitize, tmp_path):
    source = tmp_path / "kernel.cu"
    source.write_text('#include <cstdio>\nextern "C" __global__ void k() { printf("ran\\n"); }\n')
    cubin = nvcc(source, usual=["-cubin", "-lineinfo", "-arch=sm_80"])
    done = sanitize(sys.executable, "-c", LOADER, cubin)
    assert done.code == 0 and sorted(done.stdout.split()) == ["0", "ran"], str(done)
