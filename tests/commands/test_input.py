"""Bad input is refused in one line; ordinary input reads right however it was saved."""

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from cases import floats, noise, parse, write_case

RELU = "(float[2] x) => (float[2] y) { y = Relu(x) }"
DYNAMIC = "(float[n] x) => (float[n] y) { y = Relu(x) }"
RUN = ([floats([1, -1])], [floats([1, 0])])
PROFILE = {"x": {"min": [1], "opt": [2], "max": [4]}}


def assert_refused(done, *words):
    lines = (done.stdout + done.stderr).splitlines()
    assert (done.returncode, len(lines)) == (2, 1), lines
    for word in words:
        assert str(word) in lines[0]


def nested_ifs(depth):
    body = "y0 = Relu(x)"
    for level in range(depth):
        other = f"b () => (float[2] z{level}) {{ z{level} = Identity(x) }}"
        inner = f"a () => (float[2] y{level}) {{ {body} }}"
        body = f"y{level + 1} = If(c) <then_branch = {inner}, else_branch = {other}>"
    return parse(f"(float[2] x) => (float[2] y{depth}) {{ {body} }}", c=np.array(True))


def body(text, **initializers):
    return parse(f"(float[2] x) => (float[2] y) {{ {text} }}", **initializers)


BAD_MODELS = {
    "cyclic": body("a = Add(x, y) y = Relu(a)"),
    "must have one type": body("y = Add(x, i)", i=np.array([1, 2])),
    "declared as float32": body("y = Cast<to = 7>(x)"),
    "nothing defines it": body("y = Relu(ghost)"),
    "defined twice": body("y = Relu(x) y = Tanh(x)"),
    "do not broadcast": body("y = Add(x, w)", w=noise(3)),
    "no attribute alpha": body("y = Relu<alpha = 1.0>(x)"),
    "lacks its input B": body("y = Add(x)"),
    "out of range": body("y = Softmax<axis = 3>(x)"),
    "cannot be": body('y = Resize<mode = "sinc">(x, , s)', s=floats([1])),
    "rank 9": body("y = Add(x, w)", w=noise(*[1] * 9)),
}


@pytest.mark.parametrize("cause", BAD_MODELS)
def test_a_bad_model_is_named(opsieve, tmp_path, cause):
    write_case(tmp_path, BAD_MODELS[cause], RUN)
    for command in ("check", "replay", "show"):
        assert_refused(opsieve(command, tmp_path), tmp_path / "model.onnx", cause)


def test_a_result_past_the_memory_limit_is_refused(opsieve, tmp_path):
    model = parse("(float[2] x) => (float[n] y) { y = Resize(x, , , s) }", s=np.array([2**40]))
    assert_refused(opsieve("check", write_case(tmp_path, model, RUN)), tmp_path, "memory limit")


def test_a_file_past_a_limit_is_refused_unread(opsieve, tmp_path):
    with (write_case(tmp_path, RELU, RUN) / "model.onnx").open("ab") as model:
        model.truncate(2**31)
        assert_refused(opsieve("check", tmp_path), "model.onnx", "2 GiB")
        model.truncate(2**30)
        assert_refused(opsieve("check", tmp_path, "--memory", "64M"), "model.onnx", "memory limit")


def test_subgraphs_nest_32_deep(opsieve, tmp_path):
    write_case(tmp_path, nested_ifs(31), RUN)
    assert opsieve.row("replay", tmp_path, "--target", "sim")["verdict"] == "pass"

    def field(number, payload):
        size, varint = len(payload), b""
        while size > 127:
            varint, size = varint + bytes([size & 127 | 128]), size >> 7
        return bytes([number << 3 | 2]) + varint + bytes([size]) + payload

    graph = b""
    for _ in range(3000):
        graph = field(1, field(4, b"If") + field(5, field(6, graph) + b"\xa0\x01\x05"))
    (tmp_path / "model.onnx").write_bytes(field(7, graph) + field(8, b"\x10\x15"))
    assert_refused(opsieve("check", tmp_path), "model.onnx", "limit of 32")


@pytest.mark.parametrize(
    "file", ["model.onnx", "test_data_set_0/input_0.pb", "test_data_set_0/output_0.pb"]
)
def test_a_truncated_or_missing_file_is_named(opsieve, tmp_path, file):
    path = write_case(tmp_path, RELU, RUN) / file
    path.write_bytes(path.read_bytes()[:-3])
    assert_refused(opsieve("check", tmp_path), path, "truncated")
    path.unlink()
    assert_refused(opsieve("check", tmp_path), path, "No such file")


@pytest.mark.parametrize(
    ("tensor", "cause"),
    [
        (TensorProto(dims=[2], data_type=1, raw_data=b"1234"), "wrong size"),
        (TensorProto(dims=[2], data_type=1, float_data=[1, 2, 3]), "wrong size"),
        (TensorProto(dims=[2**40], data_type=1, float_data=[1]), "wrong size"),
        (TensorProto(dims=[-2], data_type=1), "negative"),
        (noise(3), "wrong size"),
        (np.array([1, 2]), "type int64"),
    ],
    ids=range(6),
)
def test_a_bad_tensor_is_named(opsieve, tmp_path, tensor, cause):
    write_case(tmp_path, RELU, [tensor])
    assert_refused(opsieve("replay", tmp_path), "input_0.pb", cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ('{"format": 2}', "format"),
        (json.dumps({"profile": {"z": {}}}), "not an input"),
        (json.dumps({"profile": {"x": {"min": [1]}}}), "opt"),
        (
            json.dumps({"profile": {"x": {"min": [3], "opt": [3], "max": [4]}}}),
            "outside the profile",
        ),
    ],
    ids=range(5),
)
def test_a_bad_profile_is_named(opsieve, tmp_path, text, cause):
    (write_case(tmp_path, DYNAMIC, RUN) / "case.json").write_text(text)
    assert_refused(opsieve("check", tmp_path), "case.json", cause)


@pytest.mark.parametrize(
    "words",
    [
        "--frob",
        "frob",
        "list --frob",
        "list frob",
        "check . --inject",
        "fuzz --time frob",
        "fuzz --ops Add,Frob",
        "fuzz --dtypes frob",
        "fuzz --inject frob",
        "fuzz --target frob",
        "fuzz --seed -1",
        "fuzz --opset 3",
        "check frob",
    ],
)
def test_bad_usage_is_named(opsieve, words):
    assert_refused(opsieve(*words.split()), words.split()[-1].split(",")[-1])


def test_an_operator_that_we_lack_is_unsupported_by_name(opsieve, tmp_path):
    write_case(tmp_path / "a", body("y = Relu(x)"), RUN)
    write_case(tmp_path / "b", body("h = Cast<to = 3>(x) a = Frobnicate(h) y = acme.Relu(a)"), RUN)
    row = opsieve.row("check", tmp_path / "b", code=3)
    assert row["verdict"] == "unsupported" and "Frobnicate, acme.Relu" in row["message"]
    assert opsieve("check", tmp_path).returncode == 0
    assert opsieve("check", tmp_path, "--strict").returncode == 3
    assert "acme.Relu(a)" in opsieve("show", tmp_path / "b").stdout


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int32, np.int64, np.bool_])
def test_typed_data_reads_as_raw_data_does(opsieve, tmp_path, dtype):
    x = np.array([-2.5, 0, 300]).astype(dtype)
    number = helper.np_dtype_to_tensor_dtype(x.dtype)
    name = TensorProto.DataType.Name(number).lower()
    model = f"({name}[3] x) => ({name}[3] y) {{ y = Identity(x) }}"
    write_case(tmp_path, model, ([helper.make_tensor("x", number, [3], x)], [x]))
    assert opsieve.row("check", tmp_path, code=0)["tight"] == 3


def test_ordinary_variations_read_right(opsieve, tmp_path):
    model = parse(
        "(float[n] x, float[1] w, float[n] z) => (float[n] y) { y = Sub(a, z) a = Mul(x, w) }",
        w=floats([2]),
    )
    swapped = [
        onnx.numpy_helper.from_array(floats([1, 1]), "z"),
        onnx.numpy_helper.from_array(floats([3, 4]), "x"),
    ]
    write_case(tmp_path, model, *[(swapped, [floats([5, 7])])] * 11)
    profile = json.dumps({"profile": {"x": PROFILE["x"], "z": PROFILE["x"]}}, indent=1)
    (tmp_path / "case.json").write_bytes(b"\xef\xbb\xbf" + profile.replace("\n", "\r\n").encode())
    for path in (tmp_path, f"{tmp_path}/", tmp_path / "model.onnx"):
        assert opsieve.row("check", path, code=0)["elements"] == 22


def test_runs_are_in_numeric_order(opsieve, tmp_path):
    write_case(tmp_path, DYNAMIC, *[[noise(size)] for size in range(1, 13)])
    assert [run["inputs"][0]["shape"][0] for run in opsieve.row("show", tmp_path)["runs"]] == list(
        range(1, 13)
    )


def test_a_name_cannot_drive_the_terminal_or_break_json(opsieve, tmp_path):
    model = parse(RELU)
    model.graph.node[0].output[0] = model.graph.output[0].name = 'y\x1b[2J\n"%s@@'
    write_case(tmp_path, model, (RUN[0], [floats([5, 5])]))
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString().replace(b"@@", b"\xff\xfe"))
    assert opsieve.row("check", tmp_path, code=1)["message"].startswith('y?[2J?"%s??[1]')
    for command in ("check", "show"):
        assert 'y?[2J?"%s??' in opsieve(command, tmp_path).stdout


def test_a_finding_outranks_a_broken_case(opsieve, tmp_path):
    write_case(tmp_path / "a", BAD_MODELS["cyclic"], RUN)
    write_case(tmp_path / "b", RELU, (RUN[0], [floats([1, 1])]))
    assert [row["verdict"] for row in opsieve.rows("check", tmp_path, code=1)] == [
        "invalid",
        "wrong",
    ]


def test_a_loose_pass_can_be_refused(opsieve, tmp_path):
    model = parse("(float[3] x) => (float[1] y) { y = ReduceSum(x) }")
    write_case(tmp_path, model, [floats([1e6, 0.3, -1e6])])
    assert opsieve.row("replay", tmp_path, "--target", "sim", code=0)["tight"] == 0
    assert opsieve("replay", tmp_path, "--target", "sim", "--min-tight", "0.9").returncode == 3
