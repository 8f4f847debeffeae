"""Corners of the specification, with the right values written out."""

import numpy as np
import pytest

from cases import floats, noise, parse, write_case


def verdicts(opsieve, folder, model, inputs, *answers):
    """What `check` says of each answer. The kernels must pass wherever some answer does."""
    for number, answer in enumerate(answers):
        write_case(folder / str(number), model, (inputs, [answer]))
    said = [row["verdict"] for row in opsieve.rows("check", folder)]
    if "pass" in said:
        assert opsieve.row("replay", folder / "0", "--target", "sim")["verdict"] == "pass"
    return said


def resize(attributes, **operands):
    rest = ", , scales" if "scales" in operands else ", , , sizes"
    return parse(
        f"(float[n] x) => (float[m] y) {{ y = Resize<{attributes}>(x{rest}) }}", **operands
    )


def test_softmax_flattens_before_opset_13(opsieve, tmp_path):
    graph = "(float[1,2,2] x) => (float[1,2,2] y) { y = Softmax<axis = 1>(x) }"
    x = floats(np.zeros((1, 2, 2)))
    assert verdicts(opsieve, tmp_path / "a", parse(graph, 11), [x], x + 0.25, x + 0.5) == [
        "pass",
        "wrong",
    ]
    assert verdicts(opsieve, tmp_path / "b", parse(graph, 13), [x], x + 0.25, x + 0.5) == [
        "wrong",
        "pass",
    ]


def test_group_norm_has_one_scale_a_group_at_opset_18(opsieve, tmp_path):
    graph = """(float[1,4,1] x) => (float[1,4,1] y) {
        y = GroupNormalization<num_groups = 2, epsilon = 0.0>(x, s, b) }"""
    model = parse(graph, 18, s=floats([2, 3]), b=floats([0, 10]))
    x, y = floats([[[0], [2], [5], [1]]]), floats([[[-2], [2], [13], [7]]])
    assert verdicts(opsieve, tmp_path, model, [x], y) == ["pass"]


def test_each_reading_of_a_fractional_length_is_accepted(opsieve, tmp_path):
    model = resize(
        'mode = "linear", coordinate_transformation_mode = "align_corners"', scales=floats([0.625])
    )
    floored, fractional, neither = floats([0, 3]), floats([0, 2]), floats([0, 2.5])
    assert verdicts(
        opsieve, tmp_path, model, [floats([0, 1, 2, 3])], floored, fractional, neither
    ) == ["pass", "pass", "wrong"]


def test_an_exact_nearest_tie_is_decided(opsieve, tmp_path):
    model = resize('nearest_mode = "round_prefer_ceil"', sizes=np.array([2]))
    assert verdicts(
        opsieve, tmp_path, model, [floats([0, 1, 2, 3])], floats([1, 3]), floats([0, 2])
    ) == ["pass", "wrong"]


def test_a_size_that_hangs_on_rounding_is_undecided(opsieve, tmp_path):
    model = resize('mode = "nearest"', scales=floats([0.7]))
    assert verdicts(opsieve, tmp_path, model, [noise(10)], noise(6), noise(7)) == ["undecided"] * 2


def test_int64_is_exact_past_double(opsieve, tmp_path):
    model = parse("(int64[1] x) => (int64[1] y) { y = Add(x, one) }", one=np.array(1))
    x = np.array([2**53])
    assert verdicts(opsieve, tmp_path, model, [x], x + 1, x) == ["pass", "wrong"]


@pytest.mark.parametrize("divisor", [0, -1])
def test_an_integer_division_that_may_trap_is_undecided(opsieve, tmp_path, divisor):
    model = parse(
        "(int32[2] x) => (int32[2] y) { y = Div(x, d) }", d=np.array([1, divisor], np.int32)
    )
    write_case(tmp_path, model, [np.array([5, -(2**31)], np.int32)])
    assert opsieve.row("replay", tmp_path, "--target", "sim", code=3)["verdict"] == "undecided"


def test_a_cast_to_float16_rounds_and_overflows(opsieve, tmp_path):
    model = "(float[2] x) => (float[2] y) { half = Cast<to = 10>(x) y = Cast<to = 1>(half) }"
    answers = floats([2048, np.inf]), floats([2049, np.inf]), floats([2048, 70000])
    assert verdicts(opsieve, tmp_path, model, [floats([2049, 70000])], *answers) == [
        "pass",
        "wrong",
        "wrong",
    ]


def test_float16_intermediates_may_be_rounded_or_not(opsieve, tmp_path):
    model = parse(
        "(float16[1] x) => (float16[1] y) { s = Add(x, big) y = Sub(s, big) }",
        big=np.float16([2048]),
    )
    answers = np.float16([0]), np.float16([0.5]), np.float16([9])
    assert verdicts(opsieve, tmp_path, model, [np.float16([0.5])], *answers) == [
        "pass",
        "pass",
        "wrong",
    ]


def test_a_shape_may_be_computed_through_floats(opsieve, tmp_path):
    graph = """(float[n] x) => (float[m] y) {
        shape = Shape(x) real = Cast<to = 1>(shape) doubled = Mul(real, two)
        sizes = Cast<to = 7>(doubled) y = Resize(x, , , sizes) }"""
    model = parse(graph, two=floats(2))
    assert verdicts(opsieve, tmp_path, model, [floats([1, 2])], floats([1, 1, 2, 2])) == ["pass"]


def test_an_untaken_branch_need_not_fit(opsieve, tmp_path):
    graph = """(float[n] x, bool c) => (float[n] y) {
        y = If(c) <then_branch = a () => (float[n] p) { p = Relu(x) },
                   else_branch = b () => (float[n] q) { q = Add(x, three) }> }"""
    model = parse(graph, three=noise(3))
    assert verdicts(
        opsieve, tmp_path, model, [floats([1, -1]), np.array(True)], floats([1, 0])
    ) == ["pass"]


def test_nothing_decided_is_no_pass(opsieve, tmp_path):
    write_case(tmp_path, "(float[1] x) => (float[1] y) { y = Mul(x, x) }", [floats([1e30])])
    row = opsieve.row("replay", tmp_path, "--target", "sim", code=3)
    assert (row["verdict"], row["elements"], row["tight"]) == ("undecided", 1, 0)
