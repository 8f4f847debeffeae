"""Usage: python -m crosscheck.confirm FOLDER [--python PYTHON]

Confirms each finding below FOLDER as the runtime's, with NumPy and without opsieve's bounds. With
--python, which must have the runtime, its repro.py must fail there too.
"""

import argparse
import json
import subprocess
import sys
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from crosscheck.__main__ import load, run_folders
from crosscheck.blame import all_nodes, errors, skips_a_cast
from crosscheck.checker import check_model
from crosscheck.nodes import Array, Values, attributes, is_float
from crosscheck.numpy_model import element_types, opset_of, run_model, walk
from crosscheck.numpy_ops import run_exactly

UNCONFIRMED = "UNCONFIRMED"
TRIALS = 8
# Of the scatter that honest rounding gives.
MARGIN = 8
# Operators that leave a runtime no choice of rounding.
EXACT = (
    *("Cast", "CastLike", "Identity", "Constant", "If", "Where"),
    *("Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal"),
    *("Gather", "Slice", "Reshape", "Transpose", "Concat", "Relu", "MatMulInteger"),
)


def stored(case: Path, stem: str) -> list[list[Array]]:
    files = [
        sorted(run.glob(f"{stem}_*.pb"), key=lambda file: (len(file.name), file.name))
        for run in run_folders(case)
    ]
    return [[numpy_helper.to_array(onnx.load_tensor(file)) for file in run] for run in files]


def run_with_noise(model: onnx.ModelProto, inputs: Values, seed: int) -> list[Array]:
    """Moves each float that an arithmetic node reads or writes by up to a rounding of its type."""
    random = np.random.default_rng(seed)
    types = element_types(onnx.shape_inference.infer_shapes(model).graph)

    def shake(name: str, x: Array) -> Array:
        if not is_float(x):
            return x
        unit = {"float16": 2.0**-11, "bfloat16": 2.0**-8, "float64": 2.0**-53}.get(
            np.dtype(types.get(name, x.dtype)).name, 2.0**-24
        )
        return np.asarray(x.astype(np.float64) * (1 + unit * random.uniform(-1, 1, x.shape)))

    def run_node(node: onnx.NodeProto, operands: Values) -> list[Array]:
        shaken = operands | {name: shake(name, operands[name]) for name in node.input[:1] if name}
        results = run_exactly(node, shaken, opset_of(model))
        names = [name for name in node.output if name]
        return [shake(name, np.asarray(x)) for name, x in zip(names, results, strict=False)]

    return walk(model.graph, inputs, run_node)


def exceeds_rounding(
    model: onnx.ModelProto,
    inputs: Values,
    actual: list[Array],
    exact: list[Array],
    expected: list[Array],
) -> bool:
    """Whether an element that NumPy and opsieve agree on is further off than by rounding."""
    trials = [run_with_noise(model, inputs, seed) for seed in range(TRIALS)]
    for position, (got, wanted) in enumerate(zip(actual, exact, strict=True)):
        if (got.shape, got.dtype) != (wanted.shape, wanted.dtype):
            return bool(wanted.shape == expected[position].shape)
        noisy = [trial[position] for trial in trials if trial[position].shape == wanted.shape]
        scatter = np.max(
            [errors(np.asarray(x).astype(wanted.dtype), wanted) for x in noisy], axis=0
        )
        floor = {2: 2.0**-9, 4: 2.0**-21, 8: 2.0**-45}[wanted.itemsize] if is_float(wanted) else 0
        error = errors(got, wanted)
        if (
            error > MARGIN * (np.maximum(scatter, errors(expected[position], wanted)) + floor)
        ).any():
            return True
    return False


def truncates(actual: list[Array], exact: list[Array]) -> bool:
    """Whether 16-bit results differ from NumPy's, each time by one step toward zero."""
    steps = [
        wanted.view(np.uint16).astype(int) - got.view(np.uint16)
        if is_float(wanted) and wanted.itemsize == 2
        else -np.abs(errors(got, wanted))
        for got, wanted in zip(actual, exact, strict=True)
    ]
    return set(np.concatenate([np.ravel(x) for x in steps])) - {0} == {1}


def has_exact_quotient(model: onnx.ModelProto, runs: list[Values]) -> bool:
    """A lone QuantizeLinear by powers of two, where even a tie has one answer."""
    (node, *others) = model.graph.node
    stored_values = {x.name: numpy_helper.to_array(x) for x in model.graph.initializer}
    return (
        not others
        and node.op_type == "QuantizeLinear"
        and all(
            (np.frexp((stored_values | inputs)[node.input[1]].astype(np.float64))[0] == 0.5).all()
            for inputs in runs
        )
    )


def state_default_axes(model: onnx.ModelProto) -> None:
    """onnx's checker fails on its own expansion of a MeanVarianceNormalization without them."""
    for node in all_nodes(model.graph):
        if node.op_type == "MeanVarianceNormalization" and "axes" not in attributes(node):
            node.attribute.append(onnx.helper.make_attribute("axes", [0, 2, 3]))


def confirm(case: Path, verdict: str) -> str:
    model, runs = load(case)
    state_default_axes(model)
    check_model(model)
    exact = [run_model(model, inputs) for inputs in runs]
    if verdict not in ("wrong", "unstable"):
        return f"{verdict}, on a model that onnx's checker accepts and NumPy runs"
    actual, expected = stored(case, "actual"), stored(case, "output")
    if any(
        exceeds_rounding(model, *run) for run in zip(runs, actual, exact, expected, strict=True)
    ):
        return f"{verdict}, by far more than rounding"
    is_exact = all(node.op_type in EXACT for node in all_nodes(model.graph))
    if (is_exact or has_exact_quotient(model, runs)) and any(
        errors(got, wanted).any() and not errors(ours, wanted).any()
        for got, wanted, ours in zip(*(sum(x, []) for x in (actual, exact, expected)), strict=True)
    ):
        return f"{verdict}, in a graph that has one exact result"
    if truncates(sum(actual, []), sum(exact, [])):
        return f"{verdict}, and one step nearer to zero than NumPy's 16-bit result"
    if skips_a_cast(model, runs, actual):
        return f"{verdict}, and matching NumPy with a Cast that does not round"
    return f"{UNCONFIRMED}: {verdict}, within {MARGIN} times the scatter of rounding"


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--python")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    outcomes = defaultdict(list)
    for file in sorted(arguments.folder.rglob("finding.json")):
        case = file.parent
        try:
            outcome = confirm(case, json.loads(file.read_text())["verdict"])
        except Exception as error:
            outcome = f"{UNCONFIRMED}: NumPy or the checker fails: {str(error)[:80]!r}"
        script = [arguments.python, "-B", case / "repro.py"]
        if (
            arguments.python
            and subprocess.run(script, capture_output=True, check=False).returncode == 0
        ):
            outcome = f"{UNCONFIRMED}: repro.py passes"
        outcomes[outcome].append(case.name)
    for outcome, names in sorted(outcomes.items()):
        print(
            f"{len(names):6}  {outcome}: {' '.join(names if UNCONFIRMED in outcome else names[:2])}"
        )
    return int(any(UNCONFIRMED in outcome for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
