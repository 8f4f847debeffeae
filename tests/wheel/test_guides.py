"""Follows the README and the guides in a fresh install, and holds them to what they show."""

import os
import re
import shlex
import shutil

import pytest
from user import run

from cases import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/guide-*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def plain(text):
    """Lines are wrapped in the docs, and numbers move with the machine."""
    return re.sub(r"(?<![\w-])-?\d[\d.]*(e-?\d+)?", "0", " ".join(text.split()))


def shows(said, shown):
    """Three dots stand for anything."""
    pattern = ".*".join(re.escape(plain(part)) for part in shown.split("..."))
    return re.search(pattern, plain(said))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_command_exits_and_prints_as_the_page_says(programs, page, tmp_path):
    (examples,) = programs.parent.glob("lib/*/site-packages/opsieve/examples")
    shutil.copytree(examples, tmp_path / "fuzz/targets/examples")
    for source in blocks(page, "python"):
        if name := re.match(r"# (\w+\.py)\n", source):
            (tmp_path / name[1]).write_text(source)
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.M)
    assert steps
    for command, shown in steps:
        if command.startswith("nvcc") and not shutil.which("nvcc"):
            pytest.skip("there is no nvcc")
        code = re.search(r"# exits (\d)$", command)
        said = run(
            *("sh", "-c", f"exec 2>&1; {command}"),
            cwd=tmp_path,
            code=int(code[1]) if code else 0,
            PATH=f"{programs}:{os.environ['PATH']}",
        )
        assert shows(said, shown), f"$ {command}\n{said}"


def test_each_command_that_installs_works(programs, wheel):
    """With the wheel in the checkout's place. The commands of make are steps of CI."""
    text = "".join(page.read_text() for page in PAGES)
    installs = set(re.findall(r"pip install '\.\[[^`\n#]*", text))
    assert installs
    for command in installs:
        words = shlex.split(command.replace("'.[", f"'{wheel}["))
        assert "does not provide the extra" not in run(programs / "python", "-m", *words)
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    others = {line.partition("#")[0].strip() for line in lines if not line.startswith("pip ")}
    assert others <= set((ROOT / ".ci/run").read_text().splitlines())
