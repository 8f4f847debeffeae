"""Runs a probe through the CUDA driver API, on whichever libcuda.so.1 the process finds."""

import ctypes
import struct
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

from .probe import SLOT_BYTES, module

CAPABILITY_MAJOR, CAPABILITY_MINOR = 75, 76


class DriverError(Exception):
    pass


class TooOld(DriverError):
    """The device lacks the architecture that a probe needs."""


class Device:
    def __init__(self):
        try:
            self.library = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise DriverError(str(error)) from error
        self.call("cuInit", 0)
        self.device = c_int()
        self.call("cuDeviceGet", byref(self.device), 0)
        name = ctypes.create_string_buffer(256)
        self.call("cuDeviceGetName", name, len(name), self.device)
        self.name = name.value.decode()
        self.make_context()

    def call(self, function, *arguments):
        code = getattr(self.library, function)(*arguments)
        if code != 0:
            name = c_char_p()
            self.library.cuGetErrorName(code, byref(name))
            raise DriverError(f"{function} gave {name.value.decode() if name.value else code}")

    def make_context(self):
        self.context = c_void_p()
        self.call("cuCtxCreate_v2", byref(self.context), 0, self.device)

    def architecture(self):
        major, minor = c_int(), c_int()
        self.call("cuDeviceGetAttribute", byref(major), CAPABILITY_MAJOR, self.device)
        self.call("cuDeviceGetAttribute", byref(minor), CAPABILITY_MINOR, self.device)
        return 10 * major.value + minor.value

    def upload(self, data):
        address = c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(max(len(data), 1)))
        if data:
            self.call("cuMemcpyHtoD_v2", address, data, c_size_t(len(data)))
        return address

    def load(self, probe):
        handle = c_void_p()
        try:
            self.call("cuModuleLoadData", byref(handle), module([probe]).encode())
        except DriverError as error:
            # Asked only now, since the simulated device takes the architecture of what it loads.
            if self.architecture() < probe.architecture:
                raise TooOld(f"needs sm_{probe.architecture}") from error
            raise
        return handle

    def launch(self, handle, probe):
        kernel = c_void_p()
        self.call("cuModuleGetFunction", byref(kernel), handle, b"probe0")
        sources = [value for column in zip(*probe.rows) for value in column]
        results = ctypes.create_string_buffer(SLOT_BYTES * len(probe.results) * len(probe.rows))
        contents = [struct.pack(f"<{len(sources)}Q", *sources), results.raw, probe.memory]
        buffers = [self.upload(data) for data in contents]
        values = buffers + [ctypes.create_string_buffer(data) for _, data in probe.parameters]
        pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
        shape = [*probe.grid, *probe.block, probe.dynamic_shared_bytes]
        self.call("cuLaunchKernel", kernel, *shape, None, pointers, None)
        self.call("cuCtxSynchronize")
        self.call("cuMemcpyDtoH_v2", results, buffers[1], c_size_t(len(results)))
        for address in buffers:
            self.call("cuMemFree_v2", address)
        return results.raw

    def run(self, probe):
        """The bytes of each result in turn, for each thread."""
        handle = self.load(probe)
        try:
            results = self.launch(handle, probe)
        except DriverError:
            # A fault spoils the context, and the next probe deserves its own verdict.
            self.library.cuCtxDestroy_v2(self.context)
            self.make_context()
            raise
        self.call("cuModuleUnload", handle)
        return results
