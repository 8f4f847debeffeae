"""pytest test_triton.py. Without gpu="sim", the same tests run on a real GPU."""

import triton_kernels as kernels

import opsieve

LAYER_NORM = """
layer_norm (float[N, C] x, float[C] weight, float[C] bias) => (float[N, C] y) {
    y = LayerNormalization(x, weight, bias)
}"""
MATMUL = "matmul (float16[M, K] a, float16[K, N] b) => (float16[M, N] c) { c = MatMul(a, b) }"
ATTENTION = """
attention (float16[B, H, S, D] q, float16[B, G, S, D] k, float16[B, G, S, D] v)
        => (float16[B, H, S, D] y) {
    y = Attention<is_causal = 1>(q, k, v)
}"""


def test_softmax():
    opsieve.assert_op("Softmax", kernels.softmax, gpu="sim", strides=True)


def test_layer_norm():
    opsieve.assert_graph(LAYER_NORM, kernels.layer_norm, gpu="sim")


def test_matmul():
    opsieve.assert_graph(MATMUL, kernels.matmul, gpu="sim")


def test_attention():
    needs = ["D in (16, 32, 64)", "H % G == 0", "finite"]
    opsieve.assert_graph(ATTENTION, kernels.causal_attention, gpu="sim", require=needs)
