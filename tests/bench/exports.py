"""Writes the models of real_models.py, each with its inputs, from Hugging Face's hub.

all-MiniLM-L6-v2 is Xenova's export of the sentence-transformers model. DistilGPT2 has Hugging
Face's weights and ResNet-18 has timm's a1_in1k weights, and both are exported here.
"""

import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from onnxruntime.transformers.float16 import convert_float_to_float16
from safetensors.torch import load_file
from torch.nn import functional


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


class Gpt2(torch.nn.Module):  # type: ignore[misc]
    """With the two masks of real exports: a causal Where, and the lowest value added to padding."""

    LAYERS, HEADS, WIDTH = 6, 12, 768
    LOWEST = torch.finfo(torch.float32).min

    def __init__(self) -> None:
        super().__init__()
        stored = load_file(hf_hub_download("distilbert/distilgpt2", "model.safetensors"))
        self.weights = {
            name.removeprefix("transformer."): torch.nn.Parameter(item, requires_grad=False)
            for name, item in stored.items()
        }
        self.initializers = torch.nn.ParameterList(self.weights.values())

    def pair(self, name: str) -> tuple[Any, Any]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def norm(self, x: Any, name: str) -> Any:
        return functional.layer_norm(x, [self.WIDTH], *self.pair(name))

    def dense(self, x: Any, name: str) -> Any:
        weight, bias = self.pair(name)
        return torch.addmm(bias, x.flatten(0, 1), weight).view(x.shape[0], x.shape[1], -1)

    def attend(self, x: Any, layer: int, mask: Any, past: Any) -> tuple[Any, Any, Any]:
        parts = self.dense(x, f"h.{layer}.attn.c_attn").split(self.WIDTH, 2)
        query, key, value = (
            part.view(x.shape[0], x.shape[1], self.HEADS, -1).transpose(1, 2) for part in parts
        )
        key, value = torch.cat([past[0], key], 2), torch.cat([past[1], value], 2)
        places = torch.arange(key.shape[2])
        is_earlier = places <= places[past[0].shape[2] :, None]
        scores = torch.where(is_earlier, query @ key.transpose(2, 3) / 8, self.LOWEST) + mask
        mixed = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        return self.dense(mixed, f"h.{layer}.attn.c_proj"), key, value

    def forward(self, ids: Any, attention_mask: Any, *past: Any) -> tuple[Any, ...]:
        places = torch.arange(past[0].shape[2], attention_mask.shape[1])
        x = self.weights["wte.weight"][ids] + self.weights["wpe.weight"][places]
        mask = (1 - attention_mask[:, None, None, :].float()) * self.LOWEST
        present = []
        for layer in range(self.LAYERS):
            normal = self.norm(x, f"h.{layer}.ln_1")
            mixed, *cache = self.attend(normal, layer, mask, past[2 * layer : 2 * layer + 2])
            x = x + mixed
            wide = self.dense(self.norm(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp.c_fc")
            x = x + self.dense(functional.gelu(wide, approximate="tanh"), f"h.{layer}.mlp.c_proj")
            present += cache
        return self.norm(x, "ln_f") @ self.weights["wte.weight"].T, *present


def write_minilm(folder: Path) -> None:
    shutil.copy(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), folder / "minilm.onnx"
    )
    onnx.save(
        convert_float_to_float16(onnx.load(folder / "minilm.onnx")), folder / "minilm-float16.onnx"
    )
    mask = (np.arange(24) < np.array([[24], [9]])).astype(np.int64)
    ids = np.random.default_rng(0).integers(1000, 30000, mask.shape) * mask
    for name in ("minilm", "minilm-float16"):
        np.savez(folder / name, input_ids=ids, attention_mask=mask, token_type_ids=0 * mask)


def write_gpt2(folder: Path) -> None:
    """The past is the model's own, for 12 tokens, and the second row is padded on the left."""
    model = Gpt2().eval()
    ids = torch.randint(50000, (2, 16))
    mask = (torch.arange(16) >= torch.tensor([[0], [5]])).long()
    caches = [f"{layer}.{part}" for layer in range(Gpt2.LAYERS) for part in ("key", "value")]
    _, *past = model(ids[:, :12], mask[:, :12], *[torch.zeros(2, Gpt2.HEADS, 0, 64)] * len(caches))
    inputs = {"input_ids": ids[:, 12:], "attention_mask": mask}
    inputs |= {f"past.{name}": cache for name, cache in zip(caches, past, strict=True)}
    axes = {"input_ids": {0: "batch", 1: "new"}, "attention_mask": {0: "batch", 1: "all"}}
    torch.onnx.export(
        model,
        tuple(inputs.values()),
        folder / "gpt2.onnx",
        dynamo=False,
        opset_version=17,
        input_names=list(inputs),
        output_names=["logits", *(f"present.{name}" for name in caches)],
        dynamic_axes=axes | {f"past.{name}": {0: "batch", 2: "past"} for name in caches},
    )
    np.savez(folder / "gpt2", **{name: item.numpy() for name, item in inputs.items()})


def write_resnet(folder: Path) -> None:
    image = torch.randn(1, 3, 224, 224)
    path = folder / "resnet18.onnx"
    torch.onnx.export(
        ResNet18().eval(), (image,), path, dynamo=False, opset_version=17, input_names=["image"]
    )
    np.savez(folder / "resnet18", image=image.numpy())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    Path(sys.argv[1]).mkdir(exist_ok=True)
    for write in (write_minilm, write_gpt2, write_resnet):
        write(Path(sys.argv[1]))
