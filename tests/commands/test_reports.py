"""Deep models, explanations, and what a finding says."""

import os
import subprocess
import sys

import numpy as np
import pytest
from ml_dtypes import bfloat16

from cases import FAULTS, ROOT, floats, noise, parse, scripted, write_case

CLIP_FAULT = ["--target", "sim", "--inject", "clip-after-matmul-add"]


def deep_model(layers, clip_at=None, in_branch=False, width=32):
    lines, weights = [], {"low": floats(0), "high": floats(0.5)}
    for n in range(layers):
        weights |= {
            f"weight{n}": noise(width, width, seed=n) * floats(1.5 / width**0.5),
            f"bias{n}": noise(width, seed=n) / 10,
        }
        last = f"Clip(sum{n}, low, high)" if n == clip_at else f"Tanh(sum{n})"
        layer = f"product{n} = MatMul(h{n}, weight{n})\n sum{n} = Add(product{n}, bias{n})\n"
        if n == clip_at and in_branch:
            shape = f"float[2,{width}]"
            lines.append(
                f"h{n + 1} = If(flag) <then_branch = t () => ({shape} inner) {{ {layer} inner "
                f"= {last} }}, else_branch = e () => ({shape} other) {{ other = Neg(h{n}) }}>"
            )
            weights["flag"] = np.array(True)
        else:
            lines.append(f"{layer} h{n + 1} = {last}")
    return parse(
        f"(float[2,{width}] h0) => (float[2,{width}] h{layers}) {{ {chr(10).join(lines)} }}",
        **weights,
    )


def deep_case(folder, *arguments, **options):
    return write_case(folder / "case", deep_model(*arguments, **options), [noise(2, 32)])


def test_a_deep_model_is_tight_node_by_node(opsieve, tmp_path):
    row = opsieve.row(
        "replay", deep_case(tmp_path, 50), "--target", "sim", "--min-tight", 0.95, code=0
    )
    assert row["pieces"] == {"nodes": 150, "judged": 150, "tight": 150, "not_judged": ""}


@pytest.mark.parametrize("in_branch", [False, True])
def test_a_wrong_fusion_in_layer_30_of_50_is_found_and_cut_out(opsieve, tmp_path, in_branch):
    case = deep_case(tmp_path, 50, clip_at=29, in_branch=in_branch)
    opsieve.row("replay", case, "--target", "sim", code=0)
    row = opsieve.row("replay", case, *CLIP_FAULT, code=1)
    assert "h30" in row["message"] and "equals Clip without its max" in row["explanation"]
    finding = opsieve.row("shrink", case, *CLIP_FAULT, "--out", tmp_path / "out", code=1)
    assert finding["ops"] == ["MatMul", "Add", "Clip"] and finding["input_elements"] <= 16


@pytest.mark.parametrize("settings", [{}, {"fused": 1}], ids=["always", "only while hidden"])
def test_a_small_planted_error_is_found_and_its_node_named(plain, tmp_path, settings):
    row = plain.row(
        "replay",
        deep_case(tmp_path, 16),
        *scripted(at="product9", factor=1.001, **settings),
        code=1,
    )
    assert row["verdict"] == "wrong" and "MatMul (product9)" in row["message"]


def test_shrinking_leaves_none_of_the_models_names_or_values(plain, tmp_path):
    finding = plain.row(
        "shrink", deep_case(tmp_path, 10, clip_at=5), *CLIP_FAULT, "--out", tmp_path / "out", code=1
    )
    assert finding["original"] == {"names": False, "values": False, "tensors": ""}
    for file in (tmp_path / "out").rglob("*.*"):
        assert b"weight" not in file.read_bytes().replace(bytes(tmp_path), b"")


def test_shrinking_says_when_names_or_values_remain(plain, tmp_path):
    case = write_case(
        tmp_path / "case", "(float[4] x) => (float[4] secret) { secret = Tanh(x) }", [noise(4)]
    )
    finding = plain.row(
        "shrink",
        case,
        *scripted(at="secret", factor=2),
        "--time",
        "0.001ms",
        "--out",
        tmp_path / "out",
        code=1,
    )
    assert finding["original"] == {"names": True, "values": True, "tensors": "x"}


@pytest.mark.parametrize(
    "name, words",
    [
        ("clip-after-matmul-add", "equals Clip without its max"),
        ("group-norm-channel-axis", "equals GroupNormalization with num_groups=1, not 32"),
        ("group-norm-one-group", "equals GroupNormalization with num_groups=8, not 1"),
        ("if-transpose-resize", "wrong only in batch rows after the first"),
        ("instance-norm-batch", "wrong only in run 1 of 2"),
    ],
)
def test_the_incidents_outputs_are_explained(opsieve, shared_cases, name, words):
    assert opsieve.row("check", shared_cases / "incidents/wrong" / name, code=1)[
        "explanation"
    ].startswith(words)


@pytest.mark.parametrize(
    "fault, words",
    list(
        zip(
            FAULTS,
            [
                "equals Clip without its max; passes with optimizations off",
                "with num_groups=1, not 2",
                "with num_groups=2, not 1",
                "with static shapes",
                "passes with batch 1",
            ],
            strict=True,
        )
    ),
)
def test_the_injected_incidents_are_explained(opsieve, fault, words):
    assert (
        words
        in opsieve.row(
            "replay", ROOT / "corpus" / fault, "--target", "sim", "--inject", fault, code=1
        )["explanation"]
    )


X, Z = noise(4, 4), noise(4, 4, seed=1)


@pytest.mark.parametrize(
    "body, output, explanation",
    [
        ("y = Sub(x, z)", Z - X, "equals Sub with its inputs 0 and 1 swapped"),
        ("y = MatMul(x, z)", X @ Z.T, "equals MatMul with axes 0 and 1 of its B swapped"),
        ("y = Max(x, z)", np.minimum(X, Z), "equals Min in place of Max"),
        ("y = Gemm<alpha=2.0>(x, z)", X @ Z, "equals Gemm with its alpha ignored"),
        ("t = Tanh(x)\n y = Mul(t, z)", X * Z, "equals the graph with Tanh skipped"),
        ("y = Add(x, z)", (X + Z) * floats(1.001), "equals the right result times 1.001"),
        (
            "y = Add(x, z)",
            X + Z + floats([0, 0, 0, 1]) * noise(4, 4, seed=2),
            "wrong only in the last column",
        ),
        ("y = Add(x, z)", noise(4, 4, seed=2), ""),
    ],
)
def test_a_wrong_output_is_explained_or_nothing_is_said(
    opsieve, tmp_path, body, output, explanation
):
    case = write_case(
        tmp_path, f"(float[4,4] x, float[4,4] z) => (float[4,4] y) {{ {body} }}", ([X, Z], [output])
    )
    assert opsieve.row("check", case, code=1)["explanation"] == explanation


@pytest.mark.parametrize("steps, is_named", [(0, True), (1, False)])
def test_a_result_that_is_cut_short_to_16_bits_is_named(opsieve, tmp_path, steps, is_named):
    x = X.astype(bfloat16)
    high_bits = ((x.astype(np.float32) ** 2).view(np.uint32) >> 16).astype(np.uint16)
    model = "(bfloat16[4,4] x) => (bfloat16[4,4] y) { y = Mul(x, x) }"
    case = write_case(tmp_path, model, ([x], [(high_bits - steps).view(bfloat16)]))
    assert ("toward zero" in opsieve.row("check", case, code=1)["explanation"]) == is_named


def test_show_prints_the_report_and_the_repro_fails(plain, tmp_path):
    plain.row(
        "shrink", ROOT / "corpus/clip-after-matmul-add", *CLIP_FAULT, "--out", tmp_path, code=1
    )
    report = (tmp_path / "report.md").read_text()
    assert plain("show", tmp_path).stdout == report
    for words in (
        "# Wrong result: MatMul, Add, Clip",
        "equals Clip without its max",
        "allowed error",
        "onnx__Clip.html",
        "--inject clip-after",
        "= MatMul(",
    ):
        assert words in report
    assert (
        subprocess.run(
            [sys.executable, tmp_path / "repro.py"], env=os.environ | {"OPSIEVE": str(plain.path)}
        ).returncode
        == 1
    )


def test_a_report_links_a_runtimes_operator_to_that_runtimes_documents(plain, tmp_path):
    flags = ("--target", "sim", "--inject", "nbits-last-block", "--ops", "MatMulNBits")
    plain.row("fuzz", *flags, "--seed", 1, "--max-findings", 1, "--out", tmp_path, code=1)
    (report,) = tmp_path.glob("findings/*/report.md")
    assert "ContribOperators.md#com.microsoft.MatMulNBits)" in report.read_text()


def test_a_models_names_stay_text(plain, tmp_path):
    name = '"""\'); touch ran #\n# <b>`$(touch ran)`\x1b[2J'
    model = parse("(float[4] x) => (float[4] y) { y = Tanh(x) }")
    model.graph.output[0].name = model.graph.node[0].output[0] = name
    case = write_case(tmp_path / "case", model, [noise(4)])
    flags = scripted(at="touch ran", factor=2)
    done = plain("shrink", case, *flags, "--time", "0.001ms", "--out", tmp_path / "out")
    report = (tmp_path / "out/report.md").read_text()
    assert "\x1b" not in done.stdout + report
    assert (
        all(line.startswith("    ") for line in report.splitlines() if "touch ran" in line)
        and "<b>" in report
    )
    script = [sys.executable, "repro.py", flags[1].removeprefix("exec:")]
    assert (
        "expected"
        in subprocess.run(script, cwd=tmp_path / "out", capture_output=True, text=True).stdout
    )
    assert not list(tmp_path.rglob("ran"))
