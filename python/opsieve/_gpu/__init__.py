"""Chooses the GPU that kernels are launched on."""

import contextlib
import ctypes
import importlib.util
import os
import sys
from collections.abc import Iterator

from .._errors import Error
from .driver import Device, real_gpu, simulator

_chosen: list[Device] = []


def device(gpu: str | None = None) -> Device:
    if gpu not in (None, "sim"):
        raise Error(f'gpu={gpu!r}: expected "sim", or None for a real one')
    if gpu and not simulator().is_attached:
        simulator().attach(None)
    return simulator() if gpu else _chosen[-1] if _chosen else real_gpu()


def is_started() -> bool:
    """Whether this process has started NVIDIA's driver."""
    try:
        driver = ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD)
    except OSError:
        return False
    return bool(driver.cuDeviceGetCount(ctypes.byref(ctypes.c_int())) == 0)


def prepare_copies(simulates: bool) -> None:
    """Does once what each copy of this process would else do again."""
    if "triton" in sys.modules or (simulates and importlib.util.find_spec("triton")):
        from .triton import warm_up

        warm_up()


def _triton_launches(simulates: bool) -> contextlib.AbstractContextManager[None]:
    if "triton" not in sys.modules:
        return contextlib.nullcontext()
    from .triton import launching

    return launching(device, simulates)


@contextlib.contextmanager
def simulated_gpu() -> Iterator[None]:
    """Within it, Triton's kernels and those of opsieve.cuda run on the simulated GPU.

    They take NumPy arrays and CPU tensors. A race or a bad access raises Unsafe.
    """
    prepare_copies(simulates=True)
    _chosen.append(device("sim"))
    try:
        with _triton_launches(simulates=True):
            yield
    finally:
        _chosen.pop()


def under_opsieve(log: bytes) -> contextlib.AbstractContextManager[None]:
    """For the process that serves a function. It is given a log if the GPU is to be simulated."""
    if log:
        simulator().attach(log)
    return simulated_gpu() if log or _chosen else _triton_launches(simulates=False)
