"""Models that are too deep for radii, and the idioms of real exports."""

import numpy as np
import onnx
import pytest

from cases import deep_model, floats, noise, parse, run_on_ort, save, scripted, write_case

LOWEST = np.finfo(np.float32).min
ATTEND = "p = Softmax(masked) y = MatMul(p, v) }"
HEAD = "(float[6,6] s, float[6,4] v, int64[6] keep) => (float[6,4] y) { k = Cast<to = 1>(keep)"
MASKS = {
    "added lowest": "o = Sub(one, k) m = Mul(o, lowest) masked = Add(s, m)",
    "Where with -inf": "b = Cast<to = 9>(keep) masked = Where(b, s, minus_inf)",
    "Where with lowest": "b = Equal(k, zero) masked = Where(b, lowest, s)",
    "filled through bool": "o = Sub(one, k) b = Cast<to = 9>(o) m = Where(b, lowest, o)"
    " masked = Add(s, m)",
    "causal and padded": "o = Sub(one, k) m = Mul(o, lowest) both = Add(causal, m)"
    " masked = Add(s, both)",
    "causal Where, then padded": "b = Equal(causal, zero) c = Where(b, s, lowest) o = Sub(one, k)"
    " m = Mul(o, lowest) masked = Add(c, m)",
    "held at lowest": "o = Sub(one, k) m = Mul(o, lowest) a = Add(s, m) masked = Max(a, lowest)",
    "clipped by the limits": "o = Sub(one, k) m = Mul(o, lowest) a = Add(s, m)"
    " masked = Clip(a, lowest, highest)",
    "scaled afterwards": "o = Sub(one, k) m = Mul(o, lowest) a = Add(s, m) masked = Div(a, eight)",
}


def check(opsieve, folder, model, inputs, outputs):
    return opsieve.row("check", write_case(folder, model, (inputs, outputs)))


@pytest.mark.parametrize("idiom", MASKS)
def test_a_mask_is_decided(plain, tmp_path, idiom):
    numbers = {"one": 1, "zero": 0, "eight": 8, "lowest": LOWEST, "highest": -LOWEST}
    numbers |= {"minus_inf": -np.inf, "causal": np.triu(np.full((6, 6), LOWEST), 1)}
    model = parse(f"{HEAD} {MASKS[idiom]} {ATTEND}", **{k: floats(x) for k, x in numbers.items()})
    inputs = {"s": noise(6, 6), "v": noise(6, 4, seed=1), "keep": np.int64([1, 1, 1, 1, 0, 0])}
    right = check(plain, tmp_path, model, inputs.values(), run_on_ort(model, **inputs))
    assert (right["verdict"], right["tight"]) == ("pass", 24)
    unmasked = run_on_ort(model, **inputs | {"keep": np.ones(6, np.int64)})
    assert check(plain, tmp_path, model, inputs.values(), unmasked)["verdict"] == "wrong"


@pytest.mark.parametrize(
    "lines",
    [
        "n = ReduceL2(x, last) c = Clip(n, tiny) y = Div(x, c)",
        "n = ReduceL1(x, last) c = Add(n, tiny) y = Div(x, c)",
        "q = Mul(x, x) m = ReduceMean(q, last) e = Add(m, tiny) r = Sqrt(e) y = Div(x, r)",
        "y = LayerNormalization<epsilon = 1e-12>(x, ones)",
    ],
)
def test_a_tiny_epsilon_is_decided_beside_a_row_of_zeros(plain, tmp_path, lines):
    constants = {"last": np.int64([-1]), "tiny": floats(1e-12), "ones": floats([1] * 8)}
    model = parse(f"(float[2,8] x) => (float[2,8] y) {{ {lines} }}", **constants)
    x = noise(2, 8) * floats([[1], [0]])
    row = check(plain, tmp_path, model, [x], run_on_ort(model, x=x))
    assert (row["verdict"], row["tight"]) == ("pass", 16)


def test_the_stored_answers_are_judged_as_labelled(opsieve, shared_cases):
    right = opsieve.rows("check", shared_cases / "judging/right", code=0)
    masks = [row for row in right if "mask" in row["case"]]
    assert len(masks) == 3 and all(row["tight"] >= 0.9 * row["elements"] for row in masks)
    wrong = opsieve.rows("check", shared_cases / "judging/wrong", code=1)
    assert [row["verdict"] for row in wrong] == ["wrong"] * 3


@pytest.mark.parametrize("dtype, near, far", [(np.float32, 1e-5, 1), (np.float16, 1e-3, 1)])
def test_final_outputs_tell_rounding_from_noise(opsieve, tmp_path, dtype, near, far):
    model, x = deep_model(dtype=dtype, rows=16), noise(16, 24).astype(dtype)
    (y,) = run_on_ort(model, h0=x)
    close, noisy = (
        check(opsieve, tmp_path, model, [x], [(y + size * noise(16, 24, seed=5)).astype(dtype)])
        for size in (near, far)
    )
    assert close["verdict"] == "pass" and close["tight"] > 0.9 * close["elements"]
    assert near / 2 < close["scatter"]["error"] < close["scatter"]["spread"]
    assert noisy["verdict"] == "wrong" and "rounding scatters it by" in noisy["message"]


def test_a_float16_model_with_float32_outputs_passes(plain, tmp_path):
    tail = parse("(float16[16,24] h12) => (float[16,24] y) { y = Cast<to = 1>(h12) }")
    model = onnx.compose.merge_models(deep_model(dtype=np.float16, rows=16), tail, [("h12", "h12")])
    x = noise(16, 24).astype(np.float16)
    assert check(plain, tmp_path, model, [x], run_on_ort(model, h0=x))["verdict"] == "pass"


def test_no_error_that_matters_passes_and_a_middling_one_is_undecided(plain, tmp_path):
    model, x = deep_model(rows=16), noise(16, 24)
    (y,) = run_on_ort(model, h0=x)
    said = [
        check(plain, tmp_path, model, [x], [y + floats(size) * noise(16, 24, seed=5)])["verdict"]
        for size in 10 ** np.arange(-6, 0, 0.5)
    ]
    assert said == sorted(said, key=["pass", "undecided", "wrong"].index)
    assert "undecided" in said and "pass" not in said[6:]


def test_a_step_that_rounding_can_move_is_named(plain, tmp_path):
    model, x = deep_model(rows=16), noise(16, 24)
    tail = parse(
        "(float[16,24] h12) => (float[16,24] y) { big = Mul(h12, many) whole = Round(big)"
        " y = Sin(whole) }",
        many=floats(1e5),
    )
    model = onnx.compose.merge_models(model, tail, [("h12", "h12")])
    row = check(plain, tmp_path, model, [x], run_on_ort(model, h0=x))
    assert row["tight"] == 0 and row["verdict"] != "wrong"
    assert "the step at Round (whole)" in row["message"]


def test_a_pole_that_rounding_can_cross_is_a_step(plain, tmp_path):
    """Where our fused kernels round to float16, the last element ends beside a pole."""
    nodes = " ".join(f"t{k + 1} = Tan(t{k})" for k in range(6))
    x = np.array([-0.53174, *[0] * 10, 0.75098], np.float16)
    model = f"(float16[12] t0) => (float16[12] t1, float16[12] t6) {{ {nodes} }}"
    row = plain.row("replay", write_case(tmp_path, model, ([x], [])), "--target", "sim")
    assert row["verdict"] == "undecided" and "the step at Tan" in row["message"], row


def test_a_bug_that_needs_the_whole_graph_is_wrong_with_its_place(plain, tmp_path):
    model = save(tmp_path, deep_model())
    bug = scripted(at="t7", factor=0.5, fused=1, nodes=60)
    row = plain.row("replay", model, *bug, code=1)
    assert row["verdict"] == "wrong" and row["node_names"] == "/net/t7"
    assert row["message"].startswith("at Tanh (t7), and only while that is no output")


@pytest.mark.long
def test_a_whole_graph_error_too_small_to_confirm_is_no_pass(plain, tmp_path):
    bug = scripted(at="t11", factor=1.003, fused=1, nodes=60)
    row = plain.row("replay", save(tmp_path, deep_model()), *bug)
    assert row["verdict"] in ("wrong", "undecided") and row["tight"] == 0


def test_wrong_levels_show_through_a_step_that_rounding_moves(plain, tmp_path):
    tail = parse(
        "(float[64,24] h12) => (int64[64,24] y) { s = Mul(h12, many) y = Cast<to = 7>(s) }",
        many=floats(100),
    )
    model = onnx.compose.merge_models(deep_model(rows=64), tail, [("h12", "h12")])
    x = noise(64, 24)
    (y,) = run_on_ort(model, h0=x)
    right = check(plain, tmp_path, model, [x], [y])
    assert right["verdict"] == "pass" and 0.9 * y.size < right["tight"] < y.size
    assert check(plain, tmp_path, model, [x], [np.roll(y, 1)])["verdict"] == "wrong"
    y[0, :3] += 5
    few = check(plain, tmp_path, model, [x], [y])
    assert few["verdict"] == "undecided" and "the step at Cast" in few["message"]


def with_foreign_node(model):
    model.opset_import.add(domain="ai.onnx.ml", version=1)
    node = next(node for node in model.graph.node if node.output[0] == "t2")
    node.op_type, node.domain = "Normalizer", "ai.onnx.ml"
    node.attribute.append(onnx.helper.make_attribute("norm", "L2"))
    return model


def test_nothing_is_tight_after_a_node_that_was_not_judged(plain, tmp_path):
    model = save(tmp_path, with_foreign_node(deep_model()))
    assert plain.row("replay", model, *scripted(), code=0)["tight"] == 0
    assert (
        ": only in part, with 1 of 60 nodes not judged"
        in plain("replay", model, *scripted()).stdout
    )


def test_a_model_with_a_foreign_node_is_held_against_its_exposed_run(plain, tmp_path):
    model = save(tmp_path, with_foreign_node(deep_model()))
    row = plain.row("replay", model, *scripted(at="t7", factor=0.5, fused=1, nodes=60), code=1)
    assert row["verdict"] == "wrong" and "Tanh (t7)" in row["message"]


def test_an_alarm_that_cannot_be_settled_has_its_place(plain, tmp_path):
    model = save(tmp_path, with_foreign_node(deep_model()))
    row = plain.row("replay", model, *scripted(at="t11", factor=1.02, fused=1, nodes=60), code=3)
    assert (row["verdict"], row["node_names"]) == ("undecided", "/net/t11")


@pytest.mark.long
def test_the_terminal_names_the_users_nodes_and_the_repro_does_not(plain, tmp_path):
    model = save(tmp_path, deep_model(layers=3))
    bug = scripted(at="t1", factor=1.5)
    assert "in the nodes: /net/t1" in plain("replay", model, *bug).stdout
    said = plain("shrink", model, *bug, "--time", "2s", "--out", tmp_path / "bug").stdout
    assert "nodes of the model: /net/t1" in said
    stored = [path.read_bytes() for path in (tmp_path / "bug").rglob("*") if path.is_file()]
    assert len(stored) > 4 and not any(b"/net/" in contents for contents in stored)


def test_the_target_gets_the_very_bytes_and_pieces_as_they_were_declared(plain, tmp_path):
    model = onnx.shape_inference.infer_shapes(deep_model())
    model.opset_import.add(domain="mine", version=3)
    for value in (*model.graph.input, *model.graph.value_info):
        value.type.tensor_type.shape.dim[0].dim_value = -1
    model.doc_string = "as it was saved"
    path, kept = save(tmp_path, model), tmp_path / "kept"
    kept.mkdir()
    flags = ("--shapes", "h0:4x24", *scripted(keep=kept, at="t3", factor=1.5))
    plain.row("replay", path, *flags, code=1)
    assert (kept / "0.onnx").read_bytes() == path.read_bytes()
    assert (kept / "1.onnx").read_bytes().startswith(path.read_bytes())
    piece = onnx.load(kept / "2.onnx")
    (fed,) = piece.graph.input
    assert [node.name for node in piece.graph.node] == ["/net/t3"]
    assert (fed.name, fed.type.tensor_type.shape.dim[0].dim_value) == ("b3", -1)
    assert piece.opset_import == model.opset_import


def test_a_model_past_the_limit_is_told_of_the_flag(opsieve, tmp_path):
    done = opsieve("replay", save(tmp_path, deep_model(rows=4096)), "--memory", "1M")
    assert done.returncode == 2 and "raise it with --memory" in done.stderr


def test_a_hub_cache_opens_and_a_link_to_elsewhere_does_not(opsieve, tmp_path):
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots/main"
    blobs.mkdir(), snapshot.mkdir(parents=True)
    save(snapshot, deep_model(layers=1), save_as_external_data=True, location="net.data")
    for name, blob in (("net.onnx", "a1"), ("net.data", "b2")):
        (snapshot / name).rename(blobs / blob)
        (snapshot / name).symlink_to(f"../../blobs/{blob}")
    assert opsieve.row("replay", snapshot / "net.onnx", *scripted(), code=0)["verdict"] == "pass"
    (blobs / "b2").rename(tmp_path / "secret")
    (blobs / "b2").symlink_to("../secret")
    done = opsieve("replay", snapshot / "net.onnx")
    assert done.returncode == 2 and "lies outside the model's folder" in done.stderr
