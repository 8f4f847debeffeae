"""Runs a model on NumPy, one node at a time."""

from collections.abc import Callable, Collection, Iterator
from itertools import repeat
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from crosscheck.nodes import Array, Values, attributes, is_float
from crosscheck.numpy_ops import run_exactly

NodeRunner = Callable[[onnx.NodeProto, Values], list[Array]]


def opset_of(model: onnx.ModelProto) -> int:
    return next(int(item.version) for item in model.opset_import if not item.domain)


def iterate(node: onnx.NodeProto, values: Values, run_node: NodeRunner) -> list[Array]:
    body = attributes(node)["body"]
    trips, condition, *carried = (values[name] if name else None for name in node.input)
    goes_on = condition is None or condition.item()
    scanned: list[list[Array]] = []
    while goes_on and (trips is None or len(scanned) < trips.item()):
        arguments: list[Any] = [np.array(len(scanned)), np.array(True), *carried]
        bound = {item.name: x for item, x in zip(body.input, arguments, strict=True)}
        flag, *results = walk(body, values | bound, run_node)
        goes_on = flag.item()
        carried = list(results[: len(carried)])
        scanned.append(results[len(carried) :])
    return [np.asarray(x) for x in carried] + [np.stack(xs) for xs in zip(*scanned, strict=True)]


def scan(node: onnx.NodeProto, values: Values, run_node: NodeRunner) -> list[Array]:
    given = attributes(node)
    operands = [values[name] for name in node.input]
    kept = len(operands) - given["num_scan_inputs"]

    def turns(side: str) -> Iterator[tuple[int, int]]:
        axes, directions = (
            given.get(f"scan_{side}_{x}", repeat(0)) for x in ("axes", "directions")
        )
        return ((axis, -1 if back else 1) for axis, back in zip(axes, directions, strict=False))

    carried, scanned = operands[:kept], []
    rows = [
        np.moveaxis(x, axis, 0)[::step]
        for x, (axis, step) in zip(operands[kept:], turns("input"), strict=False)
    ]
    for slices in zip(*rows, strict=True):
        arguments = zip(given["body"].input, (*carried, *slices), strict=True)
        results = walk(
            given["body"], values | {k.name: np.asarray(x) for k, x in arguments}, run_node
        )
        carried = results[:kept]
        scanned.append(results[kept:])
    columns = zip(zip(*scanned, strict=True), turns("output"), strict=False)
    return carried + [np.stack(xs[::step], axis) for xs, (axis, step) in columns]


def walk(graph: onnx.GraphProto, outer: Values, run_node: NodeRunner) -> list[Array]:
    """Runs a graph one node at a time, following each If, Loop and Scan."""
    values = outer | {item.name: numpy_helper.to_array(item) for item in graph.initializer}
    for node in graph.node:
        if node.op_type == "If":
            branch = "then_branch" if values[node.input[0]].item() else "else_branch"
            results = walk(attributes(node)[branch], values, run_node)
        elif node.op_type == "Loop":
            results = iterate(node, values, run_node)
        elif node.op_type == "Scan":
            results = scan(node, values, run_node)
        else:
            results = run_node(node, {name: values[name] for name in node.input if name})
        values.update(zip([name for name in node.output if name], results, strict=True))
    return [values[item.name] for item in graph.output]


def element_types(graph: onnx.GraphProto) -> dict[str, Any]:
    types = {
        item.name: helper.tensor_dtype_to_np_dtype(item.type.tensor_type.elem_type)
        for item in (*graph.value_info, *graph.output)
        if item.type.tensor_type.elem_type
    }
    for node in graph.node:
        for item in node.attribute:
            types |= element_types(item.g)
    return types


def run_model(
    model: onnx.ModelProto, inputs: Values, skipped: Collection[str] = (), rounds: bool = True
) -> list[Array]:
    """Rounds each result to its type, if it `rounds`, but for Casts that give `skipped` floats."""
    types = element_types(onnx.shape_inference.infer_shapes(model).graph)

    def run_node(node: onnx.NodeProto, operands: Values) -> list[Array]:
        results = run_exactly(node, operands, opset_of(model))
        if node.output[0] in skipped and is_float(results[0]):
            return [operands[node.input[0]].astype(np.float64)]
        if not rounds:
            return results
        names = [name for name in node.output if name]
        # ONNX infers no types past a Compress before opset 11.
        return [
            np.asarray(x).astype(types.get(name, np.asarray(x).dtype))
            for x, name in zip(results, names, strict=True)
        ]

    results = walk(model.graph, inputs, run_node)
    return [x.astype(types[item.name]) for x, item in zip(results, model.graph.output, strict=True)]
