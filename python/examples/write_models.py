"""Writes the files that the guide to debugging a model uses, into the current folder."""

import numpy as np
import onnx

GRAPH = """
<ir_version: 9, opset_import: ["": 18]>
block (float[batch, 8, 16] x) => (float[batch, 8, 16] probabilities) {
    up = MatMul(x, w_up)
    active = Relu(up)
    down = MatMul(active, w_down)
    residual = Add(down, x)
    norm = LayerNormalization<axis = 1>(residual, gamma)
    head = MatMul(norm, w_head)
    probabilities = Softmax(head)
}"""
WEIGHTS = {"w_up": (16, 32), "w_down": (32, 16), "gamma": (16,), "w_head": (16, 16)}


def main() -> None:
    random = np.random.default_rng(0)
    model = onnx.parser.parse_model(GRAPH)
    for name, shape in WEIGHTS.items():
        values = random.normal(0, 0.3, shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    for node in model.graph.node:
        node.name = f"/block/{node.output[0]}"
    onnx.save(model, "model.onnx")
    np.save("x.npy", random.normal(0, 1, (4, 8, 16)).astype(np.float32))

    # A converter's slip: the default axis of Softmax before opset 13.
    model.graph.node[-1].attribute.append(onnx.helper.make_attribute("axis", 1))
    onnx.save(model, "converted.onnx")


if __name__ == "__main__":
    main()
