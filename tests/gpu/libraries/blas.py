"""cuBLAS's products against NumPy's, under `opsieve sanitize`. Its argument is 12 or 13."""

import ctypes
import itertools
import sys
from ctypes import byref, c_float, c_longlong, c_size_t, c_void_p

import numpy as np

runtime = ctypes.CDLL(f"libcudart.so.{sys.argv[1]}")
blas = ctypes.CDLL(f"libcublas.so.{sys.argv[1]}")
TYPES = {np.float32: 0, np.float16: 2}
COMPUTE_32F, BY_ADDRESS, DEFAULT_ALGORITHM = 68, 4, -1
M, N, K, BATCH = 5, 3, 7, 2
ALPHA, BETA = byref(c_float(2)), byref(c_float(-1))


def upload(array):
    address = c_void_p()
    assert runtime.cudaMalloc(byref(address), c_size_t(array.nbytes)) == 0
    assert runtime.cudaMemcpy(address, array.tobytes(), c_size_t(array.nbytes), BY_ADDRESS) == 0
    return address


class Operand:
    """A batch of matrices by columns, each column with a padding of one."""

    def __init__(self, rows, columns, dtype, is_transposed=False):
        shape = (rows, columns + 1) if is_transposed else (columns, rows + 1)
        self.stored = np.random.default_rng(rows).integers(-4, 5, (BATCH, *shape)).astype(dtype)
        self.matrices = self.stored[..., :-1] if is_transposed else self.stored[..., :-1].mT
        self.address = upload(self.stored)
        self.words = (self.address, TYPES[dtype], shape[1])
        self.stride = c_longlong(self.stored[0].size)
        starts = self.address.value + self.stored[0].nbytes * np.arange(BATCH)
        self.listed = (upload(starts), *self.words[1:])

    def download(self):
        target = c_void_p(self.stored.ctypes.data)
        runtime.cudaMemcpy(target, self.address, c_size_t(self.stored.nbytes), BY_ADDRESS)
        return self.matrices


def arguments(name, a, b, c):
    ending = (COMPUTE_32F, DEFAULT_ALGORITHM)
    return {
        "cublasSgemm_v2": (*a.words[::2], *b.words[::2], BETA, *c.words[::2]),
        "cublasGemmEx": (*a.words, *b.words, BETA, *c.words, *ending),
        "cublasGemmBatchedEx": (*a.listed, *b.listed, BETA, *c.listed, BATCH, *ending),
        "cublasGemmStridedBatchedEx": (
            *(*a.words, a.stride, *b.words, b.stride),
            *(BETA, *c.words, c.stride, BATCH, *ending),
        ),
    }[name]


handle = c_void_p()
assert blas.cublasCreate_v2(byref(handle)) == 0
names = ["cublasGemmEx", "cublasGemmBatchedEx", "cublasGemmStridedBatchedEx"]
calls = [("cublasSgemm_v2", np.float32), *itertools.product(names, TYPES)]
for (name, dtype), flips in itertools.product(calls, itertools.product([0, 1], repeat=2)):
    a, b = Operand(M, K, dtype, flips[0]), Operand(K, N, dtype, flips[1])
    c = Operand(M, N, dtype)
    expected = 2 * a.matrices @ b.matrices - c.matrices
    if "Batched" not in name:
        expected[1] = c.matrices[1]
    assert getattr(blas, name)(handle, *flips, M, N, K, ALPHA, *arguments(name, a, b, c)) == 0
    assert np.array_equal(c.download(), expected), (name, dtype, flips)
print("all products are right")
