"""Tests of a function: a campaign on it, which fails as an assertion does."""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx

from .. import _gpu
from .._arrays import MISALIGNED, STRIDED
from .._binary import Answer, defaults, items, type_name, words
from .._errors import Error
from .._models import Model, model_file
from .._results import FINDINGS, Result, Summary
from .failure import describe_failure
from .processes import run_on
from .same import Pair, model_of_inputs
from .subjects import Operator, Subject

DEFAULT_CASES = 500
# The flags that say how a saved example is run.
OF_TARGET = ("target", "gpu", "precision", "set", "timeout", "build_timeout", "memory")


def _take_options(flags: dict[str, Any]) -> tuple[str | None, list[str]]:
    """Takes out the keywords that are no flags. Gives PyTorch's device and the layouts."""
    framework = flags.pop("framework", "numpy")
    if framework not in ("numpy", "torch"):
        raise Error(f"framework={framework!r}: expected 'numpy' or 'torch'")
    device = str(flags.pop("device", "cpu"))
    if framework == "torch":
        import torch  # noqa: F401 (each copy of this process then has it)
    layouts = [*STRIDED] if flags.pop("strides", False) else []
    layouts += [MISALIGNED] if flags.pop("alignment", False) else []
    flags["require"] = items(flags.get("require")) + (
        [] if flags.pop("empty", False) else ["nonempty"]
    )
    return device if framework == "torch" else None, layouts


def _saved_folder(subject: Subject, flags: dict[str, Any]) -> Path:
    """One for each test, function and domain: an example from another domain proves nothing."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
    domain = {name: flags.get(name) for name in ("ops", "dtypes", "opset", "require", "val_range")}
    home = (
        getattr(subject.function, "__module__", ""),
        getattr(subject.function, "__qualname__", ""),
    )
    digest = hashlib.sha256(repr((test, home, subject.name, words(domain))).encode())
    digest.update(flags["like"].read_bytes() if flags.get("like") else b"")
    stem = re.sub(r"\W+", "-", test.rpartition("::")[2] or subject.name).strip("-")[:80]
    return Path(flags.get("out") or ".opsieve") / f"{stem}-{digest.hexdigest()[:8]}"


def _failure(subject: Subject, finding: Result, saved: Path, origin: str) -> AssertionError:
    assert finding.path
    shutil.rmtree(saved, ignore_errors=True)
    shutil.copytree(finding.path, saved, dirs_exist_ok=True)
    return AssertionError(describe_failure(subject, finding, saved, origin))


def _run(subject: Subject, arguments: list[str], flags: dict[str, Any]) -> Answer:
    return run_on(subject, [*arguments, *words(flags)], needs_gpu=not flags.get("gpu"))


def _try_saved(subject: Subject, flags: dict[str, Any], saved: Path) -> AssertionError | None:
    if not (saved / "model.onnx").exists() or flags.get("known"):
        return None
    out = subject.scratch / "again"
    own = {name: flags.get(name) for name in (*OF_TARGET, "require", "val_range")}
    answer = _run(subject, ["shrink", str(saved.resolve())], own | {"out": out, "time": "20s"})
    if not answer.rows or answer.rows[0]["verdict"] not in FINDINGS:
        return None
    return _failure(subject, Result(answer.rows[0], out), saved, "This example failed before.")


def _campaign(subject: Subject, flags: dict[str, Any], saved: Path) -> Summary | AssertionError:
    out = subject.scratch / "campaign"
    answer = _run(subject, ["fuzz"], {"max_findings": 1, **flags, "out": out})
    if not answer.rows:
        raise Error(answer.trouble)
    found = Summary(answer.rows[0], out)
    for finding in found.findings:
        if not finding.json.get("known"):
            origin = f"It was found in case {finding.first_case} of seed={found.seed}."
            return _failure(subject, finding, saved, origin)
    summary = Summary(answer.rows[0], None)
    if isinstance(subject, Pair):
        summary.elements, summary.tight = subject.counts()
        summary.json |= {"elements": summary.elements, "tight": summary.tight}
    refusal = subject.scratch / "refusal"
    if not summary and refusal.exists():
        return AssertionError(
            f"no case passed, so {subject.name} is not tested: {summary}\n"
            f"It refused a case with: {refusal.read_text('utf-8')}\n"
            "The keywords like= and require= aim at the shapes that it takes."
        )
    if answer.rows[0]["state"] != "finished" or answer.code == 2:
        raise Error(answer.trouble)
    if not summary or (isinstance(subject, Pair) and summary.tight == 0):
        return AssertionError(f"no case passed, so {subject.name} is not tested: {summary}")
    return summary


def _test(subject: Subject, like: "Model | None", given: dict[str, Any]) -> Summary:
    __tracebackhide__ = True
    flags = defaults | {name: value for name, value in given.items() if value is not None}
    if "time" not in flags:
        flags.setdefault("cases", DEFAULT_CASES)
    if flags.get("gpu") or sys.modules.keys() & {"triton", "torch"}:
        # A call may have to compile, so a wait that adapts to the usual call would be too short.
        flags.setdefault("timeout", 60)
        # A GPU kernel runs few cases, and the limits of its grid show only in large ones.
        flags.setdefault("large_cases", 20)
    _gpu.prepare_copies(simulates=bool(flags.get("gpu")))
    with tempfile.TemporaryDirectory(prefix="opsieve-") as scratch:
        subject.scratch = Path(scratch)
        flags["target"] = "python"
        if like is not None:
            flags["like"] = model_file(like, subject.scratch / "like.onnx")
        saved = _saved_folder(subject, flags)
        outcome = _try_saved(subject, flags, saved) or _campaign(subject, flags, saved)
    if isinstance(outcome, AssertionError):
        raise outcome
    return outcome


def assert_op(
    op: str, function: Callable[..., Any], *, like: "Model | None" = None, **flags: Any
) -> Summary:
    """Tests a function against an ONNX operator.

    It gets the node's inputs, with None for one that is left out, and the attributes that it names.
    It returns the output or a tuple of them, or raises Unsupported. Keywords are the flags of
    `opsieve fuzz`, and `framework`, `device`, `strides`, `alignment` and `empty`.
    """
    __tracebackhide__ = True
    device, layouts = _take_options(flags)
    given = items(flags.get("dtypes"))
    dtypes = [name.strip() for item in given for name in type_name(item).split(",")]
    opset = flags.get("opset") or 0
    if like is not None:
        with tempfile.TemporaryDirectory() as folder:
            model = onnx.load(model_file(like, Path(folder, "like.onnx")), load_external_data=False)
        opset = next((item.version for item in model.opset_import if not item.domain), 0)
    subject = Operator(function, device, layouts, like is not None, op, opset, dtypes)
    if like is None:
        flags = {"max_nodes": 1, **flags, "ops": subject.op, "opset": subject.opset}
        flags["dtypes"] = subject.dtypes
    return _test(subject, like, flags)


def assert_graph(model: Model, function: Callable[..., Any], **flags: Any) -> Summary:
    """Tests a fused kernel against a model with symbolic extents, which may be ONNX's text.

    The function gets the model's inputs in order, and returns its outputs. Keywords are as for
    assert_op, and `require="C % 256 == 0"` keeps to the shapes that the kernel takes.
    """
    __tracebackhide__ = True
    return _test(Subject(function, *_take_options(flags), True), model, flags)


def assert_same(
    kernel: Callable[..., Any], reference: Callable[..., Any], inputs: str, **flags: Any
) -> Summary:
    """Tests a kernel against a reference, on inputs such as "bfloat16[N, C] x, float[C] weight".

    The reference runs in float64, and its own scatter in the kernel's type gives the tolerance.
    Keywords are as for assert_graph.
    """
    __tracebackhide__ = True
    subject = Pair(kernel, *_take_options(flags), True, reference)
    flags["require"].append("finite")
    return _test(subject, model_of_inputs(inputs), flags)
