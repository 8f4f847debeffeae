"""The target `torch`: each node as the PyTorch operator that means the same, eager or compiled."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from protocol import Case, Unsupported, admits, check_keys, choose, serve

ADMISSIONS = ("not implemented", "not supported", "only support", "not support")


class Target:
    def __init__(self, settings: dict[str, str]) -> None:
        import torch
        import torch_ops

        check_keys(settings, "device", "mode", "precision")
        self.compiles = choose(settings, "mode", "eager", "compile") == "compile"
        precision = choose(settings, "precision", "fp32", "tf32")
        try:
            self.device = torch.device(settings.get("device", "cpu").lower())
        except RuntimeError as error:
            raise ValueError(f"--set device: {error}") from None
        try:
            torch.zeros(1, device=self.device)
        except (AssertionError, RuntimeError) as error:
            raise Unsupported(f"there is no device {self.device}: {error}") from None
        torch.set_num_threads(1)
        torch.set_grad_enabled(False)
        # By default, cuDNN uses TF32 and cuBLAS may sum 16-bit floats in 16 bits.
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = (
            precision == "tf32"
        )
        torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
        torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
        is_cuda = self.device.type == "cuda"
        self.identity = {
            "name": "torch",
            "version": str(torch.__version__),
            "device": torch.cuda.get_device_name(self.device)
            if is_cuda
            else str(self.device).upper(),
            "precision": f"{precision}+winograd" if is_cuda else precision,
            "optimizes": self.compiles,
            "ops": {name: list(torch_ops.DTYPES) for name in [*torch_ops.OPERATORS, "If"]},
        }

    def run_graph(self, graph: Any, opset: int, outer: dict[str, Any]) -> list[Any]:
        import torch_ops
        from onnx import helper, numpy_helper

        values = outer | {
            item.name: torch_ops.to_torch(numpy_helper.to_array(item), self.device)
            for item in graph.initializer
        }
        for node in graph.node:
            given = {item.name: helper.get_attribute_value(item) for item in node.attribute}
            inputs = [values[name] if name else None for name in node.input]
            if node.op_type == "If":
                results = self.run_graph(
                    given["then_branch" if values[node.input[0]].item() else "else_branch"],
                    opset,
                    values,
                )
            elif node.op_type in torch_ops.OPERATORS and not node.domain:
                context = torch_ops.Node(given, opset, len(node.output), self.device)
                result = torch_ops.OPERATORS[node.op_type](context, *inputs)
                results = list(result) if isinstance(result, tuple) else [result]
            else:
                raise Unsupported(f"the torch target has no {node.op_type}")
            if any(node.output[len(results) :]):
                raise Unsupported(f"PyTorch lacks an output of {node.op_type}")
            values.update(zip(node.output, results, strict=False))
        return [values[item.name] for item in graph.output]

    def run_model(self, model: Any, names: list[str], *inputs: Any) -> list[Any]:
        values = dict(zip(names, inputs, strict=True))
        return self.run_graph(model.graph, model.opset_import[0].version, values)

    def run(self, case: Case) -> Iterator[list[Any]]:
        import torch_ops

        compiler = None
        if self.compiles and not case.unoptimized:
            from torch_compiled import Compiler

            compiler = Compiler()
        for inputs in case.runs:
            graph = partial(self.run_model, case.model, list(inputs))
            try:
                tensors = [torch_ops.to_torch(array, self.device) for array in inputs.values()]
                results = compiler.run(graph, tensors) if compiler else graph(*tensors)
                yield [torch_ops.to_numpy(result) for result in results]
            except RuntimeError as error:
                if isinstance(error, NotImplementedError) or admits(error, ADMISSIONS):
                    raise Unsupported(error) from None
                raise


if __name__ == "__main__":
    serve(Target)
