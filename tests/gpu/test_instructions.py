"""Each instruction gives what the manual says; instructions/ works the values out."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from instructions.families import FAMILIES, probes
from instructions.probe import module
from instructions.record import Record

from cases import ROOT

COMMAND = [sys.executable, "-m", "instructions"]
FINDS_THEM = {"PYTHONPATH": str(Path(__file__).parent)}
VARIANTS = {
    "checked": ([], {}),
    "unchecked, without AVX2": (["--set", "checks=off"], {"OPSIEVE_NO_AVX2": "1"}),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_gives_the_manuals_values(sanitize, family, variant):
    flags, env = VARIANTS[variant]
    done = sanitize(*COMMAND, "--family", family, "run", flags=flags, env=FINDS_THEM | env)
    done.assert_clean()
    assert re.search(r" [1-9]\d* right, 0 wrong, 0 failed, 0 skipped", done.stdout)


@pytest.mark.parametrize("family", FAMILIES)
def test_nvidias_assembler_takes_the_probes(nvcc, tmp_path, family):
    source = tmp_path / "probes.ptx"
    source.write_text(module(list(probes([family]))))
    command = ["ptxas", "-O0", "-arch=sm_90", source, "-o", tmp_path / "probes.cubin"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_opcode_of_the_simulator_has_a_probe():
    sources = "".join(path.read_text() for path in (ROOT / "gpu/ptx").rglob("*.c"))
    decoded = " ".join(re.findall(r'\{"([a-z0-9 ]+)",\s*decode_\w+\}', sources)).split()
    decoded += re.findall(r'X\([\w#]+, "([a-z0-9]+)\.', sources)
    only_ours = {"join", "upper", "saturate", "relu"}
    probed = only_ours | set(re.findall(r"\b[a-z]\w+", " ".join(probe.code for probe in probes())))
    assert len(decoded) > 50 and set(decoded) - probed == set()


def test_two_devices_that_differ_are_told_apart(sanitize, tmp_path):
    chosen = ["--family", "integer", "--name", "add.u32"]
    first, second = tmp_path / "first.zip", tmp_path / "second.zip"
    sanitize(*COMMAND, *chosen, "run", "--record", first, env=FINDS_THEM).assert_clean()
    (probe,) = probes(["integer"], "add.u32")
    with Record(first) as record, Record(second, "w") as changed:
        outcome, results = record.find(probe)
        changed.add(probe, outcome, bytes([results[0] ^ 1]) + results[1:])

    def compare(other):
        command = [*COMMAND, *chosen, "compare", first, other]
        return subprocess.run(command, env=FINDS_THEM, capture_output=True, text=True)

    assert compare(first).returncode == 0
    assert compare(second).returncode == 1 and "add.u32: 1 differ" in compare(second).stdout
