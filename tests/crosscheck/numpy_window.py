"""The pools and ConvTranspose, where the evaluator mishandles pads, groups and indices."""

from itertools import product

import numpy as np

from crosscheck.nodes import Array, Call

EVERY = slice(None)


def window_geometry(call: Call, kernel: Array) -> tuple[Array, Array, Array, Array]:
    """Strides, dilations, the kernel's reach, and the pads as [before or after, axis]."""
    rank = len(kernel)
    strides, dilations = (np.array(call.get(name, [1] * rank)) for name in ("strides", "dilations"))
    pads = np.reshape(call.get("pads", [0] * 2 * rank), (2, rank))
    return strides, dilations, (kernel - 1) * dilations + 1, pads


def shared_pads(call: Call, total: Array) -> Array:
    halves = [total // 2, total - total // 2]
    return np.array(halves if call.get("auto_pad") == b"SAME_UPPER" else halves[::-1])


def pool(call: Call) -> list[Array]:
    x, extents = call.x, np.array(call.x.shape[2:])
    kernel = np.array(call.get("kernel_shape"))
    strides, dilations, reach, pads = window_geometry(call, kernel)
    if call.get("auto_pad", b"").startswith(b"SAME"):
        pads = shared_pads(
            call, np.maximum((-(-extents // strides) - 1) * strides + reach - extents, 0)
        )
    sizes = (np.ceil if call.get("ceil_mode") else np.floor)(
        (extents + pads.sum(0) - reach) / strides
    ).astype(int) + 1
    if call.get("ceil_mode"):
        sizes -= (sizes - 1) * strides >= extents + pads[0]
    if x.size == 0:
        return call.wanted(*[np.zeros((*x.shape[:2], *sizes))] * 2)
    # Each of these is [tap, output position, axis].
    taps = np.array(list(np.ndindex(*kernel)))[:, None] * dilations
    places = (
        taps + np.array(list(np.ndindex(*sizes)), int).reshape(-1, len(kernel)) * strides - pads[0]
    )
    inside = ((places >= 0) & (places < extents)).all(-1)
    coordinates = tuple(np.moveaxis(places.clip(0, extents - 1), -1, 0))
    terms = x.astype(np.float64)[(EVERY, EVERY, *coordinates)]
    shape = (*x.shape[:2], *sizes)
    if call.node.op_type == "AveragePool":
        counted = (places < extents + pads[1]).all(-1) if call.get("count_include_pad") else inside
        return [(np.where(inside, terms, 0).sum(2) / counted.sum(0)).reshape(shape)]
    if call.node.op_type == "LpPool":
        order = call.get("p", 2)
        return [
            ((np.where(inside, np.abs(terms), 0) ** order).sum(2) ** (1 / order)).reshape(shape)
        ]
    terms = np.where(inside, terms, -np.inf)
    offsets = np.ravel_multi_index(
        coordinates, extents, order="F" if call.get("storage_order") else "C"
    )
    winners = ((terms == terms.max(2, keepdims=True)) & inside).argmax(2)
    planes = np.arange(x.shape[0] * x.shape[1]).reshape(*x.shape[:2], 1) * extents.prod()
    indices = planes + offsets[winners, np.arange(offsets.shape[1])]
    return call.wanted(terms.max(2).reshape(shape), indices.reshape(shape))


def conv_transpose(call: Call) -> list[Array]:
    x, weights, groups = call.x, call.input(1), call.get("group", 1)
    extents, kernel = np.array(x.shape[2:]), np.array(weights.shape[2:])
    strides, dilations, reach, pads = window_geometry(call, kernel)
    full = strides * (extents - 1) + reach + call.get("output_padding", 0)
    if call.get("output_shape") or call.get("auto_pad", b"").startswith(b"SAME"):
        wanted = call.get("output_shape", extents * strides)
        full = np.maximum(full, wanted)
        pads = shared_pads(call, full - wanted)
    features = groups * weights.shape[1]
    result = np.zeros((len(x), features, *full))
    grouped = x.reshape(len(x), groups, x.shape[1] // groups, *extents)
    for tap in product(*map(range, kernel)):
        matrix = weights[(..., *tap)].reshape(groups, len(weights) // groups, weights.shape[1])
        spread = map(slice, tap * dilations, tap * dilations + strides * (extents - 1) + 1, strides)
        terms = np.einsum("ngc...,gcm->ngm...", grouped, matrix)
        result[(EVERY, EVERY, *spread)] += terms.reshape(len(x), features, *extents)
    bias = call.input(2, np.zeros(features)).reshape((features,) + (1,) * len(kernel))
    return [result[(EVERY, EVERY, *map(slice, pads[0], full - pads[1]))] + bias]
