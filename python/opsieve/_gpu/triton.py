"""Launches what Triton compiles on the host's arrays. Triton's own launcher wants a GPU's."""

import contextlib
import functools
import hashlib
import re
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any
from unittest import mock

import ml_dtypes
import numpy as np
from triton.backends.compiler import GPUTarget
from triton.compiler.compiler import make_backend
from triton.compiler.errors import CompileTimeAssertionFailure
from triton.runtime import Autotuner, JITFunction, OutOfResources, cache, driver

from .._arrays import is_tensor
from .._errors import Unsupported
from .driver import Device, Pointer, is_array, pointer_to

TARGET = GPUTarget("cuda", 80, 32)
MOST_SHARED_BYTES = 163 << 10
SCALARS: dict[str, Any] = {
    **{f"{kind}{bits}": f"{kind}{bits // 8}" for kind in "iu" for bits in (8, 16, 32, 64)},
    **{f"fp{bits}": f"f{bits // 8}" for bits in (16, 32, 64)},
    **{"i1": "u1", "u1": "u1", "bf16": ml_dtypes.bfloat16},
}
RUN = JITFunction.run
PRUNE = Autotuner.prune_configs


class SimulatedDriver:
    """What the compiler, and the code around a launch, ask of Triton's driver."""

    utils = SimpleNamespace(
        get_device_properties=lambda _: {
            "max_shared_mem": MOST_SHARED_BYTES,
            "max_num_regs": 64 << 10,
            "multiprocessor_count": 4,
            "warpSize": 32,
        }
    )

    def get_current_device(self) -> int:
        """No real GPU's number, so that what was compiled for one is kept apart."""
        return -1

    def get_current_stream(self, _: int) -> int:
        return 0

    def get_current_target(self) -> Any:
        return TARGET

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")


@functools.cache
def warm_up() -> None:
    """Triton hashes its own libraries and asks ptxas for its version, once a process."""
    cache.triton_key()
    make_backend(TARGET).hash()


def _leaves(value: Any) -> list[Any]:
    return (
        [leaf for item in value for leaf in _leaves(item)] if isinstance(value, tuple) else [value]
    )


def _for_triton(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return SimpleNamespace(dtype=value.dtype.name, data_ptr=lambda: value.ctypes.data)
    if isinstance(value, tuple) and any(isinstance(leaf, np.ndarray) for leaf in _leaves(value)):
        return getattr(value, "_make", tuple)(map(_for_triton, value))
    return value.item() if isinstance(value, np.generic) else value


def _parameters(kind: Any, value: Any) -> list[Pointer | bytes]:
    if isinstance(kind, tuple):
        return [item for pair in zip(kind, value, strict=True) for item in _parameters(*pair)]
    if kind == "constexpr":
        return []
    if kind in SCALARS:
        return [np.array(value).astype(SCALARS[kind]).tobytes()]
    if not kind.startswith("*"):
        raise Unsupported(f"opsieve cannot pass Triton an argument of the type {kind}")
    # triton.reinterpret wraps a tensor.
    return [pointer_to(value if is_array(value) else value.base)]


def _launch(device: Device, compiled: Any, image: bytes, grid: Any, bound: dict[str, Any]) -> None:
    metadata = compiled.metadata
    shape = [*map(int, grid(bound) if callable(grid) else grid), 1, 1][:3]
    if 0 in shape:
        return
    kinds = compiled.src.signature
    parameters = [item for name in kinds for item in _parameters(kinds[name], bound[name])]
    # Pointers to scratch memory follow the kernel's own parameters.
    scratch = np.zeros(int(np.prod(shape)) * metadata.global_scratch_size, np.uint8)
    entry = re.split(r"\.entry [^(]*\(", compiled.asm["ptx"])[1].partition(")")[0]
    parameters += [pointer_to(scratch), *[bytes(8)] * entry.count(".param")]
    block = [metadata.num_warps * metadata.warp_size, 1, 1]
    function = device.function(image, metadata.name)
    device.launch(function, shape + block, metadata.shared, parameters[: entry.count(".param")])


def _choose_config(tuner: Any, keywords: dict[str, Any]) -> list[Any]:
    """A simulated GPU's timings say nothing. Each tuning key gets a configuration by its hash, so
    that a campaign tests them all, and a case meets the same one again."""
    given = {**tuner.nargs, **keywords}
    key = repr([given[name] for name in tuner.keys if name in given])
    configs = sorted(
        PRUNE(tuner, keywords), key=lambda own: hashlib.sha256(f"{key}{own}".encode()).digest()
    )
    for config in configs:
        with contextlib.suppress(OutOfResources, CompileTimeAssertionFailure):
            tuner.fn.run(*tuner.nargs.values(), **keywords | config.all_kwargs() | {"warmup": True})
            return [config]
    return configs[:1]


@contextlib.contextmanager
def launching(choose_device: Callable[[], Device], simulates: bool) -> Iterator[None]:
    def run(kernel: Any, *arguments: Any, grid: Any, warmup: bool, **keywords: Any) -> Any:
        if not simulates and not any(
            isinstance(leaf, np.ndarray) or (is_tensor(leaf) and leaf.device.type == "cpu")
            for leaf in _leaves((*arguments, *keywords.values()))
        ):
            return RUN(kernel, *arguments, grid=grid, warmup=warmup, **keywords)
        device = choose_device()
        converted = {name: _for_triton(value) for name, value in keywords.items()}
        compiled = RUN(kernel, *map(_for_triton, arguments), grid=grid, warmup=True, **converted)
        if simulates and compiled.metadata.shared > MOST_SHARED_BYTES:
            raise OutOfResources(compiled.metadata.shared, MOST_SHARED_BYTES, "shared memory")
        if not warmup:
            own = {name: value for name, value in keywords.items() if name in kernel.arg_names}
            bound = kernel.signature.bind(*arguments, **own)
            bound.apply_defaults()
            # Only the PTX has the Python lines, and only the cubin suits an older driver.
            image = compiled.asm["ptx"].encode() if simulates else compiled.asm["cubin"]
            _launch(device, compiled, image, grid, dict(bound.arguments))
        return compiled

    with contextlib.ExitStack() as patches:
        patches.enter_context(mock.patch.object(JITFunction, "run", run))
        patches.enter_context(mock.patch.object(Autotuner, "prune_configs", _choose_config))
        if simulates:
            patches.enter_context(mock.patch.object(driver, "_active", SimulatedDriver()))
        yield
