"""pytest test_numpy.py"""

import numpy as np

import opsieve


def softmax(x, axis):
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def test_softmax():
    opsieve.assert_op("Softmax", softmax, strides=True)


def test_swiglu():
    model = """
    swiglu (float[N, C] gate, float[N, C] x) => (float[N, C] y) {
        sigmoid = Sigmoid(gate)
        swish = Mul(gate, sigmoid)
        y = Mul(swish, x)
    }"""
    opsieve.assert_graph(model, lambda gate, x: gate / (1 + np.exp(-gate)) * x)


def test_adam_step():
    def fused(weight, mean, square):
        return weight - 1e-3 * mean * (1 / (np.abs(square) ** 0.5 + 1e-8))

    def reference(weight, mean, square):
        return weight - 1e-3 * mean / (np.sqrt(np.abs(square)) + 1e-8)

    opsieve.assert_same(fused, reference, "float[N] weight, float[N] mean, float[N] square")
