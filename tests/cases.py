"""Writes cases with the onnx package, from its text syntax."""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

ROOT = Path(__file__).resolve().parents[1]

# Compiles a plugin's CUDA source for the simulator.
FOR_SIMULATOR = [
    "clang++",
    "-x",
    "c++",
    "-shared",
    "-fPIC",
    "-O1",
    "-gdwarf-4",
    "-Wall",
    "-Wextra",
    "-Werror",
    "-fsanitize-coverage=func,inline-8bit-counters,trace-loads,trace-stores",
]

FAULTS = {
    "clip-after-matmul-add": "clip-bounds",
    "group-norm-channel-axis": "norm-moments",
    "group-norm-one-group": "norm-moments",
    "if-transpose-resize": "reference",
    "instance-norm-batch": "nan-free",
}


def floats(values):
    return np.array(values, np.float32)


def noise(*shape, seed=0):
    return floats(np.random.default_rng(seed).normal(size=shape))


def parse(graph, opset=21, **initializers):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]> g {graph}')
    if "com.microsoft." in graph:
        model.opset_import.add(domain="com.microsoft", version=1)
    model.graph.initializer.extend(
        numpy_helper.from_array(x, name) for name, x in initializers.items()
    )
    return model


def save(folder, model, name="net.onnx", **options):
    onnx.save(parse(model) if isinstance(model, str) else model, folder / name, **options)
    return folder / name


def deep_model(layers=12, rows=4, width=24, dtype=np.float32):
    """Residual layers, after which no radius is tight. Each node is named for its result."""
    weights = {"one": np.ones(width, dtype)}
    lines = []
    for i in range(layers):
        weights[f"w{i}"] = (noise(width, width, seed=i) * 2 / width**0.5).astype(dtype)
        weights[f"c{i}"] = noise(width, seed=100 + i).astype(dtype)
        lines.append(
            f"p{i} = MatMul(h{i}, w{i}) b{i} = Add(p{i}, c{i}) t{i} = Tanh(b{i})"
            f" r{i} = Add(h{i}, t{i}) h{i + 1} = LayerNormalization(r{i}, one)"
        )
    kind = f"{'float' if dtype == np.float32 else 'float16'}[{rows},{width}]"
    model = parse(f"({kind} h0) => ({kind} h{layers}) {{ {' '.join(lines)} }}", **weights)
    for node in model.graph.node:
        node.name = f"/net/{node.output[0]}"
    return model


def run_on_ort(model, **inputs):
    import onnxruntime

    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)


def write_case(folder, model, *runs, profile=None):
    """Each run is a list of inputs, or a pair of that and a list of outputs."""
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(parse(model) if isinstance(model, str) else model, folder / "model.onnx")
    for number, run in enumerate(runs):
        inputs, outputs = run if isinstance(run, tuple) else (run, [])
        data = folder / f"test_data_set_{number}"
        data.mkdir(exist_ok=True)
        for stem, arrays in (("input", inputs), ("output", outputs)):
            for position, array in enumerate(arrays):
                tensor = (
                    array if isinstance(array, onnx.TensorProto) else numpy_helper.from_array(array)
                )
                onnx.save_tensor(tensor, data / f"{stem}_{position}.pb")
    if profile:
        (folder / "case.json").write_text(json.dumps({"format": 1, "profile": profile}))
    return folder


def read_tensor(path):
    return numpy_helper.to_array(onnx.load_tensor(path))


def scripted(**settings):
    """The flags for tests/scripted_worker.py as a target."""
    flags = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    return ["--target", f"exec:{sys.executable} {ROOT}/tests/scripted_worker.py", *flags]
