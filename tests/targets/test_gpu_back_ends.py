"""The GPU back ends of ggml and ONNX Runtime, on the simulated GPU and on lavapipe."""

import json
import os
import subprocess

import numpy as np
import pytest
from runtimes import PYTHON, place, target

from cases import ROOT, floats, noise, parse, read_tensor, write_case

SIMULATED = ("--gpu", "sim")
BACK_ENDS = {
    "ggml-cuda": ("ggml", "ggml-cuda", "--set=device=CUDA0", *SIMULATED),
    "ggml-cuda-7880": ("ggml", "ggml-cuda-7880", "--set=device=CUDA0", *SIMULATED),
    "ggml-vulkan": ("ggml", "torch-ggml", "--set=device=Vulkan0"),
    "ggml-cpu": ("ggml", "torch-ggml"),
    "onnxruntime-cuda": ("ort", "ort-cuda", "--set=provider=cuda", *SIMULATED),
    "onnxruntime-webgpu": ("ort", "python", "--set=provider=webgpu"),
}
ATTENTION = """(float[1,4,3,64] q, float[1,2,5,64] k) => (float[1,4,3,64] y) {
    y = Attention<is_causal = 1>(q, k, k) }"""


def flags_of(name):
    kind, prefix, *rest = BACK_ENDS[name]
    if name in ("ggml-vulkan", "onnxruntime-webgpu"):
        place("lavapipe")
    return [*target(kind, prefix), *rest]


def campaign(plain, name, out, *flags, code):
    return plain.row("fuzz", *flags_of(name), *flags, "--seed", 1, "--out", out, code=code)


def test_a_short_campaign_finds_the_races_that_ggml_later_mended(plain, tmp_path):
    flags = ("--ops", "Softmax,GroupNormalization", "--dtypes", "float32", "--max-nodes", 1)
    summary = campaign(plain, "ggml-cuda-7880", tmp_path, *flags, "--cases", 1000, code=1)
    for kernel in ("soft_max_f32", "group_norm_f32"):
        (race,) = [one for one in summary["findings"] if f"race in {kernel}" in one["message"]]
        assert race["verdict"] == "unsafe" and race["nodes"] == 1
    folder = tmp_path / race["dir"]
    report = (folder / "report.md").read_text()
    assert "not confirmed on a real one" in report and "--tool racecheck" in report
    hidden = {"OPSIEVE": str(plain.path), "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        [PYTHON, folder / "repro.py"], env=os.environ | hidden, capture_output=True, text=True
    )
    assert done.returncode == 1 and "race in group_norm_f32" in done.stdout
    # The earlier release has a barrier and an array of its own for each reduction.
    assert plain.row("replay", folder, *flags_of("ggml-cuda"), code=0)["verdict"] == "pass"


def test_ggmls_cuda_kernel_gives_the_incidents_figures(plain, shared_cases, tmp_path):
    case = shared_cases / "incidents/right/group-norm-channel-axis"
    flags = [*flags_of("ggml-cuda"), "--set=checks=off", "--inject=group-norm-channel-axis"]
    finding = plain.row("shrink", case, *flags, "--time", "0.001ms", "--out", tmp_path, code=1)
    assert finding["property"] == "norm-moments"
    actual = read_tensor(tmp_path / "test_data_set_0/actual_0.pb")
    assert actual.ravel()[:2] == pytest.approx([1.38015, 1.6132], abs=5e-5)


def test_ggml_is_given_what_llama_cpp_runs(plain, tmp_path):
    ops = "MatMul,Attention,RotaryEmbedding,RMSNormalization,SwiGLU,Gather,Add,Mul"
    summary = campaign(plain, "ggml-cuda", tmp_path, "--ops", ops, "--cases", 700, code=None)
    quantized = [f"mul_mat_vec_q<(ggml_type){number}," for number in (2, 8, 10, 11, 12, 13, 14)]
    fused = "rms_norm_f32<256, true"
    others = [
        "mul_mat_q<",
        "flash_attn_ext_f16<",
        "flash_attn_ext_vec<",
        "rope_neox<",
        "k_set_rows<",
    ]
    for kernel in [
        *quantized,
        fused,
        *others,
        "unary_gated_op_kernel<",
        "k_get_rows<",
        "__nv_bfloat16",
    ]:
        assert any(kernel in name for name in summary["kernels"]), kernel
    # Its threads store the same values twice, and count on a warp's running in step.
    assert not [one for one in summary["findings"] if "race in mul_mat" in one["message"]]
    assert summary["precision"].startswith("tf32") and "cublasSgemm_v2" in summary["stand_ins"]


@pytest.mark.parametrize("name", ["ggml-cpu", "ggml-cuda", "ggml-vulkan"])
def test_each_form_of_a_decoders_operators_is_right(plain, tmp_path, name):
    angles = np.arange(6)[:, None] * 10000 ** -np.linspace(0, 1, 8, endpoint=False)
    tables = {"c": np.cos(angles).astype(np.float32), "s": np.sin(angles).astype(np.float32)}
    rotation = (
        "(float[1,3,32] x) => (float[1,3,32] y) { y = RotaryEmbedding<num_heads = 2>(x, c, s, p) }"
    )
    product = "(float[2,256] x) => (float[2,4] y) { y = MatMul(x, w) }"
    write_case(
        tmp_path / "rope", parse(rotation, 23, p=np.array([[5, 0, 2]]), **tables), [noise(1, 3, 32)]
    )
    write_case(
        tmp_path / "product", parse(product, w=noise(256, 4) + 3), [noise(2, 256, seed=1) + 3]
    )
    write_case(
        tmp_path / "attention",
        parse(ATTENTION, 23),
        [noise(1, 4, 3, 64), noise(1, 2, 5, 64, seed=1)],
    )
    rows = plain.rows("replay", tmp_path, *flags_of(name), "--timeout", "5m")
    # Copying a transposed batch is a known race of CUDA's, and comes after the other forms.
    failures = [row for row in rows if row["verdict"] != "pass"]
    assert len(rows) == 3 and all(
        "race in cpy_scalar_transpose" in row["message"] for row in failures
    )


def test_a_ggml_whose_version_does_not_fit_says_so(plain, tmp_path):
    source = tmp_path / "old.c"
    source.write_text("void *ggml_init(void) { return 0; }")
    subprocess.run(["clang", "-shared", source, "-o", tmp_path / "libggml.so"], check=True)
    done = plain("replay", ROOT / "corpus/clip-after-matmul-add", "--target", f"ggml:{tmp_path}")
    assert done.returncode == 3 and "its version does not fit" in done.stderr


@pytest.mark.parametrize("prefix", ["ggml-cuda", "torch-ggml"])
def test_our_declarations_agree_with_ggmls_headers(prefix):
    source = ROOT / "tests/targets/ggml_header.c"
    include = place(prefix) / "include"
    subprocess.run(["clang", "-fsyntax-only", "-isystem", include, "-I", ROOT, source], check=True)


@pytest.mark.parametrize("name", ["onnxruntime-cuda", "onnxruntime-webgpu", "ggml-vulkan"])
def test_the_right_incidents_pass_and_the_device_is_named(plain, shared_cases, name):
    done = plain(
        "replay", shared_cases / "incidents/right", *flags_of(name), "--strict", "--timeout", "5m"
    )
    # WebGPU has no Div of int64, which GroupNormalization is expanded into.
    assert f"5 cases: {3 if 'webgpu' in name else 5} pass" in done.stdout and done.returncode != 1
    words = "simulated GPU" if name == "onnxruntime-cuda" else "a software device"
    assert words in done.stdout.splitlines()[0]


def test_vulkan_may_sum_the_products_of_experts_in_float16(plain, tmp_path):
    graph = "(float[9,15] x) => (float[9,1,1] y) { y = GroupedMatMul(x, w, e) }"
    model = parse(graph, 29, w=np.ones((2, 15, 1), np.float32), e=np.zeros((9, 1), np.int64))
    case = write_case(tmp_path, model, [floats([[2048] + [0.49] * 14] * 9)])
    plain.row("replay", case, *flags_of("ggml-vulkan"), "--timeout", "5m", code=0)


def test_a_shader_that_is_slow_to_compile_is_no_hang(plain, tmp_path):
    case = write_case(tmp_path, parse(ATTENTION, 23), [noise(1, 4, 3, 64), noise(1, 2, 5, 64)])
    flags = [*flags_of("ggml-vulkan"), "--timeout", "20ms"]
    row = plain.row("replay", case, *flags, env={"MESA_SHADER_CACHE_DISABLE": "true"}, code=3)
    assert "the software device was still at work" in row["message"]


def test_onnxruntime_has_no_arena_to_hide_an_overrun(plain, tmp_path):
    model = parse("(float[2] x) => (float[2] y) { y = LayerNormalization(x, s) }", s=np.float32(1))
    row = plain.row(
        "replay", write_case(tmp_path, model, [noise(2)]), *flags_of("onnxruntime-cuda"), code=1
    )
    assert "reads byte 4 of a buffer of 4" in row["message"]


def test_what_is_stood_in_for_is_named_and_so_is_what_is_not(plain, tmp_path):
    pool = """(float[1,1,5] x) => (float[1,1,1] y) {
        y = AveragePool<kernel_shape = [3], dilations = [2]>(x) }"""
    convolution = parse(
        "(float[1,1,3,3] x) => (float[1,1,1,1] y) { y = Conv(x, w) }", w=noise(1, 1, 3, 3)
    )
    write_case(tmp_path / "a", pool, [noise(1, 1, 5)])
    write_case(tmp_path / "b", convolution, [noise(1, 1, 3, 3)])
    wrong, lacking = plain.rows("replay", tmp_path, *flags_of("onnxruntime-cuda"), code=1)
    assert (
        wrong["verdict"] == "wrong" and "stand-ins computed cudnnPoolingForward" in wrong["message"]
    )
    assert lacking["verdict"] == "unsupported" and "cannot simulate cudnn" in lacking["message"]


def test_a_faulty_kernel_gives_what_it_gave_on_a_real_gpu(plain, tmp_path):
    """The input and the wrong output are those of microsoft/onnxruntime#29637."""
    graph = """(float[1,1,9] x) => (float[1,1,9] y) {
        y = MaxPool<kernel_shape = [2], pads = [1, 1], dilations = [2]>(x) }"""
    case = write_case(tmp_path / "in", graph, [floats([[[1, 9, 2, 8, 3, 7, 4, 6, 5]]])])
    flags = [*flags_of("onnxruntime-cuda"), "--time", "0.001ms", "--out", tmp_path / "out"]
    plain.row("shrink", case, *flags, code=1)
    actual = read_tensor(tmp_path / "out/test_data_set_0/actual_0.pb")
    assert actual.ravel().tolist() == [1, 2, 9, 3, 8, 4, 7, 5, 6]


def test_flash_attention_may_branch_on_the_unwritten_rows_of_its_tile(plain, tmp_path):
    graph = """(float16[1,1,8] x) => (float16[1,1,8] y) {
        y = com.microsoft.MultiHeadAttention<num_heads = 1>(x, x, x) }"""
    case = write_case(tmp_path, graph, [noise(1, 1, 8).astype(np.float16)])
    plain.row("replay", case, *flags_of("onnxruntime-cuda"), code=0)


@pytest.mark.parametrize("name", ["ggml-cuda", "onnxruntime-cuda"])
def test_the_kept_findings_of_the_simulator_fail_as_they_did(plain, name):
    kept = {
        path.parent: json.loads(path.read_text())
        for path in (ROOT / "corpus" / name).glob("*/finding.json")
    }
    kept = {folder: one for folder, one in kept.items() if one["verdict"] == "unsafe"}
    rows = plain.rows("replay", *kept, *flags_of(name), code=1)
    assert len(rows) >= 5 and {row["verdict"] for row in rows} == {"unsafe"}
