"""What a runtime gives after a sound rewrite passes, and a wrong answer beside it still fails."""

import numpy as np
import pytest

from cases import floats as f
from cases import noise, parse, write_case

# Each takes `scaled`, of shape [256,1], to `moved`. The second part is what it does to an array.
MOVES = {
    "Transpose": ("moved = Transpose(scaled)", np.transpose),
    "Einsum": ('moved = Einsum<equation = "ij->ji">(scaled)', np.transpose),
    "Concat": ("moved = Concat<axis = 1>(scaled, scaled)", lambda x: np.tile(x, 2)),
    "Trilu": ("moved = Trilu(scaled)", np.triu),
    "Mean": ("moved = Mean(scaled)", np.copy),
}
EINSUM = """(float[1] p, float[1] q, float[1] r) => (float[1] y) {
    y = Einsum<equation = "i,i,i->i">(p, q, r) }"""


def verdicts(opsieve, folder, model, inputs, answers):
    for number, answer in enumerate(answers):
        write_case(folder / str(number), model, (inputs, [answer]))
    return [row["verdict"] for row in opsieve.rows("check", folder)]


@pytest.mark.parametrize("name", MOVES)
def test_a_scale_may_be_factored_across_a_move(opsieve, tmp_path, name):
    nodes, move = MOVES[name]
    x, a = np.zeros((256, 1), np.float32), f(0.7)
    b = 100 * noise(*move(x).shape)
    factored = a * (move(x) + b / a)
    assert (factored != b).any()
    graph = f"(float[256,1] x) => (y) {{ scaled = Mul(x, a) {nodes} y = Add(moved, b) }}"
    answers = [b, factored, factored * f(1.00001)]
    found = verdicts(opsieve, tmp_path, parse(graph, a=a, b=b), [x], answers)
    assert found == ["pass", "pass", "wrong"]


def test_factors_may_overflow_before_they_meet_a_zero(opsieve, tmp_path):
    inputs = [f([3.39e38]), f([0]), f([2])]
    answers = [f([0]), f([np.nan])]
    assert verdicts(opsieve, tmp_path, EINSUM, inputs, answers) == ["undecided", "undecided"]


@pytest.mark.parametrize("factors", [(1.7, -0.3, 2.9), (1e30, 0, 2)], ids=["ordinary", "zero"])
def test_a_product_that_no_order_overflows_is_judged(opsieve, tmp_path, factors):
    p, q, r = inputs = [f([factor]) for factor in factors]
    answers = [p * q * r, p * r * q, p * q * r * f(1.00001) - f(1e-6), f([np.nan])]
    found = verdicts(opsieve, tmp_path, EINSUM, inputs, answers)
    assert found == ["pass", "pass", "wrong", "wrong"]


def test_factors_may_overflow_before_they_meet_padding(opsieve, tmp_path):
    graph = "(float[1] x) => (y) { p = Mul(x, a) padded = Pad(p, pads) y = Mul(padded, b) }"
    x, b = f([1e-20]), f(1e10)
    for a, verdict in ((f(1e30), "undecided"), (f(1e3), "wrong")):
        model = parse(graph, a=a, b=b, pads=np.array([0, 1]))
        answer = f([*(x * a * b), np.nan])
        assert verdicts(opsieve, tmp_path, model, [x], [answer]) == [verdict]


@pytest.mark.parametrize(
    "name, verdict",
    [("scale-factored-across-transpose", "pass"), ("einsum-order-overflows", "undecided")],
)
def test_a_known_rewrite_is_no_finding(opsieve, shared_cases, name, verdict):
    assert opsieve.row("check", shared_cases / "judging/right" / name)["verdict"] == verdict
