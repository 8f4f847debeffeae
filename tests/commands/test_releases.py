"""What an earlier release stored, printed or compiled against still works."""

import json
import shlex
import shutil
import subprocess

import pytest

from cases import FOR_SIMULATOR, ROOT

RELEASE = ROOT / "tests/releases/0.1"
FINDINGS = sorted(path.name for path in (RELEASE / "findings").iterdir())
FAULTS = ("--target", "sim", "--inject", "clip-after-matmul-add,group-norm-one-group")
KNOWN = ("--known", "known.txt")
CAMPAIGNS = ("finished", "killed")


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "release"))


def stored(path):
    return json.loads((RELEASE / path).read_text())


def by_id(summary):
    return {entry["id"]: entry for entry in summary["findings"]}


def assert_holds(new, old, place=""):
    """Fields may have been added, and the rest are as they were."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{place}.{key}"
            assert_holds(new[key], value, f"{place}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for position, value in enumerate(old):
            assert_holds(new[position], value, f"{place}[{position}]")
    else:
        assert new == old and type(new) is type(old), place


def assert_same_form(new, old, place=""):
    """Each old field is there, with a value of the same type."""
    assert type(new) is type(old), place
    if isinstance(old, dict):
        for key, value in old.items():
            assert_same_form(new[key], value, f"{place}.{key}")


def without(entry, *keys):
    return {key: value for key, value in entry.items() if key not in keys}


@pytest.mark.parametrize("name", FINDINGS)
def test_a_finding_replays_and_its_failure_gets_the_same_id(plain, name):
    folder = f"findings/{name}"
    finding = stored(f"{folder}/finding.json")
    target = shlex.split(finding["target_flags"])
    row = plain.row("replay", folder, *target, code=1)
    assert (row["verdict"], row["property"]) == (finding["verdict"], finding["property"])
    plain.row("replay", folder, "--target", "sim", "--strict", code=0)
    assert plain.row("show", folder, code=0)["finding"] == finding
    again = plain.row("shrink", folder, *target, "--out", "again", code=1)
    assert again["id"] == finding["id"]
    assert_same_form(again, finding)


@pytest.mark.parametrize("name", [*CAMPAIGNS, "merged"])
def test_a_report_rewritten_in_place_loses_nothing(opsieve, name):
    before = stored(f"{name}/summary.json")
    after = opsieve.row("report", name, *KNOWN, "--out", name)
    assert_holds(after, without(before, "findings"))
    assert_holds(by_id(after), by_id(before))


@pytest.mark.parametrize("parts", [CAMPAIGNS, ("merged", "finished")])
def test_campaigns_merge_as_they_did(opsieve, parts):
    before = stored("merged/summary.json")
    after = opsieve.row("report", *parts, *KNOWN, "--out", "again", code=1)
    assert_holds(after, without(before, "opsieve", "findings", "progress"))
    assert_holds(by_id(after), by_id(before))
    rows = opsieve.rows("replay", "again", *FAULTS, code=1)
    assert [row["verdict"] for row in rows] == ["wrong"] * len(before["findings"])


def test_an_earlier_merge_is_replaced(opsieve):
    after = opsieve.row("report", *CAMPAIGNS, *KNOWN, "--out", "merged", code=1)
    assert_holds(by_id(after), by_id(stored("merged/summary.json")))


@pytest.mark.parametrize("name", CAMPAIGNS)
def test_a_campaign_goes_on_with_every_finding_and_count(opsieve, name):
    before = stored(f"{name}/summary.json")
    resume = ("fuzz", *FAULTS, *KNOWN, "--resume", "--out", name, "--json", "--cases")
    after = json.loads(opsieve(*resume, before["cases"]).stdout)
    assert_same_form(after, before)
    changed = ("opsieve", "version", "jobs", "state", "resume", "progress")
    assert_holds(after, without(before, *changed, "findings", "known", "fixed"))
    assert_holds(by_id(after), by_id(before))

    done = opsieve(*resume, before["cases"] + 40)
    after = json.loads(done.stdout)
    note = f"the first {before['cases']} cases came from opsieve 0.1.0; later ones come from the"
    assert note in done.stderr and [note in text for text in after["notes"]] == [True]
    assert after["cases"] == sum(after["verdicts"].values()) == before["cases"] + 40
    assert after["campaign"] == before["campaign"] and not after["errors"]
    assert by_id(after).keys() >= by_id(before).keys()
    counts = [by_id(after)[entry["id"]]["count"] - entry["count"] for entry in before["findings"]]
    assert min(counts) >= 0 < max(counts)


def test_another_version_of_a_runtime_is_still_refused(opsieve, tmp_path):
    flags = ("fuzz", *compile_plugin("clang", "strided_plugin.c"), "--cases", 5, "--out", "night")
    summary = opsieve.row(*flags, code=0)
    older = summary | {"opsieve": "0.1.0", "version": "0.1.0"}
    (tmp_path / "release/night/summary.json").write_text(json.dumps(older))
    done = opsieve(*flags, "--resume")
    assert done.returncode == 2 and '"version" was "0.1.0"' in done.stderr


@pytest.mark.parametrize(
    ("name", "command"),
    [
        (
            "replay",
            "replay findings/clip-after-matmul-add findings/matmul-tile-barrier "
            "findings/norm-one-pass findings/if-transpose-resize --target sim "
            "--inject clip-after-matmul-add,matmul-tile-barrier --known known.txt",
        ),
        ("check", "check findings/clip-after-matmul-add findings/if-stale-branch"),
        ("show", "show findings/clip-after-matmul-add"),
        ("gen", "gen --seed 1 --cases 2 --out generated-again"),
    ],
)
def test_rows_keep_their_fields(opsieve, name, command):
    before = map(json.loads, (RELEASE / f"rows/{name}.jsonl").read_text().splitlines())
    for new, old in zip(opsieve.rows(*command.split()), before, strict=True):
        assert_same_form(new, old)
        assert_holds(new, without(old, "message", "explanation", "dir"))


@pytest.mark.parametrize("topic", ["ops", "props", "faults"])
def test_lists_keep_their_items(plain, topic):
    items = {row["name"]: row for row in plain.rows("list", topic)}
    for old in map(json.loads, (RELEASE / f"rows/{topic}.jsonl").read_text().splitlines()):
        assert_same_form(items[old["name"]], old)


def test_a_generated_case_still_passes(opsieve):
    opsieve.row("check", "generated", "--strict", code=0)
    opsieve.row("replay", "generated", "--target", "sim", "--strict", code=0)


def compile_plugin(*words):
    *command, source = words
    subprocess.run([*command, "-shared", "-fPIC", f"plugin/{source}", "-o", "old.so"], check=True)
    return "--target", "plugin:./old.so"


def test_a_plugin_of_abi_1_runs(opsieve):
    flags = ("fuzz", *compile_plugin("clang", "strided_plugin.c"), "--seed", 1, "--cases", 100)
    assert opsieve.row(*flags, "--out", "sound", code=0)["verdicts"]["pass"] > 90
    faulty = opsieve.row(*flags, "--set", "bug=dense", "--max-findings", 1, "--out", "faulty")
    assert [entry["verdict"] for entry in faulty["findings"]] == ["wrong"]


def test_a_cuda_plugin_of_abi_1_runs_on_the_simulator(plain):
    target = compile_plugin(*FOR_SIMULATOR, "softmax.cu")
    summary = plain.row("fuzz", *target, "--seed", 1, "--max-findings", 1, "--out", "out", code=1)
    assert summary["findings"][0]["message"].startswith("shared-memory race in softmax_rows")
