"""The flags and the exit codes of `opsieve sanitize`."""

import re

import pytest

from cases import ROOT


@pytest.fixture
def program(nvcc):
    return nvcc("libraries/situations.cu")


def test_it_exits_as_the_program_did_unless_it_knows_worse(sanitize, program):
    codes = {name: sanitize(program, name, 7).code for name in ("harmless", "idle", "late race")}
    assert codes == {"harmless": 7, "idle": 3, "late race": 1}


def test_a_program_that_is_not_there_is_named(sanitize, tmp_path):
    done = sanitize(tmp_path / "absent")
    assert done.code == 2 and "absent" in done.stderr


def test_a_defect_of_many_launches_is_reported_once(sanitize, program):
    done = sanitize(program, "late race")
    assert [report["kernel"] for report in done.reports] == ["shifts"]
    assert "51 launches of 2 kernels on the simulated GPU: 1 report" in done.stderr


@pytest.mark.parametrize(
    "flags, code",
    [
        (["--launches", 5], 0),
        (["--launches", 6], 1),
        (["--kernels", "harm*"], 0),
        (["--kernels", "harm*", "--kernels", "shifts"], 1),
        (["--kernels", "no such kernel"], 3),
        (["--set", "checks=off"], 0),
    ],
    ids=str,
)
def test_only_the_chosen_launches_are_checked(sanitize, program, flags, code):
    done = sanitize(program, "late race", flags=flags)
    assert done.code == code, str(done)


def test_a_known_race_is_counted_and_passes(sanitize, program, tmp_path):
    (report,) = sanitize(program, "late race").reports
    (tmp_path / "known.txt").write_text(f"{report['id']} # accepted\n")
    done = sanitize(program, "late race", flags=["--known", tmp_path / "known.txt"])
    done.assert_clean()
    assert "0 reports, and 1 known" in done.stderr


def test_results_and_reports_are_the_same_on_any_number_of_cores(sanitize, program):
    sums = {sanitize(program, "sum", flags=["--cores", cores]).stdout for cores in (1, 2, 5)}
    assert len(sums) == 1 and re.match("0x1", sums.pop())
    runs = [sanitize(program, "wide race", flags=["--cores", cores]) for cores in (1, 2, 5)]
    assert runs[0].code == 1 and runs[0].reports == runs[1].reports == runs[2].reports


def test_the_checkers_memory_grows_with_what_is_touched(sanitize, program):
    """The program takes 4 GB, and touches its last bytes."""
    sanitize("sh", "-c", f"ulimit -v {5 << 20}; exec {program} large").assert_clean()


def test_the_readmes_race_is_found_as_it_shows(nvcc, sanitize):
    example = ROOT / "fuzz/targets/examples/block_sum.cu"
    (message,) = sanitize(nvcc(example, usual=["-cudart", "shared", "-lineinfo"])).messages
    shown = re.search(r"opsieve: unsafe: (.*?)\.\.\.", (ROOT / "README.md").read_text(), re.DOTALL)
    assert message.startswith(" ".join(shown[1].split()))
