"""A new virtual environment outside the checkout, with the wheel in it."""

import os
import shutil
import sys

import pytest
from user import run

from cases import ROOT


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    settings = {name: os.environ[name] for name in ("WERROR",) if name in os.environ}
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, ROOT, **settings)
    (file,) = folder.glob("*.whl")
    return file


@pytest.fixture(scope="session")
def programs(wheel, tmp_path_factory):
    """The guides show the bugs of this version of ONNX Runtime."""
    folder = tmp_path_factory.mktemp("a user's environment")
    run(sys.executable, "-m", "venv", folder)
    packages = [f"{wheel}[ort,triton,cuda]", "onnxruntime==1.32.0", "pytest"]
    run(folder / "bin/python", "-m", "pip", "install", "--no-compile", *packages)
    yield folder / "bin"
    shutil.rmtree(folder)
