"""Usage: nightly.py OPSIEVE [jobs] [kills] [ids] [install] [memory] [--seconds N]

Measures what a campaign that is left running relies on, and prints the figures.
"""

import argparse
import json
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
INCIDENTS = [
    "group-norm-one-group",
    "group-norm-channel-axis",
    "clip-after-matmul-add",
    "if-transpose-resize",
    "instance-norm-batch",
]
ALL_FAULTS = ("--inject", ",".join(INCIDENTS))


class Bench:
    def __init__(self, program: Path, folder: Path, seconds: float | None) -> None:
        self.program = program
        self.folder = folder
        self.seconds = seconds

    def command(self, *words: object) -> list[str]:
        return [str(self.program), *map(str, words), "--target", "sim"]

    def run(self, *words: object) -> tuple[int, list[Any]]:
        done = subprocess.run(self.command(*words, "--json"), capture_output=True, check=False)
        return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]

    def fuzz(self, *words: object) -> tuple[int, Any]:
        out = tempfile.mkdtemp(dir=self.folder)
        code, (summary,) = self.run("fuzz", "--time", self.seconds or 60, "--out", out, *words)
        return code, summary


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_jobs(bench: Bench) -> bool:
    """Needs two idle cores. The cases a CPU second tell how much the jobs cost each other."""
    cases = {}
    for jobs in (1, 2):
        before = children_cpu_seconds()
        summary = bench.fuzz("--seed", 1, "--jobs", jobs)[1]
        cpu = children_cpu_seconds() - before
        cases[jobs] = summary["cases"]
        print(
            f"--jobs {jobs}: {cases[jobs]} cases in {summary['seconds']:.0f} s, "
            f"on {cpu / summary['seconds']:.2f} cores; {cases[jobs] / cpu:.0f} a CPU second"
        )
    print(f"two jobs give {cases[2] / cases[1]:.2f} times the cases of one")
    return bool(cases[2] >= 1.8 * cases[1])


def family(process: int) -> Iterator[int]:
    yield process
    for child in Path(f"/proc/{process}/task/{process}/children").read_text().split():
        yield from family(int(child))


def resident_megabytes(process: int) -> float:
    pages = sum(
        int(Path(f"/proc/{member}/statm").read_text().split()[1]) for member in family(process)
    )
    return pages * resource.getpagesize() / 2**20


def measure_memory(bench: Bench) -> bool:
    """With faults, so that shrinking, storing and the reports are at work too."""
    seconds = bench.seconds or 1800
    out = bench.folder / "memory"
    command = bench.command("fuzz", *ALL_FAULTS, "--seed", 1, "--time", seconds, "--out", out)
    sixths: list[list[float]] = [[] for _ in range(6)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        start = time.monotonic()
        while (elapsed := time.monotonic() - start) < seconds - 1:
            try:
                sixths[int(6 * elapsed / seconds)].append(resident_megabytes(process.pid))
            except (FileNotFoundError, ProcessLookupError):
                continue  # A worker ended while it was read.
            time.sleep(1)
    medians = [sorted(samples)[len(samples) // 2] for samples in sixths]
    summary = json.loads((out / "summary.json").read_text())
    print(f"{summary['cases']} cases and {len(summary['findings'])} findings in {seconds:.0f} s")
    print("median MiB resident in all processes, by sixth:", *(f"{m:.0f}" for m in medians))
    print("peak:", *(f"{max(samples):.0f}" for samples in sixths))
    return medians[-1] <= 1.15 * max(medians[1:3])


def measure_kills(bench: Bench) -> bool:
    """Every fault is on, so that findings are being written all the while."""
    chance = random.Random(1)
    out = bench.folder / "kills"
    listing = subprocess.check_output([bench.program, "list", "faults", "--json"], text=True)
    faults = ("--inject", ",".join(json.loads(line)["name"] for line in listing.splitlines()))
    flags = ("fuzz", *faults, "--seed", 1, "--jobs", 2, "--out", out, "--resume")
    reported: set[str] = set()
    lost = 0
    for _ in range(20):
        with subprocess.Popen(bench.command(*flags), stdout=subprocess.PIPE, text=True) as process:
            time.sleep(chance.uniform(0, 5))
            process.kill()
            lines = process.communicate()[0].splitlines()
        lost += process.returncode != -9
        reported |= {line.split()[1] for line in lines if line.startswith("found ")}
        lost += sum(not (out / "findings" / name / "finding.json").exists() for name in reported)
    summary = bench.run(*flags, "--time", 1)[1][0]
    verdicts = {
        Path(row["case"]).name: row["verdict"] for row in bench.run("replay", out, *faults)[1]
    }
    kept = {
        entry["id"] for entry in summary["findings"] if verdicts[entry["id"]] == entry["verdict"]
    }
    print(
        f"20 kills in {summary['cases']} cases: {len(reported)} findings were reported before one, "
        f"and {len(reported & kept)} of them are there and replay"
    )
    return lost == 0 and bool(reported) and reported <= kept


def ids_of(summary: Any, known: bool = False) -> set[str]:
    return {entry["id"] for entry in summary["findings"] if entry["known"] == known}


def measure_ids(bench: Bench) -> bool:
    is_met = True
    own = {}
    for fault in INCIDENTS:
        by_seed = [ids_of(bench.fuzz("--inject", fault, "--seed", seed)[1]) for seed in (1, 2, 3)]
        print(f"{fault}, seeds 1 to 3:", " | ".join(" ".join(sorted(ids)) for ids in by_seed))
        is_met &= 1 <= len(by_seed[0]) <= 3 and all(ids == by_seed[0] for ids in by_seed)
        own[fault] = set.union(*by_seed)
    together = ids_of(bench.fuzz(*ALL_FAULTS, "--seed", 4)[1])
    print("all five, seed 4:", *sorted(together))
    is_met &= sum(map(len, own.values())) == len(set.union(*own.values()))
    is_met &= all(ids & together for ids in own.values())

    # The first is by far the commonest, and shares its operator with the second.
    known = bench.folder / "known.txt"
    known.write_text("\n".join(own[INCIDENTS[0]]))
    code, summary = bench.fuzz(*ALL_FAULTS, "--seed", 5, "--known", known)
    print(f"with {INCIDENTS[0]} known, seed 5, new:", *sorted(ids_of(summary)))
    return (
        is_met
        and code == 1
        and bool(ids_of(summary, known=True))
        and all(own[fault] & ids_of(summary) for fault in INCIDENTS[1:])
    )


def installs_and_runs(source: Path, folder: Path) -> bool:
    prefix, elsewhere = folder / "prefix", folder / "elsewhere"
    subprocess.run(
        ["make", "-s", "install", f"PREFIX={prefix}"],
        cwd=source,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    shutil.rmtree(source)
    elsewhere.mkdir()
    engines = ["random"] + [
        name for name in ("libfuzzer", "afl") if (prefix / f"lib/opsieve/opsieve-{name}").exists()
    ]
    is_met = True
    for engine in engines:
        flags = [
            "--target",
            "sim",
            "--inject",
            INCIDENTS[0],
            "--engine",
            engine,
            "--seed",
            "1",
            "--max-findings",
            "1",
            "--time",
            "120s",
        ]
        done = subprocess.run(
            [prefix / "bin/opsieve", "fuzz", *flags, "--out", engine],
            cwd=elsewhere,
            capture_output=True,
            text=True,
            check=False,
        )
        print(
            f"{source.name}, {engine}: exit {done.returncode}, "
            f"{(done.stdout + done.stderr).splitlines()[-1]}"
        )
        is_met &= done.returncode == 1 and (elsewhere / engine / "index.html").exists()
    return is_met


def measure_install(bench: Bench) -> bool:
    """Of what is committed. Each is built from nothing."""
    first, second = bench.folder / "cloned", bench.folder / "unpacked"
    clone = first / "clone"
    subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
    subprocess.run(["make", "-s", "dist"], cwd=clone, stdout=subprocess.DEVNULL, check=True)
    (archive,) = clone.glob("build/opsieve-*.tar.gz")
    shutil.unpack_archive(archive, second)
    (unpacked,) = second.iterdir()
    return installs_and_runs(clone, first) & installs_and_runs(unpacked, second)


MEASURES = {
    "jobs": measure_jobs,
    "kills": measure_kills,
    "ids": measure_ids,
    "install": measure_install,
    "memory": measure_memory,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("measures", nargs="*", help=f"of {', '.join(MEASURES)} (default: all)")
    parser.add_argument("--seconds", type=float, help="of each campaign")
    arguments = parser.parse_args()
    if unknown := set(arguments.measures) - set(MEASURES):
        parser.error(f"there is no measure {unknown.pop()}")
    all_met = True
    for name in arguments.measures or MEASURES:
        with tempfile.TemporaryDirectory() as folder:
            is_met = MEASURES[name](
                Bench(arguments.program.resolve(), Path(folder), arguments.seconds)
            )
        print(f"{name}: {'met' if is_met else 'NOT MET'}\n", flush=True)
        all_met &= is_met
    return int(not all_met)


if __name__ == "__main__":
    sys.exit(main())
