"""Runs the binary on a function, and gives each of its workers a copy of this process to call.

A copy has the function's closure, and its crash or hang leaves this process as it was.
"""

import contextlib
import os
import pickle
import select
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import traceback
import warnings
from pkgutil import resolve_name
from typing import Any

import cloudpickle

from .. import _gpu
from .._binary import Answer, command, environment
from .serve import PACKAGE, crash_file, send, serve
from .subjects import Subject

POLL_MILLISECONDS = 5


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if type(value).__module__.startswith("triton.runtime") and hasattr(value, "fn"):
            function = value
            while hasattr(function, "fn"):
                function = function.fn
            return resolve_name, (f"{function.__module__}:{function.__qualname__}",)
        return super().reducer_override(value)


def _spawn(subject: Subject, connection: socket.socket) -> int:
    with tempfile.TemporaryFile() as file:
        pickle.dump(sys.path, file)
        _Pickler(file).dump(subject)
        file.seek(0)
        os.set_inheritable(connection.fileno(), True)
        process = os.posix_spawn(
            sys.executable,
            [sys.executable, "-m", "opsieve._functions.serve", str(connection.fileno())],
            {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            file_actions=[(os.POSIX_SPAWN_DUP2, file.fileno(), 0)],
        )
        os.set_inheritable(connection.fileno(), False)
        return process


def _fork(subject: Subject, connection: socket.socket, others: list[socket.socket]) -> int:
    sys.stdout.flush()
    sys.stderr.flush()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        process = os.fork()
    if process:
        return process
    try:
        for other in others:
            other.close()
        serve(subject, connection)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


class Copies:
    """The processes that serve a function, by their connections."""

    def __init__(self, subject: Subject, needs_gpu: bool) -> None:
        self.subject = subject
        # A fork cannot use a GPU that its parent has started.
        self.may_fork = not (needs_gpu and _gpu.is_started())
        self.processes: dict[socket.socket, int] = {}
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind("")
        self.listener.listen()
        self.poll = select.poll()
        self.poll.register(self.listener, select.POLLIN)

    def tend(self) -> None:
        ready = dict(self.poll.poll(POLL_MILLISECONDS))
        for connection, process in list(self.processes.items()):
            if connection.fileno() in ready:
                self._end(connection)
            elif (ended := os.waitpid(process, os.WNOHANG))[0]:
                self._report_death(connection, process, os.waitstatus_to_exitcode(ended[1]))
        if self.listener.fileno() in ready:
            self._accept()

    def _accept(self) -> None:
        connection, _ = self.listener.accept()
        connection.setblocking(True)
        peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
        if struct.unpack("iII", peer)[1] != os.geteuid():
            connection.close()
            return
        self.processes[connection] = (
            _fork(self.subject, connection, [self.listener, *self.processes])
            if self.may_fork
            else _spawn(self.subject, connection)
        )
        self.poll.register(connection, select.POLLRDHUP)

    def _forget(self, connection: socket.socket) -> int:
        self.poll.unregister(connection)
        connection.close()
        return self.processes.pop(connection)

    def _end(self, connection: socket.socket) -> None:
        process = self._forget(connection)
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)

    def _report_death(self, connection: socket.socket, process: int, code: int) -> None:
        cause = (
            f"died of signal {-code} ({signal.strsignal(-code)})"
            if code < 0
            else f"exited with status {code}"
        )
        file = crash_file(self.subject, process)
        frames: list[str] = []
        for line in file.read_text("utf-8", "replace").splitlines() if file.exists() else ():
            if PACKAGE in line and frames:
                break
            frames += [line.strip()] if line.startswith("  File") else []
        with contextlib.suppress(OSError):
            send(connection, "crash", f"{self.subject.name} {cause}", cause, *frames)
        self._forget(connection)

    def close(self) -> None:
        for connection in list(self.processes):
            self._end(connection)
        self.listener.close()


def run_on(subject: Subject, arguments: list[str], needs_gpu: bool) -> Answer:
    with (
        contextlib.closing(Copies(subject, needs_gpu)) as copies,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        program = subprocess.Popen(
            command(arguments),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            env=environment() | {"OPSIEVE_FUNCTION": copies.listener.getsockname()[1:].decode()},
        )
        try:
            while program.poll() is None:
                copies.tend()
        finally:
            program.kill()
            program.wait()
        output.seek(0)
        errors.seek(0)
        return Answer.of(program.returncode, output.read(), errors.read())
