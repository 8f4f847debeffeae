"""Shows, without opsieve's bounds, why ONNX Runtime failed a case that NumPy passes."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import onnx
from onnx import helper

from crosscheck.nodes import Array, Values, attributes, is_float, single_node_graph
from crosscheck.numpy_model import element_types, opset_of, run_model, walk
from crosscheck.numpy_ops import run_exactly
from crosscheck.runtime import Runtime, RuntimeFailure

# Of a tensor's largest value: twenty of float16's roundings, or thousands of float32's.
GROSS_ERROR = 0.01
GROSS_ERROR_WITHOUT_16_BITS = 0.001
GROSS_ERROR_OF_ONE_NODE = {"float32": 0.0002, "float64": 1e-9}


class Blamed(Exception):
    """Stops a walk at the node that is at fault."""


def all_nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for item in node.attribute:
            yield from all_nodes(item.g)


def errors(actual: Array, expected: Array) -> Array:
    """Each element's error as a share of the tensor's largest value; 1 if only one is finite."""
    if actual.shape != expected.shape:
        return np.ones(1)
    got, wanted = actual.astype(np.float64).ravel(), expected.astype(np.float64).ravel()
    if not is_float(expected):
        return np.asarray(actual != expected, np.float64).ravel()
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1e-30)
    same = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
    return np.where(same, 0, np.nan_to_num(np.abs(got - wanted) / scale, nan=1, posinf=1))


def all_errors(actual: list[list[Array]], expected: list[list[Array]]) -> Array:
    pairs = zip(sum(actual, []), sum(expected, []), strict=True)
    return np.concatenate([np.zeros(1)] + [errors(got, wanted) for got, wanted in pairs])


def describe(node: onnx.NodeProto) -> str:
    given = attributes(node)
    if given.get("coordinate_transformation_mode") == b"tf_crop_and_resize":
        return "Resize with tf_crop_and_resize"
    if given.get("keep_aspect_ratio_policy", b"stretch") != b"stretch":
        return "Resize with keep_aspect_ratio_policy"
    return str(node.op_type) + (" with antialias" if given.get("antialias") else "")


def blame_a_node(runtime: Runtime, model: onnx.ModelProto, runs: list[Values]) -> str | None:
    """Runs each node alone, and holds it against NumPy on the same inputs."""

    def run_node(node: onnx.NodeProto, inputs: Values) -> list[Array]:
        graph = single_node_graph(node, inputs)
        single = helper.make_model(
            graph, opset_imports=model.opset_import, ir_version=model.ir_version
        )
        expected = run_exactly(node, inputs, opset_of(model))
        empty = " on an empty tensor" if any(x.size == 0 for x in expected) else ""
        try:
            actual = runtime.run(single, [inputs])[0]
        except RuntimeFailure as failure:
            kind = "lacks a kernel for" if failure.is_missing_kernel() else "bug: fails on"
            raise Blamed(f"{kind} {describe(node)}{empty}") from None
        rounded = [np.asarray(x).astype(y.dtype) for x, y in zip(expected, actual, strict=True)]
        limit = GROSS_ERROR_OF_ONE_NODE.get(actual[0].dtype.name, GROSS_ERROR)
        if all_errors([actual], [rounded]).max() > limit:
            raise Blamed(f"bug: wrong {describe(node)}{empty}")
        return actual

    try:
        for inputs in runs:
            walk(model.graph, inputs, run_node)
    except Blamed as blamed:
        return str(blamed)
    return None


def skips_a_cast(model: onnx.ModelProto, runs: list[Values], actual: list[list[Array]]) -> bool:
    """Whether an output is far nearer to NumPy's when some Casts to a float do not round."""
    casts = [
        node.output[0] for node in all_nodes(model.graph) if node.op_type in ("Cast", "CastLike")
    ]

    def distances(skipped: tuple[str, ...], rounds: bool) -> Array:
        expected = [run_model(model, run, skipped, rounds) for run in runs]
        pairs = zip(sum(actual, []), sum(expected, []), strict=True)
        return np.array([errors(got, wanted).sum() for got, wanted in pairs])

    subsets = [subset for size in range(len(casts)) for subset in combinations(casts, size + 1)]
    return any(
        (distances(subset, rounds) < distances((), rounds) / 2).any()
        for rounds in (True, False)
        for subset in subsets
    )


def quantizes_a_factor(
    runtime: Runtime, model: onnx.ModelProto, runs: list[Values], actual: list[list[Array]]
) -> bool:
    """Whether an output is far nearer to NumPy's once a fused MatMulNBits must keep float32."""
    exact = [run_model(model, run) for run in runs]
    wide = runtime.run(model, runs, {"session.qdq_matmulnbits_accuracy_level": "1"})
    triples = zip(sum(wide, []), sum(actual, []), sum(exact, []), strict=True)
    return any(
        errors(kept, wanted).sum() < errors(got, wanted).sum() / 4 for kept, got, wanted in triples
    )


def blame(runtime: Runtime, model: onnx.ModelProto, runs: list[Values]) -> str | None:
    """The runtime's defect, or None if only opsieve's bounds could be at fault."""
    try:
        actual = runtime.run(model, runs)
    except RuntimeFailure as failure:
        if failure.is_missing_kernel():
            return "lacks a kernel"
        return blame_a_node(runtime, model, runs) or "bug: fails on a graph whose nodes run alone"
    if skips_a_cast(model, runs, actual):
        return "bug: a Cast does not round"
    if quantizes_a_factor(runtime, model, runs, actual):
        return "bug: a product with dequantized weights quantizes its other factor"
    cause = blame_a_node(runtime, model, runs)
    types = element_types(onnx.shape_inference.infer_shapes(model).graph).values()
    is_coarse = any("float16" in np.dtype(dtype).name for dtype in types)
    error = all_errors(actual, [run_model(model, run) for run in runs]).max()
    if cause is None and error > (GROSS_ERROR if is_coarse else GROSS_ERROR_WITHOUT_16_BITS):
        return "bug: wrong on a graph whose nodes are right alone"
    return cause
