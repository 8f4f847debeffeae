"""Four ordinary Triton kernels, with launchers that take NumPy arrays."""

from typing import Any

import numpy as np
import triton
import triton.language as tl
from numpy.typing import NDArray

Array = NDArray[Any]


def steps(array: Array) -> list[int]:
    return [stride // array.itemsize for stride in array.strides]


@triton.jit
def softmax_rows(
    x: tl.tensor, y: tl.tensor, width: int, row_step: int, step: int, BLOCK: tl.constexpr
) -> None:
    row = tl.program_id(0).to(tl.int64)
    x += row * row_step
    greatest = tl.full([BLOCK], -float("inf"), tl.float32)
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        part = tl.load(x + columns * step, columns < width, other=-float("inf"))
        greatest = tl.maximum(greatest, part)
    shift = tl.max(greatest)
    sums = tl.zeros([BLOCK], tl.float32)
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        sums += tl.exp(tl.load(x + columns * step, columns < width, other=-float("inf")) - shift)
    total = tl.sum(sums)
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        weights = tl.exp(tl.load(x + columns * step, columns < width) - shift)
        tl.store(y + row * width + columns, weights / total, columns < width)


def softmax(x: Array) -> Array:
    rows = x.reshape(-1, x.shape[-1])
    y = np.empty(x.shape, x.dtype)
    softmax_rows[(len(rows),)](rows, y, rows.shape[1], *steps(rows), BLOCK=128)
    return y


@triton.jit
def layer_norm_rows(
    x: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    y: tl.tensor,
    width: int,
    epsilon: float,
    BLOCK: tl.constexpr,
) -> None:
    first = tl.program_id(0).to(tl.int64) * width
    sums = tl.zeros([BLOCK], tl.float32)
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        sums += tl.load(x + first + columns, columns < width, other=0)
    mean = tl.sum(sums) / width
    squares = tl.zeros([BLOCK], tl.float32)
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        part = tl.load(x + first + columns, columns < width, other=0)
        centred = tl.where(columns < width, part - mean, 0)
        squares += centred * centred
    variance = tl.sum(squares) / width
    scale = 1 / tl.sqrt(variance + epsilon)
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        inside = columns < width
        normal = (tl.load(x + first + columns, inside) - mean) * scale
        result = normal * tl.load(weight + columns, inside) + tl.load(bias + columns, inside)
        tl.store(y + first + columns, result, inside)


def layer_norm(x: Array, weight: Array, bias: Array) -> Array:
    y = np.empty_like(x)
    layer_norm_rows[(len(x),)](x, weight, bias, y, x.shape[1], 1e-5, BLOCK=128)
    return y


@triton.jit
def matmul_tiles(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, M: int, N: int, K: int, TILE: tl.constexpr
) -> None:
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    sums = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, K, TILE):
        inner = start + tl.arange(0, TILE)
        left = tl.load(a + rows * K + inner[None, :], (rows < M) & (inner[None, :] < K), other=0)
        right = tl.load(
            b + inner[:, None] * N + columns, (inner[:, None] < K) & (columns < N), other=0
        )
        sums = tl.dot(left, right, sums)
    tl.store(c + rows * N + columns, sums, (rows < M) & (columns < N))


def matmul(a: Array, b: Array) -> Array:
    (M, K), N = a.shape, b.shape[1]
    c = np.empty((M, N), a.dtype)
    matmul_tiles[(triton.cdiv(M, 32), triton.cdiv(N, 32))](a, b, c, M, N, K, TILE=32)
    return c


@triton.jit
def causal_attention_tiles(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    y: tl.tensor,
    length: int,
    group: int,
    scale: float,
    DEPTH: tl.constexpr,
    TILE: tl.constexpr,
) -> None:
    head = tl.program_id(0)
    rows = tl.program_id(1) * TILE + tl.arange(0, TILE)[:, None]
    depth = tl.arange(0, DEPTH)[None, :]
    queries = tl.load(q + (head * length + rows) * DEPTH + depth, rows < length, other=0)
    first_key = head // group * length
    greatest = tl.full([TILE], -float("inf"), tl.float32)
    total = tl.zeros([TILE], tl.float32)
    sums = tl.zeros([TILE, DEPTH], tl.float32)
    for start in range(0, (tl.program_id(1) + 1) * TILE, TILE):
        keys = start + tl.arange(0, TILE)
        places = (first_key + keys[:, None]) * DEPTH + depth
        scores = tl.dot(queries, tl.load(k + places, keys[:, None] < length, other=0).T) * scale
        scores = tl.where(keys[None, :] <= rows, scores, -float("inf"))
        shift = tl.maximum(greatest, tl.max(scores, 1))
        weights = tl.exp(scores - shift[:, None])
        decay = tl.exp(greatest - shift)
        total = total * decay + tl.sum(weights, 1)
        values = tl.load(v + places, keys[:, None] < length, other=0)
        sums = tl.dot(weights.to(values.dtype), values, sums * decay[:, None])
        greatest = shift
    tl.store(y + (head * length + rows) * DEPTH + depth, sums / total[:, None], rows < length)


def causal_attention(q: Array, k: Array, v: Array) -> Array:
    batch, heads, length, depth = q.shape
    y = np.empty_like(q)
    grid = (batch * heads, triton.cdiv(length, 32))
    group = heads // k.shape[1]
    causal_attention_tiles[grid](q, k, v, y, length, group, depth**-0.5, DEPTH=depth, TILE=32)
    return y
