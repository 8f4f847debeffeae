"""What each allowance of a precision accepts, and what it still refuses."""

import numpy as np
import pytest

from cases import floats, noise, parse, write_case

HALVES = np.full(600, 0.1, np.float16)
IMAGE, FILTER = noise(1, 1, 3, 3), noise(1, 1, 3, 3, seed=1)
ROW, WEIGHTS = noise(1, 64) + 3, noise(64, 1, seed=1) + 3
STEP = np.abs(ROW).max() / 127
SUM = "(float16[600] x) => (float16[1] y) { y = ReduceSum(x) }"
ROTATION = "(float[1,1,1,2] x) => (float[1,1,1,2] y) { y = RotaryEmbedding(x, c, s) }"


def unary(op, kind="float"):
    return f"({kind}[1] x) => ({kind}[1] y) {{ y = {op}(x) }}"


def halves(*numbers):
    return np.array(numbers, np.float16)


# The model, its input, an output that only the allowance accepts, and one that it refuses.
ALLOWANCES = {
    "half-steps": (SUM, HALVES, halves(60.06), halves(61.5)),
    "half-sums": (SUM, HALVES, np.cumsum(HALVES)[-1:], halves(100)),
    "shader-functions": (unary("Asin"), floats([0.5]), floats([0.52365]), floats([0.524])),
    "finite-math": (
        "(float[2] x) => (float[2] y) { y = Div(x, x) }",
        floats([0, 2]),
        floats([1, 1]),
        floats([1, 2]),
    ),
    "winograd": (
        parse("(float[1,1,3,3] x) => (float[1,1,1,1] y) { y = Conv(x, w) }", w=FILTER),
        IMAGE,
        *((IMAGE * FILTER).sum(keepdims=True) + np.float32(error) for error in (1e-4, 0.1)),
    ),
    "q8-blocks": (
        parse("(float[1,64] x) => (float[1,1] y) { y = MatMul(x, w) }", w=WEIGHTS),
        ROW,
        np.round(ROW / STEP) * STEP @ WEIGHTS,
        ROW[:, :60] @ WEIGHTS[:60],
    ),
    "computed-angles": (
        parse(ROTATION, 23, c=floats([[[1]]]), s=floats([[[0]]])),
        floats([[[[1, 0]]]]),
        floats([[[[1, 1e-3]]]]),
        floats([[[[1, 2e-2]]]]),
    ),
}


@pytest.mark.parametrize("name", ALLOWANCES)
def test_an_allowance_accepts_its_own_error_and_no_gross_one(plain, tmp_path, name):
    model, given, near, far = ALLOWANCES[name]
    write_case(tmp_path / "a", model, ([given], [near]))
    write_case(tmp_path / "b", model, ([given], [far]))
    for precision, verdicts in (("fp32", ["wrong", "wrong"]), (f"fp32+{name}", ["pass", "wrong"])):
        rows = plain.rows("check", tmp_path, "--precision", precision)
        assert [row["verdict"] for row in rows] == verdicts, precision


def test_a_precision_has_one_kind_and_known_allowances(plain, tmp_path):
    for name in ("tf32+fp16", "tf32+", "tf32+sloppy", ""):
        assert plain("check", tmp_path, "--precision", name).returncode == 2


def test_a_batch_normalization_may_overflow_before_it_is_scaled(plain, tmp_path):
    graph = "(float[1,2] x) => (float[1,2] y) { y = BatchNormalization(x, z, z, z, z) }"
    run = ([floats([[1.7e38, 1]])], [floats([[np.nan, 0]])])
    plain.row("check", write_case(tmp_path, parse(graph, z=floats([0, 0])), run), code=0)
