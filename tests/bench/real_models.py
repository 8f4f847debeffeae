"""Replays two exported models on ONNX Runtime, as they are and with an error planted in one node.

all-MiniLM-L6-v2 is Xenova's export of the sentence-transformers model. ResNet-18 has timm's
a1_in1k weights, and is exported here. Both are downloaded from Hugging Face's hub.
"""

import json
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from speed import OPSIEVE, ORT, measure
from torch.nn import functional

FOLDER = Path("build/models")


class ResNet18(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))

    def layer(self, x: Any, conv: str, norm: str, stride: int) -> Any:
        kernel = self.weights[f"{conv}.weight"]
        x = functional.conv2d(x, kernel, None, stride, kernel.shape[2] // 2)
        parts = ("running_mean", "running_var", "weight", "bias")
        return functional.batch_norm(x, *(self.weights[f"{norm}.{part}"] for part in parts))

    def forward(self, x: Any) -> Any:
        x = functional.max_pool2d(self.layer(x, "conv1", "bn1", 2).relu(), 3, 2, 1)
        for block in (f"layer{stage}.{number}" for stage in range(1, 5) for number in range(2)):
            narrows = f"{block}.downsample.0.weight" in self.weights
            y = self.layer(x, f"{block}.conv1", f"{block}.bn1", 1 + narrows).relu()
            y = self.layer(y, f"{block}.conv2", f"{block}.bn2", 1)
            x = (
                y
                + (
                    self.layer(x, f"{block}.downsample.0", f"{block}.downsample.1", 2)
                    if narrows
                    else x
                )
            ).relu()
        pooled = functional.adaptive_avg_pool2d(x, 1).flatten(1)
        return functional.linear(pooled, self.weights["fc.weight"], self.weights["fc.bias"])


def layers_by_terms(path: Path) -> list[tuple[int, str]]:
    """The output of each product with a weight, and how many terms each of its sums has."""
    graph = onnx.load(path).graph
    shapes = {item.name: list(item.dims) for item in graph.initializer}
    products = [
        node
        for node in graph.node
        if node.op_type in ("MatMul", "Conv") and node.input[1] in shapes
    ]
    return [
        (
            shapes[node.input[1]][0]
            if node.op_type == "MatMul"
            else int(torch.tensor(shapes[node.input[1]][1:]).prod()),
            node.output[0],
        )
        for node in products
    ]


def replay(path: Path, shapes: list[str]) -> bool:
    cost = measure(OPSIEVE, "replay", path, *shapes, "--target", f"ort:{ORT}", "--json")
    row = json.loads(cost.output)
    print(
        (
            f"{path.name}: {row['verdict']}, {row['pieces']}, {cost.seconds:.0f} s of CPU,"
            f" {cost.megabytes:.0f} MB"
        ),
        flush=True,
    )
    is_right = row["verdict"] == "pass" and row["pieces"]["judged"] == row["pieces"]["nodes"]
    layers = layers_by_terms(path)
    for factor, (terms, name) in (
        (1.001, max(layer for layer in layers if layer[0] <= 512)),
        (1.05, max(layers)),
    ):
        worker = [
            "--target",
            f"exec:{ORT}/bin/python tests/scripted_worker.py",
            f"--set=at={name}",
            f"--set=factor={factor}",
        ]
        row = json.loads(measure(OPSIEVE, "replay", path, *shapes, *worker, "--json").output)
        print(
            (
                f"  times {factor} in {terms} terms: {row['verdict']}, {row['message'][:90]}; "
                f"{row['explanation']}"
            ),
            flush=True,
        )
        is_right &= row["verdict"] == "wrong" and name in row["message"]
    return bool(is_right)


def main() -> int:
    warnings.simplefilter("ignore")
    FOLDER.mkdir(exist_ok=True)
    minilm, resnet = FOLDER / "minilm.onnx", FOLDER / "resnet18.onnx"
    shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), minilm)
    torch.onnx.export(
        ResNet18().eval(), (torch.zeros(1, 3, 224, 224),), resnet, dynamo=False, opset_version=17
    )
    return int(not all([replay(minilm, ["--shapes", "input_ids:1x32"]), replay(resnet, [])]))


if __name__ == "__main__":
    sys.exit(main())
