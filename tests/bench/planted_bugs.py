"""Ten kinds of runtime bug, each an edit of the graph that ONNX Runtime is about to build.

Run as a program, this is a worker with the bug that `--set bug=JSON` describes. A bug is tied to
the name of a result, so it is also present in any piece of the model that meets its condition.
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

PRODUCTS = ("MatMul", "Gemm", "Conv")
Site = dict[str, Any]


class Graph:
    """A model's graph, by the names of its values."""

    def __init__(self, model: Any) -> None:
        self.graph = model.graph
        self.nodes = list(self.graph.node)
        self.producers = {node.output[0]: node for node in self.nodes}
        self.weights = {item.name: item for item in self.graph.initializer}
        self.outputs = {item.name for item in self.graph.output}
        self.products = [
            node
            for node in self.nodes
            if node.op_type in PRODUCTS and node.input[1] in self.weights
        ]

    def readers(self, name: str) -> list[Any]:
        return [node for node in self.nodes if name in node.input]

    def follow(self, name: str, op: str, *operands: Any) -> None:
        """Passes a result through one more operator, with constants as its other operands."""
        node = self.producers[name]
        names = [f"planted {number}" for number in range(len(operands))]
        self.graph.initializer.extend(map(numpy_helper.from_array, operands, names))
        node.output[0] = "as computed"
        added = helper.make_node(op, ["as computed", *names], [name])
        self.graph.node.insert(self.nodes.index(node) + 1, added)

    def change_weights(self, name: str, change: Callable[[Any], Any]) -> None:
        node = self.producers[name]
        weights = numpy_helper.to_array(self.weights[node.input[1]])
        changed = change(weights.astype(np.float32)).astype(weights.dtype)
        self.graph.initializer.append(numpy_helper.from_array(changed, "planted"))
        node.input[1] = "planted"

    def drop_operand(self, name: str, position: int) -> None:
        node = self.producers[name]
        del node.input[position]
        if node.op_type == "Add":
            node.op_type = "Identity"


def number(site: Site, value: Any) -> Any:
    return np.asarray(value, site["dtype"])


def scale(graph: Graph, site: Site) -> None:
    graph.follow(site["at"], "Mul", number(site, 1.02))


def clamp(graph: Graph, site: Site) -> None:
    limit = site["peak"] / 2
    graph.follow(site["at"], "Clip", number(site, -limit), number(site, limit))


def leave_last_column(graph: Graph, site: Site) -> None:
    width = site["shape"][-1]
    graph.follow(site["at"], "Mul", number(site, np.arange(width) < width - 1))


def leave_last_eighth(graph: Graph, site: Site) -> None:
    places = np.arange(np.prod(site["shape"])).reshape(site["shape"])
    graph.follow(site["at"], "Mul", number(site, places < places.size * 7 // 8))


def lose_last_term(graph: Graph, site: Site) -> None:
    node = graph.producers[site["at"]]
    is_transposed = any(item.name == "transB" and item.i for item in node.attribute)

    def without_it(weights: Any) -> Any:
        np.moveaxis(weights, int(node.op_type == "Conv" or is_transposed), 0)[-1] = 0
        return weights

    graph.change_weights(site["at"], without_it)


def round_weights(graph: Graph, site: Site) -> None:
    def to_8_bits(weights: Any) -> Any:
        step = abs(weights).max() / 127
        return np.round(weights / step) * step

    graph.change_weights(site["at"], to_8_bits)


def drop_operand(graph: Graph, site: Site) -> None:
    graph.drop_operand(site["at"], site["position"])


def read_another(graph: Graph, site: Site) -> None:
    graph.producers[site.get("reader", site["at"])].input[site["position"]] = site["other"]


def products(graph: Graph, _: dict[str, Any]) -> Iterator[Site]:
    return ({"at": node.output[0]} for node in graph.products)


def biases(graph: Graph, _: dict[str, Any]) -> Iterator[Site]:
    for node in graph.nodes:
        for position, name in enumerate(node.input):
            is_bias = node.op_type == "Add" or (node.op_type in PRODUCTS and position == 2)
            if is_bias and name in graph.weights and len(graph.weights[name].dims) == 1:
                yield {"at": node.output[0], "position": position}


def masks_or_residuals(graph: Graph, _: dict[str, Any]) -> Iterator[Site]:
    for node in graph.nodes:
        name = node.output[0]
        ops = [reader.op_type for reader in graph.readers(name)]
        if node.op_type == "Add" and ops in (["Softmax"], ["Relu"]):
            yield {"at": name, "position": 1}


def long_lived(graph: Graph, values: dict[str, Any]) -> Iterator[Site]:
    """A value with a late last reader, and a result of its size from just before that reader."""
    for start, node in enumerate(graph.nodes):
        name = node.output[0]
        readers = graph.readers(name)
        if len(readers) < 2 or values[name].dtype.kind != "f" or readers[-1].op_type != "Add":
            continue
        between = graph.nodes[start + 1 : graph.nodes.index(readers[-1])]
        alike = [
            other.output[0]
            for other in between
            if values[other.output[0]].shape == values[name].shape
            and values[other.output[0]].dtype == values[name].dtype
        ]
        if len(alike) > 1:
            position = list(readers[-1].input).index(name)
            yield {"at": name, "reader": readers[-1].output[0], "position": position} | {
                "other": alike[-2]
            }


def alike_weights(graph: Graph, _: dict[str, Any]) -> Iterator[Site]:
    first: dict[tuple[int, ...], str] = {}
    for node in graph.products:
        other = first.setdefault(tuple(graph.weights[node.input[1]].dims), node.input[1])
        if other != node.input[1]:
            yield {"at": node.output[0], "position": 1, "other": other}


@dataclass
class Kind:
    sites: Callable[[Graph, dict[str, Any]], Iterator[Site]]
    edit: Callable[[Graph, Site], None]
    needs_hidden: bool = False  # making the result an output cures it
    needs_whole: bool = False  # it is in no piece of the model


KINDS = {
    "a product is 2% too large": Kind(products, scale),
    "a bias is dropped": Kind(biases, drop_operand),
    "the last column is not written": Kind(products, leave_last_column),
    "a sum loses its last term": Kind(products, lose_last_term),
    "a result is clamped": Kind(products, clamp),
    "weights are rounded to 8 bits": Kind(products, round_weights),
    "a fusion drops a mask or a residual": Kind(masks_or_residuals, drop_operand, True),
    "a buffer is reused too early": Kind(long_lived, read_another, True, True),
    "a reader does not wait for its input": Kind(products, leave_last_eighth, True, True),
    "two layers' weights are merged": Kind(alike_weights, read_another, False, True),
}


def plant(model: Any, site: Site) -> None:
    graph = Graph(model)
    kind = KINDS[site["kind"]]
    is_whole = len(graph.nodes) == site["nodes"]
    is_hidden = site["at"] not in graph.outputs
    if (
        site["at"] in graph.producers
        and (is_whole or not kind.needs_whole)
        and (is_hidden or not kind.needs_hidden)
    ):
        kind.edit(graph, site)


def session_of(model: Any) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


class Planted:
    def __init__(self, settings: dict[str, str]) -> None:
        self.site = json.loads(settings["bug"])
        self.identity = {"name": "planted", "version": onnxruntime.__version__}

    def run(self, case: Any) -> Iterator[Sequence[Any]]:
        plant(case.model, self.site)
        session = session_of(case.model)
        return (session.run(None, inputs) for inputs in case.runs)


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).resolve().parents[2] / "python/workers"))
    import protocol

    protocol.serve(Planted)
