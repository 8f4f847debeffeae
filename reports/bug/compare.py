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
