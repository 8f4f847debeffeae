"""Resize and GridSample."""

from itertools import product

import numpy as np

from crosscheck.nodes import Array, Call, attributes, evaluate


def keys_cubic(distance: Array, a: float) -> Array:
    near = (a + 2) * distance**3 - (a + 3) * distance**2 + 1
    far = a * distance**3 - 5 * a * distance**2 + 8 * a * distance - 4 * a
    return np.where(distance <= 1, near, np.where(distance < 2, far, 0))


def resize_shifted(call: Call, shift: float, scales: Array, rounding: bytes) -> list[Array]:
    """Takes output position p from (p + shift) / scale."""
    given = attributes(call.node)
    x = call.x
    sizes = call.input(3) if scales.size == 0 else np.floor(scales * x.shape).astype(int)
    if 0 in sizes:
        return [np.zeros(sizes, x.dtype)]
    scales = sizes / x.shape if scales.size == 0 else scales
    for axis in np.flatnonzero(scales != 1):
        source = (np.arange(sizes[axis]) + shift) / scales[axis]
        if given.get("coordinate_transformation_mode") == b"half_pixel_symmetric":
            source += (x.shape[axis] - sizes[axis] / scales[axis] - 1) / 2
        last = x.shape[axis] - 1
        if given.get("mode", b"nearest") == b"nearest":
            rounded = {
                b"round_prefer_floor": np.ceil(source - 0.5),
                b"round_prefer_ceil": np.floor(source + 0.5),
                b"floor": np.floor(source),
                b"ceil": np.ceil(source),
            }[given.get("nearest_mode", rounding)]
            x = x.take(rounded.clip(0, last).astype(int), axis)
            continue
        taps = np.floor(source).astype(int)[:, None] + np.arange(-1, 3)
        distance = np.abs(taps - source[:, None])
        weights = np.maximum(1 - distance, 0)
        if given["mode"] == b"cubic":
            weights = keys_cubic(distance, given.get("cubic_coeff_a", -0.75))
        if given.get("exclude_outside"):
            weights *= (taps >= 0) & (taps <= last)
            weights /= weights.sum(1, keepdims=True)
        terms = np.moveaxis(x, axis, -1)[..., taps.clip(0, last)] * weights
        x = np.moveaxis(np.where(weights == 0, 0, terms).sum(-1), -1, axis)
    return [x]


def resize_by_indices(call: Call) -> list[Array]:
    """Nearest Resize of the elements' numbers, as the evaluator multiplies each by 0 or 1."""
    numbers = np.arange(1.0, call.x.size + 1).reshape(call.x.shape)
    chosen = evaluate(call.changed(numbers, without="extrapolation_value"))[0].astype(int)
    outside = np.array([call.get("extrapolation_value", 0)]).astype(call.x.dtype)
    return [np.concatenate([outside, call.x.ravel()])[chosen]]


def resize(call: Call) -> list[Array]:
    """The evaluator lacks opset 10 and one of the mappings."""
    if call.opset < 11:
        return resize_shifted(call, 0, call.input(1), b"floor")
    if call.get("coordinate_transformation_mode") == b"tf_half_pixel_for_nn":
        return resize_shifted(call, 0.5, call.input(2), b"round_prefer_floor")
    if call.get("mode", b"nearest") == b"nearest":
        return resize_by_indices(call)
    # It can also take the wrong taps at a symmetric coordinate that is a whole number.
    symmetric = call.get("coordinate_transformation_mode") == b"half_pixel_symmetric"
    if symmetric and call.input(3) is None and not (call.get("antialias") or call.get("axes")):
        return resize_shifted(call, 0.5, call.input(2), b"")
    return evaluate(call)


def upsample(call: Call) -> list[Array]:
    return resize_shifted(call, 0, np.array(call.input(1, call.get("scales"))), b"floor")


def grid_taps(call: Call, normalized: Array, extent: int) -> list[tuple[Array, Array]]:
    """The positions and weights along one axis."""
    aligned = call.get("align_corners", 0)
    at = (
        np.nan_to_num(normalized + 1, posinf=0, neginf=0) / 2 * (extent - aligned)
        - (1 - aligned) / 2
    )
    mode = call.get("mode", b"linear")
    taps = [(np.floor(at) + k, 1 - np.abs(np.floor(at) + k - at)) for k in (0, 1)]
    if mode == b"nearest":
        taps = [(np.rint(at), np.ones_like(at))]
    elif b"cubic" in mode:
        taps = [
            (np.floor(at) + k, keys_cubic(np.abs(np.floor(at) + k - at), -0.75))
            for k in range(-1, 3)
        ]
    padding = call.get("padding_mode", b"zeros")
    if padding == b"reflection":
        period = np.pad(
            np.arange(extent),
            (0, max(extent - 2 * aligned, 0)),
            "reflect" if aligned else "symmetric",
        )
        return [(period[place.astype(int) % len(period)], weight) for place, weight in taps]
    return [
        (
            place.clip(0, extent - 1).astype(int),
            weight * ((padding == b"border") | (place >= 0) & (place < extent)),
        )
        for place, weight in taps
    ]


def grid_sample(call: Call) -> list[Array]:
    """The evaluator's weights are float32."""
    grid = call.input(1)
    axes = [grid_taps(call, grid[..., -1 - i], extent) for i, extent in enumerate(call.x.shape[2:])]
    batch = np.arange(len(grid)).reshape((-1,) + (1,) * len(axes))
    terms = []
    for taps in product(*axes):
        taken = np.moveaxis(call.x, 1, -1)[(batch, *(place for place, _ in taps))]
        weight = np.prod([weight for _, weight in taps], 0)[..., None]
        if call.get("mode") == b"nearest":
            return [np.moveaxis(np.where(weight == 0, np.zeros_like(taken), taken), -1, 1)]
        terms.append(taken * weight)
    return [np.moveaxis(np.sum(terms, 0), -1, 1)]
