"""The libraries that come with nvcc give right results, and get no report."""

from pathlib import Path

import pytest

SOURCES = sorted((Path(__file__).parent / "toolkit").glob("*.cu"))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_library_is_right_and_gets_no_report(nvcc, sanitize, source):
    program = nvcc(source)
    sanitize(program).assert_clean()
    sanitize(program, flags=["--set", "checks=off", "--cores", 1]).assert_clean()
