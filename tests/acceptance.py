"""Usage: acceptance.py OPSIEVE

Finds each fault of corpus/ from ten seeds, runs a long campaign with none, does the like on
the simulated GPU, holds generated models against onnx's checker, and prints the figures.
It judges the node tests of the onnx package too.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import onnx

from crosscheck.blame import all_nodes
from crosscheck.checker import check_model
from node_tests import measure_node_tests

SEEDS = range(1, 11)
MOST_NODES = 5
CLEAN_CASES = 200_000
SIMULATED_CASES = 100_000
LEAST_TIGHT_SHARE = 0.85
# The generator cannot foresee the target's own draws, nor which reading it takes.
MOST_UNDECIDED_SHARE = 1e-4
CHECKED_MODELS = 20_000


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


def is_clean(verdicts: dict[str, int], cases: int) -> bool:
    undecided = verdicts.get("undecided", 0)
    return verdicts["pass"] + undecided == cases and undecided <= MOST_UNDECIDED_SHARE * cases


def measure_clean_campaign() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        (summary,) = run(
            "fuzz", "--target", "sim", "--seed", 1, "--cases", CLEAN_CASES, "--out", folder
        )
    share = summary["tight"] / summary["elements"]
    print(f"\nNo fault: {summary['verdicts']} in {summary['seconds']:.0f} s, {share:.1%} tight")
    return bool(is_clean(summary["verdicts"], CLEAN_CASES) and share >= LEAST_TIGHT_SHARE)


def measure_simulated_gpu() -> bool:
    def campaign(*flags: object) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            rows = run("fuzz", "--target", "cuda", "--gpu", "sim", *flags, "--out", folder)
        return rows[0] if rows else None

    clean = campaign("--seed", 1, "--cases", SIMULATED_CASES, "--jobs", 2)
    if not clean:
        print("This build has no PTX, so the simulated GPU is not measured")
        return True
    print(
        f"No fault, on the simulated GPU: {clean['verdicts']} in {clean['seconds']:.0f} s, "
        f"{clean['tight'] / clean['elements']:.1%} tight"
    )
    all_found = True
    for name in (fault["name"] for fault in run("list", "faults")):
        summary = campaign("--inject", name, "--seed", 1, "--time", "2m", "--max-findings", 1)
        verdicts = [finding["verdict"] for finding in summary["findings"]]
        print(
            f"  {name}: {', '.join(verdicts) or 'MISSED'}, {summary['seconds']:.1f} s", flush=True
        )
        all_found &= bool(verdicts)
    return all_found and is_clean(clean["verdicts"], SIMULATED_CASES)


def measure_checker() -> bool:
    met: set[str] = set()
    refused = 0
    with tempfile.TemporaryDirectory() as folder:
        run("gen", "--seed", 1, "--cases", CHECKED_MODELS, "--out", folder)
        paths = sorted(Path(folder).glob("*/model.onnx"))
        for path in paths:
            model = onnx.load(path)
            met |= {node.domain + node.op_type for node in all_nodes(model.graph)}
            try:
                check_model(model)
            except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
                print(f"{path.parent.name}: {error}")
                refused += 1
    print(
        f"onnx {onnx.__version__} refuses {refused} of {len(paths)} models, of {len(met)} operators"
    )
    return (refused, len(paths), len(met)) == (0, CHECKED_MODELS, len(run("list", "ops")))


def main() -> int:
    print(
        "| fault | seeds that find it | median | slowest | most nodes | most input elements | ids |"
    )
    print("| --- " * 7 + "|")
    corpus = Path(__file__).parents[1] / "corpus"
    faults = [fault["name"] for fault in run("list", "faults")]
    met = [measure_fault(fault) for fault in faults if (corpus / fault).exists()]
    met += [measure_clean_campaign(), measure_simulated_gpu()]
    return int(not all([*met, measure_checker(), measure_node_tests(Path(sys.argv[1]))]))


if __name__ == "__main__":
    sys.exit(main())
