"""onnx's checker, and the models that NumPy can be held against."""

import onnx
from onnx import TensorProto, defs

from crosscheck.blame import all_nodes

RANDOM = ("Bernoulli", "Multinomial", "Random")
# The evaluator has none of the first, and the second only in part.
UNEVALUATED = ("MaxRoiPool", "DeformConv")
# ONNX Runtime defines this one in ONNX's own domain.
STRAY = "SimplifiedLayerNormalization"


def _register_stray() -> None:
    operand = defs.OpSchema.FormalParameter
    floats = [f"tensor({name})" for name in ("float16", "bfloat16", "float", "double")]
    model = defs.get_schema("LayerNormalization", 17)
    schema = defs.OpSchema(
        STRAY,
        "",
        1,
        inputs=[operand("X", "T"), operand("scale", "V")],
        outputs=[operand("Y", "V")],
        type_constraints=[(name, floats, "") for name in "TV"],
        attributes=list(model.attributes.values()),
    )
    defs.register_schema(schema)


def check_model(model: onnx.ModelProto) -> None:
    if not defs.has(STRAY):
        _register_stray()
    onnx.checker.check_model(model, full_check=True)


def _element_types(graph: onnx.GraphProto) -> set[int]:
    types = {item.data_type for item in graph.initializer}
    types |= {item.type.tensor_type.elem_type for item in (*graph.input, *graph.value_info)}
    types |= {item.type.tensor_type.elem_type for item in graph.output}
    for node in graph.node:
        for item in node.attribute:
            types |= _element_types(item.g)
    return types


def is_plain(model: onnx.ModelProto) -> bool:
    """Whether it has no vendor's operator, no random one, no container and no small type."""
    return max(
        _element_types(onnx.shape_inference.infer_shapes(model).graph), default=0
    ) <= TensorProto.BFLOAT16 and not any(
        node.domain
        or node.op_type.startswith(
            (*RANDOM, *UNEVALUATED, STRAY, "Optional", "Sequence", "SplitToSequence")
        )
        for node in all_nodes(model.graph)
    )
