"""A function under test, and how a run of a case becomes a call of it."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import onnx
from onnx import numpy_helper

from .._arrays import Array, lay_out, to_numpy, to_torch
from .._binary import run
from .._errors import Error, Unsupported
from .._models import NEWEST_OPSET

POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


@dataclass
class Call:
    """The arguments of one call. Those past `positional` go by their names."""

    arguments: dict[str, Any]
    positional: int


@dataclass
class Subject:
    """A function that computes a whole model from its inputs."""

    function: Callable[..., Any]
    device: str | None  # of PyTorch; None for NumPy
    layouts: Sequence[str]
    is_fused: bool
    scratch: Path = field(init=False)

    @property
    def name(self) -> str:
        function = getattr(self.function, "func", self.function)
        return str(getattr(function, "__name__", type(function).__name__))

    def describe(self) -> dict[str, Any]:
        """What fuzz/targets/exec/function.c is told."""
        return {"name": self.name, "fused": self.is_fused, "layouts": list(self.layouts)}

    def call_for(self, model: onnx.ModelProto, inputs: list[Array]) -> Call:
        names = [item.name for item in model.graph.input]
        return Call(dict(zip(names, inputs, strict=False)), len(inputs))

    def convert(self, value: Any, layout: str = "") -> Any:
        if not hasattr(value, "dtype"):
            return value
        value = to_torch(value.copy(), self.device) if self.device else value.copy()
        return lay_out(value, layout) if layout else value

    def make(self, call: Call, layout: str) -> list[Array]:
        values = [(name, self.convert(value, layout)) for name, value in call.arguments.items()]
        result = self.function(
            *[value for _, value in values[: call.positional]], **dict(values[call.positional :])
        )
        return results_of(result, self.name)

    def run(self, model: onnx.ModelProto, inputs: list[Array], layout: str) -> list[Array]:
        results = self.make(self.call_for(model, inputs), layout)
        if len(results) != len(model.graph.output):
            raise TypeError(
                f"{self.name} returned {len(results)} arrays, "
                f"and the model has {len(model.graph.output)} outputs"
            )
        return results


def results_of(result: Any, name: str) -> list[Array]:
    arrays = [
        to_numpy(item) for item in (result if isinstance(result, (tuple, list)) else [result])
    ]
    if any(array.dtype == object for array in arrays):
        raise TypeError(f"{name} must return an array or a tuple of arrays, and not {result!r:.60}")
    return arrays


@functools.cache
def operators() -> dict[str, dict[str, Any]]:
    """By name in lower case, with or without its domain. ONNX's own win a tie."""
    rows = run(["list", "ops"]).rows
    short = {row["name"].rpartition(".")[2].lower(): row for row in reversed(rows)}
    return short | {row["name"].lower(): row for row in rows}


def attribute_value(attribute: onnx.AttributeProto) -> Any:
    value = onnx.helper.get_attribute_value(attribute)
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value)
    if isinstance(value, list):
        return [item.decode() if isinstance(item, bytes) else item for item in value]
    return value.decode() if isinstance(value, bytes) else value


def default_by_shape(name: str, inputs: list[Any], has_weights: bool) -> Any:
    """The defaults that ONNX gives in words alone. None where it has none."""
    rank = inputs[0].ndim if inputs else 0
    if name == "kernel_shape" and has_weights:
        return list(inputs[1].shape[2:])
    return {
        "perm": list(range(rank))[::-1],
        "strides": [1] * (rank - 2),
        "dilations": [1] * (rank - 2),
        "output_padding": [0] * (rank - 2),
        "pads": [0] * 2 * (rank - 2),
    }.get(name)


@dataclass
class Operator(Subject):
    """A function that computes one node."""

    op: str
    opset: int
    dtypes: list[str]

    def __post_init__(self) -> None:
        row = operators().get(self.op.lower())
        if not row:
            raise Error(f"there is no operator {self.op}; see `opsieve list ops`")
        self.op = row["name"]
        self.opset = self.opset or min(
            NEWEST_OPSET, max(last for _, last in row["dtypes"].values())
        )
        if not self.dtypes:
            self.dtypes = ["float32"] if "float32" in row["dtypes"] else list(row["dtypes"])
        known = [n for n, (first, last) in row["attributes"].items() if first <= self.opset <= last]
        self._read_signature(known, *self._read_schema())

    def _read_schema(self) -> tuple[int, bool, list[str]]:
        """Sets the defaults. Gives the most inputs, if they are variadic, and what is required."""
        self.defaults: dict[str, Any] = {}
        if not onnx.defs.has(self.op, self.opset):
            return 1000, False, []
        schema = onnx.defs.get_schema(self.op, self.opset)
        for name, attribute in schema.attributes.items():
            if attribute.default_value.type:
                self.defaults[name] = attribute_value(attribute.default_value)
        required = [name for name, attribute in schema.attributes.items() if attribute.required]
        return schema.max_input, schema.max_input > len(schema.inputs), required

    def _read_signature(
        self, attributes: list[str], most_inputs: int, is_variadic: bool, required: list[str]
    ) -> None:
        try:
            parameters = list(inspect.signature(self.function).parameters.values())
        except ValueError:
            parameters = [inspect.Parameter("inputs", inspect.Parameter.VAR_POSITIONAL)]
        kinds = {parameter.kind for parameter in parameters}
        names = [parameter.name for parameter in parameters]
        takes_all = inspect.Parameter.VAR_KEYWORD in kinds
        self.attributes = [name for name in attributes if name in names or takes_all]
        self.own_defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        # A parameter with a default of its own, such as a block size, is no input.
        self.inputs = [
            p.name
            for p in parameters
            if p.kind in POSITIONAL
            and p.name not in attributes
            and (p.default is p.empty or (p.default is None and not is_variadic))
        ][:most_inputs]
        self.positional = next(
            (n for n, name in enumerate(self.inputs) if names[n] != name), len(self.inputs)
        )
        self.is_variadic = is_variadic
        has_rest = inspect.Parameter.VAR_POSITIONAL in kinds
        self.most_inputs = min(most_inputs, 1000) if has_rest else len(self.inputs)
        if missing := [name for name in required if name not in self.attributes]:
            raise Error(f"{self.op} has no default for {missing[0]}, so {self.name} must name it")
        if stray := [
            p.name
            for p in parameters
            if p.default is p.empty
            and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
            and p.name not in self.inputs + self.attributes
        ]:
            raise Error(
                f"{self.name} takes {stray[0]}, which is no input or attribute of {self.op} at "
                f"opset {self.opset}; its attributes are: {', '.join(attributes) or 'none'}"
            )

    def describe(self) -> dict[str, Any]:
        own = {"op": self.op, "dtypes": self.dtypes, "inputs": self.most_inputs}
        return super().describe() | own | {"attributes": " ".join(self.attributes)}

    def is_own(self, node: onnx.NodeProto) -> bool:
        return f"{node.domain}.{node.op_type}".lstrip(".") == self.op

    def call_of(self, node: onnx.NodeProto, values: dict[str, Array]) -> Call:
        inputs = [values[name] if name else None for name in node.input]
        given = {attribute.name: attribute_value(attribute) for attribute in node.attribute}
        for name in given.keys() - self.attributes:
            if name not in self.defaults or given[name] != self.defaults[name]:
                raise Unsupported(f"{self.name} does not take the attribute {name}")
        if len(inputs) > self.most_inputs or (self.is_variadic and len(inputs) < len(self.inputs)):
            raise Unsupported(f"{self.name} does not take {len(inputs)} inputs")
        inputs += [None] * (len(self.inputs) - len(inputs))
        names = self.inputs + [f"input_{n}" for n in range(len(self.inputs), len(inputs))]
        arguments: dict[str, Any] = dict(zip(names, inputs, strict=True))
        for name in self.attributes:
            value = given.get(name, self.defaults.get(name))
            if value is None:
                value = default_by_shape(name, inputs, self.op in ("Conv", "ConvTranspose"))
            arguments[name] = self.own_defaults.get(name) if value is None else value
        return Call(arguments, self.positional if len(inputs) == len(self.inputs) else len(inputs))

    def values_of(self, graph: onnx.GraphProto, inputs: list[Array]) -> dict[str, Array]:
        values = {item.name: numpy_helper.to_array(item) for item in graph.initializer}
        names = [item.name for item in graph.input if item.name not in values]
        return values | dict(zip(names, inputs, strict=True))

    def call_for(self, model: onnx.ModelProto, inputs: list[Array]) -> Call:
        node = model.graph.node[0]
        if len(model.graph.node) > 1 or not self.is_own(node):
            return super().call_for(model, inputs)
        return self.call_of(node, self.values_of(model.graph, inputs))

    def run(self, model: onnx.ModelProto, inputs: list[Array], layout: str) -> list[Array]:
        values = self.values_of(model.graph, inputs)
        for node in model.graph.node:
            if self.is_own(node):
                results = self.make(self.call_of(node, values), layout)
            elif node.op_type == "Constant" and node.attribute[0].name == "value":
                results = [attribute_value(node.attribute[0])]
            else:
                raise Unsupported(f"{self.name} computes {self.op}, and not {node.op_type}")
            if any(node.output[len(results) :]):
                raise Unsupported(f"{self.name} gives fewer outputs than {len(node.output)}")
            values.update(zip(node.output, results, strict=False))
        return [values[item.name] for item in model.graph.output]
