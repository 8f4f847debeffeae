"""Runs one node in float64, sharing nothing with opsieve's reference.

The onnx package's evaluator does most operators. Those that it computes in float32, lacks at some
opset or gets wrong are written here from the specification.
"""

import math
from collections.abc import Callable

import numpy as np
import onnx

from crosscheck import numpy_integer
from crosscheck.nodes import Array, Call, Values, attributes, evaluate, is_float
from crosscheck.numpy_recurrent import recurrent
from crosscheck.numpy_resize import grid_sample, resize, upsample
from crosscheck.numpy_window import conv_transpose, pool

EPSILON = float(np.float32(1e-5))


def standardize(x: Array, first_axis: int, epsilon: float) -> tuple[Array, Array, Array]:
    axes = tuple(range(first_axis % x.ndim, x.ndim))
    mean = x.mean(axes, keepdims=True)
    inverse = 1 / np.sqrt(((x - mean) ** 2).mean(axes, keepdims=True) + epsilon)
    return (x - mean) * inverse, mean, inverse


def channel_norm(call: Call) -> list[Array]:
    x = call.x
    if x.size == 0:
        return [x]
    grouped = x.reshape(x.shape[0], call.get("num_groups", x.shape[1]), -1)
    normal = standardize(grouped, 2, call.get("epsilon", EPSILON))[0].reshape(x.shape)
    along_channels = (-1,) + (1,) * (x.ndim - 2)
    return [normal * call.input(1).reshape(along_channels) + call.input(2).reshape(along_channels)]


def flatten(call: Call) -> list[Array]:
    shape, axis = call.x.shape, call.get("axis", 1)
    return [call.x.reshape(math.prod(shape[:axis]), math.prod(shape[axis:]))]


def layer_norm(call: Call) -> list[Array]:
    normal, mean, inverse = standardize(call.x, call.get("axis", -1), call.get("epsilon", EPSILON))
    return call.wanted(normal * call.input(1) + call.input(2, 0), mean, inverse)


def batch_norm(call: Call) -> list[Array]:
    x = call.x
    given = [call.input(position) for position in range(1, 5)]
    scale, bias, mean, variance = (
        y.reshape(y.shape + (1,) * max(x.ndim - 1 - y.ndim, 0)) for y in given
    )
    running = []
    if call.get("training_mode"):
        axes = tuple(axis for axis in range(x.ndim) if axis != 1)
        mean, variance = x.mean(axes).reshape(mean.shape), x.var(axes).reshape(mean.shape)
        momentum = call.get("momentum", float(np.float32(0.9)))
        running = [
            old * momentum + new.ravel() * (1 - momentum)
            for old, new in zip(given[2:], (mean, variance), strict=True)
        ]
    return [(x - mean) / np.sqrt(variance + call.get("epsilon", EPSILON)) * scale + bias, *running]


def softmax(call: Call) -> list[Array]:
    """Before opset 13, the axes from `axis` on are one."""
    if call.x.size == 0:
        return [call.x]
    if call.opset >= 13 and call.node.op_type == "Hardmax":
        return evaluate(call)
    axis = call.get("axis", 1 if call.opset < 13 else -1) % call.x.ndim
    x = call.x.reshape(*call.x.shape[:axis], -1) if call.opset < 13 else call.x
    shifted = x - x.max(axis, keepdims=True)
    logarithm = shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))
    if call.node.op_type == "Hardmax":
        return [(np.arange(x.shape[-1]) == x.argmax(-1)[..., None]).reshape(call.x.shape) * 1.0]
    return [
        (np.exp(logarithm) if call.node.op_type == "Softmax" else logarithm).reshape(call.x.shape)
    ]


def gemm(call: Call) -> list[Array]:
    left = call.x.mT if call.get("transA") and call.x.ndim > 1 else call.x
    right = call.input(1).T if call.get("transB") else call.input(1)
    alpha, beta = (np.array(call.get(name, 1)) for name in ("alpha", "beta"))
    if not is_float(left):
        alpha, beta = (factor.astype(np.int64).astype(left.dtype) for factor in (alpha, beta))
    return [alpha * (left @ right) + (beta * call.input(2) if len(call.node.input) > 2 else 0)]


def reduce_mean(call: Call) -> list[Array]:
    """The evaluator goes through float64, which loses integers past 2^53."""
    if is_float(call.x):
        return evaluate(call)
    high, low = np.divmod(call.x.astype(np.int64), 1 << 32)
    means = [evaluate(call.changed(np.asarray(part, np.float64)))[0] for part in (high, low)]
    whole, fraction = np.divmod(means[0], 1)
    rest = np.round(fraction * (1 << 32) + means[1]).astype(np.int64)
    return [np.asarray(whole.astype(np.int64) * (1 << 32) + rest).astype(call.x.dtype)]


def shrink(call: Call) -> list[Array]:
    x, limit = call.x, call.get("lambd", 0.5)
    bias = (
        np.array(call.get("bias", 0)).astype(x.dtype if is_float(x) else np.int64).astype(x.dtype)
    )
    return [np.where(x < -limit, x + bias, np.where(x > limit, x - bias, np.zeros_like(x)))]


def pad(call: Call) -> list[Array]:
    x = call.x
    if x.ndim == 0:
        return [x]
    pads = np.zeros((x.ndim, 2), int)
    pads[call.input(3, slice(None))] = np.reshape(call.input(1, call.get("pads")), (2, -1)).T
    x = x[tuple(slice(max(-a, 0), n - max(-b, 0)) for (a, b), n in zip(pads, x.shape, strict=True))]
    mode = call.get("mode", b"constant").decode()
    value = {"constant_values": call.input(2, call.get("value", 0))} if mode == "constant" else {}
    return [np.pad(x, pads.clip(0), mode, **value)]


def attention(call: Call) -> list[Array]:
    """The evaluator caps the scores that the text calls raw, and takes a mask's rows for Q's."""
    keys, values = call.input(1), call.input(2)
    if keys.shape[-2] + call.input(4, keys).shape[-2] == 0 or call.x.size == 0:
        width = values.shape[-1] * call.get("q_num_heads", 1) // call.get("kv_num_heads", 1)
        return call.wanted(np.zeros((*call.x.shape[:-1], width)), call.input(4), call.input(5))
    if call.input(3) is not None:
        rows = np.zeros((call.x.shape[-2], 1), bool)
        call = call.changed(np.broadcast_arrays(call.input(3), rows)[0], position=3)
    results = evaluate(call)
    if len(call.node.output) == 4 and call.get("qk_matmul_output_mode", 0) == 0:
        results[-1] = evaluate(call.changed(without="softcap"))[-1]
    return results


def quantization_parameters(call: Call) -> list[Array]:
    """The scale and the zero point, in a shape that broadcasts to x."""
    x, scale = call.x, call.input(1)
    parameters = [scale, call.input(2, np.zeros_like(scale)).astype(np.float64)]
    if scale.ndim == 0:
        return parameters
    axis = call.get("axis", 1) % x.ndim
    if call.get("block_size"):
        return [
            y.take(np.arange(x.shape[axis]) // call.get("block_size"), axis) for y in parameters
        ]
    return [y.reshape(y.shape + (1,) * (x.ndim - 1 - axis)) for y in parameters]


def quantize(call: Call) -> list[Array]:
    scale, zero_point = quantization_parameters(call)
    named = onnx.helper.tensor_dtype_to_np_dtype(call.get("output_dtype") or onnx.TensorProto.UINT8)
    limits = np.iinfo(call.input(2, np.zeros(0, named)).dtype)
    return [
        np.clip(np.rint(call.x / scale) + zero_point, limits.min, limits.max).astype(limits.dtype)
    ]


def dequantize(call: Call) -> list[Array]:
    scale, zero_point = quantization_parameters(call)
    return [(call.x - zero_point) * scale]


def squeeze(call: Call) -> list[Array]:
    axes = call.input(1, call.get("axes"))
    return [call.x.squeeze(None if axes is None else tuple(axes))]


def rms_norm(call: Call) -> list[Array]:
    axes = tuple(range(call.get("axis", -1) % call.x.ndim, call.x.ndim))
    divisor = np.sqrt((call.x**2).mean(axes, keepdims=True) + call.get("epsilon", EPSILON))
    return [call.x / divisor * call.input(1)]


def matmul_integer(call: Call) -> list[Array]:
    row_points, column_points = (np.asarray(call.input(k, 0), np.int64) for k in (2, 3))
    row_points = row_points[:, None] if row_points.ndim == 1 else row_points
    return [(call.x - row_points) @ (call.input(1) - column_points)]


def one_hot(call: Call) -> list[Array]:
    """The evaluator does not cast the indices, and counts from the end at every opset."""
    depth, indices = int(call.input(1).item()), call.x.astype(np.int64)
    if call.opset >= 11:
        indices = np.where(indices < 0, indices + depth, indices)
    hot = np.moveaxis(indices[..., None] == np.arange(depth), -1, call.get("axis", -1))
    return [call.input(2)[hot.astype(int)]]


def scatter(call: Call) -> list[Array]:
    node = onnx.helper.make_node(
        "ScatterElements", call.node.input, ["y"], axis=call.get("axis", 0)
    )
    return evaluate(Call(node, call.values, 11))


def roi_align(call: Call) -> list[Array]:
    """The evaluator shifts by half a pixel at every opset."""
    if call.opset >= 16:
        return evaluate(call)
    given = attributes(call.node) | {"coordinate_transformation_mode": "output_half_pixel"}
    node = onnx.helper.make_node("RoiAlign", call.node.input, ["y"], **given)
    return evaluate(Call(node, call.values, 16))


def power(call: Call) -> list[Array]:
    """Only a base of 1 or -1 has an integer for a negative power, the same as for the positive."""
    exponent = call.input(1)
    if is_float(call.x) or (exponent != np.round(exponent)).any():
        return evaluate(call)
    return [call.x ** np.abs(exponent).astype(call.x.dtype)]


OWN_OPERATORS: dict[str, Callable[[Call], list[Array]]] = {
    "Attention": attention,
    "AveragePool": pool,
    "BatchNormalization": batch_norm,
    "CastLike": lambda call: [call.x],
    "ConvInteger": numpy_integer.conv_integer,
    "ConvTranspose": conv_transpose,
    "DequantizeLinear": dequantize,
    "DynamicQuantizeMatMul": numpy_integer.dynamic_matmul,
    "Erf": lambda call: [np.vectorize(math.erf, [float])(call.x)],
    "Flatten": flatten,
    "GRU": recurrent,
    "Gemm": gemm,
    "GlobalAveragePool": lambda call: [call.x.mean(tuple(range(2, call.x.ndim)), keepdims=True)],
    "GlobalMaxPool": lambda call: [
        call.x.max(tuple(range(2, call.x.ndim)), keepdims=True, initial=-np.inf)
    ],
    "GridSample": grid_sample,
    "GroupNormalization": channel_norm,
    "Hardmax": softmax,
    "InstanceNormalization": channel_norm,
    "LSTM": recurrent,
    "LayerNormalization": layer_norm,
    "LogSoftmax": softmax,
    "LpPool": pool,
    "MatMulInteger": matmul_integer,
    "MatMulIntegerToFloat": numpy_integer.matmul_to_float,
    "MatMulNBits": numpy_integer.matmul_nbits,
    "MaxPool": pool,
    "OneHot": one_hot,
    "Pad": pad,
    "Pow": power,
    "QLinearConv": numpy_integer.linear_conv,
    "QLinearMatMul": numpy_integer.linear_matmul,
    "QuantizeLinear": quantize,
    "RMSNormalization": rms_norm,
    "RNN": recurrent,
    "ReduceLogSum": lambda call: evaluate(call.changed(call.x.astype(np.float64))),
    "ReduceLogSumExp": lambda call: (
        evaluate(call.changed(call.x.astype(np.float64))) if call.x.ndim else [call.x]
    ),
    "ReduceMean": reduce_mean,
    "Resize": resize,
    "RoiAlign": roi_align,
    "Scatter": scatter,
    "Shrink": shrink,
    "Slice": lambda call: evaluate(call) if call.x.ndim else [call.x],
    "Softmax": softmax,
    "Softsign": lambda call: [call.x / (1 + np.abs(call.x))],
    "Squeeze": squeeze,
    "Unsqueeze": lambda call: [np.expand_dims(call.x, tuple(call.input(1, call.get("axes"))))],
    "Upsample": upsample,
}


def run_exactly(node: onnx.NodeProto, inputs: Values, opset: int) -> list[Array]:
    """The results are yet to be cast to their types."""
    if node.op_type == "BitCast":
        return evaluate(Call(node, inputs, opset))
    wide = {name: x.astype(np.float64) if is_float(x) else x for name, x in inputs.items()}
    return OWN_OPERATORS.get(node.op_type, evaluate)(Call(node, wide, opset))
