"""Known findings, merging, JUnit and the page."""

import json
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import onnx
import pytest

from cases import ROOT

SIM = ("--target", "sim")
CLIP = ("--inject", "clip-after-matmul-add")
NORM = ("--inject", "group-norm-one-group")
FUZZ = ("fuzz", *SIM, "--ops", "MatMul,Add,Clip,GroupNormalization", "--seed", 1, "--cases", 100)
CLIP_CASE = ROOT / "corpus" / CLIP[1]
CLIP_ID = json.loads((CLIP_CASE / "finding.json").read_text())["id"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def outcomes(path):
    (suite,) = ElementTree.parse(path).getroot()
    found = {
        test.get("name"): next((part.tag for part in test if part.tag != "system-out"), "passed")
        for test in suite
    }
    counts = [list(found.values()).count(kind) for kind in ("failure", "error", "skipped")]
    assert [int(suite.get(key)) for key in ("tests", "failures", "errors", "skipped")] == [
        len(found),
        *counts,
    ]
    return found


def test_a_known_finding_leaves_the_exit_code_alone_and_hides_no_other(plain, tmp_path):
    known = tmp_path / "known.txt"
    known.write_text(f"{CLIP_ID} sim # ticket 12\n")
    summary = plain.row(*FUZZ, *CLIP, "--known", known, "--out", tmp_path / "a", code=0)
    assert [(entry["known"], entry["comment"]) for entry in summary["findings"]] == [
        (True, "ticket 12")
    ]
    assert outcomes(tmp_path / "a/junit.xml") == {
        "cases": "passed",
        summary["bugs"][0]["bug"]: "skipped",
    }
    summary = plain.row(*FUZZ, *CLIP, *NORM, "--known", known, "--out", tmp_path / "b", code=1)
    assert {entry["id"] for entry in summary["findings"] if entry["known"]} == {CLIP_ID}
    assert "failure" in outcomes(tmp_path / "b/junit.xml").values()
    plain.row("report", tmp_path / "a", "--out", tmp_path / "c", code=1)
    plain.row("report", tmp_path / "a", "--known", known, "--out", tmp_path / "c", code=0)


def test_a_known_finding_whose_stored_case_passes_is_fixed(opsieve, tmp_path):
    shutil.copytree(CLIP_CASE, tmp_path / "last-night/findings" / CLIP_ID)
    known = tmp_path / "known.txt"
    known.write_text(f"{CLIP_ID}\nwrong-add-00000000\n")
    flags = ("fuzz", *SIM, "--ops", "Relu", "--seed", 1, "--cases", 5, "--known", known, "--out")
    failing = opsieve.row(*flags, tmp_path / "a", *CLIP, code=0)
    assert [row["state"] for row in failing["known"]] == ["still fails", "not seen"]
    assert opsieve.row(*flags, tmp_path / "b", code=0)["fixed"] == [CLIP_ID]
    assert "Fixed" in Page(tmp_path / "b/index.html").text
    for names, fixed in (("b", [CLIP_ID]), ("ab", [])):
        folders = [tmp_path / name for name in names]
        assert (
            opsieve.row("report", *folders, "--known", known, "--out", tmp_path / "c")["fixed"]
            == fixed
        )
    assert opsieve.row("replay", CLIP_CASE, *SIM, "--known", known, code=0)["fixed"]


@pytest.mark.parametrize(
    ("text", "encoding", "comment"),
    [
        ("# accepted\r\n\r\n  ID\tsim\t# für später \r\n", "utf-8-sig", "für später"),
        ("ID # für später\r\n", "utf-16", "für später"),
        ("ID sim@0.2 für später\r", "cp1252", "für später"),
        ('id,target,comment\n"ID",,"slow, rare"\n,,\n', "utf-8", "slow, rare"),
        ("- `ID`\u00a0*\n", "utf-16-be", ""),
        ("ID # mañana\n", "cp1252", "mañana"),
        ("ID # 後で直す\n", "utf-32", "後で直す"),
        ("# all of the findings that we have seen in the night\n" * 9 + "ID # é", "utf-8", "é"),
        ("night/findings/ID/ SIM", "utf-8", ""),
        ("ID ort # elsewhere\n", "utf-8", None),
        ("ID sim@0.20\n", "utf-8", None),
        ("# ID\n", "utf-8", None),
    ],
)
def test_a_known_file_reads_however_it_was_saved(opsieve, tmp_path, text, encoding, comment):
    (tmp_path / "known").write_bytes(text.replace("ID", CLIP_ID).encode(encoding))
    row = opsieve.row(
        "replay", CLIP_CASE, *SIM, *CLIP, "--known", tmp_path / "known", code=int(comment is None)
    )
    assert (row["verdict"], row.get("comment")) == ("wrong", comment)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"\nwrong-a-1 fix it later", "line 2: fix is not a target"),
        (b'{"known": []}', "line 1"),
        (b"\x08\x01\x12\x00\x00\x00\x81", "not a text file"),
    ],
)
def test_a_bad_known_file_is_named_before_anything_runs(opsieve, tmp_path, contents, cause):
    (tmp_path / "known").write_bytes(contents)
    done = opsieve(*FUZZ, "--known", tmp_path / "known", "--out", tmp_path / "out")
    assert done.returncode == 2 and str(tmp_path / "known") in done.stderr and cause in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_known_case_that_fails_in_another_way_is_new(opsieve, tmp_path):
    shutil.copytree(CLIP_CASE, tmp_path / "case")
    stored = json.loads((CLIP_CASE / "finding.json").read_text())
    (tmp_path / "case/finding.json").write_text(json.dumps(stored | {"verdict": "crash"}))
    (tmp_path / "known").write_text(CLIP_ID)
    assert not opsieve.row(
        "replay", tmp_path / "case", *SIM, *CLIP, "--known", tmp_path / "known", code=1
    )["known"]


@pytest.mark.parametrize("command", [("replay", *SIM, *CLIP), ("check",)])
def test_the_gate_gives_the_same_in_parallel_and_writes_junit(opsieve, tmp_path, command):
    opsieve("gen", "--seed", 1, "--cases", 12, "--ops", "Add,Relu", "--out", tmp_path / "cases")
    broken = tmp_path / "cases/<a> & 'b'"
    broken.mkdir()
    (broken / "model.onnx").write_text("no model")
    flags = (*command, tmp_path / "cases", CLIP_CASE, "--strict")
    alone = opsieve(*flags, "--json")
    together = opsieve(*flags, "--json", "--jobs", 3, "--junit", tmp_path / "new/junit.xml")
    assert (together.returncode, together.stdout) == (alone.returncode, alone.stdout)
    assert together.stderr.count("target sim") == (command[0] == "replay")
    found = outcomes(tmp_path / "new/junit.xml")
    assert (len(found), found[str(broken)]) == (14, "error")
    assert found[str(CLIP_CASE)] == ("failure" if command[0] == "replay" else "passed")


def test_a_missing_target_is_told_once_and_is_red_in_junit(opsieve, tmp_path):
    done = opsieve(
        "replay",
        ROOT / "corpus",
        "--target",
        "ort:/none.so",
        "--jobs",
        4,
        "--junit",
        tmp_path / "j",
    )
    assert done.returncode == 3 and done.stderr.count("not available") == 1
    assert outcomes(tmp_path / "j") == {"gate": "error"}


def test_a_merge_keeps_the_smallest_case_and_counts_each_campaign_once(plain, tmp_path):
    first = plain.row(*FUZZ, *CLIP, "--out", tmp_path / "a")
    second = plain.row(*FUZZ, *CLIP, "--out", tmp_path / "b")
    larger = tmp_path / "a/findings" / CLIP_ID / "model.onnx"
    model = onnx.load(larger)
    model.graph.node.append(
        onnx.helper.make_node("Identity", [model.graph.output[0].name], ["more"])
    )
    model.graph.output[0].name = "more"
    onnx.save(model, larger)
    folders = [tmp_path / name for name in "aba"]
    merged = plain.row("report", *folders, "--out", tmp_path / "c", code=1)
    assert (
        merged["cases"] == 200
        and merged["findings"][0]["count"]
        == first["findings"][0]["count"] + second["findings"][0]["count"]
    )
    assert len(onnx.load(tmp_path / "c/findings" / CLIP_ID / "model.onnx").graph.node) == 3
    for out in "bc":
        done = plain("report", tmp_path / "a", "--out", tmp_path / out)
        assert done.returncode == 2 and "holds results already" in done.stderr


def test_a_merge_tells_of_what_is_missing(opsieve, tmp_path):
    opsieve("fuzz", *SIM, "--seed", 1, "--cases", 9, "--shard", "1/3", "--out", tmp_path / "a")
    merged = opsieve.row(
        "report", tmp_path / "a", tmp_path / "lost", "--out", tmp_path / "c", code=2
    )
    assert merged["cases"] == 3 and merged["notes"] == ["only 1 of the 3 shards of seed 1 are here"]
    assert "lost/summary.json" in Page(tmp_path / "c/index.html").text


def test_the_page_shows_a_finding_and_its_text_stays_text(opsieve, tmp_path):
    hostile = "</text></pre><script>alert('&\"')</script><img src=x>\uffff"
    opsieve("fuzz", *SIM, "--seed", 1, "--cases", 1, "--ops", "Relu", "--out", tmp_path)
    folder = tmp_path / "findings" / CLIP_ID
    finding = opsieve.row("shrink", CLIP_CASE, *SIM, *CLIP, "--out", folder, code=1)
    model = onnx.load(folder / "model.onnx")
    model.graph.node[-1].output[0] = model.graph.output[0].name = hostile
    onnx.save(model, folder / "model.onnx")
    (folder / "finding.json").write_text(json.dumps(finding | {"message": hostile}))
    opsieve.row("report", tmp_path, "--out", tmp_path, code=1)
    page = Page(tmp_path / "index.html")
    assert not {"script", "img", "link"} & set(page.tags) and all(
        link.startswith("#") for link in page.links
    )
    assert page.tags.count("svg") == 4 and page.text.count(hostile[:-1]) >= 3
    for text in (
        finding["explanation"],
        "1 of 1 wrong",
        "Relu",
        f"opsieve replay findings/{CLIP_ID} --target sim --inject {CLIP[1]}",
    ):
        assert text in page.text
    assert hostile[:-1] in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").get(
        "message"
    )
