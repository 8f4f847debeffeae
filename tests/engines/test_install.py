"""Here, since it needs the harnesses. `make nightly NIGHTLY_FLAGS=install` builds from nothing."""

import os
import re
import subprocess
import tarfile

from cases import ROOT


def make(*words):
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    subprocess.run(["make", "-s", "-o", "all", *words], cwd=ROOT, env=environment, check=True)


def test_an_installed_tool_works_from_anywhere(plain, tmp_path):
    flags = (f"DESTDIR={tmp_path}/staged here", "PREFIX=/opt/tool")
    make("install", *flags)
    prefix = (tmp_path / "staged here/opt/tool").rename(tmp_path / "moved")
    plain.path = prefix / "bin/opsieve"
    for engine in ("libfuzzer", "afl"):
        plain.row(
            "fuzz",
            "--target",
            "sim",
            "--engine",
            engine,
            "--seed",
            1,
            "--cases",
            50,
            "--out",
            tmp_path / engine,
            code=0,
        )
    for name in (
        "include/opsieve_plugin.h",
        "lib/opsieve/workers/torch_worker.py",
        "share/doc/opsieve/NOTICES",
        "bin/opsieve-slurm",
    ):
        assert (prefix / name).stat().st_size > 0
    prefix.rename(tmp_path / "staged here/opt/tool")
    make("uninstall", *flags)
    assert [path for path in (tmp_path / "staged here").rglob("*") if not path.is_dir()] == []


def test_the_man_page_has_every_command_and_flag(plain):
    page = (ROOT / "docs/opsieve.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  (\w+) ", plain("--help").stdout, re.MULTILINE)
    flags = {
        flag
        for command in commands
        for flag in re.findall(r"^  (--[\w-]+)", plain(command, "--help").stdout, re.MULTILINE)
    }
    assert "report" in commands and "--resume" in flags
    assert [name for name in [*commands, *flags] if name not in page] == []


def test_the_archive_holds_the_source_and_nothing_built():
    make("dist")
    with tarfile.open(max(ROOT.glob("build/opsieve-*.tar.gz"))) as archive:
        names = {name.split("/", 1)[1] for name in archive.getnames()}
    assert {"Makefile", ".ci/packages", "reports/html/style.css"} <= names
    assert not any(name.startswith(("build/", ".git/")) for name in names)
