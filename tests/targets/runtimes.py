"""Where `make runtimes` put things."""

import pytest

from cases import ROOT

RUNTIMES = ROOT / "build/runtimes"
PYTHON = RUNTIMES / "python/bin/python"
BUGS = ROOT / "corpus/runtime-bugs"


def place(name):
    if not (RUNTIMES / name / ".installed").exists():
        pytest.skip(f"{name} is not installed; `make runtimes` needs micromamba or conda for it")
    return RUNTIMES / name


def target(kind, name="python"):
    return ["--target", f"{kind}:{place(name)}"]
