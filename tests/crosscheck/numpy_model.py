"""Runs a model in float64, sharing nothing with opsieve's reference.

The onnx package's evaluator does most operators. It computes the normalizations in float32, gives
Softmax the meaning of opset 13 at every opset, and lacks one of Resize's mappings, so those are
written here from the specification.
"""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

Array = NDArray[Any]
Values = dict[str, Array]
NodeRunner = Callable[[onnx.NodeProto, Values], list[Array]]


def attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {item.name: helper.get_attribute_value(item) for item in node.attribute}


def opset_of(model: onnx.ModelProto) -> int:
    return int(model.opset_import[0].version)


def walk(graph: onnx.GraphProto, outer: Values, run_node: NodeRunner) -> list[Array]:
    """Runs a graph one node at a time, following each If."""
    values = outer | {item.name: numpy_helper.to_array(item) for item in graph.initializer}
    for node in graph.node:
        if node.op_type == "If":
            branch = "then_branch" if values[node.input[0]].item() else "else_branch"
            results = walk(attributes(node)[branch], values, run_node)
        else:
            results = run_node(node, {name: values[name] for name in node.input if name})
        values.update(zip([name for name in node.output if name], results, strict=True))
    return [values[item.name] for item in graph.output]


def standardize(x: Array, first_axis: int, epsilon: float) -> tuple[Array, Array, Array]:
    axes = tuple(range(first_axis % x.ndim, x.ndim))
    mean = x.mean(axes, keepdims=True)
    inverse = 1 / np.sqrt(((x - mean) ** 2).mean(axes, keepdims=True) + epsilon)
    return (x - mean) * inverse, mean, inverse


def channel_norm(node: onnx.NodeProto, inputs: list[Array]) -> list[Array]:
    x, scale, bias = inputs
    if x.size == 0:
        return [x]
    groups = attributes(node)["num_groups"] if node.op_type == "GroupNormalization" else x.shape[1]
    grouped = x.reshape(x.shape[0], groups, -1)
    normal = standardize(grouped, 2, attributes(node).get("epsilon", 1e-5))[0].reshape(x.shape)
    along_channels = (-1,) + (1,) * (x.ndim - 2)
    return [normal * scale.reshape(along_channels) + bias.reshape(along_channels)]


def layer_norm(node: onnx.NodeProto, inputs: list[Array]) -> list[Array]:
    given = attributes(node)
    normal, mean, inverse = standardize(
        inputs[0], given.get("axis", -1), given.get("epsilon", 1e-5)
    )
    results = [normal * inputs[1] + (inputs[2] if len(inputs) > 2 else 0), mean, inverse]
    return [result for result, name in zip(results, node.output, strict=False) if name]


def softmax(node: onnx.NodeProto, x: Array, opset: int) -> list[Array]:
    axis = attributes(node).get("axis", 1 if opset < 13 else -1) % x.ndim
    axes = tuple(range(axis, x.ndim)) if opset < 13 else (axis,)
    weights = np.exp(x - x.max(axes, keepdims=True, initial=-np.inf))
    return [weights / weights.sum(axes, keepdims=True)]


def gemm(node: onnx.NodeProto, inputs: list[Array]) -> list[Array]:
    given = attributes(node)
    left = inputs[0].T if given.get("transA") else inputs[0]
    right = inputs[1].T if given.get("transB") else inputs[1]
    number = left.dtype.type
    bias = number(given.get("beta", 1)) * inputs[2] if len(inputs) > 2 else number(0)
    return [number(given.get("alpha", 1)) * (left @ right) + bias]


def integer_mean(node: onnx.NodeProto, inputs: Values, opset: int) -> list[Array]:
    """The evaluator goes through float64, which loses integers past 2^53."""
    x = inputs[node.input[0]]
    high, low = np.divmod(x.astype(np.int64), 1 << 32)
    means = [
        evaluate(node, inputs | {node.input[0]: part.astype(np.float64)}, opset)[0]
        for part in (high, low)
    ]
    whole, fraction = np.divmod(means[0], 1)
    rest = np.round(fraction * (1 << 32) + means[1]).astype(np.int64)
    return [np.asarray(whole.astype(np.int64) * (1 << 32) + rest).astype(x.dtype)]


def keys_cubic(distance: Array, a: float) -> Array:
    near = (a + 2) * distance**3 - (a + 3) * distance**2 + 1
    far = a * distance**3 - 5 * a * distance**2 + 8 * a * distance - 4 * a
    return np.where(distance <= 1, near, np.where(distance < 2, far, 0))


def resize_tf_half_pixel(node: onnx.NodeProto, inputs: list[Array]) -> list[Array]:
    given = attributes(node)
    x = inputs[0]
    sizes = inputs[3] if len(inputs) > 3 else np.floor(inputs[2] * x.shape).astype(int)
    if 0 in sizes:
        return [np.zeros(sizes, x.dtype)]
    scales = sizes / x.shape if len(inputs) > 3 else inputs[2]
    for axis in np.flatnonzero(scales != 1):
        source = (np.arange(sizes[axis]) + 0.5) / scales[axis]
        last = x.shape[axis] - 1
        if given.get("mode", b"nearest") == b"nearest":
            rounded = {
                b"round_prefer_floor": np.ceil(source - 0.5),
                b"round_prefer_ceil": np.floor(source + 0.5),
                b"floor": np.floor(source),
                b"ceil": np.ceil(source),
            }[given.get("nearest_mode", b"round_prefer_floor")]
            x = x.take(rounded.clip(0, last).astype(int), axis)
            continue
        taps = np.floor(source).astype(int)[:, None] + np.arange(-1, 3)
        distance = np.abs(taps - source[:, None])
        weights = np.maximum(1 - distance, 0)
        if given["mode"] == b"cubic":
            weights = keys_cubic(distance, given.get("cubic_coeff_a", -0.75))
        if given.get("exclude_outside"):
            weights *= (taps >= 0) & (taps <= last)
            weights /= weights.sum(1, keepdims=True)
        terms = np.moveaxis(x, axis, -1)[..., taps.clip(0, last)] * weights
        x = np.moveaxis(np.where(weights == 0, 0, terms).sum(-1), -1, axis)
    return [x]


def resize_by_indices(node: onnx.NodeProto, inputs: Values, opset: int) -> list[Array]:
    """Nearest Resize of the elements' numbers, as the evaluator multiplies each by 0 or 1."""
    x = inputs[node.input[0]]
    numbered = onnx.NodeProto()
    numbered.CopyFrom(node)
    del numbered.attribute[:]
    numbered.attribute.extend(a for a in node.attribute if a.name != "extrapolation_value")
    numbers = np.arange(1.0, x.size + 1).reshape(x.shape)
    chosen = evaluate(numbered, inputs | {node.input[0]: numbers}, opset)[0].astype(int)
    outside = np.array([attributes(node).get("extrapolation_value", 0)]).astype(x.dtype)
    return [np.concatenate([outside, x.ravel()])[chosen]]


def evaluate(node: onnx.NodeProto, inputs: Values, opset: int) -> list[Array]:
    results = ReferenceEvaluator(single_node_graph(node, inputs), opsets={"": opset}).run(
        None, inputs
    )
    return [np.asarray(result) for result in results]


def single_node_graph(node: onnx.NodeProto, inputs: Values) -> onnx.GraphProto:
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in inputs.items()
    ]
    outputs = [helper.make_empty_tensor_value_info(name) for name in node.output if name]
    return helper.make_graph([node], "single", declared, outputs)


def run_exactly(node: onnx.NodeProto, inputs: Values, opset: int) -> list[Array]:
    """One node, with floats in float64. Only a Cast rounds."""
    wide = {name: x.astype(np.float64) if x.dtype.kind == "f" else x for name, x in inputs.items()}
    ordered = [wide[name] for name in node.input if name]
    given = attributes(node)
    if node.op_type in ("GroupNormalization", "InstanceNormalization"):
        return channel_norm(node, ordered)
    if node.op_type == "LayerNormalization":
        return layer_norm(node, ordered)
    if node.op_type == "Softmax":
        return softmax(node, ordered[0], opset)
    if node.op_type == "ReduceMean" and ordered[0].dtype.kind == "i":
        return integer_mean(node, wide, opset)
    if node.op_type == "Gemm":
        return gemm(node, ordered)
    if given.get("coordinate_transformation_mode") == b"tf_half_pixel_for_nn":
        return resize_tf_half_pixel(node, ordered)
    if node.op_type == "Resize" and given.get("mode", b"nearest") == b"nearest":
        return resize_by_indices(node, wide, opset)
    return evaluate(node, wide, opset)


def run_model(model: onnx.ModelProto, inputs: Values, skipped: Collection[str] = ()) -> list[Array]:
    """The outputs in their declared types. The Casts that give `skipped` values do not round."""

    def run_node(node: onnx.NodeProto, operands: Values) -> list[Array]:
        if node.output[0] in skipped:
            return [operands[node.input[0]].astype(np.float64)]
        return run_exactly(node, operands, opset_of(model))

    results = walk(model.graph, inputs, run_node)
    return [
        np.asarray(result).astype(helper.tensor_dtype_to_np_dtype(item.type.tensor_type.elem_type))
        for result, item in zip(results, model.graph.output, strict=True)
    ]
