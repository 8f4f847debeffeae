"""Options for opsieve's assertions, and one test for each case of a corpus."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from ._binary import defaults


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("opsieve", "opsieve (a keyword in the test wins over these)")
    group.addoption("--opsieve-seed", type=int, metavar="N", help="the seed (default: a new one)")
    group.addoption("--opsieve-cases", type=int, metavar="N", help="cases a test (default: 500)")
    group.addoption("--opsieve-gpu", choices=["sim"], help="run kernels on the simulated GPU")
    group.addoption(
        "--opsieve-out",
        metavar="DIR",
        help="where failing examples are saved (default: .opsieve in the root folder)",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "opsieve_corpus(*folders): gives the fixture opsieve_case each case in these folders, "
        "which are relative to the test's file",
    )
    given = {name: config.getoption(f"opsieve_{name}") for name in ("seed", "cases", "gpu", "out")}
    given["out"] = Path(given["out"]).resolve() if given["out"] else config.rootpath / ".opsieve"
    before = dict(defaults)
    defaults.update({name: value for name, value in given.items() if value is not None})

    def restore() -> None:
        defaults.clear()
        defaults.update(before)

    config.add_cleanup(restore)


def _cases(corpus: Path) -> Iterator[Path]:
    for folder, inner, files in os.walk(corpus):
        inner.sort()
        if "model.onnx" in files:
            inner.clear()
            yield Path(folder)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("opsieve_corpus")
    if not marker or "opsieve_case" not in metafunc.fixturenames:
        return
    parameters = []
    for name in marker.args:
        corpus = metafunc.definition.path.parent / name
        cases = list(_cases(corpus))
        if not cases:
            pytest.fail(f"{corpus}: holds no case; a case is a folder with a model.onnx", False)
        parameters += [pytest.param(case, id=str(case.relative_to(corpus))) for case in cases]
    metafunc.parametrize("opsieve_case", parameters, indirect=True)


@pytest.fixture
def opsieve_case(request: pytest.FixtureRequest) -> Path:
    """The folder of one case of the corpus that the mark opsieve_corpus names."""
    if not hasattr(request, "param"):
        pytest.fail("opsieve_case needs @pytest.mark.opsieve_corpus(FOLDER) on its test", False)
    return Path(request.param)
