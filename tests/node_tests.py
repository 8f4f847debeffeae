"""Usage: node_tests.py OPSIEVE

Judges the node tests of the onnx package, as they are and with their outputs moved by 1%.
"""

import json
import re
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

LEAST_SHARE_PASSING = 0.97
LEAST_SHARE_CAUGHT = 0.95
LEFT_OUT = re.compile(
    "image_decoder|regex|string|strnorm|tfidf|bernoulli|random|multinomial|training_dropout"
)

EXCEPTIONS = {
    "ai_onnx_ml": "ai.onnx.ml is not implemented",
    "flexattention": "the preview domain is not implemented",
    "_(adagrad|adam|momentum|nesterov)": "the training domain is not implemented",
    "scan_sum$": "Scan is implemented from opset 9",
    "ceil_last_window_starts_on_pad|roialign_aligned": "its answers are typed to four digits",
    "(mish|selu|softplus).*expanded_ver29": "it computes in float64, and its answers in float32",
    "pad_negative|negative_pad": "the specification leaves open whether Pad cuts or adds first",
    "dynamicquantizelinear_zero": "its scale is 0, and the specification then divides 0 by 0",
    "lrn_float16_large": "its squares may overflow float16",
    "qlinearmatmul_.D_uint8_float16": "a product of float16 scales may move any result by a level",
    "mvn_zero_variance": "it divides a rounding error by 1e-9",
}


def reason_for(name: str) -> str | None:
    return next((why for pattern, why in EXCEPTIONS.items() if re.search(pattern, name)), None)


def write_node_tests(folder: Path) -> None:
    from onnx.backend.test.case.node import collect_testcases

    writers: dict[str, Any] = {
        "sequence_type": numpy_helper.from_list,
        "optional_type": numpy_helper.from_optional,
        "tensor_type": lambda x, name: (
            x if isinstance(x, onnx.TensorProto) else numpy_helper.from_array(np.asarray(x), name)
        ),
    }
    with warnings.catch_warnings(action="ignore"):
        tests: Any = collect_testcases(None)
    for test in tests:
        run = folder / test.name / "test_data_set_0"
        run.mkdir(parents=True, exist_ok=True)
        onnx.save(test.model, run.parent / "model.onnx")
        for stem, values in zip(("input", "output"), test.data_sets[0], strict=True):
            for k, (x, info) in enumerate(
                zip(values, getattr(test.model.graph, stem), strict=False)
            ):
                stored = writers[info.type.WhichOneof("value")](x, info.name)
                (run / f"{stem}_{k}.pb").write_bytes(stored.SerializeToString())


def verdicts_of(opsieve: Path, folder: Path) -> dict[str, str]:
    printed = subprocess.run([opsieve, "check", "--json", folder], capture_output=True, check=False)
    rows = map(json.loads, printed.stdout.splitlines())
    return {Path(row["case"]).name: row["verdict"] for row in rows}


def copy_moved(case: Path, copy: Path) -> bool:
    """Copies a case with each float output moved by 1% of its root mean square, if it has one."""
    moved = {}
    outputs = onnx.load(case / "model.onnx").graph.output
    for k, info in enumerate(outputs):
        path = case / "test_data_set_0" / f"output_{k}.pb"
        if not info.type.HasField("tensor_type"):
            continue
        right = numpy_helper.to_array(onnx.load_tensor(path))
        if re.fullmatch("b?float(16|32|64)", right.dtype.name):
            wide = right.astype(float)
            if np.isfinite(wide).any():
                scale = np.sqrt(np.mean(wide[np.isfinite(wide)] ** 2)) or 1
                moved[path] = np.asarray(wide + 0.01 * scale).astype(right.dtype)
    for path in (case / "model.onnx", *case.glob("*/*.pb")) if moved else ():
        target = copy / path.relative_to(case)
        target.parent.mkdir(parents=True, exist_ok=True)
        if path in moved:
            onnx.save_tensor(numpy_helper.from_array(moved[path]), target)
        else:
            target.symlink_to(path.resolve())
    return bool(moved)


def missed_when_moved(opsieve: Path, cases: Iterable[Path]) -> tuple[list[str], int]:
    """The tests that are no findings with their float outputs moved, and how many have any."""
    with tempfile.TemporaryDirectory() as folder, np.errstate(over="ignore"):
        total = sum(copy_moved(case, Path(folder, case.name)) for case in cases)
        verdicts = verdicts_of(opsieve, Path(folder))
    return [name for name, x in verdicts.items() if x not in ("wrong", "unstable")], total


def measure_node_tests(opsieve: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        write_node_tests(Path(folder))
        every = verdicts_of(opsieve, Path(folder))
        counted = {name: x for name, x in every.items() if not LEFT_OUT.search(name)}
        passing = [name for name, verdict in counted.items() if verdict == "pass"]
        missed, moved = missed_when_moved(opsieve, (Path(folder, name) for name in counted))
    print(f"onnx {onnx.__version__} has {len(every)} node tests")
    print(f"{len(passing)} of the {len(counted)} without text, images and chance pass")
    reasons = defaultdict(list)
    for name in sorted(counted.keys() - passing):
        reasons[reason_for(name)].append(name)
    for reason, names in reasons.items():
        print(f"  {len(names):3} {reason or 'NO KNOWN REASON'}: {' '.join(names)}")
    print(f"{moved - len(missed)} of {moved} with float outputs fail when those are moved by 1%")
    print(f"  and these pass still: {' '.join(name for name in missed if name in passing)}")
    return (
        None not in reasons
        and len(passing) >= LEAST_SHARE_PASSING * len(counted)
        and len(missed) <= (1 - LEAST_SHARE_CAUGHT) * moved
    )


if __name__ == "__main__":
    sys.exit(not measure_node_tests(Path(sys.argv[1])))
