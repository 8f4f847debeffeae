"""Prints which of corpus/runtime-bugs a campaign with no hints finds again, and when.

Each bug's case is shrunk on the same runtime. A finding is that bug if it has the same id; or if it
has the same operators and kind of failure, and is explained alike or cured by the same optimizer.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

BUGS = Path("corpus/runtime-bugs")
RUNTIMES = {
    "ort1.15.1": "ort:build/runtimes/ort-1.15.1",
    "ort1.26": "ort:build/runtimes/ort-1.26.0",
}
Finding = dict[str, Any]


def run(opsieve: str, *words: object) -> Finding:
    done = subprocess.run([opsieve, *map(str, words), "--json"], capture_output=True, check=False)
    result: Finding = json.loads(done.stdout)
    return result


def traits(finding: Finding) -> tuple[object, ...]:
    equals = (
        finding["explanation"].split(";")[0] if finding["explanation"].startswith("equals") else ""
    )
    cause = finding.get("optimizer") or "".join(filter(str.isalpha, equals)) or finding.get("site")
    return frozenset(finding["ops"]) - {"Identity"}, finding["verdict"], cause


def report(opsieve: str, column: str, time: str, seed: int, out: Path) -> str:
    target = ["--target", RUNTIMES[column]]
    summary = run(opsieve, "fuzz", *target, "--time", time, "--seed", seed, "--out", out / column)
    with (BUGS / "index.tsv").open(encoding="utf-8") as index:
        rows = [
            row
            for row in csv.DictReader(index, delimiter="\t")
            if row[column].startswith(("wrong", "crash"))
        ]
    names = [row["name"] for row in rows if (BUGS / "clear" / row["name"]).exists()]
    lines, found = [], 0
    for name in names:
        bug = run(
            opsieve, "shrink", BUGS / "clear" / name, *target, "--out", out / f"{column}-{name}"
        )
        matches = [
            item
            for item in summary["findings"]
            if "id" in bug and (item["id"] == bug["id"] or traits(item) == traits(bug))
        ]
        first = min(matches, key=lambda item: item["found_after"], default=None)
        found += first is not None
        when = (
            f"{first['found_after']:6.0f} s  {first['id']}"
            if first
            else f"  missed  {bug.get('id', bug['verdict'])}"
        )
        lines.append(f"  {name:<32}{when}")
    title = (
        f"ONNX Runtime {summary['version']}: {found} of {len(names)} ("
        f"{found / len(names):.0%}), among {len(summary['findings'])} findings in "
        f"{summary['cases']} cases"
    )
    return "\n".join([title, *lines])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opsieve")
    parser.add_argument("--time", default="10m")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", help="a folder to keep the campaigns in")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        out = Path(given.out or scratch)
        for text in pool.map(
            lambda column: report(given.opsieve, column, given.time, given.seed, out), RUNTIMES
        ):
            print(text)


if __name__ == "__main__":
    main()
