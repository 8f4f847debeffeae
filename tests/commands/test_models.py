"""Bare models, and the files and flags that feed them."""

import base64
import io
import json
import os

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from cases import floats, noise, parse, save

SUB = "(float[n,3] a, float[n,3] b) => (float[n,3] y) { d = Sub(a, b)\n y = Relu(d) }"
A, B = noise(2, 3), noise(2, 3, seed=1)
Y = np.maximum(A - B, 0)


def polygraphy_array(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return {"array": base64.b64encode(stream.getvalue()).decode(), "polygraphy_class": "ndarray"}


def write_results(path, **runners):
    def iteration(arrays):
        return {"outputs": {name: {"values": polygraphy_array(x)} for name, x in arrays.items()}}

    path.write_text(
        json.dumps({"lst": [[name, list(map(iteration, runs))] for name, runs in runners.items()]})
    )
    return path


def write_inputs(folder, kind):
    if kind in ("savez", "savez_compressed"):
        getattr(np, kind)(folder / "in.npz", b=np.asfortranarray(B), a=A.astype(">f4"))
        return [folder / "in.npz"]
    if kind == "json":
        text = json.dumps([{"b": polygraphy_array(B), "a": polygraphy_array(A)}], indent=1)
        (folder / "in.json").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        return [folder / "in.json"]
    if kind == "pb":
        for name, array in (("a", A), ("b", B)):
            onnx.save_tensor(numpy_helper.from_array(array, name), folder / f"{name}{name}.pb")
        return [folder / "bb.pb", folder / "aa.pb"]
    np.save(folder / "first.npy", np.asfortranarray(A.astype(">f4")))
    np.save(folder / "b.npy", B)
    return (
        [folder / "b.npy", f"a={folder}/first.npy"]
        if kind == "named"
        else [folder / "first.npy", folder / "b.npy"]
    )


@pytest.mark.parametrize("kind", ["savez", "savez_compressed", "json", "pb", "named", "ordered"])
def test_inputs_and_outputs_read_from_every_format(opsieve, tmp_path, kind):
    inputs = [word for file in write_inputs(tmp_path, kind) for word in ("--inputs", file)]
    for array, code in ((Y, 0), (Y + 1, 1)):
        np.save(tmp_path / "out.npy", array)
        opsieve.row(
            "check", save(tmp_path, SUB), *inputs, "--outputs", tmp_path / "out.npy", code=code
        )


@pytest.mark.parametrize("kind", ["savez_compressed", "json", "ordered"])
def test_a_truncated_file_is_named(opsieve, tmp_path, kind):
    file = write_inputs(tmp_path, kind)[0]
    file.write_bytes(file.read_bytes()[:-9])
    done = opsieve("replay", save(tmp_path, SUB), "--inputs", file)
    assert done.returncode == 2 and file.name in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "arrays, words",
    [
        ({"a": A.astype(np.float64)}, "has the type float64"),
        ({"c": A}, 'no input "c"'),
        ({"a": A.T}, "wrong size"),
        ({"a": np.array(["text"])}, "not a plain number"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(opsieve, tmp_path, arrays, words):
    np.savez(tmp_path / "in.npz", **arrays)
    done = opsieve("replay", save(tmp_path, SUB), "--inputs", tmp_path / "in.npz")
    assert done.returncode == 2 and "in.npz" in done.stderr and words in done.stderr


def test_outputs_need_their_inputs(opsieve, tmp_path):
    np.save(tmp_path / "out.npy", Y)
    done = opsieve("check", save(tmp_path, SUB), "--outputs", tmp_path / "out.npy")
    assert done.returncode == 2 and "--inputs" in done.stderr


def test_each_runner_iteration_and_intermediate_is_judged(opsieve, tmp_path):
    (tmp_path / "in.json").write_text(
        json.dumps(
            [{"a": polygraphy_array(a), "b": polygraphy_array(b)} for a, b in ((A, B), (B, A))]
        )
    )
    right = [{"d": A - B, "y": Y}, {"d": B - A, "y": np.maximum(B - A, 0)}]
    # Relu hides this error from the output.
    hidden = [right[0], right[1] | {"d": np.where(B < A, 2 * (B - A), B - A)}]
    results = write_results(tmp_path / "out.json", good=right, bad=hidden)
    good, bad = opsieve.rows(
        "check", save(tmp_path, SUB), "--inputs", tmp_path / "in.json", "--outputs", results, code=1
    )
    assert (good["runner"], good["verdict"], bad["runner"], bad["verdict"]) == (
        "good",
        "pass",
        "bad",
        "wrong",
    )
    assert bad["message"].startswith("at Sub (d): in run 1")


def test_nothing_is_tight_after_a_node_that_only_wider_bounds_excuse(opsieve, tmp_path):
    a, b = floats([1e8, 1e8, 1e8, 1]), floats([1, 1, 1, 1])
    np.savez(tmp_path / "in.npz", a=a, b=b)
    model = save(
        tmp_path, "(float[4] a, float[4] b) => (float[4] y) { s = Add(a, b) y = Sub(s, a) }"
    )

    def pieces(y):
        np.savez(tmp_path / "out.npz", s=a + b, y=y)
        files = ("--inputs", tmp_path / "in.npz", "--outputs", tmp_path / "out.npz")
        return opsieve.row("check", model, *files, code=0)["pieces"]

    rounded, merged = pieces(a + b - a), pieces(b)
    assert rounded["tight"] == 2 and "excused" not in rounded
    assert (merged["tight"], merged["excused"]) == (1, "Sub")


def shapes_of(opsieve, *words):
    return [
        [item["shape"] for item in run["inputs"]]
        for run in opsieve.row("show", *words, code=0)["runs"]
    ]


@pytest.mark.parametrize(
    "words",
    [
        ["in/x:0:[4,3]", "b:[4,3]"],
        ["in/x:0:4x3,b:4X3"],
        ["'in/x:0':4x3"],
        ["in/x:0:[4, 3], b:[ 4,3 ]"],
        ["in/x:0:[4,", "3]"],
        ["b:4x3"],
    ],
)
def test_shapes_read_as_other_tools_write_them(opsieve, tmp_path, words):
    model = parse(SUB)
    model.graph.input[0].name = model.graph.node[0].input[0] = "in/x:0"
    assert shapes_of(opsieve, "--shapes", *words, save(tmp_path, model)) == [[[4, 3], [4, 3]]]


@pytest.mark.parametrize(
    "shapes, words",
    [
        ("a:4x2", "wrong size"),
        ("z:4x3", 'no input "z"'),
        ("a:[4,3", "expected NAME"),
        ("a:1.5x3", "whole"),
        ("a:999999999999x3", "memory limit"),
    ],
)
def test_shapes_that_do_not_fit_are_refused(opsieve, tmp_path, shapes, words):
    done = opsieve("replay", save(tmp_path, SUB), "--shapes", shapes)
    assert done.returncode == 2 and words in done.stderr


def test_a_profile_is_run_at_its_points_with_shape_inputs_by_value(opsieve, tmp_path):
    model = save(tmp_path, "(float[n] x, int64[2] size) => (float[p,q] y) { y = Reshape(x, size) }")
    flags = [
        "--min-shapes",
        "x:2,size:1x2",
        "--opt-shapes",
        "x:[6]",
        "size:[2,3]",
        "--max-shapes",
        "x:12,size:3x4",
    ]
    assert [run[0] for run in shapes_of(opsieve, model, *flags)] == [[6], [2], [12]]
    assert opsieve.row("replay", model, *flags, code=0)["elements"] == 20
    assert "holds a shape" in opsieve("replay", model).stderr


def test_made_up_values_keep_to_their_ranges_and_indices_to_their_table(opsieve, tmp_path):
    graph = (
        "(int32[400] ids, float[400,2] x) => (float[400,2] y) { wide = "
        "Cast<to=7>(ids)\n rows = Gather(table, wide)\n y = Add(rows, x) }"
    )
    model = save(tmp_path, parse(graph, table=noise(7, 2)))
    ids, x = opsieve.row("show", model, "--val-range", "[-10,10]")["runs"][0]["inputs"]
    flags = ["--val-range", "0,1", "--seed"]
    assert (ids["min"], ids["max"]) == (0, 6) and -10 <= x["min"] < -9 and 9 < x["max"] <= 10
    assert (
        opsieve.row("show", model, *flags, 1)
        == opsieve.row("show", model, *flags, 1)
        != opsieve.row("show", model, *flags, 2)
    )
    opsieve.row("replay", model, code=0)


@pytest.fixture
def external(tmp_path):
    (tmp_path / "home").mkdir()
    model = parse(
        "(float[2,3] x) => (float[2,3] y) { m = MatMul(x, w)\n y = Add(m, b) }",
        w=noise(3, 3),
        b=noise(3),
    )
    model.graph.input.append(onnx.helper.make_tensor_value_info("b", 1, [3]))
    np.save(tmp_path / "x.npy", A)
    np.save(tmp_path / "y.npy", A @ noise(3, 3) + noise(3))
    return save(
        tmp_path / "home", model, save_as_external_data=True, location="weights", size_threshold=0
    )


def test_an_initializers_value_can_be_given(opsieve, external, tmp_path):
    np.savez(tmp_path / "in.npz", x=A, b=noise(3) + 1)
    flags = ["--inputs", tmp_path / "in.npz", "--outputs", tmp_path / "y.npy"]
    opsieve.row("check", external, *flags, code=1)
    np.save(tmp_path / "y.npy", A @ noise(3, 3) + (noise(3) + 1))
    opsieve.row("check", external, *flags, code=0)


def test_external_data_is_read(opsieve, external, tmp_path):
    opsieve.row(
        "check", external, "--inputs", tmp_path / "x.npy", "--outputs", tmp_path / "y.npy", code=0
    )
    os.truncate(external.parent / "weights", 40)
    done = opsieve("replay", external)
    assert done.returncode == 2 and "weights: truncated" in done.stderr


@pytest.mark.parametrize("location", ["../weights", "ABSOLUTE", "link"])
def test_external_data_outside_the_folder_is_refused(opsieve, external, tmp_path, location):
    (external.parent / "weights").rename(tmp_path / "weights")
    (external.parent / "link").symlink_to(tmp_path / "weights")
    model = onnx.load(external, load_external_data=False)
    for tensor in model.graph.initializer:
        tensor.external_data[0].value = location.replace("ABSOLUTE", str(tmp_path / "weights"))
    external.write_bytes(model.SerializeToString())
    done = opsieve("replay", external)
    assert done.returncode == 2 and "outside the model's folder" in done.stderr


FUNCTIONS = """<ir_version: 10, opset_import: ["": 21, "own": 1]>
g (float[2,3] x) => (float[2,3] y) { t = own.Twice<slope = 0.5>(x)\n y = own.Leak(t) }
<domain: "own", opset_import: ["": 21, "own": 1]>
Twice <slope> (p) => (q) { t = own.Leak<slope: float = @slope>(p)\n q = %s }
<domain: "own", opset_import: ["": 21]>
Leak <slope: float = 0.25> (p) => (q) { q = LeakyRelu<alpha: float = @slope>(p) }"""


def test_local_functions_are_inlined(opsieve, tmp_path):
    np.save(tmp_path / "x.npy", A)
    np.save(tmp_path / "y.npy", np.where(A < 0, A / 4, 2 * A))
    model = save(tmp_path, onnx.parser.parse_model(FUNCTIONS % "Add(t, t)"))
    opsieve.row(
        "check", model, "--inputs", tmp_path / "x.npy", "--outputs", tmp_path / "y.npy", code=0
    )
    done = opsieve("replay", save(tmp_path, onnx.parser.parse_model(FUNCTIONS % "own.Twice(t)")))
    assert done.returncode == 2 and "calls itself" in done.stderr


def test_the_rest_is_judged_beside_an_operator_that_nobody_has(opsieve, tmp_path):
    graph = (
        "(float[2,4] x) => (float[2,4] y) { m = MatMul(x, w)\n a = Add(m, b)\n c = "
        "Clip(a, low, high)\n y = own.Relu(c) }"
    )
    model = parse(graph, w=noise(4, 4), b=floats([5] * 4), low=floats(0), high=floats(0.1))
    model.opset_import.add(domain="own", version=1)
    row = opsieve.row("replay", save(tmp_path, model), code=3)
    assert (
        row["verdict"] == "unsupported"
        and "own.Relu" in row["message"]
        and "3 nodes" in row["message"]
    )
    row = opsieve.row("replay", save(tmp_path, model), "--inject", "clip-after-matmul-add", code=1)
    assert row["property"] == "clip-bounds" and row["pieces"]["not_judged"] == "own.Relu"


def test_overflow_names_the_first_node_and_those_to_keep(opsieve, tmp_path):
    model = save(
        tmp_path,
        (
            "(float[4] x) => (float[4] y) { t = Relu(x)\n square = Mul(t, t)\n root = "
            "Sqrt(square)\n y = Neg(root) }"
        ),
    )
    x = floats([1, 2, 300, 4])
    np.save(tmp_path / "x.npy", x)
    flags = ["--inputs", tmp_path / "x.npy", "--outputs", tmp_path / "y.npy", "--precision", "fp16"]
    np.save(tmp_path / "y.npy", floats([-1, -2, -np.inf, -4]))
    row = opsieve.row("check", model, *flags, code=1)
    assert row["verdict"] == "overflow" and row["message"].startswith(
        "Mul (square) reaches 90000, past float16's 65504"
    )
    assert row["message"].endswith("Keep in float32: Mul (square), Sqrt (root)")
    np.save(tmp_path / "y.npy", -x)
    opsieve.row("check", model, *flags, code=0)
    np.save(tmp_path / "y.npy", floats([np.nan, -2, -300, -4]))
    assert opsieve.row("check", model, *flags)["verdict"] == "wrong"
