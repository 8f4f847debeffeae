"""Usage: acceptance.py OPSIEVE

Finds each fault of corpus/ from ten seeds, runs a long campaign with none, does the like on
the simulated GPU, holds generated models against onnx's checker, and prints the figures.
With OPSIEVE_CASES, it judges ONNX's node tests too.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from crosscheck.blame import all_nodes

SEEDS = range(1, 11)
MOST_NODES = 5
CLEAN_CASES = 200_000
SIMULATED_CASES = 100_000
LEAST_TIGHT_SHARE = 0.85
CHECKED_MODELS = 20_000
LEAST_SHARE_CAUGHT = 0.95

NODE_TEST_EXCEPTIONS = {
    "test_averagepool_2d_ceil_last_window_starts_on_pad": "its answers are typed to four digits",
}


def run(*words: object, opsieve: Path | None = None) -> list[Any]:
    command = [str(opsieve or sys.argv[1]), *map(str, words), "--json"]
    done = subprocess.run(command, capture_output=True, check=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


def find(fault: str, seed: int) -> tuple[float, Any]:
    """The seconds to the first minimized finding, and that finding if it replays as it should."""
    with tempfile.TemporaryDirectory() as folder:
        target = ("--target", "sim", "--inject", fault)
        (summary,) = run(
            "fuzz", *target, "--time", "60s", "--seed", seed, "--max-findings", 1, "--out", folder
        )
        for finding in summary["findings"]:
            (faulty,) = run("replay", Path(folder, finding["dir"]), *target)
            (sound,) = run("replay", Path(folder, finding["dir"]), "--target", "sim")
            if (faulty["verdict"], sound["verdict"]) == (finding["verdict"], "pass"):
                return summary["seconds"], finding
    return summary["seconds"], None


def measure_fault(fault: str) -> bool:
    seconds, results = zip(*(find(fault, seed) for seed in SEEDS), strict=True)
    found = [finding for finding in results if finding]
    nodes = max((finding["nodes"] for finding in found), default=0)
    elements = max((finding["input_elements"] for finding in found), default=0)
    ids = len({finding["id"] for finding in found})
    times = f"{statistics.median(seconds):.2f} s | {max(seconds):.2f} s"
    print(f"| `{fault}` | {len(found)} | {times} | {nodes} | {elements} | {ids} |", flush=True)
    return len(found) == len(SEEDS) and nodes <= MOST_NODES


def measure_clean_campaign() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        (summary,) = run(
            "fuzz", "--target", "sim", "--seed", 1, "--cases", CLEAN_CASES, "--out", folder
        )
    share = summary["tight"] / summary["elements"]
    print(f"\nNo fault: {summary['verdicts']} in {summary['seconds']:.0f} s, {share:.1%} tight")
    return bool(summary["verdicts"] == {"pass": CLEAN_CASES} and share >= LEAST_TIGHT_SHARE)


def measure_simulated_gpu() -> bool:
    def campaign(*flags: object) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            rows = run("fuzz", "--target", "cuda", "--gpu", "sim", *flags, "--out", folder)
        return rows[0] if rows else None

    clean = campaign("--seed", 1, "--cases", SIMULATED_CASES, "--jobs", 2)
    if not clean:
        print("This build has no PTX, so the simulated GPU is not measured")
        return True
    print(f"No fault, on the simulated GPU: {clean['verdicts']} in {clean['seconds']:.0f} s")
    all_found = True
    for name in (fault["name"] for fault in run("list", "faults")):
        summary = campaign("--inject", name, "--seed", 1, "--time", "2m", "--max-findings", 1)
        verdicts = [finding["verdict"] for finding in summary["findings"]]
        print(
            f"  {name}: {', '.join(verdicts) or 'MISSED'}, {summary['seconds']:.1f} s", flush=True
        )
        all_found &= bool(verdicts)
    return all_found and clean["verdicts"] == {"pass": SIMULATED_CASES}


def measure_checker() -> bool:
    met: set[str] = set()
    refused = 0
    with tempfile.TemporaryDirectory() as folder:
        run("gen", "--seed", 1, "--cases", CHECKED_MODELS, "--out", folder)
        paths = sorted(Path(folder).glob("*/model.onnx"))
        for path in paths:
            model = onnx.load(path)
            met |= {node.op_type for node in all_nodes(model.graph)}
            try:
                onnx.checker.check_model(model, full_check=True)
            except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
                print(f"{path.parent.name}: {error}")
                refused += 1
    print(
        f"onnx {onnx.__version__} refuses {refused} of {len(paths)} models, of {len(met)} operators"
    )
    return (refused, len(paths), len(met)) == (0, CHECKED_MODELS, len(run("list", "ops")))


def node_test_failures(opsieve: Path, cases: Path) -> tuple[int, set[str]]:
    """How many of ONNX's node tests there are, and the names of those that do not pass."""
    rows = run("check", cases / "onnx-node", opsieve=opsieve)
    return len(rows), {Path(row["case"]).name for row in rows if row["verdict"] != "pass"}


def copy_moved(case: Path, copy: Path) -> bool:
    """Copies a case with each float32 output moved by 1% of its root mean square, if it has one."""
    moved = {}
    for path in case.glob("*/output_*.pb"):
        right = numpy_helper.to_array(onnx.load_tensor(path))
        if right.dtype == np.float32 and np.isfinite(right).any():
            scale = np.sqrt(np.mean(right[np.isfinite(right)].astype(float) ** 2)) or 1
            moved[path] = numpy_helper.from_array(np.asarray(right + 0.01 * scale, np.float32))
    for path in (case / "model.onnx", *case.glob("*/*.pb")) if moved else ():
        target = copy / path.relative_to(case)
        target.parent.mkdir(parents=True, exist_ok=True)
        if path in moved:
            onnx.save_tensor(moved[path], target)
        else:
            target.symlink_to(path.resolve())
    return bool(moved)


def share_caught_when_moved(opsieve: Path, cases: Path, stride: int = 1) -> tuple[int, int]:
    """How many of the float32 node tests are findings with their outputs moved, and of how many."""
    with tempfile.TemporaryDirectory() as folder:
        chosen = sorted(cases.glob("onnx-node/*/test_*"))[::stride]
        total = sum(copy_moved(case, Path(folder, case.name)) for case in chosen)
        rows = run("check", folder, opsieve=opsieve)
    return sum(row["verdict"] in ("wrong", "unstable") for row in rows), total


def measure_node_tests() -> bool:
    if not os.environ.get("OPSIEVE_CASES"):
        print("OPSIEVE_CASES is not set, so ONNX's node tests are not judged")
        return True
    where = Path(sys.argv[1]), Path(os.environ["OPSIEVE_CASES"])
    total, failures = node_test_failures(*where)
    print(f"{total - len(failures)} of {total} node tests pass")
    for name in failures:
        print(f"  {name}: {NODE_TEST_EXCEPTIONS.get(name, 'NO KNOWN REASON')}")
    caught, moved = share_caught_when_moved(*where)
    print(f"{caught} of {moved} float32 node tests fail with their outputs moved by 1%")
    return failures <= NODE_TEST_EXCEPTIONS.keys() and caught >= LEAST_SHARE_CAUGHT * moved > 0


def main() -> int:
    print(
        "| fault | seeds that find it | median | slowest | most nodes | most input elements | ids |"
    )
    print("| --- " * 7 + "|")
    corpus = Path(__file__).parents[1] / "corpus"
    faults = [fault["name"] for fault in run("list", "faults")]
    met = [measure_fault(fault) for fault in faults if (corpus / fault).exists()]
    met += [measure_clean_campaign(), measure_simulated_gpu()]
    return int(not all([*met, measure_checker(), measure_node_tests()]))


if __name__ == "__main__":
    sys.exit(main())
