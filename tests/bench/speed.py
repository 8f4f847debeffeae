"""Prints opsieve's speed beside that of ONNX Runtime alone, NNSmith and Polygraphy, in CPU time."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

RUNTIMES = Path("build/runtimes").resolve()
ORT = RUNTIMES / "python"
OPSIEVE = Path("build/opsieve").resolve()
ENVIRONMENT = os.environ | {
    "ORT_DISABLE_TELEMETRY": "1",
    "OMP_NUM_THREADS": "1",
    "PATH": f"{ORT}/bin:{os.environ['PATH']}",
}


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: str


def measure(*command: object, folder: Path | None = None) -> Cost:
    """The CPU time of a command with all that it waits for, and its largest process's memory."""
    process = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        cwd=folder,
        env=ENVIRONMENT,
    )
    assert process.stdout
    output = process.stdout.read()
    usage = os.wait4(process.pid, 0)[2]
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def stage(name: str, cases: int) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(
        measure("build/bench-stages", name, cases, *[ORT] * name.startswith("ort")).output
    )
    return result | {"rate": result["cases"] / result["seconds"]}


def show(name: str, figure: str, goal: str = "") -> None:
    print(f"{name:<52}{figure:<28}{goal}", flush=True)


def rates(cases: int, nnsmith_seconds: int) -> None:
    ort, alone, sim, generation = (
        stage(name, cases) for name in ("ort", "ort-alone", "sim", "generate")
    )
    show("nodes a case", f"{ort['nodes'] / cases:.1f}", "4 or more")
    show("opsieve on ort", f"{ort['rate']:.0f} cases/s")
    show("ONNX Runtime alone, on the same cases", f"{alone['rate']:.0f} cases/s")
    for name, seconds, goal in (
        ("the campaign's time outside ONNX Runtime", ort["library_seconds"], "30% or less"),
        ("the same, with its second builds", alone["seconds"], ""),
    ):
        show(name, f"{1 - seconds / ort['seconds']:.0%}", goal)
    nnsmith = json.loads(
        measure(
            RUNTIMES / "nnsmith/bin/python",
            Path(__file__).with_name("nnsmith_rate.py"),
            nnsmith_seconds,
        ).output.splitlines()[-1]
    )
    show("NNSmith on ONNX Runtime", f"{nnsmith['rate']:.1f} cases/s")
    show("opsieve on ort, over NNSmith", f"{ort['rate'] / nnsmith['rate']:.0f} times", "25 or more")
    show("sim", f"{sim['rate']:.0f} cases/s", "2,000 or more")
    show("generation, with the reference", f"{generation['rate']:.0f} cases/s", "8,000 or more")
    for name, result in (("ort", ort), ("sim", sim)):
        share = result["large_seconds"] / (result["seconds"] + result["large_seconds"])
        show(f"larger cases' share of the time, on {name}", f"{share:.0%}", "20% or more")


def simulated_gpu(folder: Path, cases: int) -> None:
    kernel_bench = Path("build/bench-layer-norm")
    if not kernel_bench.exists():
        show("the simulated GPU", "not measured: it needs nvcc")
        return

    def rate(name: str, *flags: str) -> float:
        common = ("--seed", 1, "--cases", cases, "--out", folder / name, "--json")
        cost = measure(OPSIEVE, "fuzz", "--target", name, *flags, *common)
        assert json.loads(cost.output)["verdicts"] == {"pass": cases}
        show(" ".join([name, *flags]), f"{cases / cost.seconds:.0f} cases/s")
        return cases / cost.seconds

    share = rate("cuda", "--gpu", "sim") / rate("sim", "--set", "checks=all")
    show("the first of these, over the second", f"{share:.2f}", "0.25 or more")
    for name, checks, goal in (("checked", "all", "10 or less"), ("unchecked", "off", "")):
        flags = ("--cores", 1, "--set", f"checks={checks}")
        output = measure(OPSIEVE, "sanitize", *flags, "--", kernel_bench).output
        kernel, loop = map(float, output.split())
        show(
            f"a normalization kernel, {name}, over C",
            f"{kernel / loop:.1f} times",
            goal,
        )


def layers(count: int, rows: int, spoiled: int | None = None) -> onnx.ModelProto:
    """Three nodes a layer. The spoiled one holds a real bug: Relu and Clip of integers."""
    random = np.random.default_rng(0)
    lines, weights = [], {"low": np.array(1, np.int32)}
    for n in range(count):
        weights |= {
            f"w{n}": random.normal(0, 0.3, (16, 16)).astype(np.float32),
            f"b{n}": random.normal(0, 0.1, 16).astype(np.float32),
        }
        if n == spoiled:
            lines.append(
                f"a{n} = Cast<to=6>(h{n})\n r{n} = Relu(a{n})\n c{n} = Clip(r{n}, low)\n h"
                f"{n + 1} = Cast<to=1>(c{n})"
            )
        else:
            lines.append(
                f"m{n} = MatMul(h{n}, w{n})\n s{n} = Add(m{n}, b{n})\n h{n + 1} = Tanh(s{n})"
            )
    body = "\n".join(lines)
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["": 17]> g (float[{rows},16] h0) => (float['
        f"{rows},16] h{count}) {{ {body} }}"
    )
    model.graph.initializer.extend(
        numpy_helper.from_array(x, name)
        for name, x in weights.items()
        if re.search(rf"\b{name}\b", body)
    )
    return onnx.shape_inference.infer_shapes(model)


def size_text(path: Path) -> str:
    graph = onnx.load(path).graph
    elements = sum(
        int(np.prod([extent.dim_value for extent in item.type.tensor_type.shape.dim]))
        for item in graph.input
    )
    return f"{len(graph.node)} nodes, {elements} elements"


def shrinking(folder: Path) -> None:
    onnx.save(layers(10, 8, spoiled=5), folder / "spoiled.onnx")
    ours = measure(
        OPSIEVE, "shrink", "spoiled.onnx", "--target", f"ort:{ORT}", "--out", "small", folder=folder
    )
    theirs = measure(
        *[
            "polygraphy",
            "debug",
            "reduce",
            "spoiled.onnx",
            "-o",
            "reduced.onnx",
            "--check",
            "polygraphy",
            "run",
            "polygraphy_debug.onnx",
            "--onnxrt",
        ],
        folder=folder,
    )
    show(
        f"shrinking 31 nodes, to {size_text(folder / 'small/model.onnx')}", f"{ours.seconds:.2f} s"
    )
    show(
        f"polygraphy debug reduce, to {size_text(folder / 'reduced.onnx')}",
        f"{theirs.seconds:.2f} s",
    )
    show(
        "Polygraphy's time, over opsieve's",
        f"{theirs.seconds / ours.seconds:.0f} times",
        "10 or more",
    )


def build_seconds(folder: Path, count: int) -> float:
    onnx.save(layers(count, 8), folder / "scaled.onnx")
    script = Path(__file__).with_name("ort_build.py")
    return float(measure(ORT / "bin/python", script, folder / "scaled.onnx").output)


def scaling(folder: Path) -> None:
    def replay(target: str, count: int, rows: int) -> Cost:
        onnx.save(layers(count, rows), folder / "scaled.onnx")
        cost = measure(OPSIEVE, "replay", folder / "scaled.onnx", "--target", target, "--json")
        assert json.loads(cost.output)["verdict"] == "pass"
        return cost

    for target, (what, sizes) in product(
        ("sim", f"ort:{ORT}"),
        (("nodes", ((500, 8), (5000, 8))), ("elements", ((8, 4000), (8, 40000)))),
    ):
        small, large = (replay(target, *size) for size in sizes)
        show(
            f"ten times the {what} on {target[:3]}: time, memory",
            (
                f"{large.seconds / small.seconds:.1f} and "
                f"{large.megabytes / small.megabytes:.1f} times"
            ),
            "12 or less",
        )
    small_build, large_build = (build_seconds(folder, count) for count in (500, 5000))
    show(
        "ten times the nodes, ONNX Runtime's build alone", f"{large_build / small_build:.1f} times"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=20000)
    parser.add_argument("--nnsmith-seconds", type=int, default=20)
    arguments = parser.parse_args()
    show("in CPU time, on one core", "measured", "goal")
    rates(arguments.cases, arguments.nnsmith_seconds)
    with tempfile.TemporaryDirectory() as folder:
        simulated_gpu(Path(folder), arguments.cases // 2)
        shrinking(Path(folder))
        scaling(Path(folder))


if __name__ == "__main__":
    main()
