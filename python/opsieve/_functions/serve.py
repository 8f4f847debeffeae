"""The process that calls the function. fuzz/targets/exec/function.c describes the messages."""

import contextlib
import ctypes
import faulthandler
import json
import os
import pickle
import signal
import socket
import struct
import sys
import traceback
from pathlib import Path
from typing import BinaryIO

import numpy as np
import onnx
from onnx import numpy_helper

from .. import _gpu
from .._arrays import mark_new_memory
from .._errors import Error, Unsafe, Unsupported
from .same import Mismatch
from .subjects import Subject

SIZE = struct.Struct("Q")
PACKAGE = str(Path(__file__).parents[1])
PR_SET_PDEATHSIG = 1


def send(connection: socket.socket, *parts: bytes | str) -> None:
    encoded = [part.encode(errors="replace") if isinstance(part, str) else part for part in parts]
    body = b"".join([piece for part in encoded for piece in (SIZE.pack(len(part)), part)])
    connection.sendall(SIZE.pack(len(body)) + body)


def receive(stream: BinaryIO) -> list[bytes]:
    """Gives no parts once opsieve has gone."""
    head = stream.read(SIZE.size)
    body = stream.read(SIZE.unpack(head)[0]) if len(head) == SIZE.size else b""
    parts = []
    at = 0
    while at + SIZE.size <= len(body):
        start = at + SIZE.size
        at = start + SIZE.unpack_from(body, at)[0]
        parts.append(body[start:at])
    return parts


def refusal(error: BaseException) -> list[str]:
    """A word, a reason, a site and the frames, the innermost first."""
    text = " ".join(str(error).split())
    if isinstance(error, (Unsafe, Mismatch)):
        return ["unsafe" if isinstance(error, Unsafe) else "wrong", text, error.site]
    if isinstance(error, (Unsupported, Error)):
        return ["missing" if isinstance(error, Error) else "unsupported", text]
    frames = [
        f'File "{frame.filename}", line {frame.lineno}, in {frame.name}: {frame.line or ""}'
        for frame in traceback.extract_tb(error.__traceback__)[::-1]
        if not frame.filename.startswith(PACKAGE)
    ]
    # A library's frames must not crowd out the caller's own.
    kept = frames if len(frames) <= 7 else [*frames[:3], "...", *frames[-3:]]
    return ["error", f"{type(error).__name__}: {text}".removesuffix(": "), "", *kept]


def _prepare(subject: Subject) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    faulthandler.enable(os.open(crash_file(subject, os.getpid()), os.O_WRONLY | os.O_CREAT), False)
    np.seterr(all="ignore")
    if torch := sys.modules.get("torch"):
        # OpenMP's threads do not survive a fork, and waiting for them would hang.
        torch.set_num_threads(1)
    mark_new_memory()


def crash_file(subject: Subject, process: int) -> Path:
    return subject.scratch / f"crash-{process}"


def _answer(subject: Subject, model: onnx.ModelProto, request: list[bytes]) -> list[bytes | str]:
    layout, _, *tensors = request
    inputs = [numpy_helper.to_array(onnx.TensorProto.FromString(tensor)) for tensor in tensors]
    try:
        outputs = subject.run(model, inputs, layout.decode())
        return ["ok", *(numpy_helper.from_array(item).SerializeToString() for item in outputs)]
    except BaseException as error:
        if isinstance(error, Unsupported) and not (note := subject.scratch / "refusal").exists():
            note.write_text(str(error), "utf-8", "replace")
        return [*refusal(error)]


def serve(subject: Subject, connection: socket.socket) -> None:
    _prepare(subject)
    model = onnx.ModelProto()
    with (
        connection.makefile("rb") as stream,
        contextlib.suppress(ConnectionError),
        _gpu.under_opsieve(log=b"".join(receive(stream))),
    ):
        send(connection, "ok", json.dumps(subject.describe()))
        while request := receive(stream):
            model = onnx.ModelProto.FromString(request[1]) if request[1] else model
            send(connection, *_answer(subject, model, request))


if __name__ == "__main__":
    sys.path[:] = pickle.load(sys.stdin.buffer)
    serve(pickle.load(sys.stdin.buffer), socket.socket(fileno=int(sys.argv[1])))
