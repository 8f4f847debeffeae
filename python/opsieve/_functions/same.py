"""A kernel beside the user's own reference, which only Python can run.

The binary generates, shrinks and isolates. It sees a model that returns its inputs, and is told
when the two functions part. docs/python.md gives the tolerance.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
import onnx

from .._arrays import Array
from .._errors import Error
from .._models import parse
from .subjects import Subject, results_of

FIRST_TRIALS = 3
TRIALS_AFTER_AN_ALARM = 32
MARGIN = 4


class Mismatch(Exception):
    def __init__(self, message: str, site: str) -> None:
        super().__init__(message)
        self.site = site


def model_of_inputs(inputs: str) -> onnx.ModelProto:
    model = parse(f"same ({inputs}) => () {{}}")
    for item in model.graph.input:
        model.graph.node.append(onnx.helper.make_node("Identity", [item.name], [f"{item.name}'"]))
        model.graph.output.append(onnx.helper.make_value_info(f"{item.name}'", item.type))
    return model


def is_float(array: Array) -> bool:
    return bool(array.dtype.kind == "f" or array.dtype == ml_dtypes.bfloat16)


finfo: Callable[[Any], Any] = ml_dtypes.finfo


def roundoff(dtype: Any) -> float:
    return float(finfo(dtype).eps) / 2


def mean_size(values: Array) -> float:
    finite = values[np.isfinite(values)]
    return float(np.sqrt(np.mean(finite**2))) if finite.size else 0.0


class SummedInFloat32(np.ndarray[Any, Any]):
    """NumPy sums 16-bit floats in 16 bits. No sound kernel does, and it would excuse any error."""

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **keywords: Any) -> Any:
        def plain(item: Any) -> Any:
            return np.asarray(item) if isinstance(item, SummedInFloat32) else item

        if "out" in keywords:
            keywords["out"] = tuple(map(plain, keywords["out"]))
        is_widened = (
            method != "__call__" and ufunc is np.add and is_float(self) and self.itemsize < 4
        )
        if is_widened:
            keywords["dtype"] = np.float32
        result = getattr(ufunc, method)(*map(plain, operands), **keywords)
        result = result.astype(self.dtype) if is_widened else result
        return result.view(SummedInFloat32) if isinstance(result, np.ndarray) else result


class Scatter:
    """The reference's exact results for one run, and how far rounding moves each element."""

    def __init__(self, evaluate: Callable[[list[Array]], list[Array]], inputs: list[Array]) -> None:
        self.evaluate = evaluate
        self.inputs = inputs
        self.wide = [item.astype(np.float64) if is_float(item) else item for item in inputs]
        self.exact = evaluate(self.wide)
        self.moved = [np.zeros(item.shape) for item in self.exact]
        self.floor = [0.0] * len(self.exact)
        self.random = np.random.default_rng(0)
        floats = [item for item in inputs if is_float(item)]
        is_double = all(item.dtype == np.float64 for item in floats)
        self.sum_type = np.float64 if is_double else np.float32
        self.terms = max([16, *(extent for item in inputs for extent in item.shape)])
        largest = max([0.0, *(float(np.abs(item).max(initial=0)) for item in floats)])
        # A product of a few such inputs overflows or not by the order of its factors.
        self.may_overflow = not largest < float(np.finfo(self.sum_type).max) ** 0.25

    def _add(self, results: list[Array]) -> list[Array]:
        pairs = zip(results, self.exact, strict=True)
        gaps = [np.abs(one.astype(np.float64) - exact) for one, exact in pairs]
        self.moved = [np.maximum(old, gap) for old, gap in zip(self.moved, gaps, strict=True)]
        return gaps

    def add_own_type(self) -> None:
        """A reference may lack the kernel's type, or mix it with float64. The trials remain."""
        try:
            gaps = self._add(self.evaluate([item.view(SummedInFloat32) for item in self.inputs]))
        except (TypeError, RuntimeError):
            return
        self.floor = [mean_size(gap) for gap in gaps]

    def add_trials(self, count: int) -> None:
        """Moves each input as far as a rounding to its type does, or a sum of its longest axis."""
        in_sums = roundoff(self.sum_type) * self.terms**0.5
        for _ in range(count):
            shaken = [
                wide
                * (1 + max(roundoff(own.dtype), in_sums) * self.random.uniform(-1, 1, own.shape))
                if is_float(own)
                else own
                for own, wide in zip(self.inputs, self.wide, strict=True)
            ]
            self._add(self.evaluate([np.asarray(item) for item in shaken]))

    def tolerance(self, position: int, dtype: Any) -> Array:
        """NaN or infinite where an element is undecided."""
        exact = np.abs(self.exact[position].astype(np.float64))
        allowed = MARGIN * self.moved[position] + self.floor[position]
        if is_float(np.zeros(0, dtype)):
            limits = finfo(dtype)
            relative = 2 * roundoff(dtype) + roundoff(self.sum_type) * self.terms / 2
            allowed = allowed + relative * exact + float(limits.smallest_normal)
            allowed = np.where(exact + allowed < float(limits.max), allowed, np.inf)
        return np.asarray(np.where(self.may_overflow, np.inf, allowed))

    def wrong(self, position: int, actual: Array) -> Array:
        allowed = self.tolerance(position, actual.dtype)
        exact = self.exact[position]
        gap = np.abs(actual.astype(np.float64) - exact)
        if not is_float(actual):
            gap = np.where(actual == exact, 0, np.maximum(gap, 1))
        return np.asarray(np.isfinite(allowed) & ~(gap <= allowed))

    def count_tight(self, position: int, dtype: Any) -> int:
        is_half = any(is_float(item) and item.itemsize == 2 for item in self.inputs)
        size = mean_size(self.exact[position].astype(np.float64))
        return int(
            np.sum(
                self.tolerance(position, dtype) <= max(size * (5e-2 if is_half else 1e-3), 2e-38)
            )
        )


@dataclass
class Pair(Subject):
    reference: Callable[..., Any]

    def evaluate(self, inputs: list[Array]) -> list[Array]:
        return results_of(self.reference(*map(self.convert, inputs)), "the reference")

    def run(self, model: onnx.ModelProto, inputs: list[Array], layout: str) -> list[Array]:
        try:
            scatter = Scatter(self.evaluate, inputs)
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            NameError,
            TypeError,
            ValueError,
        ) as error:
            raise Error(f"the reference failed: {type(error).__name__}: {error}") from error
        results = self.make(self.call_for(model, inputs), layout)
        shapes, wanted = ([list(item.shape) for item in own] for own in (results, scatter.exact))
        if shapes != wanted:
            raise Mismatch(f"the results have the shapes {shapes}; expected {wanted}", "shapes")
        scatter.add_own_type()
        scatter.add_trials(FIRST_TRIALS)
        if any(scatter.wrong(*item).any() for item in enumerate(results)):
            scatter.add_trials(TRIALS_AFTER_AN_ALARM)
        for position, actual in enumerate(results):
            self._judge(scatter, position, actual)
        tight = sum(scatter.count_tight(n, item.dtype) for n, item in enumerate(results))
        with (self.scratch / f"counts-{os.getpid()}").open("a") as counts:
            print(sum(item.size for item in results), tight, file=counts)
        return inputs

    def _judge(self, scatter: Scatter, position: int, actual: Array) -> None:
        places = np.argwhere(scatter.wrong(position, actual))
        if len(places) == 0:
            return
        allowed = scatter.tolerance(position, actual.dtype)
        examples = [
            f"{list(place)} is {float(actual[place]):.7g}, expected "
            f"{float(scatter.exact[position][place]):.7g} ± {allowed[place]:.2g}"
            for place in map(tuple, places[:3].tolist())
        ]
        raise Mismatch(
            f"in result {position}, {len(places)} of {actual.size} elements are wrong: "
            + "; ".join(examples),
            f"result {position}",
        )

    def counts(self) -> tuple[int, int]:
        """The elements of all runs that passed, and how many of them were tight."""
        lines = [
            line for file in self.scratch.glob("counts-*") for line in file.read_text().splitlines()
        ]
        return (
            sum(int(line.split()[0]) for line in lines),
            sum(int(line.split()[1]) for line in lines),
        )
