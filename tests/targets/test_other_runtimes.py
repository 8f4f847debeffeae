import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from runtimes import PYTHON, place, target

from cases import ROOT, floats, noise, parse, read_tensor, write_case


def flags_of(name):
    if name == "polygraphy":
        return [*target("tensorrt"), "--set", "runner=onnxruntime"]
    return target(name, "torch-ggml" if name in ("torch", "ggml") else "python")


@pytest.mark.parametrize("name", ["ort", "openvino", "torch", "ggml", "polygraphy"])
def test_the_right_incidents_pass(plain, shared_cases, name):
    rows = plain.rows(
        "replay",
        shared_cases / "incidents/right",
        *flags_of(name),
        "--strict",
        "--min-tight",
        0.99,
        code=0,
    )
    assert len(rows) == 5


@pytest.mark.parametrize("name", ["openvino", "torch", "ggml", "polygraphy"])
def test_a_campaign_runs(plain, tmp_path, name):
    flags = [
        "--ops",
        "Add,Mul,Relu,Tanh,MatMul,Transpose",
        "--dtypes",
        "float32",
        "--opset",
        17,
        "--max-nodes",
        3,
    ]
    summary = plain.row(
        "fuzz",
        *flags_of(name),
        *flags,
        "--seed",
        1,
        "--cases",
        40,
        "--max-findings",
        1,
        "--out",
        tmp_path,
    )
    assert summary["verdicts"]["pass"] >= 0.7 * summary["cases"] >= 7 and summary["version"]


def children(process):
    return Path(f"/proc/{process}/task/{process}/children").read_text().split()


def test_openvinos_worker_is_a_copy_of_a_fork_server(tmp_path):
    command = [ROOT / "build/opsieve", "fuzz", *flags_of("openvino"), "--out", tmp_path]
    flags = ["--ops", "Relu", "--dtypes", "float32", "--seed", "1", "--time", "20s"]
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE) as campaign:
        assert campaign.stdout.readline().startswith(b"target openvino")
        (job,) = children(campaign.pid)
        workers = children(job)
        campaign.terminate()
    assert len(workers) == 2


def test_our_declarations_agree_with_openvinos_header():
    (include,) = place("python").glob("lib/*/site-packages/openvino/include")
    source = ROOT / "tests/targets/openvino_header.c"
    subprocess.run(["clang", "-fsyntax-only", "-isystem", include, "-I", ROOT, source], check=True)


def test_openvino_takes_scalars_and_empty_tensors(plain, tmp_path):
    write_case(tmp_path / "scalar", "(float x) => (float y) { y = Tanh(x) }", [floats(0.5)])
    write_case(
        tmp_path / "empty",
        "(float[n,2] x) => (float[n,2] y) { y = Tanh(x) }",
        [noise(0, 2)],
        [noise(3, 2)],
    )
    plain.rows("replay", tmp_path, *flags_of("openvino"), "--strict", code=0)
    done = plain("replay", tmp_path, *flags_of("openvino"), "--set", "device=NONESUCH")
    assert done.returncode == 3 and "NONESUCH" in done.stderr


def test_openvinos_repro_feeds_every_kind_of_tensor():
    program = """
import numpy as np, onnx.parser, on_openvino
from ml_dtypes import bfloat16
case = {"version": "", "settings": {}, "precision": "fp32"}
for kind, x in [
    ("bfloat16[n]", np.array([1.5, -3e30], bfloat16)),
    ("bool[n]", np.array([True, False])),
    ("int64", np.array(-7)),
    ("float[n,2]", np.zeros((0, 2), np.float32)),
]:
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> g ({kind} x) => ({kind} y) {{ y = Identity(x) }}'
    )
    ((y,),) = on_openvino.run(case, model.SerializeToString(), [{"x": x}])
    assert (y.dtype, y.shape, y.tobytes()) == (x.dtype, x.shape, x.tobytes()), kind
"""
    subprocess.run([PYTHON, "-B", "-c", program], cwd=ROOT / "fuzz/targets/openvino", check=True)


def test_ggml_without_the_reshape_gives_the_incidents_figures(plain, shared_cases, tmp_path):
    case = shared_cases / "incidents/right/group-norm-channel-axis"
    fault = ["--inject", "group-norm-channel-axis"]
    finding = plain.row(
        "shrink", case, *flags_of("ggml"), *fault, "--time", "0.001ms", "--out", tmp_path, code=1
    )
    assert finding["property"] == "norm-moments"
    assert read_tensor(tmp_path / "test_data_set_0/actual_0.pb").ravel()[:2] == pytest.approx(
        [1.38015, 1.6132], abs=5e-5
    )


def test_ggml_with_no_prefix_is_the_one_that_make_found(plain):
    assert (ROOT / "build/ggml").resolve() == place("torch-ggml")
    plain.row("replay", ROOT / "corpus/clip-after-matmul-add", "--target", "ggml", code=0)


def test_torch_compiles_a_whole_graph_once_for_several_shapes(plain, tmp_path):
    graph = """(float[N, C] x, float[C] bias) => (float[N] y) <int64[1] axes = {1}> {
        s = Add(x, bias) t = Softmax(s) u = Mul(t, s) y = ReduceSum<keepdims = 0>(u, axes) }"""
    case = write_case(tmp_path, graph, [noise(3, 5), noise(5)], [noise(4, 9), noise(9)])
    flags = [*target("torch", "torch-ggml"), "--set", "mode=compile"]
    done = plain("replay", case, *flags, env={"TORCH_LOGS": "graph_code"})
    assert done.returncode == 0 and "7 of 7" in done.stdout
    assert done.stderr.count("TRACED GRAPH") == 1 and "softmax" in done.stderr


@pytest.mark.parametrize(
    "name, setting", [("torch", "device=cuda"), ("tensorrt", "precision=tf32")]
)
def test_a_runtime_that_is_not_there_is_an_error(plain, name, setting):
    where = target(name, "torch-ggml" if name == "torch" else "python")
    done = plain("replay", ROOT / "corpus/clip-after-matmul-add", *where, "--set", setting)
    assert done.returncode == 3 and "is not available" in done.stderr
    assert (
        plain(
            "replay", ROOT / "corpus/clip-after-matmul-add", *where, "--set", "colour=red"
        ).returncode
        == 2
    )


def test_tensorrts_profile_is_the_cases_or_spans_the_runs():
    sys.path.insert(0, str(ROOT / "python/workers"))
    from protocol import Case
    from tensorrt_worker import profile_ranges

    runs = [
        {"x": noise(2, 5), "size": np.array([7, 1])},
        {"x": noise(3, 4), "size": np.array([2, 9])},
    ]
    stated = {"x": {"min": [1, 1], "opt": [4, 4], "max": [8, 8]}}
    assert profile_ranges(Case(None, runs, stated, False), {"size"}) == {
        "x": [[1, 1], [4, 4], [8, 8]],
        "size": [[2, 1], [7, 1], [7, 9]],
    }
    assert profile_ranges(Case(None, runs, {}, False), set())["x"] == [[2, 4], [2, 5], [3, 5]]


def test_polygraphy_takes_the_arguments_that_build_an_engine():
    program = """
import inspect
from polygraphy.backend import trt
bind = inspect.signature(trt.CreateConfig).bind
bind(profiles=[], builder_optimization_level=0, tf32=True, fp16=True, bf16=True)
assert inspect.signature(trt.CreateConfig).parameters["tf32"].default in (None, False)
inspect.signature(trt.CreateNetwork).bind(strongly_typed=None)
trt.TrtRunner(trt.EngineFromNetwork(None, None)), trt.get_trt_logger, trt.create_network
assert trt.Profile().add("a[[]0]", [1], [2], [3])["a[[]0]"].max == [3]
"""
    subprocess.run([PYTHON, "-c", program], check=True)


def test_a_tensorrt_finding_has_its_tools_commands(plain, tmp_path):
    model = parse(
        "(int32[n] x) => (int32[n] y) { r = Relu(x)\n y = Clip(r, low) }", low=np.int32(1)
    )
    case = write_case(
        tmp_path / "case",
        model,
        [np.array([-1, 5], np.int32)],
        profile={"x": {"min": [1], "opt": [2], "max": [9]}},
    )
    out = tmp_path / "out"
    plain.row("shrink", case, *flags_of("polygraphy"), "--time", "0.001ms", "--out", out, code=1)
    lines = [line.strip() for line in (out / "report.md").read_text().splitlines()]
    (polygraphy,) = [line for line in lines if line.startswith("polygraphy run")]
    assert (
        "--trt-min-shapes 'x0:[1]' --trt-opt-shapes 'x0:[2]' --trt-max-shapes 'x0:[9]'"
        in polygraphy
    )
    assert (
        "trtexec --onnx=model.onnx --dumpOutput --noTF32 --minShapes=x0:1 "
        "--optShapes=x0:2 --maxShapes=x0:9 --shapes=x0:2 "
        "--loadInputs=x0:test_data_set_0/input_0.bin"
    ) in lines
    assert np.fromfile(out / "test_data_set_0/input_0.bin", np.int32).tolist() == [-1, 5]
    # Polygraphy itself reads the flags and the inputs, and its results go back into `check`.
    command = (
        polygraphy.replace(" --trt ", " ")
        + " --graph-optimization-level ORT_DISABLE_ALL --save-outputs results.json"
    )
    subprocess.run(
        command,
        shell=True,
        cwd=out,
        check=True,
        env={"PATH": str(PYTHON.parent), "ORT_DISABLE_TELEMETRY": "1"},
    )
    plain.row(
        "check",
        out / "model.onnx",
        "--inputs",
        out / "inputs.json",
        "--outputs",
        out / "results.json",
        code=0,
    )
    done = subprocess.run([PYTHON, "-B", out / "repro.py"], capture_output=True, text=True)
    assert done.returncode == 1 and "Clip 'min'" in done.stderr


def test_shrinking_spoils_no_untaken_branch(plain, tmp_path):
    """OpenVINO has no Resize of bools, and refuses one that could not run in the same way."""
    graph = """(float[1,1,2,2] x, bool c) => (float[1,1,a,b] y) {
        y = If(c) <then_branch = t () => (float[1,1,2,2] r) { r = Shrink<lambd = -1.0>(x) },
                   else_branch = e () => (float[1,1,4,4] r) { r = Resize(x, , , sizes) }> }"""
    model = parse(graph, 18, sizes=np.array([1, 1, 4, 4]))
    case = write_case(tmp_path / "in", model, [noise(1, 1, 2, 2), np.array(False)])
    plain.row("shrink", case, *target("openvino"), "--out", tmp_path / "out", code=1)
    onnx.checker.check_model(tmp_path / "out/model.onnx", full_check=True)


def test_an_error_that_only_just_shows_is_shrunk_at_a_scale_that_shows_it(plain, tmp_path):
    """OpenVINO adds an epsilon to the sum of squares."""
    model = parse("(float[1] x) => (float[1] y) { y = LpNormalization(x) }")
    case = write_case(tmp_path / "in", model, [floats([0.18])])
    plain.row("shrink", case, *target("openvino"), "--out", tmp_path / "out", code=1)
    assert read_tensor(tmp_path / "out/test_data_set_0/actual_0.pb") < 0.9


def test_a_rejection_is_named_for_the_first_node_that_fails(plain, tmp_path):
    """OpenVINO wants a rank of 2, and then fails on whatever reads the result."""
    ids = set()
    for number, reader in enumerate(["Identity", "LpNormalization"]):
        graph = f"""(float[1] x) => (float[1] y) {{
            n = BatchNormalization(x, w, w, w, w) y = {reader}(n) }}"""
        case = write_case(tmp_path / str(number), parse(graph, w=floats([1])), [floats([2])])
        finding = plain.row("shrink", case, *target("openvino"), "--out", case / "out", code=1)
        assert finding["message"].startswith("While validating")
        ids.add(finding["id"])
    assert len(ids) == 1


@pytest.mark.parametrize(
    "failure, verdict, words",
    [
        ("parser:INVALID_NODE: Assertion failed: nbDims <= 4", "unsupported", "nbDims"),
        ("parser:INTERNAL_ERROR: bad layer", "rejected", "bad layer"),
        ("logger:Error Code 2: Internal Error (Assertion x failed)", "rejected", "Assertion x"),
        ("logger:Error Code 10: Could not find any implementation", "unsupported", "Code 10"),
        ("logger:Cuda Runtime (an illegal memory access was encountered)", "unsafe", "illegal"),
    ],
)
def test_tensorrts_own_words_decide_the_verdict(plain, failure, verdict, words):
    env = {"PYTHONPATH": str(ROOT / "tests/targets/stand_in"), "TENSORRT_FAILURE": failure}
    row = plain.row("replay", ROOT / "corpus/clip-after-matmul-add", *target("tensorrt"), env=env)
    assert row["verdict"] == verdict and words in row["message"]


def test_a_tensorrt_with_no_flag_for_float16_says_what_to_do(plain):
    env = {"PYTHONPATH": str(ROOT / "tests/targets/stand_in")}
    flags = (*target("tensorrt"), "--set", "precision=fp16")
    done = plain("replay", ROOT / "corpus/clip-after-matmul-add", *flags, env=env)
    assert done.returncode == 2 and "--dtypes float16" in done.stderr


def test_tensorrt_is_given_bfloat16_whole_and_no_float64(plain, tmp_path):
    halves = noise(2, 3).astype(onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.BFLOAT16))
    write_case(
        tmp_path / "a", "(bfloat16[2,3] x) => (bfloat16[3,2] y) { y = Transpose(x) }", [halves]
    )
    write_case(tmp_path / "b", "(double[2] x) => (double[2] y) { y = Neg(x) }", [np.ones(2)])
    rows = plain.rows("replay", tmp_path, *flags_of("polygraphy"))
    assert [row["verdict"] for row in rows] == ["pass", "unsupported"]
