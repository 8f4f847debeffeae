"""Small types, containers, sparse weights and draws, and what is left where one is lacked."""

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from cases import floats, noise, parse, save, scripted, write_case

SIM = ("--target", "sim")
EDGES = floats([0, -0.0, 0.3, 1.0625, 1.1875, 17, 239, 449, 1e5, -1e5, 2**-10, 3 * 2**-10])
SMALL_FLOATS = [
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e5m2",
    "float8_e5m2fnuz",
    "float4_e2m1fn",
]


@pytest.mark.parametrize("name", SMALL_FLOATS)
def test_a_cast_to_a_small_float_rounds_and_saturates_exactly(opsieve, tmp_path, name):
    dtype = np.dtype(getattr(ml_dtypes, name))
    largest = float(ml_dtypes.finfo(dtype).max)
    number = helper.np_dtype_to_tensor_dtype(dtype)
    model = parse(
        f"(float[12] x) => (float[12] y) {{ s = Cast<to = {number}>(x) y = Cast<to = 1>(s) }}", 23
    )
    right = floats(EDGES.clip(-largest, largest).astype(dtype))
    write_case(tmp_path / "a", model, ([EDGES], [right]))
    write_case(tmp_path / "b", model, ([EDGES], [EDGES.clip(-largest, largest)]))
    passed, failed = opsieve.rows("check", tmp_path)
    assert (passed["verdict"], passed["tight"], failed["verdict"]) == ("pass", 12, "wrong")
    assert opsieve.row("replay", tmp_path / "a", *SIM, code=0)["tight"] == 12


def test_packed_levels_of_an_odd_count_are_read_and_written(opsieve, tmp_path):
    levels = np.array([[-8, 7, 3], [0, -1, 5], [2, 2, -4]]).astype(ml_dtypes.int4)
    model = parse("(int4[3,3] x) => (int4[3,3] y) { y = Transpose(x) }")
    write_case(tmp_path / "a", model, ([levels], [levels.T]))
    write_case(tmp_path / "b", model, ([levels], [levels]))
    assert [row["verdict"] for row in opsieve.rows("check", tmp_path)] == ["pass", "wrong"]
    opsieve.row("replay", tmp_path / "a", *SIM, "--strict", code=0)


def test_a_sequence_is_an_input_and_an_output(opsieve, tmp_path):
    graph = "(seq(float) xs, float[2] x) => (seq(float) ys) { ys = SequenceInsert(xs, x) }"
    parts = [noise(3), noise(1, 2)]
    for name, last in (("a", noise(2)), ("b", noise(1, 2))):
        run = write_case(tmp_path / name, graph, [noise(1), noise(2)]) / "test_data_set_0"
        for stem, arrays in (("input", parts), ("output", [*parts, last])):
            (run / f"{stem}_0.pb").write_bytes(numpy_helper.from_list(arrays).SerializeToString())
    assert [row.get("property") for row in opsieve.rows("check", tmp_path)] == [None, "shape-type"]
    assert opsieve.row("replay", tmp_path / "a", *SIM, code=0)["tight"] == 7


def test_a_one_pass_variance_before_unique_is_only_unstable(plain, tmp_path):
    graph = "(float[1,4] x) => (float[n] y) { n = LayerNormalization(x, s) y = Unique(n) }"
    model = parse(graph, s=floats([1, 1, 1, 1]))
    for name, offset in (("a", 1e4), ("b", 0)):
        write_case(tmp_path / name, model, ([floats([[0, 1, 2, 3]]) + offset], [floats([0])]))
    assert [row["verdict"] for row in plain.rows("check", tmp_path)] == ["unstable", "wrong"]


def test_a_sparse_initializer_is_its_dense_tensor(opsieve, tmp_path):
    model = parse("(float[2,3] x) => (float[2,3] y) { y = Add(x, w) }")
    values, places = floats([5, 7]), np.array([[0, 1], [1, 2]])
    sparse = numpy_helper.from_array(values, "w"), numpy_helper.from_array(places)
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(*sparse, [2, 3]))
    x = noise(2, 3)
    write_case(tmp_path, model, ([x], [x + floats([[0, 5, 0], [0, 0, 7]])]))
    assert opsieve.row("check", tmp_path, code=0)["tight"] == 6


def test_a_string_leaves_only_the_nodes_that_touch_it_unjudged(plain, tmp_path):
    model = parse(
        f"""(float[4] x) => (float[4] y) {{ a = Tanh(x) text = Cast<to = {TensorProto.STRING}>(a)
            b = Cast<to = 1>(text) y = Exp(b) }}"""
    )
    row = plain.row("replay", save(tmp_path, model), *scripted(), code=0)
    assert (row["pieces"]["judged"], row["pieces"]["not_judged"]) == (2, "Cast")
    row = plain.row("replay", tmp_path / "net.onnx", *scripted(at="y", factor=1.1), code=1)
    assert "Exp" in row["message"]


def test_what_follows_a_draw_is_judged_on_the_targets_own(plain, tmp_path):
    graph = "(float[64] x) => (float[64] y) { r = RandomNormalLike(x) t = Tanh(r) y = Add(t, x) }"
    model = save(tmp_path, graph)
    assert plain.row("replay", model, *scripted(), code=0)["pieces"]["judged"] == 3
    row = plain.row("replay", model, *scripted(at="t", factor=0.99), code=1)
    assert "at Tanh" in row["message"]


@pytest.mark.parametrize("size", [8, 136])
def test_a_sink_takes_its_share_in_heads_of_any_size(opsieve, tmp_path, size):
    kind = f"float[1,1,{size}]"
    model = parse(
        f"""({kind} q, {kind} v) => ({kind} y) {{
            y = com.microsoft.GroupQueryAttention<num_heads = 1, kv_num_heads = 1>(
                q, v, v, "", "", last, total, "", "", "", "", sink) }}""",
        last=np.array([0], np.int32),
        total=np.int32(1),
        sink=floats([np.log(3)]),
    )
    v = noise(1, 1, size)
    write_case(tmp_path, model, ([v * 0, v], [v / 4]))
    opsieve.row("check", tmp_path, "--strict", code=0)
    opsieve.row("replay", tmp_path, *SIM, "--strict", code=0)


def test_a_decoder_gets_the_cache_of_the_run_before(plain, tmp_path):
    flags = ("--ops", "com.microsoft.GroupQueryAttention", "--dtypes", "float32", "--max-nodes", 1)
    plain("gen", *flags, "--seed", 1, "--cases", 150, "--out", tmp_path)
    sizes, fed_back = set(), 0
    for case in tmp_path.iterdir():
        (node,) = onnx.load(case / "model.onnx").graph.node
        runs = [
            {x.name: numpy_helper.to_array(x) for x in map(onnx.load_tensor, run.glob("*.pb"))}
            for run in sorted(case.glob("test_data_set_*"))
        ]
        present = runs[0][node.output[1]]
        sizes.add(present.shape[-1])
        if (
            len(runs) > 1
            and runs[1][node.output[0]].shape[1] == 1 < runs[0][node.output[0]].shape[1]
        ):
            fed_back += np.array_equal(runs[1].get(node.input[3]), present)
    assert sizes >= {64, 80, 128} and fed_back >= 3
