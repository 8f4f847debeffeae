"""The worker of `transform:TOOL`, which writes after.onnx beside each model.onnx."""

import os
import re
from pathlib import Path

import protocol
import transform_tools

NOT_IMPLEMENTED = re.compile(
    r"No Adapter|No Previous Version|not (yet )?(supported|implemented)", re.I
)


class Tool:
    def __init__(self, settings: dict[str, str]) -> None:
        name = os.environ["OPSIEVE_TOOL"]
        protocol.check_keys(settings, "python", *(["opset"] if name == "version-converter" else []))
        self.rewrite, version = transform_tools.load(name, settings)
        self.identity = {"name": name, "version": version}


def rewrite_case(tool: Tool, folder: Path) -> None:
    import onnx

    try:
        after = tool.rewrite(onnx.load(folder / "model.onnx"))
    except Exception as error:
        if isinstance(error, NotImplementedError) or NOT_IMPLEMENTED.search(str(error)):
            raise protocol.Unsupported(error) from error
        raise
    (folder / "after.onnx").write_bytes(after.SerializeToString())


if __name__ == "__main__":
    protocol.serve_with(Tool, rewrite_case)
