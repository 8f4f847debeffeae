"""`--gpu sim`: our own fat binary, a plugin and a worker on the simulated GPU."""

import json
import sys

import pytest

from cases import FAULTS, ROOT, noise, write_case

CUDA = ("--target", "cuda", "--gpu", "sim")
SOFTMAX = "(float[2,300] x) => (float[2,300] y) { y = Softmax(x) }"
pytestmark = pytest.mark.usefixtures("needs_cuda")


@pytest.fixture
def plugin(nvcc):
    def build(*flags, source=ROOT / "fuzz/targets/examples/softmax.cu"):
        library = nvcc(
            source, "-shared", "-Xcompiler", "-fPIC", f"-I{ROOT}/fuzz/targets/plugin", *flags
        )
        return "--target", f"plugin:{library}", "--gpu", "sim"

    return build


def campaign(plain, out, *flags, cases=300, code=None):
    return plain.row("fuzz", *flags, "--seed", 1, "--cases", cases, "--out", out, code=code)


def test_our_kernels_pass_and_the_summary_says_what_ran(plain, tmp_path):
    summary = campaign(plain, tmp_path / "a", *CUDA, "--jobs", 2, cases=1000, code=0)
    assert summary["verdicts"] == {"pass": 1000} and "simulated" in summary["device"]
    assert summary["kernels"]["softmax_by_thread"] > 0
    narrow = campaign(plain, tmp_path / "b", *CUDA, "--ops", "Relu", cases=20)
    assert "softmax_by_thread" in narrow["never_reached"]["kernels"]
    assert any("elementwise.cu:" in line for line in narrow["never_reached"]["lines"])
    assert "softmax_by_thread" in (tmp_path / "b/index.html").read_text()
    merged = plain.row("report", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "c")
    assert "softmax_by_thread" not in merged["never_reached"].get("kernels", [])
    counts = [sum(one["kernels"].values()) for one in (summary, narrow, merged)]
    assert counts[0] + counts[1] == counts[2]


def test_a_resumed_campaign_keeps_its_launches(plain, tmp_path):
    whole = campaign(plain, tmp_path / "a", *CUDA, cases=40)
    campaign(plain, tmp_path / "b", *CUDA, cases=20)
    assert (
        campaign(plain, tmp_path / "b", *CUDA, "--resume", cases=40)["kernels"] == whole["kernels"]
    )


@pytest.mark.parametrize("name", FAULTS)
def test_an_incident_shows_in_the_ptx(plain, name):
    row = plain.row("replay", ROOT / "corpus" / name, *CUDA, "--inject", name, code=1)
    assert (row["verdict"], row["property"]) == ("wrong", FAULTS[name])


def test_the_source_simulator_has_no_gpu_to_replace(plain):
    assert plain("replay", ROOT / "corpus", "--target", "sim", "--gpu", "sim").returncode == 2


def test_the_examples_race_is_found_and_a_known_one_hides_no_wrong_value(plain, plugin, tmp_path):
    first = ("--max-findings", 1)
    (race,) = campaign(plain, tmp_path / "a", *plugin(), *first, code=1)["findings"]
    assert race["message"].startswith("shared-memory race in softmax_rows")
    assert race["message"].count("softmax.cu:") == 2 and race["input_elements"] == 2
    stored = json.loads((tmp_path / "a" / race["dir"] / "finding.json").read_text())
    assert "opsieve simulated GPU" in json.dumps(stored)

    case = write_case(tmp_path / "case", SOFTMAX, [noise(2, 300)])
    assert plain.row("replay", case, *plugin())["verdict"] == "unsafe"
    assert plain.row("replay", case, *plugin(), "--set", "checks=off")["verdict"] == "wrong"
    (tmp_path / "known.txt").write_text(race["id"] + "\n")
    known = ("--known", tmp_path / "known.txt")
    summary = campaign(plain, tmp_path / "b", *plugin(), *known, *first, cases=5000, code=1)
    assert "wrong" in {finding["verdict"] for finding in summary["findings"]}


def test_the_mended_example_passes(plain, plugin, tmp_path):
    summary = campaign(plain, tmp_path, *plugin("-DFIX_RACE", "-DFIX_TAIL"), code=0)
    assert summary["verdicts"]["pass"] > 50 and len(summary["kernels"]) == 2


@pytest.mark.parametrize(
    "flaw, verdict, words",
    [("ENDLESS", "timeout", ""), ("TEXTURE", "unsupported", "tex.1d"), ("TRAP", "unsafe", "trap")],
)
def test_a_kernel_that_stops_spoils_no_later_case(plain, plugin, tmp_path, flaw, verdict, words):
    for name, count in (("a", 13), ("b", 12)):
        model = f"(float[{count}] x) => (float[{count}] y) {{ y = Neg(x) }}"
        write_case(tmp_path / name, model, [noise(count)])
    target = plugin(f"-D{flaw}", source="libraries/unlucky_plugin.cu")
    first, second = plain.rows("replay", tmp_path, *target, "--timeout", "1s")
    assert (first["verdict"], second["verdict"]) == (verdict, "pass") and words in first["message"]


def test_a_workers_own_child_is_watched(plain, nvcc, tmp_path):
    case = write_case(tmp_path / "case", "(float[3] x) => (float[3] y) { y = Neg(x) }", [noise(3)])
    worker = f"{sys.executable} {ROOT}/fuzz/targets/examples/worker.py"
    for situation, verdict in (("harmless", "pass"), ("late race", "unsafe")):
        command = f"exec:{nvcc('libraries/situations.cu')} '{situation}' && {worker}"
        row = plain.row("replay", case, "--target", command, "--gpu", "sim")
        assert row["verdict"] == verdict, row
