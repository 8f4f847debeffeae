"""Usage: nnsmith_rate.py SECONDS. Prints the cases a CPU-second of NNSmith's own fuzzing loop."""

import functools
import json
import logging
import os
import sys
import tempfile
import time
import warnings

import onnx
import torch
from hydra import compose, initialize_config_module
from nnsmith.cli.fuzz import FuzzingLoop


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    torch.set_num_threads(1)
    # NNSmith was written for an older exporter and an older onnx.
    vars(onnx)["_serialize"] = onnx.ModelProto.SerializeToString
    torch.onnx.export = functools.partial(torch.onnx.export, dynamo=False)
    with (
        tempfile.TemporaryDirectory() as folder,
        initialize_config_module("nnsmith.config", version_base=None),
    ):
        settings = [
            "model.type=onnx",
            "backend.type=onnxruntime",
            f"fuzz.root={folder}/report",
            f"fuzz.time={sys.argv[1]}s",
            "fuzz.seed=1",
            "fuzz.crash_safe=false",
        ]
        os.chdir(folder)
        # Setting up tries each operator on the runtime, and is not timed.
        loop = FuzzingLoop(compose("main", settings))
        start = time.process_time()
        loop.run()
        print(json.dumps({"rate": loop.status.n_testcases / (time.process_time() - start)}))


if __name__ == "__main__":
    main()
