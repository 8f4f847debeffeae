"""The whole table of operators, against ONNX's schemas, ONNX's tests and the docs."""

import re

import onnx
import pytest
from onnx import defs, helper

from cases import ROOT
from crosscheck.checker import STRAY
from node_tests import missed_when_moved, reason_for, verdicts_of


def type_name(schema_type):
    number = getattr(onnx.TensorProto, re.findall(r"\w+", schema_type)[-1].upper(), None)
    name = helper.tensor_dtype_to_np_dtype(number).name if number else None
    return name and re.sub("(e2m1|e8m0|e2m3|e3m2)fnu?", r"\1", name).replace("_", "")


def at_opset(spans, opset):
    return {name for name, (first, last) in spans.items() if first <= opset <= last}


def test_types_and_attributes_are_those_of_onnx_at_every_opset(plain):
    rows = plain.rows("list", "ops")
    ordinary = {name for row in rows for name in row["dtypes"]}
    assert (len(rows), len(ordinary)) == (226, 25)
    for row in rows:
        name = row["name"]
        if name.startswith(("com.microsoft.", STRAY)):
            continue
        # Opset 8's Scan, with a batch axis, is the one older form that the docs list as lacking.
        lacks_older = row["since"] > 7 and defs.has(name, row["since"] - 1)
        assert lacks_older == (name == "Scan"), name
        for opset in range(max(row["since"], 7), min(defs.onnx_opset_version(), 29) + 1):
            schema = defs.get_schema(name, opset)
            if schema.deprecated and name != "GroupNormalization":
                assert not at_opset(row["dtypes"], opset), (name, opset)
                continue
            constraints = [
                set(map(type_name, operand.types)) & ordinary
                for operand in [*schema.inputs, *schema.outputs]
            ]
            assert at_opset(row["dtypes"], opset) in constraints, (name, opset)
            assert at_opset(row["attributes"], opset) == set(schema.attributes), (name, opset)


def test_the_table_in_the_docs_is_current(plain):
    assert plain("list", "ops").stdout in (ROOT / "docs/operators.md").read_text()


def test_onnx_node_tests_pass(opsieve, shared_cases):
    verdicts = verdicts_of(opsieve.path, shared_cases / "onnx-node")
    (failure,) = (name for name, verdict in verdicts.items() if verdict != "pass")
    assert len(verdicts) == 1247 and "four digits" in reason_for(failure)


@pytest.mark.long
def test_onnx_node_tests_fail_when_their_outputs_are_moved(plain, shared_cases):
    chosen = sorted(shared_cases.glob("onnx-node/*/test_*"))[::7]
    missed, total = missed_when_moved(plain.path, chosen)
    assert len(missed) <= 0.05 * total and total > 100


def test_the_right_answers_to_runtime_bugs_are_no_findings(opsieve):
    bugs = ROOT / "corpus/runtime-bugs"
    assert len(opsieve.rows("check", bugs / "clear", "--strict", code=0)) == 37
    verdicts = [row["verdict"] for row in opsieve.rows("check", ROOT / "tests/ambiguous", code=0)]
    assert len(verdicts) == 12 and set(verdicts) == {"pass", "undecided"}


@pytest.mark.parametrize("opset", [7, 10, 13, 29])
def test_the_outputs_that_gen_writes_pass(opsieve, tmp_path, opset):
    opsieve("gen", "--seed", 1, "--cases", 150, "--opset", opset, "--out", tmp_path)
    done = opsieve("check", tmp_path, "--strict", "--min-tight", 0.85)
    assert done.returncode == 0 and re.search(r"\b150 pass", done.stdout), done.stdout
