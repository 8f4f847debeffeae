"""Finds wrong answers in ONNX runtimes and in NumPy, PyTorch, CUDA and Triton kernels."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._binary import get_include
from ._errors import Error, Unsafe, Unsupported

if TYPE_CHECKING:
    from . import cuda
    from ._arrays import lay_out
    from ._commands import check, compare, fuzz, replay, shrink
    from ._functions.assertions import assert_graph, assert_op, assert_same
    from ._gpu import simulated_gpu
    from ._results import Result, Summary

__all__ = [
    "Error",
    "Result",
    "Summary",
    "Unsafe",
    "Unsupported",
    "assert_graph",
    "assert_op",
    "assert_same",
    "check",
    "compare",
    "cuda",
    "fuzz",
    "get_include",
    "lay_out",
    "replay",
    "shrink",
    "simulated_gpu",
]

# The command and every pytest run import this file, and should not wait for NumPy and onnx.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "cuda":
            return import_module(".cuda", __name__)
        if name == "__version__":
            return import_module("._binary", __name__).run(["--version"]).rows[0]["version"]
        homes = ("._results", "._commands", "._arrays", "._gpu", "._functions.assertions")
        for home in homes if name in __all__ else ():
            if hasattr(module := import_module(home, __name__), name):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
