"""Usage: python -m crosscheck OPSIEVE [--cases N] [--seed N]

Every generated model must pass onnx's checker, and `opsieve check` must accept NumPy's outputs
for a plain one. It must accept ONNX Runtime's too, unless NumPy shows the runtime to be at
fault. Where only NumPy's are refused, ONNX Runtime outvotes it.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
from onnx import numpy_helper

from crosscheck.blame import all_nodes, blame
from crosscheck.checker import check_model, is_plain
from crosscheck.nodes import Array, Values
from crosscheck.numpy_model import run_model
from crosscheck.runtime import Runtime, RuntimeFailure

Outcomes = dict[str, list[str]]
ACCEPTED = "accepted"
ONLY_CHECKED = "passes the checker, and has more than NumPy is held against"
OURS = "OURS"


def run_folders(case: Path) -> list[Path]:
    return sorted(case.glob("test_data_set_*"))


def load(case: Path) -> tuple[onnx.ModelProto, list[Values]]:
    tensors = [map(onnx.load_tensor, folder.glob("input_*.pb")) for folder in run_folders(case)]
    runs = [{item.name: numpy_helper.to_array(item) for item in run} for run in tensors]
    return onnx.load(case / "model.onnx"), runs


def store(case: Path, outputs: list[list[Array]]) -> None:
    for folder, arrays in zip(run_folders(case), outputs, strict=True):
        for number, array in enumerate(arrays):
            onnx.save_tensor(numpy_helper.from_array(array), folder / f"output_{number}.pb")


def check(opsieve: str, folder: Path) -> dict[str, Any]:
    printed = subprocess.run([opsieve, "check", "--json", folder], capture_output=True, check=False)
    return {Path(row["case"]).name: row for row in map(json.loads, printed.stdout.splitlines())}


def check_models(opsieve: str, folder: Path, outcomes: Outcomes) -> dict[str, str]:
    """Returns the message for each case whose NumPy outputs are refused."""
    cases = sorted(folder.iterdir())
    dynamic = branching = 0
    for case in cases:
        model, runs = load(case)
        shapes = [item.type.tensor_type.shape for item in model.graph.input]
        dynamic += any(extent.dim_param for shape in shapes for extent in shape.dim)
        branching += any(node.op_type == "If" for node in all_nodes(model.graph))
        try:
            check_model(model)
            if is_plain(model):
                store(case, [run_model(model, inputs) for inputs in runs])
                continue
            outcomes[ONLY_CHECKED].append(case.name)
        except Exception as error:
            outcomes[f"{OURS}: {error}"].append(case.name)
        shutil.rmtree(case)
    shares = f"{dynamic / len(cases):.1%} dynamic, {branching / len(cases):.1%} with an If"
    print(f"{len(cases)} models: {shares}")
    results = check(opsieve, folder)
    assert len(results) == len(list(folder.iterdir()))
    return {name: row["message"] for name, row in results.items() if row["verdict"] != "pass"}


def check_runtime(opsieve: str, folder: Path, outcomes: Outcomes) -> None:
    runtime = Runtime()
    failed = set()
    for case in sorted(folder.iterdir()):
        try:
            store(case, runtime.run(*load(case)))
        except RuntimeFailure:
            failed.add(case.name)
    for name, result in check(opsieve, folder).items():
        if name not in failed and result["verdict"] == "pass":
            outcomes[ACCEPTED].append(name)
        elif name not in failed and result["verdict"] == "unstable":
            outcomes["bug: one-pass variance"].append(name)
        else:
            cause = blame(runtime, *load(folder / name))
            outcomes[cause or f"{OURS}: against ONNX Runtime, {result['message']}"].append(name)
    runtime.close()


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("opsieve")
    parser.add_argument("--cases", default="5000")
    parser.add_argument("--seed", default="1")
    arguments = parser.parse_args()
    # NumPy warns of the NaNs and overflows that cases hold on purpose.
    warnings.simplefilter("ignore", RuntimeWarning)
    outcomes: Outcomes = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--cases", arguments.cases, "--seed", arguments.seed, "--out", folder]
        subprocess.run([arguments.opsieve, "gen", *flags], check=True, capture_output=True)
        disputed = check_models(arguments.opsieve, Path(folder), outcomes)
        check_runtime(arguments.opsieve, Path(folder), outcomes)
    for name, message in disputed.items():
        outvoted = "accepted, where NumPy differs from both" if name in outcomes[ACCEPTED] else None
        outcomes[outvoted or f"{OURS}: against NumPy, {message}"].append(name)
    print(f"onnx {onnx.__version__}, ONNX Runtime {onnxruntime.__version__}, seed {arguments.seed}")
    for outcome, names in sorted(outcomes.items(), key=lambda item: -len(item[1])):
        print(f"{len(names):6}  {outcome} ({', '.join(names[:2])})")
    is_ours = any(outcome.startswith(OURS) for outcome in outcomes)
    return int(is_ours or len(outcomes[ACCEPTED]) < int(arguments.cases) / 2)


if __name__ == "__main__":
    sys.exit(main())
