import json
import subprocess

from cases import ROOT

SCRIPT = ROOT / "fuzz/campaign/slurm/opsieve-slurm"
FLAGS = (
    "--target",
    "sim",
    "--inject",
    "clip-after-matmul-add",
    "--ops",
    "MatMul,Add,Clip,Softmax,Relu,Transpose",
)


def submit(slurm, plain, *words):
    command = ("env", f"OPSIEVE={plain.path}", SCRIPT, "--wait", *words)
    return slurm.start(*command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def summary_in(folder):
    path = folder / "summary.json"
    return json.loads(path.read_text()) if path.exists() else {}


def test_an_array_survives_a_requeued_task_and_is_merged(slurm, plain, tmp_path):
    out = tmp_path / "a night"
    options = (
        "--out",
        out,
        "--tasks",
        2,
        "--sbatch=--cpus-per-task=2",
        "--",
        *FLAGS,
        "--time",
        "15s",
    )
    with submit(slurm, plain, "--seed", 1, *options) as process:
        array = process.stdout.readline().split("job array ")[1].split(";")[0]
        slurm.wait_for(lambda: summary_in(out / "shards/1").get("findings"), "a finding")
        before = summary_in(out / "shards/1")
        slurm("scontrol", "requeue", f"{array}_1")
        assert process.wait() == 1, process.stdout.read()
    assert "resuming after" in (out / "logs/shard-1.log").read_text()
    shards = [summary_in(out / f"shards/{task}") for task in range(2)]
    report = summary_in(out / "report")
    assert [(shard["state"], shard["jobs"], shard["seed"]) for shard in shards] == [
        ("finished", 2, 1)
    ] * 2
    assert shards[1]["campaign"] == before["campaign"] and shards[1]["cases"] > before["cases"]
    assert report["cases"] == sum(shard["cases"] for shard in shards) and report["errors"] == []
    assert {entry["id"] for entry in before["findings"]} <= {
        entry["id"] for entry in report["findings"]
    }
    assert {row["verdict"] for row in plain.rows("replay", out / "report", *FLAGS[:4])} == {"wrong"}

    # Submitted again, it runs no case, and the merge takes the known file.
    (tmp_path / "known").write_text("\n".join(entry["id"] for entry in report["findings"]))
    with submit(slurm, plain, "--known", tmp_path / "known", *options) as process:
        assert process.wait() == 0, process.stdout.read()
    assert summary_in(out / "report")["cases"] == report["cases"]


def test_a_task_that_never_ran_fails_the_report(slurm, plain, tmp_path):
    options = ("--out", tmp_path, "--tasks", 2, "--seed", 1, "--sbatch", "--array=0")
    with submit(slurm, plain, *options, "--", "--target", "sim", "--cases", 100) as process:
        assert process.wait() == 2
    report = summary_in(tmp_path / "report")
    assert report["cases"] == 50 and "shards/1" in report["errors"][0]["message"]


def test_a_mistyped_flag_submits_nothing(slurm, plain, tmp_path):
    with submit(slurm, plain, "--out", tmp_path, "--tasks", 2, "--", "--tiem", "1h") as process:
        assert process.wait() == 2 and "--tiem" in process.stdout.read()
    assert slurm("squeue", "-h") == ""
