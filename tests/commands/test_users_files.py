"""No command replaces or removes what a user made."""

import json
import os
import resource
import shutil
import stat
import subprocess
from xml.etree import ElementTree

import pytest

from cases import ROOT

CLIP = ("--target", "sim", "--inject", "clip-after-matmul-add")
CLIP_CASE = ROOT / "corpus" / CLIP[-1]
FUZZ = ("fuzz", *CLIP, "--ops", "MatMul,Add,Clip", "--seed", 1)
GATE = ("replay", CLIP_CASE, *CLIP, "--junit")


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def failures_in(text):
    return ElementTree.fromstring(text).get("failures")


@pytest.fixture
def night(plain, tmp_path):
    """A campaign with one finding, and that finding's folder."""
    summary = plain.row(*FUZZ, "--max-findings", 1, "--out", tmp_path / "night", code=1)
    return tmp_path / "night", tmp_path / "night" / summary["findings"][0]["dir"]


@pytest.mark.parametrize("is_dangling", [False, True])
def test_junit_is_written_through_a_link(opsieve, tmp_path, is_dangling):
    if not is_dangling:
        (tmp_path / "real.xml").write_text("x" * 100_000)
    (tmp_path / "link.xml").symlink_to("real.xml")
    assert opsieve(*GATE, tmp_path / "link.xml").returncode == 1
    assert (tmp_path / "link.xml").is_symlink()
    assert failures_in((tmp_path / "real.xml").read_text()) == "1"


def test_junit_is_written_into_a_fifo(opsieve, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert opsieve(*GATE, tmp_path / "pipe").returncode == 1
    assert failures_in(os.read(reader, 1 << 16)) == "1" and (tmp_path / "pipe").is_fifo()
    os.close(reader)


def test_junit_to_where_the_output_goes_cuts_nothing_off(plain, tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    (tmp_path / "link").symlink_to("log")
    with (tmp_path / "log").open("a") as log:
        subprocess.run([plain.path, *GATE, tmp_path / "link"], stdout=log)
    printed, suite = (tmp_path / "log").read_text().split("<?xml")
    assert printed.startswith("earlier\ntarget sim") and "clip-bounds" in printed
    assert failures_in("<?xml" + suite) == "1"


def test_a_replaced_file_keeps_its_mode_and_its_neighbours(opsieve, tmp_path):
    (tmp_path / "gate.xml").touch(mode=0o600)
    (tmp_path / "gate.xml.partial").write_text("mine")
    opsieve(*GATE, tmp_path / "gate.xml")
    assert stat.S_IMODE((tmp_path / "gate.xml").stat().st_mode) == 0o600
    assert files_in(tmp_path).keys() == {"gate.xml", "gate.xml.partial"}
    assert (tmp_path / "gate.xml.partial").read_text() == "mine"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("shrink", "report.md"),
        ("shrink", "repro.py"),
        ("fuzz", "index.html"),
        ("fuzz", "junit.xml"),
        ("report", "index.html"),
        ("report", "junit.xml"),
    ],
)
def test_out_refuses_to_overwrite_a_users_file(plain, tmp_path, night, command, name):
    words = {
        "shrink": ("shrink", CLIP_CASE, *CLIP),
        "fuzz": (*FUZZ, "--max-findings", 1),
        "report": ("report", night[0]),
    }[command]
    out = tmp_path / "out"
    out.mkdir()
    (out / name).write_text("mine")
    done = plain(*words, "--out", out)
    assert done.returncode == 2 and f"{out / name}: would be overwritten" in done.stderr
    assert files_in(out) == {name: b"mine"}
    (out / name).rename(out / "findings.txt")
    assert plain(*words, "--out", out).returncode == 1
    assert (out / "findings.txt").read_text() == "mine"


def test_a_page_that_a_user_put_into_a_campaign_is_refused_too(opsieve, night):
    folder, _ = night
    (folder / "index.html").write_text("mine")
    for words in ((*FUZZ, "--resume"), ("report", folder)):
        done = opsieve(*words, "--out", folder)
        assert done.returncode == 2 and "index.html: would be overwritten" in done.stderr
    assert (folder / "index.html").read_text() == "mine"


def add_notes(finding):
    notes = {"NOTES.md": b"ticket 7", "plots/a.txt": b"a", "test_data_set_0/dump.txt": b"dump"}
    for name, text in notes.items():
        (finding / name).parent.mkdir(exist_ok=True)
        (finding / name).write_bytes(text)
    with (finding / "report.md").open("a") as report:
        report.write("Seen in production too.\n")
    return notes | {"report.md.1": (finding / "report.md").read_bytes()}


def test_notes_outlast_a_better_case_on_resume(opsieve, night):
    folder, finding = night
    own = files_in(finding).keys()
    stored = json.loads((finding / "finding.json").read_text())
    # Any sure case is better than a flaky one.
    stored["reproduced"] = {"times": 1, "of": 3}
    (finding / "finding.json").write_text(json.dumps(stored))
    notes = add_notes(finding)
    summary = opsieve.row(*FUZZ, "--resume", "--cases", 200, "--out", folder, code=1)
    assert summary["findings"][0]["reproduced"] == {"times": 3, "of": 3}
    after = files_in(finding)
    assert notes.items() <= after.items() and after.keys() == own | notes.keys()


def test_notes_outlast_a_second_merge(opsieve, tmp_path, night):
    folder, source = night
    (source / "NOTES.md").write_text("from the night")
    (source / "loop").symlink_to(".")
    os.mkfifo(source / "pipe")
    merge = ("report", folder, "--out", tmp_path / "merged")
    opsieve.row(*merge, code=1)
    finding = tmp_path / "merged/findings" / source.name
    own = files_in(finding).keys()
    notes = add_notes(finding) | {"NOTES.md.1": b"from the night"}
    for _ in range(2):
        opsieve.row(*merge, code=1)
        after = files_in(finding)
        assert notes.items() <= after.items() and after.keys() == own | notes.keys()
    assert (finding / "loop").is_symlink()


def test_notes_outlast_a_kill_between_two_cases(opsieve, night):
    folder, finding = night
    former = shutil.copytree(finding, finding.with_name(f".former-{finding.name}"))
    notes = add_notes(former)
    opsieve.row(*FUZZ, "--resume", "--out", folder, code=1)
    assert notes.items() <= files_in(finding).items() and not former.exists()


def test_stray_folders_block_nothing_and_stay(opsieve, tmp_path, night):
    folder, finding = night
    shutil.copytree(finding, f"{finding}.bak")
    for name in ("triaged", ".draft-of-a-letter", ".former-notes"):
        (finding.parent / name).mkdir()
        (finding.parent / name / "list.txt").write_text("mine")
    strays = {name: text for name, text in files_in(finding.parent).items() if "json" not in name}
    for words in (
        (*FUZZ, "--resume", "--out", folder),
        ("report", folder, "--out", folder),
        ("report", folder, "--out", tmp_path / "merged"),
    ):
        summary = opsieve.row(*words, code=1)
        assert [entry["id"] for entry in summary["findings"]] == [finding.name]
        assert not summary["errors"] and strays.items() <= files_in(finding.parent).items()


def test_a_users_folder_with_a_new_findings_name_is_kept(opsieve, tmp_path, night):
    out = tmp_path / "out"
    opsieve.row(*FUZZ, "--cases", 1, "--out", out, code=0)
    finding = out / "findings" / night[1].name
    finding.mkdir(parents=True)
    (finding / "model.onnx").write_text("mine")
    opsieve.row(*FUZZ, "--resume", "--max-findings", 1, "--out", out, code=1)
    assert (finding / "model.onnx.1").read_text() == "mine"
    assert opsieve.row("replay", finding, *CLIP)["verdict"] == "wrong"


@pytest.mark.parametrize(
    ("words", "code"), [(("shrink", CLIP_CASE, *CLIP), 1), (("gen", "--seed", 1, "--cases", 30), 0)]
)
def test_a_failed_write_leaves_nothing_to_block_the_retry(plain, tmp_path, words, code):
    done = subprocess.run(
        [plain.path, *map(str, words), "--out", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and "File too large" in done.stderr
    assert not list(tmp_path.iterdir())
    assert plain(*words, "--out", tmp_path).returncode == code
