"""Installing with pip, as a user does: outside the checkout, in a new virtual environment."""

import shutil
import sys
import tarfile

import pytest
from user import run

from cases import ROOT


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, programs):
    if request.param == "git":
        if not (ROOT / ".git").exists():
            pytest.skip("this is no git checkout")
        pip = [programs / "python", "-m", "pip"]
        run(*pip, "uninstall", "--yes", "opsieve")
        # Without our own GPU kernels, as on a machine that has no nvcc.
        run(*pip, "install", f"git+file://{ROOT}", NVCC="", CFLAGS="-O1 -gdwarf-4")
    return programs


def test_the_wheel_needs_no_glibc_past_2_28(wheel):
    said = " ".join(run(sys.executable, "-m", "auditwheel", "show", wheel).split())
    assert 'consistent with the following platform tag: "manylinux_2_28_' in said


def test_the_source_archive_holds_every_file_of_the_checkout(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    run(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, ROOT)
    with tarfile.open(*tmp_path.glob("*.tar.gz")) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert set(run("git", "ls-files", cwd=ROOT).splitlines()) ^ names == {"PKG-INFO"}


def test_the_command_finds_the_environments_runtimes_with_no_flags(installed, tmp_path):
    fuzz = [installed / "opsieve", "fuzz", "--seed", 1, "--cases", 50, "--ops", "Add,Softmax"]
    assert "target sim" in run(*fuzz, "--target=sim", "--out", "own", cwd=tmp_path, PATH="/bin")
    assert "target ort" in run(*fuzz, "--target=ort", "--out", "ort", cwd=tmp_path, PATH="/bin")
    missing = run(*fuzz, "--target=torch", "--out", "torch", cwd=tmp_path, PATH="/bin", code=3)
    assert f"{installed}/python" in missing and "No module named 'torch'" in missing


def test_sanitize_finds_a_race(installed, tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("there is no nvcc")
    (source,) = installed.parent.glob("lib/*/site-packages/opsieve/examples/block_sum.cu")
    shutil.copy(source, tmp_path)
    run("nvcc", "-cudart", "shared", "-lineinfo", source.name, "-o", "sum", cwd=tmp_path)
    said = run(installed / "opsieve", "sanitize", "--", "./sum", cwd=tmp_path, code=1)
    assert "shared-memory race in block_sum" in said


def test_the_examples_pass_with_no_gpu_and_no_compiler(installed, tmp_path):
    (examples,) = installed.parent.glob("lib/*/site-packages/opsieve/examples")
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    options = ["--opsieve-seed=1", "--opsieve-cases=40"]
    said = run(installed / "python", "-m", "pytest", *options, cwd=tmp_path, PATH=str(installed))
    assert "9 passed" in said
