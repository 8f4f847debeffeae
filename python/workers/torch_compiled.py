"""A whole graph as one program for torch.compile, with dynamic shapes."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._inductor import config
from torch.fx.experimental.proxy_tensor import make_fx

# By default a rounding to 16 bits is dropped inside a fused loop, and ONNX's Cast asks for it.
config.emulate_precision_casts = True
config.compile_threads = 1


class Compiler:
    """Compiles the runs of one case.

    The operators read branches and shape operands on the host, so each run is first recorded as
    straight-line code. Runs that record the same code share what was compiled.
    """

    def __init__(self) -> None:
        torch.compiler.reset()
        self.programs: dict[str, Callable[..., list[Tensor]]] = {}

    def run(self, graph: Callable[..., list[Tensor]], inputs: list[Tensor]) -> list[Tensor]:
        record = make_fx(
            lambda *tensors: graph(*tensors), pre_dispatch=True, _error_on_data_dependent_ops=False
        )
        module: Any = record(*inputs)
        module.graph.eliminate_dead_code()
        module.recompile()
        constants = [
            getattr(module, node.target) for node in module.graph.find_nodes(op="get_attr")
        ]
        key = repr((module.code, [constant.tolist() for constant in constants]))
        if key not in self.programs:
            self.programs[key] = torch.compile(module, fullgraph=True, dynamic=True)
        return self.programs[key](*inputs)
