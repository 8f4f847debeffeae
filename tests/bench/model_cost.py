"""Prints what `replay` of a real model costs on ONNX Runtime, beside release 0.1."""

import json
import statistics
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from speed import OPSIEVE, ORT, Cost, measure, show

RELEASED = Path("build/release-0.1/build/opsieve")
MINILM = Path("build/models/minilm.onnx")


def replay(program: Path, model: Path, *flags: str) -> Cost:
    cost = measure(program, "replay", model, *flags, "--target", f"ort:{ORT}", "--json")
    assert json.loads(cost.output)["verdict"] == "pass", cost.output
    return cost


def write_large_model(folder: Path, layers: int = 18, width: int = 2048) -> Path:
    """Feed-forward layers with random weights, which are written a row at a time."""
    body = " ".join(
        f"n{i} = LayerNormalization(h{i}, one) a{i} = MatMul(n{i}, up{i}) r{i} = Relu(a{i})"
        f" b{i} = MatMul(r{i}, down{i}) h{i + 1} = Add(h{i}, b{i})"
        for i in range(layers)
    )
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> g (float[16,{width}] h0) =>'
        f" (float[16,{width}] h{layers}) {{ {body} }}"
    )
    model.graph.initializer.append(numpy_helper.from_array(np.ones(width, np.float32), "one"))
    random = np.random.default_rng(0)
    shapes = {"up": (width, 4 * width), "down": (4 * width, width)}
    with (folder / "weights").open("wb") as file:
        for i in range(layers):
            for name, (rows, columns) in shapes.items():
                tensor = model.graph.initializer.add(name=f"{name}{i}", dims=(rows, columns))
                tensor.data_type, tensor.data_location = tensor.FLOAT, tensor.EXTERNAL
                place = {"location": "weights", "offset": file.tell(), "length": 4 * rows * columns}
                for key, value in place.items():
                    tensor.external_data.add(key=key, value=str(value))
                for _ in range(rows):
                    file.write((random.standard_normal(columns, np.float32) / rows**0.5).tobytes())
    onnx.save(model, folder / "large.onnx")
    return folder / "large.onnx"


def main() -> None:
    shapes = ("--shapes", "input_ids:1x32")
    pairs = [
        [replay(program, MINILM, *shapes) for program in (OPSIEVE, RELEASED)] for _ in range(5)
    ]
    for name, costs in zip(("now", "in 0.1"), zip(*pairs, strict=True), strict=True):
        seconds = statistics.median(cost.seconds for cost in costs)
        show(f"MiniLM {name}", f"{seconds:.1f} s, {max(cost.megabytes for cost in costs):.0f} MiB")
    share = statistics.median(now.seconds / then.seconds for now, then in pairs)
    show("its share of 0.1's CPU time", f"{share:.2f}", "0.5 or less")
    times = max(now.megabytes for now, _ in pairs) * 2**20 / MINILM.stat().st_size
    show("its memory over its file", f"{times:.1f} times", "4 or less")
    with tempfile.TemporaryDirectory() as folder:
        cost = replay(OPSIEVE, write_large_model(Path(folder)))
        size = Path(folder, "weights").stat().st_size
    row = json.loads(cost.output)
    tight = row["tight"] / row["elements"]
    show(
        f"a model of {size / 1e9:.1f} GB, at default settings",
        f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MiB, {tight:.0%} tight",
    )


if __name__ == "__main__":
    main()
