"""assert_op, assert_graph and assert_same on NumPy functions."""

import ctypes
import functools
import os
import time

import ml_dtypes
import numpy as np
import pytest
from failures import failure, pasted

import opsieve

BIASED = (
    "g (float32[N, C] x, float32[C] bias) => (float32[N, C] y) { s = Add(x, bias) y = Relu(s) }"
)


def softmax(x, axis):
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def relu(x):
    return np.maximum(x, x.dtype.type(0))


def layer_norm(x, scale, bias, epsilon):
    normal = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + epsilon)
    return normal * scale + (0 if bias is None else bias)


class Scaled:
    def __call__(self, x, *, alpha):
        return np.where(x < 0, np.float32(alpha) * x, x)


@pytest.mark.parametrize(
    "op, function, keywords",
    [
        ("Softmax", softmax, {"dtypes": [np.float32, "float64"], "strides": True}),
        ("softmax", functools.partial(lambda last, x: softmax(x, last), -1), {"opset": 13}),
        ("Relu", relu, {"dtypes": [ml_dtypes.bfloat16, "int8"], "empty": True, "jobs": 2}),
        ("Add", np.add, {"alignment": True}),
        ("LeakyRelu", Scaled(), {}),
        ("LayerNormalization", layer_norm, {"require": "finite"}),
        ("Transpose", lambda x, perm: x.transpose(list(perm)), {}),
        ("Concat", lambda *parts, axis: np.concatenate(parts, axis), {}),
        ("Log", np.log, {"val_range": (1, 9)}),
    ],
)
def test_any_right_callable_passes(op, function, keywords):
    summary = opsieve.assert_op(op, function, **keywords)
    assert summary.verdicts["pass"] > 125 and summary.tight > 0.8 * summary.elements


def test_a_failure_has_the_verdict_the_code_the_values_and_the_explanation():
    def last_axis(x, axis):
        return softmax(x, -1)

    message = failure(opsieve.assert_op, "Softmax", last_axis)
    assert message.startswith("last_axis fails: wrong")
    assert "equals Softmax with its axis ignored" in message and "seed=1" in message
    assert "expected: [[1., 1.]]" in message and "actual: [[0.5, 0.5]]" in message
    assert pasted(message, last_axis=last_axis)["result"].tolist() == [[0.5, 0.5]]


def test_shrinking_keeps_to_the_types_that_are_tested():
    message = failure(opsieve.assert_op, "Relu", lambda x: x, dtypes="bfloat16")
    assert pasted(message, function=lambda x: x)["x"].dtype == ml_dtypes.bfloat16


def test_an_exception_is_rejected_with_its_traceback():
    def careless(x):
        return relu(x) if x.ndim < 3 else {}["rank"]

    message = failure(opsieve.assert_op, "Relu", careless)
    assert "fails: rejected\nKeyError: 'rank'" in message and "in careless: return relu" in message
    with pytest.raises(KeyError):
        pasted(message, careless=careless)


@pytest.mark.parametrize(
    "misdeed, words",
    [
        (lambda: ctypes.string_at(0), "crash\nfunction died of signal 11"),
        (lambda: os._exit(7), "crash\nfunction exited with status 7"),
        (lambda: time.sleep(100), "fails: timeout"),
    ],
)
def test_a_crash_or_a_hang_fails_only_its_test(misdeed, words):
    def function(x):
        return misdeed() if x.ndim == 1 else relu(x)

    message = failure(opsieve.assert_op, "Relu", function, timeout=0.5)
    assert words in message and "np.array([0.0]," in message
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_a_failing_example_is_tried_first_until_it_is_mended():
    bad_width = [17]

    def function(x):
        return relu(x) + np.float32(x.shape[-1:] == tuple(bad_width))

    assert "It was found in case" in failure(opsieve.assert_op, "Relu", function, cases=3000)
    assert "This example failed before" in failure(opsieve.assert_op, "Relu", function, cases=1)
    bad_width[0] = -1
    assert opsieve.assert_op("Relu", function, cases=1)


def test_a_run_in_which_no_case_passed_fails():
    def function(x):
        raise opsieve.Unsupported("not today")

    message = failure(opsieve.assert_op, "Relu", function, cases=10)
    assert "no case passed" in message and "not today" in message


def test_a_layout_that_is_ignored_is_found_and_is_in_the_code():
    def dense(x):
        return relu(np.lib.stride_tricks.as_strided(x, strides=x.copy().strides))

    def aligned(x):
        return relu(x) + np.float32(x.ctypes.data % 16 != 0)

    for function, keyword in ((dense, "strides"), (aligned, "alignment")):
        assert opsieve.assert_op("Relu", function, cases=30)
        message = failure(opsieve.assert_op, "Relu", function, **{keyword: True})
        own = pasted(message, **{function.__name__: function})
        assert not np.array_equal(own["result"], relu(own["x"]))


def test_an_element_that_is_never_written_is_named():
    def short(x):
        y = np.empty_like(x)
        y.flat[:5] = relu(x).flat[:5]
        return y

    assert "(all-written)" in failure(opsieve.assert_op, "Relu", short)


@pytest.mark.parametrize(
    "op, function, keywords, words",
    [
        ("Sofmax", relu, {}, "there is no operator Sofmax"),
        ("Concat", relu, {}, "no default for axis"),
        ("Softmax", lambda x, dim: x, {}, "takes dim, which is no input or attribute"),
        ("Relu", relu, {"casez": 3}, "unknown flag --casez"),
        ("Relu", relu, {"require": "C > 1"}, "name one with --like"),
    ],
)
def test_a_mistake_in_the_call_is_an_error_and_no_finding(op, function, keywords, words):
    with pytest.raises(opsieve.Error, match=words):
        opsieve.assert_op(op, function, **keywords)


def test_a_fused_kernel_is_never_called_outside_what_it_requires(tmp_path):
    def fused(x, bias):
        with (tmp_path / "calls").open("a") as calls:
            print(x.shape[1], len(bias), np.isfinite(x).all(), file=calls)
        return relu(x + bias * (np.arange(len(bias)) < 300).astype(np.float32))

    message = failure(opsieve.assert_graph, BIASED, fused, require=["C % 256 == 0", "finite"])
    assert pasted(message, fused=fused)["x"].shape == (1, 512)
    calls = [line.split() for line in (tmp_path / "calls").read_text().splitlines()]
    assert all(int(a) % 256 == 0 and a == b and finite == "True" for a, b, finite in calls)


def test_like_aims_an_operator():
    def function(x, axis):
        assert x.shape[1] % 32 == 0 and axis == 1
        return softmax(x, axis)

    model = "g (float[N, C] x) => (float[N, C] y) { y = Softmax<axis = 1>(x) }"
    assert opsieve.assert_op("Softmax", function, like=model, require="C % 32 == 0").cases == 150


def normal(x):
    centred = x - x.mean(1, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(1, keepdims=True) + 1e-5)


def in_float32(function):
    return lambda x: function(x.astype(np.float32)).astype(x.dtype)


def summed_in_order(x):
    return np.cumsum(x, 1, np.float32)[:, -1].astype(x.dtype)


@pytest.mark.parametrize("dtype", ["float", "float16", "bfloat16"])
@pytest.mark.parametrize(
    "kernel, reference",
    [
        (in_float32(normal), normal),
        (summed_in_order, lambda x: x.sum(1)),
        (in_float32(lambda x: x @ x.T), lambda x: x @ x.T),
        (lambda x: x.argmax(1), lambda x: x.argmax(1)),
    ],
)
def test_sound_roundings_are_within_a_references_scatter(kernel, reference, dtype):
    inputs = f"{dtype}[N, C] x"
    opsieve.assert_same(kernel, reference, inputs, require="N <= 64", large_cases=20)
    # A few long rows would hold most elements, and a long sum's tolerance is not tight.
    summary = opsieve.assert_same(kernel, reference, inputs, require="N <= 64", large_cases=0)
    assert summary.tight > 0.5 * summary.elements


@pytest.mark.parametrize(
    "dtype, kernel, reference",
    [
        ("float", lambda x: normal(x) * np.float32(1.0005), normal),
        ("float", lambda x: normal(x).astype(np.float16).astype(np.float32), normal),
        ("bfloat16", in_float32(lambda x: normal(x) * 1.1), normal),
        ("bfloat16", lambda x: x.sum(1), lambda x: x.sum(1)),
        ("float", lambda x: x.sum(0), lambda x: x.sum(1)),
    ],
)
def test_small_errors_are_outside_it(dtype, kernel, reference):
    message = failure(opsieve.assert_same, kernel, reference, f"{dtype}[N, C] x")
    assert "fails: wrong" in message and "expected" in message


def test_a_broken_reference_is_not_the_kernels_fault():
    with pytest.raises(opsieve.Error, match="the reference failed: AttributeError"):
        opsieve.assert_same(relu, lambda x: x.relu(), "float[N] x")


def test_a_reference_that_decides_nothing_passes_nothing():
    message = failure(opsieve.assert_same, relu, lambda x: x * np.nan, "float[N] x", cases=20)
    assert "no case passed" in message
