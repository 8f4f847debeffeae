#!/usr/bin/env python3
"""Reproduces a bug that opsieve found, and exits non-zero while it lasts. See report.md."""

import base64
import faulthandler
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

Case = dict[str, Any]
Arrays = dict[str, Any]
SECONDS_UNTIL_A_HANG = 600


def decode(tensors: list[str]) -> Arrays:
    parsed = [onnx.load_tensor_from_string(base64.b64decode(text)) for text in tensors]
    return {tensor.name: numpy_helper.to_array(tensor).copy() for tensor in parsed}


def complaint(actual: Any, expected: Any, allowed: Any) -> str | None:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return (
            f"is {actual.dtype}{list(actual.shape)}; expected {expected.dtype}"
            f"{list(expected.shape)}"
        )
    right = (actual == expected) | np.isinf(allowed)
    if expected.dtype.kind not in "biu":
        got, wanted = actual.astype(np.float64), expected.astype(np.float64)
        with np.errstate(all="ignore"):
            right |= (np.abs(got - wanted) <= allowed) | (np.isnan(got) & np.isnan(wanted))
    if right.all():
        return None
    at = tuple(np.argwhere(~right)[0].tolist())
    return f"at {list(at)} is {actual[at]}; expected {expected[at]} +- {allowed[at]:.2g}"


def main(case: Case, run: Callable[[Case, bytes, list[Arrays]], Iterable[list[Any]]]) -> int:
    faulthandler.enable()
    faulthandler.dump_traceback_later(SECONDS_UNTIL_A_HANG, exit=True)
    results = run(
        case, base64.b64decode(case["model"]), [decode(item["inputs"]) for item in case["runs"]]
    )
    complaints = []
    for number, (stored, outputs) in enumerate(zip(case["runs"], results, strict=True)):
        expected, allowed, known = (
            decode(stored[key]) for key in ("expected", "allowed", "known_wrong")
        )
        for name, actual in zip(expected, outputs, strict=False):
            if words := complaint(np.asarray(actual), expected[name], allowed[name]):
                complaints.append(f"run {number}: {name!r} {words}")
        if known and [x.tobytes() for x in known.values()] == [
            np.asarray(x).tobytes() for x in outputs
        ]:
            complaints.append(f"run {number}: the outputs are the very ones that report.md faults")
    print("\n".join(complaints) or "The outputs are right.")
    return 1 if complaints else 0


from typing import Any


def run(case: dict[str, Any], model: bytes, runs: list[dict[str, Any]]) -> list[list[Any]]:
    """Through a worker, whose command is this script's argument: python3 repro.py 'COMMAND'."""
    import json
    import os
    import pathlib
    import subprocess
    import sys
    import tempfile

    import onnx

    if len(sys.argv) != 2:
        sys.exit(f"Name the worker's command. The bug was found with {case['argument']!r}.")
    with tempfile.TemporaryDirectory() as folder:
        places = [pathlib.Path(folder, f"test_data_set_{number}") for number in range(len(runs))]
        pathlib.Path(folder, "model.onnx").write_bytes(model)
        pathlib.Path(folder, "case.json").write_text(
            f'{{"format": 1, "profile": {case["profile"]}}}'
        )
        for place, inputs in zip(places, runs, strict=True):
            place.mkdir()
            for position, (name, array) in enumerate(inputs.items()):
                onnx.save_tensor(
                    onnx.numpy_helper.from_array(array, name), place / f"input_{position}.pb"
                )
        settings = {"OPSIEVE_SETTINGS": json.dumps(case["settings"])}
        subprocess.run(
            sys.argv[1],
            shell=True,
            check=True,
            text=True,
            input=f"{folder}\n",
            env=os.environ | settings,
        )
        files = [f"output_{n}.pb" for n in range(len(onnx.load_from_string(model).graph.output))]
        return [
            [onnx.numpy_helper.to_array(onnx.load_tensor(place / name)) for name in files]
            for place in places
        ]


CASE = {
    "target": "exec",
    "kind": "exec",
    "version": "",
    "device": "",
    "precision": "fp32",
    "settings": {},
    "inject": [],
    "target_flags": "--target 'exec:read case; kill -SEGV $$'",
    "argument": "read case; kill -SEGV $$",
    "profile": "{}",
    "model": "CAcSB29wc2lldmU6NgoSCgJ4MBICeTAiCElkZW50aXR5EgRtYWluWgwKAngwEgYKBAgBEgBiDAoCeTASBgoECAESAEIECgAQDA==",
    "runs": [
        {
            "inputs": [
                "EAFCAngwSgQAAAAA"
            ],
            "expected": [
                "EAFCAnkwSgQAAAAA"
            ],
            "allowed": [
                "EAtCAnkwSggAAAAAAAAAAA=="
            ],
            "known_wrong": []
        }
    ]
}

if __name__ == "__main__":
    raise SystemExit(main(CASE, run))
