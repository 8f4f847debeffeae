"""Tests PTX instructions against the manual, and compares two devices.

Exit codes: 0 all is well, 1 a result is wrong or differs, 2 nothing could be tested.
"""

import argparse
import collections
import io
import sys
import zipfile
from pathlib import Path

from . import judge
from .driver import Device, DriverError, TooOld
from .families import FAMILIES, probes
from .probe import module
from .record import Record


def show(lines):
    for line in lines:
        print(line, flush=True)


def run(chosen, options):
    device = Device()
    counts = collections.Counter()
    with Record(options.record, "w") as record:
        record.device = device.name
        for probe in chosen:
            try:
                results = device.run(probe)
            except DriverError as error:
                outcome = "skipped" if isinstance(error, TooOld) else "failed"
                record.add(probe, outcome, str(error))
                show([f"{probe.name}: {outcome}, {error}"])
            else:
                record.add(probe, "results", results)
                lines = judge.wrong_results(probe, results)
                outcome = "wrong" if lines else "right"
                show(lines)
            counts[outcome] += 1
    totals = ", ".join(f"{counts[word]} {word}" for word in ("right", "wrong", "failed", "skipped"))
    print(f"{device.name}: {totals}")
    return 1 if counts["wrong"] or counts["failed"] else 0 if counts["right"] else 2


def compare(chosen, options):
    counts = collections.Counter()
    with Record(options.first) as first, Record(options.second) as second:
        for probe in chosen:
            (outcome, data), (other_outcome, other_data) = first.find(probe), second.find(probe)
            if "skipped" in (outcome, other_outcome):
                counts["skipped"] += 1
                continue
            if outcome == other_outcome == "results":
                lines, allowed = judge.differences(probe, data, other_data)
            else:
                lines, allowed = [f"{probe.name}: {outcome} and {other_outcome}"], 0
            if allowed and not lines:
                show([f"{probe.name}: {allowed} differ as the manual allows"])
            show(lines)
            counts["differ" if lines else "agree"] += 1
        totals = ", ".join(f"{counts[word]} {word}" for word in ("agree", "differ", "skipped"))
        print(f"{first.device} and {second.device}: {totals}")
    return 1 if counts["differ"] else 0 if counts["agree"] else 2


def print_ptx(chosen, _options):
    chosen = list(chosen)
    if not chosen:
        return 2
    print(module(chosen))
    return 0


def write_seeds(chosen, options):
    options.folder.mkdir(parents=True)
    for index, probe in enumerate(chosen):
        (options.folder / f"{index}.ptx").write_text(module([probe]))
    return 0


def main():
    parser = argparse.ArgumentParser(prog="python3 -m instructions", description=__doc__)
    parser.add_argument("--family", action="append", choices=FAMILIES, help="only these families")
    parser.add_argument("--name", default="*", help="only probes that match, such as 'cvt.*.f16'")
    commands = parser.add_subparsers(required=True, dest="command")
    command = commands.add_parser("run", help="run the probes, and judge them by the manual")
    command.add_argument("--record", default=io.BytesIO(), help="a file to keep the results in")
    command.set_defaults(act=run)
    command = commands.add_parser("compare", help="list the differences between two records")
    command.add_argument("first")
    command.add_argument("second")
    command.set_defaults(act=compare)
    commands.add_parser("ptx", help="print the kernels").set_defaults(act=print_ptx)
    command = commands.add_parser("seeds", help="write each kernel to a file, for a fuzzer")
    command.add_argument("folder", type=Path)
    command.set_defaults(act=write_seeds)
    options = parser.parse_args()
    try:
        return options.act(probes(options.family or FAMILIES, options.name), options)
    except (DriverError, OSError, zipfile.BadZipFile) as error:
        print(f"instructions: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
