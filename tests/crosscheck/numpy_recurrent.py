"""LSTM, GRU and RNN, of whose attributes the evaluator reads few."""

from collections.abc import Callable, Iterator

import numpy as np

from crosscheck.nodes import Array, Call

Function = Callable[[Array], Array]
USUAL = {"LSTM": [b"Sigmoid", b"Tanh", b"Tanh"], "GRU": [b"Sigmoid", b"Tanh"], "RNN": [b"Tanh"]}

# The defaults of each one's coefficients, and its formula.
ACTIVATIONS: dict[bytes, tuple[tuple[float, ...], Callable[..., Array]]] = {
    b"Affine": ((1, 0), lambda x, a, b: a * x + b),
    b"Elu": ((1,), lambda x, a: np.where(x < 0, a * np.expm1(x), x)),
    b"HardSigmoid": ((0.2, 0.5), lambda x, a, b: np.clip(a * x + b, 0, 1)),
    b"LeakyRelu": ((0.01,), lambda x, a: np.where(x < 0, a * x, x)),
    b"Relu": ((), lambda x: np.maximum(x, 0)),
    b"ScaledTanh": ((1, 1), lambda x, a, b: a * np.tanh(b * x)),
    b"Sigmoid": ((), lambda x: 1 / (1 + np.exp(-x))),
    b"Softplus": ((), lambda x: np.logaddexp(0, x)),
    b"Softsign": ((), lambda x: x / (1 + np.abs(x))),
    b"Tanh": ((), np.tanh),
    b"ThresholdedRelu": ((1,), lambda x, a: np.where(x > a, x, 0)),
}


def activations(call: Call) -> Iterator[Function]:
    lists = [iter(call.get(f"activation_{name}", ())) for name in ("alpha", "beta")]
    for name in call.get("activations", 2 * USUAL[call.node.op_type]):
        defaults, formula = ACTIVATIONS[name]
        given = [next(items, usual) for items, usual in zip(lists, defaults, strict=False)]
        yield lambda x, formula=formula, given=given: formula(x, *given)  # type: ignore[misc]


def step(
    call: Call, way: int, functions: list[Function], x: Array, hidden: Array, cell: Array
) -> tuple[Array, Array]:
    size = hidden.shape[-1]
    weights, recurrence = call.input(1)[way], call.input(2)[way]
    biases = np.split(call.input(3, np.zeros((2, 2 * len(weights))))[way], 2)
    fed, kept = x @ weights.T + biases[0], hidden @ recurrence.T + biases[1]
    limit = call.get("clip", np.inf)

    def activate(which: int, total: Array) -> Array:
        return functions[which](np.clip(total, -limit, limit))

    if call.node.op_type == "RNN":
        return activate(0, fed + kept), cell
    if call.node.op_type == "GRU":
        update, reset = np.split(activate(0, (fed + kept)[:, : 2 * size]), 2, 1)
        last = slice(2 * size, None)
        late = (reset * hidden) @ recurrence[last].T + biases[1][last]
        memory = reset * kept[:, last] if call.get("linear_before_reset") else late
        return (1 - update) * activate(1, fed[:, last] + memory) + update * hidden, cell
    entry, exit_, forget, news = np.split(fed + kept, 4, 1)
    peepholes = call.input(7)

    def gate(total: Array, part: int, state: Array) -> Array:
        peep = 0 if peepholes is None else np.split(peepholes[way], 3)[part] * state
        return activate(0, total + peep)

    entry = gate(entry, 0, cell)
    forget = 1 - entry if call.get("input_forget") else gate(forget, 2, cell)
    cell = forget * cell + entry * activate(1, news)
    return gate(exit_, 1, cell) * functions[2](cell), cell


def recurrent(call: Call) -> list[Array]:
    def time_first(x: Array) -> Array:
        return x.swapaxes(0, 1) if call.get("layout") else x

    x, (ways, _, size) = time_first(call.x), call.input(2).shape
    steps, batch, _ = x.shape
    lengths = call.input(4, np.full(batch, steps))
    hidden, cell = (
        np.zeros((ways, batch, size)) if call.input(k) is None else time_first(call.input(k)).copy()
        for k in (5, 6)
    )
    sequence = np.zeros((steps, ways, batch, size))
    functions = activations(call)
    for way in range(ways):
        own = [next(functions) for _ in USUAL[call.node.op_type]]
        for time in range(steps)[:: -1 if way or call.get("direction") == b"reverse" else 1]:
            live = time < lengths
            states = step(call, way, own, x[time, live], hidden[way, live], cell[way, live])
            hidden[way, live], cell[way, live] = states
            sequence[time, way, live] = states[0]
    whole = sequence.transpose(2, 0, 1, 3) if call.get("layout") else sequence
    return call.wanted(whole, time_first(hidden), time_first(cell))
