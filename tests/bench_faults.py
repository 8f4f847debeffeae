"""Prints how long each engine takes to find and shrink each fault, as the median of some seeds.

The last column says whether numpy.allclose with rtol 1e-3 and atol 1e-7, which ONNX's own tests
use, would have refused the outputs of the minimized case.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

TIME_LIMITS = {"random": "60s", "libfuzzer": "5m", "afl": "5m"}


def run(opsieve: str, *words: object) -> list[Any]:
    done = subprocess.run([opsieve, *map(str, words), "--json"], capture_output=True, check=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


def tolerance_catches(opsieve: str, finding: Path, fault: str) -> bool:
    """Without the simulator's checker, as on a GPU. An error or a broken guard band counts."""
    unchecked = finding / "unchecked"
    flags = ("--target", "sim", "--set", "checks=off", "--inject", fault, "--time", "0.001ms")
    (result,) = run(opsieve, "shrink", finding, *flags, "--out", unchecked)
    if result["verdict"] not in ("wrong", "unstable"):
        return bool(result["verdict"] != "pass")
    for path in unchecked.glob("*/output_*.pb"):
        paths = (path.with_name(path.name.replace("output", "actual")), path)
        actual, expected = (
            numpy_helper.to_array(onnx.load_tensor(item)).astype(float) for item in paths
        )
        if actual.shape != expected.shape or not np.allclose(
            actual, expected, 1e-3, 1e-7, equal_nan=True
        ):
            return True
    return False


def find(opsieve: str, fault: str, engine: str, seed: int) -> tuple[float, bool]:
    """The seconds to a finding that replays with the fault and passes without, or infinity."""
    with tempfile.TemporaryDirectory() as folder:
        target = ("--target", "sim", "--inject", fault)
        limits = ("--time", TIME_LIMITS[engine], "--max-findings", 1)
        (summary,) = run(
            opsieve, "fuzz", *target, *limits, "--engine", engine, "--seed", seed, "--out", folder
        )
        for finding in summary["findings"]:
            case = Path(folder, finding["dir"])
            verdicts = [
                run(opsieve, "replay", case, *flags)[0]["verdict"] for flags in (target, target[:2])
            ]
            if verdicts == [finding["verdict"], "pass"]:
                return summary["seconds"], tolerance_catches(opsieve, case, fault)
    return math.inf, False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opsieve")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--engines", nargs="+", default=list(TIME_LIMITS), choices=TIME_LIMITS)
    parser.add_argument("--faults", nargs="+")
    arguments = parser.parse_args()
    # Unwritten elements are signalling NaNs.
    np.seterr(invalid="ignore")
    faults = arguments.faults or [
        fault["name"] for fault in run(arguments.opsieve, "list", "faults")
    ]
    print(f"| fault | {' | '.join(arguments.engines)} | rtol 1e-3 |")
    print("| --- " * (len(arguments.engines) + 2) + "|")
    caught = missed = 0
    for fault in faults:
        cells = []
        catches: list[bool] = []
        for engine in arguments.engines:
            results = [
                find(arguments.opsieve, fault, engine, seed + 1) for seed in range(arguments.seeds)
            ]
            seconds = [result[0] for result in results]
            cells.append(f"{statistics.median(seconds):.1f} ({max(seconds):.1f})")
            catches += [result[1] for result in results]
            missed += seconds.count(math.inf)
        is_caught = 2 * sum(catches) > len(catches)
        caught += is_caught
        print(f"| `{fault}` | {' | '.join(cells)} | {'yes' if is_caught else 'no'} |", flush=True)
    print(f"\nSeconds: the median (and the slowest) of {arguments.seeds} seeds.")
    print(f"{missed} runs found nothing.")
    print(f"A plain rtol 1e-3 comparison would have caught {caught} of {len(faults)}.")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
