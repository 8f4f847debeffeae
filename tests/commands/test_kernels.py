"""The kernels on ONNX's own cases, and on corners that the generator keeps away from."""

import numpy as np
import pytest

from cases import floats, noise, parse, write_case

SIM = ("--target", "sim", "--set", "checks=all")


def assert_all_that_run_pass(rows):
    refused = [row for row in rows if row["verdict"] != "pass"]
    for row in refused:
        assert row["verdict"] == "unsupported", row
        assert any(name in row["message"] for name in ("float64", "uint64", "Dropout")), row
    assert len(refused) < len(rows) / 10


def test_onnx_cases_pass_with_every_access_checked(plain, shared_cases):
    assert_all_that_run_pass(plain.rows("replay", shared_cases / "onnx-node", *SIM))


@pytest.mark.usefixtures("needs_cuda")
def test_onnx_cases_pass_on_the_simulated_gpu(plain, shared_cases):
    cases = shared_cases / "onnx-node"
    assert_all_that_run_pass(plain.rows("replay", cases, "--target", "cuda", "--gpu", "sim"))


LOOP = """(int64 n, float[k] x) => (float[m] y, float[t,j] s) {
    y, s = Loop(n, , x) <body = b (int64 i, bool c, float[q] a)
            => (bool d, float[r] e, float[1] f) {
        d = Identity(c)
        e = Concat<axis = 0>(a, a)
        f = ReduceSum(e) }> }"""
SCATTER = """(float16[3] x, int64[40] i, float16[40] u) => (float16[3] y) {
    y = ScatterElements<reduction = "add">(x, i, u) }"""
CORNERS = {
    "a Loop whose value grows": (LOOP, [np.array(3), noise(2)]),
    "many updates of one element": (
        SCATTER,
        [np.zeros(3, np.float16), np.arange(40) % 2 - 2, np.ones(40, np.float16)],
    ),
    "a long sort with ties": (
        parse(
            "(float[5000] x) => (float[4999] y, int64[4999] i) { y, i = TopK(x, k) }",
            k=np.array([4999]),
        ),
        [np.round(noise(5000) * 20)],
    ),
    "an odd exponent that float32 would round": (
        "(float[2] x, int64[2] n) => (float[2] y) { y = Pow(x, n) }",
        [floats([-1, -1]), np.array([2**24 + 1, 2**24])],
    ),
    "an integer beside a tie of bfloat16": (
        "(int64[2] x) => (float[2] y) { h = Cast<to = 16>(x) y = Cast<to = 1>(h) }",
        [np.array([2**30 + 2**22 + 1, -(2**30) - 2**22])],
    ),
    "more operands than one launch takes": (
        (
            "(float16[3] x, float16[2,1] z) => (float16[2,3] y) { y = Mean(x, z, x, x, z,"
            " x, z, z, x) }"
        ),
        [noise(3).astype(np.float16), noise(2, 1).astype(np.float16)],
    ),
}


@pytest.mark.parametrize("name", CORNERS)
def test_a_corner_passes(opsieve, tmp_path, name):
    write_case(tmp_path, *CORNERS[name])
    assert opsieve.row("replay", tmp_path, *SIM, code=0)["verdict"] == "pass"


def test_a_type_without_kernels_is_unsupported_by_name(opsieve, tmp_path):
    write_case(tmp_path, "(double[2] x) => (double[2] y) { y = Exp(x) }", [np.ones(2)])
    row = opsieve.row("replay", tmp_path, *SIM)
    assert row["verdict"] == "unsupported" and "Exp in float64" in row["message"]
