"""Holds generated cases against the onnx package, NumPy and ONNX Runtime."""
