"""Reading a node, and running it on the onnx package's evaluator."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper
from onnx.reference import ReferenceEvaluator

Array = NDArray[Any]
Values = dict[str, Array]


def attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {item.name: helper.get_attribute_value(item) for item in node.attribute}


def is_float(x: Array) -> bool:
    return "float" in x.dtype.name


def single_node_graph(node: onnx.NodeProto, inputs: Values) -> onnx.GraphProto:
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in inputs.items()
    ]
    outputs = [helper.make_empty_tensor_value_info(name) for name in node.output if name]
    return helper.make_graph([node], "single", declared, outputs)


@dataclass
class Call:
    """A node with the values of its inputs."""

    node: onnx.NodeProto
    values: Values
    opset: int

    @property
    def x(self) -> Array:
        return self.values[self.node.input[0]]

    def input(self, position: int, default: Any = None) -> Any:
        given = position < len(self.node.input) and self.node.input[position]
        return self.values[given] if given else default

    def get(self, name: str, default: Any = None) -> Any:
        return attributes(self.node).get(name, default)

    def wanted(self, *results: Array) -> list[Array]:
        return [result for result, name in zip(results, self.node.output, strict=False) if name]

    def changed(self, x: Array | None = None, without: str = "", position: int = 0) -> "Call":
        node = onnx.NodeProto()
        node.CopyFrom(self.node)
        del node.attribute[:]
        node.attribute.extend(item for item in self.node.attribute if item.name != without)
        if x is None:
            return Call(node, self.values, self.opset)
        node.input[position] = "changed"
        return Call(node, self.values | {"changed": x}, self.opset)


def evaluate(call: Call) -> list[Array]:
    graph = single_node_graph(call.node, call.values)
    results = ReferenceEvaluator(graph, opsets={"": call.opset}).run(None, call.values)
    return [np.asarray(result) for result in results]
