"""The source keeps to the layout of docs/architecture.md."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from conftest import ROOT

MAY_INCLUDE = {
    "base": set(),
    "graph": {"base"},
    "gpu": {"base"},
    "reference": {"base", "graph"},
    "kernels": {"base", "graph", "gpu"},
    "props": {"base", "graph", "reference"},
    "reports": {"base", "graph", "reference", "props"},
    "fuzz": {"base", "graph", "gpu", "reference", "kernels", "props", "reports"},
}
OPERATOR_TABLES = {
    "graph/op_kind.h",
    "graph/ops/schemas.c",
    "reference/ops.c",
    "kernels/launchers.c",
    "kernels/fusions.c",
    "fuzz/gen/steps.c",
}
MOST_MODULES = 13
SOURCES = {
    str(path.relative_to(ROOT)): path.read_text()
    for folder in MAY_INCLUDE
    for path in sorted((ROOT / folder).rglob("*"))
    if path.suffix in (".c", ".h", ".cu", ".cuh", ".cc", ".S")
}


def forbidden_includes(path, text):
    own = Path(path).parts[0]
    for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', text, re.MULTILINE):
        beside = os.path.normpath(Path(path).parent / name)
        folder = Path(beside if (ROOT / beside).exists() else os.path.normpath(name)).parts[0]
        if folder in (MAY_INCLUDE.keys() | {"tests"}) - MAY_INCLUDE[own] - {own}:
            yield name


def named_operators(path, text):
    if path not in OPERATOR_TABLES and not {"ops", "motifs"} & set(Path(path).parts):
        yield from re.findall(r"\bOP_(?!(?:COUNT|FIRST|UNKNOWN)\b)[A-Z0-9_]+", text)


def named_targets(path, text):
    registry = "fuzz/targets/registry.c"
    kinds = "|".join(re.findall(r"&(\w+)_target\b", SOURCES[registry]))
    folder = Path(path).parent
    is_a_target = folder.parent == Path("fuzz/targets") and folder.name != "worker"
    if path != registry and not is_a_target:
        text = text.replace('#define GPU_CHOICE_SIMULATED "sim"', "")
        yield from re.findall(rf'\b(?:{kinds})_target\b|"(?:{kinds})"', text)


def json_inside(path, text):
    is_edge = path.startswith(("base/", "graph/formats/", "reports/", "fuzz/targets/exec/"))
    if not is_edge:
        yield from re.findall(r"\bjson_t\b", text)


@pytest.mark.parametrize(
    ("breaches", "path", "text"),
    [
        (forbidden_includes, "gpu/check/a.c", '#include "graph/tensor.h"'),
        (forbidden_includes, "kernels/a.cu", "  # include <reference/ball.h>"),
        (forbidden_includes, "base/a.c", '#include "../graph/model.h"'),
        (forbidden_includes, "fuzz/a.c", '#include "tests/unit/support.h"'),
        (named_operators, "fuzz/shrink/a.c", "node->op == OP_TOP_K"),
        (named_targets, "reports/a.c", 'strcmp(kind, "tensorrt")'),
        (json_inside, "fuzz/campaign/a.h", "json_t *summary;"),
    ],
)
def test_a_rule_of_the_layout_holds_and_would_catch_a_breach(breaches, path, text):
    assert list(breaches(path, text))
    assert [(name, found) for name, own in SOURCES.items() for found in breaches(name, own)] == []


def test_a_folder_has_about_a_dozen_modules_at_most():
    modules = {(path.parent, path.stem) for path in map(Path, SOURCES) if path.parent.name != "ops"}
    modules |= {(path.parent, path.stem) for path in (ROOT / "python").rglob("*.py")}
    sizes = Counter(str(folder) for folder, _ in modules)
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}


def test_no_two_modules_call_each_other():
    objects = {ROOT / "build/objects" / Path(path).with_suffix(".o"): path for path in SOURCES}
    built = [str(path) for path in objects if path.exists()]
    listing = subprocess.run(["nm", "-A", *built], capture_output=True, text=True, check=True)
    symbols = re.findall(r"objects/(\S+)\.o:\w* +([TU]) (\S+)", listing.stdout)
    homes = {name: module for module, kind, name in symbols if kind == "T"}
    calls = {
        (module, homes[name]) for module, kind, name in symbols if kind == "U" and name in homes
    }
    # A table only points at the functions of its rows.
    tables = {str(Path(path).with_suffix("")) for path in OPERATOR_TABLES}
    assert len(calls) > 100
    assert (
        sorted((a, b) for a, b in calls if a < b and (b, a) in calls and not {a, b} & tables) == []
    )
