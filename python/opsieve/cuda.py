"""CUDA C++ from Python: `load("kernels.cu").scale[blocks, threads](x, y, x.size)`."""

import ctypes
import functools
import operator
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (it gives NumPy the name bfloat16)
import numpy as np

from . import _gpu
from ._binary import type_name
from ._errors import Error
from ._gpu.driver import Pointer, is_array, pointer_to

__all__ = ["Kernel", "Module", "load"]

ARCHITECTURE = "compute_80"
C_TYPES = {
    "float": "float32",
    "double": "float64",
    "__half": "float16",
    "__nv_bfloat16": "bfloat16",
    "bool": "bool",
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "long long": "int64",
    "unsigned int": "uint32",
    "unsigned long": "uint64",
    "unsigned long long": "uint64",
}


def _run_nvcc(path: Path, options: Sequence[str]) -> str:
    done = subprocess.run(
        ["nvcc", "-ptx", *options, "-x", "cu", str(path), "-o", "/dev/stdout"], capture_output=True
    )
    if done.returncode:
        raise Error(f"{path}: nvcc failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout.decode()


def _run_nvrtc(path: Path, options: Sequence[str]) -> str:
    try:
        from cuda.bindings import nvrtc
        from cuda.pathfinder import find_nvidia_header_directory

        nvrtc.nvrtcVersion()
    except (ImportError, RuntimeError) as error:
        raise Error(f"there is no CUDA compiler ({error}); pip install 'opsieve[cuda]'") from None
    folders = [path.parent, *map(find_nvidia_header_directory, ("cudart", "cccl", "nvcc"))]
    words = [word.encode() for word in (*options, *(f"-I{item}" for item in folders if item))]
    _, program = nvrtc.nvrtcCreateProgram(path.read_bytes(), os.fsencode(path), 0, [], [])
    try:
        if nvrtc.nvrtcCompileProgram(program, len(words), words)[0]:
            nvrtc.nvrtcGetProgramLog(
                program, log := bytes(nvrtc.nvrtcGetProgramLogSize(program)[1])
            )
            raise Error(f"{path}: NVRTC failed:\n{log[:-1].decode(errors='replace')}")
        nvrtc.nvrtcGetPTX(program, ptx := bytes(nvrtc.nvrtcGetPTXSize(program)[1]))
        return ptx[:-1].decode()
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _demangle(symbol: str) -> str:
    demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
    demangle.restype = ctypes.c_void_p
    text = demangle(symbol.encode(), None, None, None) if symbol.startswith("_Z") else None
    name = ctypes.string_at(text).decode() if text else symbol
    ctypes.CDLL(None).free(ctypes.c_void_p(text))
    return name.replace("(anonymous namespace)::", "").removeprefix("void ")


@dataclass
class _Parameter:
    ptx_type: str
    size: int
    c_type: str  # empty for a kernel that is extern "C"

    def pack(self, value: Any) -> Pointer | bytes:
        element = C_TYPES.get(re.sub(r" const|\*| ?restrict|__restrict__", "", self.c_type))
        is_pointer = "*" in self.c_type or (not self.c_type and self.size == 8)
        if is_pointer and (value is None or is_array(value)):
            if value is not None and element not in (None, type_name(value.dtype)):
                raise TypeError(f"it is {self.c_type}, and the array is {type_name(value.dtype)}")
            return bytes(8) if value is None else pointer_to(value)
        if "*" in self.c_type:
            raise TypeError(f"it is {self.c_type}, and so takes an array or None")
        if isinstance(value, (ctypes.Structure, bytes)):
            packed = bytes(value)
        elif (
            element in ("float16", "bfloat16")
            or self.ptx_type[0] == "f"
            or ("float" in element if element else isinstance(value, (float, np.floating)))
        ):
            packed = np.array(float(value), element or f"f{self.size}").tobytes()
        else:
            number = int(value) if isinstance(value, np.bool_) else operator.index(value)
            packed = number.to_bytes(
                self.size, "little", signed=number < 0 or element in ("int32", "int64")
            )
        if len(packed) != self.size:
            raise TypeError(f"it has {self.size} bytes, and {len(packed)} were given")
        return packed


def _extents(size: int | Sequence[int]) -> list[int]:
    return [*map(operator.index, size if isinstance(size, Sequence) else [size]), 1, 1][:3]


class Kernel:
    """`kernel[grid, block](...)` launches it, and `kernel[grid, block, shared_bytes](...)` too.

    It takes NumPy arrays, tensors, numbers, ctypes structures, and None for a null pointer.
    """

    def __init__(self, ptx: bytes, symbol: str, declarations: str, gpu: str | None) -> None:
        self._ptx, self._symbol, self._gpu = ptx, symbol, gpu
        self.name, _, listed = _demangle(symbol).removesuffix(")").rpartition("(")
        self.name = self.name or symbol
        while re.search(r"<[^<>]*>", listed):
            listed = re.sub(r"<[^<>]*>", "", listed)
        found = re.findall(
            r"\.param (?:\.align \d+ )?\.([a-z])(\d+)[^,\[]*(?:\[(\d+))?", declarations
        )
        c_types = listed.split(", ") if symbol.startswith("_Z") else []
        c_types = c_types if len(c_types) == len(found) else [""] * len(found)
        self._parameters = [
            _Parameter(kind, int(bits) // 8 * int(count or 1), c_type)
            for (kind, bits, count), c_type in zip(found, c_types, strict=True)
        ]

    def __repr__(self) -> str:
        return f"<kernel {_demangle(self._symbol)}>"

    def __getitem__(self, configuration: tuple[Any, ...]) -> Callable[..., None]:
        if not isinstance(configuration, tuple) or len(configuration) not in (2, 3):
            raise TypeError(f"expected {self.name}[grid, block] or [grid, block, shared_bytes]")
        grid, block, shared_bytes = (*configuration, 0)[:3]
        return functools.partial(self._launch, _extents(grid) + _extents(block), int(shared_bytes))

    def _launch(self, shape: list[int], shared_bytes: int, *arguments: Any) -> None:
        if len(arguments) != len(self._parameters):
            raise TypeError(
                f"{self!r} takes {len(self._parameters)} arguments, not {len(arguments)}"
            )
        parameters = []
        for position, (parameter, value) in enumerate(
            zip(self._parameters, arguments, strict=True)
        ):
            try:
                parameters.append(parameter.pack(value))
            except (TypeError, OverflowError) as error:
                raise TypeError(f"argument {position} of {self.name}: {error}") from None
        device = _gpu.device(self._gpu)
        device.launch(device.function(self._ptx, self._symbol), shape, shared_bytes, parameters)


class Module:
    """A file's kernels, as `module.name` or, for a template, `module["name<float>"]`."""

    def __init__(self, ptx: str, gpu: str | None = None) -> None:
        self.ptx = ptx
        entries = re.findall(r"\.entry ([\w$]+)\s*\(([^)]*)\)", ptx)
        image = ptx.encode()
        self.kernels = [Kernel(image, symbol, listed, gpu) for symbol, listed in entries]

    def __getitem__(self, name: str) -> Kernel:
        def is_named(kernel: Kernel) -> bool:
            plain = kernel.name.partition("<")[0]
            spellings = (kernel.name, plain, plain.rpartition("::")[2], repr(kernel)[8:-1])
            return name.replace(" ", "") in (spelling.replace(" ", "") for spelling in spellings)

        found = list(filter(is_named, self.kernels))
        if len(found) != 1:
            names = "; ".join(repr(kernel)[8:-1] for kernel in found or self.kernels)
            raise KeyError(f"{len(found)} kernels are named {name}; there are: {names or 'none'}")
        return found[0]

    def __getattr__(self, name: str) -> Kernel:
        if "kernels" not in self.__dict__ or name.startswith("__"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(error.args[0]) from None


def load(
    path: str | os.PathLike[str],
    *,
    options: Sequence[str] = (),
    gpu: str | None = None,
    compiler: str | None = None,
) -> Module:
    """Compiles a file for sm_80, with nvcc if it is on the path and else with NVRTC.

    `options` go to the compiler, as in ["-DBLOCK=256"]. Kernels run where the assertion around them
    says, or on the simulated GPU with `gpu="sim"`, or else on a real one.
    """
    compilers = {"nvcc": _run_nvcc, "nvrtc": _run_nvrtc}
    compiler = compiler or ("nvcc" if shutil.which("nvcc") else "nvrtc")
    if compiler not in compilers:
        raise Error(f"compiler={compiler!r}: expected 'nvcc' or 'nvrtc'")
    names_target = any(re.match("-arch|--gpu-architecture", option) for option in options)
    target = [] if names_target else [f"-arch={ARCHITECTURE}"]
    return Module(
        compilers[compiler](Path(path).resolve(True), ["-lineinfo", *target, *options]), gpu
    )
