"""A worker for ONNX Runtime's Python API: opsieve fuzz --target 'exec:python3 worker.py' ..."""

import itertools
import json
import os
import sys
from pathlib import Path

import onnx
import onnxruntime
from onnx import numpy_helper

# Answers get a copy of standard output, and whatever libraries print goes to standard error.
answers = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)
provider = json.loads(os.environ["OPSIEVE_SETTINGS"]).get("provider", "CPUExecutionProvider")
print("ready", json.dumps({"name": "example", "version": onnxruntime.__version__}), file=answers)

for line in sys.stdin:
    case = Path(line.rstrip("\n"))
    try:
        session = onnxruntime.InferenceSession(case / "model.onnx", providers=[provider])
        for run in itertools.takewhile(
            Path.exists, (case / f"test_data_set_{n}" for n in itertools.count())
        ):
            tensors = map(onnx.load_tensor, run.glob("input_*.pb"))
            outputs = session.run(
                None, {tensor.name: numpy_helper.to_array(tensor) for tensor in tensors}
            )
            for position, array in enumerate(outputs):
                onnx.save_tensor(numpy_helper.from_array(array), run / f"output_{position}.pb")
        print("ok", file=answers)
    except Exception as error:
        lacks = "NOT_IMPLEMENTED" in str(error) or "support" in str(error)
        print("unsupported" if lacks else "error", *str(error).split(), file=answers)
