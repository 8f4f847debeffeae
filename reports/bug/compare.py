"""Reproduces a bug that opsieve found, and exits non-zero while it lasts. See report.md."""

import base64
import contextlib
import ctypes
import faulthandler
import os
import shlex
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

Case = dict[str, Any]
Arrays = dict[str, Any]
SECONDS_UNTIL_A_HANG = 600
M_PERTURB = -6


def decode(tensors: list[str]) -> Arrays:
    parsed = [onnx.load_tensor_from_string(base64.b64decode(text)) for text in tensors]
    return {tensor.name: numpy_helper.to_array(tensor).copy() for tensor in parsed}


def decode_inputs(model: bytes, values: list[str]) -> Arrays:
    graph = onnx.load_from_string(model).graph
    stored = {tensor.name for tensor in graph.initializer}
    inputs: Arrays = {}
    for info, text in zip([i for i in graph.input if i.name not in stored], values, strict=True):
        data = base64.b64decode(text)
        if info.type.HasField("sequence_type"):
            inputs[info.name] = numpy_helper.to_list(onnx.SequenceProto.FromString(data))
        elif info.type.HasField("optional_type"):
            inputs[info.name] = numpy_helper.to_optional(onnx.OptionalProto.FromString(data))
        else:
            inputs |= decode([text])
    return inputs


def flattened(output: Any, like: Any) -> Any:
    if output is None or isinstance(output, list):
        return np.concatenate([np.ravel(part) for part in output]) if output else like[:0]
    return np.asarray(output)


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


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def main(case: Case, run: Callable[[Case, bytes, list[Arrays]], Iterable[list[Any]]]) -> int:
    if case.get("gpu") and not has_gpu():
        print("There is no GPU here, so opsieve runs the case on its simulated one.", flush=True)
        replay = [os.environ.get("OPSIEVE", "opsieve"), "replay", str(Path(__file__).parent)]
        return subprocess.call([*replay, *shlex.split(case["flags"])])
    faulthandler.enable()
    faulthandler.dump_traceback_later(SECONDS_UNTIL_A_HANG, exit=True)
    if case["reads_fresh_memory"]:
        # glibc then fills new memory, which could else hold the right values by chance.
        ctypes.CDLL(None).mallopt(M_PERTURB, 0x80)
    for earlier in case["history"]:
        model = base64.b64decode(earlier["model"])
        with contextlib.suppress(Exception):
            list(run(case, model, [decode_inputs(model, item) for item in earlier["runs"]]))
    model = base64.b64decode(case["model"])
    runs = [decode_inputs(model, item["inputs"]) for item in case["runs"]]
    # A race spoils only some runs.
    results = run(case, model, runs * case["rounds"])
    declared = onnx.load_from_string(model).graph.output
    tensors = {info.name for info in declared if info.type.HasField("tensor_type")}
    complaints = []
    for number, (stored, outputs) in enumerate(
        zip(case["runs"] * case["rounds"], results, strict=True)
    ):
        expected, allowed, known = (
            decode(stored[key]) for key in ("expected", "allowed", "known_wrong")
        )
        for position, (name, actual) in enumerate(zip(expected, outputs, strict=False)):
            right, parts = expected[name], stored["part_shapes"].get(str(position))
            if actual is None and name in tensors:
                complaints.append(f"run {number}: {name!r} is missing")
            elif parts is not None and (got := [list(x.shape) for x in actual or []]) != parts:
                complaints.append(f"run {number}: {name!r} has the shapes {got}; expected {parts}")
            elif words := complaint(flattened(actual, right), right, allowed[name]):
                complaints.append(f"run {number}: {name!r} {words}")
        if known and all(
            wrong.tobytes() == flattened(output, wrong).tobytes()
            for wrong, output in zip(known.values(), outputs, strict=False)
        ):
            complaints.append(f"run {number}: the outputs are the very ones that report.md faults")
    print("\n".join(complaints) or "The outputs are right.")
    return 1 if complaints else 0
