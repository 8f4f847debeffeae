import pytest

from opsieve._binary import defaults


@pytest.fixture(autouse=True)
def seeded_and_apart(tmp_path, monkeypatch):
    monkeypatch.setitem(defaults, "out", tmp_path / "saved")
    monkeypatch.setitem(defaults, "seed", 1)
    monkeypatch.setitem(defaults, "cases", 150)
