"""Prints opsieve's speed beside that of ONNX Runtime alone, NNSmith and Polygraphy."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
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


def show(name: str, figure: str, goal: str = "") -> None:
    print(f"{name:<52}{figure:<28}{goal}", flush=True)


def campaign(folder: Path, *flags: object) -> dict[str, Any]:
    """A summary, with its `rate` by the clock and its `cpu_rate`."""
    out = tempfile.mkdtemp(dir=folder)
    cost = measure(OPSIEVE, "fuzz", *flags, "--seed", 1, "--out", out, "--json")
    summary: dict[str, Any] = json.loads(cost.output)
    cases = summary["cases"]
    return summary | {
        "rate": cases / summary["seconds"],
        "cpu_rate": cases / cost.seconds,
        "judging_rate": cases / (summary["seconds"] - summary["seconds_on_failures"]),
    }


def show_shares(summary: dict[str, Any]) -> None:
    for what, key, goal in (("failures", "failures", ""), ("large cases", "large_cases", "20%")):
        share = summary[f"seconds_on_{key}"] / summary["seconds"]
        show(f"  its time on {what}", f"{share:.0%}", goal and f"{goal} or more")


def on_ort(folder: Path, seconds: float, name: str, library: Path) -> tuple[float, float]:
    """Gives the rates of the campaign, and of the runtime alone on the same cases."""
    whole = campaign(folder, "--time", seconds, "--target", f"ort:{library}")
    timing = json.loads(measure("build/bench-stages", whole["resume"]["next_case"], library).output)
    alone = whole["cases"] / timing["seconds"]
    show(f"a whole campaign on {name}", f"{whole['rate']:.0f} cases/s")
    show("  in CPU time", f"{whole['cpu_rate']:.0f} cases/s")
    show_shares(whole)
    show("  the runtime alone, on the same cases", f"{alone:.0f} cases/s")
    show("  the campaign, over that", f"{whole['rate'] / alone:.0%}", "60% or more")
    show("  the same, without its time on failures", f"{whole['judging_rate'] / alone:.0%}")
    return whole["rate"], alone


def rates(folder: Path, seconds: float) -> None:
    rate, alone = on_ort(folder, seconds, "ONNX Runtime 1.32", ORT)
    on_ort(folder, seconds, "ONNX Runtime 1.26", RUNTIMES / "ort-1.26.0")
    sim = campaign(folder, "--time", seconds / 4, "--target", "sim")
    show("a whole campaign on sim", f"{sim['rate']:.0f} cases/s")
    show_shares(sim)
    show("  over ONNX Runtime 1.32 alone", f"{sim['rate'] / alone:.2f} times", "above 1")
    script = Path(__file__).with_name("nnsmith_rate.py")
    # The first run fills the caches of PyTorch's files, and is several times slower.
    for _ in range(2):
        output = measure(RUNTIMES / "nnsmith/bin/python", script, int(seconds / 12)).output
    nnsmith = json.loads(output.splitlines()[-1])["rate"]
    show("NNSmith on ONNX Runtime 1.32", f"{nnsmith:.1f} cases/s")
    show("  the whole campaign, over that", f"{rate / nnsmith:.0f} times")


def packing(folder: Path, seconds: float) -> None:
    """Both campaigns run the same cases, at once. A time limit would cut off packs that are built
    and not yet counted."""
    common = ("--ops", "Add,Mul,Sub,Relu,Sigmoid,Softmax,Transpose,Concat", "--dtypes", "float32")
    for name, flags in (
        ("all operators", ("--cases", int(2.5 * seconds))),
        ("eight common ones", ("--cases", int(6 * seconds), *common)),
    ):
        run = partial(campaign, folder, "--target", f"openvino:{ORT}", *flags, "--pack")
        with ThreadPoolExecutor() as pool:
            alone, packed = pool.map(run, (1, 16))
        for what, key in (("whole", "rate"), ("without failures", "judging_rate")):
            show(
                f"OpenVINO, {name}, {what}",
                f"{alone[key]:.1f} to {packed[key]:.1f} cases/s",
                f"{packed[key] / alone[key]:.1f} times; 4 or more",
            )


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
    parser.add_argument("--seconds", type=float, default=240, help="of a campaign on ONNX Runtime")
    seconds = parser.parse_args().seconds
    show("one job; from the simulated GPU on, in CPU time", "measured", "goal")
    with tempfile.TemporaryDirectory() as name:
        rates(Path(name), seconds)
        packing(Path(name), seconds)
        simulated_gpu(Path(name), int(20 * seconds))
        shrinking(Path(name))
        scaling(Path(name))


if __name__ == "__main__":
    main()
