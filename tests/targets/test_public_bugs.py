"""Publicly reported bugs are flagged on the versions that have them, and on no other."""

import csv
import json
from pathlib import Path

import pytest
from runtimes import BUGS, target

FINDINGS = {"wrong", "unstable", "crash"}


@pytest.mark.parametrize(
    "column, kind, name",
    [
        ("ort1.15.1", "ort", "ort-1.15.1"),
        ("ort1.24.2", "ort", "ort-1.24.2"),
        ("ort1.26", "ort", "ort-1.26.0"),
        ("openvino2026.4", "openvino", "python"),
    ],
)
def test_replay_agrees_with_the_index(plain, column, kind, name):
    with (BUGS / "index.tsv").open(encoding="utf-8") as index:
        listed = {row["name"]: row[column] for row in csv.DictReader(index, delimiter="\t")}
    done = plain("replay", BUGS / "clear", *target(kind, name), "--json")
    rows = map(json.loads, done.stdout.splitlines())
    verdicts = {Path(row["case"]).name: row["verdict"] for row in rows}
    broken = {case for case in verdicts if listed[case].startswith(("wrong", "crash"))}
    sound = {case for case in verdicts if listed[case] == "pass"}
    assert len(broken) >= 8 and len(sound) >= 8
    assert {case for case in broken if verdicts[case] not in FINDINGS} == set()
    assert {case for case in sound if verdicts[case] not in ("pass", "unsupported")} == set()
