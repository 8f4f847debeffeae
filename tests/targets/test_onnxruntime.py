import json
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from runtimes import BUGS, PYTHON, place, target

from cases import ROOT, floats, noise, parse, write_case

RELU = "(float[2] x) => (float[2] y) { y = Relu(x) }"


@pytest.fixture
def relu(tmp_path):
    return write_case(tmp_path / "relu", old_model(RELU), [floats([-1, 2])])


def old_model(graph, **initializers):
    model = parse(graph, 13, **initializers)
    model.ir_version = 7
    return model


@pytest.mark.parametrize("name", ["ort-1.15.1", "ort-1.24.2"])
def test_our_declarations_agree_with_the_real_header(name):
    (header,) = place(name).glob("include/**/onnxruntime_c_api.h")
    source = ROOT / "tests/targets/ort_header.c"
    subprocess.run(
        ["clang", "-fsyntax-only", "-isystem", header.parent, "-I", ROOT, source], check=True
    )


def test_the_library_is_found_by_itself(plain, relu):
    pip = {"PATH": f"{PYTHON.parent}:/usr/bin:/bin", "VIRTUAL_ENV": ""}
    assert "ort 1.32.0" in plain("replay", relu, "--target", "ort", env=pip).stdout
    conda = {"PATH": "/nowhere", "VIRTUAL_ENV": "", "CONDA_PREFIX": str(place("ort-1.15.1"))}
    assert "ort 1.15.1" in plain("replay", relu, "--target", "ort:", env=conda).stdout
    done = plain("replay", relu, "--target", "ort", env=conda | {"CONDA_PREFIX": ""})
    assert done.returncode == 3 and "install onnxruntime" in done.stderr


def test_several_versions_make_a_table(plain, relu, tmp_path):
    write_case(tmp_path / "new", RELU, [floats([-1, 2])])
    done = plain("replay", tmp_path, *target("ort", "ort-1.15.1"), *target("ort", "ort-1.26.0"))
    table = [line.split()[1:] for line in done.stdout.splitlines()[-3:]]
    assert table == [["ort", "1.15.1", "ort", "1.26.0"], ["unsupported", "pass"], ["pass", "pass"]]


def test_a_campaign_learns_what_an_old_version_lacks(plain, tmp_path):
    flags = [
        "--ops",
        "Relu,Abs",
        "--dtypes",
        "float32,int16",
        "--seed",
        1,
        "--cases",
        400,
        "--out",
        tmp_path,
    ]
    summary = plain.row("fuzz", *target("ort", "ort-1.15.1"), *flags)
    lacks = summary["lacks"]
    # An opset is not tried once its IR version is known to be lacking.
    assert min(lacks["opsets"]) == 20 and min(lacks["ir_versions"]) == 10
    assert {(item["op"], item["dtype"]) for item in lacks["operators"]} == {("Relu", "int16")}
    assert lacks["cases_skipped"] > 3 * summary["verdicts"]["unsupported"]


def test_one_pass_layer_norm_is_unstable_and_its_repro_needs_no_opsieve(plain, tmp_path):
    x = 1000 + noise(2, 16) / 100
    model = parse(
        "(float[2,16] x) => (float[2,16] y) { y = LayerNormalization(x, s) }", s=floats([1] * 16)
    )
    case = write_case(tmp_path / "case", model, [x])
    finding = plain.row(
        "shrink", case, *target("ort", "ort-1.26.0"), "--out", tmp_path / "out", code=1
    )
    assert finding["verdict"] == "unstable" and "E[x²]" in finding["explanation"]
    alone = tmp_path / "repro.py"
    alone.write_bytes((tmp_path / "out/repro.py").read_bytes())
    done = subprocess.run(
        [PYTHON, alone],
        env={"PYTHONPATH": place("ort-1.26.0"), "ORT_DISABLE_TELEMETRY": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "expected" in done.stdout, done.stderr


def test_a_failure_is_classified_and_its_optimizer_named(plain, tmp_path):
    model = parse(
        "(int32[2] x) => (int32[2] y) { r = Relu(x)\n y = Clip(r, low) }", low=np.int32(1)
    )
    case = write_case(tmp_path / "case", model, [np.array([-1, 5], np.int32)])
    old = target("ort", "ort-1.26.0")
    row = plain.row("replay", case, *old, code=1)
    assert (row["verdict"], row["optimizer"]) == ("rejected", "FuseReluClip")
    assert row["variants"]["optimizations off"] == "passes"
    plain.row("replay", case, *old, "--set", "optimize=none", code=0)
    # The repro passes once the bug is out of the way.
    plain.row("shrink", case, *old, "--time", "0.001ms", "--out", tmp_path / "out", code=1)
    script = tmp_path / "out/repro.py"
    where = {"PYTHONPATH": place("ort-1.26.0"), "ORT_DISABLE_TELEMETRY": "1"}
    assert subprocess.run([PYTHON, script], env=where, capture_output=True).returncode == 1
    script.write_text(
        script.read_text().replace('"settings": {}', '"settings": {"optimize": "none"}')
    )
    assert subprocess.run([PYTHON, script], env=where, capture_output=True).returncode == 0


@pytest.mark.parametrize("provider", ["cuda", "tensorrt", "nonesuch"])
def test_a_missing_provider_is_an_error(plain, relu, provider):
    done = plain("replay", relu, *target("ort"), "--set", f"provider={provider}")
    assert done.returncode == 3 and f"no provider {provider}" in done.stderr


def test_falling_back_to_the_cpu_is_no_pass(plain, relu, tmp_path):
    flags = [
        *target("ort", "ort-openvino"),
        "--set",
        "provider=openvino",
        "--set",
        "provider.device_type=CPU",
    ]
    assert plain.row("replay", relu, *flags)["verdict"] == "pass"
    graph = (
        "(float[1,1,4,4] x) => (float[1,1,2,2] y) { r = Relu(x)\n y = "
        "LpPool<kernel_shape=[3,3]>(r) }"
    )
    case = write_case(tmp_path / "pool", old_model(graph), [noise(1, 1, 4, 4)])
    row = plain.row("replay", case, *flags, code=3)
    assert row["verdict"] == "unsupported" and "fell back" in row["message"]


@pytest.fixture
def recorded(plain, tmp_path):
    library = tmp_path / "libonnxruntime.so"
    subprocess.run(
        [
            "clang",
            "-shared",
            "-fPIC",
            "-I",
            ROOT,
            ROOT / "tests/targets/recording_ort.c",
            "-o",
            library,
        ],
        check=True,
    )
    (real,) = place("ort-1.26.0").glob("**/libonnxruntime.so*")
    return lambda case, *settings, **env: plain(
        "replay",
        case,
        "--target",
        f"ort:{library}",
        *(f"--set={item}" for item in settings),
        env={"REAL_ORT": str(real)} | env,
    )


def test_a_provider_comes_from_a_library_of_the_users(plain, recorded, relu):
    (library,) = place("openvino-provider").glob("**/libonnxruntime_providers_openvino_plugin.so")
    done = recorded(relu, "provider=own", f"provider_library={library}", "provider.speed=high")
    assert "1 device of OwnExecutionProvider\noption speed=high" in done.stderr
    done = plain(
        "replay", relu, *target("ort"), "--set=provider=own", f"--set=provider_library={library}"
    )
    assert done.returncode == 3 and "has no device for a provider own" in done.stderr


def test_cuda_computes_in_tf32_unless_told_not_to(recorded, relu):
    assert "CUDAExecutionProvider in tf32" in recorded(relu, "provider=cuda").stdout
    assert (
        "tf32" not in recorded(relu, "provider=cuda", "provider.use_tf32=0").stdout.splitlines()[0]
    )


@pytest.mark.parametrize(
    "failure, verdict",
    [
        ("TensorRT EP failed to create engine from network for fused node: a", "unsupported"),
        ("CUDA failure 700: an illegal memory access was encountered ; GPU=0", "unsafe"),
        ("TensorRT EP execution context enqueue failed.", "rejected"),
    ],
)
def test_a_providers_failure_has_its_verdict(recorded, relu, failure, verdict):
    done = recorded(relu, "provider=tensorrt", ORT_FAILURE=failure)
    assert done.stdout.splitlines()[1].startswith(verdict)


def test_a_missing_cudnn_is_told_at_the_start(recorded, relu, tmp_path):
    for version in (8, 9):
        (tmp_path / f"libcudnn.so.{version}").write_text("no library")
    done = recorded(relu, "provider=cuda", LD_LIBRARY_PATH=str(tmp_path))
    assert "without cuDNN" in done.stdout.splitlines()[0]


def test_tensorrt_is_given_the_profile_and_the_options(recorded, tmp_path):
    profile = {
        "x": {"min": [1, 2], "opt": [4, 2], "max": [8, 2]},
        "size": {"values": True, "min": [2], "opt": [8], "max": [16]},
    }
    graph = "(float[n,2] x, int64[1] size) => (float[m] y) { y = Reshape(x, size) }"
    case = write_case(tmp_path / "case", graph, [noise(2, 2), np.array([4])], profile=profile)
    done = recorded(case, "provider=tensorrt", "provider.trt_fp16_enable=1")
    for line in (
        "trt_profile_min_shapes=x:1x2,size:2",
        "trt_profile_opt_shapes=x:4x2,size:8",
        "trt_profile_max_shapes=x:8x2,size:16",
        "trt_fp16_enable=1",
    ):
        assert f"option {line}\n" in done.stderr
    assert "in fp16" in done.stdout and "took no node" in done.stdout and done.returncode == 3


def test_an_operator_that_we_lack_is_listed_and_the_rest_judged(plain, tmp_path):
    model = parse(
        "(float[2,8] x) => (float[2,8] y) { a = Tanh(x)\n b = "
        "com.microsoft.Trilu(a)\n c = Mul(b, a)\n y = Softmax(c) }"
    )
    case = write_case(tmp_path, model, [noise(2, 8)])
    row = plain.row("replay", case, *target("ort"), code=0)
    assert row["pieces"] == {
        "nodes": 4,
        "judged": 3,
        "tight": 3,
        "not_judged": "com.microsoft.Trilu",
    }
    plain.row("replay", case, *target("ort"), "--strict", code=3)


def test_the_example_worker_runs_the_corpus(plain):
    example = f"exec:{PYTHON} {ROOT}/fuzz/targets/examples/worker.py"
    plain.rows(
        "replay",
        ROOT / "corpus/if-transpose-resize",
        "--target",
        example,
        "--strict",
        code=0,
        env={"ORT_DISABLE_TELEMETRY": "1"},
    )


def test_workers_forked_from_a_template_survive_crashes_and_leave_no_process(plain, tmp_path):
    for number in range(3):
        for name in ("lpnorm-empty-axis", "abs-int64-truncated"):
            shutil.copytree(BUGS / "clear" / name, tmp_path / f"{number}-{name}")
    mark = {"OPSIEVE_TEST_MARK": str(tmp_path)}
    flags = [*target("ort", "ort-1.26.0"), "--jobs", 1, "--json"]
    done = plain("replay", tmp_path, *flags, env=mark)
    verdicts = [json.loads(line)["verdict"] for line in done.stdout.splitlines()]
    assert verdicts == ["pass", "crash"] * 3
    assert not any(str(tmp_path).encode() in text for text in environments())


def environments():
    for path in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            yield path.read_bytes()


def test_a_function_that_lacks_the_type_is_a_missing_kernel(plain, tmp_path):
    model = parse("(uint32[2] x) => (uint32[1] y) { y = ReduceLogSum(x) }")
    case = write_case(tmp_path / "case", model, [np.array([1, 0], np.uint32)])
    assert plain.row("replay", case, *target("ort"))["verdict"] == "unsupported"


def test_a_repro_compares_the_shapes_of_a_sequence(plain, tmp_path):
    case = ROOT / "corpus/onnxruntime/wrong-gelu-30cd8531"
    plain.row("shrink", case, *target("ort"), "--time", "0.001ms", "--out", tmp_path, code=1)
    done = subprocess.run(
        [PYTHON, tmp_path / "repro.py"],
        env={"ORT_DISABLE_TELEMETRY": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "has the shapes [[1]]; expected [[]]" in done.stdout
