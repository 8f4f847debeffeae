from typing import Any


def run(case: dict[str, Any], model: bytes, runs: list[dict[str, Any]]) -> list[list[Any]]:
    """Through the Python files beside this one, which drive the runtime."""
    import importlib
    import json

    import onnx
    import protocol

    runtime = importlib.import_module(f"{case['kind']}_worker").Target(case["settings"])
    profile = json.loads(case["profile"])
    return list(runtime.run(protocol.Case(onnx.load_from_string(model), runs, profile, False)))
