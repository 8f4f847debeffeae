"""Launches kernels on the host's arrays, through a real GPU's driver or the simulated one's."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import is_tensor
from .._binary import LIBRARY
from .._errors import Error, Unsafe, Unsupported

MOST_DYNAMIC_SHARED_BYTES = 8
USUAL_SHARED_BYTES = 48 << 10
# From an illegal address to a failed launch.
FAULTS = range(700, 720)
# What a kernel may assume of an address, and so what a copy must keep of it.
ALIGNMENT = 16


@dataclass
class Pointer:
    """An array of the host, with the addresses that its elements span."""

    address: int
    low: int
    high: int
    is_writable: bool


def pointer_to(array: Any) -> Pointer | bytes:
    """A tensor that is on a GPU already goes as its address."""
    if is_tensor(array):
        if array.device.type != "cpu":
            return bytes(ctypes.c_uint64(array.data_ptr()))
        size, address, is_writable = array.element_size(), array.data_ptr(), True
        strides = [stride * size for stride in array.stride()]
    else:
        size, address, is_writable = array.itemsize, array.ctypes.data, array.flags.writeable
        strides = array.strides
    if 0 in array.shape:
        return bytes(8)
    reaches = [stride * (extent - 1) for stride, extent in zip(strides, array.shape, strict=True)]
    low = address + sum(reach for reach in reaches if reach < 0)
    return Pointer(address, low, address + sum(r for r in reaches if r > 0) + size, is_writable)


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_tensor(value)


def _merge(pointers: list[Pointer]) -> list[list[int]]:
    """Arrays that overlap share an allocation. Any other has its own, which ends where it does."""
    spans: list[list[int]] = []
    for pointer in sorted(pointers, key=lambda pointer: pointer.low):
        if spans and pointer.low < spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], pointer.high)
        else:
            spans.append([pointer.low, pointer.high])
    return spans


class Device:
    def __init__(self, call: Callable[..., int]) -> None:
        self._call = call
        self._functions: dict[tuple[bytes, str], ctypes.c_void_p] = {}
        self._modules: dict[bytes, ctypes.c_void_p] = {}

    def _attempt(self, name: str, *arguments: Any) -> int:
        words = [ctypes.c_uint64(item) if isinstance(item, int) else item for item in arguments]
        return self._call(name, *words)

    def check_defects(self) -> None:
        """Raises what a checker has found."""

    def call(self, name: str, *arguments: Any) -> None:
        if code := self._attempt(name, *arguments):
            self.check_defects()
            text = ctypes.c_char_p()
            self._attempt("cuGetErrorString", code, ctypes.byref(text))
            message = f"{name}: CUDA error {code}: {(text.value or b'').decode()}"
            raise Unsafe(message, message) if code in FAULTS else RuntimeError(message)

    def start(self) -> None:
        """Takes the context that is current, as PyTorch leaves one, or else the first GPU's."""
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuCtxGetCurrent", ctypes.byref(context))
        if not context:
            self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
            self.call("cuCtxSetCurrent", context)

    def function(self, image: bytes, symbol: str) -> ctypes.c_void_p:
        """A kernel of some PTX or a cubin."""
        if image not in self._modules:
            self.call("cuModuleLoadData", ctypes.byref(module := ctypes.c_void_p()), image)
            self._modules[image] = module
        if (image, symbol) not in self._functions:
            function = ctypes.c_void_p()
            self.call(
                "cuModuleGetFunction", ctypes.byref(function), self._modules[image], symbol.encode()
            )
            self._functions[image, symbol] = function
        return self._functions[image, symbol]

    def launch(
        self,
        function: ctypes.c_void_p,
        shape: Sequence[int],
        shared_bytes: int,
        parameters: Sequence[Pointer | bytes],
    ) -> None:
        """`shape` is the grid and the block. Each array is copied there and back."""
        pointers = [item for item in parameters if isinstance(item, Pointer)]
        allocations: list[ctypes.c_uint64] = []
        shifts: list[tuple[int, int]] = []

        def on_device(address: int, low: int) -> int:
            return address + next(shift for start, shift in reversed(shifts) if start <= low)

        try:
            for low, high in _merge(pointers):
                start = ctypes.c_uint64()
                self.call("cuMemAlloc_v2", ctypes.byref(start), high - low + low % ALIGNMENT)
                allocations.append(start)
                shifts.append((low, start.value + low % ALIGNMENT - low))
                self.call("cuMemcpyHtoD_v2", on_device(low, low), low, high - low)
            values = [
                ctypes.c_uint64(on_device(item.address, item.low))
                if isinstance(item, Pointer)
                else ctypes.create_string_buffer(item)
                for item in parameters
            ]
            addresses = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
            if shared_bytes > USUAL_SHARED_BYTES:
                self.call("cuFuncSetAttribute", function, MOST_DYNAMIC_SHARED_BYTES, shared_bytes)
            self.call("cuLaunchKernel", function, *shape, shared_bytes, 0, addresses, 0)
            self.call("cuCtxSynchronize")
            self.check_defects()
            for item in pointers:
                if item.is_writable:
                    source = on_device(item.low, item.low)
                    self.call("cuMemcpyDtoH_v2", item.low, source, item.high - item.low)
        finally:
            for start in allocations:
                self._attempt("cuMemFree_v2", start)


class Simulator(Device):
    """gpu/libs/calls/embedded.c has the other side."""

    def __init__(self) -> None:
        self._library = ctypes.CDLL(str(LIBRARY / "gpu/libopsieve-gpu.so"))
        self._library.opsieve_attach.restype = ctypes.c_char_p
        self._library.opsieve_take_defect.restype = ctypes.c_char_p
        super().__init__(
            lambda name, *words: self._library.opsieve_driver_call(name.encode(), *words)
        )
        self.is_attached = False

    def attach(self, log: bytes | None) -> None:
        """Reports to opsieve's log. With none, a launch raises what it finds."""
        if trouble := self._library.opsieve_attach(log):
            raise Error(trouble.decode())
        self.is_attached = True
        self.start()

    def check_defects(self) -> None:
        message, site = ctypes.create_string_buffer(1024), ctypes.create_string_buffer(1024)
        verdict = self._library.opsieve_take_defect(message, site)
        if verdict == b"unsupported":
            raise Unsupported(message.value.decode())
        if verdict:
            raise Unsafe(message.value.decode(), site.value.decode())


@functools.cache
def simulator() -> Simulator:
    return Simulator()


@functools.cache
def real_gpu() -> Device:
    try:
        library = ctypes.CDLL("libcuda.so.1")
        device = Device(lambda name, *words: getattr(library, name)(*words))
        device.start()
    except (OSError, RuntimeError) as error:
        raise Error(f'no GPU answers ({error}); gpu="sim" runs on the simulated one') from None
    return device
