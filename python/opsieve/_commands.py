"""The commands. Each keyword is a flag: `max_nodes=3`, `ops=["Add"]`, `set={"threads": 2}`."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any

from ._binary import run, words
from ._errors import Error
from ._models import Model, model_file, tensor_files
from ._results import FINDINGS, Result, Summary

INPUT_FLAGS = ("inputs", "shapes", "min_shapes", "opt_shapes", "max_shapes", "val_range", "seed")


class Scratch:
    """A folder that lasts as long as a result that refers to it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="opsieve-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def _judge(command: str, models: list[Model], flags: dict[str, Any], scratch: Scratch) -> Result:
    paths = [model_file(model, scratch.path / f"model_{n}.onnx") for n, model in enumerate(models)]
    for name in flags.keys() & {"inputs", "outputs"}:
        flags[name] = tensor_files(flags[name], scratch.path / name)
    answer = run([command, *words(flags), "--", *map(str, paths)])
    if not answer.rows or (
        answer.code == 2 and all(row["verdict"] == "pass" for row in answer.rows)
    ):
        raise Error(answer.trouble)
    if command == "shrink" and answer.rows[0]["verdict"] in FINDINGS:
        return Result(answer.rows[0], Path(flags["out"]), scratch)
    inputs = words({name: flags.get(name) for name in INPUT_FLAGS})
    results = [
        Result(row, paths[0] if command == "compare" else Path(row["case"]), scratch, inputs)
        for row in answer.rows
    ]
    first = min(results, key=lambda result: (result.verdict not in FINDINGS, bool(result)))
    first.results = results
    return first


def replay(model: Model, **flags: Any) -> Result:
    """Runs a model, a case or a folder of cases on a target, and judges it."""
    return _judge("replay", [model], flags, Scratch())


def check(model: Model, **flags: Any) -> Result:
    """Judges the outputs that a case holds, or those of `outputs={"y": array}`."""
    return _judge("check", [model], flags, Scratch())


def compare(before: Model, after: Model, **flags: Any) -> Result:
    """Judges whether `after` computes what `before` does."""
    return _judge("compare", [before, after], flags, Scratch())


def shrink(model: Model, out: str | os.PathLike[str] | None = None, **flags: Any) -> Result:
    """Minimizes a failing case into a finding. Without `out`, its folder goes with the result."""
    scratch = Scratch()
    return _judge("shrink", [model], {"out": out or scratch.path / "finding", **flags}, scratch)


def fuzz(
    out: str | os.PathLike[str] | None = None, like: "Model | None" = None, **flags: Any
) -> Summary:
    """Runs a campaign until `time` or `cases`. Without `out`, its folder goes with the summary."""
    scratch = Scratch()
    folder = Path(out or scratch.path / "campaign")
    if like is not None:
        flags["like"] = model_file(like, scratch.path / "like.onnx")
    answer = run(["fuzz", *words({"out": folder, **flags})])
    if not answer.rows or answer.rows[0]["state"] == "failed":
        raise Error(answer.trouble)
    return Summary(answer.rows[0], folder, scratch)
