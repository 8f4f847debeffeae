"""`compare`, and the tools that rewrite models as a target."""

import json
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from cases import deep_model, floats, noise, parse, save

HEAD = "(float[4,3] x) => (float[4,3] y)"


def compare(opsieve, folder, before, after, *flags, code=None):
    paths = save(folder, before, "before.onnx"), save(folder, after, "after.onnx")
    return opsieve.row("compare", *paths, *flags, code=code)


def node_of(model, result):
    return next(node for node in model.graph.node if node.output[0] == result)


def fused_and_renamed(model):
    """Each MatMul and its Add become a Gemm, and no inner value keeps its name."""
    for product in [node for node in model.graph.node if node.op_type == "MatMul"]:
        bias = node_of(model, "b" + product.output[0][1:])
        bias.op_type = "Gemm"
        bias.input[:] = [*product.input, bias.input[1]]
        model.graph.node.remove(product)
    inner = [node.output[0] for node in model.graph.node[:-1]]
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = [f"v{inner.index(name)}" if name in inner else name for name in names]
    return model


def test_a_sound_rewrite_passes_with_no_tolerance(opsieve, tmp_path):
    row = compare(opsieve, tmp_path, deep_model(), fused_and_renamed(deep_model()), code=0)
    assert (row["verdict"], row["tight"]) == ("pass", row["elements"])


@pytest.mark.parametrize("factor", [1.0005, 2])
def test_the_parting_is_found_by_value_and_cut_out(opsieve, tmp_path, factor):
    after = deep_model()
    (weights,) = (item for item in after.graph.initializer if item.name == "w5")
    weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights) * floats(factor), "w5"))
    out = tmp_path / "bug"
    row = compare(opsieve, tmp_path, deep_model(), fused_and_renamed(after), "--out", out, code=1)
    assert row["message"].startswith(("the models part at p5", "the models part at b5"))
    pieces = [onnx.load(out / name) for name in ("model.onnx", "after.onnx")]
    assert all(len(piece.graph.node) <= 2 for piece in pieces)
    inputs = ("--inputs", out / "test_data_set_0/input_0.pb")
    again = opsieve.row("compare", out / "model.onnx", out / "after.onnx", *inputs, code=1)
    assert again["verdict"] == json.loads((out / "finding.json").read_text())["verdict"] == "wrong"


@pytest.mark.parametrize(
    "after, verdict, words",
    [
        (f"{HEAD} {{ z = Constant<value_float = 0.0>() y = Max(x, z) }}", "pass", ""),
        (f"{HEAD} {{ y = Abs(x) }}", "wrong", "the models part at y"),
        (f"{HEAD} {{ r = Relu(x) y = Transpose(r) }}", "wrong", "y is float32[3,4]"),
        ("(float[4,3] x) => (float[4,3] z) { z = Relu(x) }", "rejected", "another output, z"),
        ("(float[4,3] x, float b) => (float[4,3] y) { y = Relu(x) }", "rejected", "another input"),
        (f"{HEAD} {{ y = Relu(missing) }}", "rejected", "is not valid"),
        (f"{HEAD} {{ y = Frobnicate(x) }}", "unsupported", "Frobnicate"),
    ],
)
def test_each_verdict(opsieve, tmp_path, after, verdict, words):
    row = compare(opsieve, tmp_path, f"{HEAD} {{ y = Relu(x) }}", after)
    assert row["verdict"] == verdict and words in row["message"]


def test_a_file_that_is_missing_is_the_users_fault_and_garbage_is_the_tools(opsieve, tmp_path):
    before = save(tmp_path, f"{HEAD} {{ y = Relu(x) }}")
    done = opsieve("compare", before, tmp_path / "none.onnx")
    assert done.returncode == 2 and "none.onnx" in done.stderr
    (tmp_path / "bad.onnx").write_bytes(b"\x0f" * 9)
    assert opsieve.row("compare", before, tmp_path / "bad.onnx", code=1)["verdict"] == "rejected"


def test_the_optimizers_public_bugs_are_found(opsieve, shared_cases):
    said = {
        case.name: opsieve.row("compare", case / "model.onnx", case / "after.onnx")["verdict"]
        for case in shared_cases.glob("wide/opt-*")
    }
    assert said.pop("opt-sequence-uneven-split") in ("unsupported", "wrong")
    assert len(said) == 5 and set(said.values()) <= {"wrong", "rejected"}


def test_a_float16_form_passes_only_where_that_is_meant(opsieve, tmp_path):
    pair = deep_model(rows=16), deep_model(rows=16, dtype=np.float16)
    row = compare(opsieve, tmp_path, *pair, code=1)
    assert row["verdict"] == "rejected" and "--precision" in row["message"]
    row = compare(opsieve, tmp_path, *pair, "--precision", "fp16", code=0)
    assert row["tight"] > 0.9 * row["elements"]
    node_of(pair[1], "t4").op_type = "Sigmoid"
    row = compare(opsieve, tmp_path, *pair, "--precision", "fp16", code=1)
    assert row["verdict"] == "wrong" and row["message"].startswith("the models part at t4")


def test_an_overflow_names_the_nodes_to_keep_wide(opsieve, tmp_path):
    def model(kind, first="", last="y = Div(x, root)"):
        return (
            f"({kind}[4,3] x) => ({kind}[4,3] y) {{ {first or 'square = Mul(x, x)'}"
            f" root = Sqrt(square) {last} }}"
        )

    flags = ("--precision", "fp16", "--val-range", "[300,400]")
    row = compare(opsieve, tmp_path, model("float"), model("float16"), *flags, code=1)
    assert row["verdict"] == "overflow"
    assert row["message"].endswith("Keep in float32: Mul (square), Sqrt (root)")
    kept = model(
        "float16",
        "wide = Cast<to = 1>(x) square = Mul(wide, wide)",
        "narrow = Cast<to = 10>(root) y = Div(x, narrow)",
    )
    assert compare(opsieve, tmp_path, model("float"), kept, *flags, code=0)["verdict"] == "pass"


def test_a_quantized_model_gets_its_errors_by_layer(opsieve, tmp_path):
    after = deep_model(layers=4, rows=16)
    for layer, step in enumerate([0.04, 0.04, 1, 0.04]):
        product = node_of(after, f"p{layer}")
        place = list(after.graph.node).index(product)
        names = [f"{word}{layer}" for word in ("step", "q", "dq")]
        after.graph.initializer.append(numpy_helper.from_array(floats(step), names[0]))
        quantize = helper.make_node("QuantizeLinear", [product.input[0], names[0], "z"], names[1:2])
        restore = helper.make_node("DequantizeLinear", [names[1], names[0], "z"], names[2:])
        product.input[0] = names[2]
        after.graph.node.insert(place, restore)
        after.graph.node.insert(place, quantize)
    after.graph.initializer.append(numpy_helper.from_array(np.int8(0), "z"))
    row = compare(opsieve, tmp_path, deep_model(layers=4, rows=16), after, code=3)
    assert row["verdict"] == "undecided" and "The error jumps at p2 " in row["message"]
    assert [layer["name"] for layer in row["layers"] if layer["jumps"]] == ["p2"]
    assert {"p0", "p1", "p3", "h4"} < {layer["name"] for layer in row["layers"]}


def test_a_tool_that_changes_nothing_has_no_finding(opsieve, tmp_path):
    flags = ("--cases", 150, "--seed", 1, "--out", tmp_path)
    summary = opsieve.row("fuzz", "--target", "transform:cp {in} {out}", *flags, code=0)
    assert summary["verdicts"]["pass"] > 140 and not summary["findings"]


@pytest.mark.long
def test_a_wrong_tool_leaves_a_finding_that_needs_only_the_tool(plain, tmp_path):
    tool = "LC_ALL=C sed s/Relu/Tanh/ {in} > {out}"
    flags = ("--ops", "Relu,Add", "--dtypes", "float32", "--seed", 1, "--max-findings", 1)
    summary = plain.row("fuzz", "--target", f"transform:{tool}", *flags, "--out", tmp_path, code=1)
    (finding,) = summary["findings"]
    assert finding["ops"] == ["Relu"] and finding["explanation"].startswith("equals Tanh")
    folder = tmp_path / finding["dir"]
    assert onnx.load(folder / "after.onnx").graph.node[0].op_type == "Tanh"
    codes = [
        subprocess.run(
            [sys.executable, folder / "repro.py", *words], capture_output=True
        ).returncode
        for words in ([tool], [tool.replace("Tanh", "Cosh")], ["cp {in} {out}"], [])
    ]
    assert codes == [1, 1, 0, 2]


@pytest.mark.parametrize(
    "tool, verdict, words",
    [
        ("echo {in} {out} no good; exit 4", "rejected", "no good"),
        ("true {in} {out}", "rejected", "wrote no model"),
        ("head -c 20 {in} > {out}", "rejected", "is not valid"),
        ("true {in} {out}; kill -SEGV $$", "crash", "signal 11"),
        ("true {in} {out}; sleep 60", "timeout", ""),
    ],
)
def test_a_tool_that_fails(plain, tmp_path, tool, verdict, words):
    model = save(tmp_path, f"{HEAD} {{ y = Relu(x) }}")
    waits = ("--timeout", "0.3s", "--build-timeout", "0.3s") if verdict == "timeout" else ()
    row = plain.row("replay", model, "--target", f"transform:{tool}", *waits, code=1)
    assert row["verdict"] == verdict and words in row["message"]


@pytest.mark.parametrize(
    "words, code, said",
    [
        (["transform:polish"], 2, "expected onnxscript"),
        (["transform:no-such-program {in} {out}"], 3, "no-such-program"),
        (["transform:onnxslim", "--set", f"python={sys.executable}"], 3, "onnxslim"),
        (["transform:version-converter", "--set", f"python={sys.executable}"], 2, "opset=N"),
    ],
)
def test_a_tool_that_cannot_start(plain, tmp_path, words, code, said):
    done = plain("replay", save(tmp_path, f"{HEAD} {{ y = Relu(x) }}"), "--target", *words)
    assert done.returncode == code and said in done.stderr


def test_the_version_converter_is_a_named_tool(plain, tmp_path):
    model = parse(f"{HEAD} {{ m = ReduceMax<axes = [1]>(x) y = Mul(m, w) }}", 13, w=noise(3))
    settings = ("--set", f"python={sys.executable}", "--set", "opset=18")
    tool = ("--target", "transform:version-converter", *settings)
    assert plain.row("replay", save(tmp_path, model), *tool, code=0)["tight"] == 12
