"""Models and arrays, as the files that the binary reads."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import onnx
import onnx.parser

from ._arrays import to_numpy
from ._binary import items
from ._errors import Error

Model: TypeAlias = "str | os.PathLike[str] | onnx.ModelProto"
NEWEST_OPSET = min(29, onnx.defs.onnx_opset_version())


def parse(text: str) -> onnx.ModelProto:
    """ONNX's text syntax. The header may be left out, and float32 and float64 are taken too."""
    text = re.sub(r"\bfloat32\b", "float", re.sub(r"\bfloat64\b", "double", text))
    try:
        if re.match(r"(\s|#.*)*<", text):
            return onnx.parser.parse_model(text)
        opsets = [onnx.helper.make_opsetid("", NEWEST_OPSET)]
        return onnx.helper.make_model_gen_version(
            onnx.parser.parse_graph(text), opset_imports=opsets
        )
    except onnx.parser.ParseError as error:
        cause = error.args[0].decode() if isinstance(error.args[0], bytes) else error
        raise Error(f"the model's text does not parse: {cause}") from None


def model_file(model: Model, file: Path) -> Path:
    """A model that is not a path is written to `file`."""
    if isinstance(model, str) and "=>" in model and "{" in model:
        model = parse(model)
    if not isinstance(model, onnx.ModelProto):
        return Path(model)
    file.write_bytes(model.SerializeToString())
    return file


def tensor_files(runs: Any, stem: Path) -> list[Path]:
    """Takes files, or arrays by name, or a list of either with one item for each run."""
    files: list[Path] = []
    for run in items(runs):
        if not isinstance(run, Mapping):
            files.append(Path(run))
            continue
        for name, array in run.items():
            files.append(stem.with_name(f"{stem.name}_{len(files)}.pb"))
            onnx.save_tensor(onnx.numpy_helper.from_array(to_numpy(array), name), files[-1])
    return files
