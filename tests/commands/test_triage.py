"""One bug, one report: causes, their order, histories, and keeping the known file."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from cases import ROOT, floats, noise, parse, write_case

CLIP = "clip-after-matmul-add"
CLIP_CASE = ROOT / "corpus" / CLIP
CLIP_ID = json.loads((CLIP_CASE / "finding.json").read_text())["id"]


@pytest.fixture(scope="module")
def buggy(tmp_path_factory):
    library = tmp_path_factory.mktemp("plugin") / "buggy.so"
    include = f"-I{ROOT}/fuzz/targets/plugin"
    source = ROOT / "tests/buggy_plugin.c"
    subprocess.run(["clang", "-shared", "-fPIC", include, source, "-o", library], check=True)
    return lambda bugs: ["--target", f"plugin:{library}", "--set", f"bugs={bugs}"]


def unary(folder, node, count):
    graph = f"(float[{count}] x) => (float[{count}] y) {{ y = {node}(x) }}"
    return write_case(folder, graph, [-1 - abs(noise(count))])


def night(opsieve, out, *flags, ops="Neg", cases=120, seed=1, code=None):
    limits = ("--ops", ops, "--max-nodes", 1, "--seed", seed, "--cases", cases)
    return opsieve.row("fuzz", *flags, *limits, "--out", out, code=code)


def test_two_causes_of_one_id_are_stored_and_accepted_apart(plain, buggy, tmp_path):
    flags = buggy("long,triple")
    summary = night(plain, tmp_path / "a", *flags, code=1)
    first, second = summary["findings"]
    assert second["id"] == first["id"] + "-2" and second["dir"] == f"findings/{second['id']}"
    assert sorted(bug["findings"] for bug in summary["bugs"]) == [[first["id"]], [second["id"]]]
    known = tmp_path / "lists/known.txt"
    known.parent.mkdir()
    for line, accepted in ((first["id"], [True, True]), (second["bug"], [False, True])):
        known.write_text(line)
        merged = plain.row("report", tmp_path / "a", "--known", known, "--out", tmp_path / "m")
        by_id = {finding["bug"]: finding["known"] for finding in merged["findings"]}
        assert [by_id[first["bug"]], by_id[second["bug"]]] == accepted


def test_a_merge_goes_by_cause_whichever_came_first(plain, buggy, tmp_path):
    parts = [night(plain, tmp_path / bug, *buggy(bug)) for bug in ("long", "triple")]
    both = night(plain, tmp_path / "both", *buggy("long,triple"))
    assert parts[0]["findings"][0]["id"] == parts[1]["findings"][0]["id"]
    folders = [tmp_path / name for name in ("triple", "long", "both")]
    merged = plain.row("report", *folders, "--out", tmp_path / "m", code=1)
    assert len(merged["findings"]) == 2
    for finding in merged["findings"]:
        stored = json.loads((tmp_path / "m" / finding["dir"] / "finding.json").read_text())
        counts = [
            f["count"] for s in (*parts, both) for f in s["findings"] if f["bug"] == stored["bug"]
        ]
        assert stored["id"] == finding["id"] and finding["count"] == sum(counts)


def test_crashes_go_by_their_stacks_and_a_listed_id_accepts_its_bug(plain, buggy, tmp_path):
    summary = night(plain, tmp_path / "a", *buggy("tail,scalar"), ops="Neg,Abs", cases=12, code=1)
    functions = {
        finding["bug"]: next(frame for frame in finding["stack"] if "buggy.so" in frame).split()[0]
        for finding in summary["findings"]
    }
    assert sorted(functions.values()) == ["check_a_scalar", "check_the_tail"]
    (tail,) = (bug for bug in summary["bugs"] if functions[bug["bug"]] == "check_the_tail")
    assert len(tail["findings"]) == 2 and "in check_the_tail (also with " in tail["title"]
    alone = night(plain, tmp_path / "b", *buggy("tail"), ops="Neg,Abs", cases=12, code=1)
    known = tmp_path / "lists/known.txt"
    known.parent.mkdir()
    known.write_text(alone["findings"][1]["id"])
    plain.row("report", tmp_path / "b", "--known", known, "--out", tmp_path / "m", code=0)


def test_a_stored_case_of_an_older_release_accepts_its_whole_bug(plain, buggy, tmp_path):
    stored = tmp_path / "lists/old"
    finding = plain.row("shrink", unary(tmp_path / "c", "Abs", 5), *buggy("tail"), "--out", stored)
    older = {key: value for key, value in finding.items() if key not in ("bug", "title", "stack")}
    (stored / "finding.json").write_text(json.dumps(older))
    known = tmp_path / "lists/known.txt"
    known.write_text(finding["id"])
    summary = night(plain, tmp_path / "a", *buggy("tail"), "--known", known, cases=5, code=0)
    assert [entry["ops"] for entry in summary["findings"]] == [["Neg"]]
    known.write_text(finding["bug"])
    for case in (stored, unary(tmp_path / "other", "Neg", 9)):
        row = plain.row("replay", case, *buggy("tail"), "--known", known, code=0)
        assert row["bug"] == finding["bug"]


def test_a_failure_that_shrinking_meets_is_a_finding_of_its_own(opsieve, buggy, tmp_path):
    case = unary(tmp_path / "case", "Neg", 64)
    finding = opsieve.row("shrink", case, *buggy("long,scalar"), "--out", tmp_path / "out", code=1)
    assert (finding["verdict"], finding["input_elements"]) == ("wrong", 40)
    (other,) = (tmp_path / "out/also").iterdir()
    assert opsieve.row("replay", other, *buggy("scalar"), code=1)["verdict"] == "crash"


def test_a_failure_that_needs_an_earlier_model_is_stored_with_it(opsieve, buggy, tmp_path):
    summary = night(
        opsieve, tmp_path, *buggy("cache"), "--max-findings", 1, ops="LeakyRelu", code=1
    )
    (finding,) = summary["findings"]
    folder = tmp_path / finding["dir"]
    assert finding["history"] == ["earlier_0"] and "after an earlier model" in finding["title"]
    assert finding["reproduced"] == {"times": 3, "of": 3}
    assert opsieve.row("show", folder / "earlier_0")["nodes"] == 1
    opsieve.row("replay", folder, *buggy("cache"), code=1)
    again = opsieve.row("shrink", folder, *buggy("cache"), "--out", tmp_path / "again", code=1)
    assert (again["bug"], again["history"]) == (finding["bug"], ["earlier_0"])
    shutil.rmtree(folder / "earlier_0")
    assert "earlier_0" in opsieve.row("replay", folder, *buggy("cache"), code=2)["message"]
    (folder / "finding.json").unlink()
    opsieve.row("replay", folder, *buggy("cache"), code=0)


def test_what_a_runtime_repeats_is_shown_once_without_escapes(plain, buggy, tmp_path):
    flags = buggy("long,chatter")
    done = plain("shrink", unary(tmp_path / "case", "Neg", 64), *flags, "--out", tmp_path / "out")
    night(plain, tmp_path / "night", *flags)
    for text in (done.stderr, (tmp_path / "night/worker.log").read_text()):
        assert text.count("warning: slow path") == 1 and "\033" not in text and "[1;31m" not in text


def test_what_matters_comes_first_everywhere(plain, buggy, tmp_path):
    flags = (
        "--ops",
        "Neg",
        "--max-nodes",
        1,
        "--seed",
        1,
        "--cases",
        120,
        *buggy("long,triple,scalar"),
    )
    bugs = plain.row("fuzz", *flags, "--out", tmp_path / "a", code=1)["bugs"]
    assert ["died of" in bug["title"] for bug in bugs] == [False, False, True]
    known = tmp_path / "lists/known.txt"
    known.parent.mkdir()
    known.write_text(bugs[0]["bug"])
    done = plain("report", tmp_path / "a", "--known", known, "--out", tmp_path / "a")
    order = [bug["bug"] for bug in (*bugs[1:], bugs[0])]
    tests = ElementTree.parse(tmp_path / "a/junit.xml").findall(
        ".//testcase[@classname='findings']"
    )
    assert [test.get("name") for test in tests] == order
    for text in (done.stdout, (tmp_path / "a/index.html").read_text()):
        assert sorted(order, key=text.index) == order
    assert "2 new bugs on buggy" in text and "--accept" in text


@pytest.mark.parametrize("start", [None, "# für später\r\nwrong-add-00000000 ort".encode("utf-16")])
def test_accepting_lists_new_bugs_and_marks_fixed_ones(opsieve, buggy, tmp_path, start):
    known = tmp_path / "lists/known.txt"
    if start:
        known.parent.mkdir()
        known.write_bytes(start)
    (bug,) = night(opsieve, tmp_path / "1", *buggy("triple"), code=1)["bugs"]
    for _ in range(2):
        assert opsieve.row("report", tmp_path / "1", "--accept", known, code=0)["bugs"][0]["known"]
    *kept, line = known.read_text().splitlines()
    assert kept == (start.decode("utf-16").splitlines() if start else [])
    assert line.split()[:2] == [bug["bug"], "plugin"] and bug["title"] in line
    opsieve.row("replay", known.parent / line.split("case: ")[1], *buggy("triple"), code=1)
    night(opsieve, tmp_path / "2", *buggy("triple"), "--known", known, seed=2, code=0)

    mended = night(opsieve, tmp_path / "3", *buggy("none"), "--known", known, cases=3, code=0)
    assert mended["fixed"] == [bug["bug"]]
    opsieve.row("report", tmp_path / "3", "--accept", known, code=0)
    assert "[fixed in buggy@" in known.read_text()
    back = night(opsieve, tmp_path / "4", *buggy("triple"), "--known", known, code=1)
    assert "has come back" in back["known_notes"][0]


@pytest.mark.parametrize(
    ("line", "is_known", "note"),
    [
        ("ID ort,sim", True, None),
        ("ID ort, sim # on both", True, None),
        ("ID sim@v0.2.0", True, None),
        ("ID ort sim is right", False, "only on ort, and this is sim"),
        ("ID flaky", False, '"flaky" is read as a target'),
        ("ID sim@v0.1.0", False, "only on sim@v0.1.0, and this is sim 0.2.0"),
        ("wrong-clip-3acec3", False, "no finding or bug can have the name"),
    ],
)
def test_a_line_of_the_known_file_works_or_gets_a_note(plain, tmp_path, line, is_known, note):
    known = tmp_path / "known.txt"
    known.write_text("\n" + line.replace("ID", CLIP_ID))
    flags = ("--target", "sim", "--inject", CLIP, "--known", known)
    limits = ("--ops", "MatMul,Add,Clip", "--seed", 1, "--cases", 100, "--out", tmp_path / "out")
    for done in (plain("fuzz", *flags, *limits), plain("replay", CLIP_CASE, *flags)):
        assert done.returncode == (not is_known)
        assert (f"{known}, line 2: " in done.stderr) == bool(note) and (note or "") in done.stderr


def explanation(opsieve, folder, fault, graph, *inputs, **constants):
    case = write_case(folder, parse(graph, 23, **constants), list(inputs))
    return opsieve.row("replay", case, "--target", "sim", "--inject", fault, code=1)["explanation"]


def test_an_epsilon_outside_the_root_is_not_taken_for_cancellation(opsieve, tmp_path):
    graph = "(float[1,1,2] x) => (float[1,1,2] y) { y = InstanceNormalization(x, one, zero) }"
    constants = {"one": floats([1]), "zero": floats([0])}
    x = floats([[[1, 1.12]]])
    said = explanation(opsieve, tmp_path, "norm-epsilon-outside", graph, x, **constants)
    assert said.startswith("equals a norm with its epsilon added outside the root")


def test_what_fits_only_the_smallest_shapes_is_not_said(opsieve, tmp_path):
    graph = """(float[2,1,2] x) => (float[2,1,2] y) {
        y = com.microsoft.RotaryEmbedding(x, first, cos, sin) }"""
    tables = {"cos": noise(16, 1), "sin": noise(16, 1, seed=1), "first": np.array([0])}
    said = explanation(opsieve, tmp_path, "rotary-batch-position", graph, noise(2, 1, 2), **tables)
    assert "equals" not in said


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        (lambda y: y[0], "equals the right values with an axis lost"),
        (lambda y: y * np.float32(1 + 2e-6), ""),
        (lambda y: y * np.float32(1.001), "equals the right result times 1.001"),
        (lambda y: y * (1 + noise(1, 16, seed=3) / 4000), ""),
        (
            lambda y: y.astype(np.float16).astype(np.float32),
            "equals the right result within the rounding of --precision fp16",
        ),
    ],
)
def test_a_stored_output_is_called_only_what_it_is(opsieve, tmp_path, wrong, said):
    model = parse("(float[16] x) => (float[1,16] y) { y = Add(x, zero) }", zero=floats([[0]]))
    x = 1 + abs(noise(16))
    case = write_case(tmp_path, model, ([x], [wrong(x[None]).astype(np.float32)]))
    assert opsieve.row("check", case, code=1)["explanation"] == said


def test_a_padded_tile_is_not_taken_for_rounding(plain, shared_cases):
    case = shared_cases / "wide/attention-softcap-padded-tile"
    row = plain.row("check", case, "--outputs", case / "test_data_set_0/actual_0.pb", code=1)
    assert row["explanation"] == ""
