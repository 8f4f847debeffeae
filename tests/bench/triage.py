"""Measures how well findings are grouped into bugs. docs/figures.md gives the method."""

import argparse
import csv
import json
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RUNTIMES = ROOT / "build/runtimes"
LABELS = Path(__file__).with_name("triage_labels.tsv")
CORPUS_TARGETS = {
    "onnxruntime": ["--target", f"ort:{RUNTIMES}/python"],
    "openvino": ["--target", f"openvino:{RUNTIMES}/python"],
    "onnxruntime-cuda": [f"--target=ort:{RUNTIMES}/ort-cuda", "--set=provider=cuda", "--gpu=sim"],
    "onnxruntime-webgpu": [f"--target=ort:{RUNTIMES}/python", "--set=provider=webgpu"],
    "ggml-cuda": [f"--target=ggml:{RUNTIMES}/ggml-cuda", "--set=device=CUDA0", "--gpu=sim"],
    "ggml-vulkan": [f"--target=ggml:{RUNTIMES}/torch-ggml", "--set=device=Vulkan0"],
} | {
    tool: [f"--target=transform:{tool}", f"--set=python={RUNTIMES}/python/bin/python"]
    for tool in ("onnxscript", "onnxoptimizer", "onnxslim")
}
Row = dict[str, Any]


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments

    def rows(self, *words: object) -> list[Row]:
        command = [self.arguments.opsieve, *map(str, words), "--json"]
        done = subprocess.run(command, capture_output=True, check=False)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def fresh_folder(self, name: str) -> Path:
        folder = Path(self.arguments.out, name)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def nights(self) -> bool:
        """Three nights, each knowing those before. A label says what a later night's bug is."""
        folder = self.fresh_folder("nights")
        known = folder / "known.txt"
        known.touch()
        with LABELS.open() as file:
            labels = {row["bug"]: row["label"] for row in csv.DictReader(file, delimiter="\t")}
        later: list[str] = []
        for night in range(3):
            out = folder / str(night + 1)
            (summary,) = self.rows(
                *("fuzz", *CORPUS_TARGETS["onnxruntime"], "--cases", self.arguments.cases),
                *("--seed", self.arguments.seed + night, "--known", known, "--out", out),
            )
            new = [bug for bug in summary["bugs"] if not bug["known"]]
            print(
                f"night {night + 1}: {summary['seconds']:.0f} s, {len(summary['findings'])} ids, "
                f"{len(summary['bugs'])} bugs, {len(new)} of them new",
                flush=True,
            )
            for bug in new if night > 0 else []:
                later.append(labels.get(bug["bug"], "unlabelled"))
                print(f"  {later[-1]:11}{bug['bug']}: {bug['title']}")
            # Into another folder, so that the night's own page still shows what was new.
            self.rows("report", out, "--out", folder / f"accepted-{night + 1}", "--accept", known)
        counts = {label: later.count(label) for label in ("new", "repeat", "false", "unlabelled")}
        print(f"Of the later nights' {len(later)} new bugs, by the model's labels: {counts}")
        return 10 * counts["new"] >= 9 * len(later) and counts["false"] == 0

    def faults_behind(self, case: Path, finding: Row, faults: list[str]) -> list[str]:
        """The faults that each make a finding's case fail alone, and of those, in its own way."""
        failing = {}
        for fault in faults:
            (row,) = self.rows("replay", case, "--target=sim", "--inject", fault)
            if row["verdict"] not in ("pass", "undecided"):
                failing[fault] = row["message"]
        same = [fault for fault, message in failing.items() if message == finding["message"]]
        return same or list(failing)

    def faults(self) -> bool:
        """One campaign with all faults on."""
        faults = [row["name"] for row in self.rows("list", "faults")]
        out = self.fresh_folder("faults")
        (summary,) = self.rows(
            *("fuzz", "--target=sim", "--inject", ",".join(faults), "--out", out),
            *("--time", self.arguments.time, "--seed", self.arguments.seed),
        )
        held: dict[str, set[str]] = defaultdict(set)
        for finding in summary["findings"]:
            behind = self.faults_behind(out / finding["dir"], finding, faults)
            held[finding["bug"]].add(" with ".join(behind) or "several at once")
        for bug in sorted(summary["bugs"], key=lambda bug: sorted(held[bug["bug"]])):
            print(f"  {', '.join(sorted(held[bug['bug']]))}: {bug['bug']}: {bug['title']}")
        found = set(faults) & set().union(*held.values())
        mixed = sum(len(own & found) > 1 for own in held.values())
        print(
            f"{summary['cases']} cases found {len(found)} of {len(faults)} faults, as "
            f"{len(summary['findings'])} ids and {len(held)} bugs: {len(held) / len(found):.2f} a "
            f"fault. {mixed} bugs hold two. Missed: {sorted(set(faults) - found)}"
        )
        return len(found) >= 24 and len(held) <= 1.2 * len(found) and mixed == 0

    def explanations(self) -> bool:
        """Of each fault's first finding, and of the corpus. They are printed to be read."""
        wrong: list[tuple[str, str]] = []
        for fault in self.rows("list", "faults"):
            (summary,) = self.rows(
                *("fuzz", "--target=sim", "--inject", fault["name"], "--max-findings=1"),
                *("--time=60s", "--seed", self.arguments.seed, "--out", self.fresh_folder("one")),
            )
            wrong += [
                (fault["name"], finding["explanation"])
                for finding in summary["findings"]
                if finding["property"]
            ]
        for name, flags in CORPUS_TARGETS.items():
            cases = [
                path
                for path in sorted((ROOT / "corpus" / name).iterdir())
                if path.name.startswith(("wrong", "unstable"))
            ]
            wrong += [
                (f"{name}/{Path(row['case']).name}", row["explanation"])
                for row in self.rows("replay", *cases, *flags, "--jobs=2")
                if row["property"]
            ]
        for name, explanation in wrong:
            print(f"  {name}: {explanation}")
        explained = sum(bool(text) for _, text in wrong)
        named = sum(
            any(words in text for words in ("equals ", "starts in ", "cured by "))
            for _, text in wrong
        )
        print(
            f"{explained} of {len(wrong)} wrong answers have an explanation. For {named} it says "
            "what the output equals, where the error starts or which optimizer makes it."
        )
        return explained >= 0.7 * len(wrong)


def main() -> int:
    parts = ["nights", "faults", "explanations"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opsieve")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--out", default=ROOT / "build/bench-triage")
    parser.add_argument("--seed", type=int, default=21)
    parser.add_argument("--cases", type=int, default=50000)
    parser.add_argument("--time", default="5m")
    bench = Bench(parser.parse_args())
    short = [part for part in bench.arguments.parts if not getattr(bench, part)()]
    print(f"Short of the goal: {', '.join(short)}" if short else "Each goal is met.")
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main())
