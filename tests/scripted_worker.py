"""A worker on ONNX Runtime that misbehaves as its settings say."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
SETTINGS = json.loads(os.environ["OPSIEVE_SETTINGS"])
MODE = SETTINGS.get("mode")


def misbehave_early(case):
    """What needs no runtime, so that these tests start quickly."""
    if "marker" in SETTINGS:
        subprocess.Popen(["sh", "-c", "sleep 600; :", SETTINGS["marker"]], start_new_session=True)
    if "keep" in SETTINGS:
        kept = Path(SETTINGS["keep"])
        shutil.copy(case / "model.onnx", kept / f"{len(list(kept.iterdir()))}.onnx")
    if MODE == "die":
        print("last words", file=sys.stderr)
        os.kill(os.getpid(), signal.SIGSEGV)
    if MODE == "hang":
        time.sleep(600)
    while MODE == "flood":
        os.write(1, b"x" * 65536)
        os.write(2, b"y" * 65536)
    if MODE == "broken":
        (case / "test_data_set_0/output_0.pb").write_bytes(b"\x08\x02\x10\x01\x4a\x03abc")
    return {
        "broken": "ok",
        "silent": "ok",
        "refuse": "error no good",
        "lack": "unsupported no kernel",
    }.get(MODE)


def plant(model):
    """Scales the result whose name holds `at`; if `fused`, only while it is hidden, and
    only in a graph of at least `nodes` nodes."""
    import numpy as np
    from onnx import helper, numpy_helper

    names = [node.output[0] for node in model.graph.node]
    matches = [name for name in names if SETTINGS.get("at", "\0") in name]
    name = min(matches, key=len, default=None)
    if "fused" in SETTINGS and name in [item.name for item in model.graph.output]:
        return
    if len(names) < int(SETTINGS.get("nodes", 0)):
        return
    for position, node in enumerate(model.graph.node):
        if name in node.output:
            node.output[0] = "unscaled"
            model.graph.node.insert(
                position + 1, helper.make_node("Mul", ["unscaled", "factor"], [name])
            )
            model.graph.initializer.append(
                numpy_helper.from_array(np.float32(SETTINGS["factor"]), "factor")
            )
            return


def run(case, number):
    import numpy as np
    import onnx
    import onnxruntime
    from onnx import numpy_helper

    model = onnx.load(case / "model.onnx")
    if SETTINGS.get("lacks") in [node.op_type for node in model.graph.node]:
        return f"unsupported it has no {SETTINGS['lacks']}"
    plant(model)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    first = None
    for place in sorted(case.glob("test_data_set_*")):
        inputs = {
            item.name: numpy_helper.to_array(item)
            for item in map(onnx.load_tensor, place.glob("input_*"))
        }
        outputs = session.run(None, inputs)
        first = first or outputs
        for position, array in enumerate(first if MODE == "stale" else outputs):
            array = array + 1 if MODE == "flaky" and number % 2 == 0 else array
            array = array.astype(np.float16).astype(np.float32) if MODE == "half" else array
            product = {"Mul": np.multiply, "MatMul": np.matmul}.get(model.graph.node[-1].op_type)
            if MODE == "truncate" and product:
                (x,) = (x.astype(np.float64) for x in inputs.values())
                is_rounded_up = abs(array) > abs(product(x, x))
                array = np.where(is_rounded_up, np.nextafter(array, 0 * array), array)
            onnx.save_tensor(
                numpy_helper.from_array(np.asarray(array)), place / f"output_{position}.pb"
            )
    return "ok"


if "precision" in SETTINGS:
    print(
        "ready",
        json.dumps({"name": "scripted", "version": "7", "precision": SETTINGS["precision"]}),
    )
for number, line in enumerate(sys.stdin):
    print("a stray line")
    folder = Path(line.rstrip("\n"))
    print(misbehave_early(folder) or run(folder, number), flush=True)
