"""Products of quantized levels, in whole numbers."""

import numpy as np
from onnx import helper

from crosscheck.nodes import Array, Call, attributes, evaluate


def centered(levels: Array, zero_point: Array | int, axis: int) -> Array:
    return levels.astype(np.float64) - along(zero_point, levels, axis)


def along(parameter: Array | float, levels: Array, axis: int) -> Array:
    """A vector has a number for each position of an axis."""
    wide = np.asarray(parameter).astype(np.float64)
    return wide.reshape(-1, *[1] * (-1 - axis)) if wide.ndim == 1 and levels.ndim > 1 else wide


def convolve(call: Call, x: Array, weights: Array) -> Array:
    node = helper.make_node("Conv", ["x", "w"], ["y"], **attributes(call.node))
    return evaluate(Call(node, {"x": x, "w": weights}, 11))[0]


def requantize(real: Array, scale: Array, zero_point: Array) -> list[Array]:
    limits = np.iinfo(zero_point.dtype)
    levels = np.clip(np.rint(real / scale.item()) + zero_point.item(), limits.min, limits.max)
    return [np.asarray(levels).astype(zero_point.dtype)]


def conv_integer(call: Call) -> list[Array]:
    weights = centered(call.input(1), call.input(3, 0), -call.x.ndim)
    return [convolve(call, centered(call.x, call.input(2, 0), -1), weights).astype(np.int32)]


def linear_conv(call: Call) -> list[Array]:
    weights = centered(call.input(3), call.input(5), -call.x.ndim)
    sums = convolve(call, centered(call.x, call.input(2), -1), weights)
    bias, scales = (along(x, sums, 1 - sums.ndim) for x in (call.input(8, 0), call.input(4)))
    return requantize((sums + bias) * call.input(1) * scales, call.input(6), call.input(7))


def real_product(left: Array, right: Array, *parameters: Array | int) -> Array:
    """The parameters are the scale and the zero point of each factor."""
    rows = centered(left, parameters[1], -2) * along(parameters[0], left, -2)
    return np.asarray(rows @ (centered(right, parameters[3], -1) * along(parameters[2], right, -1)))


def linear_matmul(call: Call) -> list[Array]:
    real = real_product(call.x, call.input(3), *map(call.input, (1, 2, 4, 5)))
    return requantize(real, call.input(6), call.input(7))


def matmul_to_float(call: Call) -> list[Array]:
    parameters = [call.input(k, 0) for k in (2, 4, 3, 5)]
    return [real_product(call.x, call.input(1), *parameters) + call.input(6, 0)]


def dynamic_matmul(call: Call) -> list[Array]:
    node = helper.make_node("DynamicQuantizeLinear", ["x"], ["y", "scale", "zero"])
    levels, *own = evaluate(Call(node, {"x": call.x.astype(np.float32)}, 11))
    product = real_product(levels, call.input(1), *own, call.input(2), call.input(3, 0))
    return [product + call.input(4, 0)]


def matmul_nbits(call: Call) -> list[Array]:
    bits, block, depth, columns = (call.get(k, 4) for k in ("bits", "block_size", "K", "N"))
    blocks = -(-depth // block)

    def unpack(packed: Array) -> Array:
        shifted = packed.reshape(columns, -1, 1) >> np.arange(0, 8, bits)
        return np.asarray(shifted & (1 << bits) - 1).reshape(columns, -1)

    zero = call.input(3, np.full((columns, blocks), 2.0 ** (bits - 1)))
    zero = unpack(zero)[:, :blocks] if zero.dtype == np.uint8 else zero
    levels = unpack(call.input(1)).reshape(columns, blocks, block)
    weights = (levels - zero.reshape(columns, blocks, 1)) * call.input(2).reshape(
        columns, blocks, 1
    )
    return [call.x @ weights.reshape(columns, -1)[:, :depth].T + call.input(5, 0)]
