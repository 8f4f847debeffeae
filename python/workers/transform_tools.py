"""The tools that rewrite models, each called as its own documentation says."""

from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any

Rewrite = Callable[[Any], Any]


def load(tool: str, settings: Mapping[str, str]) -> tuple[Rewrite, str]:
    """A function from one ModelProto to another, and the tool's version."""
    if tool == "onnxscript":
        import onnxscript.optimizer

        return onnxscript.optimizer.optimize, version(tool)
    if tool == "onnxslim":
        import onnxslim

        return onnxslim.slim, version(tool)
    if tool == "onnxoptimizer":
        import onnxoptimizer

        return onnxoptimizer.optimize, version(tool)
    if tool == "onnxsim":
        import onnxsim

        return lambda model: onnxsim.simplify(model)[0], version(tool)
    import onnx.version_converter

    if not settings.get("opset", "").isdigit():
        raise ValueError("transform:version-converter needs --set opset=N")
    opset = int(settings["opset"])
    return lambda model: onnx.version_converter.convert_version(model, opset), version("onnx")
