"""Each property has outputs for which it is the one reported, beside right ones that pass."""

import numpy as np
import pytest

from cases import floats, noise, parse, write_case

X = noise(2, 4)
UNWRITTEN = np.array([0x7FA57FA5], np.uint32).view(np.float32)[0]


def unary(op):
    return f"(float[2,4] x) => (float[2,4] y) {{ y = {op}(x) }}"


def with_element(array, value):
    changed = array.copy()
    changed[1, 2] = value
    return changed


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def normalize(x, ddof=0):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True, ddof=ddof) + 1e-5)


CLIP = parse(
    "(float[2,4] x) => (float[2,4] y) { y = Clip(x, lo, hi) }", lo=floats(0), hi=floats(0.5)
)
LAYER = parse(
    "(float[2,4] x) => (float[2,4] y) { y = LayerNormalization(x, s, b) }", s=X[0], b=X[1]
)
INSTANCE = parse(
    "(float[1,2,4] x) => (float[1,2,4] y) { y = InstanceNormalization(x, s, b) }",
    s=floats([2, 2]),
    b=floats([1, 1]),
)
HIDDEN_CLIP = parse(
    """(float[2,4] x) => (float[16] y) {
        picked = If(yes) <
            then_branch = a () => (float[2,4] clipped) { clipped = Clip(x, , hi) },
            else_branch = b () => (float[2,4] same) { same = Identity(x) }>
        joined = Concat<axis = 0>(x, picked)
        turned = Transpose(joined)
        y = Reshape(turned, flat) }""",
    hi=floats(0.5),
    yes=np.array(True),
    flat=np.array([-1]),
)
TWINS = np.stack([X[0], X[0]])


LINE = floats([[[1, 5, 5, 2, 7, 3]]])
MAX_POOL = "(float[1,1,6] x) => (float[1,1,3] y) { y = MaxPool<kernel_shape=[2], strides=[2]>(x) }"
TOP = parse("(float[2,4] x) => (float[2,2] y) { y, i = TopK(x, k) }", k=np.array([2]))
GREATEST = np.sort(X)[:, :1:-1]
OLD_CLIP = parse(unary("Clip<min = 0.0, max = 0.5>"), opset=10)
UNIT = X / np.linalg.norm(X, axis=1, keepdims=True)
HARD = floats(X.max(1, keepdims=True) == X)


def hidden(picked):
    return np.concatenate([X, picked]).T.ravel()


BREACHES = {
    "shape": (
        "shape-type",
        unary("Identity"),
        X,
        X,
        X.reshape(4, 2),
        "float32[4,2]; expected float32[2,4]",
    ),
    "type": ("shape-type", unary("Identity"), X, X, X.astype(np.float64), "is float64[2,4]"),
    "unwritten": (
        "all-written",
        unary("Tanh"),
        X,
        np.tanh(X),
        with_element(np.tanh(X), UNWRITTEN),
        "y[1,2] was never",
    ),
    "nan": (
        "nan-free",
        unary("Tanh"),
        X,
        np.tanh(X),
        with_element(np.tanh(X), np.nan),
        "y[1,2] is NaN",
    ),
    "infinity": ("nan-free", unary("Identity"), X, X, with_element(X, np.inf), "y[1,2] is inf"),
    "clip": (
        "clip-bounds",
        CLIP,
        X,
        X.clip(0, 0.5),
        X.clip(0),
        "y[1,2] is 1.304, above Clip's max of 0.5",
    ),
    "clip inside": (
        "clip-bounds",
        HIDDEN_CLIP,
        X,
        hidden(X.clip(None, 0.5)),
        hidden(X),
        "clipped[1,2] is 1.304",
    ),
    "relu": ("activation-range", unary("Relu"), X, X.clip(0), X, "y[1,0] is -0.535"),
    "tanh": (
        "activation-range",
        unary("Tanh"),
        X,
        np.tanh(X),
        with_element(np.tanh(X), 1.001),
        "y[1,2] is 1.001",
    ),
    "layer": (
        "norm-moments",
        LAYER,
        X,
        normalize(X) * X[0] + X[1],
        normalize(X, 1) * X[0] + X[1],
        "deviation 0.86",
    ),
    "instance": (
        "norm-moments",
        INSTANCE,
        X[None],
        normalize(X[None]) * 2 + 1,
        normalize(X[None]) * 2,
        "mean -0.5",
    ),
    "softmax": (
        "softmax-sum",
        unary("Softmax"),
        X,
        softmax(X),
        softmax(X) * floats(0.9999),
        "y[0,0] sums to 0.9999",
    ),
    "old clip": ("clip-bounds", OLD_CLIP, X, X.clip(0, 0.5), X.clip(0), "above Clip's max of 0.5"),
    "sine": ("activation-range", unary("Sin"), X, np.sin(X), X, "Sin's range of -1 to 1"),
    "elu": (
        "activation-range",
        unary("Elu<alpha = 0.25>"),
        X,
        np.where(X < 0, np.expm1(X) / 4, X),
        X,
        "range of -0.25 to inf",
    ),
    "floor": (
        "whole-number",
        unary("Floor"),
        X,
        np.floor(X),
        with_element(np.floor(X), 1.5),
        "y[1,2] is 1.5",
    ),
    "unit": (
        "unit-norm",
        unary("LpNormalization"),
        X,
        UNIT,
        UNIT / 2,
        "y[0,0] has the norm 0.4999",
    ),
    "hardmax": ("softmax-sum", unary("Hardmax"), X, HARD, 1 - HARD, "sums to 3"),
    "log softmax": (
        "softmax-sum",
        unary("LogSoftmax"),
        X,
        np.log(softmax(X)),
        np.log(softmax(X) / 2),
        "exponentiated, sums to 0.",
    ),
    "max pool": (
        "pool-window",
        MAX_POOL,
        LINE,
        floats([[[5, 5, 7]]]),
        floats([[[5, 7, 7]]]),
        "y[0,0,1] is 7, which is no element",
    ),
    "least of a window": (
        "reference",
        MAX_POOL,
        LINE,
        floats([[[5, 5, 7]]]),
        floats([[[5, 2, 7]]]),
        "off by 3",
    ),
    "average pool": (
        "pool-window",
        MAX_POOL.replace("Max", "Average"),
        LINE,
        floats([[[3, 3.5, 5]]]),
        floats([[[6, 7, 10]]]),
        "outside the range",
    ),
    "top k": ("topk-order", TOP, X, GREATEST, GREATEST[:, ::-1], "not in falling order"),
    "argmax": (
        "extreme-index",
        "(float[2,4] x) => (int64[2] y) { y = ArgMax<axis = 1, keepdims = 0>(x) }",
        X,
        X.argmax(1),
        X.argmin(1),
        "is greater",
    ),
    "transpose": (
        "same-values",
        unary("Transpose<perm = [0, 1]>"),
        X,
        X,
        with_element(X, X[0, 0]),
        "does not keep its input's values",
    ),
    "misplaced": ("reference", unary("Transpose<perm = [0, 1]>"), X, X, X[::-1], "off by"),
    "gather": (
        "input-values",
        parse("(float[2,4] x) => (float[2,4] y) { y = Gather(x, i) }", i=np.array([1, 0])),
        X,
        X[::-1],
        with_element(X, 9),
        "y[1,2] is 9, which is nowhere",
    ),
    "rows": (
        "batch-rows",
        unary("Tanh"),
        TWINS,
        np.tanh(TWINS),
        with_element(np.tanh(TWINS), 0),
        "rows 0 and 1",
    ),
    "boxes": (
        "boxes-apart",
        parse(
            "(float[1,3,4] x) => (int64[2,3] y) { y = NonMaxSuppression(x, scores, most, iou) }",
            scores=floats([[[3, 2, 1]]]),
            most=np.array(3),
            iou=floats(0.5),
        ),
        floats([[[0, 0, 4, 4], [0, 0, 4, 5], [9, 9, 10, 10]]]),
        np.array([[0, 0, 0], [0, 0, 2]]),
        np.array([[0, 0, 0], [0, 0, 1]]),
        "the boxes 0 and 1 of one class, which overlap by 0.8",
    ),
    "energy": (
        "signal-energy",
        "(float[1,2,1] x) => (float[1,2,2] y) { y = DFT(x) }",
        floats([[[3], [1]]]),
        floats([[[4, 0], [2, 0]]]),
        floats([[[2, 0], [1, 0]]]),
        "the energy 5, where its signal's gives 20",
    ),
    "cache": (
        "cache-past",
        parse(
            "(float[1,2,4] x) => (float[1,2,4] y) { y = TensorScatter(x, row) }",
            opset=24,
            row=np.ones((1, 1, 4), np.float32),
        ),
        X[None],
        floats([[[1] * 4, X[1]]]),
        floats([[[1] * 4, [1] * 4]]),
        "y[0,1,0] is 1, though past_cache has",
    ),
    "values": ("reference", unary("Softmax"), X, softmax(X), softmax(X)[:, ::-1], "off by"),
}


@pytest.mark.parametrize("name", BREACHES)
def test_the_most_specific_property_is_reported(opsieve, tmp_path, name):
    expected, model, x, right, wrong, words = BREACHES[name]
    write_case(tmp_path / "a", model, ([x], [right]))
    write_case(tmp_path / "b", model, ([x], [wrong]))
    passed, failed = opsieve.rows("check", tmp_path, code=1)
    assert (passed["verdict"], passed["tight"]) == ("pass", right.size)
    assert (failed["verdict"], failed["property"]) == ("wrong", expected)
    assert words in failed["message"]


def test_a_repeated_input_must_give_its_result_again(opsieve, tmp_path):
    model = "(float[n,4] x) => (float[n,4] y) { y = Tanh(x) }"
    first, other = ([X], [np.tanh(X)]), ([X[:1]], [np.tanh(X[:1])])
    write_case(tmp_path / "a", model, first, other, ([X], [np.nextafter(np.tanh(X), floats(2))]))
    write_case(tmp_path / "b", model, first, other, ([X], [with_element(np.tanh(X), 0)]))
    passed, failed = opsieve.rows("check", tmp_path)
    assert (passed["verdict"], failed["property"]) == ("pass", "repeatable")
    assert "in run 2, y[1,2] is 0, but was" in failed["message"]


OPEN_INDICES = {
    "tied maxima": (
        "(float[1,1,6] x) => (int64[1,1,2] i) { y, i = MaxPool<kernel_shape=[3], strides=[3]>(x) }",
        [[1, 4], [2, 4]],
        [[0, 4], [4, 4]],
    ),
    "unsorted": (
        "(float[1,1,6] x) => (int64[1,1,3] i) { y, i = TopK<sorted = 0>(x, k) }",
        [[4, 1, 2], [1, 2, 4]],
        [[4, 1, 1], [4, 1, 5], [4, 1, 6]],
    ),
}


@pytest.mark.parametrize("name", OPEN_INDICES)
def test_indices_are_judged_where_several_are_right(opsieve, tmp_path, name):
    graph, right, wrong = OPEN_INDICES[name]
    for number, indices in enumerate(right + wrong):
        write_case(
            tmp_path / str(number), parse(graph, k=np.array([3])), ([LINE], [np.array([[indices]])])
        )
    broken = [row.get("property") for row in opsieve.rows("check", tmp_path)]
    assert broken == [None] * len(right) + ["extreme-index"] * len(wrong)


DRAWS = np.random.default_rng(0)
CHANCES = np.tile(floats([0.1, 0.9]), (2, 500))
LOGARITHMS = np.log(floats([[8, 1, 1], [1, 1, 8]]))
LAWS = {
    "mean": ("RandomNormalLike<mean = 1.0>", CHANCES, 1 + noise(2, 1000), noise(2, 1000)),
    "deviation": ("RandomNormalLike<scale = 2.0>", CHANCES, 2 * noise(2, 1000), noise(2, 1000)),
    "half the range": (
        "RandomUniformLike<low = -2.0, high = 2.0>",
        CHANCES,
        floats(DRAWS.uniform(-2, 2, (2, 1000))),
        floats(DRAWS.uniform(-1, 1, (2, 1000))),
    ),
    "the other outcome": (
        "Bernoulli",
        CHANCES,
        floats(DRAWS.random((2, 1000)) < CHANCES),
        floats(DRAWS.random((2, 1000)) > CHANCES),
    ),
    "even classes": (
        "Multinomial<sample_size = 1000, dtype = 7>",
        LOGARITHMS,
        np.array([DRAWS.choice(3, 1000, p=row / row.sum()) for row in np.exp(LOGARITHMS)]),
        DRAWS.integers(3, size=(2, 1000)),
    ),
}


@pytest.mark.parametrize("name", LAWS)
def test_a_draw_is_judged_by_its_moments(opsieve, tmp_path, name):
    op, x, right, wrong = LAWS[name]
    kind = "int64" if right.dtype == np.int64 else "float"
    model = f"(float[2,n] x) => ({kind}[2,1000] y) {{ y = {op}(x) }}"
    write_case(
        tmp_path / "a", model, ([x], [right]), ([x], [right[::-1] if kind == "float" else right])
    )
    write_case(tmp_path / "b", model, ([x], [wrong]))
    passed, failed = opsieve.rows("check", tmp_path, code=1)
    assert (passed["verdict"], passed["tight"]) == ("pass", 0)
    assert (failed["verdict"], failed["property"]) == ("wrong", "draw-moments")


def test_no_property_goes_untested(plain):
    tested = {breach[0] for breach in BREACHES.values()} | {"repeatable", "draw-moments"}
    assert {row["name"] for row in plain.rows("list", "props")} == tested


def test_one_pass_variance_is_unstable_and_not_wrong(opsieve, tmp_path):
    x = noise(2, 16) + floats(300)
    mean = x.mean(-1, keepdims=True)
    one_pass = (x - mean) / np.sqrt((x * x).mean(-1, keepdims=True) - mean * mean + floats(1e-5))
    model = parse(
        "(float[2,16] x) => (float[2,16] y) { y = LayerNormalization(x, s) }", s=floats([1] * 16)
    )
    for name, y in (("a", floats(normalize(x.astype(float)))), ("b", one_pass), ("c", -one_pass)):
        write_case(tmp_path / name, model, ([x], [y]))
    assert [row["verdict"] for row in opsieve.rows("check", tmp_path)] == [
        "pass",
        "unstable",
        "wrong",
    ]
