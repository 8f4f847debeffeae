"""Usage: fused_models.py OPSIEVE FOLDER

Judges three models of ONNX Runtime's own operators on that runtime, and prints the figures. They
are written to FOLDER: Xenova's all-MiniLM-L6-v2 after the transformer optimizer, the same with
weights of 4 bits, and Hugging Face's SmolLM2-135M-Instruct as a decoder with a cache.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.optimizer import optimize_model
from safetensors.torch import load_file

LEAST_TIGHT_SHARE = 0.8
VENDOR = "com.microsoft"
Arrays = dict[str, Any]


def save(folder: Path, model: onnx.ModelProto, runs: list[Arrays]) -> None:
    for number, inputs in enumerate(runs):
        (folder / f"test_data_set_{number}").mkdir(parents=True, exist_ok=True)
        for k, (name, array) in enumerate(inputs.items()):
            path = folder / f"test_data_set_{number}" / f"input_{k}.pb"
            onnx.save_tensor(numpy_helper.from_array(array, name), path)
    onnx.save(model, folder / "model.onnx")


def write_minilm(folder: Path) -> None:
    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    model = optimize_model(path, "bert", num_heads=12, hidden_size=384).model
    mask = (np.arange(24) < np.array([[24], [9]])).astype(np.int64)
    ids = np.random.default_rng(0).integers(1000, 30000, mask.shape) * mask
    runs = [{"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * mask}]
    save(folder / "minilm-fused", model, runs)
    quantizer = MatMulNBitsQuantizer(onnx.load(path), block_size=32)
    quantizer.process()
    save(folder / "minilm-4-bits", quantizer.model.model, runs)


class Decoder:
    """SmolLM2-135M in the operators that ONNX Runtime's builders of language models write."""

    LAYERS, HEADS, KEY_HEADS, HEAD_SIZE, POSITIONS = 30, 9, 3, 64, 64

    def __init__(self) -> None:
        stored = load_file(
            hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "model.safetensors")
        )
        self.weights = {k.removeprefix("model."): x.float().numpy() for k, x in stored.items()}
        self.constants: Arrays = {}
        self.nodes: list[onnx.NodeProto] = []
        angles = np.outer(np.arange(self.POSITIONS), 1e5 ** -np.linspace(0, 1, 32, endpoint=False))
        self.constants |= {"cos": np.float32(np.cos(angles)), "sin": np.float32(np.sin(angles))}

    def add(self, op: str, *inputs: str, others: tuple[str, ...] = (), **attributes: Any) -> str:
        domain, _, name = op.rpartition(".")
        result = f"{name}_{len(self.nodes)}"
        node = helper.make_node(name, inputs, [result, *others], result, None, domain, **attributes)
        self.nodes.append(node)
        return result

    def weight(self, name: str) -> str:
        self.constants[name] = np.ascontiguousarray(self.weights[f"{name}.weight"].T)
        return name

    def dense(self, x: str, name: str) -> str:
        return self.add("MatMul", x, self.weight(name))

    def add_and_normalize(self, x: str, residual: str, name: str) -> tuple[str, str]:
        op, total = f"{VENDOR}.SkipSimplifiedLayerNormalization", f"{name}.sum"
        others = ("", "", total)
        return self.add(op, x, residual, self.weight(name), others=others, epsilon=1e-5), total

    def attend(self, x: str, layer: int) -> str:
        stem = f"layers.{layer}.self_attn"
        mixed = self.add(
            f"{VENDOR}.GroupQueryAttention",
            *(self.dense(x, f"{stem}.{part}_proj") for part in "qkv"),
            *(f"past.{layer}.key", f"past.{layer}.value", "last_key", "total", "cos", "sin"),
            others=(f"present.{layer}.key", f"present.{layer}.value"),
            num_heads=self.HEADS,
            kv_num_heads=self.KEY_HEADS,
            do_rotary=1,
        )
        return self.dense(mixed, f"{stem}.o_proj")

    def feed_forward(self, x: str, layer: int) -> str:
        gate, up = (self.dense(x, f"layers.{layer}.mlp.{part}_proj") for part in ("gate", "up"))
        gated = self.add("Mul", self.add("Mul", gate, self.add("Sigmoid", gate)), up)
        return self.dense(gated, f"layers.{layer}.mlp.down_proj")

    def caches(self) -> list[str]:
        return [f"{layer}.{part}" for layer in range(self.LAYERS) for part in ("key", "value")]

    def build(self) -> onnx.ModelProto:
        self.constants["words"] = self.weights["embed_tokens.weight"]
        total = self.add("Gather", "words", "ids")
        scale = self.weight("layers.0.input_layernorm")
        x = self.add("SimplifiedLayerNormalization", total, scale, epsilon=1e-5)
        for layer in range(self.LAYERS):
            second = f"layers.{layer}.post_attention_layernorm"
            x, total = self.add_and_normalize(self.attend(x, layer), total, second)
            after = f"layers.{layer + 1}.input_layernorm" if layer + 1 < self.LAYERS else "norm"
            x, total = self.add_and_normalize(self.feed_forward(x, layer), total, after)
        logits = self.dense(x, "embed_tokens")
        declare = helper.make_tensor_value_info
        inputs = [
            declare("ids", TensorProto.INT64, [1, "new"]),
            declare("last_key", TensorProto.INT32, [1]),
            declare("total", TensorProto.INT32, []),
        ]
        outputs = [declare(logits, TensorProto.FLOAT, [1, "new", None])]
        for values, side in ((inputs, "past"), (outputs, "present")):
            shape: list[Any] = [1, self.KEY_HEADS, side, self.HEAD_SIZE]
            values += [
                declare(f"{side}.{name}", TensorProto.FLOAT, shape) for name in self.caches()
            ]
        constants = [numpy_helper.from_array(x, name) for name, x in self.constants.items()]
        graph = helper.make_graph(self.nodes, "decoder", inputs, outputs, constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(VENDOR, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def write_decoder(folder: Path) -> None:
    """A prompt of 17 tokens, and then the likeliest next one on the prompt's cache."""
    decoder = Decoder()
    model = decoder.build()
    session = onnxruntime.InferenceSession(model.SerializeToString())
    ids = np.random.default_rng(0).integers(1000, 40000, (1, 17))
    past = [np.zeros((1, Decoder.KEY_HEADS, 0, Decoder.HEAD_SIZE), np.float32)] * len(
        decoder.caches()
    )
    runs: list[Arrays] = []
    for total in (17, 18):
        counts = {"last_key": np.array([total - 1], np.int32), "total": np.array(total, np.int32)}
        fed = {f"past.{name}": x for name, x in zip(decoder.caches(), past, strict=True)}
        runs.append({"ids": ids} | counts | fed)
        logits, *past = session.run(None, runs[-1])
        ids = logits[:, -1:].argmax(-1)
    save(folder / "decoder", model, runs)


def judge(opsieve: str, case: Path) -> bool:
    command = [opsieve, "replay", str(case), "--target", f"ort:{sys.prefix}", "--json"]
    row = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    nodes = onnx.load(case / "model.onnx").graph.node
    fused = Counter(node.op_type for node in nodes if node.domain == VENDOR)
    share = row["tight"] / max(row["elements"], 1)
    print(f"{case.name}: {row['verdict']}, {share:.1%} tight, {row['pieces']}, {dict(fused)}")
    pieces = row["pieces"]
    return bool(
        row["verdict"] == "pass"
        and pieces["judged"] == pieces["nodes"]
        and share >= LEAST_TIGHT_SHARE
    )


if __name__ == "__main__":
    FOLDER = Path(sys.argv[2])
    if not (FOLDER / "decoder" / "model.onnx").exists():
        write_minilm(FOLDER)
        write_decoder(FOLDER)
    CASES = [FOLDER / name for name in ("minilm-fused", "minilm-4-bits", "decoder")]
    sys.exit(not all([judge(sys.argv[1], case) for case in CASES]))  # noqa: C419
