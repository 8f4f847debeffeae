"""The whole table of operators, against ONNX's schemas, ONNX's tests and the docs."""

import re

import onnx
import pytest
from onnx import defs, helper

from acceptance import NODE_TEST_EXCEPTIONS, node_test_failures, share_caught_when_moved
from cases import ROOT


def type_name(schema_type):
    number = getattr(onnx.TensorProto, schema_type.removeprefix("tensor(")[:-1].upper(), None)
    return helper.tensor_dtype_to_np_dtype(number).name if number else None


def at_opset(spans, opset):
    return {name for name, (first, last) in spans.items() if first <= opset <= last}


def test_types_and_attributes_are_those_of_onnx_at_every_opset(plain):
    rows = plain.rows("list", "ops")
    ordinary = {name for row in rows for name in row["dtypes"]}
    assert (len(rows), len(ordinary)) == (145, 13)
    for row in rows:
        name = row["name"]
        assert row["since"] <= 7 or not defs.has(name, row["since"] - 1), name
        for opset in range(max(row["since"], 7), min(defs.onnx_opset_version(), 29) + 1):
            schema = defs.get_schema(name, opset)
            constraints = [
                set(map(type_name, constraint.allowed_type_strs)) & ordinary
                for constraint in schema.type_constraints
            ]
            assert at_opset(row["dtypes"], opset) in constraints, (name, opset)
            assert at_opset(row["attributes"], opset) == set(schema.attributes), (name, opset)


def test_the_table_in_the_docs_is_current(plain):
    assert plain("list", "ops").stdout in (ROOT / "docs/operators.md").read_text()


def test_onnx_node_tests_pass(opsieve, shared_cases):
    total, failures = node_test_failures(opsieve.path, shared_cases)
    assert total == 1247 and failures == NODE_TEST_EXCEPTIONS.keys()


def test_onnx_node_tests_fail_when_their_outputs_are_moved(plain, shared_cases):
    caught, total = share_caught_when_moved(plain.path, shared_cases, stride=7)
    assert caught >= 0.95 * total > 100


def test_the_right_answers_to_runtime_bugs_are_no_findings(opsieve):
    bugs = ROOT / "corpus/runtime-bugs"
    assert len(opsieve.rows("check", bugs / "clear", "--strict", code=0)) == 37
    verdicts = [row["verdict"] for row in opsieve.rows("check", ROOT / "tests/ambiguous", code=0)]
    assert len(verdicts) == 12 and set(verdicts) == {"pass", "undecided"}


@pytest.mark.parametrize("opset", [7, 10, 13, 27])
def test_the_outputs_that_gen_writes_pass(opsieve, tmp_path, opset):
    opsieve("gen", "--seed", 1, "--cases", 150, "--opset", opset, "--out", tmp_path)
    done = opsieve("check", tmp_path, "--strict", "--min-tight", 0.85)
    assert done.returncode == 0 and re.search(r"\b150 pass", done.stdout), done.stdout
