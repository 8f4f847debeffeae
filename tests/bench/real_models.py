"""Replays the models of exports.py as they are, and with each bug of planted_bugs.py in them.

Polygraphy's default comparison stands beside each verdict: of the planted outputs against ONNX
Runtime's own, and for a healthy model, of OpenVINO's against those.
"""

import argparse
import json
import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import openvino
from planted_bugs import KINDS, Graph, Site, plant, session_of
from polygraphy.comparator import IterationResult, SimpleCompareFunc
from polygraphy.logger import G_LOGGER
from speed import OPSIEVE, ORT, measure

FOLDER = Path("build/models")
MODELS = ("minilm", "gpt2", "resnet18", "minilm-float16")
WORKER = f"exec:{ORT}/bin/python {Path(__file__).with_name('planted_bugs.py')}"
Arrays = dict[str, Any]


def outputs_of(model: Any, inputs: Arrays) -> Arrays:
    names = [item.name for item in model.graph.output]
    return dict(zip(names, session_of(model).run(None, inputs), strict=True))


def all_values(path: Path, inputs: Arrays) -> Arrays:
    model = onnx.load(path)
    names = [node.output[0] for node in model.graph.node]
    model.graph.ClearField("output")
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return outputs_of(model, inputs)


def change(outputs: Arrays, healthy: Arrays) -> float:
    """The root mean square of the differences over that of the values, in the worst output."""
    return max(
        float(np.linalg.norm(np.float64(outputs[name]) - own) / np.linalg.norm(np.float64(own)))
        for name, own in healthy.items()
    )


def polygraphy(outputs: Arrays, healthy: Arrays) -> str:
    with G_LOGGER.verbosity(G_LOGGER.CRITICAL):
        results = SimpleCompareFunc()(IterationResult(healthy), IterationResult(outputs))
    return "pass" if all(results.values()) else "fail"


def replay(name: str, *flags: str) -> dict[str, Any]:
    inputs = ("--inputs", FOLDER / f"{name}.npz")
    cost = measure(OPSIEVE, "replay", FOLDER / f"{name}.onnx", *inputs, *flags, "--json")
    row: dict[str, Any] = json.loads(cost.output)
    return row | {"cost": f"{cost.seconds:.0f} s of CPU"}


def judge_healthy(name: str, inputs: Arrays, healthy: Arrays, counts: Counter[str]) -> None:
    compiled = openvino.compile_model(
        FOLDER / f"{name}.onnx", "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
    )
    results = compiled(inputs)
    verdict = polygraphy({output: results[output] for output in healthy}, healthy)
    counts["Polygraphy's false alarms"] += verdict == "fail"
    print(f"{name}, healthy: Polygraphy says {verdict} of OpenVINO against ONNX Runtime")
    for target in ("ort", "openvino"):
        row = replay(name, "--target", f"{target}:{ORT}")
        counts["false findings"] += row["verdict"] not in ("pass", "undecided")
        error, spread = (row["scatter"][key] for key in ("error", "spread"))
        print(
            f"  {target:<9}{row['verdict']}, {row['tight'] / row['elements']:.0%} tight,"
            f" off by {error:.2g} in a scatter of {spread:.2g}, {row['cost']}",
            flush=True,
        )


def is_placed(row: dict[str, Any], graph: Graph, site: Site) -> bool:
    """Whether the finding names the node that has the bug, or the one that it feeds wrongly."""
    results = [site[key] for key in ("at", "reader") if key in site]
    named = row.get("node_names", "").split(", ")
    return any(
        f"({name})" in row["message"] or graph.producers[name].name in named for name in results
    )


def judge_planted(name: str, seed: int, wanted: str, counts: Counter[str]) -> None:
    path = FOLDER / f"{name}.onnx"
    inputs = dict(np.load(FOLDER / f"{name}.npz"))
    graph = Graph(onnx.load(path))
    values = all_values(path, inputs)
    healthy = outputs_of(onnx.load(path), inputs)
    if not wanted:
        judge_healthy(name, inputs, healthy, counts)
    must_show = 0.1 if "float16" in name else 0.01
    for title in (title for title in KINDS if wanted in title):
        sites = list(KINDS[title].sites(graph, values))
        random.Random(f"{seed} {name} {title}").shuffle(sites)
        # A bug that only spoils what is masked later is none for these inputs.
        for site in sites:
            value = values[site["at"]]
            site |= {"kind": title, "nodes": len(graph.nodes), "shape": value.shape}
            site |= {"dtype": value.dtype.name, "peak": float(abs(value).max())}
            model = onnx.load(path)
            plant(model, site)
            outputs = outputs_of(model, inputs)
            if change(outputs, healthy) != 0:
                break
        effect, usual = change(outputs, healthy), polygraphy(outputs, healthy)
        row = replay(name, "--target", WORKER, "--set", f"bug={json.dumps(site)}")
        is_found = row["verdict"] == "wrong" and is_placed(row, graph, site)
        counts["planted"] += 1
        counts["wrong, with their place"] += is_found
        counts["large and passed"] += row["verdict"] == "pass" and effect >= must_show
        counts["Polygraphy fails"] += usual == "fail"
        verdict = f"{row['verdict']}{', placed' * is_found}"
        print(
            f"  {title:<38}{effect:>9.3%}  {verdict:<15}Polygraphy: {usual}  {row['cost']}",
            flush=True,
        )
        if not is_found:
            print(f"    {json.dumps(site)}\n    {row['message']}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="chooses where the bugs go")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--bug", default="", help="only the kinds whose title holds this")
    flags = parser.parse_args()
    counts: Counter[str] = Counter()
    for name in flags.models:
        judge_planted(name, flags.seed, flags.bug, counts)
    for label, count in counts.items():
        print(f"{label}: {count}")
    is_enough = counts["wrong, with their place"] >= 0.95 * counts["planted"]
    return int(not is_enough or counts["large and passed"] + counts["false findings"] > 0)


if __name__ == "__main__":
    sys.exit(main())
