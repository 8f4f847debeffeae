"""Arrays as a function is given them: for NumPy or PyTorch, in any layout."""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Tensor = TypeVar("Tensor")

STRIDED = ("padded rows", "column-major tensors", "gaps between elements")
MISALIGNED = "misaligned tensors"
# As in base/unwritten.h, so that the judge knows an element that was never written.
UNWRITTEN = np.array([0x7FA5], np.uint16).view(np.uint8)


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def to_numpy(value: Any) -> Array:
    if not is_tensor(value):
        return np.asarray(value)
    import torch

    value = value.detach().cpu()
    if value.dtype == torch.bfloat16:
        return np.asarray(value.view(torch.int16).numpy().view(ml_dtypes.bfloat16))
    return np.asarray(value.numpy())


def to_torch(array: Array, device: str) -> Any:
    import torch

    if array.dtype == ml_dtypes.bfloat16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16).to(device)
    return torch.from_numpy(array).to(device)


def _unwritten(size: int) -> Array:
    return np.tile(UNWRITTEN, size // 2 + 1)[:size]


def lay_out(array: Tensor, layout: str) -> Tensor:
    """A copy of an array or a tensor in one of the layouts that a failure may name."""
    dense = to_numpy(array)
    strides = [0] * dense.ndim
    step = {"padded rows": 1, "column-major tensors": 1, "gaps between elements": 2, MISALIGNED: 1}[
        layout
    ]
    axes = range(dense.ndim) if layout == "column-major tensors" else range(dense.ndim)[::-1]
    for axis in axes:
        strides[axis] = step
        step = step * dense.shape[axis] + 3 * (layout == "padded rows" and axis == dense.ndim - 1)
    offset = int(layout == MISALIGNED)
    memory = _unwritten((offset + step) * dense.itemsize).view(dense.dtype)
    result: Any = np.ndarray(
        dense.shape,
        dense.dtype,
        memory,
        offset * dense.itemsize,
        [stride * dense.itemsize for stride in strides],
    )
    result[...] = dense
    if is_tensor(array):
        device = array.device  # type: ignore[attr-defined]
        result = to_torch(memory, device).as_strided(dense.shape, strides, offset)
    return result  # type: ignore[no-any-return]


def _fill_array(array: Array) -> None:
    if array.dtype.kind not in "OUT" and array.size:
        array.ravel("K").view(np.uint8)[:] = _unwritten(array.nbytes)


def _fill_tensor(tensor: Any) -> None:
    import torch

    if tensor.layout == torch.strided and not torch.compiler.is_compiling():
        memory = tensor.detach().as_strided([math.prod(tensor.shape)], [1]).view(torch.uint8)
        memory.copy_(torch.from_numpy(_unwritten(memory.numel())))


def _filled(make: Callable[..., Any], fill: Callable[[Any], None]) -> Callable[..., Any]:
    @functools.wraps(make)
    def make_filled(*arguments: Any, **keywords: Any) -> Any:
        result = make(*arguments, **keywords)
        fill(result)
        return result

    return make_filled


def mark_new_memory() -> None:
    """An element that a kernel leaves out would else hold an earlier case's answer, or zero."""
    # Numba compiles only NumPy's own functions.
    for name in () if "numba" in sys.modules else ("empty", "empty_like"):
        setattr(np, name, _filled(getattr(np, name), _fill_array))
    if torch := sys.modules.get("torch"):
        for home, name in ((torch, "empty"), (torch, "empty_like"), (torch.Tensor, "new_empty")):
            setattr(home, name, _filled(getattr(home, name), _fill_tensor))
