"""Each program in programs/ gets no report as it stands, and just one when built flawed.

A program's comment "Report: CAUSE in KERNEL" says which. The comment "reported" marks each line
that the report must name.
"""

import re
from pathlib import Path

import pytest

SOURCES = sorted((Path(__file__).parent / "programs").glob("*.cu"))
CAUSES = {
    "access out of bounds",
    "use after free",
    "misaligned access",
    "read of unwritten memory",
    "shared-memory race",
    "race within a block",
    "race between blocks",
    "race between streams",
    "divergent barrier",
    "wrong shuffle mask",
    "illegal launch",
    "failed assertion",
    "trap",
    "endless kernel",
}

each_source = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
each_build = pytest.mark.parametrize("flags", [[], ["-G"]], ids=["optimized", "debug"])


def expected_report(source):
    return re.search(r"^// Report: (.+) in (\w+)$", source.read_text(), re.MULTILINE).groups()


def marked_lines(source):
    lines = source.read_text().splitlines()
    return {number for number, line in enumerate(lines, 1) if line.endswith("// reported")}


def test_the_programs_cover_every_cause():
    assert {expected_report(source)[0] for source in SOURCES} == CAUSES


@each_source
@each_build
def test_a_right_program_gets_no_report(nvcc_together, sanitize, source, flags):
    sanitize(nvcc_together(SOURCES, *flags), source.stem).assert_clean()


@each_source
@each_build
def test_a_flaw_is_reported_once_with_its_lines(nvcc_together, sanitize, source, flags):
    cause, kernel = expected_report(source)
    patience = ["--timeout", "1"] if cause == "endless kernel" else []
    done = sanitize(nvcc_together(SOURCES, "-DFLAWED=1", *flags), source.stem, flags=patience)
    assert len(done.reports) == 1, str(done)
    (report,) = done.reports
    message = report["message"]
    assert message.startswith(f"{cause} in {report['kernel']}")
    assert re.search(rf"\b{kernel}\b", report["kernel"])
    named = set(map(int, re.findall(rf"\b{re.escape(source.name)}:(\d+)", message)))
    assert named == marked_lines(source), message
    assert report["verdict"] == ("timeout" if cause == "endless kernel" else "unsafe")
    assert done.code == 1
    assert message in done.stderr
