"""Arrays on the simulated GPU, for the scripts that test its libraries."""

import ctypes
from ctypes import byref, c_size_t, c_void_p

import numpy as np

BY_ADDRESS = 4
runtime = ctypes.CDLL("libcudart.so.13")


def upload(array):
    address = c_void_p()
    assert runtime.cudaMalloc(byref(address), c_size_t(array.nbytes)) == 0
    assert runtime.cudaMemcpy(address, array.tobytes(), c_size_t(array.nbytes), BY_ADDRESS) == 0
    return address


def download(address, like):
    array = np.empty(like.shape, like.dtype)
    target = c_void_p(array.ctypes.data)
    assert runtime.cudaMemcpy(target, address, c_size_t(array.nbytes), BY_ADDRESS) == 0
    return array


def made(function, *arguments):
    """The handle or descriptor that a call creates."""
    result = c_void_p()
    assert function(byref(result), *arguments) == 0
    return result


def noise(*shape):
    return np.random.default_rng(sum(shape)).normal(size=shape).astype(np.float32)


def assert_holds(address, expected):
    expected = np.asarray(expected, np.float32)
    np.testing.assert_allclose(download(address, expected), expected, rtol=1e-5, atol=1e-6)
