"""cuBLAS's sums, its batches of vectors, and cuBLASLt against NumPy, under `opsieve sanitize`."""

import ctypes
from ctypes import byref, c_float, c_int64, c_size_t

import numpy as np
from device import assert_holds, made, noise, upload

blas, light = ctypes.CDLL("libcublas.so.13"), ctypes.CDLL("libcublasLt.so.13")
handle = made(blas.cublasCreate_v2)
TWO, MINUS_ONE = byref(c_float(2)), byref(c_float(-1))

# An array by rows is its transpose by columns.
a, b, c = noise(3, 4), noise(4, 3), upload(noise(4, 3))
assert blas.cublasSgeam(handle, 1, 0, 3, 4, TWO, upload(a), 4, MINUS_ONE, upload(b), 3, c, 3) == 0
assert_holds(c, 2 * a.T - b)

x, y = noise(6), upload(noise(3))
assert blas.cublasScopy_v2(handle, 3, upload(x), 2, y, 1) == 0
assert blas.cublasSscal_v2(handle, 3, TWO, y, 1) == 0
assert blas.cublasSaxpy_v2(handle, 3, MINUS_ONE, upload(x), 1, y, 1) == 0
assert_holds(y, 2 * x[::2] - x[:3])

a, x, old = noise(2, 4, 3), noise(2, 4), noise(2, 3)
y = upload(old)
operands = (upload(a), 3, c_int64(12), upload(x), 1, c_int64(4), MINUS_ONE, y, 1, c_int64(3))
assert blas.cublasSgemvStridedBatched(handle, 0, 3, 4, TWO, *operands, 2) == 0
assert_holds(y, 2 * np.einsum("bkm,bk->bm", a, x) - old)


def set_attribute(function, target, name, value):
    assert function(target, name, byref(value), c_size_t(ctypes.sizeof(value))) == 0


def laid_out(array):
    """A batch of matrices by rows."""
    count, rows, columns = array.shape
    layout = made(light.cublasLtMatrixLayoutCreate, 0, *map(c_int64, (rows, columns, columns)))
    for name, value in (
        (1, ctypes.c_int(1)),
        (5, ctypes.c_int(count)),
        (6, c_int64(rows * columns)),
    ):
        set_attribute(light.cublasLtMatrixLayoutSetAttribute, layout, name, value)
    return upload(array), layout


a, b, c, bias = noise(2, 3, 5), noise(2, 4, 5), noise(2, 3, 4), noise(3)
operation, d = made(light.cublasLtMatmulDescCreate, 68, 0), laid_out(0 * c)
for name, value in ((4, ctypes.c_int(1)), (7, ctypes.c_int(6)), (8, upload(bias))):
    set_attribute(light.cublasLtMatmulDescSetAttribute, operation, name, value)
operands = (TWO, *laid_out(a), *laid_out(b), MINUS_ONE, *laid_out(c), *d)
ending = (None, None, c_size_t(0), None)
assert light.cublasLtMatmul(made(light.cublasLtCreate), operation, *operands, *ending) == 0
assert_holds(d[0], np.maximum(2 * a @ b.mT - c + bias[:, None], 0))
print("all results are right")
