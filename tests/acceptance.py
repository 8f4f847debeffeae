"""Usage: acceptance.py OPSIEVE

Finds each fault of corpus/ from ten seeds, runs a long campaign with none, and prints the figures.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SEEDS = range(1, 11)
MOST_NODES = 5
CLEAN_CASES = 200_000
LEAST_TIGHT_SHARE = 0.85


def run(*words: object) -> list[Any]:
    command = [sys.argv[1], *map(str, words), "--json"]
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


def main() -> int:
    print(
        "| fault | seeds that find it | median | slowest | most nodes | most input elements | ids |"
    )
    print("| --- " * 7 + "|")
    corpus = Path(__file__).parents[1] / "corpus"
    faults = [fault["name"] for fault in run("list", "faults")]
    met = [measure_fault(fault) for fault in faults if (corpus / fault).exists()]
    return int(not (measure_clean_campaign() and all(met)))


if __name__ == "__main__":
    sys.exit(main())
