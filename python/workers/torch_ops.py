"""ONNX operators as PyTorch's own. What PyTorch has no operator for is unsupported, not rebuilt."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from onnx import helper, numpy_helper
from protocol import Unsupported
from torch import Tensor
from torch.nn import functional

DTYPES = (
    "float32",
    "float64",
    "float16",
    "bfloat16",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "bool",
)
BFLOAT16 = helper.tensor_dtype_to_np_dtype(16)


@dataclass
class Node:
    attributes: dict[str, Any]
    opset: int
    outputs: int
    device: torch.device

    def get(self, name: str, default: Any = None) -> Any:
        value = self.attributes.get(name, default)
        # A default is a float32 too, which shows in float64.
        value = float(np.float32(value)) if isinstance(value, float) else value
        return value.decode() if isinstance(value, bytes) else value

    def listed(self, name: str, operand: Tensor | None) -> list[int]:
        """A list that is an input in new opsets and an attribute in old ones."""
        return list(self.get(name, []) if operand is None else operand.tolist())


Operator = Callable[..., Any]


def require(condition: object, what: str) -> None:
    if not condition:
        raise Unsupported(f"PyTorch has no {what}")


def torch_type(name: str) -> Any:
    require(name in DTYPES, f"arithmetic in {name}")
    return getattr(torch, name)


def to_torch(array: Any, device: torch.device) -> Tensor:
    dtype = torch_type(array.dtype.name)
    return torch.from_numpy(np.array(array, np.float32 if array.dtype == BFLOAT16 else None)).to(
        device, dtype
    )


def to_numpy(tensor: Tensor) -> Any:
    tensor = tensor.cpu()
    return (
        tensor.float().numpy().astype(BFLOAT16)
        if tensor.dtype == torch.bfloat16
        else tensor.numpy()
    )


def plain(function: Operator) -> Operator:
    return lambda _, *inputs: function(*inputs)


def folded(function: Operator) -> Operator:
    return lambda _, *inputs: functools.reduce(function, inputs)


def constant(node: Node) -> Tensor:
    ((name, value),) = node.attributes.items()
    return to_torch(
        numpy_helper.to_array(value)
        if name == "value"
        else np.array(value, np.float32 if "float" in name else np.int64),
        node.device,
    )


def clip(node: Node, x: Tensor, low: Tensor | None = None, high: Tensor | None = None) -> Tensor:
    bounds = [
        node.get(name) if given is None else given.item()
        for name, given in (("min", low), ("max", high))
    ]
    if node.opset < 11 and x.dtype != torch.float64:
        bounds = [
            bound if bound is None else torch.tensor(bound).to(x.dtype).item() for bound in bounds
        ]
    return x if bounds == [None, None] else torch.clamp(x, *bounds)


def gemm(node: Node, a: Tensor, b: Tensor, c: Tensor | None = None) -> Tensor:
    alpha, beta = node.get("alpha", 1.0), node.get("beta", 1.0)
    if not a.is_floating_point():
        require(alpha == int(alpha) and beta == int(beta), "fractional factors for integers")
        alpha, beta = int(alpha), int(beta)
    a, b = a.T if node.get("transA") else a, b.T if node.get("transB") else b
    return torch.addmm(a.new_zeros(()) if c is None else c, a, b, alpha=alpha, beta=beta)


def along_axis(function: Operator) -> Operator:
    def apply(node: Node, x: Tensor) -> Any:
        if node.opset >= 13:
            return function(x, node.get("axis", -1))
        return function(x.flatten(node.get("axis", 1)), -1).reshape(x.shape)

    return apply


def reduction(
    function: Operator, takes_empty: bool = False, takes_integers: bool = True
) -> Operator:
    def apply(node: Node, x: Tensor, axes: Tensor | None = None) -> Any:
        require(takes_empty or x.numel() > 0, "such a reduction of an empty tensor")
        require(takes_integers or x.is_floating_point(), "such a reduction of integers")
        listed = node.listed("axes", axes)
        if not listed and node.get("noop_with_empty_axes"):
            return function(x.unsqueeze(0), dim=[0], keepdim=False).to(x.dtype)
        return function(
            x, dim=listed or list(range(x.dim())), keepdim=bool(node.get("keepdims", 1))
        ).to(x.dtype)

    return apply


def position_of(function: Operator) -> Operator:
    def apply(node: Node, x: Tensor) -> Any:
        require(not node.get("select_last_index"), "choice of the last index")
        return function(x, node.get("axis", 0), bool(node.get("keepdims", 1)))

    return apply


def group_norm(node: Node, x: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
    require(x.numel() > 0, "normalization of an empty tensor")
    scale, bias = (item.repeat_interleave(x.shape[1] // len(item)) for item in (scale, bias))
    return torch.group_norm(x, node.get("num_groups"), scale, bias, node.get("epsilon", 1e-5))


def instance_norm(node: Node, x: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
    require(x.numel() > 0 and math.prod(x.shape[2:]) > 1, "instance norm of under two elements")
    return functional.instance_norm(x, weight=scale, bias=bias, eps=node.get("epsilon", 1e-5))


def normalized_shape(node: Node, x: Tensor, *operands: Tensor | None) -> tuple[Any, ...]:
    shape = x.shape[node.get("axis", -1) :]
    require(x.numel() > 0, "normalization of an empty tensor")
    require(
        all(
            item is None or (item.dim() <= len(shape) and item.dtype == x.dtype)
            for item in operands
        ),
        "such a scale or bias",
    )
    return shape, *(item if item is None else item.expand(shape).contiguous() for item in operands)


def layer_norm(node: Node, x: Tensor, scale: Tensor, bias: Tensor | None = None) -> Any:
    results = torch.native_layer_norm(
        x, *normalized_shape(node, x, scale, bias), node.get("epsilon", 1e-5)
    )
    # On the CPU its statistics have the input's type, and ONNX's are float32.
    return (
        results
        if results[1].dtype == torch.float32 and node.get("stash_type", 1) == 1
        else results[0]
    )


def batch_norm(
    node: Node, x: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, variance: Tensor
) -> Tensor:
    require(
        not node.get("training_mode") and node.get("spatial", 1) and x.dim() > 1,
        "such a batch norm",
    )
    require(
        x.dtype == scale.dtype == mean.dtype and node.get("epsilon", 1e-5) > 0, "such a batch norm"
    )
    return functional.batch_norm(x, mean, variance, scale, bias, eps=node.get("epsilon", 1e-5))


def reshape(node: Node, x: Tensor, shape: Tensor) -> Tensor:
    keeps_zeros = node.get("allowzero")
    return x.reshape(
        [n if n or keeps_zeros else x.shape[axis] for axis, n in enumerate(shape.tolist())]
    )


def unsqueeze(node: Node, x: Tensor, axes: Tensor | None = None) -> Tensor:
    listed = node.listed("axes", axes)
    for axis in sorted(axis % (x.dim() + len(listed)) for axis in listed):
        x = x.unsqueeze(axis)
    return x


def flatten(node: Node, x: Tensor) -> Tensor:
    axis = node.get("axis", 1)
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def gather(node: Node, x: Tensor, indices: Tensor) -> Tensor:
    return x[(*[slice(None)] * (node.get("axis", 0) % x.dim()), indices.long())]


def resize(
    node: Node, x: Tensor, _: Any = None, scales: Tensor | None = None, sizes: Tensor | None = None
) -> Tensor:
    require(sizes is not None and sizes.numel() > 0, "Resize by scales with ONNX's coordinates")
    require(
        node.get("keep_aspect_ratio_policy", "stretch") == "stretch"
        and not node.get("antialias")
        and not node.get("exclude_outside"),
        "such a Resize",
    )
    assert sizes is not None
    shape = list(x.shape)
    for axis, size in zip(node.get("axes", range(x.dim())), sizes.tolist(), strict=True):
        shape[axis] = size
    require(
        3 <= x.dim() <= 5
        and shape[:2] == list(x.shape[:2])
        and x.numel() > 0
        and 0 not in shape
        and x.is_floating_point(),
        "Resize of this shape or type",
    )
    mode, mapping = (
        node.get("mode", "nearest"),
        node.get("coordinate_transformation_mode", "half_pixel"),
    )
    if mode == "nearest":
        require(
            mapping == "asymmetric" and node.get("nearest_mode") == "floor", "such a nearest Resize"
        )
        return functional.interpolate(x, shape[2:])
    require(mapping in ("half_pixel", "align_corners"), f"Resize with {mapping}")
    require(
        mode == "linear" or (x.dim() == 4 and node.get("cubic_coeff_a", -0.75) == -0.75),
        "such a cubic Resize",
    )
    name = "bicubic" if mode == "cubic" else ("linear", "bilinear", "trilinear")[x.dim() - 3]
    return functional.interpolate(x, shape[2:], mode=name, align_corners=mapping == "align_corners")


def window(node: Node, x: Tensor) -> tuple[int, list[int], list[int], list[int]]:
    """The number of spatial axes, and their strides, padding and dilations."""
    axes = x.dim() - 2
    pads = node.get("pads", [0] * 2 * axes)
    require(
        axes <= 3
        and x.numel() > 0
        and node.get("auto_pad", "NOTSET") in ("NOTSET", "VALID")
        and pads[:axes] == pads[axes:],
        "such a window",
    )
    return axes, node.get("strides", [1] * axes), pads[:axes], node.get("dilations", [1] * axes)


def conv(node: Node, x: Tensor, weights: Tensor, bias: Tensor | None = None) -> Any:
    axes, *steps = window(node, x)
    require(weights.numel() > 0, "convolution with no filters")
    return getattr(functional, f"conv{axes}d")(x, weights, bias, *steps, node.get("group", 1))


def pool(kind: str) -> Operator:
    def apply(node: Node, x: Tensor) -> Any:
        axes, strides, pads, dilations = window(node, x)
        kernel = node.get("kernel_shape")
        require(
            all(2 * pad <= size for pad, size in zip(pads, kernel, strict=True)),
            "padding past half a window",
        )
        function = getattr(functional, f"{kind}_pool{axes}d")
        ceils = bool(node.get("ceil_mode"))
        if kind == "max":
            return function(x, kernel, strides, pads, dilations, ceils)
        require(
            set(dilations) == {1} and (axes < 3 or all(map(int.__le__, kernel, x.shape[2:]))),
            "such an average pool",
        )
        return function(x, kernel, strides, pads, ceils, bool(node.get("count_include_pad")))

    return apply


SAME_NAME = (
    "Abs Acos Acosh Add Asin Asinh Atan Atanh Ceil Cos Cosh Erf Exp Floor Log Mul"
    " Neg Reciprocal Relu Round Sigmoid Sign Sin Sinh Sqrt Sub Tan Tanh Where "
    "IsNaN MatMul"
)
OTHER_NAME = {
    "Identity": torch.clone,
    "Equal": torch.eq,
    "Less": torch.lt,
    "LessOrEqual": torch.le,
    "Greater": torch.gt,
    "GreaterOrEqual": torch.ge,
    "And": torch.logical_and,
    "Or": torch.logical_or,
    "Xor": torch.logical_xor,
    "Not": torch.logical_not,
    "BitwiseAnd": torch.bitwise_and,
    "BitwiseOr": torch.bitwise_or,
    "BitwiseXor": torch.bitwise_xor,
    "BitwiseNot": torch.bitwise_not,
    "HardSwish": functional.hardswish,
    "Mish": functional.mish,
    "Softplus": functional.softplus,
    "Softsign": functional.softsign,
}

OPERATORS: dict[str, Operator] = {
    **{name: plain(getattr(torch, name.lower())) for name in SAME_NAME.split()},
    **{name: plain(function) for name, function in OTHER_NAME.items()},
    "Div": lambda _, a, b: torch.div(
        a, b, rounding_mode=None if a.is_floating_point() else "trunc"
    ),
    "Mod": lambda node, a, b: (torch.fmod if node.get("fmod") else torch.remainder)(a, b),
    "Min": folded(torch.minimum),
    "Max": folded(torch.maximum),
    "Sum": folded(torch.add),
    "LeakyRelu": lambda node, x: functional.leaky_relu(x, node.get("alpha", 0.01)),
    "Elu": lambda node, x: functional.elu(x, node.get("alpha", 1.0)),
    "Celu": lambda node, x: functional.celu(x, node.get("alpha", 1.0)),
    "Gelu": lambda node, x: functional.gelu(x, approximate=node.get("approximate", "none")),
    "Clip": clip,
    "Cast": lambda node, x: x.to(torch_type(helper.tensor_dtype_to_np_dtype(node.get("to")).name)),
    "CastLike": lambda _, x, other: x.to(other.dtype),
    "Constant": constant,
    "Gemm": gemm,
    "Softmax": along_axis(torch.softmax),
    "LogSoftmax": along_axis(torch.log_softmax),
    "ReduceSum": reduction(torch.sum, takes_empty=True),
    "ReduceMean": reduction(torch.mean, takes_empty=True, takes_integers=False),
    "ReduceMax": reduction(torch.amax),
    "ReduceMin": reduction(torch.amin),
    "ReduceL2": reduction(torch.linalg.vector_norm, takes_integers=False),
    "ReduceLogSumExp": reduction(torch.logsumexp, takes_integers=False),
    "ArgMax": position_of(torch.argmax),
    "ArgMin": position_of(torch.argmin),
    "GroupNormalization": group_norm,
    "InstanceNormalization": instance_norm,
    "LayerNormalization": layer_norm,
    "BatchNormalization": batch_norm,
    "RMSNormalization": lambda node, x, scale: torch.rms_norm(
        x, *normalized_shape(node, x, scale), node.get("epsilon", 1e-5)
    ),
    "Conv": conv,
    "MaxPool": pool("max"),
    "AveragePool": pool("avg"),
    "GlobalAveragePool": lambda _, x: (
        x.mean(list(range(2, x.dim())), keepdim=True) if x.dim() > 2 else x
    ),
    "Resize": resize,
    "Transpose": lambda node, x: x.permute(node.get("perm", list(range(x.dim()))[::-1])),
    "Reshape": reshape,
    "Flatten": flatten,
    "Unsqueeze": unsqueeze,
    "Expand": lambda _, x, shape: x.expand(torch.broadcast_shapes(x.shape, shape.tolist())),
    "Tile": lambda _, x, repeats: x.repeat(repeats.tolist()),
    "Trilu": lambda node, x, k=None: (torch.triu if node.get("upper", 1) else torch.tril)(
        x, 0 if k is None else k.item()
    ),
    "Gather": gather,
    "Concat": lambda node, *inputs: torch.cat(inputs, node.get("axis")),
    "Shape": lambda node, x: torch.tensor(
        x.shape[node.get("start", 0) : node.get("end")], dtype=torch.int64, device=node.device
    ),
}
