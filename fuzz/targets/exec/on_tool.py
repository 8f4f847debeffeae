from typing import Any


def rewrite(case: dict[str, Any], model: bytes) -> bytes:
    """A command is this script's argument: python3 repro.py 'COMMAND {in} {out}'."""
    import importlib
    import pathlib
    import subprocess
    import sys
    import tempfile

    import onnx

    if "{in}" not in case["argument"]:
        tool, _ = importlib.import_module("transform_tools").load(
            case["argument"], case["settings"]
        )
        return bytes(tool(onnx.load_from_string(model)).SerializeToString())
    if len(sys.argv) != 2:
        print(f"Name the tool's command. The bug was found with {case['argument']!r}.")
        sys.exit(2)
    with tempfile.TemporaryDirectory() as folder:
        before, after = pathlib.Path(folder, "model.onnx"), pathlib.Path(folder, "after.onnx")
        before.write_bytes(model)
        line = sys.argv[1].replace("{in}", str(before)).replace("{out}", str(after))
        subprocess.run(line, shell=True, check=True)
        return after.read_bytes()


def run(case: dict[str, Any], model: bytes, runs: list[dict[str, Any]]) -> list[list[Any]]:
    """Rewrites the model. onnx's evaluator has bugs too, so it runs only a result that is new."""
    import base64
    import sys

    import onnx
    import onnx.reference

    rewritten = rewrite(case, model)
    before, after = onnx.load_from_string(model), onnx.load_from_string(rewritten)
    if rewritten == base64.b64decode(case["after"]):
        print(onnx.printer.to_text(before.graph), onnx.printer.to_text(after.graph), sep="\n=>\n")
        print("The tool gives the very model that report.md faults, after.onnx.")
        sys.exit(1)
    onnx.checker.check_model(after, full_check=True)
    parts = ("node", "initializer", "input", "output")
    if before.opset_import == after.opset_import and all(
        getattr(before.graph, part) == getattr(after.graph, part) for part in parts
    ):
        print("The tool leaves the graph as it is.")
        sys.exit(0)
    evaluator = onnx.reference.ReferenceEvaluator(after)
    names = [output.name for output in before.graph.output]
    return [list(evaluator.run(names, inputs)) for inputs in runs]
