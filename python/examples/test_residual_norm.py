"""pytest test_residual_norm.py. Without gpu="sim", the same tests run on a real GPU."""

from pathlib import Path

import numpy as np

import opsieve

kernels = opsieve.cuda.load(Path(__file__).with_name("residual_norm.cu"))


def test_forward():
    def forward(x, residual, weight, bias):
        total, y = np.empty_like(x), np.empty_like(x)
        kernels.forward[len(x), 32](x, residual, weight, bias, total, y, len(weight))
        return total, y

    model = """
    norm (bfloat16[N, C] x, bfloat16[N, C] residual, bfloat16[C] weight, bfloat16[C] bias)
            => (bfloat16[N, C] total, bfloat16[N, C] y) {
        total = Add(x, residual)
        y = LayerNormalization(total, weight, bias)
    }"""
    opsieve.assert_graph(model, forward, require="C % 256 == 0", gpu="sim")


def test_backward():
    def backward(dy, x, weight):
        dx, (dweight, dbias) = np.empty_like(x), np.zeros((2, len(weight)), np.float32)
        kernels.backward[len(x), 32](dy, x, weight, dx, dweight, dbias, len(weight))
        return dx, dweight, dbias

    def reference(dy, x, weight):
        scale = 1 / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        normal, given = (x - x.mean(1, keepdims=True)) * scale, dy * weight
        mean, slope = (part.mean(1, keepdims=True) for part in (given, given * normal))
        return (given - mean - normal * slope) * scale, (dy * normal).sum(0), dy.sum(0)

    inputs = "bfloat16[N, C] dy, bfloat16[N, C] x, bfloat16[C] weight"
    opsieve.assert_same(backward, reference, inputs, require="C % 256 == 0", gpu="sim")
