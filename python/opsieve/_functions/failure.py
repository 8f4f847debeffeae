"""The message of a failed assertion, with the smallest inputs as code."""

import keyword
import math
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from .._arrays import Array
from .._results import Result
from .same import Pair, is_float
from .subjects import Subject

MOST_LISTED = 300
MOST_STRETCHES = 8


def _number(value: Any) -> str:
    if not is_float(np.asarray(value)):
        return repr(value.item())
    if not math.isfinite(value):
        return f"float({str(float(value))!r})"
    return str(value) if value.dtype.kind == "f" else repr(float(value))


def _literal(array: Array) -> str:
    return (
        _number(array[()])
        if array.ndim == 0
        else f"[{', '.join(_literal(array[n, ...]) for n in range(len(array)))}]"
    )


def _array_code(name: str, array: Array, file: Path, is_torch: bool) -> list[str]:
    home = "torch" if is_torch else "ml_dtypes" if array.dtype.kind == "V" else "np"
    dtype = f"dtype={home}.{'bool_' if array.dtype == bool and not is_torch else array.dtype.name}"
    flat = array.ravel()
    bits = flat.view(f"u{flat.itemsize}")
    starts = [0, *(np.flatnonzero(bits[1:] != bits[:-1]) + 1).tolist(), flat.size]
    if flat.size == 0 or (flat.size > 16 and len(starts) <= MOST_STRETCHES):
        first = _number(flat[0]) if flat.size else "0"
        lines = [f"{name} = {'torch' if is_torch else 'np'}.full({array.shape}, {first}, {dtype})"]
        for start, end in zip(starts[1:-1], starts[2:], strict=True):
            place = start if end == start + 1 else f"{start}:{end}"
            lines.append(f"{name}.reshape(-1)[{place}] = {_number(flat[start])}")
        return lines
    if flat.size <= MOST_LISTED:
        listed = _literal(array)
    else:
        np.save(file, array.astype(np.float32) if array.dtype.kind == "V" else array)
        listed = f"np.load({str(file)!r})"
    code = f"{name} = {'torch.tensor' if is_torch else 'np.array'}({listed}, {dtype})"
    return (
        [code]
        if flat.size > MOST_LISTED
        else textwrap.wrap(code, 96, subsequent_indent="    ", break_on_hyphens=False)
    )


def _identifier(name: str, fallback: str) -> str:
    is_free = not keyword.iskeyword(name) and name not in ("np", "torch", "opsieve", "ml_dtypes")
    return name if name.isidentifier() and is_free else fallback


def _tensors(folder: Path, stem: str) -> list[Array]:
    count = len(list(folder.glob(f"{stem}_*.pb")))
    return [
        numpy_helper.to_array(onnx.load_tensor(folder / f"{stem}_{n}.pb")) for n in range(count)
    ]


def _call_code(subject: Subject, model: onnx.ModelProto, run: Path, layout: str) -> list[str]:
    call = subject.call_for(model, _tensors(run, "input"))
    lines, arguments = [], []
    for position, (given, value) in enumerate(call.arguments.items()):
        text = repr(value)
        if isinstance(value, np.ndarray):
            text = _identifier(given, f"input_{position}")
            lines += _array_code(
                text, value, run / f"argument_{position}.npy", bool(subject.device)
            )
            if subject.device not in (None, "cpu"):
                lines.append(f"{text} = {text}.to({subject.device!r})")
            if layout:
                lines.append(f"{text} = opsieve.lay_out({text}, {layout!r})")
        arguments.append(text if position < call.positional else f"{given}={text}")
    return [*lines, f"{_identifier(subject.name, 'function')}({', '.join(arguments)})"]


def _values(label: str, arrays: list[Array]) -> list[str]:
    return [
        f"{label}: "
        + np.array2string(array, 100, separator=", ", prefix=f"{label}: ", threshold=64)
        for array in arrays
    ]


def describe_failure(subject: Subject, finding: Result, folder: Path, origin: str) -> str:
    """`origin` says where the case came from."""
    row = finding.json
    name = f" ({row['property']})" if row.get("property") else ""
    lines = [f"{subject.name} fails: {finding.verdict}{name}", finding.message]
    lines += [f"Explanation: {finding.explanation}"] if finding.explanation else []
    if row.get("stack"):
        lines += ["", "Traceback (most recent call last):"]
        lines += [f"  {frame}" for frame in reversed(row["stack"])]
    model = onnx.load(folder / "model.onnx")
    layout = next((name for name in subject.layouts if f"(with {name})" in finding.message), "")
    runs = [folder / f"test_data_set_{n}" for n in range(len(list(folder.glob("test_data_set_*"))))]
    lines += ["", "Smallest failing example:"]
    for run in runs:
        lines += [f"    {line}" for line in _call_code(subject, model, run, layout)]
    if not isinstance(subject, Pair):
        lines += ["", *_values("expected", _tensors(runs[-1], "output"))]
        lines += _values("  actual", _tensors(runs[-1], "actual"))
    repeats = row.get("reproduced", {})
    if row.get("history"):
        lines += ["", "It fails only after earlier calls, which are stored with it."]
    elif repeats.get("times") != repeats.get("of"):
        lines += [
            "",
            f"It is flaky: it failed again in {repeats['times']} of {repeats['of']} tries.",
        ]
    return "\n".join(
        [*lines, "", f"{origin} It is saved in {folder}, and is tried first next time."]
    )
