"""cuDNN's stand-ins against NumPy, under `opsieve sanitize`. `short` cuts an output short."""

import ctypes
import sys
from ctypes import byref, c_double, c_float, c_int, c_size_t

import numpy as np
from device import assert_holds, download, made, noise, upload

dnn = ctypes.CDLL("libcudnn.so.9")
handle = made(dnn.cudnnCreate)
ONE, ZERO, HALF = (byref(c_float(number)) for number in (1, 0, 0.5))
SPATIAL, BAD_PARAMETER = 1, 2000
x = noise(2, 3, 4, 5)


def ints(numbers):
    return (c_int * len(numbers))(*numbers)


def described(array):
    tensor = made(dnn.cudnnCreateTensorDescriptor)
    strides = ints([stride // 4 for stride in array.strides])
    assert dnn.cudnnSetTensorNdDescriptor(tensor, 0, array.ndim, ints(array.shape), strides) == 0
    return tensor


def given(array):
    return described(array), upload(array)


def check_normalization():
    scale, bias, old = noise(1, 3, 1, 1), noise(3) + 1, np.ones(3, np.float32)
    mean, variance = x.mean((0, 2, 3), keepdims=True), x.var((0, 2, 3), keepdims=True)
    expected = (x - mean) / np.sqrt(variance + 0.25) * scale + bias.reshape(scale.shape)
    statistics = made(dnn.cudnnCreateTensorDescriptor)
    assert dnn.cudnnDeriveBNTensorDescriptor(statistics, described(x), SPATIAL) == 0
    y, running = given(0 * x), [upload(old), upload(old)]
    head = (handle, SPATIAL, ONE, ZERO, *given(x), *y, statistics, upload(scale), upload(bias))
    train = dnn.cudnnBatchNormalizationForwardTraining
    assert train(*head, c_double(0.125), *running, c_double(0.25), None, None) == 0
    assert_holds(y[1], expected)
    assert_holds(running[0], 0.875 + 0.125 * mean.ravel())
    assert_holds(running[1], 0.875 + 0.125 * x.var((0, 2, 3), ddof=1))
    infer = dnn.cudnnBatchNormalizationForwardInference
    assert infer(*head, upload(mean + 1), upload(variance), c_double(0.25)) == 0
    assert_holds(y[1], expected - scale / np.sqrt(variance + 0.25))


def check_softmax():
    # The input lies with its channels last, and the result is blended into the output.
    stored = np.ascontiguousarray(x.transpose(0, 2, 3, 1))
    turned = (described(stored.transpose(0, 3, 1, 2)), upload(stored))
    for mode, axes in ((0, (1, 2, 3)), (1, 1)):
        shares = np.exp(x) / np.exp(x).sum(axes, keepdims=True)
        for algorithm, expected in ((1, shares), (2, np.log(shares))):
            y = given(x)
            assert dnn.cudnnSoftmaxForward(handle, algorithm, mode, ONE, *turned, HALF, *y) == 0
            assert_holds(y[1], expected + x / 2)


def check_pools():
    padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (0, 0)], constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 2), (2, 3))[:, :, ::2]
    results = [
        np.nanmax(windows, (4, 5)),
        np.nansum(windows, (4, 5)) / 6,
        np.nanmean(windows, (4, 5)),
    ]
    for mode, expected in enumerate(results):
        pool, y = (
            made(dnn.cudnnCreatePoolingDescriptor),
            given(np.zeros(expected.shape, np.float32)),
        )
        assert (
            dnn.cudnnSetPoolingNdDescriptor(pool, mode, 1, 2, *map(ints, ([3, 2], [1, 0], [2, 1])))
            == 0
        )
        assert dnn.cudnnPoolingForward(handle, pool, ONE, *given(x), ZERO, *y) == 0
        assert_holds(y[1], expected)


def reduce(operation, output, indices):
    reduction = made(dnn.cudnnCreateReduceTensorDescriptor)
    assert dnn.cudnnSetReduceTensorDescriptor(reduction, operation, 0, 1, 1, 0) == 0
    room = (indices, c_size_t(4 * 8), None, c_size_t(0))
    return dnn.cudnnReduceTensor(handle, reduction, *room, ONE, *given(x), ZERO, *output)


def check_reductions():
    lines = x.transpose(0, 2, 1, 3).reshape(8, 15)
    sizes = np.abs(lines)
    results = [lines.sum(1), lines.prod(1), lines.min(1), lines.max(1), sizes.max(1)]
    results += [lines.mean(1), sizes.sum(1), np.linalg.norm(lines, axis=1)]
    for operation, expected in enumerate(results):
        y, indices = given(noise(2, 1, 4, 1)), upload(np.zeros(8, np.int32))
        assert reduce(operation, y, indices) == 0
        assert_holds(y[1], expected)
        if operation == 3:
            assert (download(indices, np.zeros(8, np.int32)) == lines.argmax(1)).all()
    assert reduce(0, given(noise(2, 2, 4, 1)), None) == BAD_PARAMETER


if sys.argv[1:] == ["short"]:
    assert reduce(0, (described(noise(2, 1, 4, 1)), upload(noise(7))), None) != 0
elif sys.argv[1:] == ["convolution"]:
    assert dnn.cudnnConvolutionForward(handle) != 0
else:
    for check in (check_normalization, check_softmax, check_pools, check_reductions):
        check()
    print("all results are right")
